//! From the end of a game and its forfeits to a verdict.

use serde::{Deserialize, Serialize};

use super::{Forfeit, Verdict, reason};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RankBy {
    #[default]
    Place,
    /// The amount matters, as in poker.
    Score,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ranking {
    pub by: RankBy,
    /// A game that is ranked by score has one.
    pub min_score: Option<f64>,
}

/// Why a game stops.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Rules {
        scores: Vec<f64>,
        detail: String,
    },
    PlyLimit(usize),
    /// So many seats are out that the rest of the game would change nothing.
    Forfeits,
}

impl Ranking {
    /// Whether a game ends now that `out` of its seats have forfeited or resigned.
    pub fn is_decided(self, seats: usize, out: usize) -> bool {
        match self.by {
            RankBy::Place => out > 0 && out + 1 >= seats,
            RankBy::Score => out == seats,
        }
    }

    /// `out` has the seats that forfeited or resigned, in the order of their plies. They come last, and level.
    pub fn verdict(self, seats: usize, ending: Ending, out: Vec<Forfeit>) -> Verdict {
        let floor = self.min_score.filter(|_| self.by == RankBy::Score);
        let (mut scores, cause, detail) = match ending {
            Ending::Rules { scores, detail } => (Some(scores), None, detail),
            Ending::PlyLimit(plies) => (
                self.min_score.map(|least| vec![least; seats]),
                Some(reason::PLY_LIMIT.into()),
                format!("The limit of {plies} plies was reached."),
            ),
            Ending::Forfeits => {
                let last_ply = out.last().and_then(|last| last.ply);
                let decisive = out.iter().find(|forfeit| forfeit.ply == last_ply);
                let (cause, detail) = decisive.map(|one| (one.reason.clone(), one.detail.clone())).unzip();
                (floor.map(|least| vec![least; seats]), cause, detail.unwrap_or_default())
            }
        };
        if let (Some(scores), Some(least)) = (&mut scores, floor) {
            out.iter().for_each(|forfeit| scores[forfeit.seat] = least);
        }
        let merit = |seat: usize| match &scores {
            _ if out.iter().any(|forfeit| forfeit.seat == seat) => f64::NEG_INFINITY,
            Some(scores) => scores[seat],
            None => 0.0,
        };
        let place = |seat| 1 + (0..seats).filter(|&other| merit(other) > merit(seat)).count();
        let places: Vec<usize> = (0..seats).map(place).collect();
        let firsts = places.iter().filter(|&&place| place == 1).count();
        let reason = cause.unwrap_or_else(|| if firsts == 1 { reason::WON } else { reason::TIE }.into());
        let (forfeits, resignations) = out.into_iter().partition(|forfeit| reason::is_fault(&forfeit.reason));
        Verdict { scores, places, reason, detail, forfeits, resignations }
    }
}
