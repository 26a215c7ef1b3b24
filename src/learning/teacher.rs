//! The bot whose moves are learnt, and the games that it plays for that.

use std::path::Path;
use std::sync::Arc;

use referee_learn::Example;
use referee_rules::Size;

use crate::arena::Pool;
use crate::error::{Cause, Error, Result};
use crate::game::Action;
use crate::log::Record;
use crate::output::note;
use crate::plan::{Batch, Fixture, Schedule};
use crate::program::{BotKind, Entrant, Spec};
use crate::progress::GamesBar;
use crate::settings::Settings;
use crate::stats::Score;
use crate::text::count;
use crate::view;

pub const DEFAULT: &str = "@flat-mc";

pub struct Teacher {
    pub bot: Arc<Entrant>,
    schedule: Schedule,
    pool: Pool<'static>,
    quiet: bool,
}

impl Teacher {
    pub fn prepare(bot: &str, settings: &Settings, seed: u64, quiet: bool) -> Result<Self> {
        let setup = settings.setup()?;
        let spec = Spec::parse(bot, Path::new("."));
        if matches!(spec.kind, BotKind::Human) {
            return Err(Error::input(
                "to be the teacher yourself, play games with `referee play`, and then run `referee learn \
                 data --from LOG`",
            ));
        }
        let pool = Pool::fitting(settings.jobs, &setup)?;
        let bot = Arc::new(Entrant::prepare(&spec, &setup.builder(quiet))?);
        Ok(Self {
            bot,
            schedule: Schedule {
                setup: setup.into(),
                run: "learn".into(),
                seed,
                games: None,
                deals_anew: false,
            },
            pool,
            quiet,
        })
    }

    pub fn size(&self) -> Size {
        self.schedule.setup.start.size()
    }

    /// Plays against itself.
    pub fn play_alone(&self, games: u64, mut take: impl FnMut(Record) -> Result<()> + Send) -> Result<()> {
        // Only the first game of each pair: the second would have the same opening.
        self.play(games, |game| self.schedule.fixture(&[&self.bot; 2], 2 * game), |_, record| take(record))
    }

    /// The percentage of `examples` in which it plays their move.
    pub fn accuracy(&self, examples: &[Example]) -> Result<f64> {
        let fixture = |index| {
            let mut setup = self.schedule.setup.without_opening();
            setup.start = examples[index as usize].position.clone();
            setup.limits.max_plies = Some(1);
            Schedule { setup: setup.into(), ..self.schedule.clone() }.fixture(&[&self.bot; 2], index)
        };
        let forfeits =
            |why| Error::input(format!("the teacher forfeits a test position, so it has no accuracy. {why}"));
        let mut agreed = 0;
        let played = self.play(examples.len() as u64, fixture, |index, record| {
            agreed +=
                u32::from(record.moves.first() == Some(&Action::Board(examples[index as usize].chosen)));
            record.result.forfeiter().map_or(Ok(()), |_| Err(forfeits(view::ending(&record))))
        });
        match played {
            Err(Error::Unfit(unfit)) if unfit.cause == Cause::NoStart => {
                Err(forfeits(format!("{}: {}", unfit.name, unfit.detail)))
            }
            played => played.map(|()| 100.0 * f64::from(agreed) / examples.len() as f64),
        }
    }

    /// The score of the network in a model file against it. All networks get the same openings.
    pub fn examine(&self, model: &Path, games: u64) -> Result<Score> {
        let mut spec = Spec::parse(&format!("@net:model={}", model.display()), Path::new("."));
        spec.name = format!("the pupil of {}", self.bot.name);
        let pupil = Arc::new(Entrant::prepare(&spec, &self.schedule.setup.builder(self.quiet))?);
        let mut score = Score::default();
        let count = |_, record: Record| {
            record.seat_of(&pupil.name).inspect(|&seat| score.add(record.result.finish(seat)));
            Ok(())
        };
        self.play(games, |index| self.schedule.fixture(&[&self.bot, &pupil], index), count)?;
        Ok(score)
    }

    /// `take` gets the games in order, with their numbers. They are in no log, so a forfeit is told here.
    fn play(
        &self,
        games: u64,
        fixture: impl Fn(u64) -> Fixture + Send,
        mut take: impl FnMut(u64, Record) -> Result<()> + Send,
    ) -> Result<()> {
        let bar = GamesBar::new(Some(games), 0, self.quiet);
        let (mut forfeits, mut first) = (0, None);
        let played = self.pool.play(&mut Batch::new((0..games).map(fixture).map(Ok), |number, result| {
            let record = result?;
            if record.result.forfeiter().is_some() {
                forfeits += 1;
                first.get_or_insert_with(|| view::ending(&record));
            }
            bar.advance(String::new);
            take(number, record)
        }));
        drop(bar);
        if let Some(first) = first {
            note!("warning: {} ended by forfeit. The first: {first}", count(forfeits, "game"));
        }
        played
    }
}
