//! `referee completions` and `referee man`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use super::Exit;
use crate::error::{Context, Result};
use crate::output::say_bytes;

/// Print a script that lets your shell complete referee's commands
#[derive(Args)]
#[command(
    after_help = "Example:\n  referee completions bash > ~/.local/share/bash-completion/completions/referee"
)]
pub struct Completions {
    /// The shell that you use
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "referee", &mut script);
        say_bytes(&script).map(|()| Exit::Done)
    }
}

/// Print the man page, or write one for each command
#[derive(Args)]
#[command(after_help = "Examples:\n  referee man | man -l -\n  referee man ~/.local/share/man/man1")]
pub struct Man {
    /// Write the pages of all commands into this folder
    folder: Option<std::path::PathBuf>,
}

impl Man {
    pub fn run(self) -> Result<Exit> {
        if let Some(folder) = self.folder {
            std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .context(format_args!("cannot write to {}", folder.display()))?;
        } else {
            let mut page = Vec::new();
            clap_mangen::Man::new(Cli::command()).render(&mut page).system("cannot write the page")?;
            say_bytes(&page)?;
        }
        Ok(Exit::Done)
    }
}
