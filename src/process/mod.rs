//! A bot or a compiler as a tree of processes: launch, pipes, CPU clock and confinement.
//!
//! What is particular to the kernel is in [`linux`].

mod child;
mod linux;
mod meter;
mod pipes;
pub mod stderr;

use std::path::PathBuf;

pub use child::{ExitStatus, Process, Watch};
pub use linux::clock::ClockMethod;
pub use linux::sandbox::{self, Sandbox};
pub use linux::{fork_server, machine, shortage, ulimit};
pub use meter::{Allowance, Breach};
pub use pipes::MAX_LINE;
use serde::{Deserialize, Serialize};

/// A program to run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    pub argv: Vec<String>,
    /// The caller's folder if `None`.
    pub folder: Option<PathBuf>,
    pub env: Vec<(String, String)>,
    /// What the sandbox lets it read, beside the system.
    pub readable: Vec<PathBuf>,
    /// What the sandbox lets it write, beside its scratch folder. Only builds have any.
    pub writable: Vec<PathBuf>,
}

impl Launch {
    pub fn is_build(&self) -> bool {
        !self.writable.is_empty()
    }
}

/// How this machine times and confines what it runs.
#[derive(Clone, Debug)]
pub struct Host {
    pub clock: ClockMethod,
    pub sandbox: Option<Sandbox>,
}

impl Host {
    /// Finds the best clock.
    pub fn probe() -> Self {
        machine::prepare_for_children();
        Self { clock: ClockMethod::probe(), sandbox: None }
    }

    /// With the best sandbox. It refuses if none can be had.
    pub fn sandboxed(self) -> crate::error::Result<Self> {
        Ok(Self { sandbox: Some(Sandbox::probe(self.clock)?), ..self })
    }

    /// Refuses a path that every sandboxed bot could read.
    pub fn require_hidden(&self, path: &std::path::Path) -> crate::error::Result<()> {
        self.sandbox.as_ref().map_or(Ok(()), |sandbox| sandbox.require_hidden(path))
    }

    /// How bots are confined, as the log has it.
    pub fn confinement(&self) -> &'static str {
        self.sandbox.as_ref().map_or("none", Sandbox::name)
    }
}
