//! `referee learn` and `@net`.

mod compare;
mod data;
mod net;
mod train;

use std::fs::DirEntry;
use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::{Lab, Ran, eventually};

/// A folder with `small.csv`: 20 random games of Domineering on 4x4.
fn lab_with_data() -> Lab {
    let lab = Lab::new();
    lab.run("learn data --teacher @random --size 4 --games 20 --seed 1 --out small.csv").exits(0);
    lab
}

/// Runs a command, and sends it Ctrl-C once it has written something to a file whose path begins with `file`.
fn interrupted(lab: &Lab, arguments: &str, file: &str) -> Ran {
    let mut child = lab.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let start = lab.path(file);
    let is_written = |found: DirEntry| {
        found.path().to_string_lossy().starts_with(start.to_str().unwrap())
            && found.metadata().is_ok_and(|file| file.len() > 0)
    };
    eventually(file, || {
        let mut files = start.parent().unwrap().read_dir().into_iter().flatten().flatten();
        files.any(is_written) || child.try_wait().unwrap().is_some()
    });
    if child.try_wait().unwrap().is_none() {
        kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
    }
    Ran::from(child.wait_with_output().unwrap()).exits(130)
}
