//! The JSON behind the pages that a snapshot has.

use serde::Serialize;

use super::{ROWS, part};
use crate::error::{Context, Result};
use crate::site::filter::Filter;
use crate::site::route::Page;
use crate::site::snapshot::{CompetitionState, Participant, Snapshot, Status};
use crate::site::summary::GameSummary;
use crate::stats::{Standing, Standings};
use crate::view::standings::Failed;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Overview<'a> {
    groups: &'a [Standings],
    failed: Vec<Failed<'a>>,
    entrants: Vec<&'a Participant>,
    competition: &'a Option<CompetitionState>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EntrantGames<'a> {
    #[serde(flatten)]
    games: Games<'a>,
    entrant: &'a Participant,
    standing: Option<&'a Standing>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Games<'a> {
    page: usize,
    pages: usize,
    games: Vec<&'a GameSummary>,
}

impl<'a> Games<'a> {
    /// `places` are in the snapshot's games.
    fn of(snapshot: &'a Snapshot, places: &[usize], page: usize) -> Option<Self> {
        let games = places[part(places.len(), page)?].iter().map(|&at| &*snapshot.games[at]).collect();
        Some(Self { page, pages: places.len().div_ceil(ROWS).max(1), games })
    }
}

/// `None` for a page that the snapshot does not have.
pub fn json(snapshot: &Snapshot, page: &Page, filter: &Filter) -> Result<Option<Vec<u8>>> {
    let written = || match page {
        Page::Standings(1) => {
            let failed = snapshot.participants.values().filter_map(|one| {
                let failed = one.state().filter(|state| state.status == Status::Failed)?;
                Some(Failed { name: &one.name, detail: &failed.why })
            });
            Some(serde_json::to_vec(&Overview {
                groups: &snapshot.groups,
                failed: failed.collect(),
                entrants: snapshot.participants.values().collect(),
                competition: &snapshot.competition,
            }))
        }
        &Page::Games(page) => {
            Some(serde_json::to_vec(&Games::of(snapshot, &filter.games(snapshot, None), page)?))
        }
        Page::Entrant(name, page) => {
            let one = snapshot.participants.get(name)?;
            let games = Games::of(snapshot, &filter.games(snapshot, Some(one)), *page)?;
            let standing = snapshot.standings_of(one).next().map(|(_, standing)| standing);
            Some(serde_json::to_vec(&EntrantGames { games, entrant: one, standing }))
        }
        Page::Records => Some(serde_json::to_vec(&snapshot.records)),
        Page::Final(None) => Some(serde_json::to_vec(snapshot.finals.as_ref()?)),
        _ => None,
    };
    written().transpose().system("cannot write JSON")
}
