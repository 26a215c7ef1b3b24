//! The JSON behind the pages that a snapshot has.

use serde::Serialize;
use serde_json::json;

use super::{ROWS, part};
use crate::error::{Context, Result};
use crate::site::route::Page;
use crate::site::snapshot::{Course, Participant, Snapshot, Status, Summary};
use crate::stats::Standings;

#[derive(Serialize)]
struct Overview<'a> {
    groups: &'a [Standings],
    failed: Vec<serde_json::Value>,
    entrants: Vec<&'a Participant>,
    competition: &'a Option<Course>,
}

#[derive(Serialize)]
struct Games<'a> {
    page: usize,
    pages: usize,
    games: Vec<&'a Summary>,
}

impl<'a> Games<'a> {
    fn of(length: usize, page: usize, game: impl Fn(usize) -> &'a Summary) -> Option<Self> {
        Some(Self {
            page,
            pages: length.div_ceil(ROWS).max(1),
            games: part(length, page)?.map(game).collect(),
        })
    }
}

/// `None` for a page that the snapshot does not have.
pub fn json(snapshot: &Snapshot, page: &Page) -> Result<Option<Vec<u8>>> {
    let written = || match page {
        Page::Standings(1) => {
            let failure = |one: &Participant| {
                let failed = one.progress().filter(|progress| progress.status == Status::Failed)?;
                Some(json!({"name": one.name, "detail": failed.why}))
            };
            Some(serde_json::to_vec(&Overview {
                groups: &snapshot.groups,
                failed: snapshot.participants.values().filter_map(failure).collect(),
                entrants: snapshot.participants.values().collect(),
                competition: &snapshot.course,
            }))
        }
        &Page::Games(page) => {
            Some(serde_json::to_vec(&Games::of(snapshot.games.len(), page, |at| &snapshot.games[at])?))
        }
        Page::Entrant(name, page) => {
            let one = snapshot.participants.get(name)?;
            let mut all = json!(Games::of(one.games.len(), *page, |at| &snapshot.games[one.games[at]])?);
            all["entrant"] = json!(one);
            all["standing"] = json!(snapshot.standings_of(one).next().map(|(_, standing)| standing));
            Some(serde_json::to_vec(&all))
        }
        Page::Records => Some(serde_json::to_vec(&snapshot.records)),
        _ => None,
    };
    written().transpose().system("cannot write JSON")
}
