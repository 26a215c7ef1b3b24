//! Runs the real binary for a benchmark, and measures it from outside.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// `REFEREE` names another build to measure.
pub fn plain_referee(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(std::env::var("REFEREE").unwrap_or(env!("CARGO_BIN_EXE_referee").into()));
    command.args(shlex::split(arguments).expect("balanced quotes"));
    command.current_dir(folder).stdout(Stdio::null());
    command
}

/// The same, without progress on stderr.
pub fn referee(folder: &Path, arguments: &str) -> Command {
    plain_referee(folder, &format!("{arguments} --quiet"))
}

/// The seconds that a command takes.
pub fn timed(command: &mut Command) -> f64 {
    let began = Instant::now();
    assert!(command.status().expect("it starts").success(), "{command:?} failed");
    began.elapsed().as_secs_f64()
}

/// Waits for the child, calling `look` as it runs, and gives the most memory that it held, in MB.
pub fn peak_memory(mut child: Child, mut look: impl FnMut()) -> f64 {
    let mut peak = 0.0;
    loop {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kib = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak = kib.map_or(peak, |kib: f64| kib * 1024.0 / 1e6);
        if let Some(status) = child.try_wait().expect("it is our child") {
            assert!(status.success(), "the referee ended with {status}");
            return peak;
        }
        look();
        std::thread::sleep(Duration::from_millis(20));
    }
}
