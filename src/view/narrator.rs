//! One game in words and boards, the same whether it is live or replayed.

use referee_rules::{Game, Player, Position};

use super::board::{board, colour};
use crate::arena::stderr::{SHOWN_LINES, last_lines};
use crate::log::{Ply, Record, reason};
use crate::text::{count, excerpt, micros, plain, plain_lines};

const SHOWN_INFO: usize = 200;

pub struct Narrator<'a> {
    game: &'static dyn Game,
    names: [&'a str; 2],
    numbered: bool,
}

/// `mine (player 1)`.
pub(super) fn who(name: &str, player: Player) -> String {
    let (style, side) = (colour(player), format!("player {player}"));
    if name == side {
        format!("{style}{side}{style:#}")
    } else {
        format!("{style}{}{style:#} ({side})", plain(name))
    }
}

impl<'a> Narrator<'a> {
    pub fn new(game: &'static dyn Game, names: [&'a str; 2]) -> Self {
        Self { game, names, numbered: false }
    }

    /// Whether boards have the numbers of their rows and columns.
    pub fn numbered(self, numbered: bool) -> Self {
        Self { numbered, ..self }
    }

    pub fn beginning(&self, start: &Position, seed: Option<u64>) -> String {
        let [first, second] =
            [Player::First, Player::Second].map(|player| who(self.names[player.index()], player));
        let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let board = board(self.game, &start.board, None, self.numbered);
        format!("{first} against {second}: {} {}{seed}\n{board}\n", self.game.name(), start.size())
    }

    pub fn ply(&self, ply: &Ply) -> String {
        let mover = who(self.names[ply.player.index()], ply.player);
        let mut line = format!("ply {}: ", ply.number);
        if ply.is_opening {
            line += &format!("the referee plays {} for {mover}", ply.chosen);
        } else {
            line += &format!("{mover} plays {}", ply.chosen);
            line.extend(ply.cpu_us.filter(|&us| us > 0).map(|us| format!(" in {}", micros(us))));
            line.extend(ply.credit_us.map(|us| format!(", credit {}", micros(us))));
        }
        if ply.effect.waves > 0 {
            let (waves, orbs) =
                (count(ply.effect.waves.into(), "wave"), count(ply.effect.captured.into(), "orb"));
            line += &format!("; {waves}, {orbs} taken");
        }
        line.extend(
            ply.info
                .map(|info| format!("; info {}", plain(&excerpt(info.to_string().as_bytes(), SHOWN_INFO)))),
        );
        format!("{line}\n{}\n", board(self.game, &ply.after.board, Some(ply.chosen), self.numbered))
    }
}

/// How a game ended, and for a forfeit all that helps to mend the bot.
pub fn ending(record: &Record) -> String {
    let (result, plies) = (&record.result, count(record.moves.len() as u64, "ply"));
    let Some(winner) = result.winning_player() else {
        return match result.reason.as_str() {
            _ if record.is_unfinished => format!("The game is unfinished after {plies}."),
            reason::PLY_LIMIT => format!("The game ends level at its limit of {plies}."),
            _ => format!("The game is a tie after {plies}."),
        };
    };
    let [winner, loser] = [winner, winner.opponent()].map(|player| who(record.name(player), player));
    let mut story = match result.reason.as_str() {
        reason::WON => return format!("{winner} wins after {plies}."),
        reason::RESIGNED => return format!("{winner} wins after {plies}: {loser} resigned."),
        fault => format!("{winner} wins after {plies}: {loser} forfeits ({}).", plain(fault)),
    };
    if !result.detail.is_empty() {
        story += &format!("\n{}", plain(&result.detail));
    }
    let stderr = result.evidence.as_ref().map_or("", |evidence| evidence.stderr.trim_end());
    if !stderr.is_empty() {
        let shown = last_lines(stderr, SHOWN_LINES);
        story += &format!("\nThe end of its stderr:\n{}", plain_lines(&shown, "  | "));
    }
    story
}
