//! `referee learn compare`.

use std::path::PathBuf;

use clap::Args;
use referee_learn::Architecture;
use serde::Serialize;

use super::{GAME_HELP, SIZE_OF_DATA_HELP, TrainingFlags};
use crate::cli::Exit;
use crate::cli::flags::{BOT, SettingsFlags, Style};
use crate::destination::Destination;
use crate::error::{Context, Error, Result};
use crate::learning::compare::{Assessment, assess};
use crate::learning::encoding_of;
use crate::learning::teacher::{self, Teacher};
use crate::learning::training::Training;
use crate::output::{say, say_json};
use crate::settings::Settings;
use crate::{text, view};

/// Train networks of several shapes on the same data, and let each play against the teacher
#[derive(Args)]
#[command(after_help = "Examples:
  referee learn compare games.csv
  referee learn compare games.csv 3x32 3x32k5 8x32r --teacher @ucb --games 200 --out models")]
#[command(mut_arg("game", |arg| arg.help(GAME_HELP)), mut_arg("size", |arg| arg.help(SIZE_OF_DATA_HELP)))]
pub struct Compare {
    #[command(flatten)]
    training: TrainingFlags,

    /// The shapes of the networks, each as LAYERSxPLANES. Add k5 for 5x5 kernels, then r for residual layers,
    /// then t for the extra inputs of `train --tactics`
    #[arg(value_name = "ARCHITECTURE", default_values = ["1x32", "3x32", "8x32r", "5x64"])]
    architectures: Vec<Architecture>,

    #[arg(long, value_name = "BOT", default_value = teacher::DEFAULT, help = format!("The bot that made the data. {BOT}"))]
    teacher: String,

    /// How many games each network plays against the teacher. With 0, the teacher is not used
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    games: u32,

    /// Save the models in this folder, as ARCHITECTURE.safetensors
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    settings: SettingsFlags,

    #[command(flatten)]
    style: Style,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CompareJson<'a> {
    game: &'static str,
    rows: usize,
    cols: usize,
    seed: u64,
    train_examples: usize,
    test_examples: usize,
    teacher: Option<TeacherJson<'a>>,
    networks: &'a [Assessment],
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct TeacherJson<'a> {
    name: &'a str,
    test_accuracy: f64,
}

impl Compare {
    pub fn run(self) -> Result<Exit> {
        let settings = self.settings.read();
        let encoding = encoding_of(settings.game.as_deref())?;
        for architecture in &self.architectures {
            architecture.checked_for(encoding).map_err(Error::Input)?;
        }
        let examples = self.training.read(&settings)?;
        let training = self.training.training(&examples, &settings, self.style)?;
        let (game, size) = (training.split.encoding.game().name().into(), training.split.size());
        let settings =
            Settings { game: Some(game), size: Some(size), jobs: self.training.jobs, ..settings }.paired()?;
        let prepare = || Teacher::prepare(&self.teacher, &settings, training.seed, self.style.quiet);
        let teacher = (self.games > 0).then(prepare).transpose()?;
        let kept = self.destinations()?;
        // First, so that a teacher that cannot play is found out before anything is trained.
        let agreement = teacher.as_ref().map(|teacher| teacher.accuracy(training.split.test)).transpose()?;

        let examiner = teacher.as_ref().zip(Some(self.games.into()));
        let mut rows = Vec::new();
        let finished = self.architectures.iter().enumerate().try_for_each(|(at, &architecture)| {
            assess(&training, architecture, examiner, kept.get(at)).map(|row| rows.push(row))
        });
        if !rows.is_empty() {
            self.tell(&training, &rows, teacher.as_ref().map(|teacher| &*teacher.bot.name).zip(agreement))?;
        }
        finished.map(|()| Exit::Done)
    }

    /// A file for each architecture, if the models are kept.
    fn destinations(&self) -> Result<Vec<Destination>> {
        let Some(folder) = &self.out else { return Ok(Vec::new()) };
        std::fs::create_dir_all(folder).context(format_args!("cannot make {}", folder.display()))?;
        let file = |name| Destination::new(folder.join(format!("{name}.safetensors")), &self.training.data);
        self.architectures.iter().map(file).collect()
    }

    /// `teacher` is its name and its accuracy on the test set.
    fn tell(&self, training: &Training, rows: &[Assessment], teacher: Option<(&str, f64)>) -> Result<()> {
        let split = training.split;
        if self.style.json {
            return say_json(&CompareJson {
                game: split.encoding.game().name(),
                rows: split.size().rows,
                cols: split.size().cols,
                seed: training.seed,
                train_examples: split.train.len(),
                test_examples: split.test.len(),
                teacher: teacher.map(|(name, test_accuracy)| TeacherJson { name, test_accuracy }),
                networks: rows,
            });
        }
        let mut header =
            vec!["network", "parameters", "CPU time", "epoch", "training error", "test error", "accuracy"];
        header.extend(teacher.map(|_| "score"));
        let mut cells: Vec<_> = rows.iter().map(cells).collect();
        let chance = ("a random legal move", split.chance());
        for (name, accuracy) in teacher.into_iter().chain([chance]) {
            let mut row = vec![String::new(); 7];
            (row[0], row[6]) = (name.into(), format!("{accuracy:.1}%"));
            cells.push(row);
        }
        say!("{}", view::table(&header, cells))?;
        teacher.map_or(Ok(()), |(name, _)| {
            say!(
                "Each score is from {} against {}.",
                text::count(self.games.into(), "game"),
                text::plain(name)
            )
        })
    }
}

fn cells(Assessment { architecture, parameters, cpu_seconds, best, score }: &Assessment) -> Vec<String> {
    let mut cells = vec![
        architecture.clone(),
        parameters.to_string(),
        format!("{cpu_seconds:.1} s"),
        best.epoch.to_string(),
        format!("{:.4}", best.train_loss),
        format!("{:.4}", best.test_loss),
        format!("{:.1}%", best.test_accuracy),
    ];
    cells.extend(
        (score.games() > 0).then(|| format!("{:.1}%", 100.0 * score.points() / score.games() as f64)),
    );
    cells
}
