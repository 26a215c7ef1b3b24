//! The `referee` command.

use std::process::ExitCode;

use referee::{cli, fork_server};

#[allow(unsafe_code)]
fn main() -> ExitCode {
    // SAFETY: no thread has been started yet.
    unsafe { fork_server::run_if_asked() }.unwrap_or_else(cli::main)
}
