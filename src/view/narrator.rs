//! One game in words and boards, the same whether it is live or replayed.

use referee_rules::{Effect, Game, PLAYERS, Position};

use super::board::{board, colour};
use crate::arena::stderr::{SHOWN_LINES, last_lines};
use crate::game::{Ply, reason};
use crate::log::Record;
use crate::text::{count, excerpt, micros, plain, plain_lines};

const SHOWN_INFO: usize = 200;

pub struct Narrator {
    game: &'static dyn Game,
    names: Vec<String>,
    numbered: bool,
}

/// `mine (player 1)`.
pub(super) fn who(name: &str, seat: usize) -> String {
    let style = colour(PLAYERS[seat]);
    let side = format!("player {}", PLAYERS[seat]);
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

    pub fn beginning(&self, start: &Position, seed: Option<u64>) -> String {
        let [first, second] = [0, 1].map(|seat| who(&self.names[seat], seat));
        let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let board = board(self.game, &start.board, None, self.numbered);
        format!("{first} against {second}: {} {}{seed}\n{board}\n", self.game.name(), start.size())
    }

    /// `after` is the position that it led to.
    pub fn ply(&self, ply: &Ply, after: &Position, effect: Effect) -> String {
        let mover = who(&self.names[ply.seat], ply.seat);
        let mut line = format!("ply {}: ", ply.number);
        if ply.is_opening {
            line += &format!("the referee plays {} for {mover}", ply.chosen);
        } else {
            line += &format!("{mover} plays {}", ply.chosen);
            line.extend(ply.cpu_us.filter(|&us| us > 0).map(|us| format!(" in {}", micros(us))));
            line.extend(ply.credit_us.map(|us| format!(", credit {}", micros(us))));
        }
        if effect.waves > 0 {
            let (waves, orbs) = (count(effect.waves.into(), "wave"), count(effect.captured.into(), "orb"));
            line += &format!("; {waves}, {orbs} taken");
        }
        line.extend(
            ply.info
                .map(|info| format!("; info {}", plain(&excerpt(info.to_string().as_bytes(), SHOWN_INFO)))),
        );
        format!("{line}\n{}\n", board(self.game, &after.board, Some(ply.chosen), self.numbered))
    }
}

/// How a game ended, and for a forfeit all that helps to mend the bot.
pub fn ending(record: &Record) -> String {
    let (result, plies) = (&record.result, count(record.moves.len() as u64, "ply"));
    let Some(winner) = result.winner() else {
        return match result.reason.as_str() {
            _ if record.is_unfinished => format!("The game is unfinished after {plies}."),
            reason::PLY_LIMIT => format!("The game ends level at its limit of {plies}."),
            _ => format!("The game is a tie after {plies}."),
        };
    };
    let [winner, loser] = [winner, 1 - winner].map(|seat| who(record.name(seat), seat));
    let mut story = match result.reason.as_str() {
        reason::WON => return format!("{winner} wins after {plies}."),
        reason::RESIGNED => return format!("{winner} wins after {plies}: {loser} resigned."),
        fault => format!("{winner} wins after {plies}: {loser} forfeits ({}).", plain(fault)),
    };
    if !result.detail.is_empty() {
        story += &format!("\n{}", plain(&result.detail));
    }
    let stderr = result.stderr();
    if !stderr.is_empty() {
        let shown = last_lines(stderr, SHOWN_LINES);
        story += &format!("\nThe end of its stderr:\n{}", plain_lines(&shown, "  | "));
    }
    story
}
