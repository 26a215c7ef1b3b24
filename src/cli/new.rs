//! `referee new`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use referee_bots::starters::{self, STARTERS, Starter};

use super::Exit;
use super::flags::RulesFlags;
use crate::destination::write_folder;
use crate::error::{Error, Result};
use crate::output::say;
use crate::program::path_argument;
use crate::settings::{Settings, Setup};
use crate::suite;
use crate::text::{listed, plain, shell_line};

/// Other names by which people know the languages.
const ALIASES: [(&str, &str); 7] = [
    ("python", "py"),
    ("javascript", "js"),
    ("javascript", "node"),
    ("rust", "rs"),
    ("cpp", "c++"),
    ("haskell", "hs"),
    ("go", "golang"),
];

/// Write a small working bot for you to edit
#[derive(Args)]
#[command(
    after_help = "Examples:\n  referee new python mybot\n  referee new java mybot --game mygame\n  referee play mybot @grandpa"
)]
pub struct New {
    /// The bot's language
    #[arg(value_name = "LANGUAGE", value_parser = languages(), ignore_case = true)]
    starter: &'static Starter,

    /// The folder to write to. No file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    #[command(flatten)]
    game: RulesFlags,
}

/// A language with its other names.
pub fn language(name: &'static str) -> PossibleValue {
    PossibleValue::new(name).aliases(ALIASES.iter().filter(|alias| alias.0 == name).map(|alias| alias.1))
}

fn languages() -> impl TypedValueParser<Value = &'static Starter> {
    PossibleValuesParser::new(STARTERS.iter().map(|starter| language(starter.language))).try_map(|name| {
        STARTERS
            .iter()
            .find(|starter| language(starter.language).matches(&name, true))
            .ok_or("no such language")
    })
}

/// Prints commands for the user to run.
pub fn suggest<'a>(commands: impl IntoIterator<Item = Vec<&'a str>>) -> Result<Exit> {
    commands.into_iter().try_for_each(|words| say!("  referee {}", plain(&shell_line(&words))))?;
    Ok(Exit::Done)
}

impl New {
    pub fn run(self) -> Result<Exit> {
        let (settings, bot) = (self.game.read(), path_argument(&self.folder));
        let flags = suite::flags(&settings);
        if flags.is_empty() {
            self.write(self.starter, Vec::new())?;
            return suggest([
                vec!["play", &bot, "@grandpa"],
                vec!["check", &bot],
                vec!["test", "@family", "--bot", &bot],
            ]);
        }
        let setup = settings.setup()?;
        self.write(self.starter_for(&setup)?, self.game_files(&settings, &setup)?)?;
        let opponent = if setup.own().is_none_or(|own| own.lists_moves) { "@random" } else { &bot };
        let opponents = vec![opponent; setup.seats() - 1];
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        suggest([
            [&["play", &bot], &opponents[..], &flags].concat(),
            [&["check", &bot], &flags[..]].concat(),
            vec!["test", &bot],
        ])
    }

    fn starter_for(&self, setup: &Setup) -> Result<&'static Starter> {
        if setup.own().is_none() {
            return Ok(self.starter);
        }
        starters::for_own_game(self.starter.language, setup.has_board()).ok_or_else(|| {
            let languages =
                STARTERS.iter().filter_map(|starter| starters::for_own_game(starter.language, false));
            let languages: Vec<_> = languages.map(|starter| starter.language.into()).collect();
            Error::input(format!(
                "{} is not a board game, so its bots speak protocol 2. There are starters for that in {}",
                setup.game.name(),
                listed(&languages)
            ))
        })
    }

    /// A suite for the game, and its rules if it tells them.
    fn game_files(&self, settings: &Settings, setup: &Setup) -> Result<Vec<(&'static str, String)>> {
        let rules = setup.own().and_then(|own| own.facts.rules.clone()).map(|rules| ("rules.md", rules));
        Ok([("suite.toml", suite::example(settings, setup, &self.folder)?)]
            .into_iter()
            .chain(rules)
            .collect())
    }

    /// `extra` files take the place of the starter's own.
    fn write(&self, starter: &Starter, extra: Vec<(&'static str, String)>) -> Result<()> {
        let kept =
            starter.files.iter().copied().filter(|(name, _)| extra.iter().all(|(other, _)| other != name));
        write_folder(
            &self.folder,
            &kept.chain(extra.iter().map(|(name, text)| (*name, &**text))).collect::<Vec<_>>(),
        )?;
        let strategy = plain(&self.folder.join(starter.strategy).to_string_lossy());
        say!("Wrote a {} bot that plays at random. Its strategy is in {strategy}. Next:", starter.language)
    }
}
