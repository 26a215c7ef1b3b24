//! The rules of your game. They begin as a small game of dice: change them, and rules.md too.
//!
//! Test them in the project's folder: `referee check --game .`
//!
//! Seats count from 0. Views and moves are `Json`, and json.rs shows how to read and build one.
//! `println!` is safe: its text goes to stderr.

use crate::json::Json;
use crate::random::Random;

/// Give your game its own name.
pub const NAME: &str = "highest-die";
/// How many may play. The first number is the default.
pub const SEATS: &[usize] = &[2, 3, 4, 5, 6];
/// With `false`, people may watch a game while it is played.
pub const SECRETS: bool = true;
/// With `None`, only the order of the scores counts. To count their size too, give the lowest possible score.
pub const MIN_SCORE: Option<f64> = None;

/// All that there is to know about a game in progress, secrets included.
pub struct State {
    sides: usize,
    dice: Vec<usize>,
    choices: Vec<Json>,
}

/// Each option and its default. `--option sides=8` sets one.
pub fn default_options() -> Vec<(&'static str, Json)> {
    vec![("sides", 6.into())]
}

/// Returns the first state, or says what is wrong with the options.
///
/// Take all chance from `random`, here and in `play`, so that a game can be replayed.
pub fn start(options: &Json, seats: usize, random: &mut Random) -> Result<State, String> {
    let Some(sides @ 2..=100) = options["sides"].as_usize() else {
        return Err("sides must be from 2 to 100".into());
    };
    let dice = (0..seats).map(|_| 1 + random.below(sides)).collect();
    Ok(State { sides, dice, choices: Vec::new() })
}

/// Lists the seats that move now. If there are several, they move at once.
pub fn to_move(state: &State) -> Vec<usize> {
    vec![state.choices.len()]
}

/// Returns what this seat's bot is told. Leave out all that it must not know.
pub fn view(state: &State, seat: usize) -> Json {
    Json::object([
        ("sides", state.sides.into()),
        ("die", state.dice[seat].into()),
        ("choices", state.choices.clone().into()),
    ])
}

/// Lists the moves of a seat that is to move. If they are too many, return `None` and write `check_move`.
pub fn legal_moves(_state: &State, _seat: usize) -> Option<Vec<Json>> {
    Some(vec!["stay".into(), "drop".into()])
}

/// Makes the moves: a seat and its legal move, for each seat that was to move.
pub fn play(state: &mut State, moves: &[(usize, Json)], _random: &mut Random) {
    let (_seat, chosen) = &moves[0];
    state.choices.push(chosen.clone());
}

/// Returns `None` while the game goes on. Then returns a score for each seat, and a sentence on why.
///
/// The highest score wins.
pub fn result(state: &State) -> Option<(Vec<f64>, String)> {
    let seats = state.dice.len();
    if state.choices.len() < seats {
        return None;
    }
    let die_in_play =
        |seat: usize| (state.choices[seat].as_str() == Some("stay")).then_some(state.dice[seat]);
    let Some(highest) = (0..seats).filter_map(die_in_play).max() else {
        return Some((vec![0.0; seats], "Everybody dropped out.".into()));
    };
    let score = |seat| match die_in_play(seat) {
        Some(die) if die == highest => 1.0,
        Some(_) => -1.0,
        None => 0.0,
    };
    Some(((0..seats).map(score).collect(), format!("The highest die that stayed in was a {highest}.")))
}

/// Returns what a replay shows: text, or a picture if it begins with `<svg`. No bot sees it.
pub fn show(state: &State) -> String {
    format!("dice:    {:?}\nchoices: {}", state.dice, Json::from(state.choices.clone()))
}

// Most games can leave the three functions below as they are.

/// Says what is wrong with a move. It is called only where `legal_moves` gives `None`.
///
/// There, `play` also gets `Json::Null` for a seat that has forfeited, and must make some move for it.
pub fn check_move(_state: &State, _seat: usize, _chosen: &Json) -> Result<(), String> {
    Ok(())
}

/// A game without secrets or chance may write its whole state as JSON, which lets the referee search it.
pub fn to_position(_state: &State) -> Option<Json> {
    None
}

/// Reads what `to_position` wrote, or says what is wrong with it.
pub fn from_position(_options: &Json, _seats: usize, _position: &Json) -> Result<State, String> {
    Err("this game cannot start from a position".into())
}
