//! `referee new-game`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, ValueEnum};
use referee_bots::starters::{GAME_STARTERS, GameStarter};

use super::Exit;
use super::new::{language, suggest};
use crate::destination::write_folder;
use crate::error::{Error, Result};
use crate::output::say;
use crate::program::path_argument;
use crate::text::plain;

/// Write a small working game for you to turn into your own
#[derive(Args)]
#[command(after_help = "Examples:
  referee new-game python mygame
  referee new-game rust cards --kind general
  referee check --game mygame")]
pub struct NewGame {
    /// The language in which you write the rules. Bots may use any language
    #[arg(value_name = "LANGUAGE", value_parser = languages(), ignore_case = true)]
    language: String,

    /// The folder to write to. No file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    #[arg(long, value_enum, ignore_case = true, default_value = "board", help = "The kind of game")]
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    /// Two players take turns on a board of numbers, with no chance and no hidden information
    Board,
    /// 1 to 16 players, with chance, hidden information, simultaneous moves and scores
    General,
}

fn languages() -> PossibleValuesParser {
    let board_games = GAME_STARTERS.iter().filter(|starter| starter.is_board);
    PossibleValuesParser::new(board_games.map(|starter| language(starter.language)))
}

impl NewGame {
    pub fn run(self) -> Result<Exit> {
        let is_wanted = |starter: &&GameStarter| {
            starter.is_board == (self.kind == Kind::Board)
                && language(starter.language).matches(&self.language, true)
        };
        let starter = GAME_STARTERS.iter().find(is_wanted).ok_or_else(|| Error::input("no such language"))?;
        write_folder(&self.folder, starter.files)?;
        let (game, rules) = (path_argument(&self.folder), self.folder.join(starter.edit));
        say!("Wrote a game that works. Put your own rules in {}. Next:", plain(&rules.to_string_lossy()))?;
        suggest([
            vec!["check", "--game", &game],
            vec!["play", "@human", "@random", "--game", &game],
            vec!["new", "python", "mybot", "--game", &game],
        ])
    }
}
