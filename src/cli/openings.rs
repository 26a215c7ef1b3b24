//! `referee openings`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde::Serialize;

use super::Exit;
use super::flags::{GameFlags, Style};
use super::judge::JudgeFlags;
use crate::book::MOST_OPENINGS;
use crate::destination::{check_writable, is_same_file, write_file};
use crate::error::{Error, Result};
use crate::judge::{Balanced, balanced_openings};
use crate::output::{note, say, say_json};
use crate::plan::draw_seed;
use crate::program::path_argument;
use crate::settings::Settings;
use crate::text::{count, plain, shell_line};
use crate::{interrupt, units};

/// Make a file of openings that give both players about the same chance
#[derive(Args)]
#[command(after_help = "Examples:
  referee openings --out book.jsonl
  referee openings --game domineering --size 8 --count 200 --out book.jsonl
  referee match new=mybot old=git:HEAD:mybot --openings book.jsonl --sprt 0,20")]
#[command(mut_arg("judge", |flag| flag.help(
    "The bot that judges which openings are balanced. It must report a `score` with each move [default: \
     @champion in chain-reaction and domineering, otherwise @mcts]"
)))]
pub struct Openings {
    /// The new file to write the book to
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// How many openings to keep. Five times as many are tried
    #[arg(long, value_name = "N", default_value_t = 500)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_OPENINGS as u64))]
    count: usize,

    /// The length of each opening in plies. A ply is one move by one player [default: the same as in a match,
    /// and at least 2]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    opening_plies: Option<usize>,

    /// The seed that decides which openings are tried [default: chosen at random, and printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    #[command(flatten)]
    judge: JudgeFlags,

    #[command(flatten)]
    game: GameFlags,

    #[command(flatten)]
    style: Style,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OpeningsJson<'a> {
    openings: usize,
    plies: usize,
    /// How many openings were judged.
    candidates: usize,
    judge: &'a str,
    /// By the judge, no player's chance to win after an opening is further than this from 0.5.
    imbalance: f64,
    seed: u64,
}

impl Openings {
    pub fn run(self) -> Result<Exit> {
        interrupt::catch()?;
        let settings =
            Settings { opening_plies: self.opening_plies, quiet: self.style.quiet, ..self.game.read() };
        // A book may have been edited by hand, and runs that used it can only be resumed with it.
        if self.out.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            let out = self.out.display();
            return Err(Error::input(format!("{out} exists already; delete it, or name another file")));
        }
        check_writable(&self.out)?;
        let seed = self.seed.map_or_else(draw_seed, Ok)?;
        let Balanced { book, header, judge, plies, candidates, imbalance } =
            balanced_openings(&settings, &self.judge.read(self.style), self.count, seed)?;
        write_file(&self.out, &book.to_bytes(&header)?)?;

        let openings = book.count();
        let (kept, length) = (count(openings as u64, "opening"), count(plies as u64, "ply"));
        if openings < self.count {
            note!("warning: there are only {kept} of {length} that are balanced; try other --opening-plies");
        }
        if self.style.json {
            say_json(&OpeningsJson { openings, plies, candidates, judge: &judge, imbalance, seed })?;
        } else if !is_same_file(&self.out, "/dev/stdout".as_ref()) {
            let [low, high] = [0.5 - imbalance, 0.5 + imbalance].map(|chance| (100.0 * chance).round());
            say!("Kept {kept} of {length}, out of {candidates} that were tried with seed {seed}.")?;
            say!(
                "According to {}, each gives a player a winning chance of {low}% to {high}%.",
                plain(&judge)
            )?;
            say!("To use them, add: --openings {}", plain(&shell_line(&[path_argument(&self.out)])))?;
        }
        Ok(Exit::Done)
    }
}
