//! `referee learn`: from games to examples, and from examples to policy networks.

mod compare;
mod data;
mod destination;
mod lesson;
mod teacher;
mod train;

use clap::{Args, Subcommand};
use referee_learn::Encoding;
use referee_rules::Game;

use crate::error::{Error, Exit, Result};

const GAME_HELP: &str = "domineering or chain-reaction [default: domineering]";
const SIZE_OF_DATA_HELP: &str =
    "The board of the data, such as 6x8 [default: square, or 9x6 in chain-reaction]";

/// Make data sets from games, and train policy networks on them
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

/// How the game that `--game` names is learnt.
fn encoding_of(game: Option<&dyn Game>) -> Result<Encoding> {
    game.map_or(Ok(Encoding::Domineering), |game| Encoding::of(game.name()).map_err(Error::Input))
}
