//! `play`: whole games, what it prints and logs, and what it refuses.

use serde_json::json;

use crate::support::{Lab, needs, repository};

#[test]
fn the_python_starter_plays_both_main_games_as_random_does_and_replay_shows_them_again() {
    needs!("python3");
    let (lab, starter) = (Lab::new(), repository("bots/starters/python/bot.py"));
    for (rest, size) in [("@sister --seed 1", "9x6"), ("@random --seed 1 --game domineering", "12x12")] {
        let shown =
            lab.run(&format!("play '{}' {rest}", starter.display())).exits(0).says(size).says(" wins after ");
        assert!(shown.out.starts_with(&lab.run("replay games.jsonl").exits(0).out));
        let again = lab.run(&format!("play other=@random {rest} --json --no-log")).json();
        assert_eq!(lab.records("games.jsonl").last().unwrap()["moves"], again["moves"]);
    }
    lab.run("verify games.jsonl").exits(0).says("2 games");
}

#[test]
fn boards_are_printed_in_each_games_notation() {
    let lab = Lab::new();
    lab.write("chain.json", r#"{"board": [[1,2,-1],[2,0,0],[0,-1,1]], "player": 1}"#);
    lab.run("play @grandpa @grandpa --position chain.json")
        .says("\n+1 +2 -1\n+2  0  0\n 0 -1 +1\n")
        .says("credit");
    lab.run("play @grandpa @grandpa --game domineering --size 3").says("\nVHH\nV++\n+++\n");
}

#[test]
fn every_game_is_played_to_its_end() {
    let lab = Lab::new();
    for (game, result) in [
        ("count-to-ten", json!([-1, "won", 10])),
        ("tic-tac-toe", json!([1, "won", 7])),
        ("domineering --size 1x1", json!([-1, "won", 0])),
        ("dodgem --max-plies 3", json!([0, "ply-limit", 3])),
    ] {
        let record = lab.run(&format!("play @grandpa @grandpa --json --game {game}")).exits(0).json();
        let plies = record["moves"].as_array().unwrap().len();
        assert_eq!(json!([record["result"]["winner"], record["result"]["reason"], plies]), result);
    }
    lab.run("verify games.jsonl").exits(0).says("4 games");
}

#[test]
fn bad_input_is_named_and_leaves_the_log_as_it_was() {
    let lab = Lab::new();
    lab.run("play @random @random --size 2").exits(0);
    let log = lab.read("games.jsonl");
    lab.write("full.json", r#"{"board": [[2, 0], [0, -1]], "player": 1}"#);
    lab.write("ragged.json", r#"{"board": [[0, 0], [0]], "player": 1}"#);
    lab.write("over.json", r#"{"board": [[1, 1], [0, 0]], "player": -1}"#);
    lab.write("notes.txt", "my notes\n");
    lab.write("bot.py", "");
    for (arguments, cause) in [
        ("@random @random --colour", "--colour"),
        ("@random @random --game chess", "chain-reaction"),
        ("@random @random --size 1x1", "from 2x2 to 32x32"),
        ("@random @random --size big", "ROWSxCOLS"),
        ("@random @random --move-time 50", "a number and a unit"),
        ("@random @random --memory 12", "512MiB"),
        ("@random @random --seed 9007199254740992", "9007199254740991"),
        ("@random @random --position full.json", "[0,0]"),
        ("@random @random --position ragged.json", "row 1 has 1 cells"),
        ("@random @random --position over.json", "over.json: "),
        ("@random @random --position absent.json", "cannot read absent.json"),
        ("@random @random --log notes.txt", "not a game record"),
        ("@random @random --log nowhere/games.jsonl", "cannot write the log"),
        ("@random @random --transcript games.jsonl", "is a log"),
        ("@random @random --set nobody:move-time=1s", "NAME is one of"),
        ("@random @random --transcript bot.py", "is source"),
        ("perl bot.pl @random", "needs quotes"),
        ("@random @nobody", "@grandpa"),
        ("@random absent.py", "there is no file"),
        ("@random 'no-such-program --fast'", "not installed"),
        ("same=@random same=@grandpa", "two bots are named same"),
        ("@random @sister --game domineering", "declines domineering"),
    ] {
        lab.run(&format!("play {arguments}")).refuses(cause);
    }
    assert_eq!((lab.read("games.jsonl"), lab.read("notes.txt")), (log, "my notes\n".into()));
}

#[test]
fn a_position_file_reads_the_same_however_it_was_saved() {
    let lab = Lab::new();
    lab.write(
        "saved.json",
        "\u{feff}\r\n{\r\n\"board\": [[1, 0],\r\n\r\n [0, -1]],\r\n\"player\": -1}\r\n\r\n",
    );
    let record = lab.run("play @random @random --position saved.json --json").exits(0).json();
    assert_eq!(record["position"], json!({"board": [[1, 0], [0, -1]], "player": -1}));
}

#[test]
fn slips_with_flags_get_a_tip() {
    Lab::new().run("tournament @random @sister --games 4").refuses("--rounds N");
    Lab::new().run("test --bot @sister @family").refuses("name the suite first");
}

#[test]
fn a_bots_own_settings_are_logged() {
    let run = "play a=@random @random --size 2 --json --set a:env.DEPTH=3 --set a:move-time=2s";
    let bot = &Lab::new().run(run).exits(0).json()["bots"][0];
    assert_eq!(json!([bot["env"], bot["move_ms"]]), json!([{"DEPTH": "3"}, 2000]));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let ran = Lab::new().shell("referee play @random @random --size 32 | head -1; echo ${PIPESTATUS[0]}");
    assert_eq!(ran.says("\n141\n").err, "");
}
