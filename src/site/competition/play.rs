//! Plays the games that the log lacks, those of the newest entrant first.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use super::folder::LOG;
use super::results::{Slot, Version};
use super::roster::Failure;
use super::{Competition, NAP, RETRY, warn};
use crate::arena::pool::{self, locked};
use crate::arena::{Event, Fixture, Schedule, Table};
use crate::entrant::Entrant;
use crate::error::{Error, Result, Unfit};
use crate::log::{BotEntry, Record};
use crate::process::machine;

#[derive(Default)]
pub struct Queue {
    /// The games that are in the log, or being played.
    pub taken: HashSet<Slot>,
    /// The roster's revision, and its entrants then that could play, the newest first.
    revision: Option<u64>,
    entrants: Vec<(Version, Arc<Entrant>)>,
    /// Every game between those that has not been looked at: two places, and an index.
    ahead: Option<Box<dyn Iterator<Item = (usize, usize, u64)> + Send>>,
    /// When to look through all games again, since one could not be played.
    retry: Option<Instant>,
}

impl Competition {
    pub(super) fn play(&self, job: usize) {
        pool::core_for(job, self.jobs).into_iter().for_each(machine::stay_on_core);
        // Nobody watches the processes that a table keeps, so it goes whenever there is a wait.
        let mut table = None;
        while self.goes_on() {
            let Some((slot, fixture)) = self.next_game() else {
                table = None;
                self.rest(NAP);
                continue;
            };
            let played = self.referee(
                job,
                table.get_or_insert_with(|| Table::new(self.has_stopped.clone())),
                &fixture,
            );
            locked(&self.playing).remove(&job);
            match played {
                Ok(record) => {
                    while let Err(error) = self.shelve(LOG, &record) {
                        table = None;
                        warn("a finished game waits to be logged", &error);
                        if !self.rest(RETRY) {
                            return;
                        }
                    }
                }
                Err(error) => {
                    table = None;
                    match error {
                        Error::Unfit(unfit) => {
                            unfit.of_each().for_each(|unfit| self.withdraw(&fixture, unfit))
                        }
                        error => warn("a game does not count, and will be played again", &error),
                    }
                    let mut queue = locked(&self.queue);
                    queue.taken.remove(&slot);
                    queue.retry.get_or_insert(Instant::now() + RETRY);
                    drop(queue);
                    self.rest(NAP);
                }
            }
        }
    }

    fn next_game(&self) -> Option<(Slot, Fixture)> {
        let queue = &mut *locked(&self.queue);
        let roster = locked(&self.roster);
        let is_retry = queue.retry.take_if(|time| *time <= Instant::now()).is_some();
        if queue.revision.replace(roster.revision) != Some(roster.revision) || is_retry {
            let mut ready: Vec<_> = roster
                .entries()
                .filter_map(|(_, entry)| Some((&entry.progress.time, entry.entrant.clone()?)))
                .collect();
            ready.sort_by(|one, other| other.0.cmp(one.0));
            queue.entrants =
                ready.into_iter().map(|(_, bot)| (Version::of(&bot.name, &bot.digest), bot)).collect();
            let (count, rounds) = (queue.entrants.len(), self.games_each / 2);
            let round = move |one, round| {
                (one + 1..count).flat_map(move |other| [0, 1].map(|game| (one, other, 2 * round + game)))
            };
            queue.ahead = Some(Box::new(
                (0..count).flat_map(move |one| (0..rounds).flat_map(move |number| round(one, number))),
            ));
        }
        drop(roster);
        let (slot, bots, index) = queue.ahead.as_mut()?.find_map(|(one, other, index)| {
            let [one, other] = [&queue.entrants[one], &queue.entrants[other]];
            let slot = Slot::new([one.0, other.0], index);
            queue.taken.insert(slot).then_some((slot, [&one.1, &other.1], index))
        })?;
        Some((
            slot,
            Fixture::paired(&self.setup, bots, &Schedule::run_hash(&self.setup, &[]), self.seed, index),
        ))
    }

    /// Plays a game, and lets the public follow it.
    fn referee(&self, job: usize, table: &mut Table, fixture: &Fixture) -> Result<Record> {
        let size = self.setup.start.size();
        let so_far = Record {
            game: self.setup.game.name().into(),
            rows: size.rows,
            cols: size.cols,
            bots: fixture
                .bots
                .each_ref()
                .map(|bot| BotEntry { name: bot.name.clone(), ..BotEntry::default() }),
            position: self.setup.custom_start(),
            is_unfinished: true,
            ..Record::default()
        };
        locked(&self.playing).insert(job, so_far);
        table.play(fixture, &mut |event| {
            if let Event::Moved(ply) = event {
                locked(&self.playing).entry(job).and_modify(|so_far| so_far.moves.push(ply.chosen));
            }
            Ok(())
        })
    }

    /// A bot that cannot be launched, that declines a game, or that fails to start with its opponent, leaves the competition.
    fn withdraw(&self, fixture: &Fixture, unfit: Unfit) {
        let name = unfit.name.clone();
        locked(&self.roster).change(&name, |dossier| {
            let has_played = |own: &Arc<Entrant>| fixture.bots.iter().any(|bot| Arc::ptr_eq(bot, own));
            if let Some(entry) =
                dossier.entry.as_mut().filter(|entry| entry.entrant.as_ref().is_some_and(has_played))
            {
                entry.fail(&name, Failure::unfit(unfit));
            }
        });
    }
}
