//! One game in words and boards, the same whether it is live or replayed.

use referee_rules::Game;

use super::board::{board, colour};
use crate::game::{GameState, Ply};
use crate::log::seat_name;
use crate::text::{count, excerpt, listed, micros, plain, plain_lines};

const SHOWN_INFO: usize = 200;

pub struct Narrator {
    game: &'static dyn Game,
    names: Vec<String>,
    numbered: bool,
}

/// `mine (player 1)`, or without a board `mine (seat 0)`.
pub(super) fn who(name: &str, seat: usize, has_board: bool) -> String {
    let (style, side) = (colour(seat), seat_name(has_board, seat));
    if name == side {
        format!("{style}{side}{style:#}")
    } else {
        format!("{style}{}{style:#} ({side})", plain(name))
    }
}

impl Narrator {
    pub fn new(game: &'static dyn Game, names: Vec<String>) -> Self {
        Self { game, names, numbered: false }
    }

    /// Whether boards have the numbers of their rows and columns.
    pub fn numbered(self, numbered: bool) -> Self {
        Self { numbered, ..self }
    }

    fn who(&self, seat: usize, state: &dyn GameState) -> String {
        who(&self.names[seat], seat, state.board().is_some())
    }

    pub fn beginning(&self, start: &dyn GameState, seed: Option<u64>) -> String {
        let seats: Vec<_> = (0..self.names.len()).map(|seat| self.who(seat, start)).collect();
        let seats = if seats.len() == 2 { seats.join(" against ") } else { listed(&seats) };
        let size = start.board().map(|(position, _)| format!(" {}", position.size())).unwrap_or_default();
        let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        format!("{seats}: {}{size}{seed}{}", self.game.name(), self.picture(start, None))
    }

    /// `after` is the state that its step led to.
    pub fn ply(&self, ply: &Ply, after: &dyn GameState) -> String {
        let mover = self.who(ply.seat, after);
        let mut line = format!("ply {}: ", ply.number);
        if ply.is_referees() {
            line += &format!("the referee plays {} for {mover}", ply.chosen);
        } else {
            line += &format!("{mover} plays {}", ply.chosen);
            line.extend(ply.cpu_us.filter(|&us| us > 0).map(|us| format!(" in {}", micros(us))));
            line.extend(ply.credit_us.map(|us| format!(", credit {}", micros(us))));
        }
        if let Some((_, effect)) = after.board().filter(|(_, effect)| effect.waves > 0) {
            let (waves, orbs) = (count(effect.waves.into(), "wave"), count(effect.captured.into(), "orb"));
            line += &format!("; {waves}, {orbs} taken");
        }
        line.extend(
            ply.info
                .map(|info| format!("; info {}", plain(&excerpt(info.to_string().as_bytes(), SHOWN_INFO)))),
        );
        if ply.is_last { line + &self.picture(after, Some(ply)) } else { line }
    }

    /// The board or the game's own text, on lines of its own and with a blank one after it.
    fn picture(&self, state: &dyn GameState, last: Option<&Ply>) -> String {
        let drawn = match state.board() {
            Some((position, _)) => Some(board(
                self.game,
                &position.board,
                last.and_then(|ply| ply.chosen.on_board()),
                self.numbered,
            )),
            None => state.show().and_then(|show| show.text.as_deref()).map(|text| plain_lines(text, "")),
        };
        drawn.map(|drawn| format!("\n{drawn}\n")).unwrap_or_default()
    }
}
