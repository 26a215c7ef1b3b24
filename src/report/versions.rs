//! What tells the versions of a bot apart in a report: their variables and their commits.
//!
//! This is no part of a tally, since the pages of a site are made from that too, and a variable may be a secret.

use std::collections::HashMap;

use crate::log::{BotEntry, Record};
use crate::stats::{Contestant, Standing, Standings};
use crate::text;

/// As many digits of a commit as git usually shows.
const SHORT_COMMIT: usize = 7;

/// Each version that has a variable or a commit, as it played last.
#[derive(Default)]
pub struct Versions(HashMap<Contestant, BotEntry>);

/// `A=1 B=2`.
pub fn variables<'a>(env: impl IntoIterator<Item = (&'a String, &'a String)>) -> String {
    text::shell_line(&Vec::from_iter(env.into_iter().map(|(name, value)| format!("{name}={value}"))))
}

impl Versions {
    pub fn add(&mut self, record: &Record) {
        for bot in record.bots.iter().filter(|bot| !bot.env.is_empty() || bot.commit.is_some()) {
            self.0.insert(Contestant::of(bot), bot.clone());
        }
    }

    /// Gives each bot its variables and its commit. Its label gets the commit, and the variables in which it differs
    /// from a bot of the same name.
    pub fn describe(&self, group: &mut Standings) {
        let mut bots: Vec<&mut Standing> = group.standings.iter_mut().collect();
        bots.sort_by(|one, other| one.bot.name.cmp(&other.bot.name));
        for namesakes in bots.chunk_by_mut(|one, next| one.bot.name == next.bot.name) {
            for one in namesakes.iter_mut() {
                let Some(logged) = self.0.get(&one.bot) else { continue };
                one.env.clone_from(&logged.env);
                one.commit.clone_from(&logged.commit);
            }
            let mut shared = namesakes[0].env.clone();
            shared.retain(|name, value| namesakes.iter().all(|one| one.env.get(name) == Some(value)));
            for one in namesakes {
                let own =
                    text::quoted(&variables(one.env.iter().filter(|(name, _)| !shared.contains_key(*name))));
                let commit = one
                    .commit
                    .as_ref()
                    .map(|id| format!("commit {}", String::from_iter(id.chars().take(SHORT_COMMIT))));
                let marks: Vec<_> =
                    commit.into_iter().chain(Some(own).filter(|own| !own.is_empty())).collect();
                one.label.extend((!marks.is_empty()).then(|| format!(" ({})", marks.join(", "))));
            }
        }
    }
}
