//! What games must share to be compared.

use serde::{Serialize, Serializer};

use crate::game::{Limits, RankBy};
use crate::json;
use crate::log::Record;
use crate::own::Options;
use crate::settings::Setup;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Conditions {
    pub game: String,
    /// Both are 0 in a game without a board.
    pub rows: usize,
    pub cols: usize,
    pub clock: Option<Limits>,
    #[serde(flatten)]
    pub own: Option<OwnConditions>,
}

/// What a user's game adds to them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OwnConditions {
    pub game_digest: String,
    /// As JSON, in the one spelling of [`json::normalised`].
    #[serde(serialize_with = "as_object")]
    #[cfg_attr(test, schemars(with = "Options"))]
    options: String,
    pub seats: usize,
    pub rank_by: RankBy,
    /// Whether other games are of another version, so that people must be told the digest.
    #[serde(skip)]
    pub has_namesake: bool,
}

fn parsed(options: &str) -> Options {
    serde_json::from_str(options).unwrap_or_default()
}

fn as_object<S: Serializer>(options: &str, serializer: S) -> Result<S::Ok, S::Error> {
    parsed(options).serialize(serializer)
}

impl OwnConditions {
    fn new(digest: &str, options: &Options, seats: usize, rank_by: RankBy) -> Self {
        let options = json::normalised(options.clone().into()).to_string();
        Self { game_digest: digest.into(), options, seats, rank_by, has_namesake: false }
    }

    pub fn options(&self) -> Options {
        parsed(&self.options)
    }
}

impl Conditions {
    pub fn of(record: &Record) -> Self {
        let own = record.own.as_ref();
        let own =
            own.map(|own| OwnConditions::new(&own.digest, &own.options, record.bots.len(), own.ranking.by));
        Self { game: record.game.clone(), rows: record.rows, cols: record.cols, clock: record.clock, own }
    }

    pub fn planned(setup: &Setup) -> Self {
        let (size, rank_by) = (setup.start.size(), setup.ranking().by);
        let own = setup
            .own()
            .map(|own| OwnConditions::new(&own.digest, &own.request.options, setup.seats(), rank_by));
        Self {
            game: setup.game.name().into(),
            rows: size.rows,
            cols: size.cols,
            clock: Some(setup.limits),
            own,
        }
    }

    pub fn has_board(&self) -> bool {
        self.rows > 0
    }

    pub fn seats(&self) -> usize {
        self.own.as_ref().map_or(2, |own| own.seats)
    }

    pub fn rank_by(&self) -> RankBy {
        self.own.as_ref().map(|own| own.rank_by).unwrap_or_default()
    }

    /// Whether both are of one user's game, at different versions.
    pub(super) fn is_other_version(&self, other: &Self) -> bool {
        let digests = self.own.as_ref().zip(other.own.as_ref());
        self.game == other.game && digests.is_some_and(|(one, other)| one.game_digest != other.game_digest)
    }
}
