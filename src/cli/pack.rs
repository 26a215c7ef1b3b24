//! `referee pack`.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::Args;

use super::Exit;
use crate::destination::{is_same_file, write_file};
use crate::error::{Context, Error, Result};
use crate::output::say;
use crate::program::project;
use crate::text;

/// Pack a bot's folder into a zip file that you can hand in
#[derive(Args)]
#[command(after_help = "Examples:\n  referee pack mybot\n  referee play mybot.zip @grandpa")]
pub struct Pack {
    /// The bot's folder, which must have a bot.toml
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The zip to write [default: the folder's name with .zip, in the current folder]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Pack {
    pub fn run(self) -> Result<Exit> {
        let folder =
            self.folder.canonicalize().context(format_args!("cannot open {}", self.folder.display()))?;
        let out = self.out.unwrap_or_else(|| {
            PathBuf::from(folder.file_name().unwrap_or("bot".as_ref())).with_added_extension("zip")
        });
        if !folder.is_dir() {
            return Err(Error::input(format!(
                "{} is not a folder; a single file does not need a zip",
                self.folder.display()
            )));
        }
        let mut names = project::own_files(&self.folder)?;
        // The zip of last time may lie in the folder.
        names.retain(|name| !is_same_file(&folder.join(name), &out));
        let zip = project::zip(&folder, &names)?;
        write_file(&out, &zip)?;
        let (files, size) = (text::count(names.len() as u64, "file"), ByteSize(zip.len() as u64));
        say!("Wrote {} with {files} ({size}).", text::plain(&out.to_string_lossy()))?;
        Ok(Exit::Done)
    }
}
