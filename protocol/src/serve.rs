use std::io;

use serde_json::Value;

use crate::{FromBot, Move, Start, ToBot, Turn, lines, scan};

/// A player of one game.
pub trait Bot {
    /// Decides what to do on this turn.
    fn answer(&mut self, turn: &Turn) -> Answer;
}

impl<B: Bot + ?Sized> Bot for Box<B> {
    fn answer(&mut self, turn: &Turn) -> Answer {
        (**self).answer(turn)
    }
}

/// What a [`Bot`] does on its turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer(FromBot);

impl Answer {
    /// Plays a move.
    pub fn play(chosen: Move) -> Self {
        Self::play_with_info(chosen, Value::Null)
    }

    /// Plays a move, with a note for the log and the replay.
    pub fn play_with_info(chosen: Move, info: Value) -> Self {
        Self(FromBot::Move { chosen, info })
    }

    /// Gives up the game.
    pub fn resign() -> Self {
        Self(FromBot::Resign)
    }
}

impl From<Answer> for FromBot {
    fn from(answer: Answer) -> Self {
        answer.0
    }
}

/// Plays on stdin and stdout until stdin ends, offering `reuse`.
///
/// `new_game` makes a fresh bot for each game, or declines it with a reason for the user.
pub fn serve<B: Bot>(mut new_game: impl FnMut(&Start) -> Result<B, String>) -> io::Result<()> {
    let mut seat = Seat::default();
    lines::answer(io::stdin().lock(), io::stdout().lock(), |line| seat.reply(line, &mut new_game))
}

/// What a process keeps from one line of protocol 1 to the next.
pub(crate) struct Seat<B> {
    pub bot: Option<B>,
    /// The last turn, whose buffers the next one uses.
    spare: Turn,
}

impl<B> Default for Seat<B> {
    fn default() -> Self {
        Self { bot: None, spare: Turn::default() }
    }
}

impl<B: Bot> Seat<B> {
    #[inline]
    pub fn reply(
        &mut self,
        line: &str,
        new_game: impl FnOnce(&Start) -> Result<B, String>,
    ) -> io::Result<Option<FromBot>> {
        let message = match scan::turn(line, &mut self.spare) {
            Some(()) => ToBot::Turn(std::mem::take(&mut self.spare)),
            None => serde_json::from_str(line)?,
        };
        Ok(match message {
            ToBot::Start(start) => {
                // The last game's bot goes first, so that the two never hold memory together.
                self.bot = None;
                Some(match new_game(&start) {
                    Ok(fresh) => {
                        self.bot = Some(fresh);
                        FromBot::Ready { reuse: true }
                    }
                    Err(detail) => FromBot::Unsupported { detail },
                })
            }
            ToBot::Turn(turn) => {
                let bot = self.bot.as_mut().ok_or_else(turn_before_start)?;
                self.spare = turn;
                Some(bot.answer(&self.spare).into())
            }
            _ => None,
        })
    }
}

pub(crate) fn turn_before_start() -> io::Error {
    io::Error::other("got a turn before a start")
}
