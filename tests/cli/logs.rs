//! The log, `verify` and `replay`.

use serde_json::{Value, json};

use crate::support::{Lab, repository};

fn reference_games() -> Vec<Value> {
    Lab::new().bring("tests/data/chain-reaction-games.jsonl").records("chain-reaction-games.jsonl")
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// The least that a reader needs.
fn bare_record(game: &Value) -> Value {
    json!({
        "format": 1, "game": "chain-reaction", "rows": game["rows"], "cols": game["cols"], "moves": game["moves"],
        "bots": [{"name": "a"}, {"name": "b"}], "result": {"winner": game["winner"], "reason": "won"},
    })
}

#[test]
fn the_reference_games_replay_alike_from_a_log_and_from_their_links() {
    let (lab, games) = (Lab::new(), reference_games());
    lab.write("games.jsonl", lines(&games.iter().map(bare_record).collect::<Vec<_>>()));
    lab.write("replayed.jsonl", lab.run("replay games.jsonl --all --json").exits(0).out);
    let replayed = lab.records("replayed.jsonl");
    assert_eq!((games.len(), replayed.len()), (64, 64));
    for (game, from_log) in games.iter().zip(replayed) {
        for field in ["moves", "waves", "overflows", "captured", "winner"] {
            assert_eq!(from_log[field], game[field], "{field}");
        }
        assert_eq!(from_log["boards"].as_array().unwrap().last(), Some(&game["board"]));
        let link = format!("https://example.org/#{}", game["code"].as_str().unwrap());
        assert_eq!(lab.run(&format!("replay '{link}' --json")).exits(0).json(), from_log);
    }
}

#[test]
fn grandpa_and_sister_choose_every_move_that_is_recorded_for_them() {
    let mut asked = 0;
    for name in ["grandpa", "sister"] {
        let (lab, mut input, mut expected) = (Lab::new(), Vec::new(), Vec::new());
        for game in reference_games() {
            let Some(frames) = game["bots"]
                .as_array()
                .unwrap()
                .contains(&json!(name))
                .then(|| lab.run(&format!("replay '#{}' --json", game["code"].as_str().unwrap())).json())
            else {
                continue;
            };
            input.push(json!({
                "type": "start", "protocol": 1, "game": "chain-reaction", "rows": game["rows"], "cols": game["cols"],
                "player": 1, "board": frames["boards"][0], "move_ms": 1000, "credit": true,
            }));
            for ply in
                (0..game["moves"].as_array().unwrap().len()).filter(|ply| game["bots"][ply % 2] == name)
            {
                let (board, player) = (&frames["boards"][ply], frames["players"][ply].as_i64().unwrap());
                let (rows, cols) =
                    (game["rows"].as_u64().unwrap() as usize, game["cols"].as_u64().unwrap() as usize);
                let cells = (0..rows).flat_map(|row| (0..cols).map(move |col| [row, col]));
                let legal: Vec<_> =
                    cells.filter(|&[row, col]| board[row][col].as_i64().unwrap() * player >= 0).collect();
                input.push(json!({
                    "type": "turn", "ply": ply, "player": player, "board": board, "legal": legal, "budget_ms": 1000,
                    "seed": 0, "random": [0.5],
                }));
                expected.push(game["moves"][ply].clone());
            }
        }
        lab.write("input", lines(&input));
        lab.shell(&format!("referee bot {name} <input >output")).exits(0);
        let chosen: Vec<_> =
            lab.records("output").iter().filter_map(|answer| answer.get("move").cloned()).collect();
        assert_eq!(chosen, expected, "{name}");
        asked += chosen.len();
    }
    assert_eq!(asked, 847);
}

#[test]
fn a_link_may_be_unfinished_untrue_or_broken() {
    let lab = Lab::new();
    let frames = lab.run("replay 'https://example.org/#iAQkGAAAAAQAA' --json").exits(0).json();
    assert_eq!((&frames["moves"], &frames["winner"]), (&json!([[0, 0], [0, 1], [0, 0]]), &json!(1)));
    assert_eq!(lab.run("replay '#iAQkGAAA=' --json").exits(0).json()["winner"], Value::Null);
    lab.run("replay '#iAQkGAAA='").exits(0).says("unfinished after 1 ply");
    lab.run("replay '#iAQkGAAAAAA=='").exits(1).warns("ply 1");
    lab.run("replay '#iAQkGAA=='").refuses("cut short");
    lab.run("replay https://example.org/").refuses("ends in #i");
}

/// A log of two games, and the second of them.
fn two_games() -> (Lab, Value) {
    let lab = Lab::new();
    lab.run("match @random @grandpa --size 4 --seed 1 --games 2 --jobs 1 --opening-plies 0").exits(0);
    let second = lab.records("games.jsonl").remove(1);
    (lab, second)
}

#[test]
fn a_changed_record_is_named_with_its_line_and_ply() {
    let (lab, record) = two_games();
    let end = format!("ply {}", record["moves"].as_array().unwrap().len());
    let loser = -record["result"]["winner"].as_i64().unwrap();
    for (field, value, place, what) in [
        ("/moves/1", record["moves"][0].clone(), "ply 1", "is illegal"),
        ("/cpu_us/2", json!(2_000_001), "ply 2", "but did not forfeit"),
        ("/board/0/0", json!(9), &end, "do not lead to the recorded board"),
        ("/result/winner", json!(loser), &end, "the moves give winner"),
        ("/result/reason", json!("timeout"), &end, "the moves give winner"),
        ("/wall_us", json!([]), &end, "covers 0 plies"),
        ("/rows", json!(999), "ply 0", "999x4"),
        ("/game", json!("chess"), "ply 0", "chess"),
    ] {
        let mut changed = record.clone();
        *changed.pointer_mut(field).unwrap() = value;
        changed["id"] = json!("changed");
        lab.write("changed.jsonl", lines(&[record.clone(), changed]));
        let named = format!("changed.jsonl, line 2, {place}: ");
        lab.run("verify changed.jsonl").exits(1).says(&named).says(what).says("2 games: 1 invalid");
        lab.run("replay changed.jsonl").exits(1).warns(&named);
        lab.run("report changed.jsonl").refuses(&named);
    }
}

#[test]
fn a_log_reads_the_same_however_it_was_saved_or_merged() {
    let (lab, _) = two_games();
    let (log, report) = (lab.read("games.jsonl"), lab.run("report games.jsonl --json").out);
    let wide: Vec<u8> = format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let marked = format!("\u{feff}{log}");
    let newer = log.replace(r#""game":"#, r#""later":{"a":[1]},"game":"#);
    let texts = [
        log.replace('\n', "\r\n\r\n"),
        marked.repeat(2),
        marked.replace('\n', "").repeat(2),
        log.replace('\n', "\r").repeat(2),
        newer,
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([wide]) {
        lab.write("saved.jsonl", saved);
        assert_eq!(lab.run("report saved.jsonl --json").exits(0).out, report);
    }
}

#[test]
fn a_line_cut_short_is_reported_skipped_and_never_glued_to_the_next() {
    let (lab, _) = two_games();
    let log = lab.read("games.jsonl");
    lab.write("games.jsonl", &log[..log.len() - 200]);
    lab.run("verify games.jsonl").exits(0).says("1 game:").warns("line 2: skipped a game that is cut short");
    lab.run("play @random @random --size 2").exits(0);
    lab.run("verify games.jsonl").exits(0).says("2 games:");
    assert_eq!(lab.read("games.jsonl").lines().count(), 3);
    lab.write("merged.jsonl", format!("{}{log}", &log[..200]));
    lab.run("verify merged.jsonl").exits(0).says("2 games:").warns("line 1: skipped");
}

#[test]
fn what_is_no_log_is_refused_by_name() {
    let (lab, record) = two_games();
    lab.write("newer.jsonl", "{\"format\":3,\"moves\":\"e4\"}\n");
    lab.write("torn.jsonl", format!("{record}\nhello\n{record}\n"));
    lab.write("empty.jsonl", "");
    lab.run("verify newer.jsonl").refuses("line 1: it has format 3");
    lab.run("verify torn.jsonl").refuses("line 2: `hello` is not a game record").says("2 games");
    lab.run("replay empty.jsonl").refuses("has no games");
    lab.run("replay absent.jsonl").refuses("cannot read the log absent.jsonl");
    lab.run("replay games.jsonl --id xyz").refuses("no game whose id begins with xyz");
    lab.run("replay games.jsonl --id ''").refuses("give more of the id");
}

/// This pins every seed, opening, id and digest, as well as the format.
#[test]
fn a_stored_log_of_format_1_is_read_and_its_games_come_out_the_same() {
    let (lab, stored) = (Lab::new(), repository("tests/data/format-1.jsonl"));
    lab.run(&format!("verify '{}'", stored.display())).exits(0).says("6 games");
    lab.run("match @random other=@random --seed 7 --games 4 --size 4 --jobs 1").exits(0);
    lab.run("play @random @grandpa --seed 7 --game domineering --size 5 --opening-plies 2").exits(0);
    let stored = Lab::new().bring("tests/data/format-1.jsonl").records("format-1.jsonl");
    for (at, (now, then)) in lab.records("games.jsonl").iter().zip(&stored).enumerate() {
        for field in ["run", "game_seed", "clock", "bots", "opening", "moves", "board"]
            .into_iter()
            .chain((at < 4).then_some("id"))
        {
            assert_eq!(now[field], then[field], "{field} of game {at}");
        }
    }
}
