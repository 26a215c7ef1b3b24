use std::fmt;

use serde::de::{DeserializeSeed, Error};
use serde::{Deserialize, Deserializer, Serialize};

use crate::whole::Whole;

/// One of the two sides. In JSON it is `1` or `-1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "i8")]
pub enum Player {
    /// Player `1`, who starts.
    #[default]
    First,
    /// Player `-1`.
    Second,
}

impl Player {
    /// The sign of this player's cells: `1` or `-1`.
    #[inline]
    pub const fn sign(self) -> i8 {
        match self {
            Self::First => 1,
            Self::Second => -1,
        }
    }

    /// `0` for the first player and `1` for the second, to index a pair.
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The other side.
    #[inline]
    pub const fn opponent(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }
}

impl From<Player> for i8 {
    fn from(player: Player) -> Self {
        player.sign()
    }
}

impl TryFrom<i8> for Player {
    type Error = String;

    fn try_from(sign: i8) -> Result<Self, String> {
        match sign {
            1 => Ok(Self::First),
            -1 => Ok(Self::Second),
            _ => Err(format!("a player is 1 or -1, not {sign}")),
        }
    }
}

impl<'de> Deserialize<'de> for Player {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let sign = Whole::<i8>::new("a player: 1 or -1").deserialize(deserializer)?;
        sign.try_into().map_err(D::Error::custom)
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.sign().fmt(f)
    }
}
