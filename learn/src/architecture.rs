//! The shape of a network, and its limits.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Encoding;

const MAX_LAYERS: usize = 64;
const MAX_PLANES: usize = 512;
const MAX_KERNEL: usize = 9;
/// Training takes about 60 bytes for each.
pub(crate) const MAX_WEIGHTS: usize = 16_000_000;

/// Hidden convolutions with ReLU, all of one width, before a 1x1 convolution that scores each cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    pub layers: usize,
    pub planes: usize,
    pub kernel: usize,
    /// Whether each hidden layer but the first adds its input before the ReLU.
    pub residual: bool,
    /// Whether the network is also shown Chain Reaction's tactical planes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tactics: bool,
}

impl Architecture {
    pub const DEFAULT: Self = Self { layers: 5, planes: 64, kernel: 3, residual: false, tactics: false };

    pub fn checked(self) -> Result<Self, String> {
        let Self { layers, planes, kernel, .. } = self;
        if !(1..=MAX_LAYERS).contains(&layers) {
            return Err(format!("a network has 1 to {MAX_LAYERS} layers, not {layers}"));
        }
        if !(1..=MAX_PLANES).contains(&planes) {
            return Err(format!("a layer has 1 to {MAX_PLANES} planes, not {planes}"));
        }
        if kernel > MAX_KERNEL || kernel % 2 == 0 {
            return Err(format!("a kernel's width is odd and at most {MAX_KERNEL}, not {kernel}"));
        }
        if (layers - 1) * (planes * kernel).pow(2) > MAX_WEIGHTS {
            return Err(format!(
                "{self} has over {} million weights: use fewer layers or planes, or a smaller kernel",
                MAX_WEIGHTS / 1_000_000
            ));
        }
        Ok(self)
    }

    /// As [`Self::checked`], and refuses inputs that the game does not have.
    pub fn checked_for(self, encoding: Encoding) -> Result<Self, String> {
        if self.tactics && encoding != Encoding::ChainReaction {
            let (game, plain) = (encoding.game().name(), Self { tactics: false, ..self });
            return Err(format!(
                "only chain-reaction has tactical planes, not {game}: \
                 add --game chain-reaction, or train {plain} without them"
            ));
        }
        self.checked()
    }
}

/// `LAYERSxPLANES`, then `k` and the kernel's width unless that is 3, then `r` if residual, then `t`
/// with tactical planes: `5x64k5rt`.
impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.layers, self.planes)?;
        if self.kernel != Self::DEFAULT.kernel {
            write!(f, "k{}", self.kernel)?;
        }
        f.write_str(if self.residual { "r" } else { "" })?;
        f.write_str(if self.tactics { "t" } else { "" })
    }
}

impl FromStr for Architecture {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let parse = || {
            let (rest, tactics) = text.strip_suffix('t').map_or((&*text, false), |rest| (rest, true));
            let (rest, residual) = rest.strip_suffix('r').map_or((rest, false), |rest| (rest, true));
            let (rest, kernel) = match rest.split_once('k') {
                Some((rest, kernel)) => (rest, kernel.parse().ok()?),
                None => (rest, Self::DEFAULT.kernel),
            };
            let (layers, planes) = rest.split_once(['x', '×'])?;
            Some(Self {
                layers: layers.parse().ok()?,
                planes: planes.parse().ok()?,
                kernel,
                residual,
                tactics,
            })
        };
        parse()
            .ok_or("write LAYERSxPLANES, such as 5x64; add k5 for a 5x5 kernel, then r for residual, then t for tactics")?
            .checked()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notation_reads_back() {
        assert_eq!("5X64".parse(), Ok(Architecture::DEFAULT));
        let all = Architecture { layers: 2, planes: 8, kernel: 5, residual: true, tactics: true };
        assert_eq!("2x8k5rt".parse(), Ok(all));
        for text in ["1x1k1", "5x64", "8x32r", "2x8k5r", "3x8t", "2x8k5rt"] {
            assert_eq!(text.parse::<Architecture>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn what_is_past_a_limit_is_refused_by_name() {
        let cases =
            [("0x8", "layers"), ("2x513", "planes"), ("2x8k4", "odd"), ("64x512", "million"), ("5", "5x64")];
        for (text, word) in cases {
            assert!(text.parse::<Architecture>().unwrap_err().contains(word), "{text}");
        }
    }
}
