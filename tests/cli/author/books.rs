//! `openings`, and `--openings` in every command.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::opening;
use crate::site::Server;
use crate::support::{Lab, list, needs, needs_sandbox};

const BOOK: &str = "[[0,0],[2,2]]\n[[0,1],[2,1]]\n[[1,1]]\n";

fn with_book() -> Lab {
    let lab = Lab::new();
    lab.write("book.jsonl", BOOK);
    lab
}

fn distinct_openings(records: &[Value]) -> BTreeSet<String> {
    records.iter().map(|record| opening(record).to_string()).collect()
}

#[test]
fn a_book_has_distinct_openings_that_are_balanced_and_the_same_from_one_seed() {
    let lab = Lab::new();
    let make = "openings --game tic-tac-toe --judge @perfect --judge-time 1m --seed 1";
    let made = lab.run(&format!("{make} --count 10 --out book.jsonl --json")).exits(0).json();
    assert_eq!(json!([made["openings"], made["candidates"], made["imbalance"]]), json!([10, 50, 0.0]));
    lab.run(&format!("{make} --count 10 --out again.jsonl --jobs 1")).exits(0).says("--openings again.jsonl");
    assert_eq!(lab.read("book.jsonl"), lab.read("again.jsonl"));
    lab.run(&format!("{make} --count 3 --out book.jsonl")).refuses("exists already");
    assert_eq!(lab.read("book.jsonl"), lab.read("again.jsonl"));

    // Of the 72 positions after two plies, 24 are ties.
    lab.run(&format!("{make} --out all.jsonl")).exits(0).warns("only 24 openings");
    let result =
        lab.run("match @perfect b=@perfect --game tic-tac-toe --openings all.jsonl --games 48 --json");
    assert_eq!(result.exits(0).json()["draws"], 48);
    assert_eq!(distinct_openings(&lab.records("games.jsonl")).len(), 24);
    lab.run("match @random b=@random --openings all.jsonl").refuses("add --game tic-tac-toe");
    let small = "openings --game domineering --size 6 --count 10 --seed 1 --out small.jsonl";
    lab.run(small).refuses("try --judge @champion:nodes=100");
    lab.run(&format!("{small} --judge @champion:nodes=100")).exits(0);
}

#[test]
fn every_pairing_meets_the_same_openings_and_another_book_makes_other_games() {
    let lab = with_book();
    let run = "tournament a=@random b=@random c=@random --size 3 --rounds 2 --seed 1 --openings book.jsonl";
    lab.run(run).exits(0);
    let mut by_index: BTreeMap<u64, Vec<Value>> = BTreeMap::new();
    for record in lab.records("games.jsonl") {
        by_index.entry(record["index"].as_u64().unwrap() / 2).or_default().push(record);
    }
    let openings: Vec<_> = by_index.values().map(|set| distinct_openings(set)).collect();
    assert!(openings.len() == 2 && openings.iter().all(|set| set.len() == 1) && openings[0] != openings[1]);
    lab.run("verify games.jsonl").exits(0);

    lab.write(
        "book.jsonl",
        format!("\u{feff}# Mine\r\n\r\n{}", BOOK.replace('\n', " \r\n").replace(',', ", ")),
    );
    lab.run(run).exits(0).warns("Skipping 12 games");
    lab.write("book.jsonl", BOOK.replace("[1,1]", "[1,2]"));
    lab.run(run).exits(0);
    assert_eq!(lab.records("games.jsonl").len(), 24);
}

#[test]
fn a_mistake_in_a_book_names_its_line() {
    let lab = Lab::new();
    for (line, cause) in [
        ("[[0,0],[0,0]]", "line 2: [0,0] is illegal at ply 1"),
        ("[0,0]", "line 2: 0 is not a move"),
        ("0,0 1,1", "line 2: invalid type"),
        ("[[0,0],[0,1],[0,0]]", "line 2: this opening ends the game"),
        (r#"{"book":2,"game":"chain-reaction"}"#, "line 2: the book has format 2"),
        (r#"{"book":1,"game":"chain-reaction","rows":9,"cols":6}"#, "add --size 9x6"),
        ("", "has no openings"),
    ] {
        lab.write("book.jsonl", format!("# A comment\n{line}\n"));
        lab.run("match @random b=@random --size 3 --openings book.jsonl").refuses(cause);
    }
    lab.write("book.jsonl", BOOK);
    lab.run("play @random @random --size 3 --openings book.jsonl --max-plies 2").refuses("leaves no move");
    lab.run("play @random @random --size 3 --openings book.jsonl --opening-plies 2")
        .refuses("cannot be used with");
    lab.run("play @random @random --size 3 --openings book.jsonl").exits(0);
    lab.run("play @random @random --size 3 --openings games.jsonl").refuses("is a log, not a book");
}

#[test]
fn a_suite_goes_through_its_book_and_shows_how_to_watch_a_game() {
    let lab = with_book();
    let position = "[[position]]\nboard = [[0, 0], [0, 0]]\nplayer = 1\navoid = [[1, 1]]";
    let games = "[[match]]\nagainst = '@minimax'\nsize = 3\ngames = 6\nmin-score = 1";
    lab.write("tests/suite.toml", format!("openings = '../book.jsonl'\n{position}\n{games}"));
    let ran =
        lab.run("test tests/suite.toml --bot @grandpa --log games.jsonl").exits(1).says("1 passed, 1 failed");
    let records = lab.records("games.jsonl");
    assert_eq!(distinct_openings(&records[1..]).len(), 3);
    let watch =
        ran.out.lines().find_map(|line| line.trim().strip_prefix("Watch that game: referee ")).unwrap();
    let again = lab.run(&format!("{watch} --json")).exits(0).json();
    assert!(again["opening"] != 0 && records.iter().any(|record| record["moves"] == again["moves"]));

    lab.write("long.toml", format!("openings = 'book.jsonl'\n{}", games.replace("games = 6", "games = 40")));
    lab.run("test long.toml --bot @grandpa").says("its book has only");
    assert!(!ran.out.contains("its book has only"));
}

#[test]
fn a_competition_remembers_its_book_and_its_report_counts_those_games() {
    needs_sandbox!();
    let lab = with_book();
    ["ada", "bob"]
        .iter()
        .for_each(|name| lab.write(&format!("contest/bots/{name}.sh"), super::shell_bot(":")));
    let site = Server::start(
        &lab,
        "--game chain-reaction --size 3 --qualify none --rounds 3 --openings book.jsonl --stderr-dir err",
    );
    site.ranks(&["ada", "bob"]);
    assert!(site.get("/start.html").contains("from a book of openings"));
    assert!(lab.read("contest/competition.toml").contains("\nopenings = \"../book.jsonl\"\n"));
    assert_eq!(distinct_openings(&lab.records("contest/games.jsonl")).len(), 3);
    assert_eq!(lab.run("report contest --json").exits(0).json()["groups"][0]["games"], 6);
}

#[test]
fn a_users_game_has_books_unless_it_has_chance_also_on_a_cluster() {
    needs!("python3");
    let lab = crate::own::with_game("nim").bring("examples/poker");
    lab.run("openings --game game --judge @minimax:depth=1 --judge-time 1m --count 2 --out book.jsonl")
        .exits(0);
    crate::cluster::install(&lab, r#"sh "$script""#, "7", "");
    let run = "referee match @random b=@random --game game --games 4 --openings book.jsonl --slurm 2";
    lab.shell(&format!("PATH=$PWD/bin:$PATH; {run}")).exits(0);
    let first_moves = |record: &Value| {
        Value::from_iter(list(&record["steps"])[..2].iter().map(|step| step[0]["move"].clone()))
    };
    let played: BTreeSet<_> =
        lab.records("games.jsonl").iter().map(|record| first_moves(record).to_string()).collect();
    assert_eq!(played, lab.read("book.jsonl").lines().skip(1).map(String::from).collect());
    lab.run("match @random b=@random --game poker --openings book.jsonl")
        .refuses("no chance and no hidden information");
}
