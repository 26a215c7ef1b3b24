//! `replay --list` and `--ply`: from a lost game to a case of a suite.

use serde_json::{Value, json};

use super::shell_bot;
use crate::own::with_game;
use crate::support::{Lab, needs};

fn short_id(record: &Value) -> &str {
    &record["id"].as_str().unwrap()[..10]
}

#[test]
fn the_list_finds_a_bots_losses_and_forfeits() {
    let lab = Lab::new();
    lab.write("quits.sh", shell_bot("exit 1"));
    lab.run("tournament quits.sh a=@random b=@random --size 4 --rounds 4 --seed 1").exits(0);
    let records = lab.records("games.jsonl");
    let loser = |record: &Value| record["bots"][usize::from(record["result"]["winner"] == 1)]["name"].clone();
    let lost_by =
        |name: &str| Vec::from_iter(records.iter().filter(|record| loser(record) == name).map(short_id));
    let listed = |flags: &str| lab.run(&format!("replay games.jsonl --list -q {flags}")).exits(0).out;
    assert_eq!(listed("").lines().count(), 24);
    assert!(!lost_by("a").is_empty());
    assert_eq!(Vec::from_iter(listed("--lost-by a").lines()), lost_by("a"));
    assert_eq!(Vec::from_iter(listed("--forfeits").lines()), lost_by("quits"));
    assert_eq!(listed("--lost-by a --forfeits"), "");
    lab.run("replay games.jsonl --list --forfeits")
        .says("quits vs a: a wins after 4 plies; quits forfeits (crash)");

    let last = lab.run("replay games.jsonl --lost-by a --json").exits(0).json();
    assert_eq!(Some(&short_id(&last)), lost_by("a").last());
    lab.run("replay games.jsonl --lost-by a --forfeits").refuses("a has forfeited no game");
    lab.run("replay games.jsonl --list --lost-by a --forfeits")
        .exits(0)
        .warns("No game matches: a has forfeited no game in this log.");
    lab.run("replay games.jsonl --list --lost-by c").refuses("it has a, b and quits");
}

#[test]
fn an_exported_position_is_one_to_play_from_and_a_case_fails_the_move_that_was_played() {
    let lab = Lab::new();
    lab.run("play @grandpa @random --game domineering --size 5x6 --seed 1").exits(0);
    let boards = lab.run("replay games.jsonl --json").json()["boards"].clone();
    let position = lab.run("replay games.jsonl --ply 3").exits(0);
    assert_eq!(position.json(), json!({"board": boards[3], "player": -1}));
    lab.write("p.json", position.out);
    lab.run("solve --game domineering --position p.json --weak").exits(0).says("player -1 to move");

    lab.shell("printf 'seed = 1' >suite.toml; referee replay games.jsonl --ply 2 --case >>suite.toml")
        .exits(0);
    lab.run("test suite.toml --bot @grandpa").exits(1).says("expected any move but");
    lab.run("test suite.toml --bot @random").exits(0);
    lab.run("replay games.jsonl --ply 99").refuses("that game is over at ply");
}

#[test]
fn a_case_names_its_mover_who_must_be_the_bot_that_lost() {
    let lab = Lab::new();
    lab.run("play a=@grandpa b=@perfect --game count-to-ten --opening-plies 1 --seed 1").exits(0);
    let record = &lab.records("games.jsonl")[0];
    let (loser, winner, lost, won) =
        if record["result"]["winner"] == 1 { ("b", "a", 1, 2) } else { ("a", "b", 2, 1) };
    let case = |ply| lab.run(&format!("replay games.jsonl --lost-by {loser} --ply {ply} --case"));
    case(lost).exits(0).says(&format!("The move that {loser} played"));
    case(won).refuses(&format!("is a move of {winner}, not of {loser}"));
    case(0).refuses("is a move of the referee");
    lab.run(&format!("replay games.jsonl --lost-by {winner}")).refuses("has lost no game");
}

#[test]
fn the_case_of_a_forfeit_asks_for_any_legal_move() {
    let lab = Lab::new();
    lab.write("quits.sh", shell_bot("exit 1"));
    lab.shell(
        "referee play @random quits.sh --size 3; referee replay games.jsonl --ply 1 --case >suite.toml",
    )
    .exits(0);
    lab.run("test suite.toml --bot quits.sh").exits(1);
    lab.run("test suite.toml --bot @grandpa").exits(0);
}

#[test]
fn a_users_game_exports_its_own_positions() {
    needs!("python3");
    let lab = with_game("tic_tac_toe").bring("examples/poker");
    lab.run("play @grandpa @grandpa --game game").exits(0);
    lab.shell("referee replay games.jsonl --ply 1 --case --game game >suite.toml").exits(0);
    lab.run("test suite.toml --bot @grandpa").exits(1).says("any move but [0,1]");
    lab.shell("referee replay games.jsonl --ply 2 >p.json").exits(0);
    lab.run("solve --game game --position p.json -q").says("player 1: win");
    lab.run("play @random @random --game poker").exits(0);
    lab.run("replay games.jsonl --ply 1").refuses("gives no positions");
}
