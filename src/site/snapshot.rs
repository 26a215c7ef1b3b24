//! All that is public about the site at one moment. No type here has a place for a seed, a path or stderr.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use referee_rules::Player;
use serde::Serialize;

use super::route::slug;
use crate::log::Record;
use crate::stats::{Facts, Standing, Standings};
use crate::text::plain;
use crate::view::public;

/// The length of each list of records.
const RECORDS: usize = 10;

/// A game as lists have it.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GameSummary {
    pub id: String,
    pub game: String,
    pub rows: usize,
    pub cols: usize,
    pub bots: Vec<String>,
    pub winner: i8,
    pub reason: String,
    pub plies: usize,
    pub played: Option<String>,
    pub cpu_us: [u64; 2],
    /// In waves.
    pub longest_chain: u32,
    /// The most cells by which the winner was behind.
    pub deficit: u32,
}

impl GameSummary {
    pub fn of(record: &Record, facts: &Facts) -> Self {
        Self {
            id: record.id.clone().unwrap_or_default(),
            game: record.game.clone(),
            rows: record.rows,
            cols: record.cols,
            bots: record.names(),
            winner: record.result.winner_sign(),
            reason: plain(&public::text(&record.result.reason)),
            plies: record.moves.len(),
            played: record.played.clone(),
            cpu_us: facts.activity.map(|activity| activity.cpu_us),
            longest_chain: facts.activity[0].longest_chain.max(facts.activity[1].longest_chain),
            deficit: facts.deficit,
        }
    }

    pub fn winner(&self) -> Option<&str> {
        Some(&self.bots[Player::try_from(self.winner).ok()?.index()])
    }

    pub fn loser(&self) -> Option<&str> {
        Some(&self.bots[Player::try_from(self.winner).ok()?.opponent().index()])
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[default]
    Waiting,
    Building,
    Qualifying,
    Qualified,
    Failed,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["waiting", "building", "qualifying", "qualified", "failed"][self as usize]
    }

    pub fn is_settled(self) -> bool {
        matches!(self, Self::Qualified | Self::Failed)
    }
}

/// How one entry or upload has fared.
#[derive(Clone, Default, Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SubmissionState {
    /// When it came, by RFC 3339.
    pub time: String,
    pub status: Status,
    /// Why it failed.
    pub why: String,
    /// The id of a qualifying game that it did not win.
    pub lost_game: Option<String>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Participant {
    pub name: String,
    /// What plays for it, or would. Logs alone do not tell.
    pub entry: Option<SubmissionState>,
    /// Its latest upload, unless that has become the entry.
    pub upload: Option<SubmissionState>,
    /// Places in [`Snapshot::games`].
    #[serde(skip)]
    pub games: Vec<usize>,
    /// For each of its standings, the place in [`Snapshot::groups`] and the place in that group.
    #[serde(skip)]
    pub standings: Vec<(usize, usize)>,
}

impl Participant {
    pub fn state(&self) -> Option<&SubmissionState> {
        self.entry.as_ref().or(self.upload.as_ref())
    }
}

/// How far a competition has come.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CompetitionState {
    /// The game and the clock, in words.
    pub conditions: String,
    /// What an entry must do to get in, in words.
    pub qualifying: String,
    pub played: u64,
    pub planned: u64,
    pub close: Option<String>,
    pub closed: bool,
    #[serde(rename = "final")]
    pub is_final: bool,
    pub uploads: bool,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Records {
    pub longest_games: Vec<GameSummary>,
    pub longest_chains: Vec<GameSummary>,
    pub best_comebacks: Vec<GameSummary>,
    pub least_cpu_a_win: Vec<Thrift>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Thrift {
    pub name: String,
    pub wins: u64,
    /// In all of its games.
    pub cpu_us: u64,
}

#[derive(Default)]
pub struct Snapshot {
    pub groups: Vec<Standings>,
    /// Those that count, the latest first.
    pub games: Vec<Arc<GameSummary>>,
    /// By the slug of the name.
    pub participants: BTreeMap<String, Participant>,
    pub records: Records,
    /// `None` for a site that is made from logs.
    pub competition: Option<CompetitionState>,
}

impl Snapshot {
    /// Whoever is in a game takes part, whether `known` or not.
    pub fn new(
        groups: Vec<Standings>,
        games: Vec<Arc<GameSummary>>,
        known: Vec<Participant>,
        competition: Option<CompetitionState>,
    ) -> Self {
        let mut tallies: HashMap<&str, (Vec<usize>, u64, u64)> = HashMap::new();
        for (place, game) in games.iter().enumerate() {
            for (side, sign) in [(0, 1), (1, -1)] {
                let (places, wins, cpu_us) = tallies.entry(&game.bots[side]).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
                *wins += u64::from(game.winner == sign);
                *cpu_us = cpu_us.saturating_add(game.cpu_us[side]);
            }
        }
        let mut participants: BTreeMap<_, _> =
            known.into_iter().map(|known| (slug(&known.name), known)).collect();
        let mut thrifty = Vec::new();
        for (name, (places, wins, cpu_us)) in tallies {
            let participant = participants.entry(slug(name)).or_default();
            (participant.name, participant.games) = (name.into(), places);
            thrifty.extend((wins > 0 && cpu_us > 0).then(|| Thrift { name: name.into(), wins, cpu_us }));
        }
        for (number, group) in groups.iter().enumerate() {
            for (place, standing) in group.standings.iter().enumerate() {
                participants
                    .entry(slug(&standing.bot.name))
                    .and_modify(|one| one.standings.push((number, place)));
            }
        }
        thrifty.sort_by_cached_key(|bot| (bot.cpu_us / bot.wins, bot.name.clone()));
        thrifty.truncate(RECORDS);
        let records = Records {
            longest_games: best(&games, |game| game.plies),
            longest_chains: best(&games, |game| game.longest_chain as usize),
            best_comebacks: best(&games, |game| game.deficit as usize),
            least_cpu_a_win: thrifty,
        };
        Self { groups, games, participants, records, competition }
    }

    pub fn standings_of(&self, one: &Participant) -> impl Iterator<Item = (&Standings, &Standing)> {
        one.standings
            .iter()
            .map(|&(group, place)| (&self.groups[group], &self.groups[group].standings[place]))
    }
}

/// The games with the highest figures above 0. Among equals, the first to reach it holds a record.
fn best(games: &[Arc<GameSummary>], figure: impl Fn(&GameSummary) -> usize) -> Vec<GameSummary> {
    let mut best: Vec<_> = games.iter().rev().filter(|game| figure(game) > 0).collect();
    best.sort_by_cached_key(|game| Reverse(figure(game)));
    best.into_iter().take(RECORDS).map(|game| GameSummary::clone(game)).collect()
}
