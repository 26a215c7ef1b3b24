//! `@human`: moves typed at the terminal.

use std::io::BufRead;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use referee_rules::{Game, Move, Position};

use super::bot::{Audience, Bot};
use crate::error::Result;
use crate::output::note;

/// Read on a thread of their own, so that the opponent is looked after while the human thinks.
static LINES: LazyLock<Mutex<Receiver<Vec<u8>>>> = LazyLock::new(|| {
    let (sender, receiver) = sync_channel(0);
    std::thread::spawn(move || {
        std::io::stdin().lock().split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    Mutex::new(receiver)
});

/// Asks until a legal move is typed. `None` is resignation.
pub fn ask(
    game: &dyn Game,
    position: &Position,
    mut opponent: Option<&mut Bot>,
    audience: &mut Audience,
) -> Result<Option<Move>> {
    let legal = game.legal(position);
    let example = legal[0].iter().map(i16::to_string).collect::<Vec<_>>().join(" ");
    loop {
        note!("Your move as player {}, such as {example} (or resign):", position.player);
        let Some(line) = next_line(opponent.as_deref_mut(), audience)? else { return Ok(None) };
        if line.trim().eq_ignore_ascii_case("resign") {
            return Ok(None);
        }
        match parse(&line) {
            Some(chosen) if legal.contains(&chosen) => return Ok(Some(chosen)),
            Some(chosen) if chosen.is_empty() => {}
            Some(chosen) => note!("{chosen} is illegal: {}.", game.why_illegal(position, chosen)),
            None => note!("That is not a move."),
        }
    }
}

fn next_line(mut opponent: Option<&mut Bot>, audience: &mut Audience) -> Result<Option<String>> {
    let lines = super::pool::locked(&LINES);
    loop {
        audience.require_interest()?;
        match lines.recv_timeout(Duration::from_millis(10)) {
            Ok(line) => return Ok(Some(String::from_utf8_lossy(&line).into())),
            Err(RecvTimeoutError::Disconnected) => return Ok(None),
            Err(RecvTimeoutError::Timeout) => opponent.as_mut().map_or(Ok(()), |bot| bot.tend(audience))?,
        }
    }
}

/// `3 4`, `3,4`, `(3,4)` or `[3, 4]`.
fn parse(line: &str) -> Option<Move> {
    let words =
        line.split(|c: char| c.is_whitespace() || ",;()[]".contains(c)).filter(|word| !word.is_empty());
    let numbers = words.map(|word| word.parse().ok()).collect::<Option<Vec<i16>>>()?;
    serde_json::from_value(numbers.into()).ok()
}
