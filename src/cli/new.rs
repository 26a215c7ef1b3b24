//! `referee new`.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use referee_bots::starters::{STARTERS, Starter};

use super::Exit;
use crate::error::{Context, Error, Result};
use crate::output::say;
use crate::text::{plain, shell_line};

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

/// Write a working bot to begin from
#[derive(Args)]
#[command(after_help = "Example:\n  referee new python mybot\n  referee play mybot @grandpa")]
pub struct New {
    /// The bot's language
    #[arg(value_name = "LANGUAGE", value_parser = languages(), ignore_case = true)]
    starter: &'static Starter,

    /// The folder to write to. No file in it is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

fn languages() -> impl TypedValueParser<Value = &'static Starter> {
    let value = |starter: &Starter| {
        let aliases = ALIASES.iter().filter(|alias| alias.0 == starter.language).map(|alias| alias.1);
        PossibleValue::new(starter.language).aliases(aliases)
    };
    PossibleValuesParser::new(STARTERS.iter().map(value)).try_map(move |name| {
        STARTERS.iter().find(|starter| value(starter).matches(&name, true)).ok_or("no such language")
    })
}

impl New {
    pub fn run(self) -> Result<Exit> {
        let Self { starter, folder } = self;
        // A link that leads nowhere is someone's file too.
        let is_taken = |name: &&str| folder.join(name).symlink_metadata().is_ok();
        let taken: Vec<_> = starter.files.iter().map(|file| file.0).filter(is_taken).collect();
        if !taken.is_empty() {
            let (folder, taken) = (folder.display(), taken.join(", "));
            return Err(Error::input(format!(
                "{folder} already holds {taken}, so nothing was written; name a new folder"
            )));
        }
        // The deepest first, so that a file in the way of a folder is met before anything is written.
        let mut paths: Vec<_> = starter.files.iter().map(|(name, text)| (folder.join(name), text)).collect();
        paths.sort_by_key(|(path, _)| std::cmp::Reverse(path.components().count()));
        let mut created = Vec::new();
        let written = paths.iter().try_for_each(|(path, text)| {
            fs::create_dir_all(path.parent().unwrap_or(&folder))
                .and_then(|()| File::create_new(path))
                .inspect(|_| created.push(path))
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .context(format_args!("cannot write {}", path.display()))
        });
        if let Err(error) = written {
            // Half a bot would be in the way of the next try.
            for path in created {
                let _ = fs::remove_file(path);
            }
            return Err(error);
        }

        let bot = crate::program::path_argument(&folder);
        let strategy = plain(&folder.join(starter.strategy).to_string_lossy());
        say!("Wrote a {} bot that plays at random. Its strategy is in {strategy}. Next:", starter.language)?;
        for words in [&["play", &bot, "@grandpa"][..], &["check", &bot], &["test", "@family", "--bot", &bot]]
        {
            say!("  referee {}", plain(&shell_line(words)))?;
        }
        Ok(Exit::Done)
    }
}
