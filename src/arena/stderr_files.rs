//! `--stderr-dir`: a file for what each bot prints in a game.

use std::collections::VecDeque;
use std::path::Path;

use super::Event;
use crate::error::{Context, Result};
use crate::log::short_id;
use crate::plan::Fixture;
use crate::text;

/// A file keeps so much of the start, and as much of the end.
const KEPT_BYTES: usize = 512 << 10;
const LONGEST_NAME: usize = 40;

pub struct StderrFiles {
    by_seat: Vec<Printed>,
    /// The ply that is being played, once the game has begun.
    ply: Option<usize>,
}

#[derive(Default)]
struct Printed {
    start: Vec<u8>,
    left_out: usize,
    end: VecDeque<u8>,
    /// The ply of the last heading.
    ply: Option<usize>,
    is_in_line: bool,
}

impl Printed {
    fn add(&mut self, bytes: &[u8]) {
        let (for_start, for_end) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.start.len()));
        self.start.extend(for_start);
        self.end.extend(for_end);
        self.left_out += self.end.drain(..self.end.len().saturating_sub(KEPT_BYTES)).len();
        self.is_in_line = !bytes.ends_with(b"\n");
    }

    fn into_text(mut self) -> String {
        if self.left_out > 0 {
            self.start.extend(format!("\n--- {} bytes are left out\n", self.left_out).bytes());
        }
        self.start.extend(self.end);
        text::plain_lines(&String::from_utf8_lossy(&self.start), "") + "\n"
    }
}

impl StderrFiles {
    pub fn new(seats: usize) -> Self {
        Self { by_seat: (0..seats).map(|_| Printed::default()).collect(), ply: None }
    }

    pub fn observe(&mut self, event: Event) {
        match event {
            Event::Began(_) => self.ply = Some(0),
            Event::Moved(ply, _) => self.ply = Some(ply.number + 1),
            Event::Stderr(seat, bytes) => {
                let printed = &mut self.by_seat[seat];
                if let Some(ply) = self.ply.filter(|_| printed.ply != self.ply) {
                    let newline = if printed.is_in_line { "\n" } else { "" };
                    printed.add(format!("{newline}--- ply {ply}\n").as_bytes());
                    printed.ply = self.ply;
                }
                printed.add(bytes);
            }
            _ => {}
        }
    }

    /// A bot that printed nothing gets no file. They end in `.log`, so that they are no part of a bot's version.
    pub fn write(self, folder: &Path, fixture: &Fixture) -> Result<()> {
        for (seat, printed) in self.by_seat.into_iter().enumerate().filter(|(_, one)| !one.start.is_empty()) {
            let harmless = |c: char| if c.is_alphanumeric() || "@+-.".contains(c) { c } else { '_' };
            let name: String = fixture.bots[seat].name.chars().take(LONGEST_NAME).map(harmless).collect();
            let path = folder.join(format!("{}-{seat}-{name}.log", short_id(&fixture.id)));
            std::fs::write(&path, printed.into_text())
                .system(format_args!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}
