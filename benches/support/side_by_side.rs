//! Measures things in turn on the same cores, against a bare round trip through a pipe.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};
use nix::unistd::Pid;
use serde_json::Value;

/// Each speed is measured this often, in turn with the others, and the median counts.
const ROUNDS: usize = 5;

/// A round gives figures with their names. A digit and a space before each name set their order.
pub fn print_medians(mut round: impl FnMut() -> Vec<(&'static str, f64)>) {
    let mut figures = BTreeMap::<_, Vec<f64>>::new();
    (0..ROUNDS)
        .flat_map(|_| round())
        .for_each(|(name, figure)| figures.entry(name).or_default().push(figure));
    for (name, mut all) in figures {
        all.sort_by(f64::total_cmp);
        println!("{:<44} {:>8.2}  ({:.2} to {:.2})", &name[2..], all[ROUNDS / 2], all[0], all[ROUNDS - 1]);
    }
}

pub fn two_cores() -> Vec<usize> {
    let allowed = sched_getaffinity(Pid::from_raw(0)).unwrap();
    let cores: Vec<_> = (0..CpuSet::count()).filter(|&core| allowed.is_set(core).unwrap()).take(2).collect();
    assert_eq!(cores.len(), 2, "this needs two cores");
    cores
}

/// For this thread, and all that it starts.
pub fn use_cores(cores: &[usize]) {
    let mut set = CpuSet::new();
    cores.iter().for_each(|&core| set.set(core).unwrap());
    sched_setaffinity(Pid::from_raw(0), &set).unwrap();
}

pub fn this_program() -> String {
    std::env::current_exe().unwrap().to_string_lossy().into()
}

/// Reads the log, and removes it.
pub fn take_log(folder: &Path) -> Vec<Value> {
    let log = std::fs::read_to_string(folder.join("games.jsonl")).unwrap();
    std::fs::remove_file(folder.join("games.jsonl")).unwrap();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The seconds that a byte takes to another process and back. That is this program, which must then call [`echo`].
pub fn round_trip() -> f64 {
    const TRIPS: u32 = 200_000;
    let mut child = Command::new(this_program())
        .arg("as-echo")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut to, mut from) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let began = Instant::now();
    for _ in 0..TRIPS {
        to.write_all(b"\n").and_then(|()| from.read_exact(&mut [0])).unwrap();
    }
    let seconds = began.elapsed().as_secs_f64();
    drop(to);
    child.wait().unwrap();
    seconds / f64::from(TRIPS)
}

pub fn echo() {
    while nix::unistd::read(std::io::stdin(), &mut [0]) == Ok(1) {
        nix::unistd::write(std::io::stdout(), b"\n").unwrap();
    }
}
