//! All that is public about the site at one moment. No type here has a place for a seed, a path or stderr.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;

use super::route::slug;
use crate::game::Forfeit;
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
    /// 0 unless the game has two seats.
    pub winner: i8,
    /// Both by seat. Only a user's game has scores.
    pub places: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Vec<f64>>,
    /// The seats that forfeited or resigned.
    #[serde(skip)]
    pub out: Vec<Out>,
    pub reason: String,
    pub plies: usize,
    pub played: Option<String>,
    pub cpu_us: Vec<u64>,
    /// In waves.
    pub longest_chain: u32,
    /// The most cells by which the winner was behind.
    pub deficit: u32,
}

#[derive(Clone)]
pub struct Out {
    pub seat: usize,
    pub reason: String,
}

impl GameSummary {
    pub fn of(record: &Record, facts: &Facts) -> Self {
        let out = |out: &Forfeit| Out { seat: out.seat, reason: plain(&public::text(&out.reason)) };
        Self {
            id: record.id.clone().unwrap_or_default(),
            game: record.game.clone(),
            rows: record.rows,
            cols: record.cols,
            bots: record.names(),
            winner: record.result.winner_sign(),
            places: record.result.places.clone(),
            scores: record.own.as_ref().and(record.result.scores.clone()),
            out: record.result.out().into_iter().map(out).collect(),
            reason: plain(&public::text(&record.result.reason)),
            plies: record.plies(),
            played: record.played.clone(),
            cpu_us: facts.activity.iter().map(|activity| activity.cpu_us).collect(),
            longest_chain: facts.activity.iter().map(|activity| activity.longest_chain).max().unwrap_or(0),
            deficit: facts.deficit,
        }
    }

    pub fn has_board(&self) -> bool {
        self.rows > 0
    }

    /// Whether this seat did better than every other, of which there is at least one.
    pub fn is_won_by(&self, seat: usize) -> bool {
        self.places.len() > 1
            && self.places.iter().enumerate().all(|(other, &place)| (place == 1) == (other == seat))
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
    /// What a user's game tells its players, in Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    /// What an entry must do to get in, in words.
    pub qualifying: String,
    pub played: u64,
    pub planned: u64,
    /// The planned games that have no result, because the program of a user's game failed in them.
    pub set_aside: u64,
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
            for (seat, name) in game.bots.iter().enumerate() {
                let (places, wins, cpu_us) = tallies.entry(name).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
                *wins += u64::from(game.is_won_by(seat));
                *cpu_us = cpu_us.saturating_add(game.cpu_us[seat]);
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
