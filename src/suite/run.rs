//! Has the games of cases played: for one bot at one table, or for many in the pool.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use referee_rules::Player;

use super::{Case, Outcome, Suite};
use crate::arena::{Table, pool};
use crate::entrant::Entrant;
use crate::error::{Error, Result, Unfit};
use crate::log::Record;

/// One bot at one case.
pub struct Attempt<'a> {
    pub case: &'a Case,
    pub bot: &'a Result<Arc<Entrant>, Unfit>,
}

impl Suite {
    /// Runs every case on one bot, a game at a time. Raising `stop` ends it with [`Error::Interrupted`].
    /// A bot that declines a case's game fails that case.
    pub fn run(&self, bot: &Arc<Entrant>, stop: Arc<AtomicBool>) -> Result<Vec<Outcome>> {
        let mut table = Table::new(stop);
        let mut outcome = |case: &Case| {
            let play = |game| table.play(&case.fixture(bot, game)?, &mut |_| Ok(()));
            conclude(case, bot, Unfit::apart((0..case.game_count()).map(play).collect())?, true)
        };
        self.cases.iter().map(&mut outcome).collect()
    }
}

/// Plays `jobs` games at once, and tells `sink` each attempt's outcome, in order. A bot that cannot play
/// fails its case if the run `goes_on`, and is an error otherwise.
pub fn run_all(
    attempts: &[Attempt],
    jobs: usize,
    goes_on: bool,
    mut sink: impl FnMut(usize, Outcome) -> Result<()> + Send,
) -> Result<()> {
    let mut played: Vec<BTreeMap<usize, Result<Record, Unfit>>> = vec![BTreeMap::new(); attempts.len()];
    let mut told = 0;
    let mut tell = |played: &mut [BTreeMap<_, _>]| {
        while let Some(Attempt { case, bot }) = attempts.get(told) {
            let outcome = match bot {
                Err(unfit) => Outcome::unfit(case, &unfit.detail),
                Ok(_) if played[told].len() < case.game_count() => break,
                Ok(bot) => {
                    conclude(case, bot, std::mem::take(&mut played[told]).into_values().collect(), goes_on)?
                }
            };
            sink(told, outcome)?;
            told += 1;
        }
        Ok(ControlFlow::Continue(()))
    };
    tell(&mut played).map(drop)?;

    let mut failure = Ok(());
    let fit = attempts
        .iter()
        .enumerate()
        .filter_map(|(at, attempt)| Some((at, attempt.case, attempt.bot.as_ref().ok()?)));
    let fixtures = fit
        .flat_map(|(at, case, bot)| {
            (0..case.game_count()).map(move |game| Ok(((at, game), case.fixture(bot, game)?)))
        })
        .map_while(|planned| planned.map_err(|error| failure = Err(error)).ok());
    pool::play_labelled(jobs, fixtures, |(at, game), result| {
        played[at].insert(game, result);
        tell(&mut played)
    })?;
    failure
}

fn conclude(case: &Case, bot: &Entrant, games: Result<Vec<Record>, Unfit>, goes_on: bool) -> Result<Outcome> {
    match games {
        Ok(mut games) => {
            games.iter_mut().enumerate().for_each(|(game, record)| tell_apart(record, case.side(game)));
            Ok(case.judge(games))
        }
        Err(unfit) => match unfit.of(&bot.name) {
            None => {
                Err(Error::input(format!("the opponent in the case {:?} cannot play: {unfit}", case.name)))
            }
            Some(own) if goes_on => Ok(Outcome::unfit(case, &own.detail)),
            Some(own) => Err(own.into()),
        },
    }
}

/// Renames an opponent that has the name of the bot on `side`.
pub fn tell_apart(record: &mut Record, side: Player) {
    if record.bots[0].name == record.bots[1].name {
        record.bots[side.opponent().index()].name += ".2";
    }
}
