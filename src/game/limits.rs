//! The limits of a game. What is `None` does not apply, or is not known.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Limits {
    pub move_ms: Option<u64>,
    pub credit: Option<bool>,
    pub start_ms: Option<u64>,
    pub idle_ms: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub max_plies: Option<usize>,
}

pub const DEFAULT_LIMITS: Limits = Limits {
    move_ms: Some(1000),
    credit: Some(true),
    start_ms: Some(10_000),
    idle_ms: Some(5000),
    memory_bytes: Some(1 << 30),
    max_plies: None,
};

impl Limits {
    pub fn has_credit(&self) -> bool {
        self.credit != Some(false)
    }
}
