//! A user's game as a [`Game`], for searches and pictures. Each move is a question to its program.

use std::io::Write;

use referee_rules::{
    Described, Effect, Game, Look, Move, Outcome, Player, Position, RulesError, Size, Sizes,
};

use super::OwnGame;
use crate::error::Result;
use crate::game::Legal;

/// A question and its answer take about as long as copying so many cells.
const MOVE_COST: usize = 2000;

pub fn described(position: &Position) -> &Described {
    position.described.as_ref().expect("a searched position comes from its game")
}

/// Appends the `step` that makes the move at this index of the position's legal ones.
pub fn write_step(position: &Position, index: usize, lines: &mut Vec<u8>) {
    let Described { text, legal, legal_json, .. } = described(position);
    let chosen: &dyn std::fmt::Display = legal_json.get(index).map_or(&legal[index], |json| json);
    let seat = position.player.index();
    let moves = format_args!(r#"[{{"seat":{seat},"move":{chosen}}}]"#);
    // A vector takes all that is written to it.
    let _ = writeln!(lines, r#"{{"type":"step","moves":{moves},"position":{text},"show":false}}"#);
}

pub fn index_of(position: &Position, chosen: Move) -> usize {
    described(position).legal.iter().position(|&legal| legal == chosen).expect("searches play legal moves")
}

pub fn push_key(position: &Position, key: &mut Vec<u32>) {
    key.extend([0, 32, 64, 96].map(|shift| (described(position).key >> shift) as u32));
}

impl OwnGame {
    fn after(&self, position: &Position, chosen: Move) -> Result<Position> {
        let (mut connection, mut line) = (self.connect()?, Vec::new());
        write_step(position, index_of(position, chosen), &mut line);
        connection.send_steps(&line)?;
        connection.hear_step(0)?;
        let next = connection.searched_state()?.to_position();
        self.give_back(connection);
        Ok(next)
    }
}

impl Game for OwnGame {
    fn name(&self) -> &'static str {
        self.name
    }

    fn rules(&self) -> Option<&str> {
        self.facts.rules.as_deref()
    }

    fn sizes(&self) -> Sizes {
        let only = self.start.size();
        Sizes { default: only, min: only, max: only, square: false }
    }

    fn start(&self, _size: Size) -> Position {
        self.start.clone()
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        moves.extend(&described(position).legal);
    }

    fn play(&self, position: &mut Position, chosen: Move) -> Result<Effect, RulesError> {
        *position =
            self.after(position, chosen).map_err(|error| RulesError::Program(error.to_string().into()))?;
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        position.described.as_ref()?.outcome
    }

    fn why_illegal(&self, position: &Position, _chosen: Move) -> String {
        Legal::Board(&described(position).legal).objection()
    }

    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        push_key(position, key);
    }

    fn cell_text(&self, cell: i8) -> String {
        match cell {
            0 => ".".into(),
            1 => "X".into(),
            -1 => "O".into(),
            _ => cell.to_string(),
        }
    }

    fn look(&self) -> Look {
        Look::Discs
    }

    fn material(&self, position: &Position, player: Player) -> u32 {
        position.board.cells().iter().filter(|cell| cell.signum() == player.sign()).count() as u32
    }

    fn move_cost(&self, _position: &Position) -> usize {
        MOVE_COST
    }

    fn default_opening_plies(&self) -> usize {
        self.facts.opening_plies.unwrap_or(if self.facts.board { 2 } else { 0 })
    }
}
