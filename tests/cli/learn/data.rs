use super::interrupted;
use crate::support::{Lab, needs};

#[test]
fn a_line_is_the_board_its_flip_the_player_and_the_move() {
    let lab = Lab::new();
    lab.write("start.json", r#"{"board": [[0, 0], [0, 0]], "player": -1}"#);
    lab.run("learn data --position start.json --teacher @grandpa --games 1 --out a.csv").exits(0);
    assert_eq!(lab.read("a.csv"), "0,0,0,0,1,1,1,1,1,1,1,1,1,0,0,0\n");
}

#[test]
fn by_default_flat_mc_plays_domineering_from_the_empty_8x8_board() {
    let lab = Lab::new();
    let told = lab.run("learn data --games 2 --seed 5 --out a.csv --json").exits(0).json();
    lab.run("learn data --games 2 --seed 5 --out b.csv --teacher @flat-mc --game domineering --size 8")
        .exits(0);
    let lines = lab.read("a.csv");
    assert_eq!(lines, lab.read("b.csv"));
    assert_eq!(told["examples"], lines.lines().count());
    assert_eq!(lines.matches(&["0,", "1,", "0,"].map(|value| value.repeat(64)).concat()).count(), 2);
    assert!(!lab.path("games.jsonl").exists());
}

#[test]
fn the_seed_alone_decides_the_file() {
    let lab = Lab::new();
    let file = |flags: &str| {
        lab.run(&format!("learn data --teacher @random --size 5 --games 30 --out a.csv {flags}")).exits(0);
        lab.read("a.csv")
    };
    assert_eq!(file("--seed 1 --jobs 1"), file("--seed 1 --jobs 4"));
    assert_ne!(file("--seed 1"), file("--seed 2"));
}

#[test]
fn a_teacher_without_chance_needs_openings_which_are_no_examples() {
    let lab = Lab::new();
    let command = "learn data --teacher @grandpa --games 6 --seed 1 --out a.csv --json";
    lab.run(command).exits(0).warns("only 1 of the 6 games are distinct");
    assert_eq!(lab.run(&format!("{command} --opening-plies 3")).exits(0).json()["distinct"], 6);
    let covered: Vec<_> = lab.read("a.csv").lines().map(|line| line[..128].matches('1').count()).collect();
    assert_eq!(covered.iter().min(), Some(&6));
}

#[test]
fn an_external_teacher_will_do_and_its_forfeits_are_told() {
    needs!("python3");
    let lab = Lab::new();
    lab.write(
        "last.py",
        r#"
import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "start":
        print('{"type":"ready"}', flush=True)
    elif message["type"] == "turn":
        move = message["legal"][-1] if message["ply"] == 0 else [7, 7]
        print(json.dumps({"type": "move", "move": move}), flush=True)
"#,
    );
    lab.run("learn data --teacher last.py --size 2x3 --games 1 --out a.csv")
        .exits(0)
        .warns("1 game ended by forfeit");
    assert_eq!(lab.read("a.csv").replace(',', ""), ["000000", "111111", "000000", "001000", "\n"].concat());
    lab.run("learn data --teacher last.py --out last.py").refuses("is one of the teacher's files");
}

#[test]
fn logs_give_each_game_once_without_its_opening() {
    let lab = Lab::new();
    lab.run("match @random @grandpa --game domineering --size 5 --games 4").exits(0);
    let moves = |game: &serde_json::Value| game["moves"].as_array().unwrap().len() - 4;
    let examples: usize = lab.records("games.jsonl").iter().map(moves).sum();
    let told = lab.run("learn data --from games.jsonl games.jsonl --out a.csv --json").exits(0).json();
    assert_eq!((&told["games"], &told["rows"]), (&4.into(), &5.into()));
    assert_eq!(lab.read("a.csv").lines().count(), examples);
}

#[test]
fn of_a_mixed_log_one_game_and_size_is_taken() {
    let (lab, command) = (Lab::new(), "learn data --from games.jsonl --out a.csv");
    let play = |game: &str| lab.run(&format!("play @random @random --game {game}")).exits(0);
    play("tic-tac-toe");
    lab.run(command).refuses("no game of domineering or chain-reaction");
    play("domineering --size 5");
    play("chain-reaction --size 3");
    lab.run(command).refuses("chain-reaction 3x3, domineering 5x5: choose with --game and --size");
    lab.run(&format!("{command} --game chain-reaction")).exits(0).says("1 game of chain-reaction 3x3");
    lab.run(&format!("{command} --size 5")).exits(0).says("1 game of domineering 5x5");
    play("domineering --size 8");
    lab.run(command).exits(0).says("1 game of domineering 8x8").warns("Left out 3 games");
}

#[test]
fn a_refusal_leaves_every_file_as_it_was() {
    let lab = Lab::new();
    lab.run("play @grandpa @grandpa --game domineering --size 4").exits(0);
    let log = lab.read("games.jsonl");
    lab.write("false.jsonl", log.replace(r#""moves":[[0,0]"#, r#""moves":[[3,0]"#));
    lab.write("a.csv", "kept");
    for (flags, cause) in [
        ("--from false.jsonl", "false.jsonl, line 1, ply 0"),
        ("--from games.jsonl --out ./games.jsonl", "name another file"),
        ("--from games.jsonl --games 5", "cannot be used with"),
        ("--games 1 --out games.jsonl", "is a log"),
        ("--teacher @sister", "declines"),
        ("--teacher @human", "--from LOG"),
        ("--game dodgem", "not dodgem"),
        ("--size 1 --games 1", "nothing is written"),
        ("--games 1 --out missing/a.csv", "cannot write missing/a.csv"),
    ] {
        lab.run(&format!("learn data --out a.csv {flags}")).refuses(cause);
        assert_eq!((lab.read("a.csv"), lab.read("games.jsonl")), ("kept".into(), log.clone()), "{flags}");
    }
}

#[test]
fn a_full_disk_keeps_the_whole_games_if_there_is_no_older_file() {
    let (lab, command) = (Lab::new(), "referee learn data --teacher @random --games 20 --seed 1");
    let ran = lab.shell(&format!("{command} --out all.csv; ulimit -f 51; {command} --out a.csv")).exits(4);
    let (all, kept) = (lab.read("all.csv"), lab.read("a.csv"));
    let empty_board = ["0,", "1,"].map(|value| value.repeat(64)).concat();
    assert!(!kept.is_empty() && all.strip_prefix(&kept).unwrap().starts_with(&empty_board));
    ran.warns(&format!("Stopped. Wrote {} examples", kept.lines().count()));
}

#[test]
fn ctrl_c_keeps_the_finished_games() {
    let lab = Lab::new();
    let ran = interrupted(&lab, "learn data --teacher @random --games 1000000 --out a.csv", ".referee-");
    let lines = lab.read("a.csv");
    assert!(lines.split_inclusive('\n').all(|line| line.len() == 512));
    ran.warns(&format!("Stopped. Wrote {} examples", lines.lines().count()));
}
