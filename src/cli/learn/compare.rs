//! `referee learn compare`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use referee_bots::effort::cpu_time;
use referee_learn::{Architecture, Epoch};
use serde::Serialize;
use serde_json::json;

use super::destination::Destination;
use super::lesson::{Lesson, LessonFlags, best};
use super::teacher::{self, Teacher};
use super::{GAME_HELP, SIZE_OF_DATA_HELP, encoding_of};
use crate::arena::Settings;
use crate::cli::flags::{BOT, Style};
use crate::error::{Context, Exit, Result};
use crate::output::{note, say, say_json};
use crate::stats::Score;
use crate::{interrupt, text, view};

/// Train several architectures on the same split, and let each play the teacher
#[derive(Args)]
#[command(after_help = "Examples:
  referee learn compare games.csv
  referee learn compare games.csv 3x32 3x32k5 8x32r --teacher @ucb --games 200 --out models")]
#[command(mut_arg("game", |arg| arg.help(GAME_HELP)), mut_arg("size", |arg| arg.help(SIZE_OF_DATA_HELP)))]
pub struct Compare {
    #[command(flatten)]
    lesson: LessonFlags,

    /// LAYERSxPLANES, then k5 for 5x5 kernels, then r for residual layers
    #[arg(value_name = "ARCHITECTURE", default_values = ["1x32", "3x32", "8x32r", "5x64"])]
    architectures: Vec<Architecture>,

    #[arg(long, value_name = "BOT", default_value = teacher::DEFAULT, help = format!("Who made the data, as {BOT}"))]
    teacher: String,

    /// Games of each network against the teacher; with 0, the teacher is left out
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    games: u32,

    /// Keep the models in this folder, as ARCHITECTURE.safetensors
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    style: Style,
}

/// One network, at its best epoch.
#[derive(Serialize)]
struct Row {
    architecture: String,
    parameters: usize,
    cpu_seconds: f64,
    #[serde(flatten)]
    best: Epoch,
    /// Against the teacher.
    #[serde(flatten)]
    score: Score,
}

impl Compare {
    pub fn run(self) -> Result<Exit> {
        let encoding = encoding_of(self.settings.board.game)?;
        let examples = self.lesson.read(encoding, self.settings.board.size)?;
        let lesson = self.lesson.lesson(encoding, &examples, self.style.quiet)?;
        let teacher = (self.games > 0).then(|| self.prepare_teacher(&lesson)).transpose()?;
        let kept = self.destinations()?;
        // First, so that a teacher that cannot play is found out before anything is trained.
        let agreement = teacher.as_ref().map(|teacher| teacher.accuracy(lesson.split.test)).transpose()?;

        let mut rows = Vec::new();
        let finished = self.architectures.iter().enumerate().try_for_each(|(at, &architecture)| {
            self.assess(&lesson, architecture, teacher.as_ref(), kept.get(at)).map(|row| rows.push(row))
        });
        if !rows.is_empty() {
            self.tell(&lesson, &rows, teacher.as_ref().map(|teacher| &*teacher.bot.name).zip(agreement))?;
        }
        finished.map(|()| Exit::Done)
    }

    fn prepare_teacher(&self, lesson: &Lesson) -> Result<Teacher> {
        let mut settings = self.settings.clone();
        (settings.board.game, settings.board.size) =
            (Some(lesson.split.encoding.game()), Some(lesson.split.size()));
        Teacher::prepare(
            &self.teacher,
            settings.setup(true)?,
            lesson.seed,
            self.lesson.jobs,
            self.style.quiet,
        )
    }

    /// A file for each architecture, if the models are kept.
    fn destinations(&self) -> Result<Vec<Destination>> {
        let Some(folder) = &self.out else { return Ok(Vec::new()) };
        std::fs::create_dir_all(folder).context(format_args!("cannot make {}", folder.display()))?;
        let file = |name| Destination::new(folder.join(format!("{name}.safetensors")), &self.lesson.data);
        self.architectures.iter().map(file).collect()
    }

    fn assess(
        &self,
        lesson: &Lesson,
        architecture: Architecture,
        teacher: Option<&Teacher>,
        kept: Option<&Destination>,
    ) -> Result<Row> {
        let began = cpu_time();
        let trainer = lesson.teach(architecture, |_, Epoch { epoch, test_accuracy, .. }| {
            if !self.style.quiet {
                note!("{architecture}, epoch {epoch}: test accuracy {test_accuracy:.1}%");
            }
            Ok(())
        })?;
        let cpu_seconds = (cpu_time() - began).as_secs_f64();
        let (best, network) = best(&trainer)?;
        kept.map_or(Ok(()), |kept| kept.replace(&network.to_bytes()))?;
        interrupt::check()?;
        let mut score = Score::default();
        if let Some(teacher) = teacher {
            let mut model = tempfile::NamedTempFile::new().system("cannot make a temporary file")?;
            model.as_file_mut().write_all(&network.to_bytes()).system("cannot write a temporary file")?;
            score = teacher.examine(model.path(), self.games.into())?;
        }
        let (architecture, parameters) = (architecture.to_string(), network.parameter_count());
        Ok(Row { architecture, parameters, cpu_seconds, best: *best, score })
    }

    /// `teacher` is its name and its accuracy on the test set.
    fn tell(&self, lesson: &Lesson, rows: &[Row], teacher: Option<(&str, f64)>) -> Result<()> {
        let split = lesson.split;
        if self.style.json {
            return say_json(&json!({
                "game": split.encoding.game().name(), "rows": split.size().rows, "cols": split.size().cols,
                "seed": lesson.seed, "train_examples": split.train.len(), "test_examples": split.test.len(),
                "teacher": teacher.map(|(name, accuracy)| json!({"name": name, "test_accuracy": accuracy})),
                "networks": rows,
            }));
        }
        let mut header =
            vec!["network", "parameters", "CPU time", "epoch", "training error", "test error", "accuracy"];
        header.extend(teacher.map(|_| "score"));
        let mut cells: Vec<_> = rows.iter().map(Row::cells).collect();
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

impl Row {
    fn cells(&self) -> Vec<String> {
        let Self { architecture, parameters, cpu_seconds, best, score } = self;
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
}
