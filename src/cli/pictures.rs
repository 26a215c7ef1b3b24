//! `--html` and `--gif` of `replay`.

use std::path::PathBuf;

use clap::Args;

use super::flags::Style;
use crate::destination::write_file;
use crate::error::{Error, Result};
use crate::output::say;
use crate::view::analysis::Review;
use crate::view::replay::Replay;
use crate::view::{gif, page};

/// A browser takes seconds to open a larger page.
const MAX_PAGE: usize = 64 << 20;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct PictureFlags {
    /// Write a web page that replays the game. It works offline
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write the game as an animated GIF
    #[arg(long, value_name = "FILE", conflicts_with = "all")]
    gif: Option<PathBuf>,
}

/// The files that were asked for, as they grow.
pub struct Pictures<'a> {
    flags: &'a PictureFlags,
    replays: String,
    gif: Vec<u8>,
}

impl PictureFlags {
    /// `None` if no picture is wanted.
    pub fn begin(&self) -> Option<Pictures<'_>> {
        let is_wanted = self.html.is_some() || self.gif.is_some();
        is_wanted.then(|| Pictures { flags: self, replays: String::new(), gif: Vec::new() })
    }
}

impl Pictures<'_> {
    pub fn add(&mut self, replay: &Replay, review: Option<&Review>) -> Result<()> {
        if self.flags.html.is_some() {
            self.replays += &page::reviewed_data(replay, review)?;
        }
        if self.flags.gif.is_some() {
            self.gif = gif::render(replay)?;
        }
        if self.replays.len() > MAX_PAGE {
            return Err(Error::input(format!(
                "the page would be larger than {} MiB; `referee report LOG --html DIR` writes one for each game",
                MAX_PAGE >> 20
            )));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.replays.is_empty() && self.gif.is_empty()
    }

    pub fn write(self, style: Style) -> Result<()> {
        if self.is_empty() {
            return Err(Error::input("there is no game to show"));
        }
        if self.flags.html == self.flags.gif {
            return Err(Error::input("--html and --gif name the same file"));
        }
        let page = page::document(&self.replays);
        for (path, bytes) in [(&self.flags.html, page.as_bytes()), (&self.flags.gif, &self.gif)] {
            let Some(path) = path else { continue };
            write_file(path, bytes)?;
            if style.is_chatty() {
                say!("{}", page::link(path)?)?;
            }
        }
        Ok(())
    }
}
