//! The limits of a game. What is `None` does not apply, or is not known.

use serde::{Deserialize, Serialize};

use crate::hash::Hash;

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

    pub(crate) fn add_to(&self, hash: Hash) -> Hash {
        let plies = self.max_plies.map(|plies| plies as u64);
        let all =
            [plies, self.move_ms, self.credit.map(u64::from), self.start_ms, self.idle_ms, self.memory_bytes];
        all.into_iter().map(|limit| limit.unwrap_or(0)).fold(hash, Hash::number)
    }
}
