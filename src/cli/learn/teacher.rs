//! The bot whose moves are learnt, and the games that it plays for that.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use referee_learn::Example;
use referee_rules::Player;

use crate::arena::{Fixture, Setup, pool};
use crate::entrant::{Entrant, Kind, Spec};
use crate::error::{Error, Result};
use crate::log::Record;
use crate::output::note;
use crate::run::Progress;
use crate::stats::Score;
use crate::text::count;
use crate::view;

pub const DEFAULT: &str = "@flat-mc";

pub struct Teacher {
    pub bot: Arc<Entrant>,
    pub setup: Arc<Setup>,
    seed: u64,
    jobs: usize,
    quiet: bool,
}

impl Teacher {
    pub fn prepare(bot: &str, setup: Setup, seed: u64, jobs: Option<u16>, quiet: bool) -> Result<Self> {
        let spec = Spec::parse(bot, Path::new("."));
        if matches!(spec.kind, Kind::Human) {
            return Err(Error::input(
                "@human teaches by `referee play`, and then `referee learn data --from LOG`",
            ));
        }
        let jobs = pool::jobs(jobs.map(usize::from), &setup)?;
        let bot = Arc::new(Entrant::prepare(&spec, &setup.workshop(quiet))?);
        Ok(Self { bot, setup: Arc::new(setup), seed, jobs, quiet })
    }

    /// Plays against itself. `take` gets each game's number and record, as the games end.
    pub fn play_alone(
        &self,
        games: u64,
        mut take: impl FnMut(u64, Record) -> Result<()> + Send,
    ) -> Result<()> {
        // Only the first game of each pair: the second would have the same opening.
        let fixture = |game| self.fixture(&self.setup, &self.bot, 2 * game);
        self.play(games, fixture, |index, record| take(index / 2, record))
    }

    /// The percentage of `examples` in which it plays their move.
    pub fn accuracy(&self, examples: &[Example]) -> Result<f64> {
        let fixture = |index| {
            let mut setup = Setup::clone(&self.setup);
            setup.start = examples[index as usize].position.clone();
            (setup.opening_plies, setup.limits.max_plies) = (0, Some(1));
            self.fixture(&Arc::new(setup), &self.bot, index)
        };
        let mut agreed = 0;
        let forfeits = |why: String| {
            Error::input(format!("the teacher forfeits a test position, so it has no accuracy. {why}"))
        };
        self.play(examples.len() as u64, fixture, |index, record| {
            if record.result.forfeiter().is_some() {
                return Err(forfeits(view::ending(&record)));
            }
            agreed += u32::from(record.moves.first() == Some(&examples[index as usize].chosen));
            Ok(())
        })
        .map_err(|error| match error {
            Error::Unfit(unfit) if unfit.opponent.is_some() => {
                forfeits(format!("{}: {}", unfit.name, unfit.detail))
            }
            other => other,
        })?;
        Ok(100.0 * f64::from(agreed) / examples.len() as f64)
    }

    /// The score of the network in a model file against it. All networks get the same openings.
    pub fn examine(&self, model: &Path, games: u64) -> Result<Score> {
        let mut spec = Spec::parse(&format!("@net:model={}", model.display()), Path::new("."));
        spec.name = format!("the pupil of {}", self.bot.name);
        let pupil = Arc::new(Entrant::prepare(&spec, &self.setup.workshop(self.quiet))?);
        let mut score = Score::default();
        self.play(
            games,
            |index| self.fixture(&self.setup, &pupil, index),
            |_, record| {
                let player =
                    if record.name(Player::First) == pupil.name { Player::First } else { Player::Second };
                score.add(record.result.half_points(player));
                Ok(())
            },
        )?;
        Ok(score)
    }

    fn fixture(&self, setup: &Arc<Setup>, opponent: &Arc<Entrant>, index: u64) -> Fixture {
        Fixture::paired(setup, [&self.bot, opponent], "learn", self.seed, index)
    }

    /// These games are in no log, so a forfeit is told here.
    fn play(
        &self,
        games: u64,
        fixture: impl Fn(u64) -> Fixture + Send,
        mut take: impl FnMut(u64, Record) -> Result<()> + Send,
    ) -> Result<()> {
        let (progress, mut forfeits, mut first) = (Progress::new(Some(games), 0, self.quiet), 0, None);
        let played = pool::play(self.jobs, (0..games).map(fixture), |result| {
            let record = result?;
            if record.result.forfeiter().is_some() {
                forfeits += 1;
                first.get_or_insert_with(|| view::ending(&record));
            }
            progress.advance(String::new);
            take(record.index.expect("a game that was just played has an index"), record)
                .map(ControlFlow::Continue)
        });
        drop(progress);
        if let Some(first) = first {
            note!("warning: {} ended by forfeit. The first: {first}", count(forfeits, "game"));
        }
        played
    }
}
