//! `replay --analyse` with a judge.

use serde_json::{Value, json};

use super::shell_bot;
use crate::browser::Browser;
use crate::support::{Lab, list, needs};

fn plies(mistakes: &Value) -> Vec<u64> {
    list(mistakes).iter().map(|mistake| mistake["ply"].as_u64().unwrap()).collect()
}

fn analyses(lab: &Lab, flags: &str) -> Vec<Value> {
    let out = lab.run(&format!("replay games.jsonl --all --analyse --json {flags}")).exits(0).out;
    out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["analysis"].clone()).collect()
}

#[test]
fn the_champion_finds_what_the_solver_finds_and_proves_nothing_else() {
    for game in ["--size 3x4 --opening-plies 2", "--game domineering --size 7"] {
        let lab = Lab::new();
        lab.run(&format!("match @random @minimax:depth=1 {game} --games 4 --seed 1")).exits(0);
        let truths = analyses(&lab, "--analyse-time 10m --judge none");
        let (mut real, mut found) = (0, 0);
        for (truth, judged) in truths.iter().zip(analyses(&lab, "--analyse-time 1ms")) {
            let mut values = list(&judged["values"]).iter().zip(list(&truth["values"]));
            assert!(
                values.all(|(claimed, value)| claimed.is_null() || claimed == value),
                "{judged}\n{truth}"
            );
            let (mistakes, proven) = (plies(&truth["mistakes"]), plies(&judged["mistakes"]));
            assert!(proven.iter().all(|ply| mistakes.contains(ply)), "{judged}\n{truth}");
            let likely = plies(&judged["opinions"]["mistakes"]);
            real += mistakes.len();
            found += mistakes.iter().filter(|ply| proven.contains(ply) || likely.contains(ply)).count();
        }
        assert!(real >= 5 && found * 10 >= real * 9, "{game}: {found} of {real}");
    }
}

/// A game that is far beyond the solver, which a resignation ends after six plies.
fn unsolved_game() -> Lab {
    let lab = Lab::new();
    let info = [3, -2, 1, 4, 0, -1].map(|score| json!({"score": score}));
    let record = json!({
        "format": 1, "game": "chain-reaction", "rows": 9, "cols": 6, "bots": [{"name": "x"}, {"name": "<b>o"}],
        "moves": [[0, 0], [8, 5], [4, 4], [8, 0], [0, 5], [4, 1]], "info": info,
        "result": {"winner": -1, "reason": "resigned"},
    });
    lab.write("games.jsonl", format!("{record}\n"));
    // It would play the first cell, and thinks that ply 2 has thrown the game away.
    let scores = r#"case $line in *'"ply":'[35],*) s=0.9 ;; *'"ply":'[46],*) s=0.1 ;; *) s=0.5 ;; esac"#;
    lab.write("judge.sh", shell_bot(&format!(r#"{scores}; info="{{\"score\":$s$CLAIM}}""#)));
    lab
}

const JUDGED: &str = "replay games.jsonl --analyse --analyse-time 1ms --judge-time 1m --judge";

#[test]
fn any_bot_with_a_score_judges_every_ply_and_its_claims_are_only_opinions() {
    let lab = unsolved_game();
    let analysis = lab.run(&format!("{JUDGED} judge.sh --json")).exits(0).json()["analysis"].clone();
    assert_eq!(analysis["opinions"]["scores"], json!([0.5, 0.5, 0.5, 0.9, 0.1, 0.9]));
    assert_eq!(plies(&analysis["opinions"]["mistakes"]), [2]);
    lab.run(&format!("{JUDGED} judge.sh"))
        .says("\n? In the judge's opinion, that lowers its chance from 50% to 10%; [0,0] looks better.\n")
        .says("Analysis: no proven mistake.")
        .says("In the opinion of judge, which is no proof: 1 likely mistake.\n  ply 2: x (player 1) plays [4,4]");

    let claims = lab.run(&format!(r#"{JUDGED} judge.sh --json --set '*:env.CLAIM=,"proven":"win"'"#)).json();
    assert_eq!(claims["analysis"]["values"], json!([null, null, null, null, null, null]));
    assert_eq!(claims["analysis"]["mistakes"], json!([]));
    assert_eq!(claims["analysis"]["opinions"]["chances"][0], 1.0);
}

#[test]
fn a_loss_without_a_mistake_is_explained_and_each_game_has_its_id() {
    let lab = Lab::new();
    lab.run("play a=@perfect b=@perfect --game count-to-ten").exits(0);
    lab.run("play a=@grandpa b=@grandpa --game tic-tac-toe").exits(0);
    let told = lab.run("replay games.jsonl --all --analyse --analyse-time 10m --quiet").exits(0);
    let told = told.says("b (player -1) was already lost before its first move, at ply 1,").out;
    assert_eq!(told.matches("already lost").count(), 1);
    for id in lab.run("replay games.jsonl --list --quiet").out.lines() {
        assert!(told.contains(&format!("Game {id}:")), "{told}");
    }
}

#[test]
fn a_judge_that_gives_no_opinion_is_told_why() {
    let lab = unsolved_game();
    lab.write("crashes.sh", shell_bot("echo oops >&2; exit 3"));
    lab.write("moody.sh", shell_bot(r#"[[ $line == *'"ply":3,'* ]] && exit 3; info='{"score":0}'"#));
    lab.run(&format!("{JUDGED} @random")).refuses("reports no score");
    lab.run(&format!("{JUDGED} crashes.sh")).refuses("failed in 7 positions").warns("oops");
    lab.run(&format!("{JUDGED} absent.py")).refuses("there is no file");
    lab.write("declines.sh", r#"read -r line; echo '{"type":"unsupported"}'; read -r line"#);
    assert!(
        !lab.run(&format!("{JUDGED} declines.sh")).refuses("name another --judge").err.contains("--game")
    );
    lab.run("replay games.jsonl --judge @mcts").refuses("--analyse");
    let moody = lab.run(&format!("{JUDGED} moody.sh --json")).exits(0).warns("failed in 1 position").json();
    assert_eq!(moody["analysis"]["opinions"]["scores"], json!([0.0, 0.0, 0.0, null, 0.0, 0.0]));
}

#[test]
fn the_page_draws_the_scores_and_goes_to_each_mistake() {
    needs!("chromium");
    let lab = unsolved_game();
    lab.run(&format!("{JUDGED} judge.sh --html game.html")).exits(0);
    let mut browser = Browser::new(&lab);
    browser.open(&format!("file://{}", lab.path("game.html").display()));
    assert!(browser.text("#review-summary").contains("1 likely mistake"));
    assert!(browser.text("#legend").contains("<b>o's own score"));
    let count = |browser: &mut Browser, selector: &str| {
        browser.eval(&format!("document.querySelectorAll('{selector}').length"))
    };
    assert_eq!([count(&mut browser, "#scores .curve"), count(&mut browser, "#board .better")], [3, 0]);
    browser.click("#next-mistake");
    assert_eq!(browser.text("#link"), "3 / 6");
    assert!(browser.text("#note").ends_with("looks better. On the command line, this move is --ply 2."));
    assert_eq!(browser.eval("document.querySelector('#board .better').getAttribute('x')"), "5");
    browser.press("End");
    assert_eq!(count(&mut browser, "#board .better"), 0);
    browser.press("n");
    assert_eq!(browser.text("#link"), "3 / 6");
}

#[test]
fn a_users_game_without_a_board_is_judged_if_two_seats_take_turns() {
    needs!("python3");
    let lab = crate::own::with_game("nim").bring("examples/poker");
    lab.run("play @grandpa @grandpa --game game").exits(0);
    lab.run("replay games.jsonl --analyse").refuses("--judge");
    let judged =
        lab.run("replay games.jsonl --analyse --judge @perfect --judge-time 1m --json --html game.html");
    let mistakes = judged.exits(0).json()["analysis"]["mistakes"].clone();
    assert_eq!(mistakes[0], json!({"ply": 0, "before": "win", "after": "lose", "better": {"take": 2}}));
    assert!(lab.read("game.html").contains("That turns a win into a loss"));

    lab.run("play @random @random @random --game poker").exits(0);
    lab.run("replay games.jsonl --analyse --judge @random").refuses("two seats that take turns");
}
