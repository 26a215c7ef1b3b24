//! Any number of seats: moves at once, forfeits, places, sets and scores.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{bot, turns, with_game};
use crate::support::{Lab, list, needs};

/// The auction, with bots `0.sh` to `9.sh` that always bid their number.
fn auction() -> Lab {
    let lab = with_game("auction");
    (0..10).for_each(|bid| lab.write(&format!("{bid}.sh"), bot(&format!("play {bid}"))));
    lab
}

fn by_score(lab: Lab) -> Lab {
    lab.write("game/game.py", lab.read("game/game.py") + "RANK_BY = 'score'\nMIN_SCORE = -1\n");
    lab
}

fn names(record: &Value) -> Vec<&str> {
    list(&record["bots"]).iter().map(|bot| bot["name"].as_str().unwrap()).collect()
}

#[test]
fn seats_that_move_at_once_think_at_once_with_numbers_of_their_own() {
    needs!("python3");
    let lab = auction();
    // Asked one after another, the first would wait for ever.
    lab.write(
        "meets.sh",
        bot(r#"echo "$line" >>asked; until (($(wc -l <asked) >= 3)); do sleep 0.01; done; play 1"#),
    );
    let record =
        lab.run("play meets.sh meets.sh meets.sh --game game --json --idle-time 2m --move-time 2m").json();
    assert_eq!(
        (&record["result"]["reason"], &record["result"]["places"]),
        (&json!("tie"), &json!([1, 1, 1]))
    );
    let seeds: BTreeSet<_> = lab.records("asked").iter().map(|turn| turn["seed"].to_string()).collect();
    assert_eq!(seeds.len(), 6);
}

#[test]
fn each_seat_has_its_own_clock() {
    needs!("python3");
    let lab = auction();
    lab.write("spins.sh", bot("while ((SECONDS < 60)); do :; done"));
    let result =
        &lab.run("play 1.sh spins.sh 2.sh --game game --move-time 200ms --json").exits(0).json()["result"];
    assert_eq!((&result["places"], &result["forfeits"][0]["reason"]), (&json!([2, 3, 1]), &json!("timeout")));
    assert_eq!(list(&result["forfeits"]).len(), 1);
}

#[test]
fn seats_that_forfeit_come_last_and_the_referee_moves_for_them() {
    needs!("python3");
    let lab = auction();
    lab.write("crashes.sh", bot("exit 1"));
    lab.write("cheats.sh", bot("play 99"));
    lab.write("null.sh", bot("must not be null"));

    let record = lab.run("play 0.sh cheats.sh 5.sh crashes.sh --game game --json").exits(0).json();
    assert_eq!(record["result"]["places"], json!([2, 3, 1, 3]));
    let forfeits: Vec<_> =
        list(&record["result"]["forfeits"]).iter().map(|one| [&one["seat"], &one["reason"]]).collect();
    assert_eq!(json!(forfeits), json!([[1, "illegal-move"], [3, "crash"]]));
    assert!(record["result"]["forfeits"][0]["detail"].as_str().unwrap().contains("a bid is a digit"));
    for turn in turns(&record) {
        let is_out = turn["seat"] == 1 || turn["seat"] == 3;
        assert_eq!((turn["forced"] == true, turn["move"].is_null()), (is_out, is_out), "{turn}");
    }

    let result = &lab.run("play null.sh 0.sh crashes.sh --game game --json").exits(0).json()["result"];
    assert_eq!((&result["places"], &result["scores"]), (&json!([2, 1, 2]), &Value::Null));

    let lab = by_score(lab);
    let result = &lab.run("play crashes.sh 4.sh --game game --json").exits(0).json()["result"];
    assert_eq!((&result["places"], &result["scores"]), (&json!([2, 1]), &json!([-1.0, 8.0])));
    lab.run("verify games.jsonl").exits(0).says("3 games");
}

#[test]
fn a_listed_move_may_be_spelled_otherwise_but_no_other_passes() {
    needs!("python3");
    let lab = Lab::new().bring("tests/games/unruly.py");
    for (spelling, reason) in [("1.0", "won"), ("2", "illegal-move"), (r#"'"1"'"#, "illegal-move")] {
        lab.write("bot.sh", bot(&format!("play {spelling}")));
        let record = lab.run("play bot.sh @random --game unruly.py --json").exits(0).json();
        assert_eq!(record["result"]["reason"], reason, "{spelling}");
        assert!(turns(&record).all(|turn| turn["move"].is_u64()));
    }
}

#[test]
fn a_bot_of_protocol_1_is_told_what_it_lacks() {
    needs!("python3");
    let lab = auction();
    lab.run("new python old").exits(0);
    lab.run("play old 1.sh --game game").refuses("this game needs protocol 2");
    lab.write("exits.sh", "read -r; exit 1");
    lab.run("play exits.sh 1.sh --game game").exits(0).says("written for protocol 1");
    lab.run("play @random 1.sh --game game").refuses("list the legal moves");
}

#[test]
fn a_match_rotates_the_first_bot_through_the_seats_of_each_deal() {
    needs!("python3");
    let lab = by_score(auction());
    lab.run("match 5.sh 3.sh --game game --games 6 --seed 1").exits(0).says("Mean difference +4");
    let mut seats = BTreeMap::<_, BTreeSet<_>>::new();
    for game in lab.records("games.jsonl") {
        seats.entry(game["chance_seed"].to_string()).or_default().insert(names(&game).concat());
    }
    assert_eq!(json!(Vec::from_iter(seats.values())), json!([["335", "353", "533"], ["335", "353", "533"]]));
}

#[test]
fn with_one_seat_all_bots_play_the_same_seeds() {
    needs!("python3");
    let lab = by_score(auction());
    let all = lab.run("tournament 1.sh 7.sh 4.sh --game game --seats 1 --rounds 3 --json").exits(0).json();
    let means: Vec<_> = list(&all["groups"][0]["standings"]).iter().map(|bot| &bot["mean_score"]).collect();
    assert_eq!(json!(means), json!([14.0, 8.0, 2.0]));
    let games = lab.records("games.jsonl");
    let seeds: BTreeSet<_> = games.iter().map(|game| game["chance_seed"].to_string()).collect();
    assert_eq!((games.len(), seeds.len()), (9, 3));
}

#[test]
fn in_a_tournament_each_two_bots_meet_and_all_play_about_as_often() {
    needs!("python3");
    let lab = auction();
    for (bots, seats) in [(7, 3), (6, 4), (2, 4)] {
        let entered: Vec<_> = (0..bots).map(|bid| format!("{bid}.sh")).collect();
        let run = format!(
            "tournament {} --game game --seats {seats} --rounds 2 --seed 1 --json",
            entered.join(" ")
        );
        let group = lab.run(&run).exits(0).json()["groups"][0].clone();
        let standings = list(&group["standings"]);
        let order: Vec<u64> =
            standings.iter().map(|bot| bot["name"].as_str().unwrap().parse().unwrap()).collect();
        assert_eq!(order, Vec::from_iter((0..bots).rev()));
        assert_eq!(list(&group["pairings"]).len() as u64, bots * (bots - 1) / 2);
        assert!(
            list(&group["pairings"]).iter().all(|pairing| pairing["wins"].as_u64().unwrap() >= 2 * seats)
        );
        let games = || standings.iter().map(|bot| bot["games"].as_u64().unwrap());
        assert!(
            games().max().unwrap() - games().min().unwrap() <= 2 * seats,
            "{:?}",
            Vec::from_iter(games())
        );

        let log = lab.read("games.jsonl");
        assert_eq!(lab.run(&run).exits(0).json()["groups"][0], group);
        assert_eq!(lab.read("games.jsonl"), log);
    }
}

#[test]
fn a_match_in_a_cooperative_game_gives_the_teams_score() {
    needs!("python3");
    let lab = by_score(auction());
    lab.write(
        "game/game.py",
        lab.read("game/game.py")
            .replace(r#"return position["totals"] if"#, r#"return [sum(position["totals"])] * 2 if"#),
    );
    lab.run("match 1.sh 2.sh --game game --seats 2 --games 4")
        .exits(0)
        .says("Their mean score is +6 (95%: +6 to +6)");
}

#[test]
fn the_games_sentence_is_left_out_where_it_may_name_a_seat_that_is_out() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    lab.run("play @grandpa @grandpa --game poker --quiet").exits(0).says("The pot");
    let resigned =
        lab.run("play @human @grandpa --game poker --quiet").exits(0).says("@grandpa (seat 1) wins");
    assert!(!resigned.out.contains("The pot"));
}
