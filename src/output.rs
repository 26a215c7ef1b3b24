//! Results go to stdout, and everything else to stderr. Colour survives only on a terminal.

use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde::Serialize;

use crate::error::{Context, Error, Result};
use crate::file::Replacement;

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

/// Refuses a path for a result where a slip of the hand would destroy a log or somebody's source.
fn require_expendable(path: &Path) -> Result<()> {
    let is_source = crate::entrant::is_source(path) && path.exists();
    let Some(what) = crate::log::is_log(path).then_some("a log").or(is_source.then_some("source or a suite"))
    else {
        return Ok(());
    };
    Err(Error::input(format!("{} is {what}, and would be overwritten; name another file", path.display())))
}

/// Makes or empties a file that people may follow while it grows: see [`require_expendable`].
pub fn create_file(path: &Path) -> Result<File> {
    require_expendable(path)?;
    File::create(path).context(format_args!("cannot write {}", path.display()))
}

/// Begins a result, which takes the place of the old file only once it is whole: see [`require_expendable`].
pub fn replace_file(path: &Path) -> Result<Replacement> {
    require_expendable(path)?;
    Replacement::new(path).context(format_args!("cannot write {}", path.display()))
}

/// Fails where [`replace_file`] would, but changes nothing: for a result that takes long to find.
pub fn check_writable(path: &Path) -> Result<()> {
    // To open a pipe and close it again would end its reader.
    let is_special = path.exists() && !path.is_file() && !path.is_dir();
    if is_special { Ok(()) } else { replace_file(path).map(drop) }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| std::fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    one == other || identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Writes a finished document to a file: see [`replace_file`].
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path)?.finish_with(bytes).context(format_args!("cannot write {}", path.display()))
}

fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::ClosedOutput),
        other => other.system("cannot write the output"),
    }
}
