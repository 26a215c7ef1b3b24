//! A snapshot as pages and as JSON. The templates escape every value but the HTML that other templates made.

mod games;
pub mod json;
mod lists;
mod markdown;
mod table;

use std::collections::HashSet;

use askama::Template;
use table::Section;

use super::competition::MAX_UPLOAD;
use super::route::{self, Page};
use super::snapshot::{CompetitionState, Participant, Snapshot};
use crate::error::{Error, Result};
use crate::program::source_extensions;
use crate::view::page;
use crate::view::replay::Replay;

/// The rows of a long list that one page has.
const ROWS: usize = 50;

pub struct Pages<'a> {
    snapshot: &'a Snapshot,
    root: String,
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    root: &'a str,
    title: &'a str,
    /// The name of each, its path, and whether this page belongs to it.
    tabs: Vec<(&'static str, String, bool)>,
    competition: Option<&'a CompetitionState>,
    /// The part that is renewed while the page is open, and the part that stays.
    fresh: &'a str,
    still: &'a str,
}

#[derive(Template)]
#[template(path = "lists.html")]
struct Lists<'a> {
    root: &'a str,
    title: &'a str,
    /// Where a competition stands, on the pages that rank it.
    competition: Option<&'a CompetitionState>,
    participant: Option<&'a Participant>,
    /// A title and a figure each.
    figures: Vec<(String, Vec<(&'static str, String)>)>,
    sections: Vec<Section>,
    /// A label each, and a path unless it leads nowhere.
    pager: Vec<(String, Option<String>)>,
}

#[derive(Template)]
#[template(path = "game.html")]
struct GamePage<'a> {
    root: &'a str,
    data: String,
    entrants: Vec<(&'a str, String)>,
    gif: Option<String>,
}

#[derive(Template)]
#[template(path = "live.html")]
struct Live<'a> {
    competition: Option<&'a CompetitionState>,
    games: Vec<(&'a Replay, String)>,
}

#[derive(Template)]
#[template(path = "private.html")]
struct UploadPage<'a> {
    /// The entrant whose page it is on. Without one, it takes uploads.
    name: Option<&'a str>,
    competition: &'a CompetitionState,
    extensions: String,
    max_bytes: usize,
}

fn render(template: &impl Template) -> Result<String> {
    template.render().map_err(|error| Error::System(format!("cannot make a page: {error}")))
}

/// The part of a list of this length that a page has, if there is such a page. There always is a first.
fn part(length: usize, number: usize) -> Option<std::ops::Range<usize>> {
    let start = (number - 1).checked_mul(ROWS).filter(|&start| start < length.max(1))?;
    Some(start..length.min(start + ROWS))
}

impl<'a> Pages<'a> {
    /// For the page at this path.
    pub fn new(snapshot: &'a Snapshot, path: &str) -> Self {
        Self { snapshot, root: route::root(path) }
    }

    /// `None` for a page that the snapshot does not have.
    pub fn html(&self, page: &Page) -> Result<Option<String>> {
        if let (Page::Upload, Some(competition)) = (page, &self.snapshot.competition) {
            return self.layout("Your bot", Some(page), "", &private(None, competition)?).map(Some);
        }
        let Some(lists) = self.lists(page) else { return Ok(None) };
        let competition = self.snapshot.competition.as_ref().filter(|competition| competition.uploads);
        let still = lists
            .participant
            .zip(competition)
            .map(|(one, competition)| private(Some(&one.name), competition));
        let rules = lists.competition.and_then(|competition| competition.rules.as_deref());
        let rules = rules.filter(|_| *page == Page::Standings(1)).map(markdown::card);
        let still = still.transpose()?.or(rules).unwrap_or_default();
        self.layout(lists.title, Some(page), &render(&lists)?, &still).map(Some)
    }

    pub fn game(&self, replay: &Replay, has_gif: bool) -> Result<String> {
        let has_page = |name: &&String| self.snapshot.participants.contains_key(&route::slug(name));
        let mut listed = HashSet::new();
        let entrants = replay.names().iter().filter(has_page).filter(|&name| listed.insert(name));
        let entrants = entrants.map(|name| (name.as_str(), Page::entrant(name).path()));
        let gif = replay.id().filter(|_| has_gif).map(|id| route::gif_path(&route::slug(id)));
        let game =
            GamePage { root: &self.root, data: page::data(replay)?, entrants: entrants.collect(), gif };
        self.layout(&replay.names().join(" vs "), Some(&Page::Games(1)), "", &render(&game)?)
    }

    pub fn live(&self, replays: &'a [Replay]) -> Result<String> {
        let game = |replay: &'a Replay| Ok((replay, page::data(replay)?));
        let live = Live {
            competition: self.snapshot.competition.as_ref(),
            games: replays.iter().map(game).collect::<Result<_>>()?,
        };
        self.layout("Now playing", Some(&Page::Live), &render(&live)?, "")
    }

    pub fn not_found(&self) -> Result<String> {
        self.layout("Not found", None, "", "<h1>There is no such page</h1>")
    }

    fn layout(&self, title: &str, page: Option<&Page>, fresh: &str, still: &str) -> Result<String> {
        let competition = self.snapshot.competition.as_ref();
        let mut tabs = vec![
            ("Standings", Page::Standings(1)),
            ("Cross table", Page::Cross(1)),
            ("Games", Page::Games(1)),
            ("Records", Page::Records),
        ];
        tabs.extend(competition.map(|_| ("Live", Page::Live)));
        tabs.extend(
            competition.filter(|competition| competition.uploads).map(|_| ("Your bot", Page::Upload)),
        );
        let is_open = |tab: &Page| page.map(std::mem::discriminant) == Some(std::mem::discriminant(tab));
        let tabs = tabs.iter().map(|(name, tab)| (*name, tab.path(), is_open(tab))).collect();
        render(&Layout { root: &self.root, title, tabs, competition, fresh, still })
    }
}

fn private(name: Option<&str>, competition: &CompetitionState) -> Result<String> {
    render(&UploadPage { name, competition, extensions: source_extensions(), max_bytes: MAX_UPLOAD })
}
