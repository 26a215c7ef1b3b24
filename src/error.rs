//! What can go wrong that is not a forfeit, and the exit codes. A forfeit is a result, never an error.

use std::fmt::Display;
use std::io;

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
    /// By a signal, or by whoever asked for the game.
    #[error("interrupted")]
    Interrupted,
    #[error("the output was closed")]
    ClosedOutput,
}

/// A bot that cannot be found, built or started, or that declines the game.
#[derive(Clone, Debug, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[error("{name}: {detail}{}", opponent.as_ref().map_or(String::new(), |other| format!("\n{other}")))]
pub struct Unfit {
    pub name: String,
    pub detail: String,
    /// Set if neither bot of a game started. Where only one fails to, it forfeits instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opponent: Option<Box<Unfit>>,
}

impl Unfit {
    pub fn new(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.into(), detail: detail.into(), opponent: None }
    }

    pub fn together_with(self, opponent: Self) -> Self {
        Self { opponent: Some(Box::new(opponent)), ..self }
    }

    /// The same failure as that of each bot that has a part in it.
    pub fn of_each(&self) -> impl Iterator<Item = Self> + use<> {
        let own = Self::new(&self.name, &self.detail);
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

    /// Makes bad input the failure of one bot, which need not stop the others.
    pub fn of_bot(self, name: &str) -> Self {
        match self {
            Self::Input(detail) => Unfit::new(name, detail).into(),
            other => other,
        }
    }

    pub fn exit(&self) -> Exit {
        match self {
            Self::Input(_) | Self::Unfit(_) => Exit::BadInput,
            Self::System(_) => Exit::CannotGoOn,
            Self::Interrupted => crate::interrupt::exit(),
            Self::ClosedOutput => Exit::ClosedOutput,
        }
    }
}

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

fn is_shortage(error: &io::Error) -> bool {
    use Errno::{EAGAIN, EDQUOT, EFBIG, EIO, EMFILE, ENFILE, ENOMEM, ENOSPC};
    let errno = error.raw_os_error().map(Errno::from_raw);
    matches!(errno, Some(EAGAIN | EDQUOT | EFBIG | EIO | EMFILE | ENFILE | ENOMEM | ENOSPC))
}
