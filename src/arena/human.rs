//! `@human`: moves typed at the terminal, or sent from elsewhere.

use std::io::BufRead;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use referee_rules::Move;
use serde_json::Value;

use super::message::{Message, read_any_move};
use super::remote::{self, Answer, Remote};
use crate::error::Result;
use crate::game::{Action, GameState, Legal};
use crate::log::seat_name;
use crate::output::note;
use crate::sync::locked;
use crate::text;

/// A longer list of legal moves is shown only when asked for.
const LISTED: usize = 60;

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
    /// `None` for the terminal.
    remote: Option<Arc<dyn Remote>>,
    /// What the remote person is yet to be told of their last move.
    objection: Option<String>,
}

impl Human {
    pub fn new(seat: usize, remote: Option<Arc<dyn Remote>>) -> Self {
        Self { seat, asked: None, is_prompted: false, remote, objection: None }
    }

    pub fn ask(&mut self) {
        self.asked = Some(Instant::now());
    }

    pub fn is_asked(&self) -> bool {
        self.asked.is_some()
    }

    /// The time that the answer took.
    pub fn settle(&mut self) -> Duration {
        self.asked.take().map_or(Duration::ZERO, |asked| asked.elapsed())
    }

    /// The game has refused their move. Says whether they get another try, rather than forfeit.
    pub fn tries_again(&mut self, why: &str) -> bool {
        self.objection = Some(format!("The game refuses that move: {why}"));
        self.remote.is_some()
    }

    /// Asks again until a legal move comes.
    pub fn poll(&mut self, game: &dyn GameState) -> Result<Option<Message>> {
        match self.remote.clone() {
            _ if self.asked.is_none() => Ok(None),
            Some(remote) => self.poll_remote(&*remote, game),
            None => Ok(self.poll_terminal(game)),
        }
    }

    fn poll_remote(&mut self, remote: &dyn Remote, game: &dyn GameState) -> Result<Option<Message>> {
        if !std::mem::replace(&mut self.is_prompted, true) {
            remote.ask(self.seat, game, self.objection.take())?;
        }
        let Some(answer) = remote.take_answer() else { return Ok(None) };
        self.is_prompted = false;
        let Answer::Move(json) = answer else { return Ok(Some(Message::Resign)) };
        match remote::read_move(&json, self.seat, game) {
            Ok(chosen) => return Ok(Some(Message::bare_move(chosen))),
            Err(objection) => self.objection = Some(objection),
        }
        Ok(None)
    }

    /// The end of the input is resignation.
    fn poll_terminal(&mut self, game: &dyn GameState) -> Option<Message> {
        let legal = game.legal(self.seat);
        loop {
            if !std::mem::replace(&mut self.is_prompted, true) {
                note!("{}", self.prompt(game));
            }
            let line = match locked(&LINES).try_recv() {
                Ok(line) => String::from_utf8_lossy(&line).into_owned(),
                Err(TryRecvError::Disconnected) => return Some(Message::Resign),
                Err(TryRecvError::Empty) => return None,
            };
            self.is_prompted = false;
            let line = line.trim();
            let typed = readings(line, legal);
            if let Some(chosen) = typed.iter().find_map(|chosen| legal.find(chosen)) {
                // A game may well have a move of that name.
                let gives_up = legal.is_unlisted() && line.eq_ignore_ascii_case("resign");
                return Some(if gives_up { Message::Resign } else { Message::bare_move(chosen) });
            }
            match typed.first() {
                _ if line.eq_ignore_ascii_case("resign") => return Some(Message::Resign),
                _ if line.is_empty() => {}
                _ if line == "?" => note!("{}", listed(legal, usize::MAX)),
                Some(chosen) => note!("{chosen} is illegal: {}.", game.why_illegal(self.seat, chosen)),
                None => note!("That is not a move."),
            }
        }
    }

    fn prompt(&self, game: &dyn GameState) -> String {
        let (legal, side) = (game.legal(self.seat), seat_name(game.board().is_some(), self.seat));
        if let Legal::Board([first, ..]) = legal {
            let numbers: Vec<_> = first.iter().map(i16::to_string).collect();
            let example = if numbers.is_empty() { "pass".into() } else { numbers.join(" ") };
            return format!("Your move as {side}, such as {example} (or resign):");
        }
        let view = text::plain(game.view(self.seat).unwrap_or("null"));
        format!("You are {side}, and see: {view}\n{}\nYour move (or resign):", listed(legal, LISTED))
    }
}

fn listed(legal: Legal, most: usize) -> String {
    if legal.is_unlisted() {
        return "The game does not list its legal moves. Type your move as JSON. If it is illegal, you forfeit.".into();
    }
    let mut moves: Vec<_> = (0..legal.count().min(most)).map(|index| legal.get(index).to_string()).collect();
    moves.extend((legal.count() > most).then(|| "and more (type ? to see them all)".into()));
    format!("Legal moves: {}", moves.join(", "))
}

/// The moves that a line may mean, the likeliest first. Text needs no quotes, and numbers no brackets.
fn readings(line: &str, legal: Legal) -> Vec<Action> {
    if line.is_empty() {
        return Vec::new();
    } else if let Legal::Board(_) = legal {
        let numbers = if line.eq_ignore_ascii_case("pass") { Some(Move::default()) } else { parse(line) };
        return numbers.map(Action::Board).into_iter().collect();
    }
    let values: [Option<Value>; 3] = [
        serde_json::from_str(line).ok(),
        parse(line).map(|numbers| numbers.to_vec().into()),
        Some(line.into()),
    ];
    let read = |value: Value| read_any_move(Some(&serde_json::value::to_raw_value(&value).ok()?)).ok();
    values.into_iter().flatten().filter(|value| !value.is_null()).filter_map(read).collect()
}

/// `3 4`, `3,4`, `(3,4)` or `[3, 4]`.
fn parse(line: &str) -> Option<Move> {
    let words =
        line.split(|c: char| c.is_whitespace() || ",;()[]".contains(c)).filter(|word| !word.is_empty());
    let numbers = words.map(|word| word.parse().ok()).collect::<Option<Vec<i16>>>()?;
    serde_json::from_value(numbers.into()).ok()
}
