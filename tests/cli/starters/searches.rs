//! The rules and the search that four of the starters bring along.

use serde_json::Value;

use super::edit;
use crate::support::{Lab, list, needs};

struct Language {
    name: &'static str,
    file: &'static str,
    /// The line that switches the search on, before and after.
    switch: (&'static str, &'static str),
    /// The start of the statement that plays at random.
    choice: &'static str,
    /// Plays at random. Its info has the referee's board and number of moves, and by the starter's rules the board
    /// after the move and the number of replies.
    report: &'static str,
}

const PYTHON: Language = Language {
    name: "python",
    file: "bot.py",
    switch: ("USE_SEARCH = False", "USE_SEARCH = True"),
    choice: "return turn.legal",
    report: r#"move = turn.legal[int(next(turn.random) * len(turn.legal))]
    assert lookahead.legal_moves(turn.game, turn.board, turn.player) == turn.legal
    board, has_won = lookahead.try_move(turn.game, turn.board, turn.player, move)
    turn.set_info("before", str(turn.board))
    turn.set_info("after", str(board))
    turn.set_info("moves", len(turn.legal))
    turn.set_info("replies", 0 if has_won else len(lookahead.legal_moves(turn.game, board, -turn.player)))
    return move
    "#,
};

const CPP: Language = Language {
    name: "cpp",
    file: "strategy.cpp",
    switch: ("USE_SEARCH = false", "USE_SEARCH = true"),
    choice: "return turn.legal",
    report: r#"const Rules rules(turn);
        const Position before(turn);
        const int move = rules.legal_moves(before)[turn.random() * count];
        const auto text = [](const Position &position) {
            std::string cells;
            for (const int cell : position.cells) cells += std::to_string(cell) + " ";
            return cells;
        };
        turn.set_info("before", text(before));
        turn.set_info("after", text(rules.after(before, move)));
        turn.set_info("moves", count);
        turn.set_info("replies", rules.legal_moves(rules.after(before, move)).size());
        return {move / rules.cols, move % rules.cols};"#,
};

const RUST: Language = Language {
    name: "rust",
    file: "src/strategy.rs",
    switch: ("USE_SEARCH: bool = false", "USE_SEARCH: bool = true"),
    choice: "turn.legal[index]",
    report: r#"let (rules, before) = (Rules::new(turn), crate::rules::Position::new(turn));
        let after = rules.after(&before, rules.legal_moves(&before)[index]);
        turn.set_info("before", format!("{:?}", turn.board));
        turn.set_info("after", format!("{:?}", after.cells));
        turn.set_info("moves", turn.legal.len());
        turn.set_info("replies", rules.legal_moves(&after).len());"#,
};

const JAVA: Language = Language {
    name: "java",
    file: "Strategy.java",
    switch: ("USE_SEARCH = false", "USE_SEARCH = true"),
    choice: "return turn.legal",
    report: r#"Rules rules = new Rules(turn);
        int index = (int) (turn.nextRandom() * turn.legal.length);
        Rules.Position after = rules.after(rules.position(turn), rules.legalMoves(rules.position(turn))[index]);
        turn.setInfo("before", java.util.Arrays.deepToString(turn.board));
        turn.setInfo("after", java.util.Arrays.toString(after.cells));
        turn.setInfo("moves", turn.legal.length);
        turn.setInfo("replies", rules.legalMoves(after).length);
        if (index >= 0) return turn.legal[index];"#,
};

fn starter(language: &Language) -> Lab {
    let lab = Lab::new();
    lab.run(&format!("new {} bot", language.name)).exits(0);
    lab
}

/// The records of a match, all of which must end by the rules.
#[track_caller]
fn games(lab: &Lab, arguments: &str) -> Vec<Value> {
    lab.write("match.jsonl", "");
    lab.run(&format!("match {arguments} --seed 1 --jobs 1 --log match.jsonl")).exits(0);
    let records = lab.records("match.jsonl");
    assert!(!records.is_empty());
    records.iter().for_each(|record| assert_eq!(record["result"]["reason"], "won", "{}", record["result"]));
    records
}

/// The numbers of a board, however it is written.
fn cells(board: &Value) -> Vec<i32> {
    let text = board.to_string();
    let cells: Vec<_> = text.split(['"', '[', ']', ',', ' ']).filter_map(|cell| cell.parse().ok()).collect();
    assert!(!cells.is_empty(), "{board}");
    cells
}

fn has_the_referees_rules(language: &Language) {
    let lab = starter(language);
    edit(&lab, language.file, language.choice, &format!("{}{}", language.report, language.choice));
    let boards = [("chain-reaction", ["2x2", "2x7", "9x6"]), ("domineering", ["5x1", "3x8", "12x12"])];
    for (game, size) in boards.iter().flat_map(|(game, sizes)| sizes.map(|size| (game, size))) {
        let flags = format!("--game {game} --size {size} --games 6 --opening-plies 0 --move-time 5s");
        for record in games(&lab, &format!("one=bot other=bot {flags}")) {
            let infos = list(&record["info"]);
            for pair in infos.windows(2) {
                assert_eq!(cells(&pair[0]["after"]), cells(&pair[1]["before"]), "{game} {size}");
                assert_eq!(pair[0]["replies"], pair[1]["moves"], "{game} {size}");
            }
            let last = infos.last().unwrap();
            assert_eq!((cells(&last["after"]), &last["replies"]), (cells(&record["board"]), &0.into()));
        }
    }
}

/// The winner that the referee's solver names for the empty board.
fn solved_winner(lab: &Lab, flags: &str) -> Value {
    lab.run(&format!("play @perfect @perfect {flags} --move-time 20s --json")).exits(0).json()["result"]["winner"].take()
}

fn searches(language: &Language) {
    let lab = starter(language);
    edit(&lab, language.file, language.switch.0, language.switch.1);
    lab.run("play bot @random --game dodgem").refuses("knows only Chain Reaction and Domineering");

    // With a fixed depth and time to spare, these games are the same on any machine.
    for (flags, weight) in [("--size 5x4", "CORNER"), ("--game domineering --size 6", "ROOM")] {
        let flags = format!("{flags} --move-time 20s --set bot:env.DEPTH=2");
        for opponent in ["@random", "@grandpa"] {
            let records = games(&lab, &format!("bot {opponent} {flags} --games 10"));
            let side = |record: &Value| if record["bots"][0]["name"] == "bot" { 1 } else { -1 };
            let wins = records.iter().filter(|record| record["result"]["winner"] == side(record)).count();
            assert!(wins >= 8, "{wins} wins against {opponent} with {flags}");
        }
        let play = |set: &str| lab.run(&format!("play bot @grandpa {flags} {set} --json")).exits(0).json();
        let (usual, changed) = (play(""), play(&format!("--set bot:env.{weight}=-20.5")));
        assert_eq!(usual["info"][0]["depth"], 2);
        assert!(usual["info"][0]["nodes"].as_u64().unwrap() > 20 && usual["info"][0]["score"].is_number());
        assert_ne!(usual["moves"], changed["moves"]);
    }

    // On small boards it sees to the end, and what it calls proven is so.
    for flags in ["--size 2x3", "--game domineering --size 3x4", "--game domineering --size 2x4"] {
        let winner = solved_winner(&lab, flags);
        let record = lab.run(&format!("play bot bot {flags} --move-time 20s --json")).exits(0).json();
        assert_eq!(record["result"]["winner"], winner);
        for (info, side) in list(&record["info"]).iter().zip([1, -1].into_iter().cycle()) {
            let (proven, score) = if winner == side { ("win", 1e6) } else { ("lose", -1e6) };
            assert_eq!((info["proven"].as_str(), info["score"].as_f64()), (Some(proven), Some(score)));
        }
    }

    // Here only the clock can stop it.
    let record = lab.run("play bot @random --move-time 400ms --max-plies 2 --json").exits(0).json();
    assert_eq!(record["result"]["reason"], "ply-limit", "{}", record["result"]);
    assert!(record["info"][0]["score"].is_number() && record["info"][0]["proven"].is_null());
}

macro_rules! tests {
    ($($language:ident needs $program:literal: $rules:ident, $search:ident;)+) => {$(
        #[test]
        fn $rules() {
            needs!($program);
            has_the_referees_rules(&$language);
        }

        #[test]
        fn $search() {
            needs!($program);
            searches(&$language);
        }
    )+};
}

tests! {
    PYTHON needs "python3": python_has_the_referees_rules, python_searches;
    CPP needs "c++": cpp_has_the_referees_rules, cpp_searches;
    RUST needs "cargo": rust_has_the_referees_rules, rust_searches;
    JAVA needs "javac": java_has_the_referees_rules, java_searches;
}
