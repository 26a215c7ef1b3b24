//! Board games in Python get what the built-in ones get.

use serde_json::{Value, json};

use super::{moves, with_game};
use crate::support::{Lab, list, needs, needs_sandbox};

/// Plays the line of `moves` that has the number of the ply.
const RECITER: &str = r#"mapfile -t moves <moves
while read -r line; do case $line in
  *'"type":"start"'*) echo '{"type":"ready"}' ;;
  *'"type":"turn"'*) ply=${line#*\"ply\":}; echo "{\"type\":\"move\",\"move\":${moves[${ply%%,*}]}}" ;;
esac; done
"#;

#[test]
fn chain_reaction_in_python_gives_the_reference_games() {
    needs!("python3");
    let lab = with_game("chain_reaction").bring("tests/data/chain-reaction-games.jsonl");
    lab.write("reciter.sh", RECITER);
    let games = lab.records("chain-reaction-games.jsonl");
    assert_eq!(games.len(), 64);
    for game in games {
        lab.write(
            "moves",
            list(&game["moves"]).iter().map(|chosen| format!("{chosen}\n")).collect::<String>(),
        );
        let size = format!("{}x{}", game["rows"], game["cols"]);
        let record =
            lab.run(&format!("play reciter.sh reciter.sh --game game --size {size} --json")).exits(0).json();
        assert_eq!((&moves(&record), &record["board"]), (&game["moves"], &game["board"]));
        assert_eq!(
            record["result"]["places"],
            if game["winner"] == 1 { json!([1, 2]) } else { json!([2, 1]) }
        );
    }
    lab.run("verify games.jsonl").exits(0).says("64 games");
}

#[test]
fn tic_tac_toe_in_python_has_the_built_in_games_values_and_counts() {
    needs!("python3");
    let lab = with_game("tic_tac_toe");
    lab.write("corner.json", r#"{"board": [[1, -1, 0], [0, 0, 0], [0, 0, 0]], "player": 1}"#);
    let solve = |game: &str, flags: &str| {
        let solution = lab.run(&format!("solve --game {game} {flags} --json --csv all.csv")).exits(0).json();
        let mut positions: Vec<_> = lab.read("all.csv").lines().map(String::from).collect();
        positions.sort();
        (solution, positions)
    };
    for flags in ["", "--position corner.json"] {
        assert_eq!(solve("game", flags), solve("tic-tac-toe", flags));
    }
    assert_eq!(solve("game", "").0["positions"], 5478);
    assert_eq!(lab.run("solve --game game --weak --json").json()["value"], "tie");
    assert_eq!(lab.run("solve --game game --weak --json --position corner.json").json()["value"], "win");
}

#[test]
fn a_bot_hears_of_a_users_board_game_what_it_hears_of_a_built_in_one() {
    needs!("python3");
    let lab = with_game("tic_tac_toe");
    let heard = |game: &str| -> Vec<Value> {
        lab.run(&format!(
            "play @grandpa @random --game {game} --seed 3 --max-plies 99 --no-credit --transcript talk"
        ))
        .exits(0);
        let talk = lab.read("talk").replace("python-tic-tac-toe", "tic-tac-toe");
        talk.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("1> ")?).ok()).collect()
    };
    let built_in = heard("tic-tac-toe");
    assert!(built_in.len() > 4);
    assert_eq!(heard("game"), built_in);
}

#[test]
fn the_generic_built_ins_search_it() {
    needs!("python3");
    needs_sandbox!();
    let lab = with_game("tic_tac_toe");
    lab.write("near.json", r#"{"board": [[1, -1, -1], [0, 1, 0], [1, -1, 0]], "player": 1}"#);
    for bot in ["@flat-mc", "@ucb", "@mcts", "@minimax", "@perfect"] {
        for flags in ["", "--sandbox"] {
            let game =
                format!("play {bot} @grandpa --game game --position near.json --seed 1 --json {flags}");
            let result = &lab.run(&game).exits(0).json()["result"];
            assert_eq!((&result["places"], &result["reason"]), (&json!([1, 2]), &json!("won")), "{bot}");
        }
    }
    lab.run("play @sister @random --game game").refuses("it knows only built-in games");
}

#[test]
fn it_has_position_cases_an_analysis_and_a_gif() {
    needs!("python3");
    let lab = with_game("tic_tac_toe");
    let case = "[[position]]\nboard = [[0, 0, 0], [-1, -1, 0], [1, 1, 0]]\nplayer = 1\nbest = 'solved'";
    lab.write("suite.toml", format!("game = 'game'\n{case}"));
    lab.run("test suite.toml --bot @perfect").exits(0).says("1 passed");
    lab.run("test suite.toml --bot @grandpa").exits(1).says("[2,2]");

    let mistakes = |game: &str| {
        lab.run(&format!("play @grandpa @grandpa --game {game}")).exits(0);
        lab.run("replay games.jsonl --analyse --analyse-time 2m --json").exits(0).json()["analysis"].clone()
    };
    let built_in = mistakes("tic-tac-toe");
    assert!(!list(&built_in["mistakes"]).is_empty());
    assert_eq!(mistakes("game"), built_in);
    lab.run("replay games.jsonl --gif game.gif").exits(0);
    assert!(std::fs::read(lab.path("game.gif")).unwrap().starts_with(b"GIF89a"));
}

#[test]
fn a_player_of_othello_passes_with_the_empty_move() {
    needs!("python3");
    let lab = Lab::new().bring("examples/othello");
    lab.run("match @random @grandpa --game othello --games 12 --seed 1").exits(0);
    let games = lab.records("games.jsonl");
    assert!(games.iter().any(|game| list(&moves(game)).contains(&json!([]))));
    assert!(games.iter().all(|game| game["result"]["forfeits"] == json!([]) && game["opening"] == 2));
    lab.run("verify games.jsonl").exits(0);
}
