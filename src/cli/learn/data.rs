//! `referee learn data`.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::GAME_HELP;
use crate::cli::Exit;
use crate::cli::flags::{BOT, SettingsFlags, Style, jobs};
use crate::destination::is_same_file;
use crate::error::Result;
use crate::learning::{data, teacher};
use crate::output::{note, say, say_json};
use crate::settings::Settings;
use crate::units;
use crate::view::standings::has_many_repeats;

/// The flags that have no meaning for games that are already played.
const OF_SELF_PLAY: [&str; 7] =
    ["games", "teacher", "seed", "position", "opening_plies", "openings", "max_plies"];

/// Write training examples, each of which is a position and the move that was played in it
#[derive(Args)]
#[command(after_help = "Examples:
  referee learn data --games 1000 --out games.csv
  referee learn data --game chain-reaction --teacher mybot --opening-plies 4 --out mine.csv
  referee learn data --from games.jsonl --out games.csv")]
#[command(mut_arg("game", |arg| arg.help(GAME_HELP)))]
#[command(mut_arg("size", |arg| arg.help("The size of the board, such as 6x8 [default: 8x8; 9x6 in chain-reaction]")))]
#[command(mut_arg("opening_plies", |arg| arg.help("Start each game with this many random moves. They are not used as examples [default: 0]")))]
pub struct Data {
    /// The CSV file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// How many games the teacher plays against itself
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    games: u32,

    #[arg(long, value_name = "BOT", default_value = teacher::DEFAULT, help = format!("The bot whose moves are to be learnt. {BOT}"))]
    teacher: String,

    /// Use the games in these logs instead of playing new ones
    #[arg(long, value_name = "LOG", num_args = 1.., action = clap::ArgAction::Append, conflicts_with_all = OF_SELF_PLAY)]
    from: Vec<PathBuf>,

    /// The seed from which all openings and random numbers are made [default: chosen at random, and printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// How many games to play at the same time [default: one for each core, if there is enough memory]
    #[arg(long, short, value_name = "N", value_parser = jobs())]
    jobs: Option<usize>,

    #[command(flatten)]
    settings: SettingsFlags,

    #[command(flatten)]
    style: Style,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DataJson {
    game: &'static str,
    rows: usize,
    cols: usize,
    seed: Option<u64>,
    games: u64,
    distinct: u64,
    examples: u64,
}

impl Data {
    pub fn run(self) -> Result<Exit> {
        let settings = Settings { seed: self.seed, jobs: self.jobs, ..self.settings.read() };
        let set = match self.from.is_empty() {
            true => data::from_self_play(
                &self.out,
                &self.teacher,
                self.games.into(),
                &settings,
                self.style.quiet,
            )?,
            false => data::from_logs(&self.out, &self.from, &settings)?,
        };
        let data::DataSet { size, seed, games, examples, .. } = set;
        let distinct = set.distinct.len() as u64;
        if has_many_repeats(games, distinct) {
            note!(
                "warning: only {distinct} of the {games} games are distinct, so the test set may repeat \
                 the training examples. A teacher that uses no random numbers needs --opening-plies."
            );
        }
        if self.style.json {
            let game = set.encoding.game().name();
            say_json(&DataJson { game, rows: size.rows, cols: size.cols, seed, games, distinct, examples })?;
        } else if is_same_file(&self.out, "/dev/stdout".as_ref()) {
            note!("{}", set.summary());
        } else {
            say!("{}", set.summary())?;
        }
        Ok(Exit::Done)
    }
}
