//! Has the games of cases played, and judges them.

use std::sync::Arc;

use super::{Case, CaseResult};
use crate::arena::Pool;
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::plan::Batch;
use crate::program::Entrant;

/// One bot at one case.
pub struct Attempt<'a> {
    pub case: &'a Case,
    pub bot: &'a Result<Arc<Entrant>, Unfit>,
}

/// Tells `take` each attempt's number and result, in order. A bot that cannot play fails its case.
pub fn run_all(
    attempts: &[Attempt],
    pool: Pool,
    mut take: impl FnMut(usize, CaseResult) -> Result<()> + Send,
) -> Result<()> {
    let (mut told, mut games) = (0, Vec::new());
    let mut tell_finished = |game: Option<Result<Record, Unfit>>| {
        games.extend(game);
        while let Some(Attempt { case, bot }) = attempts.get(told) {
            let result = match bot {
                Err(unfit) => CaseResult::unfit(case, unfit),
                Ok(_) if games.len() < case.game_count() => break,
                Ok(bot) => conclude(case, bot, games.drain(..).collect())?,
            };
            take(told, result)?;
            told += 1;
        }
        Ok(())
    };
    tell_finished(None)?;

    let fit = attempts.iter().filter_map(|attempt| Some((attempt.case, attempt.bot.as_ref().ok()?)));
    let fixtures =
        fit.flat_map(|(case, bot)| (0..case.game_count()).map(move |game| case.fixture(bot, game)));
    pool.play(&mut Batch::new(fixtures, |_, game| tell_finished(Some(game))))
}

fn conclude(case: &Case, bot: &Entrant, games: Result<Vec<Record>, Unfit>) -> Result<CaseResult> {
    match games {
        Ok(mut games) => {
            games.iter_mut().enumerate().for_each(|(game, record)| tell_apart(record, case.seat(game)));
            Ok(case.judge(games))
        }
        Err(unfit) => match unfit.of(&bot.name) {
            Some(own) => Ok(CaseResult::unfit(case, &own)),
            None => {
                Err(Error::input(format!("the opponent in the case {:?} cannot play: {unfit}", case.name)))
            }
        },
    }
}

/// Renames the opponents that have the name of the bot in `seat`.
pub fn tell_apart(record: &mut Record, seat: usize) {
    let name = record.name(seat).to_owned();
    let others = record.bots.iter_mut().enumerate().filter(|&(other, _)| other != seat);
    others.filter(|(_, bot)| bot.name == name).for_each(|(_, bot)| bot.name += ".2");
}
