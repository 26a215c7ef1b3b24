//! `cargo bench -p referee-solver -- [PART…]`. The parts are `strong`, and a size of Domineering for the
//! weak solver, such as `8x8`, or `9x9:2` for two threads. Where `OBSEQUI` names that solver's binary, it
//! is timed beside each one-thread part. `strong` compares one thread with two, and `strong:8` with eight.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use referee_rules::games::{ChainReaction, Dodgem, Domineering};
use referee_rules::{Game, Size};
use referee_solver::{Limits, strong, weak};

const MEMORY: usize = 4 << 30;

/// The result of `work`, and the seconds of CPU that it took.
fn timed<T>(who: UsageWho, work: impl FnOnce() -> T) -> (T, f64) {
    let cpu = || {
        let usage = getrusage(who).expect("the CPU time is readable");
        (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
    };
    let before = cpu();
    (work(), cpu() - before)
}

/// One thread and then several, side by side.
fn strong_part(game: &dyn Game, size: Size, threads: usize) {
    let [(counts, one), (same_counts, several)] = [1, threads].map(|threads| {
        let (mut limits, began) = (Limits::new(MEMORY).threads(threads), Instant::now());
        let solve = || strong::solve(game, &game.start(size), &mut limits).expect("it fits");
        let (solution, cpu) = timed(UsageWho::RUSAGE_SELF, solve);
        let (wall, positions) = (began.elapsed().as_secs_f64(), solution.counts().positions() as f64);
        let (rate, bytes) = (positions / wall / 1e6, solution.bytes() as f64 / positions);
        println!(
            "strong {game:?} {size}, threads {threads}: {positions} positions, {cpu:.2} s CPU, {wall:.2} s wall, \
             {rate:.2} million/s, {bytes:.1} bytes each"
        );
        (solution.counts(), wall)
    });
    assert_eq!(counts, same_counts);
    println!("  {threads} threads are {:.2} times as fast as one", one / several);
}

fn weak_part(size: Size, threads: usize) {
    let (mut limits, began) = (Limits::new(MEMORY).threads(threads), Instant::now());
    let solve =
        || weak::solve(&Domineering, &Domineering.start(size), &mut limits).expect("nothing stops it");
    let (weak::Verdict { value, nodes, .. }, cpu) = timed(UsageWho::RUSAGE_SELF, solve);
    let wall = began.elapsed().as_secs_f64();
    println!("weak {size}, threads {threads}: {value}, {nodes} nodes, {cpu:.2} s CPU, {wall:.2} s wall");
    let Some(binary) = std::env::var_os("OBSEQUI").filter(|_| threads == 1) else { return };
    let (output, theirs) = timed(UsageWho::RUSAGE_CHILDREN, || {
        let mut child = Command::new(binary)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        writeln!(
            child.stdin.take().expect("it is piped"),
            "solve rows {} cols {} bits 24 V",
            size.rows,
            size.cols
        )?;
        child.wait_with_output()
    });
    let text = String::from_utf8_lossy(&output.expect("OBSEQUI names a program").stdout).into_owned();
    let result = text.lines().find(|line| line.starts_with("winner")).expect("Obsequi names a winner");
    println!("  Obsequi: {result} {theirs:.2} s CPU, {:.2} times ours", theirs / cpu);
}

fn main() {
    let mut parts: Vec<String> = std::env::args().skip(1).filter(|part| !part.starts_with("--")).collect();
    if parts.is_empty() {
        parts = ["strong", "8x8", "8x9"].map(String::from).into();
    }
    for part in parts {
        let (what, threads) = part.split_once(':').unwrap_or((&part, "1"));
        let threads: usize = threads.parse().expect("a number of threads");
        if what == "strong" {
            strong_part(&Domineering, Size::new(5, 6), threads.max(2));
            strong_part(&ChainReaction, Size::new(2, 6), threads.max(2));
            strong_part(&Dodgem, Size::new(4, 4), threads.max(2));
        } else {
            weak_part(what.parse().expect("a part is `strong` or a size"), threads);
        }
    }
}
