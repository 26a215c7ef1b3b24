//! What the referee itself costs: `cargo bench --bench overhead`. It needs two idle cores.
//!
//! With `FASTCHESS=path/to/fastchess`, that referee is measured in the same run. Words after `--` choose
//! among the parts: `speed`, `overrun`, `crowded` and `memory`. `REFEREE=path` measures another build.

#[path = "support/side_by_side.rs"]
mod side_by_side;
mod support;

use std::io::BufRead;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;
use serde_json::Value;
use side_by_side::{echo, print_medians, round_trip, take_log, this_program, two_cores, use_cores};
use support::{peak_memory, referee, timed};

const MATCH: &str = "match a=@random b=@random --seed 1";

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match words.first().map(String::as_str) {
        Some("as-echo") => return echo(),
        Some("as-spinner") => return spin(),
        Some("as-thinker") => return think(),
        Some("as-engine") => return engine(),
        _ => {}
    }
    let cores = two_cores();
    for (name, part) in [
        ("speed", speed as fn(&Path, &[usize])),
        ("overrun", overrun),
        ("crowded", crowded),
        ("memory", memory),
    ] {
        if words.is_empty() || words.iter().any(|word| word == name) {
            use_cores(&cores);
            part(tempfile::tempdir().unwrap().path(), &cores);
        }
    }
}

fn speed(folder: &Path, cores: &[usize]) {
    let run = |games: usize, flags: &str| {
        let seconds = timed(&mut referee(folder, &format!("{MATCH} --games {games} {flags}")));
        let asked =
            |game: &Value| game["moves"].as_array().unwrap().len() as u64 - game["opening"].as_u64().unwrap();
        (seconds / games as f64, seconds / take_log(folder).iter().map(asked).sum::<u64>() as f64)
    };
    let fastchess = std::env::var("FASTCHESS").ok();
    print_medians(|| {
        use_cores(&cores[..1]);
        let (trip, (game, ply)) = (round_trip(), run(2000, "--jobs 1"));
        let mut round = vec![
            ("1 pipe round trip, µs", trip * 1e6),
            ("2 a move, µs", ply * 1e6),
            ("3 a move over the round trip", ply / trip),
            ("4 a game with --fresh, ms", run(200, "--jobs 1 --fresh").0 * 1e3),
            ("5 a game with --fresh --sandbox, ms", run(100, "--jobs 1 --fresh --sandbox").0 * 1e3),
        ];
        if let Some(fastchess) = &fastchess {
            round.push((
                "8 fastchess: a move over the round trip",
                chess(fastchess, folder, 400, "off").1 / trip,
            ));
            round.push((
                "9 fastchess: a game with restart=on, ms",
                chess(fastchess, folder, 10, "on").0 * 1e3,
            ));
        }
        use_cores(cores);
        let side_by_side = run(4000, "--jobs 2").0;
        round.extend([
            ("6 games a second on two cores", 1.0 / side_by_side),
            ("7 two cores over one", game / side_by_side),
        ]);
        round
    });
}

/// Seconds a game, and a move.
fn chess(fastchess: &str, folder: &Path, games: usize, restart: &str) -> (f64, f64) {
    let mut command = Command::new(fastchess);
    for name in ["name=a", "name=b"] {
        command.args(["-engine", &format!("cmd={}", this_program()), "args=as-engine", name]);
    }
    let flags =
        format!("-each st=10 restart={restart} -rounds {} -concurrency 1 -pgnout file=games.pgn", games / 2);
    let seconds = timed(command.args(flags.split(' ')).current_dir(folder).stdout(Stdio::null()));
    let pgn = std::fs::read_to_string(folder.join("games.pgn")).unwrap();
    std::fs::remove_file(folder.join("games.pgn")).unwrap();
    let counts = pgn
        .lines()
        .filter_map(|line| line.strip_prefix("[PlyCount \"")?.strip_suffix("\"]")?.parse::<f64>().ok());
    let plies: f64 = counts.sum();
    assert!(plies > 80.0 * games as f64, "the chess games were cut short");
    (seconds / games as f64, seconds / plies)
}

/// A chess engine that plays one fixed game, about as long as ours: a knight steps out and back between
/// the pawn moves, and at last until the position repeats.
fn engine() {
    let mut white: Vec<String> = Vec::new();
    for (file, rank) in [2, 3].into_iter().flat_map(|rank| "abcdegh".chars().map(move |file| (file, rank))) {
        white.extend([format!("{file}{rank}{file}{}", rank + 1), "g1f3".into(), "f3g1".into()]);
    }
    white.extend(["g1f3", "f3g1", "g1f3", "f3g1"].map(String::from));
    let mirrored = |c: char| c.to_digit(10).and_then(|rank| char::from_digit(9 - rank, 10)).unwrap_or(c);
    let game: Vec<String> =
        white.iter().flat_map(|mv| [mv.clone(), mv.chars().map(mirrored).collect()]).collect();
    let mut ply = 0;
    for line in std::io::stdin().lock().lines().map_while(Result::ok) {
        let answer = match line.split(' ').next().unwrap_or_default() {
            "uci" => "id name trivial\nuciok\n".into(),
            "isready" => "readyok\n".into(),
            "go" => format!("info depth 1 score cp 0 pv {0}\nbestmove {0}\n", game[ply]),
            "position" => {
                ply = line.split_once(" moves ").map_or(0, |(_, moves)| moves.len().div_ceil(5));
                continue;
            }
            "quit" => return,
            _ => continue,
        };
        nix::unistd::write(std::io::stdout(), answer.as_bytes()).unwrap();
    }
}

fn spin() {
    println!(r#"{{"type":"ready"}}"#);
    std::io::stdin().lines().nth(1);
    let began = Instant::now();
    while began.elapsed().as_secs() < 60 {}
}

/// A bot that thinks for four fifths of its 10 ms.
fn think() {
    let cpu = || Duration::from(ClockId::CLOCK_PROCESS_CPUTIME_ID.now().unwrap());
    for line in std::io::stdin().lines() {
        let (until, message) = (cpu() + Duration::from_millis(8), line.unwrap().parse::<Value>().unwrap());
        if message["type"] == "start" {
            println!(r#"{{"type":"ready","reuse":true}}"#);
        } else if message["type"] == "turn" {
            while cpu() < until {}
            println!(r#"{{"type":"move","move":{}}}"#, message["legal"][0]);
        }
    }
}

/// This program as a bot, quoted for the referee's command line.
fn as_bot(role: &str) -> String {
    shlex::try_quote(&shlex::try_join([&this_program(), role]).unwrap()).unwrap().into_owned()
}

/// The microseconds of CPU time that a command's own process takes, without its children.
fn own_cpu(command: &mut Command) -> f64 {
    let mut child = command.spawn().unwrap();
    let id = Pid::from_raw(child.id() as i32);
    // A process's clock can be read until it is reaped.
    waitid(Id::Pid(id), WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT).unwrap();
    let used = Duration::from(clock_getcpuclockid(id).unwrap().now().unwrap());
    assert!(child.wait().unwrap().success(), "{command:?} failed");
    used.as_micros() as f64
}

/// Four jobs a core.
fn crowded(folder: &Path, _: &[usize]) {
    for flags in ["--no-credit", "--sandbox"] {
        let bot = as_bot("as-thinker");
        let run =
            format!("match a={bot} b={bot} --game domineering --games 48 --move-time 10ms --jobs 8 {flags}");
        let (own, games) = (own_cpu(&mut referee(folder, &run)), take_log(folder));
        let bots: f64 =
            games.iter().flat_map(|game| game["cpu_us"].as_array().unwrap()).filter_map(Value::as_f64).sum();
        let forfeits = games.iter().filter(|game| game["result"]["reason"] != "won").count();
        let name = format!("own CPU over the bots', {flags}, %");
        println!("{name:<44} {:>8.2}  ({forfeits} forfeits)", 100.0 * own / bots);
    }
}

fn overrun(folder: &Path, _: &[usize]) {
    for jobs in [1, 2] {
        let spinner = as_bot("as-spinner");
        timed(&mut referee(
            folder,
            &format!("match {spinner} @random --games 500 --move-time 20ms --jobs {jobs}"),
        ));
        let past = |game: &Value| game["result"]["evidence"]["cpu_us"].as_f64().unwrap() / 1e3 - 20.0;
        let mut past: Vec<_> = take_log(folder).iter().map(past).collect();
        past.sort_by(f64::total_cmp);
        let name = format!("CPU past the budget with --jobs {jobs}, ms");
        println!(
            "{name:<44} {:>8.2}  (99th percentile; median {:.2}, most {:.2})",
            past[494], past[250], past[499]
        );
    }
}

fn memory(folder: &Path, _: &[usize]) {
    let [few, many] = [10_000, 100_000].map(|games| {
        let run = format!("{MATCH} --games {games} --log {games}.jsonl");
        peak_memory(referee(folder, &run).spawn().unwrap(), || {})
    });
    println!(
        "{:<44} {:>8.2}  ({many:.1} MB over {few:.1} MB)",
        "memory at 100,000 games over 10,000",
        many / few
    );
}
