//! Ctrl-C and SIGTERM as a flag, so that a run stops between two writes to its log and cleans up.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::error::{Context, Error, Result};

/// The number of the signal, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// From now on a signal only raises the flag, except that a Ctrl-C after another signal ends the process at once.
///
/// A second SIGTERM does not, since `timeout` sends one to its command and one more to its process group.
pub fn catch() -> Result<()> {
    let is_second = Arc::new(AtomicBool::new(false));
    flag::register_conditional_shutdown(SIGINT, 128 + SIGINT, is_second.clone())
        .system("cannot listen for signals")?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, is_second.clone())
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
