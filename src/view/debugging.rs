//! The raw talk of a game, for whoever debugs a bot.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use referee_rules::Player;

use crate::arena::Event;
use crate::error::{Context, Result};
use crate::output::{self, note};
use crate::text;

/// Every line in both directions, as `1> …` to player 1 and `-1< …` from player -1.
pub struct Transcript(File);

impl Transcript {
    pub fn create(path: &Path) -> Result<Self> {
        output::create_file(path).map(Self)
    }

    pub fn add(&mut self, event: &Event) -> Result<()> {
        let (player, direction, line) = match *event {
            Event::Sent(player, line) => (player, '>', line),
            Event::Heard(player, line) => (player, '<', line),
            _ => return Ok(()),
        };
        let line = format!("{player}{direction} {}\n", text::plain(&String::from_utf8_lossy(line)));
        self.0.write_all(line.as_bytes()).system("cannot write the transcript")
    }
}

/// Passes the bots' stderr on, a line at a time behind the bot's name.
pub struct StderrEcho<'a> {
    names: [&'a str; 2],
    unfinished: [Vec<u8>; 2],
}

impl<'a> StderrEcho<'a> {
    const LONGEST_LINE: usize = 1 << 16;

    pub fn new(names: [&'a str; 2]) -> Self {
        Self { names, unfinished: Default::default() }
    }

    pub fn add(&mut self, player: Player, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let line = &mut self.unfinished[player.index()];
            line.extend_from_slice(piece);
            if piece.ends_with(b"\n") || line.len() > Self::LONGEST_LINE {
                self.finish_line(player);
            }
        }
    }

    pub fn finish_line(&mut self, player: Player) {
        let line = std::mem::take(&mut self.unfinished[player.index()]);
        if !line.is_empty() {
            let prefix = format!("{} | ", text::plain(self.names[player.index()]));
            note!("{}", text::plain_lines(&String::from_utf8_lossy(&line), &prefix));
        }
    }
}
