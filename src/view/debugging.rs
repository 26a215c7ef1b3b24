//! The raw talk of a game, for whoever debugs a bot.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use referee_rules::PLAYERS;

use crate::arena::Event;
use crate::error::{Context, Result};
use crate::output::note;
use crate::{destination, text};

/// Every line in both directions, as `1> …` to player 1 and `-1< …` from player -1.
/// In a game without a board, the numbers are those of the seats.
pub struct Transcript {
    file: File,
    has_board: bool,
}

impl Transcript {
    pub fn create(path: &Path, has_board: bool) -> Result<Self> {
        destination::create_file(path).map(|file| Self { file, has_board })
    }

    pub fn add(&mut self, event: &Event) -> Result<()> {
        let (seat, direction, line) = match *event {
            Event::Sent(seat, line) => (seat, '>', line),
            Event::Heard(seat, line) => (seat, '<', line),
            _ => return Ok(()),
        };
        let who = if self.has_board { PLAYERS[seat].to_string() } else { seat.to_string() };
        let line = format!("{who}{direction} {}\n", text::plain(&String::from_utf8_lossy(line)));
        self.file.write_all(line.as_bytes()).system("cannot write the transcript")
    }
}

/// Passes the bots' stderr on, a line at a time behind the bot's name.
pub struct StderrEcho {
    names: Vec<String>,
    unfinished: Vec<Vec<u8>>,
}

impl StderrEcho {
    const LONGEST_LINE: usize = 1 << 16;

    pub fn new(names: Vec<String>) -> Self {
        Self { unfinished: vec![Vec::new(); names.len()], names }
    }

    pub fn add(&mut self, seat: usize, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = &mut self.unfinished[seat];
            line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || line.len() > Self::LONGEST_LINE {
                self.finish_line(seat);
            }
        }
    }

    pub fn finish_line(&mut self, seat: usize) {
        let line = std::mem::take(&mut self.unfinished[seat]);
        if !line.is_empty() {
            let prefix = format!("{} | ", text::plain(&self.names[seat]));
            note!("{}", text::plain_lines(&String::from_utf8_lossy(&line), &prefix));
        }
    }
}
