//! `referee check --game`.

use super::with_game;
use crate::support::{Lab, list, needs};

#[test]
fn the_examples_pass() {
    needs!("python3");
    for example in ["othello", "poker", "trails"] {
        let lab = Lab::new().bring(&format!("examples/{example}"));
        lab.run(&format!("check --game {example} --games 4")).exits(0).says("passes all checks");
    }
}

#[test]
fn it_tells_the_length_the_branching_and_the_first_seats_advantage() {
    needs!("python3");
    let played =
        &with_game("tic_tac_toe").run("check --game game --games 400 --json").exits(0).json()["random_play"];
    assert_eq!([&played["plies"]["min"], &played["plies"]["max"], &played["branching"]["max"]], [5, 9, 9]);
    // Between random players, X wins 58.5% of the games and draws 12.7%.
    let first = |end: &str| played["first_seat"][end].as_f64().unwrap();
    assert!(0.5 < first("low") && first("low") < 0.648 && 0.648 < first("high"), "{played}");
}

#[test]
fn it_warns_of_a_player_who_never_moves() {
    needs!("python3");
    let lab = with_game("tic_tac_toe");
    assert!(!lab.run("check --game game --games 3").exits(0).out.contains("Warning"));
    let mistake = "later = play\ndef play(position, move): return {**later(position, move), 'player': 1}";
    lab.write("game/game.py", format!("{}\n{mistake}\n", lab.read("game/game.py")));
    lab.run("check --game game --games 3").exits(0).says("Warning: player -1 never had a turn");
}

#[test]
fn a_beginners_mistakes_are_explained_in_the_words_of_the_kit() {
    needs!("python3");
    let lab = with_game("tic_tac_toe");
    lab.run("check --game gam").refuses("there is no folder, file or program \"gam\"");
    lab.write("bare/game.py", lab.read("game/game.py"));
    lab.run("check --game bare").refuses("run `referee new-game python NEW`");
    lab.write("game/game.py", lab.read("game/game.py") + "\ndef legal_moves(position): return [0, 1]\n");
    lab.run("check --game game").exits(1).says("each move from legal_moves must be a list");
}

#[test]
fn each_mistake_fails_its_own_check_with_a_hint() {
    needs!("python3");
    let dice = "import os\ndef view(position, seat): return os.urandom(8).hex()";
    let memory = "seen = []\nfirst, later = start, play\ndef start(options):\n    seen.clear()\n    return first(options)\n\
        def play(position, move):\n    seen.append(move)\n    return {**later(position, move), 'last': seen[0]}";
    for (game, mistake, check) in [
        ("tic_tac_toe", "def start(:", "set-up"),
        ("tic_tac_toe", "def result(position): return None", "random play"),
        ("tic_tac_toe", "def play(position, move): return position", "ends"),
        ("auction", "RANK_BY = 'score'\nMIN_SCORE = 1", "lowest score"),
        ("auction", dice, "repeats from a seed"),
        ("tic_tac_toe", memory, "goes on from its positions"),
        (
            "auction",
            "def check_move(position, seat, move): return None if move < 10 else 'no'",
            "judges odd moves",
        ),
        ("auction", "def show_svg(position): return '<svg/>'", "pictures"),
    ] {
        let lab = with_game(game);
        lab.write("game/game.py", format!("{}\n{mistake}\n", lab.read("game/game.py")));
        let report = lab.run("check --game game --games 3 --json").exits(1).json();
        let failed: Vec<_> = list(&report["checks"]).iter().filter(|one| one["passed"] == false).collect();
        assert!(
            matches!(failed[..], [one] if one["name"] == check && one["hint"].is_string()),
            "{check}: {failed:?}"
        );
    }
}

#[test]
fn a_legal_move_that_random_play_is_unlikely_to_make_is_tried() {
    needs!("python3");
    let lab = with_game("auction");
    let rules = "del check_move\nSEATS = 1\nMIN_SCORE = 0\ndef legal_moves(position, seat): return [*range(200), 'all in']";
    lab.write("game/game.py", format!("{}\n{rules}\n", lab.read("game/game.py")));
    lab.run("check --game game --games 1")
        .exits(1)
        .says("ok    random play")
        .says("FAIL  accepts each legal move");
}
