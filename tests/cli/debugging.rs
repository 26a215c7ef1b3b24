//! `@human`, going on from a logged game, `--no-clock` and `--set`.

use serde_json::json;

use crate::support::Lab;

#[test]
fn a_human_may_type_a_move_in_any_form_is_asked_again_and_resigns_at_the_end_of_input() {
    let lab = Lab::new();
    let typed = r"3 4\n\n0 0\nleft\n9,9\n 3,4\r\n(3, 4)\n";
    lab.shell(&format!("printf '{typed}' | referee play @human @grandpa"))
        .exits(0)
        .says("     0  1  2  3  4  5\n0 |  0")
        .says("@human (player 1) resigned")
        .warns("[0,0] is illegal")
        .warns("not a move")
        .warns("off the board");
    assert_eq!(
        lab.records("games.jsonl")[0]["moves"],
        json!([[3, 4], [0, 0], [3, 4], [0, 0], [3, 4], [0, 0]])
    );
    let slow = "(sleep 0.5; echo 2) | referee play @human @grandpa --game count-to-ten --size 1x2 --idle-time 300ms --json";
    assert_eq!(lab.shell(slow).exits(0).json()["result"]["reason"], "won");
    lab.run("verify games.jsonl").exits(0);
}

#[test]
fn a_logged_game_goes_on_from_any_ply_with_the_same_numbers() {
    let lab = Lab::new();
    lab.run("match a=@random b=@random --games 2 --game domineering --size 7x6 --move-time 3s --jobs 1")
        .exits(0);
    let game = &lab.records("games.jsonl")[0];
    let from = format!("--from games.jsonl --id {} --no-log --json", &game["id"].as_str().unwrap()[..8]);
    let again = lab.run(&format!("play x=@random y=@random {from} --ply 6")).exits(0).json();
    assert_eq!(
        (&again["moves"], &again["clock"], &again["opening"]),
        (&game["moves"], &game["clock"], &json!(6))
    );
    lab.run(&format!("play @random @random {from} --ply 99")).refuses("give an earlier one with --ply");
    lab.run("play @random @random --from games.jsonl --id zz --ply 1").refuses("no game whose id");
}

#[test]
fn without_a_clock_a_bot_may_sit_as_long_as_it_likes_at_the_ply_of_its_forfeit() {
    let lab = Lab::new().bring("tests/bots/single/first.sh");
    lab.write(
        "sits.sh",
        lab.read("first.sh").replace("  case", "  [[ $line == *'\"ply\":2,'* ]] && sleep 1.5\n  case"),
    );
    lab.run("play sits.sh @grandpa --idle-time 500ms").says("after 2 plies").says("(stalled)");
    lab.run("play sits.sh @grandpa --from games.jsonl --no-clock")
        .says("sits (player 1) wins after 3 plies.");
    lab.run("verify games.jsonl").exits(0);
}

#[test]
fn set_gives_one_bot_its_own_time_arguments_and_environment() {
    let lab = Lab::new().bring("tests/bots/single/first.sh");
    lab.write("tells.sh", format!("echo \"$#:$2:$MOOD\" >&2\n{}", lab.read("first.sh")));
    let sets = r#"--set a:move-time=7s --set "a:args=-x 'b c'" --set a:env.MOOD=x=1"#;
    let ran = lab.run(&format!("play a=tells.sh b=tells.sh {sets} --show-stderr --transcript talk --json"));
    let record = ran.warns("a | 2:b c:x=1\n").warns("b | 0::\n").json();
    assert_ne!(record["bots"][0]["digest"], record["bots"][1]["digest"]);
    let talk = lab.read("talk");
    let is_told = |to, ms| talk.lines().any(|line| line.starts_with(to) && line.contains(ms));
    assert!(is_told("1>", r#""budget_ms":7000"#) && is_told("-1>", r#""budget_ms":1000"#), "{talk}");
}

#[test]
fn going_on_restores_a_bots_time_and_only_shows_its_arguments_and_variables() {
    let lab = Lab::new().bring("tests/bots/single/first.sh");
    lab.write("tells.sh", format!("echo \"$#:$MOOD\" >&2\n{}", lab.read("first.sh")));
    let sets = r#"--set "a:args=-x 'b c'" --set a:env.MOOD=calm"#;
    lab.run(&format!("play a=tells.sh b=@random --set a:move-time=7s {sets}")).exits(0);
    let again = |rest: &str| {
        lab.run(&format!("play --from games.jsonl --ply 1 --no-log --json --show-stderr {rest}"))
    };
    let times = |rest: &str| {
        let record = again(rest).exits(0).json();
        json!([record["bots"][0]["move_ms"], record["bots"][1]["move_ms"]])
    };
    assert_eq!(times("a=tells.sh b=@random"), json!([7000, null]));
    assert_eq!(times("renamed=tells.sh b=@random"), json!([7000, null]));
    assert_eq!(times("b=@random a=tells.sh"), json!([null, 7000]));
    assert_eq!(times("a=tells.sh b=@random --set a:move-time=2s"), json!([2000, null]));
    assert_eq!(times("a=tells.sh b=@random --move-time 2s"), json!([null, null]));

    let bare = again("a=tells.sh b=@random").warns("a | 0:\n");
    let flags = bare.err.lines().find_map(|line| line.split_once("logged game, add: ")).unwrap().1;
    let whole = again(&format!("a=tells.sh b=@random {flags}")).warns("a | 2:calm\n");
    assert_eq!(whole.json()["bots"], lab.records("games.jsonl")[0]["bots"]);
    assert!(!whole.err.contains("warning"), "{}", whole.err);
    again("a=first.sh b=@random").warns("a was run as: ");
}
