//! Adds games to a log, so that no line is torn whoever else writes to it.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use super::{Reader, Record};
use crate::error::{Context, Error, Result};
use crate::file::LockFile;

pub struct Appender {
    path: PathBuf,
    /// Opened for the first game, so a run that never starts leaves no file.
    file: Option<LockFile>,
    line: Vec<u8>,
}

impl Appender {
    /// Refuses a file that cannot be written, or that is no log.
    pub fn new(path: &Path) -> Result<Self> {
        if path.is_dir() {
            return Err(Error::input(format!("the log {} is a folder; name a file", path.display())));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        access(if path.exists() { path } else { folder }, AccessFlags::W_OK)
            .context(format_args!("cannot write the log {}", path.display()))?;
        if path.is_file() {
            Reader::open(path)?.silently().next().transpose()?;
            let mut mark = [0; 2];
            let is_wide =
                File::open(path).and_then(|file| file.read_at(&mut mark, 0)).is_ok() && mark.contains(&0xff);
            if is_wide {
                let path = path.display();
                return Err(Error::input(format!(
                    "{path} is UTF-16, so games cannot be added; save it as UTF-8"
                )));
            }
        }
        Ok(Self { path: path.into(), file: None, line: Vec::new() })
    }

    pub fn append(&mut self, record: &Record) -> Result<()> {
        self.write(record).system(format_args!("cannot write the log {}", self.path.display()))
    }

    fn write(&mut self, record: &Record) -> io::Result<()> {
        self.line.clear();
        self.line.push(b'\n');
        crate::json::push_line(&mut self.line, record)?;
        let log = match &mut self.file {
            Some(log) => log,
            unopened => unopened.insert(LockFile::open(&self.path)?),
        };
        log.lock()?;
        let written = write_whole(log.file(), &self.line);
        log.unlock();
        written
    }
}

/// `line` begins with a newline, which is written only to close a line that a crash cut short.
fn write_whole(mut file: &File, line: &[u8]) -> io::Result<()> {
    let (length, mut last) = (file.metadata()?.len(), [b'\n']);
    if length > 0 {
        file.read_exact_at(&mut last, length - 1)?;
    }
    file.write_all(&line[usize::from(last[0] == b'\n')..]).inspect_err(|_| {
        // A full disk takes part of a line. Readers would skip it, but it is better gone.
        let _ = file.set_len(length);
    })
}
