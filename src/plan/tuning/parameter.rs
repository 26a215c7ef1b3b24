//! An environment variable to tune, and its range.

use std::str::FromStr;

/// Above this, whole numbers are no longer exact.
const LARGEST: f64 = 1e15;
/// A real value is written to about this many parts of its range.
const RESOLUTION: f64 = 1000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub start: f64,
    pub min: f64,
    pub max: f64,
    pub is_whole: bool,
}

impl FromStr for Parameter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let form =
            "write NAME=START:MIN:MAX, such as DEPTH=3:1:6 for whole numbers or WEIGHT=0.5:0:2 for real ones";
        let (name, numbers) = text.split_once('=').ok_or(form)?;
        let words: Vec<_> = numbers.split(':').map(str::trim).collect();
        let number = |word: &&str| word.parse::<f64>().ok().filter(|number| number.abs() <= LARGEST);
        let numbers: Option<Vec<f64>> = words.iter().map(number).collect();
        let Some(&[start, min, max]) = numbers.as_deref() else { return Err(form.into()) };
        let name = name.trim();
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err("the name of an environment variable has only letters, digits and _".into());
        } else if min >= max || !(min..=max).contains(&start) {
            return Err(
                "the order is START:MIN:MAX, where MIN is below MAX, and START is between them".into()
            );
        }
        let is_whole = words.iter().all(|word| word.parse::<i64>().is_ok());
        Ok(Self { name: name.into(), start, min, max, is_whole })
    }
}

impl Parameter {
    fn range(&self) -> f64 {
        self.max - self.min
    }

    /// Where a value lies in the range, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.min) / self.range()
    }

    /// The least share of the range by which two values can differ.
    pub fn grain(&self) -> f64 {
        if self.is_whole { 1.0 / self.range() } else { 0.0 }
    }

    /// The number at this share of the range, which need not be one that the bot can be given.
    pub fn at(&self, share: f64) -> f64 {
        self.min + share.clamp(0.0, 1.0) * self.range()
    }

    /// The value for the bot at this share. A whole number is rounded up if its fraction and `nudge` make 1.
    pub fn value(&self, share: f64, nudge: f64) -> f64 {
        let rounded = if self.is_whole {
            (self.at(share) + nudge).floor()
        } else {
            let decimals = (RESOLUTION / self.range()).log10().ceil().clamp(0.0, 300.0) as usize;
            format!("{:.decimals$}", self.at(share)).parse().unwrap_or(self.start)
        };
        // The sum turns -0 into 0.
        rounded.clamp(self.min, self.max) + 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_whole_or_short_and_stay_in_range() {
        let values = |text: &str| {
            let parameter: Parameter = text.parse().unwrap();
            [-1.0, 1.0 / 3.0, 0.5, 2.0].map(|share| parameter.value(share, 0.5).to_string())
        };
        assert_eq!(values("A=3:1:6"), ["1", "3", "4", "6"]);
        assert_eq!(values("A=0:-1:1.0"), ["-1", "-0.333", "0", "1"]);
        assert_eq!(values(" a_1 = 1e-4 : 0 : 2e-4 "), ["0", "0.0000667", "0.0001", "0.0002"]);
    }
}
