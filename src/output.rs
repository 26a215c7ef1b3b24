//! Results go to stdout, and everything else to stderr. Colour survives only on a terminal.

use std::fmt::Arguments;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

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

/// Refuses a path for a result where a slip of the hand would destroy a log or somebody's source.
pub fn require_expendable(path: &Path) -> Result<()> {
    let is_source = crate::entrant::is_source(path) && path.exists();
    let Some(what) = crate::log::is_log(path).then_some("a log").or(is_source.then_some("source or a suite"))
    else {
        return Ok(());
    };
    Err(Error::input(format!("{} is {what}, and would be overwritten; name another file", path.display())))
}

/// Makes or empties a file for a result: see [`require_expendable`].
pub fn create_file(path: &Path) -> Result<File> {
    require_expendable(path)?;
    File::create(path).context(format_args!("cannot write {}", path.display()))
}

/// Fails where [`create_file`] would, but changes nothing: for a result that takes long to find.
pub fn check_writable(path: &Path) -> Result<()> {
    require_expendable(path)?;
    let tried = match std::fs::metadata(path) {
        // To open a pipe and close it again would end its reader.
        Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
        Ok(_) => File::options().write(true).open(path).map(drop),
        Err(_) => tempfile::tempfile_in(Path::new(".").join(path).parent().unwrap_or(path)).map(drop),
    };
    tried.context(format_args!("cannot write {}", path.display()))
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| std::fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    one == other || identity(one).is_some_and(|one| Some(one) == identity(other))
}

/// Writes a finished document to a file: see [`create_file`].
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    create_file(path)?.write_all(bytes).context(format_args!("cannot write {}", path.display()))
}

fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Error::ClosedOutput),
        other => other.system("cannot write the output"),
    }
}
