//! Checkpoints, and the solutions that `solve --save` keeps.

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, SystemTime};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::own::with_game;
use crate::support::{Lab, REFEREE, Ran, eventually, needs, needs_sandbox};

const RESUMED: &str = "Resuming an earlier run";
const KEPT: &str = "The progress is saved";
/// No machine finishes this.
const ENDLESS: &str = "solve --game domineering --size 15 --weak --jobs 1 --max-memory 16MiB";

/// A solve that is killed when this is dropped.
struct Solving {
    child: Child,
    stderr: BufReader<ChildStderr>,
    err: String,
}

impl Solving {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        Self { stderr: BufReader::new(child.stderr.take().unwrap()), child, err: String::new() }
    }

    /// Waits for the first progress, which comes when the solve no longer counts as short.
    fn until_long(mut self) -> Self {
        while !self.err.contains("solving: ") {
            assert_ne!(self.stderr.read_line(&mut self.err).unwrap(), 0, "{}", self.err);
        }
        self
    }

    fn stop(mut self, signal: Signal) -> Ran {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
        self.stderr.read_to_string(&mut self.err).unwrap();
        Ran { code: self.child.wait().unwrap().code(), out: String::new(), err: self.err.clone() }
    }
}

impl Drop for Solving {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn interrupted(lab: &Lab, arguments: &str) -> Ran {
    Solving::start(&mut lab.command(arguments)).until_long().stop(Signal::SIGINT).exits(130)
}

fn checkpoints(lab: &Lab) -> Vec<PathBuf> {
    let files = std::fs::read_dir(lab.path(".cache/referee/solves")).into_iter().flatten().flatten();
    files
        .filter(|file| !file.file_name().to_string_lossy().starts_with('.'))
        .map(|file| file.path())
        .collect()
}

#[test]
fn a_strong_solve_goes_on_after_a_signal_and_then_leaves_nothing() {
    let (lab, solve) = (Lab::new(), "solve --game domineering --size 5x6 --json");
    lab.run("solve --game tic-tac-toe").exits(0);
    assert_eq!(checkpoints(&lab).len(), 0);

    interrupted(&lab, &format!("{solve} --jobs 1 --max-memory 1GiB")).warns(KEPT);
    let found = lab.run(&format!("{solve} --jobs 3 --max-memory 2GiB")).exits(0).warns(RESUMED).json();
    assert_eq!([&found["positions"], &found["remoteness"]], [8_503_760, 12]);
    assert_eq!(checkpoints(&lab).len(), 0);
}

#[test]
fn a_killed_solve_goes_on_from_its_last_checkpoint() {
    let lab = Lab::new();
    let solving = Solving::start(&mut lab.command(ENDLESS));
    eventually("a checkpoint", || !checkpoints(&lab).is_empty());
    solving.stop(Signal::SIGKILL);
    let resumed = Solving::start(&mut lab.command(&ENDLESS.replace("16MiB", "8MiB"))).until_long();
    resumed.stop(Signal::SIGTERM).exits(143).warns(RESUMED).warns(KEPT);
}

#[test]
fn a_checkpoint_is_not_used_if_it_is_foreign_damaged_or_unwanted() {
    let lab = Lab::new();
    for (name, days) in [("old", 31), (".referee-draft", 1)] {
        let name = format!(".cache/referee/solves/{name}");
        lab.write(&name, "");
        let date = SystemTime::now() - Duration::from_secs(days * 24 * 3600);
        std::fs::File::open(lab.path(&name)).unwrap().set_modified(date).unwrap();
    }
    interrupted(&lab, ENDLESS);
    assert_eq!(std::fs::read_dir(lab.path(".cache/referee/solves")).unwrap().count(), 1);
    let own = checkpoints(&lab).remove(0);
    let mut damaged = std::fs::read(&own).unwrap();
    let middle = damaged.len() / 2;
    damaged[middle] ^= 1;

    let generic = "solve --weak --max-memory 16MiB";
    assert!(!interrupted(&lab, generic).warns(KEPT).err.contains(RESUMED));
    let foreign = checkpoints(&lab).into_iter().find(|path| *path != own).unwrap();
    for (bytes, cause) in [(damaged, "damaged"), (std::fs::read(foreign).unwrap(), "another solve")] {
        std::fs::write(&own, bytes).unwrap();
        assert!(!interrupted(&lab, ENDLESS).warns("starts again").warns(cause).err.contains(RESUMED));
    }
    assert!(!interrupted(&lab, &format!("{ENDLESS} --fresh")).err.contains(RESUMED));
}

#[test]
fn a_solve_outlives_a_checkpoint_that_cannot_be_written() {
    let lab = Lab::new();
    let mut shell = lab.program("bash");
    let mut solving =
        Solving::start(shell.args(["-c", &format!("ulimit -f 0; exec \"$0\" {ENDLESS}"), REFEREE]));
    while !solving.err.contains("is not saved") {
        assert_ne!(solving.stderr.read_line(&mut solving.err).unwrap(), 0, "{}", solving.err);
    }
    solving.err.clear();
    assert!(!solving.until_long().stop(Signal::SIGINT).exits(130).err.contains(KEPT));
    assert_eq!(std::fs::read_dir(lab.path(".cache/referee/solves")).unwrap().count(), 0);
}

/// Makes a game count the moves that it is asked for. After 3,000 it is slow while the file `slow` exists.
const METERED: &str = r#"
import os, time

plain_play = play
asked = open(os.path.join(LAB, "asked"), "ab", buffering=0)


def play(position, move):
    asked.write(b".")
    if asked.tell() > 3000 and os.path.exists(os.path.join(LAB, "slow")):
        time.sleep(0.002)
    return plain_play(position, move)
"#;

#[test]
fn the_positions_of_a_users_game_are_not_fetched_twice() {
    needs!("python3");
    let (lab, solve) = (with_game("tic_tac_toe"), "solve --game game --jobs 1 --json");
    lab.write("game/game.py", format!("LAB = {:?}\n{}{METERED}", lab.path(""), lab.read("game/game.py")));
    lab.write("slow", "");
    let solving = Solving::start(&mut lab.command(solve)).until_long();
    eventually("many questions", || lab.read("asked").len() > 3000);
    solving.stop(Signal::SIGINT).exits(130).warns(KEPT);

    lab.shell("rm slow asked").exits(0);
    let found = lab.run(solve).exits(0).warns(RESUMED).json();
    assert_eq!(found, lab.run("solve --game tic-tac-toe --json").json());
    // Tic-tac-toe has 16,167 moves.
    assert!(lab.read("asked").len() < 16_000);
}

#[test]
fn a_saved_solution_gives_what_solving_gives() {
    let lab = Lab::new();
    let solved = lab.run("solve --game dodgem --json --save d.solution --csv solved.csv --jobs 1").exits(0);
    let read = lab.run("solve --game dodgem --json --solution d.solution --csv read.csv").exits(0);
    assert_eq!((read.out, lab.read("read.csv")), (solved.out, lab.read("solved.csv")));
    lab.shell("referee solve --game dodgem --save again.solution --jobs 4; cmp d.solution again.solution")
        .exits(0);

    lab.write("p.json", r#"{"board": [[1, -1, 0], [0, 0, 0], [0, 0, 0]], "player": 1}"#);
    lab.run("solve --game tic-tac-toe --save all.solution").exits(0);
    let later = lab.run("solve --game tic-tac-toe --position p.json --save later.solution --json").json();
    let read = lab.run("solve --game tic-tac-toe --position p.json --solution all.solution --json").json();
    assert_eq!((&read["moves"], &read["positions"]), (&later["moves"], &json!(5478)));
    lab.run("solve --game tic-tac-toe --solution later.solution").refuses("does not cover this position");
    lab.run("match @perfect:solution=later.solution @random --game tic-tac-toe --opening-plies 0")
        .refuses("does not cover the position at which this game starts");
}

#[test]
fn a_file_that_is_not_the_solution_is_refused_by_all_who_read_it() {
    let lab = Lab::new();
    lab.run("solve --game domineering --size 3 --save size").exits(0);
    lab.run("solve --game count-to-ten --save game").exits(0);
    lab.run("solve --game domineering --size 4 --save good").exits(0);
    let good = std::fs::read(lab.path("good")).unwrap();
    lab.write("short", &good[..good.len() - 8]);
    lab.write("later", [b"referee solution 2", &good[18..]].concat());
    lab.write("empty", "");
    lab.run("play @random @random --game domineering --size 4").exits(0);
    for (file, cause) in [
        ("size", "it is for domineering 3x3, but this is domineering 4x4"),
        ("game", "it is for count-to-ten 1x10"),
        ("short", "cut short"),
        ("later", "it has format 2"),
        ("empty", "not a solution"),
        ("games.jsonl", "not a solution"),
        (".", "not a plain file"),
        ("missing", "No such file"),
    ] {
        lab.run(&format!("solve --game domineering --size 4 --solution {file}")).refuses(cause).warns(file);
        lab.run(&format!("replay games.jsonl --analyse --solution {file}")).refuses(cause);
        lab.run(&format!(
            "match @random @perfect:solution={file} --game domineering --size 4 --log other.jsonl"
        ))
        .refuses(cause);
    }
    lab.run("solve --size 2 --save games.jsonl").refuses("is a log");
    for result in ["--html good", "--gif good"] {
        lab.run(&format!("replay games.jsonl --analyse --solution good {result}"))
            .refuses("good is a saved solution");
    }
    lab.run("solve --size 2 --csv good").refuses("good is a saved solution");
    lab.run("solve --size 2 --save a --csv ./a").refuses("--csv would overwrite the solution");
    lab.run("solve --size 2 --solution good --csv ./good").refuses("--csv would overwrite the solution");
    lab.run("solve --size 2 --weak --save a").refuses("--save");
    lab.run("solve --size 2 --save /dev/full").exits(4).says("lose, remoteness 4");
}

#[test]
fn the_bot_and_the_analysis_read_a_solution() {
    needs_sandbox!();
    let lab = Lab::new();
    let game = "--game domineering --size 4x5 --seed 1";
    lab.run("solve --game domineering --size 4x5 --save s").exits(0);
    let play = |bot: &str| lab.run(&format!("play {bot} @random {game} --no-log --json")).exits(0).json();
    let (solving, reading) = (play("@perfect"), play("@perfect:solution=s"));
    assert_eq!(reading["moves"], solving["moves"]);
    assert_eq!(play("--sandbox @perfect:solution=s")["moves"], solving["moves"]);

    let digest = |record: &serde_json::Value| record["bots"][0]["digest"].as_str().unwrap().to_owned();
    lab.shell("cp s copy").exits(0);
    assert_eq!(digest(&play("@perfect:solution=copy")), digest(&reading));
    lab.write("p.json", json!({"board": vec![[0; 5]; 4], "player": -1}).to_string());
    lab.run("solve --game domineering --position p.json --save copy").exits(0);
    let other = lab.run("play @perfect:solution=copy @random --game domineering --position p.json --json");
    assert_ne!(digest(&other.exits(0).json()), digest(&reading));

    // Nothing is solved in a millisecond, and a solution needs no time.
    lab.run("solve --game dodgem --size 4 --save d").exits(0);
    lab.run("play @random @random --game dodgem --size 4 --seed 1").exits(0);
    let analyse = |flags: &str| {
        lab.run(&format!("replay games.jsonl --analyse --json {flags}")).exits(0).json()["analysis"].take()
    };
    let read = analyse("--analyse-time 1ms --solution d");
    assert_eq!(
        (&read["values"][0], &analyse("--analyse-time 1ms")["values"][0]),
        (&json!("draw"), &json!(null))
    );
    assert_eq!(read, analyse("--analyse-time 10m"));
}

#[test]
fn a_users_game_has_saved_solutions_too() {
    needs!("python3");
    needs_sandbox!();
    let lab = with_game("tic_tac_toe");
    let solved = lab.run("solve --game game --save s --json").exits(0);
    assert_eq!(lab.run("solve --game game --solution s --json").exits(0).out, solved.out);
    let play = "play @perfect:solution=s @random --game game --seed 1 --sandbox --move-time 20s --json";
    let record = lab.run(play).exits(0).json();
    assert_eq!((&record["result"]["places"][0], &record["result"]["forfeits"]), (&json!(1), &json!([])));
    let analysis =
        lab.run("replay games.jsonl --analyse --analyse-time 1ms --solution s --json").exits(0).json();
    assert_eq!(analysis["analysis"]["values"][0], "tie");

    lab.run("solve --game tic-tac-toe --solution s").refuses("but this is tic-tac-toe 3x3.");
    lab.write("game/game.py", lab.read("game/game.py") + "# Another version.\n");
    lab.run("solve --game game --solution s").refuses("it is for");

    lab.write("game/game.py", lab.read("game/game.py") + "OPTIONS = {'colour': 'red'}\n");
    lab.run("solve --game game --option colour=red --save s").exits(0);
    lab.run("solve --game game --option colour=blue --solution s").refuses(r#"options {"colour":"blue"}"#);
}
