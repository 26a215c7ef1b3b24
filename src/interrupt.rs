//! Ctrl-C and SIGTERM as a flag, so that a run stops between two writes to its log and cleans up.

use std::sync::OnceLock;

use tokio::signal::unix::{SignalKind, signal};

use crate::error::{Context, Error, Exit, Result};

static RECEIVED: OnceLock<Exit> = OnceLock::new();

/// From now on the first signal only raises the flag. A second one ends the process at once.
pub fn catch() -> Result<()> {
    let what = "cannot listen for signals";
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build().system(what)?;
    let (mut interrupt, mut terminate) = {
        let _inside = runtime.enter();
        (signal(SignalKind::interrupt()).system(what)?, signal(SignalKind::terminate()).system(what)?)
    };
    let listen = async move {
        loop {
            let exit = tokio::select! {
                _ = interrupt.recv() => Exit::Interrupted,
                _ = terminate.recv() => Exit::Terminated,
            };
            if RECEIVED.set(exit).is_err() {
                std::process::exit(exit as i32);
            }
        }
    };
    std::thread::Builder::new().spawn(move || runtime.block_on(listen)).system(what)?;
    Ok(())
}

/// Fails once a signal has come.
pub fn check() -> Result<()> {
    RECEIVED.get().map_or(Ok(()), |_| Err(Error::Interrupted))
}

/// The exit code that belongs to the signal.
pub fn exit() -> Exit {
    RECEIVED.get().copied().unwrap_or(Exit::Interrupted)
}
