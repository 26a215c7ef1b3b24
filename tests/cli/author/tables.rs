//! Games as data: the tidy tables, the variables in reports, and the page of a match.

use serde_json::json;

use super::{rows, shell_bot};
use crate::support::{Lab, list, needs};

const TABLES: &str = "report games.jsonl --games-csv games.csv --moves-csv moves.csv";

#[test]
fn the_tables_have_a_row_for_each_game_and_move_and_a_column_for_each_key() {
    let lab = Lab::new();
    lab.write("odd.sh", shell_bot(r#"info='{"score":-1.5,"=why":"=1+1\n\u001b","pv":[[0,1]]}'"#));
    lab.write("plain.sh", shell_bot(r#"info='"a, b"'"#));
    lab.write("p.json", json!({"board": [[1, 0, 0], [0, 0, 0], [0, 0, -1]], "player": -1}).to_string());
    lab.run("play plain.sh best=@minimax --position p.json").exits(0);
    lab.run("play odd.sh plain.sh --size 3 --opening-plies 2 --seed 1 --set odd:env.X=1").exits(0);
    assert_eq!(lab.run(TABLES).exits(0).warns("Wrote 2 games").out, "");

    let (records, games, moves) =
        (lab.records("games.jsonl"), rows(&lab, "games.csv"), rows(&lab, "moves.csv"));
    let winner = ["plain", "odd"][usize::from(records[1]["result"]["winner"] == 1)];
    let game = json!([games.len(), games[1]["id"], games[1]["bot_0"], games[1]["env_0"], games[1]["winner"]]);
    assert_eq!(game, json!([2, records[1]["id"], "odd", "X=1", winner]));
    let (first, second) = moves.split_at(list(&records[0]["moves"]).len());
    assert_eq!(second.len(), list(&records[1]["moves"]).len());
    assert_eq!(
        json!([first[0]["bot"], first[0]["player"], first[0]["info_depth"]]),
        json!(["best", "-1", "3"])
    );
    assert_eq!(json!([first[1]["info"], first[1]["info_pv"]]), json!(["a, b", ""]));
    assert_eq!(json!([second[1]["by_referee"], second[1]["cpu_us"]]), json!(["true", ""]));
    assert_eq!(second[2]["cpu_us"], records[1]["cpu_us"][2].to_string());
    let info = json!([second[2]["info_score"], second[2]["info_=why"], second[2]["info_pv"]]);
    assert_eq!(info, json!(["-1.5", "'=1+1\n\\u{1b}", "[[0,1]]"]));

    lab.run(&format!("{TABLES} --bot best")).exits(0).warns("Wrote 1 game");
    lab.run("report games.jsonl --moves-csv games.jsonl").refuses("is a log");
    lab.run("report games.jsonl --moves-csv x --games-csv x").refuses("the same file");
}

#[test]
fn endless_keys_do_not_make_endless_columns() {
    let lab = Lab::new();
    lab.write(
        "keys.sh",
        shell_bot(r#"n=$((n + 1)); info="{$(printf "\"k$n-%s\":1," $(seq 150))\"last\":0}""#),
    );
    lab.run("play keys.sh @random --game count-to-ten").exits(0);
    lab.run(TABLES).exits(0);
    let moves = rows(&lab, "moves.csv");
    assert_eq!(moves[0].as_object().unwrap().len(), 212);
    assert!(moves[2]["info"].as_str().unwrap().contains(r#""k2-150":1"#));
}

#[test]
fn a_users_game_has_columns_for_all_its_seats() {
    needs!("python3");
    let lab = crate::own::with_game("auction");
    ["1", "2"]
        .iter()
        .for_each(|bid| lab.write(&format!("{bid}.sh"), crate::own::bot(&format!("play {bid}"))));
    lab.run("play 1.sh 2.sh --game game").exits(0);
    lab.run("play a=1.sh b=1.sh c=2.sh --game game").exits(0);
    lab.run(TABLES).exits(0);
    let (games, moves) = (rows(&lab, "games.csv"), rows(&lab, "moves.csv"));
    assert_eq!(json!([games[0]["bot_2"], games[1]["bot_2"], games[1]["score_2"]]), json!(["", "c", "4"]));
    let last = &moves[9];
    assert_eq!(
        json!([moves.len(), last["ply"], last["seat"], last["move"], last["result"]]),
        json!([10, "1", "2", "2", "win"])
    );
}

#[test]
fn a_report_shows_the_variables_that_tell_versions_apart_and_its_site_does_not() {
    let lab = Lab::new();
    for depth in [2, 3] {
        let set = format!("--set m:env.DEPTH={depth} --set '*:env.DEPTH=9' --set '*:env.PASSWORD=secret'");
        lab.run(&format!("match m=@random b=@random --size 3 --games 2 {set}")).exits(0);
    }
    let told = lab.run("report games.jsonl").says(" (DEPTH=2)").says(" (DEPTH=3)").out;
    assert!(!told.contains("secret") && !told.contains("DEPTH=9"), "{told}");
    let standings = lab.run("report games.jsonl --json").json()["groups"][0]["standings"].clone();
    let other = list(&standings).iter().find(|bot| bot["name"] == "b").unwrap();
    assert_eq!(other["env"], json!({"DEPTH": "9", "PASSWORD": "secret"}));
    // A much shorter name would turn up in a GIF by chance.
    lab.shell("referee report games.jsonl --html site; ! grep -rE 'DEPTH|PASSWORD' site").exits(0);
}

#[test]
fn the_page_of_a_match_draws_the_score_and_the_llr() {
    let lab = Lab::new();
    lab.write("<b>.sh", format!("exec '{}' bot minimax", crate::support::REFEREE));
    let run = "match '<b>.sh' @random --size 4 --seed 1 --html match.html";
    let lines = || lab.read("match.html").matches(r#"class="line" d="M"#).count();
    lab.run(&format!("{run} --sprt 0,100")).exits(0).warns("file://");
    let page = lab.read("match.html");
    assert!(page.contains("H1 is accepted") && page.contains("accept H1: +100 Elo") && !page.contains("<b>"));
    assert!(lines() == 2 && !page.contains("NaN"));
    lab.run(&format!("{run} --games 2")).exits(0);
    assert_eq!(lines(), 1);
}
