//! A game that fails stops the run, and no bot is blamed.

use super::with_game;
use crate::support::{Lab, needs, needs_sandbox};

const MATCH: &str = "match @random @grandpa --game unruly.py --jobs 1 --games 6";

/// Tic-tac-toe in `game/`, which runs these lines of Python before it makes the move to `row` and `col`.
fn with_lines_before_each_move(lines: &str) -> Lab {
    let lab = with_game("tic_tac_toe");
    let anchor = "    row, col = move\n";
    lab.write("game/game.py", lab.read("game/game.py").replace(anchor, &format!("{anchor}{lines}\n")));
    lab
}

#[test]
fn each_fault_is_named_and_only_the_games_before_it_are_logged() {
    needs!("python3");
    for (fault, words) in [
        ("raises", "ZeroDivisionError"),
        ("is-killed", "SIGSEGV"),
        ("sleeps --idle-time 2s", "--idle-time allows more"),
        ("spins --game-time 2s", "--game-time allows more"),
        ("floods", "more than 16 MiB without a newline"),
        ("chats", "It wrote `my debug text`, which is not a JSON object"),
        ("answers-twice", "must answer each line exactly once"),
        ("asks-a-third-seat", "asks seat 2, but the game's 2 seats count from 0"),
        ("scores-three-seats", "has 3 scores for 2 seats"),
        ("scores-nan", "has NaN or an infinite number"),
        ("scores-infinity", "has NaN or an infinite number"),
        ("lists-no-move", "gives seat 0 no legal move"),
        ("refuses-its-own-move", "refuses a move from the game's own `legal`"),
    ] {
        let lab = Lab::new().bring("tests/games/unruly.py");
        // The referee looks at the first state of a new process, which counts as a game here.
        let ran = lab.run(&format!("{MATCH} --option after=3 --option fault={fault}"));
        ran.exits(4)
            .warns("the game unruly failed, and no bot is to blame")
            .warns(words)
            .warns(r#"{"type":"step""#);
        let games = lab.records("games.jsonl");
        assert!((2..=3).contains(&games.len()), "{fault}: {} games", games.len());
        assert!(games.iter().all(|game| game["result"]["reason"] == "won"), "{fault}");
    }
}

#[test]
fn the_message_has_a_command_that_repeats_the_fault() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new().bring("tests/games/unruly.py");
    for flags in ["", "--sandbox"] {
        let told = lab.run(&format!("{MATCH} --option fault=raises {flags}")).exits(4).err;
        let command = told.lines().find_map(|line| line.strip_prefix("To repeat it: ")).unwrap();
        lab.shell(command).exits(1).warns("ZeroDivisionError");
    }
}

#[test]
fn a_game_may_not_lie_about_its_seats_or_its_name() {
    needs!("python3");
    let lab = Lab::new().bring("tests/games/unruly.py");
    lab.run("play @random @random @random --game unruly.py")
        .exits(4)
        .warns("has 2 seats, but 3 were asked for");
    lab.run(&format!("{MATCH} --option name=domineering")).exits(4).warns("has the name of a built-in game");
}

#[test]
fn an_exception_in_the_rules_is_the_games_fault_even_in_a_search() {
    needs!("python3");
    let lab = with_lines_before_each_move("    1 / (row - 2)");
    for command in [
        "play @grandpa @grandpa",
        "play @minimax @grandpa",
        "play @perfect @grandpa",
        "solve",
        "solve --weak",
    ] {
        lab.run(&format!("{command} --game game")).exits(4).warns("1 / (row - 2)").warns("ZeroDivisionError");
    }
    assert_eq!(std::fs::read(lab.path("games.jsonl")).unwrap_or_default(), b"");
}

#[test]
fn a_game_that_is_slow_to_explain_its_failure_is_heard_and_costs_no_bot_its_time() {
    needs!("python3");
    let failing = "
    if row == 2:
        import os, time
        os.closerange(3, 64)
        began = time.process_time()
        while time.process_time() - began < 0.15:
            pass
        os.write(2, b'my last words')
        os._exit(7)";
    let lab = with_lines_before_each_move(failing);
    for command in ["play @minimax @grandpa --move-time 100ms", "solve", "solve --weak"] {
        lab.run(&format!("{command} --game game")).exits(4).warns("my last words").warns("exit code 7");
    }
}

#[test]
fn slow_rules_that_do_not_fail_run_on_the_clock_of_the_bot_that_searches_them() {
    needs!("python3");
    // The first answers while the bot is given a moment to leave, and the second does not.
    for seconds in ["0.15", "30"] {
        let slow = format!(
            "
    import time
    began = time.process_time()
    while time.process_time() - began < {seconds}:
        pass"
        );
        let lab = with_lines_before_each_move(&slow);
        lab.run("play @minimax @grandpa --game game --move-time 100ms").exits(0);
        assert_eq!(lab.records("games.jsonl")[0]["result"]["reason"], "timeout");
    }
}

#[test]
fn settings_that_a_game_refuses_are_the_users_mistake() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    for (flags, cause) in [
        ("--option cards=9", "cards must be from 1 to 5"),
        ("--option crads=1", "crads"),
        ("--option cards", "KEY=VALUE"),
        ("--seats 7", "seats"),
        ("--seats 3 --sprt 0,10", "two seats"),
        ("--game poker/game.py", "name its folder"),
        ("--game pokre", "pokre"),
    ] {
        lab.run(&format!("match @random @grandpa --game poker {flags}")).refuses(cause);
    }
}

#[test]
fn in_the_sandbox_a_game_cannot_read_the_users_files() {
    needs!("python3");
    needs_sandbox!();
    let lab = with_game("tic_tac_toe");
    lab.write("private", "");
    lab.write("game/game.py", format!("open({:?})\n{}", lab.path("private"), lab.read("game/game.py")));
    lab.run("play @random @random --game game --sandbox").exits(4).warns("PermissionError");
    lab.run("play @random @random --game game").exits(0);
}

#[test]
fn common_slips_are_named_in_the_authors_own_terms() {
    needs!("python3");
    for (slip, words) in [
        ("RANKBY = 'score'", "did you mean RANK_BY"),
        ("open('cards.json')", "only the `files` that game.toml names"),
        ("def start(:", r#"File "game.py", line"#),
        ("def play(position, move): return position['pott']", r#"File "game.py", line"#),
    ] {
        let lab = with_game("tic_tac_toe");
        lab.write("game/game.py", format!("{}\n{slip}\n", lab.read("game/game.py")));
        let told = lab.run("play @random @random --game game").exits(4).warns(words).err;
        assert!(!told.contains("wire.py\", line"), "{told}");
    }
    with_game("tic_tac_toe").run("check game").refuses("write --game ./game");
}
