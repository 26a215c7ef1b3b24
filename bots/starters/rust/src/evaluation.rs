//! How good a position is for the player who is to move. search.rs asks this where it stops looking.

use crate::rules::{Position, Rules};

/// Reads a number from the environment variable `name`, if that is set.
pub fn setting(name: &str, default: f64) -> f64 {
    match std::env::var(name) {
        Ok(text) => text.parse().unwrap_or_else(|_| panic!("{name} is not a number: {text}")),
        Err(_) => default,
    }
}

/// What each feature is worth. The first five are for Chain Reaction, and the rest for Domineering.
pub struct Weights {
    /// An orb.
    orb: f64,
    /// A cell in a corner.
    corner: f64,
    /// A cell on an edge.
    edge: f64,
    /// A cell that is one orb short of overflowing.
    primed: f64,
    /// An orb next to a primed cell of the other player.
    threatened: f64,
    /// A legal move.
    moves: f64,
    /// A domino that fits if the other player never moves again.
    room: f64,
    /// A domino that fits whatever the other player does.
    safe: f64,
}

impl Weights {
    /// These weights are first guesses. Find better ones, and add features of your own.
    pub fn read() -> Self {
        Self {
            orb: setting("ORB", 1.0),
            corner: setting("CORNER", 1.0),
            edge: setting("EDGE", 1.0),
            primed: setting("PRIMED", 1.0),
            threatened: setting("THREATENED", -1.0),
            moves: setting("MOVES", 1.0),
            room: setting("ROOM", 1.0),
            safe: setting("SAFE", 1.0),
        }
    }
}

/// What the player to move has, less what the opponent has. Higher is better.
pub fn evaluate(rules: &Rules, weights: &Weights, position: &Position) -> f64 {
    if rules.is_domineering {
        dominoes_value(rules, weights, &position.cells, position.player)
            - dominoes_value(rules, weights, &position.cells, -position.player)
    } else {
        f64::from(position.player) * orbs_value(rules, weights, &position.cells)
    }
}

/// The value of player 1's cells, less that of player -1's.
fn orbs_value(rules: &Rules, weights: &Weights, cells: &[i32]) -> f64 {
    let mut total = 0.0;
    for cell in (0..cells.len()).filter(|&cell| cells[cell] != 0) {
        let (owner, orbs) = (cells[cell].signum(), cells[cell].abs());
        let mut value = weights.orb * f64::from(orbs);
        match rules.capacity(cell) {
            2 => value += weights.corner,
            3 => value += weights.edge,
            _ => {}
        }
        if orbs == rules.capacity(cell) - 1 {
            value += weights.primed;
        }
        if rules.neighbours[cell].iter().any(|&next| cells[next] == -owner * (rules.capacity(next) - 1)) {
            value += weights.threatened * f64::from(orbs);
        }
        total += f64::from(owner) * value;
    }
    total
}

/// The value for one player, whose dominoes lie along lines: columns for 1, and rows for -1.
fn dominoes_value(rules: &Rules, weights: &Weights, cells: &[i32], player: i32) -> f64 {
    let (lines, length) = if player == 1 { (rules.cols, rules.rows) } else { (rules.rows, rules.cols) };
    let (along, across) = if player == 1 { (rules.cols, 1) } else { (1, rules.cols) };
    let (mut moves, mut room, mut safe) = (0, 0, 0);
    for line in 0..lines {
        // How many cells in a row are empty, and how many are also out of the other player's reach.
        let (mut empty, mut sheltered) = (0, 0);
        for step in 0..length {
            let cell = line * across + step * along;
            if cells[cell] != 0 {
                (empty, sheltered) = (0, 0);
                continue;
            }
            let is_open =
                (line > 0 && cells[cell - across] == 0) || (line < lines - 1 && cells[cell + across] == 0);
            empty += 1;
            sheltered = if is_open { 0 } else { sheltered + 1 };
            moves += i32::from(empty >= 2);
            room += i32::from(empty % 2 == 0);
            safe += i32::from(sheltered > 0 && sheltered % 2 == 0);
        }
    }
    weights.moves * f64::from(moves) + weights.room * f64::from(room) + weights.safe * f64::from(safe)
}
