//! A snapshot as pages and as JSON. The templates escape every value but the HTML that other templates made.

mod chart;
mod finals;
mod games;
pub mod json;
mod lists;
mod markdown;
mod standings;
mod start;
mod table;

use std::collections::HashSet;

use askama::Template;
use table::{Cell, cell};

use super::competition::upload::{LONGEST_DISPLAY_NAME, MAX_ARCHIVE, MAX_SOURCE, UNPACKED};
use super::competition::{Primer, Watched};
use super::filter::Filter;
use super::route::{self, Page};
use super::snapshot::{CompetitionState, Snapshot};
use crate::error::{Error, Result};
use crate::log::seat_name;
use crate::program::{clutter, source_extensions};
use crate::view::page;
use crate::view::replay::Replay;

/// The rows of a long list that one page has.
const ROWS: usize = 50;

pub struct Pages<'a> {
    snapshot: &'a Snapshot,
    root: String,
    filter: Filter,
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

/// A title, and where the competition stands.
#[derive(Template)]
#[template(path = "heading.html")]
struct Heading<'a> {
    title: &'a str,
    competition: Option<&'a CompetitionState>,
}

#[derive(Template)]
#[template(path = "game.html")]
struct GamePage<'a> {
    root: &'a str,
    data: String,
    entrants: Vec<Cell>,
    gif: Option<String>,
    /// The route that has what only the holder of a token may see of this game.
    private: Option<String>,
}

#[derive(Template)]
#[template(path = "live.html")]
struct Live<'a> {
    games: Vec<(&'a Watched, String)>,
}

#[derive(Template)]
#[template(path = "private.html")]
struct Private<'a> {
    /// The entrant whose page it is on. Without one, it takes uploads.
    name: Option<&'a str>,
    competition: &'a CompetitionState,
    seats: Vec<String>,
    has_opening: bool,
    /// For the script that packs a project.
    packing: String,
}

#[derive(Template)]
#[template(path = "play.html")]
struct Lobby {
    seats: Vec<String>,
}

#[derive(Template)]
#[template(path = "organiser.html")]
struct Organiser;

#[derive(Template)]
#[template(path = "projector.html")]
struct Projector;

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
        Self { snapshot, root: route::root(path), filter: Filter::default() }
    }

    pub fn filtered(self, filter: &Filter) -> Self {
        Self { filter: filter.clone(), ..self }
    }

    fn competition(&self) -> Option<&'a CompetitionState> {
        self.snapshot.competition.as_ref()
    }

    /// A name, which leads to its page if it has one.
    fn entrant(&self, name: &str) -> Cell {
        self.snapshot
            .participant(name)
            .map_or_else(|| cell(name), |one| cell(one.shown_name()).to(one.page()))
    }

    /// `None` for a page that the snapshot does not have.
    pub fn html(&self, page: &Page) -> Result<Option<String>> {
        let served = self.competition().zip(self.snapshot.primer.as_deref());
        let (title, still) = match (page, served) {
            (Page::Start, Some((competition, primer))) => ("Get started", start::page(competition, primer)?),
            (Page::Upload, Some((competition, primer))) => ("Your bot", private(None, competition, primer)?),
            (Page::Organiser, Some(_)) => ("Organiser", render(&Organiser)?),
            (Page::Play, Some((_, primer))) => {
                return self
                    .layout("Play", Some(page), "", &render(&Lobby { seats: seats(primer) })?)
                    .map(Some);
            }
            (Page::Projector, Some(_)) => {
                return self.layout("The final", None, "", &render(&Projector)?).map(Some);
            }
            (&Page::Final(rounds), _) => {
                return self
                    .final_page(rounds)?
                    .map(|fresh| self.layout("The final", Some(page), &fresh, ""))
                    .transpose();
            }
            _ => return self.list_page(page),
        };
        self.layout(title, Some(page), &self.heading(title)?, &still).map(Some)
    }

    fn heading(&self, title: &str) -> Result<String> {
        render(&Heading { title, competition: self.competition() })
    }

    fn list_page(&self, page: &Page) -> Result<Option<String>> {
        let Some(lists) = self.lists(page) else { return Ok(None) };
        let served = self.competition().zip(self.snapshot.primer.as_deref());
        let still = match (served, lists.participant) {
            (Some((competition, primer)), Some(one)) if competition.uploads && !one.house => {
                private(Some(&one.name), competition, primer)?
            }
            _ => String::new(),
        };
        self.layout(lists.title, Some(page), &render(&lists)?, &still).map(Some)
    }

    pub fn game(&self, game: &Watched, has_gif: bool) -> Result<String> {
        let gif = has_gif.then(|| route::gif_path(&game.id));
        let private = self.competition().map(|_| format!("me/games/{}", game.id));
        self.replay_page(game, Page::Games(1), gif, private)
    }

    pub fn practice(&self, game: &Watched) -> Result<String> {
        self.replay_page(game, Page::Upload, None, Some(format!("me/practice/{}", game.id)))
    }

    fn replay_page(
        &self,
        game: &Watched,
        tab: Page,
        gif: Option<String>,
        private: Option<String>,
    ) -> Result<String> {
        let mut listed = HashSet::new();
        let entrants = game.bots.iter().filter(|&name| listed.insert(name)).map(|name| self.entrant(name));
        let entrants = entrants.filter(|entrant| entrant.link.is_some()).collect();
        let page = GamePage { root: &self.root, data: page::data(&game.replay)?, entrants, gif, private };
        self.layout(&game.replay.names().join(" vs "), Some(&tab), "", &render(&page)?)
    }

    pub fn live(&self, games: &[Watched]) -> Result<String> {
        let games = games.iter().map(|game| Ok((game, page::data(&game.replay)?))).collect::<Result<_>>()?;
        self.layout(
            "Now playing",
            Some(&Page::Live),
            &self.heading("Now playing")?,
            &render(&Live { games })?,
        )
    }

    pub fn not_found(&self) -> Result<String> {
        self.layout("Not found", None, "", "<h1 id=\"not-found\">There is no such page</h1>")
    }

    fn layout(&self, title: &str, page: Option<&Page>, fresh: &str, still: &str) -> Result<String> {
        let competition = self.competition();
        let (is_served, has_uploads) =
            (competition.is_some(), competition.is_some_and(|state| state.uploads));
        let tabs = [
            (is_served, "Get started", Page::Start),
            (true, "Standings", Page::Standings(1)),
            (true, "Cross table", Page::Cross(1)),
            (true, "Games", Page::Games(1)),
            (true, "Records", Page::Records),
            (is_served, "Live", Page::Live),
            (competition.is_some_and(|state| state.final_rules.is_some()), "Final", Page::Final(None)),
            (is_served, "Play", Page::Play),
            (has_uploads, "Your bot", Page::Upload),
        ];
        let is_open = |tab: &Page| page.map(std::mem::discriminant) == Some(std::mem::discriminant(tab));
        let tabs = tabs
            .iter()
            .filter(|(is_shown, ..)| *is_shown)
            .map(|(_, name, tab)| (*name, tab.path(), is_open(tab)));
        render(&Layout { root: &self.root, title, tabs: tabs.collect(), competition, fresh, still })
    }
}

fn seats(primer: &Primer) -> Vec<String> {
    (0..primer.setup.seats()).map(|seat| seat_name(primer.setup.has_board(), seat)).collect()
}

fn private(name: Option<&str>, competition: &CompetitionState, primer: &Primer) -> Result<String> {
    let packing = serde_json::json!({
        "extensions": source_extensions(),
        "sourceBytes": MAX_SOURCE,
        "archiveBytes": MAX_ARCHIVE,
        "files": UNPACKED.files,
        "bytes": UNPACKED.bytes,
        "clutter": clutter::NAMES,
        // Cargo and other tools mark their output so, and the server builds the bot anyway.
        "clutterMarks": [clutter::ENVIRONMENT_MARK, "CACHEDIR.TAG"],
    });
    render(&Private {
        name,
        competition,
        seats: seats(primer),
        has_opening: primer.setup.opening_plies > 0 || primer.setup.book.is_some(),
        packing: packing.to_string(),
    })
}
