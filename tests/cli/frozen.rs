//! What earlier releases stored still opens, and what they printed is still printed. See `tests/data/README.md`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::Value;

use crate::site::Server;
use crate::support::{Lab, eventually, needs, needs_sandbox, repository};

/// The fields of a record that depend on the machine, the hour or the release.
const VARYING: [&str; 5] = ["cpu_us", "wall_us", "played", "version", "cpu_clock"];

/// A copy of all that the release stored.
fn stored() -> Lab {
    Lab::new().bring("tests/data/frozen/stored/.")
}

fn printed(name: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/data/frozen/printed/{name}.txt"))).unwrap()
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

/// Today's JSON may have more fields than the frozen one, in which `"*"` stands for any value.
fn assert_contains(today: &Value, frozen: &Value, place: &str) {
    match (today, frozen) {
        (_, Value::String(any)) if any == "*" => {}
        (Value::Object(today), Value::Object(frozen)) => {
            for (name, value) in frozen {
                let place = format!("{place}/{name}");
                assert_contains(today.get(name).unwrap_or_else(|| panic!("{place} is gone")), value, &place);
            }
        }
        // `check` may gain checks.
        (Value::Array(today), Value::Array(frozen)) if place.ends_with("/checks") => {
            for check in frozen {
                let namesake = today.iter().find(|one| one["name"] == check["name"]);
                assert_contains(namesake.unwrap_or(&Value::Null), check, place);
            }
        }
        (Value::Array(today), Value::Array(frozen)) => {
            assert_eq!(today.len(), frozen.len(), "the length of {place}");
            for (at, (today, frozen)) in today.iter().zip(frozen).enumerate() {
                assert_contains(today, frozen, &format!("{place}/{at}"));
            }
        }
        // Ratings are found by iteration, so their last digits are no promise.
        (Value::Number(today), Value::Number(frozen)) if frozen.is_f64() => {
            let (today, frozen) = (today.as_f64().unwrap(), frozen.as_f64().unwrap());
            assert!(
                (today - frozen).abs() < 1e-4 * frozen.abs().max(1.0),
                "{place} is {today}, not {frozen}"
            );
        }
        _ => assert_eq!(today, frozen, "{place}"),
    }
}

/// Runs each command of a transcript. Text may have gained lines, and JSON fields.
fn repeat(lab: &Lab, transcript: &str) {
    for entry in printed(transcript).strip_prefix("$ ").unwrap().split("\n$ ") {
        let lines: Vec<_> = entry.lines().collect();
        let [command, frozen @ .., exit] = &lines[..] else { panic!("{entry}") };
        let script = format!("export STARTS=$PWD/starts; {command}");
        let out = lab.shell(&script).exits(exit.strip_prefix("? ").unwrap().parse().unwrap()).out;
        if command.contains("--json") {
            assert_contains(
                &out.lines().map(parse).collect(),
                &frozen.iter().copied().map(parse).collect(),
                command,
            );
        } else {
            let mut today = out.lines();
            for line in frozen {
                assert!(today.any(|one| one == *line), "{command} no longer prints\n{line}\nbut\n{out}");
            }
        }
    }
}

#[test]
fn logs_are_verified_reported_and_replayed_as_they_were() {
    repeat(&stored(), "logs");
}

#[test]
fn commands_and_a_suite_print_what_they_did() {
    repeat(&stored(), "commands");
}

#[test]
fn a_data_set_and_a_model_still_open() {
    repeat(&stored(), "learn");
}

#[test]
fn models_with_and_without_tactical_planes_play_as_they_did() {
    repeat(&Lab::new().bring("tests/data/frozen/networks/."), "networks");
}

#[test]
fn the_same_runs_play_the_same_games_under_the_same_ids() {
    let lab = stored();
    repeat(&lab, "runs");
    let mut frozen = lab.records("runs.jsonl");
    for record in &mut frozen {
        VARYING.iter().for_each(|&field| record[field] = "*".into());
        for bot in record["bots"].as_array_mut().unwrap() {
            // A script is logged by its full path.
            let command = bot["command"].to_string().replace("/tmp/frozen/", &lab.path("").to_string_lossy());
            bot["command"] = parse(&command);
        }
    }
    assert_contains(&lab.records("new.jsonl").into(), &frozen.into(), "runs.jsonl");
}

/// The log has kept its games, and now holds each game of the whole run once.
fn assert_completed(lab: &Lab, log: &str, run: &str) {
    assert!(lab.read(log).starts_with(&stored().read(log)));
    let records = lab.records(log);
    let mut ids: Vec<_> = records.iter().map(|record| record["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    assert_eq!(ids, printed(&format!("resumed-{run}-ids")).lines().collect::<Vec<_>>());
}

#[test]
fn a_killed_match_and_tournament_resume_without_replaying_a_game() {
    for run in ["match", "tournament"] {
        let (lab, log) = (stored(), format!("half/{run}.jsonl"));
        let before = lab.records(&log).len();
        repeat(&lab, &format!("resumed-{run}"));
        assert_completed(&lab, &log, run);
        // Each bot adds a line to this file when it starts a game.
        assert_eq!(lab.read("starts").lines().count(), 2 * (lab.records(&log).len() - before));
    }
}

/// `referee serve`, which is killed when this is dropped.
struct Site {
    child: Child,
    address: String,
    token: String,
    _output: BufReader<ChildStdout>,
}

impl Site {
    fn serve(lab: &Lab, arguments: &str) -> Self {
        let mut command = lab.command(&format!("serve {arguments} --listen 127.0.0.1:0"));
        let notes = std::fs::File::create(lab.path("serve.err")).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(notes).spawn().unwrap();
        let (mut output, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).unwrap_or_else(|| panic!("{}", lab.read("serve.err"))).into();
        Self { child, address, token: lab.read("token.txt").trim().into(), _output: output }
    }

    fn get(&self, route: &str) -> Value {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), String::new());
        let request = format!("GET {route} HTTP/1.0\r\nAuthorization: Bearer {}\r\n\r\n", self.token);
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        parse(answer.split_once("\r\n\r\n").unwrap().1)
    }

    /// Waits until so many games count, and asks for each frozen route.
    fn assert_answers(&self, games: u64, answers: &str) {
        eventually("all games", || self.get("/api/standings")["competition"]["played"] == games);
        for (route, frozen) in printed(answers).lines().map(|line| line.split_once(' ').unwrap()) {
            assert_contains(&self.get(route), &parse(frozen), route);
        }
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_competition_is_served_as_it_was_and_its_token_still_counts() {
    needs_sandbox!();
    let lab = stored();
    let site = Site::serve(&lab, "contest --size 4 --rounds 2");
    site.assert_answers(12, "site");
    // The copied entries have new inodes, so the site takes them again, and must find them unchanged.
    // That has happened by the time a later entry has come and gone.
    lab.write("contest/bots/zoe/empty.txt", "");
    let is_listed = || site.get("/api/standings")["entrants"].to_string().contains("zoe");
    eventually("zoe to be listed", is_listed);
    std::fs::remove_dir_all(lab.path("contest/bots/zoe")).unwrap();
    eventually("zoe to be gone", || !is_listed());
    site.assert_answers(12, "site");
    for log in ["contest/games.jsonl", "contest/qualifying.jsonl"] {
        assert_eq!(lab.read(log), stored().read(log));
    }
}

#[test]
fn what_was_stored_of_users_games_still_opens_and_resumes() {
    needs!("python3");
    needs_sandbox!();
    let (lab, before) = [(); 2].map(|()| Lab::new().bring("tests/data/frozen/own-games/.")).into();
    repeat(&lab, "own-games");
    Server::start(&lab, "--game dice.py --seats 3").ranks(&["high", "low"]);
    for log in ["runs.jsonl", "contest/games.jsonl"] {
        assert_eq!(lab.read(log), before.read(log));
    }
}

#[test]
fn a_killed_competition_resumes_without_replaying_a_game() {
    needs_sandbox!();
    let lab = stored();
    Site::serve(&lab, "half/contest --size 4 --rounds 2").assert_answers(12, "resumed-site");
    assert_completed(&lab, "half/contest/games.jsonl", "site");
}

#[test]
fn a_term_opens_with_its_ladder_versions_practice_and_half_revealed_final() {
    needs_sandbox!();
    let (lab, before) = [(); 2].map(|()| Lab::new().bring("tests/data/frozen/term/.")).into();
    let mut site = Site::serve(&lab, "contest");
    eventually("the final standings", || site.get("/api/standings")["competition"]["final"] == true);
    site.assert_answers(12, "term-site");
    site.token = lab.read("organiser.txt").trim().into();
    assert_eq!(site.get("/api/me?name=cheat")["disqualified"], true);
    for file in ["games.jsonl", "final.jsonl", "competition.toml"].map(|file| format!("contest/{file}")) {
        assert_eq!(lab.read(&file), before.read(&file));
    }
}

#[test]
fn a_swiss_and_a_knockout_resume_with_the_same_pairings_and_a_suite_gives_the_same_points() {
    let (lab, before) = [(); 2].map(|()| Lab::new().bring("tests/data/frozen/term/.")).into();
    repeat(&lab, "term");
    for (log, games) in [("swiss.jsonl", 12), ("knockout.jsonl", 8)] {
        assert!(lab.read(log).starts_with(&before.read(log)));
        assert_eq!(lab.records(log).len(), games);
    }
}

#[test]
fn a_book_gives_the_same_games() {
    let lab = Lab::new().bring("tests/data/frozen/book/.");
    let run = "match @grandpa @random --size 5 --seed 1 --openings book.jsonl";
    lab.run(&format!("{run} --games 4 --jobs 1")).exits(0);
    let games = |log: &str| {
        let mut games: Vec<_> =
            lab.records(log).iter().map(|game| format!("{} {}", game["id"], game["moves"])).collect();
        games.sort();
        games
    };
    assert_eq!(games("games.jsonl"), games("match.jsonl"));
    lab.run(&format!("{run} --games 8 --log match.jsonl")).exits(0).warns("Skipping 4 games");
}

#[test]
fn saved_solutions_give_what_solving_gives() {
    needs!("python3");
    let lab = Lab::new().bring("tests/data/frozen/solutions/.").bring("tests/data/frozen/own-games/nim");
    for (game, flags) in [
        ("chain-reaction", "--size 2x3"),
        ("count-to-ten", ""),
        ("dodgem", ""),
        ("domineering", "--size 3x4"),
        ("nim", ""),
        ("tic-tac-toe", "--position position.json"),
    ] {
        let solve = format!("solve --game {game} {flags} --json --csv");
        let read = lab.run(&format!("{solve} read.csv --solution {game}.solution")).exits(0);
        assert_eq!(read.out, lab.run(&format!("{solve} solved.csv")).exits(0).out);
        assert_eq!(lab.read("read.csv"), lab.read("solved.csv"));
    }
}
