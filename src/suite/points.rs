//! What a case is worth, and the part of it that a match earns when it falls short.

use super::keys::Keys;
use crate::error::Result;

const MOST_POINTS: f64 = 1e6;

/// A case's `points`, if it has the key.
pub fn read(keys: &Keys) -> Result<Option<f64>> {
    keys.flag("points", |word| {
        let points = word.parse().ok().filter(|points| (0.0..=MOST_POINTS).contains(points));
        points.ok_or(format!("it must be a number from 0 to {MOST_POINTS}, such as 2.5"))
    })
}

/// Credit rises in a straight line, from nothing at one score to all at the score that passes.
pub struct PartialCredit {
    pub nothing_at: f64,
    pub all_at: f64,
}

impl PartialCredit {
    /// From 0 to 1.
    pub fn share(&self, score: f64) -> f64 {
        ((score - self.nothing_at) / (self.all_at - self.nothing_at)).clamp(0.0, 1.0)
    }
}

/// A share of some points, rounded down to hundredths, so that a case that fails does not get them all.
pub fn part(points: f64, share: f64) -> f64 {
    // Without the allowance, 0.29 would count as 28.999… hundredths.
    (points * share * 100.0 + 1e-9).floor() / 100.0
}

/// Without the noise that sums of fractions have in their last digits.
pub fn shown(number: f64) -> String {
    ((number * 1e6).round() / 1e6 + 0.0).to_string()
}

/// `2.5 of 4 points`.
pub fn out_of(points: f64, most: f64) -> String {
    format!("{} of {} {}", shown(points), shown(most), if most == 1.0 { "point" } else { "points" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn partial_credit_agrees_with_whole_number_arithmetic() {
        let credit = PartialCredit { nothing_at: 0.2, all_at: 0.9 };
        for wins in 0..=100_i32 {
            for points in [1, 7, 35, 100] {
                let hundredths = 100 * points * (wins.clamp(20, 90) - 20) / 70;
                let earned = part(points.into(), credit.share(f64::from(wins) / 100.0));
                assert_eq!(earned, f64::from(hundredths) / 100.0, "{wins} wins, {points} points");
            }
        }
        assert_eq!([shown(0.1 + 0.2), shown(-0.0), shown(1e6)], ["0.3", "0", "1000000"]);
    }
}
