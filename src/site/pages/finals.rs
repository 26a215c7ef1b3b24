//! The final, as far as it is revealed.

use askama::Template;

use super::standings::Ranked;
use super::table::{Section, cell};
use super::{Pages, render};
use crate::error::Result;
use crate::site::competition::config::FinalFormat;
use crate::site::route::Page;
use crate::site::snapshot::Final;
use crate::text::count;
use crate::view::bracket::html::{self, Extras};

#[derive(Template)]
#[template(path = "final.html")]
struct FinalPage<'a> {
    root: &'a str,
    state: String,
    /// As HTML.
    bracket: Option<String>,
    /// The finalists or the table of a round robin, and the games of the last round that is shown.
    table: Option<Section>,
    games: Option<Section>,
    /// Those that are revealed, and the one that is shown.
    rounds: usize,
    shown: usize,
}

impl Pages<'_> {
    /// As it stood after so many rounds, or else as it stands. `None` for a round that is not revealed.
    pub(super) fn final_page(&self, rounds: Option<usize>) -> Result<Option<String>> {
        let Some(rules) = self.competition().and_then(|state| state.final_rules) else { return Ok(None) };
        let format = if rules.format == FinalFormat::Knockout { "a knockout" } else { "a round robin" };
        let state = format!(
            "After the deadline, the best {} entrants play {format}, with a new random seed.",
            rules.finalists
        );
        let mut page = FinalPage {
            root: &self.root,
            state,
            bracket: None,
            table: None,
            games: None,
            rounds: 0,
            shown: 0,
        };
        if let Some(drawn) = &self.snapshot.finals {
            (page.rounds, page.shown) = (drawn.rounds.len(), rounds.unwrap_or(drawn.rounds.len()));
            if page.shown > page.rounds {
                return Ok(None);
            }
            self.fill_in(&mut page, drawn)?;
        }
        render(&page).map(Some)
    }

    fn fill_in(&self, page: &mut FinalPage, drawn: &Final) -> Result<()> {
        page.state = match (drawn.total_rounds, page.shown) {
            (None, _) => "The final is being played. The organiser will reveal it round by round.".into(),
            (Some(total), 0) => format!(
                "The final has {}. No round is public until the organiser reveals it.",
                count(total as u64, "round")
            ),
            (Some(total), shown) if shown == total => "The final is over.".into(),
            (Some(total), shown) => format!("After round {shown} of {total}."),
        };
        let last = page.shown.checked_sub(1).map(|round| &drawn.rounds[round]);
        let title = format!("The games of round {}", page.shown);
        page.games = last.map(|round| Section { title, ..self.games(round.games.iter()) });
        if let Some(bracket) = &drawn.bracket {
            let extras = Extras {
                game_link: Some(&|id| format!("{}{}", self.root, Page::game(id).path())),
                display_name: Some(&|name| self.snapshot.display_name(name).into()),
            };
            page.bracket = Some(html::fragment(&bracket.after(page.shown), extras)?);
        } else if let Some(group) = last.and_then(|round| round.standings.as_ref()) {
            page.table = Some(self.round_robin_table(&Ranked::all_of(group).collect::<Vec<_>>()));
        } else {
            let rows =
                drawn.finalists.iter().zip(1..).map(|(name, seed)| vec![cell(seed), self.entrant(name)]);
            page.table =
                Some(Section::new("Finalists", &[("Seed", "rank"), ("Entrant", "")], rows.collect()));
        }
        Ok(())
    }
}
