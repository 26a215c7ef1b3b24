use std::io::{self, BufRead, Write};

use serde_json::Value;

use crate::{FromBot, Move, Start, ToBot, Turn, scan};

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
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let (mut line, mut encoded) = (String::new(), Vec::new());
    let (mut bot, mut spare) = (None, Turn::default());
    loop {
        line.clear();
        if input.read_line(&mut line)? == 0 {
            return Ok(());
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let message = match scan::turn(&line, &mut spare) {
            Some(()) => ToBot::Turn(std::mem::take(&mut spare)),
            None => serde_json::from_str(&line)?,
        };
        let reply = match message {
            ToBot::Start(start) => {
                // The last game's bot goes first, so that the two never hold memory together.
                bot = None;
                match new_game(&start) {
                    Ok(fresh) => {
                        bot = Some(fresh);
                        FromBot::Ready { reuse: true }
                    }
                    Err(detail) => FromBot::Unsupported { detail },
                }
            }
            ToBot::Turn(turn) => {
                let bot = bot.as_mut().ok_or_else(|| io::Error::other("got a turn before a start"))?;
                spare = turn;
                bot.answer(&spare).into()
            }
            _ => continue,
        };
        encoded.clear();
        serde_json::to_writer(&mut encoded, &reply)?;
        encoded.push(b'\n');
        output.write_all(&encoded)?;
        output.flush()?;
    }
}
