//! What is stored of the final: who is in it, its seed, its rounds, and how many of them are revealed.

use std::collections::HashSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::config::FinalRules;
use super::folder::{self, Folder};
use crate::error::{Context, Result};
use crate::log::Record;
use crate::plan::{Bracket, Tie, Version};

const FILE: &str = "state/final.json";

/// What a final is drawn for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Occasion {
    pub close: String,
    /// A hash of the game and the clock.
    pub run: String,
    pub rules: FinalRules,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Draw {
    pub occasion: Occasion,
    pub seed: u64,
    /// A hash of all versions that were in the competition.
    pub field: String,
    /// The name and the digest of each, the best first.
    pub finalists: Vec<(String, String)>,
    /// Known once all its games are played.
    pub outcome: Option<Outcome>,
    pub revealed: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// The ids of each round's games.
    pub rounds: Vec<Vec<String>>,
    /// Only in a knockout.
    pub bracket: Option<Bracket>,
}

impl Draw {
    pub fn load(folder: &Folder) -> Result<Option<Self>> {
        folder.join(FILE).exists().then(|| folder::load(&folder.join(FILE))).transpose()
    }

    pub fn store(&self, folder: &Folder) -> Result<()> {
        folder::store(&folder.join(FILE), self)
    }

    /// Keeps a final that no longer stands, since a slip in the settings may be all that has ended it.
    pub fn put_aside(&self, folder: &Folder) -> Result<()> {
        let aside = folder.join(format!("state/final-{}.json", self.seed));
        std::fs::rename(folder.join(FILE), aside).system("cannot put the earlier final aside")
    }

    /// Those that [`Draw::put_aside`] has kept.
    pub fn earlier(folder: &Folder) -> Result<Vec<Self>> {
        let is_draw = |file: &PathBuf| {
            file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"final-"))
        };
        folder::list(&folder.join("state"))?
            .into_iter()
            .filter(is_draw)
            .map(|file| folder::load(&file))
            .collect()
    }

    /// A change of the field ends a final. But once a round is revealed, only the loss of a finalist does, or a
    /// change for which the close was moved.
    pub fn stands(&self, occasion: &Occasion, field: &str, versions: &HashSet<Version>) -> bool {
        let is_in =
            |(name, digest): &(String, String)| versions.contains(&Version::new(name, Some(digest), None));
        let is_under_way = self.revealed > 0 && self.occasion.close == occasion.close;
        (&self.occasion.run, self.occasion.rules) == (&occasion.run, occasion.rules)
            && self.finalists.iter().all(is_in)
            && (is_under_way || self.field == field)
    }

    /// There are none until all games are played.
    pub fn rounds(&self) -> &[Vec<String>] {
        self.outcome.as_ref().map_or(&[], |outcome| &outcome.rounds)
    }

    /// The round of a round robin that a game belongs to. With two seats, each finalist has at most one opponent
    /// in a round, by the circle method. Otherwise a round has one set of each line-up.
    pub fn round_of(&self, record: &Record) -> usize {
        let seed = |seat| self.finalists.iter().position(|(name, _)| name == record.name(seat)).unwrap_or(0);
        if record.bots.len() != 2 {
            return record.index.unwrap_or(0) as usize / record.bots.len();
        }
        let (better, worse) = (seed(0).min(seed(1)), seed(0).max(seed(1)));
        let rounds = self.finalists.len().next_multiple_of(2) - 1;
        let round = if worse == rounds { 2 * better } else { better + worse } % rounds;
        // The two best seeds would meet in round 1, and are kept for the last.
        (round + 2 * rounds - 2) % rounds
    }
}

impl Outcome {
    pub fn of_knockout(bracket: Bracket) -> Self {
        let games = |ties: &[Tie]| ties.iter().flat_map(|tie| tie.games.clone()).collect();
        Self {
            rounds: bracket.rounds.iter().map(|round| games(&round.ties)).collect(),
            bracket: Some(bracket),
        }
    }
}
