use super::memory::{Full, Memory};
use crate::Error;

/// Why a part of a solve has failed.
pub enum Stop {
    Full,
    Other(Error),
}

impl Stop {
    pub fn into_error(self, memory: &Memory, positions: u64) -> Error {
        match self {
            Self::Full => Error::Memory { limit: memory.limit(), positions },
            Self::Other(error) => error,
        }
    }
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}
