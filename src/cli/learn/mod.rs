//! `referee learn`: from games to examples, and from examples to policy networks.

pub mod compare;
pub mod data;
mod train;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use referee_learn::Example;

use super::Exit;
use super::flags::{Style, jobs};
use crate::error::Result;
use crate::learning::encoding_of;
use crate::learning::training::{self, Training};
use crate::settings::Settings;
use crate::units;

const GAME_HELP: &str = "The game: domineering or chain-reaction [default: domineering]";
const SIZE_OF_DATA_HELP: &str =
    "The size of the board in the data, such as 6x8 [default: square, or 9x6 in chain-reaction]";

/// Make training data from games, and train neural networks that choose moves
#[derive(Args)]
#[command(after_help = "Example:
  referee learn data --games 1000 --out games.csv
  referee learn train games.csv --out model.safetensors
  referee match @net:model=model.safetensors @flat-mc --game domineering --size 8")]
pub struct Learn {
    #[command(subcommand)]
    step: Step,
}

#[derive(Subcommand)]
enum Step {
    Data(data::Data),
    Train(train::Train),
    Compare(compare::Compare),
}

impl Learn {
    pub fn run(self) -> Result<Exit> {
        match self.step {
            Step::Data(step) => step.run(),
            Step::Train(step) => step.run(),
            Step::Compare(step) => step.run(),
        }
    }
}

#[derive(Args)]
struct TrainingFlags {
    /// The examples that `referee learn data` wrote. The last tenth is used only for testing
    #[arg(value_name = "DATA.csv")]
    data: PathBuf,

    /// How many times to go through the training examples. Each is used in its four symmetries
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    epochs: u16,

    /// The seed for the first weights, the order of the examples and all other random choices [default:
    /// chosen at random, and printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// How many cores to use. This does not change the result [default: all; training uses at most 8]
    #[arg(long, short, value_name = "N", value_parser = jobs())]
    jobs: Option<usize>,
}

impl TrainingFlags {
    fn read(&self, settings: &Settings) -> Result<Vec<Example>> {
        training::read(&self.data, encoding_of(settings.game.as_deref())?, settings.size)
    }

    fn training<'a>(
        &self,
        examples: &'a [Example],
        settings: &Settings,
        style: Style,
    ) -> Result<Training<'a>> {
        let settings = Settings { seed: self.seed, jobs: self.jobs, ..settings.clone() };
        Training::new(&self.data, examples, self.epochs.into(), &settings, style.quiet)
    }
}
