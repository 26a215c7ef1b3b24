//! The pages that are tables: standings, cross table, games, records and entrants.

use std::ops::Range;

use super::table::{Cell, Section, cell};
use super::{Lists, Pages, ROWS, part};
use crate::site::route::Page;
use crate::site::snapshot::{GameSummary, Participant};
use crate::stats::{Component, CrossTable, Score, Standing, Standings};
use crate::text::{count, micros};
use crate::view::standings::{Column, conditions, percent, points_of_games, rank_notes, repeats};

pub(super) fn entrant(name: &str) -> Cell {
    cell(name).to(Page::entrant(name))
}

impl Pages<'_> {
    pub(super) fn lists(&self, page: &Page) -> Option<Lists<'_>> {
        let snapshot = self.snapshot;
        let ranked: usize = snapshot.groups.iter().map(|group| group.standings.len()).sum();
        let mut lists = Lists {
            root: &self.root,
            title: "",
            competition: None,
            participant: None,
            figures: Vec::new(),
            sections: Vec::new(),
            pager: Vec::new(),
        };
        match *page {
            Page::Standings(number) => {
                let others: Vec<_> =
                    snapshot.participants.values().filter(|one| one.games.is_empty()).collect();
                let rows = part(ranked + others.len(), number)?;
                (lists.title, lists.competition) = ("Standings", snapshot.competition.as_ref());
                lists.sections = self.each_group(&rows, rankings);
                let shown = &others[rows.start.saturating_sub(ranked)..rows.end.saturating_sub(ranked)];
                lists.sections.push(unranked(shown));
                lists.pager = pager(ranked + others.len(), number, Page::Standings);
            }
            Page::Cross(number) => {
                (lists.title, lists.competition) = ("Cross table", snapshot.competition.as_ref());
                lists.sections =
                    self.each_group(&part(ranked, number)?, |group, rows| vec![cross_table(group, rows)]);
                lists.pager = pager(ranked, number, Page::Cross);
            }
            Page::Games(number) => {
                let shown = &snapshot.games[part(snapshot.games.len(), number)?];
                let note = format!("{}, the latest first.", count(snapshot.games.len() as u64, "game"));
                lists.title = "Games";
                lists.sections.push(self.games(shown.iter().map(|game| &**game)).noted(note));
                lists.pager = pager(snapshot.games.len(), number, Page::Games);
            }
            Page::Entrant(ref name, number) => {
                let one = snapshot.participants.get(name)?;
                let shown = one.games[part(one.games.len(), number)?].iter().map(|&at| &*snapshot.games[at]);
                (lists.title, lists.participant) = (&one.name, Some(one));
                for (group, bot) in snapshot.standings_of(one) {
                    let is_plain = snapshot.groups.len() == 1 && bot.label == one.name;
                    let title = if is_plain {
                        String::new()
                    } else {
                        format!("{}: {}", bot.label, conditions(&group.conditions))
                    };
                    lists.figures.push((title, figures(bot, group.rivals(bot).len())));
                }
                lists.sections.push(self.games_of(&one.name, shown));
                lists.pager = pager(one.games.len(), number, |number| Page::Entrant(name.clone(), number));
            }
            Page::Records => (lists.title, lists.sections) = ("Records", self.records()),
            Page::Game(_) | Page::Live | Page::Upload => return None,
        }
        lists.sections.retain(|section| !section.rows.is_empty());
        Some(lists)
    }

    /// The sections of each group that has some of these rows, counted through all groups.
    fn each_group(
        &self,
        rows: &Range<usize>,
        sections_of: fn(&Standings, Range<usize>) -> Vec<Section>,
    ) -> Vec<Section> {
        let (mut sections, mut before) = (Vec::new(), 0);
        for group in &self.snapshot.groups {
            let within = |row: usize| row.saturating_sub(before).min(group.standings.len());
            let own = within(rows.start)..within(rows.end);
            if !own.is_empty() {
                let title = self.snapshot.competition.is_none().then(|| conditions(&group.conditions));
                let first = sections.len();
                sections.extend(sections_of(group, own));
                sections[first].title = title.unwrap_or_default();
            }
            before += group.standings.len();
        }
        sections
    }

    fn records(&self) -> Vec<Section> {
        let records = &self.snapshot.records;
        let list = |title: &str, note, unit, games: &[GameSummary], figure: fn(&GameSummary) -> usize| {
            Section { title: title.into(), ..self.record_games(unit, games, figure) }.noted(note)
        };
        let thrifty = records.least_cpu_a_win.iter();
        let thrifty =
            thrifty.map(|bot| vec![entrant(&bot.name), cell(bot.wins), cell(micros(bot.cpu_us / bot.wins))]);
        let columns = [("Entrant", ""), ("Wins", "figure"), ("CPU a win", "figure")];
        let sections = [
            list("Longest games", "A ply is one turn.", "Plies", &records.longest_games, |game| game.plies),
            list("Longest chains", "Set off by a single orb.", "Waves", &records.longest_chains, |game| {
                game.longest_chain as usize
            }),
            list(
                "Best comebacks",
                "How far the winner was behind.",
                "Cells",
                &records.best_comebacks,
                |game| game.deficit as usize,
            ),
            Section::new("Most wins for the least CPU", &columns, thrifty.collect())
                .noted("The time of all its games, over its wins."),
        ];
        sections.into_iter().map(|section| Section { style: "half", ..section }).collect()
    }
}

/// A section for each component that has some of these rows.
fn rankings(group: &Standings, rows: Range<usize>) -> Vec<Section> {
    let parts = group.standings[rows].chunk_by(|one, other| one.component == other.component);
    parts.map(|shown| ranking(group, &group.components[shown[0].component - 1], shown)).collect()
}

fn ranking(group: &Standings, component: &Component, shown: &[Standing]) -> Section {
    // Where nothing compares the components, nobody has won.
    let medals: &[&str] =
        if group.components.len() == 1 { &["medal gold", "medal silver", "medal bronze"] } else { &[] };
    let rivals = &group.standings[component.places.clone()];
    let interval = |bot: &Standing| match bot.mean_score {
        Some(mean) => [mean.score_low, mean.score_high, None].map(|end| end.unwrap_or(mean.mean_score)),
        None => [bot.elo_low, bot.elo_high, bot.elo],
    };
    let low = rivals.iter().map(|bot| interval(bot)[0]).fold(f64::INFINITY, f64::min);
    let high = rivals.iter().map(|bot| interval(bot)[1]).fold(f64::NEG_INFINITY, f64::max);
    let all = Column::all(&group.conditions);
    let row = |bot: &Standing| {
        let styled = |&column: &Column| {
            let plain = cell(column.text(bot));
            match column {
                Column::Rank => plain.styled(medals.get(bot.rank - 1).unwrap_or(&"")),
                Column::Bot => plain.to(Page::entrant(&bot.bot.name)).styled("winner"),
                Column::Points | Column::MeanScore => plain.styled("winner"),
                Column::Forfeits => plain.styled(if bot.forfeits > 0 { "lost" } else { "quiet" }),
                Column::EloMargin | Column::ScoreMargin => plain.styled("quiet"),
                _ => plain,
            }
        };
        let range = interval(bot).map(|value| (100.0 * (value - low) / (high - low)) as i64);
        all.iter().map(styled).chain([Cell { range: Some(range), ..Cell::default() }]).collect()
    };
    let columns: Vec<_> = all.iter().copied().map(head).chain([("", "range extra")]).collect();
    let mut notes = rank_notes(group, component);
    notes.extend(repeats(group).filter(|_| component.places.start == 0));
    Section::new("", &columns, shown.iter().map(row).collect()).noted(notes.join(" "))
}

fn head(column: Column) -> (&'static str, &'static str) {
    match column {
        Column::Rank => ("#", "rank"),
        Column::Bot => ("Entrant", ""),
        Column::Points => ("Points", "figure"),
        Column::MeanPlace => ("Mean place", "figure"),
        Column::MeanScore => ("Mean score", "figure"),
        Column::Games => ("Games", "figure"),
        Column::Elo => ("Elo", "figure"),
        Column::Wins => ("Won", "figure extra"),
        Column::Draws => ("Drawn", "figure extra"),
        Column::Losses => ("Lost", "figure extra"),
        Column::Forfeits => ("Forfeits", "figure extra"),
        Column::EloMargin | Column::ScoreMargin => ("95%", "figure extra"),
    }
}

fn unranked(others: &[&Participant]) -> Section {
    let row = |one: &&Participant| {
        let state = one.state()?;
        let status = cell(state.status.name()).styled(state.status.name());
        Some(vec![entrant(&one.name).styled("winner"), status, cell(&state.why).styled("quiet")])
    };
    let columns = [("Entrant", ""), ("Status", "status"), ("", "prose")];
    Section::new("Not in the standings", &columns, others.iter().filter_map(row).collect())
}

fn cross_table(group: &Standings, rows: Range<usize>) -> Section {
    let bots = &group.standings;
    let CrossTable { columns, cells } = group.cross_table(rows.clone());
    let row = |(own, scores): (usize, Vec<Option<Score>>)| {
        let name = cell(format!("{}. {}", own + 1, bots[own].label)).to(Page::entrant(&bots[own].bot.name));
        let empty = |other| Cell::default().styled(if own == other { "own" } else { "" });
        let cells = scores
            .into_iter()
            .zip(&columns)
            .map(|(score, &other)| score.map_or_else(|| empty(other), meeting));
        std::iter::once(name).chain(cells).collect()
    };
    let cells = rows.zip(cells).map(row).collect();
    let heads = columns.iter().map(|&bot| Cell { hint: Some(bots[bot].label.clone()), ..cell(bot + 1) });
    let head = std::iter::once(cell("Points against")).chain(heads).collect();
    Section { style: "cross", head, rows: cells, ..Section::default() }
}

fn meeting(score: Score) -> Cell {
    let share = score.points() / score.games() as f64;
    let style = ["s0", "s1", "s2", "s3", "s4"][(4.0 * share).round() as usize];
    cell(points_of_games(score)).styled(style)
}

fn figures(bot: &Standing, among: usize) -> Vec<(&'static str, String)> {
    let own = &bot.statistics;
    let with_margin = |figure: Column, margin: Column| format!("{} {}", figure.text(bot), margin.text(bot));
    let mut figures = vec![("rank", format!("{} of {among}", bot.rank))];
    if bot.mean_score.is_some() {
        figures.push(("mean score", with_margin(Column::MeanScore, Column::ScoreMargin)));
    } else {
        figures.push(("Elo", with_margin(Column::Elo, Column::EloMargin)));
        figures.push((
            "won, drawn, lost",
            format!("{}, {}, {}", bot.score.wins, bot.score.draws, bot.score.losses),
        ));
    }
    figures.extend(bot.mean_place.map(|_| ("mean place", Column::MeanPlace.text(bot))));
    figures.push(("forfeits", bot.forfeits.to_string()));
    figures.extend(own.mean_move_us.map(|us| ("mean move", micros(us))));
    figures.extend(own.max_move_us.map(|us| ("longest move", micros(us))));
    figures.extend(own.budget_used.map(|share| ("time used", percent(share))));
    figures.push(("mean plies", format!("{:.1}", own.mean_plies)));
    if let Some(chains) = &own.chains {
        figures.extend([
            ("orbs taken, lost", format!("{}, {}", chains.captured, chains.lost)),
            ("longest chain", count(chains.longest_chain.into(), "wave")),
            ("board held", percent(chains.board_held)),
            ("comebacks", chains.comebacks.to_string()),
        ]);
    }
    figures
}

fn pager(length: usize, number: usize, page: impl Fn(usize) -> Page) -> Vec<(String, Option<String>)> {
    let last = length.div_ceil(ROWS);
    let link = |label: &str, to: usize| {
        (label.into(), (to != number && (1..=last).contains(&to)).then(|| page(to).path()))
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
