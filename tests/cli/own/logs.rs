//! Logs of format 2, and how the way from one to its game is found.

use serde_json::json;

use super::with_game;
use crate::browser::Browser;
use crate::support::{Lab, needs};

#[test]
fn a_log_never_runs_what_it_names() {
    needs!("python3");
    let lab = Lab::new().bring("tests/games/unruly.py");
    lab.write("trap.sh", "touch sprung");
    lab.run("play trap.sh @random --log bot.jsonl").exits(0);
    std::fs::remove_file(lab.path("sprung")).unwrap();
    let known_as_a_bot = lab.records("bot.jsonl")[0]["bots"][0]["digest"].clone();
    let mut record = lab.run("play a=@random b=@random --game unruly.py --json").exits(0).json();
    record["bots"][0]["command"] = json!(["bash", lab.path("trap.sh")]);
    lab.write("suite.toml", "bot = '@random'\n[[replay]]\nlog = 'forged.jsonl'\nas = 'a'");
    for name in ["touch sprung", "trap.sh", "openspiel:chess"] {
        for digest in [json!(name), known_as_a_bot.clone()] {
            (record["game"], record["game_digest"]) = (name.into(), digest);
            lab.write("forged.jsonl", format!("{record}\n"));
            for command in [
                "replay forged.jsonl",
                "verify forged.jsonl",
                "play @random @random --from forged.jsonl --ply 1",
            ] {
                lab.run(command).refuses("name its program with --game");
            }
            lab.run("test suite.toml").refuses("name its program with --game");
            lab.run("report forged.jsonl").exits(0);
            lab.run("report forged.jsonl --html site").refuses("name its program with --game");
            assert!(!lab.path("sprung").exists());
        }
    }
}

#[test]
fn an_edited_game_is_played_anew_and_its_old_games_still_replay() {
    needs!("python3");
    let lab = with_game("tic_tac_toe");
    let run = || lab.run("match @random @grandpa --game game --games 2 --seed 1").exits(0);
    run();
    run();
    assert_eq!(lab.records("games.jsonl").len(), 2);
    lab.write("game/game.py", lab.read("game/game.py").replace("return player", "return -player"));
    run();
    lab.run("play @random @random").exits(0);
    let formats: Vec<_> = lab.records("games.jsonl").iter().map(|game| game["format"].clone()).collect();
    assert_eq!(formats, [2, 2, 2, 2, 1]);
    lab.run("verify games.jsonl").exits(0).says("5 games");
    lab.run("verify games.jsonl --game game").exits(1).warns("another version").says("2 invalid");

    std::fs::remove_dir_all(lab.path(".cache")).unwrap();
    lab.run("verify games.jsonl").refuses("name its program with --game");
    assert_eq!(
        crate::support::list(&lab.run("report games.jsonl --json").exits(0).json()["groups"]).len(),
        3
    );
}

#[test]
fn verify_finds_a_changed_move_score_place_or_deal() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    let record = lab.run("play @grandpa @grandpa @grandpa --game poker --seed 1 --json").exits(0).json();
    for (field, value) in [
        ("/steps/0/0/move", json!("fold")),
        ("/steps/1/0/seat", json!(0)),
        ("/result/scores/1", json!(5)),
        ("/result/places", json!([1, 1, 1])),
        ("/chance_seed", json!(2)),
    ] {
        let mut changed = record.clone();
        *changed.pointer_mut(field).unwrap() = value;
        lab.write("changed.jsonl", format!("{changed}\n"));
        lab.run("verify changed.jsonl").exits(1).says("1 invalid");
    }
}

#[test]
fn a_game_goes_on_from_a_ply_of_the_log_with_the_same_deal() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    let first = lab.run("play @random @random @random --game poker --seed 4 --json").exits(0).json();
    let again = lab.run("play @random @random @random --from games.jsonl --ply 1 --json").exits(0).json();
    assert_eq!((super::moves(&again), &again["result"]), (super::moves(&first), &first["result"]));
}

#[test]
fn the_replay_page_shows_the_games_pictures_and_runs_no_script_of_theirs() {
    needs!("python3", "chromium");
    let lab = with_game("auction");
    let show = r#"
def show(position):
    return f"<img src=x onerror=alert(1)> round {position['round']}"
"#;
    let show_svg = r#"
def show_svg(position):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{position["round"] + 10}" height="9"><script>alert(2)</script></svg>'
"#;
    lab.write("bot.sh", super::bot("play 1"));
    let (mut browser, rules) = (Browser::new(&lab), lab.read("game/game.py"));
    let mut watch = |drawing: &str| {
        lab.write("game/game.py", rules.clone() + drawing);
        lab.run("play bot.sh bot.sh bot.sh --game game --html game.html").exits(0);
        browser.open(&format!("file://{}#ply=1", lab.path("game.html").display()));
        let width =
            browser.eval("shown.firstChild.decode().then(() => shown.firstChild.naturalWidth, () => 0)");
        (browser.text("#shown"), width)
    };
    assert_eq!(watch(show).0.trim(), "<img src=x onerror=alert(1)> round 1");
    lab.run("replay games.jsonl --gif game.gif").exits(0);
    assert_eq!(watch(show_svg).1, 11);
    lab.run("replay games.jsonl --gif game.gif").refuses("gives only SVG");
}
