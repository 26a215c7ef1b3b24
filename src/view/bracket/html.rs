//! A bracket as a part of a page, and as a whole page.

use askama::Template;

use super::{heading, place_notes, place_rows, points, remark, round_name};
use crate::error::{Error, Result};
use crate::plan::{Bracket, Format, Tie};
use crate::stats::Standings;
use crate::view::page;

/// The style of a [`fragment`]. It needs that of the theme.
pub const STYLE: &str = include_str!("bracket.css");
const PAGE_STYLE: &str = concat!(include_str!("../page/theme.css"), include_str!("places.css"));

/// What a site can add to a bracket.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    /// Gives the address of a game, from its id.
    pub game_link: Option<&'a dyn Fn(&str) -> String>,
    /// Gives what is shown for a bot's name.
    pub display_name: Option<&'a dyn Fn(&str) -> String>,
}

impl Extras<'_> {
    fn shown(self, name: &str) -> String {
        self.display_name.map_or_else(|| name.into(), |display_name| display_name(name))
    }
}

#[derive(Template)]
#[template(path = "bracket.html")]
struct Fragment {
    is_knockout: bool,
    rounds: Vec<(String, Vec<Card>)>,
    champion: Option<String>,
}

/// One tie. The default is one whose bots are not known yet.
#[derive(Default)]
struct Card {
    lines: Vec<Line>,
    remark: &'static str,
    links: Vec<String>,
}

struct Line {
    seed: usize,
    name: String,
    points: String,
    has_won: bool,
    has_lost: bool,
}

impl Card {
    fn of(tie: &Tie, extras: Extras) -> Self {
        let lines = tie.sides.iter().map(|side| Line {
            seed: side.seed,
            name: extras.shown(&side.name),
            points: points(tie, side),
            has_won: tie.is_won_by(side),
            has_lost: side.failed || (tie.winner.is_some() && !tie.is_won_by(side)),
        });
        let links = extras.game_link.iter().flat_map(|link| tie.games.iter().map(|id| link(id)));
        Self { lines: lines.collect(), remark: remark(tie), links: links.collect() }
    }
}

fn rendered(template: impl Template) -> Result<String> {
    template.render().map_err(|error| Error::System(format!("cannot write the bracket: {error}")))
}

/// The rounds, for a page that has [`STYLE`].
pub fn fragment(bracket: &Bracket, extras: Extras) -> Result<String> {
    let is_knockout = bracket.format == Format::Knockout;
    let shown = if is_knockout { bracket.total_rounds } else { bracket.rounds.len() };
    let cards = |round: usize| match bracket.rounds.get(round) {
        Some(round) => round.ties.iter().map(|tie| Card::of(tie, extras)).collect(),
        None => (0..1 << (shown - 1 - round)).map(|_| Card::default()).collect(),
    };
    let rounds = (0..shown).map(|round| (round_name(bracket, round), cards(round))).collect();
    rendered(Fragment { is_knockout, rounds, champion: bracket.champion().map(|name| extras.shown(name)) })
}

#[derive(Template)]
#[template(path = "tournament.html")]
struct Document<'a> {
    head: &'static str,
    styles: [&'static str; 2],
    heading: String,
    conditions: &'a str,
    bracket: String,
    notes: String,
    header: Vec<&'static str>,
    rows: Vec<Vec<String>>,
}

/// One file with the rounds and the places, which needs no network.
pub fn document(bracket: &Bracket, conditions: &str, group: Option<&Standings>) -> Result<String> {
    let (header, rows) = place_rows(bracket, group);
    rendered(Document {
        head: page::HEAD,
        styles: [PAGE_STYLE, STYLE],
        heading: heading(bracket),
        conditions,
        bracket: fragment(bracket, Extras::default())?,
        notes: place_notes(bracket).join(" "),
        header,
        rows,
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::game::Verdict;
    use crate::plan::{Next, Planner, Rounds, Schedule};
    use crate::program::Entrant;
    use crate::settings::Settings;

    #[test]
    fn a_cut_bracket_links_only_its_own_games_and_shows_display_names_as_text() {
        let setup = Arc::new(Settings::default().setup().unwrap());
        let schedule = Schedule { setup, run: "run".into(), seed: 1, games: Some(2), deals_anew: false };
        let entrants = ["a", "b", "c", "d"].map(|name| Arc::new(Entrant::script(name, Vec::new())));
        let mut plan = Rounds::knockout(schedule, entrants.into()).unwrap();
        while let Next::Play(fixture) = plan.next().unwrap() {
            let scores = fixture.bots.iter().map(|bot| f64::from(bot.name.as_bytes()[0])).collect();
            plan.add(&fixture.blank_record().finish(Verdict::by_scores(scores)));
        }
        let extras = Extras {
            game_link: Some(&|id| format!("game/{id}")),
            display_name: Some(&|name| format!("<x>{name}")),
        };
        let counts = |rounds| {
            let html = fragment(&plan.bracket().after(rounds), extras).unwrap();
            ["href=\"game/", "x&#62;d", "<x>", "Winner", "vacant"].map(|text| html.matches(text).count())
        };
        assert_eq!([0, 1, 2].map(counts), [[0, 1, 0, 0, 1], [4, 2, 0, 0, 0], [6, 3, 0, 1, 0]]);
    }
}
