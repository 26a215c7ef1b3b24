//! A bot as the judge of positions: it is asked for one move in each, and its `info` says how it rates the position.

mod analysis;
mod balance;
mod rating;
mod stages;

use std::sync::Arc;

pub use analysis::{Analysis, Loss, Mistake};
pub use balance::{Balanced, balanced_openings};
pub use rating::{Rating, chances};
use referee_rules::games::{ChainReaction, Domineering};
use referee_rules::{Game, Position};

use crate::arena::Pool;
use crate::error::{Cause, Error, Result};
use crate::game::{Action, Forfeit, reason};
use crate::output::note;
use crate::own::OwnGame;
use crate::plan::{Batch, Fixture};
use crate::process::stderr::{SHOWN_LINES, last_lines};
use crate::program::{Entrant, Spec};
use crate::progress::GamesBar;
use crate::settings::{Settings, Setup};
use crate::text::{self, count};

pub const DEFAULT_MOVE_MS: u64 = 200;
/// For a judge that counts nodes, and so needs no clock.
const AMPLE_MOVE_MS: u64 = 60_000;
/// The built-in bots that call a position won or lost only if they have proven it.
const PROVERS: [&str; 2] = ["champion", "perfect"];

/// Each field is the flag of its name.
#[derive(Clone, Default)]
pub struct Request {
    pub judge: Option<String>,
    pub judge_time: Option<u64>,
    pub set: Vec<String>,
    pub jobs: Option<usize>,
    pub quiet: bool,
}

impl Request {
    /// Asks for `@champion` if no judge is named and it knows the game. Without a time it searches so many nodes,
    /// so that its opinions are the same on every machine.
    pub fn or_champion(&self, game: &'static dyn Game, nodes: u64) -> Self {
        let is_main_game = [ChainReaction.name(), Domineering.name()].contains(&game.name());
        if self.judge.is_some() || !is_main_game || OwnGame::of(game).is_some() {
            return self.clone();
        }
        let judge = match self.judge_time {
            Some(_) => "@champion".into(),
            None => format!("@champion:nodes={nodes}"),
        };
        Self { judge: Some(judge), judge_time: self.judge_time.or(Some(AMPLE_MOVE_MS)), ..self.clone() }
    }
}

/// The move that a judge would make, and how it rates the position for the mover.
pub struct Opinion {
    pub chosen: Action,
    pub rating: Rating,
}

pub struct Judge {
    pub bot: Arc<Entrant>,
    setup: Arc<Setup>,
    pool: Pool<'static>,
    quiet: bool,
}

impl Judge {
    /// `None` if no judge is named.
    pub fn prepare(
        request: &Request,
        game: &'static dyn Game,
        start: &Position,
        max_plies: Option<usize>,
    ) -> Result<Option<Self>> {
        let Some(named) = request.judge.clone().filter(|judge| !judge.eq_ignore_ascii_case("none")) else {
            return Ok(None);
        };
        let move_time = request.judge_time.or(Some(DEFAULT_MOVE_MS));
        let settings = Settings { move_time, no_credit: true, max_plies, ..Settings::default() };
        let setup = settings.setup_from(settings.host()?, game, start.clone())?;
        if setup.seats() != 2 {
            return Err(Self::cannot_take(game));
        }
        let spec = &Spec::parse_all(&[named], &request.set)?[0];
        spec.require_program()?;
        let bot = Arc::new(Entrant::prepare(spec, &setup.builder(request.quiet))?);
        let pool = Pool::fitting(request.jobs, &setup)?;
        Ok(Some(Self { bot, setup: Arc::new(setup), pool, quiet: request.quiet }))
    }

    fn cannot_take(game: &dyn Game) -> Error {
        Error::input(format!(
            "a judge needs a game of two seats that take turns, and {} is not one",
            game.name()
        ))
    }

    fn is_prover(&self) -> bool {
        self.bot.built_in().is_some_and(|built_in| PROVERS.contains(&built_in.name))
    }

    /// The mover's chance to win by each of its opinions.
    fn chances(&self, opinions: &[Option<Opinion>]) -> Vec<Option<f64>> {
        let ratings: Vec<_> = opinions.iter().map(|opinion| Some(opinion.as_ref()?.rating)).collect();
        chances(&self.bot.command(), &ratings)
    }

    /// A game in which it has this seat, and whose other seat resigns at once. It lacks its opening.
    fn question(&self, seat: usize) -> Result<Fixture> {
        Fixture::facing(&self.setup, &self.bot, seat, &Arc::new(Entrant::script("nobody", Vec::new())), 0)
    }

    /// Its opinion on the position after each game's opening. It fails if there is none at all.
    fn ask(
        &self,
        questions: impl ExactSizeIterator<Item = Result<Fixture>> + Send,
    ) -> Result<Vec<Option<Opinion>>> {
        let bar = GamesBar::new(Some(questions.len() as u64), 0, self.quiet);
        let (mut opinions, mut forfeits, mut first_forfeit) = (Vec::new(), 0, None);
        self.pool.play(&mut Batch::new(questions, |_, played| {
            let record = played.map_err(|unfit| match unfit.cause {
                Cause::Declines => Error::input(format!("{}; name another --judge", Error::from(unfit))),
                _ => unfit.into(),
            })?;
            let rating = record.info_of(record.opening).and_then(Rating::of);
            let chosen = record.moves.get(record.opening).cloned();
            if let Some(forfeit) = record.result.forfeits.first().filter(|_| rating.is_none()) {
                forfeits += 1;
                first_forfeit.get_or_insert_with(|| forfeit.clone());
            }
            opinions.push(chosen.zip(rating).map(|(chosen, rating)| Opinion { chosen, rating }));
            bar.advance(|| "judging".into());
            Ok(())
        }))?;
        drop(bar);

        let name = text::plain(&self.bot.name);
        let failure = first_forfeit.map(|first| {
            format!(
                "the judge {name} failed in {}. In the first: {}",
                count(forfeits, "position"),
                explain(&first)
            )
        });
        if !opinions.is_empty() && opinions.iter().all(Option::is_none) {
            return Err(Error::Input(failure.unwrap_or_else(|| {
                format!(r#"the judge {name} reports no score. It must send each move with "info":{{"score":NUMBER}}"#)
            })));
        }
        failure.inspect(|failure| note!("warning: {}", text::plain_lines(failure, "")));
        Ok(opinions)
    }
}

fn explain(forfeit: &Forfeit) -> String {
    let advice = if forfeit.reason == reason::TIMEOUT { " --judge-time allows it more." } else { "" };
    let stderr = text::plain_lines(&last_lines(forfeit.stderr(), SHOWN_LINES), "  | ");
    format!("{}{advice}\n{stderr}", forfeit.detail).trim_end().into()
}
