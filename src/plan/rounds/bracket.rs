//! The rounds of a Swiss or a knockout, as people are shown them and as `--json` prints them.

use serde::{Deserialize, Serialize};

use super::{knockout, swiss};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Swiss,
    Knockout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Bracket {
    pub format: Format,
    /// The names, in the order of their seeds.
    pub entrants: Vec<String>,
    /// How many rounds there are in the end.
    pub total_rounds: usize,
    /// The finished rounds, and then the one that is being played.
    pub rounds: Vec<Round>,
    pub finished: bool,
    /// As they stand after the finished rounds, the best first.
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Round {
    pub finished: bool,
    /// In a knockout, the winners of each two neighbours meet in the next round.
    pub ties: Vec<Tie>,
}

/// The games of two bots in one round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tie {
    /// Two, or one in a bye. In a knockout there are none if all who could have come have failed.
    pub sides: Vec<Side>,
    pub bye: bool,
    /// There is none before the tie is over, in a level tie of a Swiss, and if both bots failed.
    pub winner: Option<String>,
    /// There is none before the tie is over, and in a bye.
    pub decided_by: Option<Decider>,
    /// The ids of its finished games, in order.
    pub games: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Side {
    pub name: String,
    /// Counted from 1.
    pub seed: usize,
    /// 1 for each win and ½ for each draw. In a game that is ranked by score, the sum of its scores.
    pub points: f64,
    /// Whether it could not play this tie, and so left the tournament.
    pub failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Decider {
    Points,
    /// The points were level, and further games were played.
    ExtraGames,
    /// The points were level after those too, and the better seed went on.
    Seeding,
    /// A bot failed.
    Walkover,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Place {
    /// Bots that leave a knockout in the same round share a place.
    pub place: usize,
    pub name: String,
    pub seed: usize,
    pub failed: bool,
    /// Only in a Swiss.
    #[serde(flatten)]
    pub swiss: Option<SwissScore>,
}

/// What places in a Swiss go by, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SwissScore {
    /// 1 for each tie that it won and for a bye, and ½ for each level tie.
    pub points: f64,
    /// The sum of its opponents' points.
    pub buchholz: f64,
    /// The points of the opponents that it beat, and half of those that it was level with.
    pub sonneborn_berger: f64,
}

impl Bracket {
    /// With its first round paired.
    pub(super) fn new(format: Format, entrants: Vec<String>, total_rounds: usize) -> Self {
        let (rounds, places) = Default::default();
        let mut bracket = Self { format, entrants, total_rounds, rounds, finished: false, places };
        bracket.pair_next_round();
        bracket
    }

    pub fn finished_rounds(&self) -> usize {
        self.rounds.iter().filter(|round| round.finished).count()
    }

    /// The bracket as it was when so many rounds were finished: with the pairings of the next round, and
    /// without any later result.
    pub fn after(&self, rounds: usize) -> Self {
        let rounds = self.rounds[..rounds.min(self.finished_rounds())].to_vec();
        let mut bracket = Self { rounds, entrants: self.entrants.clone(), places: Vec::new(), ..*self };
        bracket.pair_next_round();
        bracket
    }

    /// The winner of the whole, once it is over.
    pub fn champion(&self) -> Option<&str> {
        let first = self.places.first().filter(|first| self.finished && !first.failed);
        first.map(|first| first.name.as_str())
    }

    /// Brings the places up to date, and adds a round if one is left. All its rounds must be finished.
    pub(super) fn pair_next_round(&mut self) {
        self.places = match self.format {
            Format::Swiss => swiss::places(self),
            Format::Knockout => knockout::places(self),
        };
        self.finished = self.rounds.len() >= self.total_rounds;
        if self.finished {
            return;
        }
        let pairings = match self.format {
            Format::Swiss => swiss::pairings(self),
            Format::Knockout => knockout::pairings(self),
        };
        let ties = pairings.into_iter().map(|seeds| self.tie(seeds)).collect();
        self.rounds.push(Round { finished: false, ties });
    }

    fn tie(&self, seeds: Vec<usize>) -> Tie {
        let side =
            |seed: usize| Side { name: self.entrants[seed - 1].clone(), seed, points: 0.0, failed: false };
        let sides: Vec<Side> = seeds.into_iter().map(side).collect();
        let bye = sides.len() == 1;
        Tie { winner: bye.then(|| sides[0].name.clone()), sides, bye, decided_by: None, games: Vec::new() }
    }

    pub(super) fn ties(&self) -> impl Iterator<Item = &Tie> {
        self.rounds.iter().flat_map(|round| &round.ties)
    }

    /// A place for each seed, in that order, and not yet numbered.
    pub(super) fn blank_places(&self) -> Vec<Place> {
        let place = |(name, seed): (&String, usize)| Place {
            place: 0,
            name: name.clone(),
            seed,
            failed: false,
            swiss: None,
        };
        let mut places: Vec<Place> = self.entrants.iter().zip(1..).map(place).collect();
        for side in self.ties().flat_map(|tie| &tie.sides) {
            places[side.seed - 1].failed |= side.failed;
        }
        places
    }
}

impl Tie {
    pub fn is_won_by(&self, side: &Side) -> bool {
        self.winner.as_ref() == Some(&side.name)
    }
}
