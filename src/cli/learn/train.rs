//! `referee learn train`.

use std::path::PathBuf;

use clap::Args;
use referee_learn::{Architecture, Epoch, curves_svg};
use referee_rules::Size;

use super::{GAME_HELP, SIZE_OF_DATA_HELP, TrainingFlags};
use crate::cli::Exit;
use crate::cli::flags::{Style, game_name};
use crate::destination::{Destination, is_same_file};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::learning::encoding_of;
use crate::learning::training::{EpochJson, best};
use crate::output::{say, say_json};
use crate::settings::Settings;
use crate::text::plain;

/// Train a neural network to predict the moves in the data. Ctrl-C keeps the best model so far
#[derive(Args)]
#[command(after_help = "Examples:
  referee learn train games.csv --out model.safetensors
  referee learn train mine.csv --game chain-reaction --planes 32 --residual --tactics --out mine.safetensors")]
pub struct Train {
    /// The file for the model. It gets the network from the epoch with the lowest test error
    #[arg(long, value_name = "MODEL.safetensors")]
    out: PathBuf,

    /// Where to draw the learning curves [default: the model's name, ending in .svg]
    #[arg(long, value_name = "FILE.svg")]
    curves: Option<PathBuf>,

    #[command(flatten)]
    training: TrainingFlags,

    #[arg(long, value_parser = game_name, help = GAME_HELP, help_heading = "The game")]
    game: Option<String>,

    #[arg(long, value_name = "ROWSxCOLS", help = SIZE_OF_DATA_HELP, help_heading = "The game")]
    size: Option<Size>,

    /// The number of hidden layers
    #[arg(long, value_name = "N", default_value_t = Architecture::DEFAULT.layers, help_heading = "The network")]
    layers: usize,

    /// The number of planes (channels) in each hidden layer
    #[arg(long, value_name = "N", default_value_t = Architecture::DEFAULT.planes, help_heading = "The network")]
    planes: usize,

    /// The width of the kernels, an odd number
    #[arg(long, value_name = "N", default_value_t = Architecture::DEFAULT.kernel, help_heading = "The network")]
    kernel: usize,

    /// Add each hidden layer's input to its output, except in the first layer
    #[arg(long, help_heading = "The network")]
    residual: bool,

    /// In chain-reaction, also show the network what each move captures and what it leaves under threat
    #[arg(long, help_heading = "The network")]
    tactics: bool,

    #[command(flatten)]
    style: Style,
}

impl Train {
    pub fn run(self) -> Result<Exit> {
        let Self { layers, planes, kernel, residual, tactics, .. } = self;
        let architecture = Architecture { layers, planes, kernel, residual, tactics }
            .checked_for(encoding_of(self.game.as_deref())?)
            .map_err(Error::Input)?;
        let model = Destination::new(self.out.clone(), &self.training.data)?;
        let curves = self.curves.clone().unwrap_or_else(|| self.out.with_extension("svg"));
        if is_same_file(&curves, &self.out) {
            return Err(Error::input(
                "the model and the curves need a file each: give another --out or --curves",
            ));
        }
        let curves = Destination::new(curves, &self.training.data)?;
        let settings = Settings { game: self.game.clone(), size: self.size, ..Settings::default() };
        let examples = self.training.read(&settings)?;
        let training = self.training.training(&examples, &settings, self.style)?;
        let trainer = training.train_into(architecture, &model, |epoch| self.tell(epoch))?;
        curves.replace(curves_svg(trainer.epochs()).as_bytes())?;
        let (Epoch { epoch, test_accuracy, .. }, network) = best(&trainer)?;
        if !self.style.json {
            let [model, curves] = [model, curves].map(|file| plain(&file.path.to_string_lossy()));
            let parameters = network.parameter_count();
            say!(
                "Wrote {model}: {architecture} ({parameters} parameters) after epoch {epoch}, \
                 with a test accuracy of {test_accuracy:.1}%. The curves are in {curves}."
            )?;
        }
        interrupt::check().map(|()| Exit::Done)
    }

    fn tell(&self, epoch: Epoch) -> Result<()> {
        if self.style.json {
            return say_json(&EpochJson::from(epoch));
        }
        if self.style.quiet {
            return Ok(());
        }
        let Epoch { epoch, train_loss, test_loss, test_accuracy, random_accuracy } = epoch;
        say!(
            "Epoch {epoch}: training error {train_loss:.4}, test error {test_loss:.4}, \
             test accuracy {test_accuracy:.1}% (a random legal move: {random_accuracy:.1}%)"
        )
    }
}
