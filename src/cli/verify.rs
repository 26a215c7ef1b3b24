//! `referee verify`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::Exit;
use super::flags::{ReplayFlags, Style};
use crate::error::{Error, Mismatch, Result};
use crate::log::{Logged, Reader, Replayer};
use crate::output::{note, say, say_json};
use crate::text;

/// Check every game in a log against the rules, and list those that are invalid
#[derive(Args)]
#[command(after_help = "Examples:\n  referee verify games.jsonl\n  referee verify games.jsonl --game mygame")]
pub struct Verify {
    /// The log files to check
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,

    #[command(flatten)]
    game: ReplayFlags,

    #[command(flatten)]
    style: Style,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct MismatchJson<'a> {
    log: &'a str,
    line: u64,
    id: Option<String>,
    ply: usize,
    detail: String,
}

impl Verify {
    pub fn run(self) -> Result<Exit> {
        self.game.apply(self.style)?;
        let (mut games, mut wrong, mut unreadable) = (0, 0, 0);
        for path in &self.logs {
            let log = path.to_string_lossy();
            for (read, logged) in Reader::open(path)?.enumerate() {
                let Logged { line, record } = match logged {
                    // A file that is no log at all would give a message for each of its lines.
                    Err(Error::Input(why)) if read > 0 => {
                        note!("error: {why}");
                        unreadable += 1;
                        continue;
                    }
                    other => other?,
                };
                games += 1;
                let Err(mismatch) = Mismatch::apart(Replayer::verify(&record))? else { continue };
                wrong += 1;
                if self.style.json {
                    say_json(&MismatchJson {
                        log: &log,
                        line,
                        id: record.id,
                        ply: mismatch.ply,
                        detail: mismatch.what,
                    })?;
                } else {
                    say!("{}", text::plain(&format!("{log}, line {line}, {mismatch}")))?;
                }
            }
        }
        if !self.style.json {
            let outcome = if wrong == 0 { "no mismatch".into() } else { format!("{wrong} invalid") };
            say!("Replayed {}: {outcome}.", text::count(games, "game"))?;
        }
        if unreadable > 0 {
            return Err(Error::input(format!("{} could not be read", text::count(unreadable, "line"))));
        }
        Ok(Exit::from_success(wrong == 0))
    }
}
