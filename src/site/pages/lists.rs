//! The pages that are tables: standings, cross table, games, records and entrants.

use std::collections::BTreeMap;

use askama::Template;

use super::chart::Chart;
use super::standings::{Ranked, figures};
use super::table::{Section, cell};
use super::{Pages, ROWS, markdown, part};
use crate::site::filter::{Filter, RESULTS};
use crate::site::route::Page;
use crate::site::snapshot::{CompetitionState, Participant};
use crate::site::summary::GameSummary;
use crate::text::{count, micros};
use crate::view::standings::conditions;

#[derive(Template, Default)]
#[template(path = "lists.html")]
pub struct Lists<'a> {
    root: &'a str,
    pub title: &'a str,
    /// Where a competition stands, on the pages that rank it.
    competition: Option<&'a CompetitionState>,
    /// As HTML.
    announcement: Option<String>,
    pub participant: Option<&'a Participant>,
    /// A title and a figure each.
    figures: Vec<(String, Vec<(&'static str, String)>)>,
    chart: Option<Chart>,
    form: Option<Form<'a>>,
    sections: Vec<Section>,
    /// Whether to say how to enter, where there is nothing to list.
    invites: bool,
    /// A label each, and a path unless it leads nowhere.
    pager: Vec<(String, Option<String>)>,
}

impl Lists<'_> {
    /// Explains each term that this page uses and that a newcomer may not know.
    fn terms(&self) -> Vec<&'static str> {
        let columns = self.sections.iter().flat_map(|section| &section.head).map(|head| head.text.as_str());
        let figures = self.figures.iter().flat_map(|(_, figures)| figures).map(|&(name, _)| name);
        let labels: Vec<_> = columns.chain(figures).collect();
        let titles: Vec<_> = (self.sections.iter().map(|section| &section.title))
            .chain(self.figures.iter().map(|(title, _)| title))
            .chain(self.competition.map(|state| &state.conditions))
            .collect();
        let cells = self.sections.iter().flat_map(|section| section.rows.iter().flatten());
        let mut names = cells.map(|cell| &cell.text).chain(titles.iter().copied());
        let terms = [
            (
                labels.contains(&"Elo"),
                "Elo measures strength. A bot that is 100 Elo above its opponent scores about 64% of the points.",
            ),
            (labels.contains(&"95%"), "The column 95% is the margin of error. More games make it smaller."),
            (labels.contains(&"Plies") || labels.contains(&"mean plies"), "A ply is one move by one player."),
            (
                titles.iter().any(|title| title.contains(" credit")),
                "Credit is the time that a bot did not use on earlier moves of a game, and may spend later.",
            ),
            (
                labels.contains(&"Range"),
                "The column Range draws each result as a dot, and its margin of error as a bar.",
            ),
            // A competition shows one version of each bot, and there a display name may have a `#`.
            (
                !self.invites && names.any(|name| name.contains('#')),
                "The code after # is the start of a digest, which is a fingerprint of a program's files. It tells \
                 versions apart.",
            ),
        ];
        terms.into_iter().filter_map(|(is_used, text)| is_used.then_some(text)).collect()
    }
}

/// Asks for a filter. Only a server can answer it.
struct Form<'a> {
    /// The first page of its list.
    path: String,
    filter: &'a Filter,
    /// What its search finds. An entrant's page has none, but its opponents by their names and those that are shown.
    search: Option<&'static str>,
    opponents: BTreeMap<&'a str, &'a str>,
    has_games: bool,
}

impl Form<'_> {
    fn is_against(&self, name: &str) -> bool {
        self.filter.against == name
    }
}

impl Pages<'_> {
    pub(super) fn lists(&self, page: &Page) -> Option<Lists<'_>> {
        let mut lists = match *page {
            Page::Standings(number) => self.standings_page(number)?,
            Page::Cross(number) => {
                let ranked: Vec<_> = self.ranked().collect();
                Lists {
                    title: "Cross table",
                    competition: self.competition(),
                    sections: self.cross_tables(&ranked[part(ranked.len(), number)?]),
                    pager: self.pager(ranked.len(), number, Page::Cross),
                    ..Lists::default()
                }
            }
            Page::Games(number) => self.games_page(number)?,
            Page::Entrant(ref slug, number) => {
                self.entrant_page(self.snapshot.participants.get(slug)?, number)?
            }
            Page::Records => Lists { title: "Records", sections: self.records(), ..Lists::default() },
            _ => return None,
        };
        lists.sections.retain(|section| !section.rows.is_empty());
        let is_served = self.competition().is_some();
        let has_rows = !lists.sections.is_empty() || !self.filter.is_empty();
        Some(Lists {
            root: &self.root,
            invites: is_served,
            form: lists.form.filter(|_| is_served && has_rows),
            ..lists
        })
    }

    fn form(&self, first: Page, search: Option<&'static str>) -> Form<'_> {
        let has_games = !matches!(first, Page::Standings(_));
        Form { path: first.path(), filter: &self.filter, search, opponents: BTreeMap::new(), has_games }
    }

    fn standings_page(&self, number: usize) -> Option<Lists<'_>> {
        let snapshot = self.snapshot;
        let is_found = |row: &Ranked| {
            snapshot.participant(&row.bot().bot.name).is_some_and(|one| self.filter.finds(one))
        };
        let ranked: Vec<_> = self.ranked().filter(is_found).collect();
        let others =
            snapshot.participants.values().filter(|one| one.games.is_empty() && one.state().is_some());
        let others: Vec<_> = others.filter(|one| self.filter.finds(one)).collect();
        let rows = part(ranked.len() + others.len(), number)?;
        let mut sections = self.rankings(&ranked[rows.start.min(ranked.len())..rows.end.min(ranked.len())]);
        sections.push(self.unranked(
            &others[rows.start.saturating_sub(ranked.len())..rows.end.saturating_sub(ranked.len())],
        ));
        let announcement =
            self.competition().and_then(|state| state.announcement.as_deref()).filter(|_| number == 1);
        Some(Lists {
            title: self.competition().and_then(|state| state.title.as_deref()).unwrap_or("Standings"),
            competition: self.competition(),
            announcement: announcement.map(markdown::html),
            form: Some(self.form(Page::Standings(1), Some("Find an entrant"))),
            sections,
            pager: self.pager(ranked.len() + others.len(), number, Page::Standings),
            ..Lists::default()
        })
    }

    fn games_page(&self, number: usize) -> Option<Lists<'_>> {
        let places = self.filter.games(self.snapshot, None);
        let shown = places[part(places.len(), number)?].iter().map(|&at| &*self.snapshot.games[at]);
        Some(Lists {
            title: "Games",
            form: Some(self.form(Page::Games(1), Some("Entrant or id"))),
            sections: vec![self.games(shown).noted(games_note(places.len()))],
            pager: self.pager(places.len(), number, Page::Games),
            ..Lists::default()
        })
    }

    fn entrant_page<'s>(&'s self, one: &'s Participant, number: usize) -> Option<Lists<'s>> {
        let (snapshot, places) = (self.snapshot, self.filter.games(self.snapshot, Some(one)));
        let shown = places[part(places.len(), number)?].iter().map(|&at| &*snapshot.games[at]);
        let figures = snapshot.standings_of(one).map(|(group, bot)| {
            let is_plain = snapshot.groups.len() == 1 && bot.label == one.name;
            let title = if is_plain {
                String::new()
            } else {
                format!("{}: {}", bot.label, conditions(&group.conditions))
            };
            (title, figures(bot, group.rivals(bot)))
        });
        let has_scores = snapshot.standings_of(one).any(|(_, bot)| bot.mean_score.is_some());
        let met = one.games.iter().flat_map(|&at| &snapshot.games[at].bots).filter(|&name| *name != one.name);
        let opponents = met.map(|name| (name.as_str(), snapshot.display_name(name))).collect();
        Some(Lists {
            title: one.shown_name(),
            participant: Some(one),
            figures: figures.collect(),
            chart: Chart::of(if has_scores { "Mean score over time" } else { "Elo over time" }, &one.history),
            form: Some(Form { opponents, ..self.form(one.page(), None) }),
            sections: vec![self.games_of(&one.name, shown).noted(games_note(places.len()))],
            pager: self.pager(places.len(), number, |number| Page::Entrant(one.slug.clone(), number)),
            ..Lists::default()
        })
    }

    fn records(&self) -> Vec<Section> {
        let records = &self.snapshot.records;
        let list = |title: &str, note, unit, games: &[GameSummary], figure: fn(&GameSummary) -> usize| {
            Section { title: title.into(), ..self.record_games(unit, games, figure) }.noted(note)
        };
        let thrifty = records.least_cpu_a_win.iter();
        let thrifty = thrifty
            .map(|bot| vec![self.entrant(&bot.name), cell(bot.wins), cell(micros(bot.cpu_us / bot.wins))]);
        let columns = [("Entrant", ""), ("Wins", "figure"), ("CPU per win", "figure")];
        let sections = [
            list(
                "Longest games",
                "The games with the most plies.",
                "Plies",
                &records.longest_games,
                |game| game.plies,
            ),
            list(
                "Longest chains",
                "The most waves that a single orb set off.",
                "Waves",
                &records.longest_chains,
                |game| game.longest_chain as usize,
            ),
            list(
                "Best comebacks",
                "How far the winner was behind.",
                "Cells",
                &records.best_comebacks,
                |game| game.deficit as usize,
            ),
            Section::new("Least CPU time for a win", &columns, thrifty.collect())
                .noted("A bot's CPU time in all its games, divided by its wins."),
        ];
        sections.into_iter().map(|section| Section { style: "half", ..section }).collect()
    }

    fn pager(
        &self,
        length: usize,
        number: usize,
        page: impl Fn(usize) -> Page,
    ) -> Vec<(String, Option<String>)> {
        let last = length.div_ceil(ROWS);
        let link = |label: &str, to: usize| {
            (
                label.into(),
                (to != number && (1..=last).contains(&to)).then(|| page(to).path() + &self.filter.query()),
            )
        };
        let middle = (format!("{number} of {last}"), None);
        let links = [
            link("First", 1),
            link("Previous", number - 1),
            middle,
            link("Next", number + 1),
            link("Last", last),
        ];
        if last > 1 { links.into() } else { Vec::new() }
    }
}

fn games_note(games: usize) -> String {
    format!("{}, the latest first.", count(games as u64, "game"))
}
