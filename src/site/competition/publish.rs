//! Makes a new snapshot whenever something public has changed.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::config::ScheduleKind;
use super::folder::Folder;
use super::history::History;
use super::{Competition, timestamp, tokens};
use crate::error::Result;
use crate::plan::{League, Schedule, Version};
use crate::site::snapshot::{self, CompetitionState, Snapshot};
use crate::site::summary::GameSummary;
use crate::stats::{Conditions, LongGame, Standings, Tally};
use crate::sync::locked;
use crate::view::standings;

/// Publishing rests for so many times as long as it took, and so leaves the cores to the games.
const REST: u32 = 10;

/// Works out the ratings, which for hundreds of entrants takes a while. Nothing else waits for it.
pub struct Publisher {
    pub tally: Tally,
    history: History,
}

impl Publisher {
    pub fn new(folder: &Folder, schedule: &Schedule) -> Self {
        Self { tally: Tally::default(), history: History::load(folder, &schedule.run) }
    }

    /// `games` are those between the `current` versions.
    fn standings(&self, current: &HashSet<Version>, games: &[Arc<GameSummary>]) -> Vec<Standings> {
        let mut groups = self
            .tally
            .standings(|bot| current.contains(&Version::new(&bot.name, bot.digest.as_deref(), bot.move_ms)));
        // The tally's own list has the games of earlier versions too.
        let long = |game: &GameSummary| LongGame {
            id: Some(game.id.to_string()),
            plies: game.plies,
            bots: game.bots.iter().map(|name| name.to_string()).collect(),
            winner: game.winner,
            places: game.places.to_vec(),
        };
        for group in &mut groups {
            let longest =
                snapshot::least(games, group.longest.len(), |_, game| (Reverse(game.plies), &game.id));
            group.longest = longest.map(long).collect();
        }
        groups
    }
}

impl Competition {
    pub(super) fn keep_publishing(&self) -> Result<()> {
        let (mut published, mut took) = (None, Duration::ZERO);
        loop {
            let running = self.pause(REST * took);
            if running.is_err() {
                locked(&self.publisher).history.save(&self.folder);
                return running;
            }
            let began = Instant::now();
            let revisions = [locked(&self.roster).revision, self.planned_revision.load(Ordering::SeqCst)];
            let switches = [&self.is_shut, &self.is_paused].map(|switch| switch.load(Ordering::SeqCst));
            let (games, notice) = (locked(&self.results).count(), locked(&self.notice).clone());
            let state =
                Some((revisions, games, switches, notice, self.is_closed(), tokens::exist(&self.folder)));
            let finals = locked(&self.finals).public.clone();
            let is_same_final =
                finals.as_ref().map(Arc::as_ptr) == self.snapshot().finals.as_ref().map(Arc::as_ptr);
            if published != state || !is_same_final {
                self.publish();
                published = state;
            }
            locked(&self.publisher).history.save_if_due(&self.folder);
            took = began.elapsed();
        }
    }

    pub(super) fn publish(&self) {
        let mut publisher = locked(&self.publisher);
        let (setup, notice) = (&self.schedule.setup, locked(&self.notice).clone());
        let finals = locked(&self.finals).public.clone();
        let is_shut = self.is_shut.load(Ordering::SeqCst) && self.is_closed();
        let (plan, roster) = (locked(&self.plan), locked(&self.roster));
        let (mut participants, is_judged) = (roster.participants(notice.hides_failures), roster.is_judged());
        let is_planned = roster.is_ready() && roster.revision == self.planned_revision.load(Ordering::SeqCst);
        let (current, revision): (HashSet<Version>, _) = (roster.versions().collect(), roster.revision);
        drop(roster);
        let is_ladder = matches!(*plan, League::Ladder(_));
        // In a ladder, and with more than two seats, only the plan knows who meets whom.
        let unfinished = (is_ladder || setup.seats() > 2).then(|| plan.unfinished());
        let mut results = locked(&self.results);
        drop(plan);
        let (games, unrated) = (results.between(&current), std::mem::take(&mut results.unrated));
        let set_aside = results.set_aside.iter().filter(|slot| slot.is_between(&current)).count() as u64;
        drop(results);

        unrated.iter().for_each(|(record, facts)| publisher.tally.add(record, Some(facts)));
        let groups = publisher.standings(&current, &games);
        publisher.history.add(&groups);
        participants.iter_mut().for_each(|one| one.history = publisher.history.of(&one.name));

        let (entrants, played) = (current.len() as u64, games.len() as u64);
        let line_ups = if setup.seats() == 1 { entrants } else { entrants * entrants.saturating_sub(1) / 2 };
        let of_round_robin = line_ups * self.schedule.games.unwrap_or(setup.seats() as u64);
        let planned =
            (played + set_aside + unfinished.unwrap_or(0)).max(unfinished.map_or(of_round_robin, |_| 0));
        let competition = CompetitionState {
            title: notice.title,
            announcement: notice.announcement,
            conditions: standings::conditions(&Conditions::planned(setup)),
            rules: setup.own().and_then(|own| own.facts.rules.clone()),
            qualifying: self.qualifier.demand(),
            schedule: if is_ladder { ScheduleKind::Ladder } else { ScheduleKind::RoundRobin },
            played,
            planned,
            set_aside,
            close: notice.close.map(timestamp),
            closed: self.is_closed(),
            paused: self.is_paused.load(Ordering::SeqCst),
            is_final: is_shut
                && is_judged
                && (is_planned || unfinished.is_none())
                && played + set_aside == planned,
            uploads: tokens::exist(&self.folder),
            final_rules: self.config.final_rules,
            revision,
        };
        let mut snapshot =
            Snapshot::new(groups, games, participants, Some((competition, self.primer.clone())));
        snapshot.finals = finals;
        *locked(&self.snapshot) = Arc::new(snapshot);
    }
}
