//! All that is public about the site at one moment. No type here has a place for a seed, a path or stderr.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

use super::competition::Primer;
use super::competition::config::{FinalFormat, FinalRules, ScheduleKind};
use super::route::{Page, lower_case_slug, slug};
use super::summary::GameSummary;
use crate::log::Record;
use crate::plan::Bracket;
use crate::stats::{Standing, Standings};

/// The length of each list of records.
const RECORDS: usize = 10;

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

#[derive(Clone, Copy, Serialize, serde::Deserialize)]
pub struct RatingAt {
    /// In milliseconds since 1970.
    pub time: u64,
    /// Elo, or the mean score in a game that is ranked by score.
    pub rating: f64,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Participant {
    pub name: String,
    /// What pages call it, if it has chosen a name.
    pub display_name: Option<String>,
    /// Whether it is one of the organiser's bots. Their `rank` in the standings is 0.
    pub house: bool,
    /// What stands for it in an address.
    #[serde(skip)]
    pub slug: String,
    #[serde(skip)]
    pub history: Arc<[RatingAt]>,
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
    pub fn of_the_house(name: &str) -> Self {
        Self { name: name.into(), house: true, ..Self::default() }
    }

    pub fn shown_name(&self) -> &str {
        self.display_name.as_deref().unwrap_or(&self.name)
    }

    pub fn page(&self) -> Page {
        Page::Entrant(self.slug.clone(), 1)
    }

    pub fn state(&self) -> Option<&SubmissionState> {
        self.entry.as_ref().or(self.upload.as_ref())
    }
}

/// How far a competition has come.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CompetitionState {
    pub title: Option<String>,
    /// In Markdown.
    pub announcement: Option<String>,
    /// The game and the clock, in words.
    pub conditions: String,
    /// What a user's game tells its players, in Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<String>,
    /// What an entry must do to get in, in words.
    pub qualifying: String,
    /// `round-robin` or `ladder`.
    pub schedule: ScheduleKind,
    pub played: u64,
    pub planned: u64,
    /// The planned games that have no result, because the program of a user's game failed in them.
    pub set_aside: u64,
    pub close: Option<String>,
    pub closed: bool,
    /// Whether the organiser has paused the games.
    pub paused: bool,
    /// Whether the standings are final.
    #[serde(rename = "final")]
    pub is_final: bool,
    pub uploads: bool,
    #[serde(skip)]
    pub final_rules: Option<FinalRules>,
    /// Of the roster from which all this was made.
    #[serde(skip)]
    pub revision: u64,
}

/// The final, as far as the organiser has revealed it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Final {
    pub format: FinalFormat,
    /// The best first.
    pub finalists: Vec<String>,
    /// Known once all its games are played.
    pub total_rounds: Option<usize>,
    pub rounds: Vec<FinalRound>,
    /// Only in a knockout.
    pub bracket: Option<Bracket>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FinalRound {
    pub games: Vec<GameSummary>,
    /// Only in a round robin: from the games of this round and all before it.
    pub standings: Option<Standings>,
}

impl Final {
    /// Known once all rounds are revealed.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        let last = self.rounds.last().filter(|_| self.total_rounds == Some(self.rounds.len()))?;
        match (&self.bracket, &last.standings) {
            (Some(bracket), _) => bracket.places.iter().find(|one| one.name == name).map(|one| one.place),
            (None, table) => {
                table.as_ref()?.standings.iter().find(|one| one.bot.name == name).map(|one| one.rank)
            }
        }
    }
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
    /// No other snapshot has it.
    pub number: u64,
    pub groups: Vec<Standings>,
    /// Those that count, the latest first.
    pub games: Vec<Arc<GameSummary>>,
    /// By their slugs.
    pub participants: BTreeMap<String, Participant>,
    /// By name.
    slugs: HashMap<String, String>,
    pub records: Records,
    /// Both are `None` for a site that is made from logs.
    pub competition: Option<CompetitionState>,
    pub primer: Option<Arc<Primer>>,
    /// `None` until the final is drawn.
    pub finals: Option<Arc<Final>>,
}

impl Snapshot {
    /// Whoever is in a game takes part, whether `known` or not.
    pub fn new(
        mut groups: Vec<Standings>,
        games: Vec<Arc<GameSummary>>,
        known: Vec<Participant>,
        served: Option<(CompetitionState, Arc<Primer>)>,
    ) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        leave_house_unranked(&mut groups, &known);
        let mut tallies: HashMap<&str, (Vec<usize>, u64, u64)> = HashMap::new();
        for (place, game) in games.iter().enumerate() {
            for (seat, name) in game.bots.iter().enumerate() {
                let (places, wins, cpu_us) = tallies.entry(name).or_default();
                places.extend((places.last() != Some(&place)).then_some(place));
                *wins += u64::from(game.is_won_by(seat));
                *cpu_us = cpu_us.saturating_add(game.cpu_us[seat]);
            }
        }
        let mut by_name: BTreeMap<_, _> =
            known.into_iter().map(|known| (known.name.clone(), known)).collect();
        let mut thrifty = Vec::new();
        for (name, (places, wins, cpu_us)) in tallies {
            let participant = by_name.entry(name.into()).or_default();
            (participant.name, participant.games) = (name.into(), places);
            thrifty.extend((wins > 0 && cpu_us > 0).then(|| Thrift { name: name.into(), wins, cpu_us }));
        }
        for (number, group) in groups.iter().enumerate() {
            for (place, standing) in group.standings.iter().enumerate() {
                by_name
                    .get_mut(&standing.bot.name)
                    .into_iter()
                    .for_each(|one| one.standings.push((number, place)));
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
        let participants = by_slug(by_name.into_values(), served.is_some());
        let slugs = participants.values().map(|one| (one.name.clone(), one.slug.clone())).collect();
        let ((competition, primer), number) = (served.unzip(), MADE.fetch_add(1, Ordering::Relaxed));
        Self { number, groups, games, participants, slugs, records, competition, primer, finals: None }
    }

    pub fn participant(&self, name: &str) -> Option<&Participant> {
        self.participants.get(self.slugs.get(name)?)
    }

    pub fn display_name<'a>(&'a self, name: &'a str) -> &'a str {
        self.participant(name).map_or(name, Participant::shown_name)
    }

    /// Gives a record's bots the names that pages show.
    pub fn display(&self, record: &mut Record) {
        record.bots.iter_mut().for_each(|bot| bot.name = self.display_name(&bot.name).into());
    }

    pub fn standings_of(&self, one: &Participant) -> impl Iterator<Item = (&Standings, &Standing)> {
        one.standings
            .iter()
            .map(|&(group, place)| (&self.groups[group], &self.groups[group].standings[place]))
    }
}

/// Unless the site `is_served`, slugs are the names of folders, and the disk may ignore case.
fn by_slug(
    all: impl DoubleEndedIterator<Item = Participant>,
    is_served: bool,
) -> BTreeMap<String, Participant> {
    let mut taken = HashSet::new();
    // From the end, so that a name in lower case comes before its namesakes, and keeps its slug.
    let with_slug = all.rev().map(|one| {
        let is_free = is_served || taken.insert(slug(&one.name).to_lowercase());
        let slug = if is_free { slug(&one.name) } else { lower_case_slug(&one.name) };
        (slug.clone(), Participant { slug, ..one })
    });
    with_slug.collect()
}

/// Gives the house bots rank 0, and moves the others up.
pub fn leave_house_unranked(groups: &mut [Standings], known: &[Participant]) {
    let house: HashSet<_> = known.iter().filter(|one| one.house).map(|one| &one.name).collect();
    let components =
        groups.iter_mut().flat_map(|group| group.standings.chunk_by_mut(|a, b| a.component == b.component));
    for rivals in components {
        let house_ranks: Vec<_> =
            rivals.iter().filter(|bot| house.contains(&bot.bot.name)).map(|bot| bot.rank).collect();
        for bot in rivals {
            let above = house_ranks.iter().filter(|&&rank| rank < bot.rank).count();
            bot.rank = if house.contains(&bot.bot.name) { 0 } else { bot.rank - above };
        }
    }
}

/// The `count` games with the least keys, in order. A key is made from a game's place and the game.
pub fn least<'a, K: Ord>(
    games: &'a [Arc<GameSummary>],
    count: usize,
    key: impl Fn(usize, &'a GameSummary) -> K,
) -> impl Iterator<Item = &'a GameSummary> {
    let mut kept = BinaryHeap::new();
    for (place, game) in games.iter().enumerate() {
        let candidate = (key(place, game), place);
        if kept.len() < count {
            kept.push(candidate);
        } else if let Some(mut worst) = kept.peek_mut().filter(|worst| candidate < **worst) {
            *worst = candidate;
        }
    }
    kept.into_sorted_vec().into_iter().map(|(_, place)| &*games[place])
}

/// The games with the highest figures above 0. Among equals, the first to reach it holds a record.
fn best(games: &[Arc<GameSummary>], figure: impl Fn(&GameSummary) -> usize) -> Vec<GameSummary> {
    let best = least(games, RECORDS, |place, game| Reverse((figure(game), place)));
    best.filter(|game| figure(game) > 0).cloned().collect()
}
