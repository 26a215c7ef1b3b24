//! Ctrl-C and SIGTERM as a flag, so that a run stops between two writes to its log and cleans up.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::error::{Context, Error, Result};

/// The number of the signal, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on the first signal only raises the flag. A second one ends the process at once.
pub fn catch() -> Result<()> {
    let is_second = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 128 + signal, is_second.clone())
            .and_then(|_| flag::register(signal, is_second.clone()))
            .and_then(|_| flag::register_usize(signal, RECEIVED.clone(), signal as usize))
            .system("cannot listen for signals")?;
    }
    Ok(())
}

/// Fails once a signal has come.
pub fn check() -> Result<()> {
    if RECEIVED.load(Ordering::Relaxed) == 0 { Ok(()) } else { Err(Error::Interrupted) }
}

pub fn was_terminated() -> bool {
    RECEIVED.load(Ordering::Relaxed) == SIGTERM as usize
}
