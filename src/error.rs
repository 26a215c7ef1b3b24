//! What can go wrong that is not a forfeit. A forfeit is a result, never an error.

use std::fmt::Display;
use std::io;
use std::path::Path;

use nix::errno::Errno;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad usage or input.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Unfit(#[from] Unfit),
    /// The referee cannot go on, and no bot is to blame.
    #[error("{0}")]
    System(String),
    /// The program of a user's game has failed, and no bot is to blame.
    #[error("{0}")]
    Game(String),
    /// A command that reads logs says where. For any other, it is a fault of ours or of the game's.
    #[error("a game does not replay: {0}")]
    Mismatch(#[from] Mismatch),
    /// By a signal, or by whoever asked for the game.
    #[error("interrupted")]
    Interrupted,
    #[error("the output was closed")]
    ClosedOutput,
}

/// Where and how a record is not what it says.
#[derive(Debug, thiserror::Error)]
#[error("ply {ply}: {what}")]
pub struct Mismatch {
    pub ply: usize,
    pub what: String,
}

impl Mismatch {
    /// Tells an untrue record apart from the errors that stop everything.
    pub fn apart<T>(result: Result<T>) -> Result<Result<T, Self>> {
        match result {
            Err(Error::Mismatch(mismatch)) => Ok(Err(mismatch)),
            other => other.map(Ok),
        }
    }
}

/// A bot that cannot be found, built or started, or that declines the game.
#[derive(Clone, Debug, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{name}: {detail}{}", opponent.as_ref().map_or(String::new(), |other| format!("\n{other}")))]
pub struct Unfit {
    pub name: String,
    pub cause: Cause,
    pub detail: String,
    /// Set if neither bot of a game started. Where only one fails to, it forfeits instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opponent: Option<Box<Unfit>>,
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Cause {
    CannotRun,
    BuildFailed,
    /// By this limit of the sandbox, in words.
    BuildStopped(String),
    Declines,
    NoStart,
}

impl Unfit {
    pub fn new(name: &str, cause: Cause, detail: impl Into<String>) -> Self {
        Self { name: name.into(), cause, detail: detail.into(), opponent: None }
    }

    pub fn together_with(self, opponent: Self) -> Self {
        Self { opponent: Some(Box::new(opponent)), ..self }
    }

    /// The same failure as that of each bot that has a part in it.
    pub fn of_each(&self) -> impl Iterator<Item = Self> + use<> {
        let own = Self { opponent: None, ..self.clone() };
        let swapped = self.opponent.clone().map(|opponent| opponent.together_with(own));
        std::iter::once(self.clone()).chain(swapped)
    }

    /// This bot's part in the failure, if it has one.
    pub fn of(&self, name: &str) -> Option<Self> {
        self.of_each().find(|unfit| unfit.name == name)
    }

    /// Tells one bot's failure apart from the errors that stop everything.
    pub fn apart<T>(result: Result<T>) -> Result<Result<T, Self>> {
        match result {
            Err(Error::Unfit(unfit)) => Ok(Err(unfit)),
            other => other.map(Ok),
        }
    }
}

impl Error {
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// For a command that cannot go on with an untrue record.
    pub fn in_log(self, log: &Path, line: u64) -> Self {
        let Self::Mismatch(mismatch) = self else { return self };
        let log = log.display();
        Self::input(format!("{log}, line {line}, {mismatch}; `referee verify` lists all such games"))
    }

    /// Makes bad input the failure of one bot, which need not stop the others.
    pub fn of_bot(self, name: &str) -> Self {
        match self {
            Self::Input(detail) => Unfit::new(name, Cause::CannotRun, detail).into(),
            Self::Unfit(unfit) => Unfit { name: name.into(), ..unfit }.into(),
            other => other,
        }
    }
}

/// Says what was being done when a call to the system failed.
pub trait Context<T> {
    /// For a file that the user named: their mistake, unless the machine has run out of something.
    fn context(self, what: impl Display) -> Result<T>;

    /// For the referee's own doings: never the user's mistake.
    fn system(self, what: impl Display) -> Result<T>;
}

impl<T, E: Into<io::Error>> Context<T> for Result<T, E> {
    fn context(self, what: impl Display) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            let kind = if is_shortage(&error) { Error::System } else { Error::Input };
            kind(format!("{what}: {error}"))
        })
    }

    fn system(self, what: impl Display) -> Result<T> {
        self.map_err(|error| Error::System(format!("{what}: {}", error.into())))
    }
}

/// Whether the machine, and not the user, is the cause.
pub fn is_shortage(error: &io::Error) -> bool {
    use Errno::{EAGAIN, EDQUOT, EFBIG, EIO, EMFILE, ENFILE, ENOMEM, ENOSPC};
    let errno = error_number(error).map(Errno::from_raw);
    matches!(errno, Some(EAGAIN | EDQUOT | EFBIG | EIO | EMFILE | ENFILE | ENOMEM | ENOSPC))
}

/// The system's number for an error, also where a walk through folders has wrapped that in its own.
pub fn error_number(error: &io::Error) -> Option<i32> {
    let wrapped = std::error::Error::source(error).and_then(|source| source.downcast_ref());
    wrapped.unwrap_or(error).raw_os_error()
}
