//! Where a competition's games are played: on this machine, or on a cluster.

use super::Competition;
use super::config::Slurm;
use crate::arena::{Event, Pool};
use crate::error::{Error, Result};
use crate::plan::Fixture;
use crate::program::{Entrant, Spec};
use crate::run::slurm::{RemotePlanner, Submitter};
use crate::settings::Settings;
use crate::sync::locked;

/// A batch is kept small, since a newcomer waits for its end.
const GAMES_A_SHARD: usize = 32;

impl Competition {
    /// `what` names the planner's folder on the cluster. Only games on this machine are told to the `observer`.
    pub(super) fn play_with(
        &self,
        planner: &mut dyn RemotePlanner,
        what: &str,
        slurm: Option<&Slurm>,
        observer: &(dyn Fn(&Fixture, Event) -> Result<()> + Sync),
    ) -> Result<()> {
        let Some(Slurm { cluster, .. }) = slurm else {
            return Pool { jobs: self.jobs, observer }.play(planner);
        };
        let submitter = Submitter {
            cluster,
            folder: &self.folder.join("state/slurm").join(what),
            // A node has its own number of cores.
            settings: &Settings { jobs: None, ..self.config.settings.clone() },
            most_games: GAMES_A_SHARD * cluster.shards as usize,
            spec_of: &|bot| self.spec_of(bot),
            note: &|news| tracing::info!("{news}"),
        };
        submitter.play(planner)
    }

    /// Fails quietly for an entry that has just been replaced.
    fn spec_of(&self, bot: &Entrant) -> Result<Spec> {
        let roster = locked(&self.roster);
        let entry = roster.accounts.get(&bot.name).and_then(|account| account.playing());
        let entry = entry.filter(|entry| entry.digest.as_ref() == Some(&bot.digest));
        let house = || self.house.iter().find(|spec| spec.name == bot.name).cloned();
        entry.map(|entry| self.spec(&bot.name, &entry.path)).or_else(house).ok_or(Error::Interrupted)
    }
}
