//! The exit codes.

use crate::error::Error;
use crate::interrupt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// The thing checked is wrong.
    Wrong = 1,
    BadInput = 2,
    Undecided = 3,
    CannotGoOn = 4,
    Interrupted = 130,
    ClosedOutput = 141,
    Terminated = 143,
}

impl Exit {
    pub fn from_success(success: bool) -> Self {
        if success { Self::Done } else { Self::Wrong }
    }

    pub fn of(error: &Error) -> Self {
        match error {
            Error::Input(_) | Error::Unfit(_) => Self::BadInput,
            Error::System(_) | Error::Game(_) | Error::Mismatch(_) => Self::CannotGoOn,
            Error::Interrupted if interrupt::was_terminated() => Self::Terminated,
            Error::Interrupted => Self::Interrupted,
            Error::ClosedOutput => Self::ClosedOutput,
        }
    }
}
