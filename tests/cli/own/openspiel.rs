//! The bridge to OpenSpiel. `OPENSPIEL` names a virtual environment that has the package.

use serde_json::json;

use crate::manual::{follow, replace_strategy};
use crate::support::{Lab, Ran, leave_out, needs, needs_sandbox};

/// Runs a script with that environment's Python.
fn shell(lab: &Lab, script: &str) -> Ran {
    lab.shell(&format!("PATH=$OPENSPIEL/bin:$PATH\n{script}"))
}

fn lab() -> Option<Lab> {
    if std::env::var_os("OPENSPIEL").is_none() {
        leave_out("OPENSPIEL names no virtual environment with open_spiel");
        return None;
    }
    Some(Lab::new().bring("examples/othello"))
}

/// Plays a set, and replays it in a new process.
fn plays_and_verifies(lab: &Lab, game: &str) -> Ran {
    let run = format!("referee match @random @grandpa --game openspiel:{game} --games 2 --seed 1 --json");
    let forfeits = format!("{run} | grep -F '\"forfeits\":[{{}},{{}}]'");
    shell(lab, &format!("rm -f games.jsonl; {forfeits}; referee verify games.jsonl"))
}

#[test]
fn a_game_of_each_kind_plays_and_verifies() {
    needs_sandbox!();
    let Some(lab) = lab() else { return };
    for (game, seats, rank_by) in [
        ("connect_four --size 4x5", 2, "place"),
        ("go --size 5 --option komi=7", 2, "place"),
        ("backgammon --sandbox", 2, "place"),
        ("kuhn_poker --seats 3", 3, "score"),
        ("goofspiel", 2, "place"),
        ("matrix_pd", 2, "score"),
        ("tiny_hanabi", 2, "score"),
        ("catch", 1, "score"),
        ("negotiation", 2, "score"),
    ] {
        plays_and_verifies(&lab, game).exits(0).says("no mismatch");
        let record = &lab.records("games.jsonl")[0];
        let found = (crate::support::list(&record["bots"]).len(), &record["rank_by"]);
        assert_eq!(found, (seats, &json!(rank_by)), "{game}");
    }
    shell(&lab, "referee check --game openspiel:leduc_poker --games 5").exits(0);
    shell(&lab, "referee play @minimax @random --game openspiel:nim --move-time 200ms").exits(0).says("wins");
    shell(&lab, "referee play @random @random --game openspiel:ches").refuses("did you mean chess");
}

#[test]
#[ignore = "it takes minutes"]
fn every_game_that_lists_its_legal_actions_plays_and_verifies() {
    let Some(lab) = lab() else { return };
    let list = "import pyspiel
for game in pyspiel.registered_games():
    if game.default_loadable and game.dynamics.name != 'MEAN_FIELD' and not game.action_structs_only:
        print(game.short_name)";
    let games = shell(&lab, &format!("python3 -c \"{list}\"")).exits(0).out;
    let fails = |game: &&str| {
        let ran = plays_and_verifies(&lab, game);
        print!(
            "{game}: {}",
            if ran.code == Some(0) { ran.out.lines().last().unwrap().to_owned() + "\n" } else { ran.err }
        );
        ran.code != Some(0)
    };
    let failed: Vec<_> = games.lines().filter(fails).collect();
    assert_eq!((games.lines().count(), failed), (108, Vec::new()));
}

#[test]
fn the_othello_example_has_as_many_move_sequences_as_openspiels() {
    let Some(lab) = lab() else { return };
    let count = r#"import copy, json, pyspiel, game

def ours(position, depth):
    if depth == 0 or game.result(position) is not None:
        return 1
    return sum(ours(game.play(copy.deepcopy(position), move), depth - 1) for move in game.legal_moves(position))

def theirs(state, depth):
    return sum(theirs(state.child(move), depth - 1) for move in state.legal_actions()) if depth else 1

start = game.start(getattr(game, "OPTIONS", {})), pyspiel.load_game("othello").new_initial_state()
print(json.dumps([ours(start[0], 6), theirs(start[1], 6)]))
"#;
    lab.write("othello/count.py", count);
    assert_eq!(shell(&lab, "python3 othello/count.py").exits(0).json(), json!([8200, 8200]));
}

#[test]
fn without_the_package_the_message_says_how_to_install_it() {
    needs!("python3");
    let script = "python3 -m venv --without-pip bare; PATH=$PWD/bare/bin:$PATH referee play @random @random --game openspiel:chess";
    Lab::new().shell(script).refuses("pip install open_spiel");
}

#[test]
fn the_guide_leads_to_a_bot_that_wins_at_poker() {
    let Some(lab) = lab() else { return };
    let mut printed = String::new();
    follow(&lab, "docs/guides/openspiel.md", |language, text| {
        match language {
            "python" => replace_strategy(&lab, text),
            "sh" if text.starts_with("pip install") => {}
            "sh" => printed = shell(&lab, text).exits(0).out,
            _ => assert!(printed.contains(text), "{text}\n{printed}"),
        }
        true
    });
}
