//! Results go to stdout, and everything else to stderr. Colour survives only on a terminal.

use std::fmt::Arguments;
use std::io::{self, Write};

use serde::Serialize;

use crate::error::{Context, Error, Result};

/// Prints a line of the result. Unlike `println!`, it fails instead of panicking.
macro_rules! say {
    ($($arguments:tt)*) => { $crate::output::say_line(format_args!($($arguments)*)) };
}

/// Prints a line of progress or a warning.
macro_rules! note {
    ($($arguments:tt)*) => { $crate::output::note_line(format_args!($($arguments)*)) };
}

pub(crate) use {note, say};

pub fn say_line(line: Arguments) -> Result<()> {
    written(anstream::stdout().write_all(format!("{line}\n").as_bytes()))
}

pub fn note_line(line: Arguments) {
    // With stderr gone there is nobody left to tell.
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Prints a value as one line of JSON.
pub fn say_json(value: &impl Serialize) -> Result<()> {
    let mut line = Vec::new();
    crate::json::push_line(&mut line, value).system("cannot write JSON")?;
    say_bytes(&line)
}

/// Prints a finished document as it is.
pub fn say_bytes(bytes: &[u8]) -> Result<()> {
    written(io::stdout().write_all(bytes))
}

fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::ClosedOutput),
        other => other.system("cannot write the output"),
    }
}
