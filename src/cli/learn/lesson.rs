//! What `train` and `compare` share: reading the data, and the epochs of one network.

use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use referee_learn::{Architecture, Encoding, Epoch, Example, Split, Trainer, read_examples};
use referee_rules::Size;

use crate::arena::draw_seed;
use crate::error::{Context, Error, Result};
use crate::output::note;
use crate::process::machine;
use crate::{interrupt, text, units};

#[derive(Args)]
pub struct LessonFlags {
    /// Examples, as `referee learn data` writes them. The last tenth is the test set
    #[arg(value_name = "DATA.csv")]
    pub data: PathBuf,

    /// Passes over the training examples, each in its four symmetries
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    epochs: u16,

    /// Decides the first weights, the order of the examples and all else [default: drawn, and printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// Cores to use, which does not change the result [default: all; training uses 8 at most]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
}

impl LessonFlags {
    pub fn read(&self, encoding: Encoding, size: Option<Size>) -> Result<Vec<Example>> {
        size.map(|size| encoding.game().checked_start(size)).transpose().map_err(Error::Input)?;
        let file = File::open(&self.data).context(format_args!("cannot read {}", self.data.display()))?;
        if crate::log::is_log(&self.data) {
            return Err(
                self.wrong("it is a log; make examples of it with `referee learn data --from`".into())
            );
        }
        read_examples(BufReader::new(text::decoded(file)), encoding, size).map_err(|why| self.wrong(why))
    }

    /// From here on, Ctrl-C is caught.
    pub fn lesson<'a>(&self, encoding: Encoding, examples: &'a [Example], quiet: bool) -> Result<Lesson<'a>> {
        let split = Split::new(encoding, examples).map_err(|why| self.wrong(why))?;
        let seed = self.seed.map_or_else(draw_seed, Ok)?;
        interrupt::catch()?;
        if !quiet {
            let (game, train, test) = (encoding.game().name(), split.train.len(), split.test.len());
            note!("Seed {seed}. {game} {}: {train} examples to train on, {test} to test with.", split.size());
        }
        let threads = self.jobs.map_or_else(machine::usable_cores, usize::from);
        Ok(Lesson { split, seed, epochs: self.epochs.into(), threads, quiet })
    }

    fn wrong(&self, why: String) -> Error {
        Error::input(format!("{}: {why}", self.data.display()))
    }
}

pub struct Lesson<'a> {
    pub split: Split<'a>,
    pub seed: u64,
    epochs: usize,
    threads: usize,
    quiet: bool,
}

impl<'a> Lesson<'a> {
    /// Trains a network, and calls `tell` after each epoch. Ctrl-C cuts an epoch short and makes it the last.
    pub fn teach(
        &self,
        architecture: Architecture,
        mut tell: impl FnMut(&Trainer, Epoch) -> Result<()>,
    ) -> Result<Trainer<'a>> {
        let mut trainer = Trainer::new(self.split, architecture, self.epochs, self.seed, self.threads);
        let target = if self.quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let style =
            ProgressStyle::with_template("{bar:24} {msg}, {eta} left").expect("the template is valid");
        let total = (trainer.examples_per_epoch() * self.epochs) as u64;
        let bar = ProgressBar::with_draw_target(Some(total), target).with_style(style);
        let bar = bar.with_finish(indicatif::ProgressFinish::AndClear);
        for number in 1..=self.epochs {
            bar.set_message(format!("{architecture}, epoch {number} of {}", self.epochs));
            let epoch = trainer.epoch(|examples| {
                bar.inc(examples as u64);
                interrupt::check().is_ok()
            });
            bar.suspend(|| tell(&trainer, epoch))?;
            if interrupt::check().is_err() {
                break;
            }
        }
        Ok(trainer)
    }
}

/// The best epoch of a training, and its network.
pub fn best<'a>(trainer: &'a Trainer) -> Result<&'a (Epoch, referee_learn::Network)> {
    trainer
        .best()
        .ok_or_else(|| Error::input("the training diverged: take fewer layers, or make them residual"))
}
