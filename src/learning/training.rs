//! What `train` and `compare` share: reading the data, and the epochs of one network.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use referee_learn::{Architecture, Encoding, Epoch, Example, Split, Trainer, read_examples};
use referee_rules::Size;
use serde::Serialize;

use crate::destination::Destination;
use crate::error::{Context, Error, Result};
use crate::output::note;
use crate::plan::draw_seed;
use crate::process::machine;
use crate::settings::Settings;
use crate::{interrupt, text};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EpochJson {
    pub epoch: usize,
    pub train_loss: f64,
    pub test_loss: f64,
    pub test_accuracy: f64,
    pub random_accuracy: f64,
}

impl From<Epoch> for EpochJson {
    fn from(Epoch { epoch, train_loss, test_loss, test_accuracy, random_accuracy }: Epoch) -> Self {
        Self { epoch, train_loss, test_loss, test_accuracy, random_accuracy }
    }
}

fn wrong(data: &Path, why: impl std::fmt::Display) -> Error {
    Error::input(format!("{}: {why}", data.display()))
}

pub fn read(data: &Path, encoding: Encoding, size: Option<Size>) -> Result<Vec<Example>> {
    size.map(|size| encoding.game().checked_start(size)).transpose().map_err(Error::Input)?;
    let file = File::open(data).context(format_args!("cannot read {}", data.display()))?;
    if text::is_log(data) {
        return Err(wrong(data, "it is a log; turn it into examples with `referee learn data --from`"));
    }
    read_examples(BufReader::new(text::decoded(file)), encoding, size).map_err(|why| wrong(data, why))
}

pub struct Training<'a> {
    pub split: Split<'a>,
    pub seed: u64,
    pub quiet: bool,
    epochs: usize,
    threads: usize,
}

impl<'a> Training<'a> {
    /// `examples` are those of the file `data`. From here on, Ctrl-C is caught.
    pub fn new(
        data: &Path,
        examples: &'a [Example],
        epochs: usize,
        settings: &Settings,
        quiet: bool,
    ) -> Result<Self> {
        let encoding = super::encoding_of(settings.game.as_deref())?;
        let split = Split::new(encoding, examples).map_err(|why| wrong(data, why))?;
        let seed = settings.seed.map_or_else(draw_seed, Ok)?;
        interrupt::catch()?;
        if !quiet {
            let (game, train, test) = (encoding.game().name(), split.train.len(), split.test.len());
            note!("Seed {seed}. {game} {}: {train} examples to train on, {test} to test with.", split.size());
        }
        Ok(Self { split, seed, quiet, epochs, threads: settings.jobs.unwrap_or_else(machine::usable_cores) })
    }

    /// As [`Training::train`], and keeps the best network so far in `model`.
    pub fn train_into(
        &self,
        architecture: Architecture,
        model: &Destination,
        mut tell: impl FnMut(Epoch) -> Result<()>,
    ) -> Result<Trainer<'a>> {
        let had_model = model.path.exists();
        self.train(architecture, |trainer, epoch| {
            if interrupt::check().is_err() {
                note!("Epoch {} was cut short.", epoch.epoch);
                if epoch.epoch == 1 && had_model {
                    note!("{} is left as it was.", model.path.display());
                    return Err(Error::Interrupted);
                }
            }
            if let Some((_, network)) = trainer.best().filter(|(best, _)| best.epoch == epoch.epoch) {
                model.replace(&network.to_bytes())?;
            }
            tell(epoch)
        })
    }

    /// Trains a network, and calls `tell` after each epoch. Ctrl-C cuts an epoch short and makes it the last.
    pub fn train(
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
        .ok_or_else(|| Error::input("the training diverged: use fewer layers, or make them residual"))
}
