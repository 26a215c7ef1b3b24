//! `tune`. How well it tunes is simulated beside its planner, and measured in `docs/reference/tuning.md`.

use std::collections::BTreeSet;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{opening, shell_bot};
use crate::machine::Started;
use crate::own::{bot, with_game};
use crate::support::{Lab, eventually, list, needs};

const TUNE: &str = "tune tunable.c --game count-to-ten --size 1x20 --seed 1";
const PARAMETERS: &str = "--param A=0.0:0:1 --param B=100:0:100 --param C=-5.0:-5:5 --param D=1:1:8";

fn with_bot() -> Lab {
    Lab::new().bring("tests/bots/tunable.c")
}

#[test]
fn it_moves_towards_the_best_values_and_proves_the_gain() {
    needs!("cc");
    let lab = with_bot();
    let tuned = lab.run(&format!("{TUNE} {PARAMETERS} --games 1000 --json --html path.html")).exits(0).json();
    for (name, start, best) in [("A", 0.0, 0.6), ("B", 100.0, 35.0), ("C", -5.0, 1.0), ("D", 1.0, 5.0)] {
        let left = (tuned["parameters"][name].as_f64().unwrap() - best) / (start - best);
        assert!(left.abs() < 0.6, "{name} in {tuned}");
    }
    assert!(tuned["parameters"]["B"].is_i64() && tuned["parameters"]["A"].is_f64(), "{tuned}");
    assert_eq!(json!([tuned["stronger"], tuned["games"], tuned["match"]["games"]]), json!([true, 1000, 200]));
    assert_eq!(lab.read("path.html").matches(r#"class="line" d="M"#).count(), 5);

    // The flags that it prints make the very version that it has tested.
    let told = lab.run(&format!("{TUNE} {PARAMETERS} --games 1000")).exits(0).warns("Skipping 1200 games");
    let flags = told.says("The tuned values are stronger").out.lines().last().unwrap().to_owned();
    let again = lab.run(&format!("play tunable.c @random --game count-to-ten --json {flags}")).json();
    let tested = lab.records("tune.jsonl").pop().unwrap();
    assert!(
        list(&tested["bots"])
            .iter()
            .any(|bot| bot["name"] == "tuned" && bot["digest"] == again["bots"][0]["digest"])
    );
    lab.run("verify tune.jsonl").exits(0);
}

#[test]
fn it_reports_no_gain_for_parameters_that_do_nothing() {
    needs!("cc");
    let lab = with_bot();
    let idle = "--param X=1:0:9 --param Y=0.5:0:1 --games 200";
    assert_eq!(lab.run(&format!("{TUNE} {idle} --json")).exits(0).json()["stronger"], false);
    lab.run(&format!("{TUNE} {idle}")).says("No gain was found");
    lab.run("tune @grandpa --size 4 --param X=1:0:9 --games 16 --match-games 0")
        .says("Does the bot read these variables?");
}

#[test]
fn any_jobs_and_any_stop_give_the_same_games() {
    needs!("cc");
    let run = format!("{TUNE} {PARAMETERS} --games 300 --match-games 20 --json");
    let ids = |lab: &Lab| Vec::from_iter(lab.records("tune.jsonl").iter().map(|game| game["id"].to_string()));
    let whole = with_bot();
    let result = whole.run(&format!("{run} --jobs 1")).exits(0).json();

    let lab = with_bot();
    lab.run(&format!("{run} --jobs 7")).exits(0);
    for kept in [310, 150] {
        lab.write("tune.jsonl", String::from_iter(lab.read("tune.jsonl").split_inclusive('\n').take(kept)));
        let resumed = lab.run(&format!("{} --jobs 5 --resume", run.replace("--seed 1", "")));
        assert_eq!(resumed.exits(0).warns(&format!("Skipping {kept} games")).json(), result);
        lab.run(&format!("{} --games 8 --resume", run.replace("--seed 1", "")))
            .refuses("the same --param and --games");
        assert_eq!(
            (ids(&lab).len(), BTreeSet::from_iter(ids(&lab))),
            (320, BTreeSet::from_iter(ids(&whole)))
        );
    }
}

#[test]
fn an_interrupted_run_prints_its_values_so_far() {
    let lab = Lab::new();
    let referee =
        Started::new(&mut lab.command("tune @random --size 3 --param X=5:0:9 --games 100000000 --json"));
    eventually("a game", || lab.path("tune.jsonl").metadata().is_ok_and(|log| log.len() > 0));
    referee.signal(Signal::SIGINT);
    let told = referee.wait().exits(130).warns("--resume").json();
    assert_eq!(
        json!([told["interrupted"], told["stronger"], told["match"], told["parameters"]["X"]]),
        json!([true, false, null, 5])
    );
}

#[test]
fn the_last_match_has_openings_of_its_own() {
    let lab = Lab::new();
    lab.write("book.jsonl", String::from_iter((0..6).map(|col| format!("[[0,{col}]]\n"))));
    for openings in ["", "--openings book.jsonl"] {
        lab.write("tune.jsonl", "");
        lab.run(&format!("tune @grandpa --param X=1:0:9 --games 24 --match-games 4 --seed 1 {openings}"))
            .exits(0);
        let records = lab.records("tune.jsonl");
        let (tuning, last) = records.split_at(24);
        assert!(
            last.len() == 4
                && last.iter().all(|game| tuning.iter().all(|other| opening(game) != opening(other)))
        );
    }
}

#[test]
fn it_tunes_for_any_number_of_seats_by_place_or_by_score() {
    needs!("python3");
    let lab = with_game("auction");
    lab.write("bids.sh", bot("play $BID"));
    let tuned = |seats: u32| -> Value {
        let run = format!(
            "tune bids.sh --game game --seats {seats} --param BID=2:0:9 --games 150 --match-games 6 --json"
        );
        lab.run(&run).exits(0).json()["parameters"]["BID"].clone()
    };
    assert_eq!(tuned(3), 9);
    lab.write("game/game.py", lab.read("game/game.py") + "RANK_BY = 'score'\nMIN_SCORE = -1\n");
    assert_eq!([tuned(1), tuned(2)], [9, 9]);
}

#[test]
fn bad_parameters_and_values_that_a_bot_cannot_take_are_named() {
    let lab = Lab::new();
    for (flags, cause) in [
        ("--param X", "NAME=START:MIN:MAX"),
        ("--param X=1:2", "NAME=START:MIN:MAX"),
        ("--param X=nan:0:1", "NAME=START:MIN:MAX"),
        ("--param X=0:1:5", "START is between them"),
        ("--param 'X Y=1:0:5'", "only letters"),
        ("--param X=1:0:5 --param X=1:0:6", "X is given twice"),
        ("--param X=1:0:5 --set '*:env.X=1'", "X is given twice"),
        ("--param X=1:0:5 --html tune.jsonl", "the same file"),
    ] {
        lab.run(&format!("tune @random {flags}")).refuses(cause);
    }
    lab.write("whole.sh", format!("[[ $X == *.* ]] && exit 1\n{}", shell_bot(":")));
    lab.run("tune whole.sh --size 3 --param X=0.5:0:1 --seed 1").refuses("with X=0.");
    lab.write("greedy.sh", shell_bot("((X > 5)) && exit 1"));
    let run = "tune greedy.sh --size 3 --opening-plies 0 --param X=5:0:9 --games 40 --match-games 0 --seed 1";
    lab.run(run)
        .exits(0)
        .says("A forfeit decided")
        .says("See the first forfeit: referee replay tune.jsonl --id");
}
