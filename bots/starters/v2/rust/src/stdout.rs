//! Keeps stdout for the referee. You should not need to change this file.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;

/// Returns the pipe to the referee, and sends `println!` to stderr, where its text does no harm.
pub fn take() -> io::Result<File> {
    extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
    }
    let original = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: dup2 touches no memory, and leaves both descriptors open.
    if unsafe { dup2(2, 1) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(original.into())
}
