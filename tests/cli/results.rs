//! What `match`, `tournament` and `report` tell.

use serde_json::{Value, json};

use crate::machine::lab_with_bots;
use crate::support::{Lab, needs};

fn column(group: &Value, field: &str) -> Value {
    group["standings"].as_array().unwrap().iter().map(|bot| bot[field].clone()).collect()
}

#[test]
fn a_match_is_told_from_the_first_bots_side_as_its_log_has_it() {
    let lab = Lab::new();
    let result = lab.run("match zed=@random @grandpa --size 4 --seed 2 --games 41 --json").exits(0).json();
    let mut games = lab.records("games.jsonl");
    games.sort_by_key(|game| game["index"].as_u64());
    let won =
        |game: &Value| usize::from((game["bots"][0]["name"] == "zed") == (game["result"]["winner"] == 1));
    let mut pairs = [0; 5];
    for pair in games.chunks_exact(2) {
        assert_eq!(
            (&pair[0]["bots"][0]["name"], &pair[1]["bots"][0]["name"]),
            (&json!("@grandpa"), &json!("zed"))
        );
        assert_eq!(pair[0]["moves"].as_array().unwrap()[..4], pair[1]["moves"].as_array().unwrap()[..4]);
        pairs[2 * (won(&pair[0]) + won(&pair[1]))] += 1;
    }
    let wins: usize = games.iter().map(won).sum();
    assert_eq!(
        json!([result["games"], result["wins"], result["losses"], result["pairs"]]),
        json!([41, wins, 41 - wins, pairs])
    );
    assert!(
        result["elo_low"].as_f64() < result["elo"].as_f64()
            && result["elo"].as_f64() < result["elo_high"].as_f64()
    );
}

#[test]
fn lopsided_or_missing_results_give_honest_figures() {
    let lab = Lab::new();
    for (games, has_low) in [(0, false), (1, false), (2, true), (20, true)] {
        let run = format!("match @grandpa false --games {games} --no-log");
        let result = lab.run(&format!("{run} --json")).exits(0).json();
        assert_eq!(
            json!([result["elo"], result["elo_high"], result["elo_low"].is_f64()]),
            json!([null, null, has_low])
        );
        let text = lab.run(&run).exits(0).out;
        assert!(
            !text.contains("NaN") && !text.contains("inf") && text.contains("unbounded") == has_low,
            "{text}"
        );
    }
}

#[test]
fn an_sprt_exits_by_its_verdict() {
    let lab = Lab::new();
    let run = |flags: &str| lab.run(&format!("match --size 4 --seed 1 --no-log {flags}"));
    run("@sister @random --sprt 0,100").exits(0).says("H1 is accepted");
    run("@random @sister --sprt -50,50").exits(1).says("H0 is accepted");
    run("@sister @random --sprt 0,5 --games 10").exits(3).says("no verdict");
    run("@sister @random --sprt 0,100 --games 200 --shard 1/2").exits(0).says("no verdict").says("100 games");
    run("@sister false --sprt 0,100").exits(1).says("forfeits of false: 11 crash").warns("--max-forfeits");
    run("@sister false --max-forfeits 0").exits(1).says("1 game:");
    run("@sister @random --sprt 5,0").refuses("the lower first");
    run("@sister @human").refuses("only in `referee play`");
    run("@sister @random --game domineering").refuses("@sister: it declines");
}

#[test]
fn repeated_games_are_pointed_out() {
    let lab = Lab::new();
    let warning = "Only 2 of the 20 games are distinct";
    lab.run("match @grandpa @sister --size 4 --games 20 --opening-plies 0").says(warning);
    lab.run("report games.jsonl").says(warning);
    assert!(!lab.run("match @grandpa @sister --games 4").exits(0).out.contains("distinct"));
}

#[test]
fn a_tournament_goes_on_past_bots_that_fail() {
    needs!("cc");
    let lab = Lab::new();
    lab.write("broken.c", "int main( {\n");
    let bots = "@perfect twin=@perfect false @sister broken.c absent.py";
    let result = lab.run(&format!("tournament {bots} --game tic-tac-toe --json")).exits(0).json();
    let group = &result["groups"][0];
    assert_eq!(column(group, "name"), json!(["@perfect", "twin", "false"]));
    for (field, values) in
        [("rank", [1, 1, 3]), ("wins", [2, 2, 0]), ("draws", [2, 2, 0]), ("forfeits", [0, 0, 4])]
    {
        assert_eq!(column(group, field), json!(values), "{field}");
    }
    let last = &group["standings"][2];
    assert!(
        last["elo_low"].as_f64().unwrap() < last["elo"].as_f64().unwrap() && last["elo"].as_f64() < Some(0.0)
    );
    let failed: Vec<_> = result["failed"].as_array().unwrap().iter().map(|bot| &bot["name"]).collect();
    assert_eq!(failed, ["@sister", "absent", "broken"]);
    assert_eq!(lab.run("report games.jsonl --json").json()["groups"], result["groups"]);
}

#[test]
fn a_gauntlet_pits_the_first_against_the_rest() {
    let lab = Lab::new();
    let run = "tournament z=@sister @random @grandpa --gauntlet --rounds 2 --seed 1";
    assert_eq!(column(&lab.run(&format!("{run} --json")).json()["groups"][0], "games"), json!([8, 4, 4]));
    lab.run(run).exits(0).says("points against").says("4/4");
}

#[test]
fn the_statistics_of_a_known_game_are_right() {
    let lab = Lab::new();
    // Player -1 takes one of player 1's two cells. Player 1 answers with an overflow, and ends up holding
    // 1, 2, 2 and 3 of the 6 cells after the four plies.
    let record = json!({
        "format": 1, "id": "abc", "game": "chain-reaction", "rows": 2, "cols": 3, "clock": {"move_ms": 1},
        "position": {"board": [[1, 0, -1], [0, 0, 1]], "player": -1}, "bots": [{"name": "a"}, {"name": "b"}],
        "moves": [[0, 2], [0, 0], [1, 1], [1, 2]], "cpu_us": [100, 200, 300, 600],
        "result": {"winner": 1, "reason": "a-later-reason"},
    });
    lab.write("games.jsonl", format!("{record}\n{record}\n"));
    let group = &lab.run("report games.jsonl --json").exits(0).json()["groups"][0];
    assert_eq!(
        json!([group["games"], column(group, "forfeits"), group["longest"][0]["id"]]),
        json!([1, [0, 1], "abc"])
    );
    let statistics = json!({
        "mean_move_us": 400, "max_move_us": 600, "budget_used": 0.4, "mean_plies": 4.0, "captured": 1, "lost": 1,
        "overflows": 1, "longest_chain": 1, "board_held": 0.3333, "comebacks": 1,
    });
    assert_eq!(group["standings"][0]["statistics"], statistics);
}

#[test]
fn a_report_keeps_games_clocks_and_versions_apart_and_can_be_narrowed() {
    needs!("python3");
    let lab = lab_with_bots();
    let play = |flags: &str| {
        lab.run(&format!("match 'python3 talker.py plain' @random --size 3 --games 2 {flags}")).exits(0)
    };
    play("--seed 1");
    lab.write("talker.py", lab.read("talker.py") + "# edited\n");
    for flags in ["--seed 2 --games 4", "--seed 3 --move-time 2s", "--seed 4 --game domineering"] {
        play(flags);
    }
    lab.run("match @grandpa @random --size 3 --games 6 --seed 5").exits(0);
    let games = |flags: &str| -> Value {
        let groups = lab.run(&format!("report games.jsonl --json {flags}")).exits(0).json()["groups"].take();
        groups
            .as_array()
            .unwrap()
            .iter()
            .map(|group| json!([group["games"], column(group, "name").as_array().unwrap().len()]))
            .collect()
    };
    assert_eq!(games(""), json!([[12, 4], [2, 2], [2, 2]]));
    assert_eq!(games("--latest"), json!([[10, 3], [2, 2], [2, 2]]));
    assert_eq!(games("--bot @grandpa"), json!([[6, 2]]));
    assert_eq!(games("--seed 1"), json!([[2, 2]]));
    lab.run("report games.jsonl --bot nobody").refuses("no game has a bot named nobody");

    let text = lab.run("report games.jsonl --seed 1").out;
    let id = text.lines().last().unwrap().split(' ').next().unwrap();
    lab.run(&format!("replay games.jsonl --id {id}")).exits(0);
    lab.run("report games.jsonl").says("talker#").says("2.00 s a move");
    lab.run("report games.jsonl --csv table.csv").exits(0);
    assert_eq!(
        lab.run("report --csv games.jsonl").says("game,rows,cols,move_ms,credit,rank,name").out,
        lab.read("table.csv")
    );
    assert_eq!(lab.read("table.csv").lines().count(), 1 + 8);
}

/// A log in which the first of each two bots has won and lost so many games against the second.
fn log_of(scores: &[(&str, &str, usize, usize)]) -> String {
    let win = |winner: &str, loser: &str| {
        let game = json!({
            "format": 1, "game": "count-to-ten", "rows": 1, "cols": 1, "bots": [{"name": winner}, {"name": loser}],
            "moves": [[1]], "result": {"winner": 1, "reason": "won"},
        });
        format!("{game}\n")
    };
    scores
        .iter()
        .map(|&(one, other, wins, losses)| win(one, other).repeat(wins) + &win(other, one).repeat(losses))
        .collect()
}

#[test]
fn ranks_go_by_rating_unless_all_have_met_equally_often() {
    let lab = Lab::new();
    let ranked = |scores: &[_]| {
        lab.write("games.jsonl", log_of(scores));
        let group = lab.run("report games.jsonl --json").exits(0).json()["groups"][0].take();
        json!([column(&group, "name"), column(&group, "rank")])
    };
    let gauntlet = [("hub", "best", 1, 9), ("hub", "weak", 9, 1), ("hub", "weak2", 9, 1)];
    assert_eq!(ranked(&gauntlet), json!([["best", "hub", "weak", "weak2"], [1, 2, 3, 3]]));
    lab.run("report games.jsonl").says("Bots are ranked by Elo");
    lab.run("report games.jsonl --csv").says(",1,best,").says(",2,hub,");
    lab.run("report games.jsonl --html site").exits(0);
    let page = lab.read("site/index.html");
    let winner = page.lines().find(|row| row.contains("medal gold")).unwrap();
    assert!(winner.contains(">best<") && page.contains("Bots are ranked by Elo"), "{page}");

    let uneven = [("a", "b", 30, 20), ("c", "a", 3, 1), ("c", "b", 3, 1)];
    assert_eq!(ranked(&uneven), json!([["c", "a", "b"], [1, 2, 3]]));
    let round_robin = [("a", "b", 2, 0), ("b", "c", 2, 0), ("c", "a", 2, 0)];
    assert_eq!(ranked(&round_robin), json!([["a", "b", "c"], [1, 1, 1]]));
    assert!(!lab.run("report games.jsonl").out.contains("Bots are ranked by Elo"));
}

#[test]
fn bots_that_no_games_link_are_rated_apart() {
    let lab = Lab::new();
    lab.write("small.jsonl", log_of(&[("a", "b", 9, 1)]));
    lab.write("large.jsonl", log_of(&[("x", "y", 3, 1), ("y", "z", 3, 1)]));
    let group = |logs: &str| lab.run(&format!("report {logs} --json")).exits(0).json()["groups"][0].take();
    let (both, apart) = (group("small.jsonl large.jsonl"), [group("large.jsonl"), group("small.jsonl")]);
    assert_eq!(column(&both, "component"), json!([1, 1, 1, 2, 2]));
    for field in ["name", "rank", "elo", "elo_low", "elo_high"] {
        let alone: Vec<_> =
            apart.iter().flat_map(|group| column(group, field).as_array().unwrap().clone()).collect();
        assert_eq!(column(&both, field), json!(alone), "{field}");
    }
    assert_eq!(both["pairings"][2], json!({"bots": [3, 4], "wins": 9, "losses": 1, "draws": 0}));
    lab.run("report small.jsonl large.jsonl").says("Component 2 of 2");
    assert!(lab.run("report small.jsonl large.jsonl --csv").says(",component\n").out.ends_with(",2\n"));
    lab.run("report small.jsonl large.jsonl --html site").exits(0);
    assert!(
        lab.read("site/index.html").contains("Component 2 of 2")
            && !lab.read("site/index.html").contains("medal")
    );
    assert!(lab.read("site/entrant/a/1.html").contains("1 of 2"));
}

#[test]
fn a_crowd_is_rated_alike_in_any_order_and_its_cross_table_has_only_opponents() {
    let lab = Lab::new();
    let names: Vec<_> = (0..300).map(|bot| format!("b{bot}")).collect();
    let mut ladder: Vec<_> = names.windows(2).map(|two| (two[0].as_str(), two[1].as_str(), 1, 1)).collect();
    lab.write("one.jsonl", log_of(&ladder));
    ladder.reverse();
    lab.write("other.jsonl", log_of(&ladder));
    let lows = |log: &str| column(&lab.run(&format!("report {log} --json")).json()["groups"][0], "elo_low");
    let one = lows("one.jsonl");
    assert!(one.as_array().unwrap().iter().all(|low| low.as_f64().is_some_and(|low| low < -100.0)));
    assert_eq!(one, lows("other.jsonl"));
    lab.run("report one.jsonl --html site").exits(0);
    let page = lab.read("site/cross/2.html");
    assert_eq!(page.matches(">1/2<").count(), 100);
    assert!(page.matches("<th ").count() <= 151);

    let star: Vec<_> = names[1..].iter().map(|other| ("b0", other.as_str(), 1, 1)).collect();
    lab.write("star.jsonl", log_of(&star));
    lab.run("report star.jsonl --html star").exits(0);
    let page = lab.read("star/cross/1.html");
    assert_eq!(
        (page.matches("<th ").count(), page.contains("Only opponents with a similar rank")),
        (251, true)
    );
}

#[test]
fn repeats_add_up_to_no_verdict() {
    let lab = Lab::new();
    let run = |flags: &str| lab.run(&format!("match @sister @grandpa --opening-plies 0 --no-log {flags}"));
    let endless = run("--sprt 0,20 --json").exits(3).warns("50 pairs in a row repeated").json();
    assert_eq!(json!([endless["pairs"], endless["distinct_pairs"]]), json!([[0, 0, 0, 0, 51], 1]));
    let once = run("--sprt 0,20 --json --games 2").exits(3).json();
    for field in ["sprt", "elo_low", "los"] {
        assert_eq!(endless[field], once[field], "{field}");
    }
    run("--games 40")
        .exits(0)
        .says("too few games to be sure")
        .says("as reliable as those from 1 distinct pair");
}

#[test]
fn a_likely_lead_that_is_not_certain_is_explained() {
    let run =
        |games: u32| Lab::new().run(&format!("match @random @sister --size 4 --seed 1 --games {games}"));
    let likely = "@sister is probably stronger, but the 95% interval still includes 0 Elo.";
    run(6).says("too few games to be sure").says(likely);
    let certain = run(60).says("@sister is stronger").out;
    assert!(!certain.contains("probably"), "{certain}");
}

#[test]
fn a_site_explains_the_terms_that_each_page_uses() {
    let lab = Lab::new();
    lab.run("match @random @grandpa --size 4 --seed 1 --games 2").exits(0);
    lab.run("report games.jsonl --html site").exits(0);
    let (standings, records) = (lab.read("site/index.html"), lab.read("site/records.html"));
    assert!(standings.contains("Elo measures strength") && standings.contains("Credit is the time"));
    assert!(records.contains("A ply is one move") && !records.contains("Elo measures"));
    assert!(standings.contains("The column Range") && !standings.contains("digest"));
    lab.run("match @random grandpa=@sister --size 4 --seed 1 --games 2").exits(0);
    lab.run("match @random grandpa=@grandpa --size 4 --seed 1 --games 2").exits(0);
    lab.run("report games.jsonl --html site").exits(0);
    assert!(lab.read("site/index.html").contains("the start of a digest"));
}

#[test]
fn where_neither_bot_starts_nobody_wins() {
    let lab = Lab::new();
    lab.write("one.sh", "echo 'no such module' >&2; exit 1\n");
    lab.write("two.sh", "echo Welcome\n");
    for command in ["match", "play"] {
        let refused = lab.run(&format!("{command} one.sh two.sh")).refuses("one: it does not start (crash)");
        assert_eq!(refused.warns("| no such module").warns("two: it does not start (protocol)").out, "");
    }
    assert!(!lab.path("games.jsonl").exists());
    lab.run("match one.sh @random --games 2").exits(0).says("forfeits of one: 2 crash");

    for jobs in [1, 4] {
        let bots = "one.sh two.sh true @random @grandpa";
        let result = lab.run(&format!("tournament {bots} --size 3 --json --jobs {jobs}")).exits(0).json();
        let failed: Vec<_> = result["failed"].as_array().unwrap().iter().map(|bot| &bot["name"]).collect();
        assert_eq!(failed, ["one", "true", "two"]);
        assert_eq!(column(&result["groups"][0], "games"), json!([2, 2]));
    }
}

#[test]
fn the_latest_version_of_an_opponent_is_found_in_all_games() {
    let lab = Lab::new();
    for bots in ["a=@random b=@random", "b=@grandpa c=@random", "a=@random c=@random"] {
        lab.run(&format!("match {bots} --size 3 --games 2")).exits(0);
    }
    let report = lab.run("report games.jsonl --latest --bot a --json").exits(0).warns("played last: b#");
    assert_eq!(report.json()["groups"][0]["games"], 2);
}
