//! `referee token`.

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use crate::error::Result;
use crate::output::{note, say};
use crate::site::competition::{Folder, tokens};

/// Make the tokens with which entrants upload to `serve`, and print one on each line
#[derive(Args)]
#[command(after_help = "Example:\n  referee token contest ada grace > tokens.txt")]
pub struct Token {
    /// The competition's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// An entrant. An earlier token of the same name stops working
    #[arg(value_name = "NAME", required = true, value_parser = |name: &str| tokens::parse_name(name.trim()))]
    names: Vec<String>,
}

impl Token {
    pub fn run(self) -> Result<Exit> {
        if !self.folder.exists() {
            note!("warning: there is no competition in {} yet, so it is made", self.folder.display());
        }
        let (folder, mut made) = (Folder::make(&self.folder)?, std::collections::HashSet::new());
        for name in self.names.iter().filter(|&name| made.insert(name)) {
            say!("{}", tokens::make(&folder, name)?)?;
        }
        Ok(Exit::Done)
    }
}
