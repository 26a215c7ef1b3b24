//! The built-in bots as children of the referee.

use crate::support::Lab;

fn passes(suite: &str) {
    Lab::new().bring(&format!("bots/suites/{suite}")).run(&format!("test {suite}")).exits(0);
}

#[test]
fn the_ladder_holds_in_chain_reaction() {
    passes("chain-reaction.toml");
}

#[test]
fn the_ladder_holds_in_domineering() {
    passes("domineering.toml");
}

#[test]
fn the_ladder_holds_in_the_small_games() {
    passes("small-games.toml");
}

#[test]
fn bots_that_play_by_the_clock_keep_to_it() {
    for game in ["--size 4x4", "--game domineering --size 8x8 --no-credit"] {
        let lab = Lab::new();
        lab.run(&format!("match @champion @mcts {game} --move-time 100ms --games 2 --seed 1")).exits(0);
        for record in lab.records("games.jsonl") {
            assert_eq!(record["result"]["reason"], "won", "{record}");
            let first_moves = &record["info"].as_array().unwrap()[4..6];
            assert!(first_moves.iter().all(|info| info["nodes"].as_u64() > Some(0)), "{record}");
        }
    }
}

#[test]
fn a_mistaken_option_or_game_stops_a_match_before_it_begins() {
    let lab = Lab::new();
    lab.run("match @random @ucb:depth=2").refuses("it takes playouts, c");
    lab.run("match @random @champion --game dodgem").refuses("only chain-reaction and domineering");
    lab.run("match @random @perfect --memory 32MiB").refuses("cannot solve chain-reaction on 9x6");
    assert_eq!(std::fs::read_to_string(lab.path("games.jsonl")).unwrap_or_default(), "");
}
