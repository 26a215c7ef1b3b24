//! Draws the final after the close, has it played in secret, and reveals it round by round.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::http::StatusCode;

use super::config::FinalFormat;
use super::draw::{Draw, Occasion, Outcome};
use super::folder::FINAL;
use super::spectate::{Names, Watched};
use super::{Competition, POLL_INTERVAL, RETRY, timestamp, warn};
use crate::error::{Error, Result};
use crate::log::{Reader, Record};
use crate::plan::{Fixture, Next, Order, Planner, RoundRobin, Rounds, Schedule, Shard, draw_seed};
use crate::run::Plan;
use crate::run::slurm::RemotePlanner;
use crate::site::http::Refusal;
use crate::site::snapshot::{Final, FinalRound};
use crate::site::summary::GameSummary;
use crate::stats::{Facts, Tally};
use crate::sync::locked;
use crate::text::{listed, plain_lines};

/// The last draw, whether or not it stands, and what the public may see.
#[derive(Default)]
pub struct Finals {
    draw: Option<Draw>,
    /// `None` unless the draw stands.
    pub public: Option<Arc<Final>>,
}

impl Finals {
    pub fn new(draw: Option<Draw>) -> Self {
        Self { draw, public: None }
    }

    fn standing(&self) -> Option<&Draw> {
        self.draw.as_ref().filter(|_| self.public.is_some())
    }

    pub fn is_revealed(&self, id: &str) -> bool {
        self.public
            .iter()
            .flat_map(|public| &public.rounds)
            .flat_map(|round| &round.games)
            .any(|game| *game.id == *id)
    }
}

impl Competition {
    pub(super) fn hold_final(&self) -> Result<()> {
        loop {
            self.pause(POLL_INTERVAL)?;
            if let Err(error) = self.advance_final() {
                warn("the final waits", &error);
                self.pause(RETRY)?;
            }
        }
    }

    /// `None` while entries are open, or if there is to be no final.
    fn occasion(&self) -> Option<Occasion> {
        let close = locked(&self.notice).close.map(timestamp);
        let (close, rules) = close.zip(self.config.final_rules).filter(|_| self.is_closed())?;
        Some(Occasion { close, run: self.schedule.run.clone(), rules })
    }

    fn stands(&self, draw: &Draw) -> bool {
        let (occasion, roster) = (self.occasion(), locked(&self.roster));
        let versions: HashSet<_> = roster.versions().collect();
        occasion.is_some_and(|occasion| draw.stands(&occasion, &roster.field(), &versions))
    }

    /// Shows the final if it stands, and hides it if not.
    pub(super) fn review_final(&self) -> Result<()> {
        let mut finals = locked(&self.finals);
        match finals.draw.as_ref().filter(|draw| self.stands(draw)) {
            Some(draw) if finals.public.is_none() => finals.public = Some(self.public_final(draw)?),
            Some(_) => {}
            None => finals.public = None,
        }
        Ok(())
    }

    fn advance_final(&self) -> Result<()> {
        self.review_final()?;
        let standing = locked(&self.finals).standing().cloned();
        match standing {
            None => self.draw_final(),
            Some(draw) if draw.outcome.is_none() && locked(&self.roster).is_ready() => self.play_final(draw),
            Some(_) => Ok(()),
        }
    }

    fn draw_final(&self) -> Result<()> {
        let Some(occasion) = self.occasion() else { return Ok(()) };
        let (revision, field) = {
            let roster = locked(&self.roster);
            (roster.revision, roster.field())
        };
        let snapshot = self.snapshot();
        if !snapshot.competition.as_ref().is_some_and(|state| state.is_final && state.revision == revision) {
            return Ok(());
        }
        let ranked = snapshot.groups.iter().flat_map(|group| &group.standings).filter(|bot| bot.rank > 0);
        let finalists = ranked.map(|bot| (bot.bot.name.clone(), bot.bot.digest.clone().unwrap_or_default()));
        let finalists: Vec<_> = finalists.take(occasion.rules.finalists).collect();
        if finalists.len() < 2 {
            return Ok(());
        }
        let standing = Draw::earlier(&self.folder)?.into_iter().filter(|draw| self.stands(draw));
        let (draw, fate) = match standing.max_by_key(|draw| draw.revealed) {
            Some(earlier) => (earlier, "An earlier final counts again"),
            None => {
                let seed = draw_seed()?;
                (Draw { occasion, seed, field, finalists, outcome: None, revealed: 0 }, "The final is set up")
            }
        };
        let names: Vec<_> = draw.finalists.iter().map(|(name, _)| name.clone()).collect();
        let mut finals = locked(&self.finals);
        if let Some(earlier) = &finals.draw {
            earlier.put_aside(&self.folder)?;
            finals.draw = None;
            tracing::warn!("the settings or the entrants have changed, so the last final no longer counts");
        }
        tracing::info!("{fate}, between {}.", listed(&names));
        self.change_final(&mut finals, draw)
    }

    fn change_final(&self, finals: &mut Finals, draw: Draw) -> Result<()> {
        let public = self.public_final(&draw)?;
        draw.store(&self.folder)?;
        *finals = Finals { draw: Some(draw), public: Some(public) };
        Ok(())
    }

    fn play_final(&self, draw: Draw) -> Result<()> {
        let roster = locked(&self.roster);
        let finalists: Option<Vec<_>> = draw.finalists.iter().map(|(name, _)| roster.entrant(name)).collect();
        drop(roster);
        let Some(finalists) = finalists else { return Ok(()) };
        let (rules, log) = (draw.occasion.rules, self.folder.join(FINAL));
        let games = Some(rules.sets * self.schedule.setup.seats() as u64);
        // Nobody can change a bot any more, so all may have the same deals.
        let schedule = Schedule { seed: draw.seed, games, deals_anew: false, ..self.schedule.clone() };
        let mut plan = match rules.format {
            FinalFormat::Knockout => {
                Plan::of_rounds(Rounds::knockout(schedule, finalists)?, Vec::new(), Some(&log))
            }
            FinalFormat::RoundRobin => {
                let mut plan = RoundRobin::new(schedule, Order::ByRound, Shard::WHOLE);
                plan.enter(finalists.into_iter().map(Some));
                Plan::RoundRobin(plan.into())
            }
        };
        plan.restore_failures(true)?;
        let mut playing = Playing { competition: self, draw, plan, games: BTreeMap::new() };
        if log.exists() {
            Reader::open(&log)?.silently().try_for_each(|logged| playing.count(logged?.record))?;
        }
        self.play_with(&mut playing, "final", self.config.slurm.as_ref(), &|_, _| self.check_running())?;
        if !self.stands(&playing.draw) {
            return Ok(());
        }
        tracing::info!("The final has been played. Reveal it on the organiser's page.");
        let outcome = Some(playing.outcome());
        self.change_final(&mut locked(&self.finals), Draw { outcome, ..playing.draw })
    }

    fn public_final(&self, draw: &Draw) -> Result<Arc<Final>> {
        let (mut tally, mut rounds) = (Tally::default(), Vec::new());
        let bracket = draw.outcome.as_ref().and_then(|outcome| outcome.bracket.as_ref());
        for ids in draw.rounds().iter().take(draw.revealed) {
            let mut games = Vec::new();
            for id in ids {
                let lost = || Error::System(format!("{FINAL} lacks the game {id}; restore it from a backup"));
                let (record, _) = self.record(id)?.ok_or_else(lost)?;
                let facts = Facts::of(&record)?;
                tally.add(&record, Some(&facts));
                games.push(GameSummary::of(&record, &facts));
            }
            let standings = tally.standings(|_| bracket.is_none()).pop();
            rounds.push(FinalRound { games, standings });
        }
        Ok(Arc::new(Final {
            format: draw.occasion.rules.format,
            finalists: draw.finalists.iter().map(|(name, _)| name.clone()).collect(),
            total_rounds: draw.outcome.as_ref().map(|outcome| outcome.rounds.len()),
            rounds,
            bracket: bracket.map(|bracket| bracket.after(draw.revealed)),
        }))
    }

    /// `round` counts from 1, and must be the next one, so that a second click reveals no more.
    pub fn reveal(&self, round: usize) -> Result<(), Refusal> {
        let mut finals = locked(&self.finals);
        let is_next = |draw: &&Draw| round == draw.revealed + 1 && round <= draw.rounds().len();
        let Some(draw) = finals.standing().filter(is_next).cloned() else {
            return Err(Refusal::new(
                StatusCode::CONFLICT,
                format!("round {round} is not the next to be revealed"),
            ));
        };
        self.change_final(&mut finals, Draw { revealed: round, ..draw })?;
        drop(finals);
        tracing::info!("The organiser has revealed round {round} of the final.");
        // The projector asks for it at once.
        self.publish();
        Ok(())
    }

    /// For the organiser: the ids of each round's games, revealed or not.
    pub fn final_rounds(&self) -> Vec<Vec<String>> {
        locked(&self.finals).standing().map(|draw| draw.rounds().to_vec()).unwrap_or_default()
    }

    /// For the organiser: a game of the final, revealed or not.
    pub fn final_replay(&self, id: &str) -> Result<Option<Watched>> {
        let found = self.record(id)?.filter(|&(_, log)| log == FINAL);
        found.map(|(record, _)| self.watched(id, None, record, Names::Displayed)).transpose()
    }
}

/// The final's plan, with its log.
struct Playing<'a> {
    competition: &'a Competition,
    draw: Draw,
    plan: Plan,
    /// The id of each game, by its round in a round robin, its bots in order and its index.
    games: BTreeMap<(usize, Vec<String>, Option<u64>), String>,
}

impl Playing<'_> {
    fn count(&mut self, record: Record) -> Result<()> {
        if !self.plan.lacks(&record) {
            return Ok(());
        }
        let mut names = record.names();
        names.sort();
        self.games.insert(
            (self.draw.round_of(&record), names, record.index),
            record.id.clone().unwrap_or_default(),
        );
        self.plan.record(record)
    }

    fn outcome(&self) -> Outcome {
        if let Some(bracket) = self.plan.bracket() {
            return Outcome::of_knockout(bracket);
        }
        let mut rounds: BTreeMap<usize, Vec<String>> = BTreeMap::new();
        self.games.iter().for_each(|((round, ..), id)| rounds.entry(*round).or_default().push(id.clone()));
        Outcome { rounds: rounds.into_values().collect(), bracket: None }
    }
}

impl Planner for Playing<'_> {
    fn next(&mut self) -> Result<Next> {
        match self.wants_more()? {
            false => Err(Error::Interrupted),
            true if self.competition.is_paused.load(Ordering::SeqCst) => Ok(Next::Wait),
            true => self.plan.next(),
        }
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.competition.log_game(FINAL, &record)?;
        self.count(record)
    }

    /// The organiser's page is not told, since who meets whom would give results away.
    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        if let Error::Game(why) = &error {
            tracing::warn!("a game of the final is set aside: {}", plain_lines(why, ""));
            return self.plan.set_aside(fixture);
        }
        self.plan.fail(fixture, error)
    }
}

impl RemotePlanner for Playing<'_> {
    fn lacks(&self, record: &Record) -> bool {
        self.plan.lacks(record)
    }

    fn wants_more(&self) -> Result<bool> {
        self.competition.check_running().map(|()| self.competition.stands(&self.draw))
    }
}
