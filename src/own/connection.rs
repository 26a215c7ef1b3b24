//! The conversation with one process of a game.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::value::RawValue;

use super::channel::{Channel, Launcher};
use super::wire::{self, Answer, Expecting, Facts, State};
use super::{Options, Request};
use crate::error::{Context, Error, Result};
use crate::game::{Action, Meanwhile, Refusal};
use crate::hash::Hash;
use crate::process::stderr::{SHOWN_LINES, last_lines};
use crate::program::cache;
use crate::{interrupt, json, text};

/// How much of a line a message quotes.
const QUOTED: usize = 300;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum ToGame<'a> {
    Setup {
        protocol: u32,
        options: &'a Options,
        seats: Option<usize>,
    },
    New {
        seed: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        position: Option<&'a RawValue>,
        show: bool,
    },
    Step {
        moves: Vec<SeatsMove<'a>>,
        show: bool,
    },
}

#[derive(Serialize)]
struct SeatsMove<'a> {
    seat: usize,
    #[serde(rename = "move")]
    chosen: &'a Action,
}

pub struct Connection {
    channel: Box<dyn Channel>,
    /// `None` until it has answered `setup`.
    facts: Option<Facts>,
    /// A shell's words for starting the program.
    command: String,
    /// The lines that lead to its present state: `setup`, and all since the last `new`.
    sent: Vec<u8>,
    setup_length: usize,
    /// Where the line that it is answering begins in `sent`.
    asked_at: usize,
    heard: Vec<u8>,
    /// How many lines it has yet to answer. After a failure it never catches up.
    owed: usize,
}

impl Connection {
    pub fn open(launcher: &Launcher, request: &Request) -> Result<(Self, Facts)> {
        let (channel, launch) = launcher.launch()?;
        let folder = launch.folder.clone().unwrap_or_default();
        let command = format!(
            "cd {} && {}",
            text::shell_line(&[folder.to_string_lossy()]),
            text::shell_line(&launch.argv)
        );
        let (sent, heard) = Default::default();
        let mut connection =
            Self { channel, facts: None, command, sent, setup_length: 0, asked_at: 0, heard, owed: 0 };
        connection.send(&ToGame::Setup { protocol: 1, options: &request.options, seats: request.seats })?;
        connection.setup_length = connection.sent.len();
        connection.receive(&mut || Ok(()))?;
        match wire::parse(&connection.heard, Expecting::Game { seats: request.seats }) {
            Ok(Answer::Game(facts)) => Ok((Self { facts: Some(facts.clone()), ..connection }, facts)),
            Ok(Answer::Error(detail)) => Err(Error::input(format!("the game refuses to start: {detail}"))),
            Ok(_) => Err(connection.objection("is not an answer to `setup`")),
            Err(why) => Err(connection.objection(&why)),
        }
    }

    pub fn is_reusable(&self) -> bool {
        self.owed == 0 && self.channel.has_time_left()
    }

    /// Begins a game.
    pub fn begin(&mut self, seed: u64, position: Option<&RawValue>, show: bool) -> Result<State> {
        self.require_silence()?;
        self.sent.truncate(self.setup_length);
        self.send(&ToGame::New { seed, position, show })?;
        self.receive(&mut || Ok(()))?;
        match self.answer()? {
            Answer::State(state) => Ok(state),
            Answer::Error(detail) if position.is_some() => {
                Err(Error::input(format!("the game refuses this position: {detail}")))
            }
            _ => Err(self.objection("is not an answer to `new`. The answer must be a `state`")),
        }
    }

    pub fn step(
        &mut self,
        seats: &[usize],
        moves: &[Action],
        show: bool,
        meanwhile: Meanwhile,
    ) -> Result<Result<State, Refusal>> {
        self.require_silence()?;
        let moves = seats.iter().zip(moves).map(|(&seat, chosen)| SeatsMove { seat, chosen }).collect();
        self.send(&ToGame::Step { moves, show })?;
        self.receive(meanwhile)?;
        match self.answer()? {
            Answer::State(state) => Ok(Ok(state)),
            Answer::Illegal(refusal) => Ok(Err(refusal)),
            _ => Err(self.objection("is not an answer to `step`. The answer must be a `state`")),
        }
    }

    /// How much may be sent to [`Connection::send_steps`] at once.
    pub fn batch_bytes(&self) -> usize {
        self.channel.batch_bytes()
    }

    /// Sends steps that each name their position, without waiting for the answers.
    pub fn send_steps(&mut self, lines: &[u8]) -> Result<()> {
        self.require_silence()?;
        self.sent.truncate(self.setup_length);
        self.sent.extend_from_slice(lines);
        self.asked_at = self.setup_length;
        self.owed += memchr::memchr_iter(b'\n', lines).count();
        self.channel.send(lines)
    }

    /// Waits for the answer to the step at this index of those, and gives it unread.
    pub fn hear_step(&mut self, index: usize) -> Result<&[u8]> {
        if index > 0 {
            self.asked_at += self.asked().len() + 1;
        }
        self.receive(&mut || Ok(())).map(|()| &self.heard[..])
    }

    /// That answer, as a state from which a search can go on.
    pub fn searched_state(&mut self) -> Result<State> {
        match self.answer()? {
            Answer::State(state) if state.is_searchable() => Ok(state),
            Answer::State(_) => Err(self.objection(
                "a search cannot use. A search needs exactly one seat to move, `legal` and a `position`",
            )),
            _ => Err(self.objection("refuses a move or a position that the game itself has given")),
        }
    }

    fn send(&mut self, message: &ToGame) -> Result<()> {
        self.asked_at = self.sent.len();
        self.owed += 1;
        json::push_line(&mut self.sent, message).system("cannot write JSON")?;
        self.channel.send(&self.sent[self.asked_at..])
    }

    fn receive(&mut self, meanwhile: Meanwhile) -> Result<()> {
        let mut given_up = false;
        let received =
            self.channel.receive(&mut self.heard, &mut || meanwhile().inspect_err(|_| given_up = true));
        match received {
            Err(Error::Game(what)) if !given_up => return Err(self.fault(&what)),
            other => other?,
        }
        self.owed -= 1;
        // Between two values it is white space, but some bots would take it for the end of their line.
        while let Some(at) = memchr::memchr(b'\r', &self.heard) {
            self.heard[at..].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b' ');
        }
        Ok(())
    }

    fn answer(&mut self) -> Result<Answer> {
        let expecting = self.facts.as_ref().map_or(Expecting::Game { seats: None }, Expecting::State);
        wire::parse(&self.heard, expecting).map_err(|why| self.objection(&why))
    }

    /// A line too many would be taken for the next answer, and a bot might then be blamed.
    pub fn require_silence(&mut self) -> Result<()> {
        let unasked = self.channel.unasked()?;
        if unasked.is_empty() {
            return Ok(());
        }
        self.heard = unasked.split(|&byte| byte == b'\n').next().unwrap_or_default().into();
        Err(self.objection("was not expected: a game must answer each line exactly once"))
    }

    /// The line that it was last asked.
    fn asked(&self) -> &[u8] {
        self.sent[self.asked_at..].split(|&byte| byte == b'\n').next().unwrap_or_default()
    }

    /// A fault for the last line heard. `why` goes on from "which".
    pub fn objection(&mut self, why: &str) -> Error {
        self.fault(&format!("It wrote `{}`, which {why}.", text::excerpt(&self.heard, QUOTED)))
    }

    /// Ends the process, and tells its author all that helps.
    pub fn fault(&mut self, what: &str) -> Error {
        self.owed = usize::MAX;
        let stderr = match interrupt::check().and_then(|()| self.channel.last_words()) {
            Ok(stderr) => stderr,
            Err(error) => return error,
        };
        let name = self.facts.as_ref().map(|facts| format!(" {}", facts.name)).unwrap_or_default();
        let mut story = format!("the game{name} failed, and no bot is to blame. {what}");
        story += &format!("\nIt had been sent: {}", text::excerpt(self.asked(), QUOTED));
        if !stderr.trim().is_empty() {
            story += &format!(
                "\nThe end of its stderr:\n{}",
                text::plain_lines(&last_lines(&stderr, SHOWN_LINES), "  | ")
            );
        }
        if let Some(input) = self.keep_input() {
            story += &format!(
                "\nTo repeat it: ({}) < {}",
                self.command,
                text::shell_line(&[input.to_string_lossy()])
            );
        }
        Error::Game(story)
    }

    /// Writes what it was sent to the cache, if that can be written.
    fn keep_input(&self) -> Option<PathBuf> {
        let input = &self.sent[..(self.asked_at + self.asked().len() + 1).min(self.sent.len())];
        let name = format!("{}.jsonl", &Hash::new("input").field(input).hex()[..12]);
        cache::keep("faults", &name, input).ok()
    }
}
