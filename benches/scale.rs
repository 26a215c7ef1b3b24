//! A round robin of 200 bots, and then `report` and `verify` on up to a million of its games, and
//! `report` on thousands of bots: `cargo bench --bench scale`.

mod support;

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::time::Instant;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use referee_protocol::Random;
use serde_json::json;
use support::{peak_memory, referee, timed};

const BOTS: usize = 200;
const JOBS: usize = 2;

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let bots: Vec<_> = (0..BOTS).map(|bot| format!("b{bot:03}=@random")).collect();
    let tournament = format!("tournament {} --jobs {JOBS} --seed 1", bots.join(" "));
    let (began, child, mut most) = (Instant::now(), referee(folder, &tournament).spawn().unwrap(), 0);
    let id = child.id();
    let memory = peak_memory(child, || most = most.max(bots_below(id)));
    let log = std::fs::read_to_string(folder.join("games.jsonl")).unwrap();
    println!(
        "{BOTS} bots: {} games in {:.0} s and {memory:.0} MB, with at most {most} bot processes for {JOBS} jobs",
        log.lines().count(),
        began.elapsed().as_secs_f64()
    );
    println!(
        "the same command again, with nothing to play: {:.1} s",
        timed(&mut referee(folder, &tournament))
    );

    for games in [100_000, 1_000_000] {
        write_log(&folder.join("large.jsonl"), &log, games);
        for command in ["report", "verify"] {
            let before = childrens_cpu_seconds();
            let memory =
                peak_memory(referee(folder, &format!("{command} large.jsonl")).spawn().unwrap(), || {});
            let seconds = childrens_cpu_seconds() - before;
            let each = seconds * 1e6 / games as f64;
            println!(
                "{command} on {games} games: {seconds:.1} s of CPU, {each:.1} µs a game, {memory:.0} MB"
            );
        }
    }

    for command in ["report crowd.jsonl", "report crowd.jsonl --html site"] {
        let [few, many] = [2000, 8000].map(|bots| {
            write_crowd(&folder.join("crowd.jsonl"), &log, bots);
            let before = childrens_cpu_seconds();
            timed(&mut referee(folder, command));
            childrens_cpu_seconds() - before
        });
        println!(
            "{command}: {few:.2} s of CPU for 2,000 bots, {many:.2} s for 8,000: {:.1} times",
            many / few
        );
    }
}

/// Gives the log's games to so many bots, each of which plays about 8 against random opponents.
fn write_crowd(path: &Path, log: &str, bots: usize) {
    let mut file = BufWriter::new(std::fs::File::create(path).unwrap());
    let mut random = Random::new(1);
    for (number, line) in log.lines().take(4 * bots).enumerate() {
        let mut game: serde_json::Value = serde_json::from_str(line).unwrap();
        let pair = [number, number + 1 + random.below(bots - 1)];
        game["bots"] = json!(pair.map(|bot| json!({"name": format!("b{}", bot % bots)})));
        writeln!(file, "{game}").unwrap();
    }
    file.flush().unwrap();
}

fn childrens_cpu_seconds() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    (usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6
}

/// Each bot stands below a supervisor, and that below the process that forked it.
fn bots_below(referee: u32) -> usize {
    let parent = |entry: std::fs::DirEntry| {
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        Some((
            entry.file_name().to_str()?.parse().ok()?,
            stat.rsplit_once(')')?.1.split(' ').nth(2)?.parse().ok()?,
        ))
    };
    let parents: HashMap<u32, u32> =
        std::fs::read_dir("/proc").unwrap().flatten().filter_map(parent).collect();
    parents
        .values()
        .filter(|supervisor| parents.get(supervisor).and_then(|server| parents.get(server)) == Some(&referee))
        .count()
}

/// Repeats the games, each time under new ids and between other bots, so that none is a duplicate.
fn write_log(path: &Path, log: &str, games: usize) {
    let mut file = BufWriter::new(std::fs::File::create(path).unwrap());
    let copies = (0..).flat_map(|copy| log.lines().map(move |line| (copy, line)));
    for (copy, line) in copies.take(games) {
        let line = line.replacen(r#""id":""#, &format!(r#""id":"{copy}-"#), 1);
        let mut parts = line.split(r#""name":"b"#);
        file.write_all(parts.next().unwrap().as_bytes()).unwrap();
        for part in parts {
            let bot = (part[..3].parse::<usize>().unwrap() + copy) % BOTS;
            write!(file, r#""name":"b{bot:03}{}"#, &part[3..]).unwrap();
        }
        writeln!(file).unwrap();
    }
    file.flush().unwrap();
}
