//! The `referee` command. Data flows one way: settings, planned games, one game loop, records, and from
//! those everything that people read. `docs/architecture.md` says where each part lives.

mod arena;
mod check;
mod cli;
mod entrant;
mod error;
mod file;
mod hash;
mod interrupt;
mod json;
mod log;
mod output;
mod process;
mod run;
mod site;
mod solving;
mod stats;
mod suite;
mod text;
mod units;
mod view;

use std::process::ExitCode;

use error::Error;
use output::note;
use process::fork_server;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == fork_server::ARGUMENT) {
        // SAFETY: no thread has been started yet.
        #[allow(unsafe_code)]
        let served = unsafe { fork_server::run() };
        return if served.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    let exit = cli::run().unwrap_or_else(|error| {
        if !matches!(error, Error::Interrupted | Error::ClosedOutput) {
            // A message may quote the user's text, of any length.
            let lines: Vec<_> = error.to_string().lines().map(|line| text::shortened(line, 1000)).collect();
            note!("error: {}", text::plain_lines(&lines.join("\n"), ""));
        }
        error.exit()
    });
    ExitCode::from(exit as u8)
}
