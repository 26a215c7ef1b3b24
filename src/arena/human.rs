//! `@human`: moves typed at the terminal.

use std::io::BufRead;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use referee_rules::{Move, PLAYERS};

use super::message::Message;
use crate::game::GameState;
use crate::output::note;
use crate::sync::locked;

/// Read on a thread of their own, so that the bots are looked after while the human thinks.
static LINES: LazyLock<Mutex<Receiver<Vec<u8>>>> = LazyLock::new(|| {
    let (sender, receiver) = sync_channel(1024);
    std::thread::spawn(move || {
        std::io::stdin().lock().split(b'\n').map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    Mutex::new(receiver)
});

pub struct Human {
    seat: usize,
    asked: Option<Instant>,
    is_prompted: bool,
}

impl Human {
    pub fn new(seat: usize) -> Self {
        Self { seat, asked: None, is_prompted: false }
    }

    pub fn ask(&mut self) {
        self.asked = Some(Instant::now());
    }

    /// The time that the answer took.
    pub fn settle(&mut self) -> Duration {
        self.asked.take().map_or(Duration::ZERO, |asked| asked.elapsed())
    }

    /// Asks again until a legal move is typed. The end of the input is resignation.
    pub fn poll(&mut self, game: &dyn GameState) -> Option<Message> {
        self.asked?;
        let legal = game.legal(self.seat);
        loop {
            if !std::mem::replace(&mut self.is_prompted, true) {
                let example = legal[0].iter().map(i16::to_string).collect::<Vec<_>>().join(" ");
                note!("Your move as player {}, such as {example} (or resign):", PLAYERS[self.seat]);
            }
            let line = match locked(&LINES).try_recv() {
                Ok(line) => String::from_utf8_lossy(&line).into_owned(),
                Err(TryRecvError::Disconnected) => return Some(Message::Resign),
                Err(TryRecvError::Empty) => return None,
            };
            self.is_prompted = false;
            match parse(&line) {
                _ if line.trim().eq_ignore_ascii_case("resign") => return Some(Message::Resign),
                Some(chosen) if legal.contains(&chosen) => return Some(Message::bare_move(chosen)),
                Some(chosen) if chosen.is_empty() => {}
                Some(chosen) => note!("{chosen} is illegal: {}.", game.why_illegal(self.seat, chosen)),
                None => note!("That is not a move."),
            }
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
