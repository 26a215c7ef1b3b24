//! The standings and the cross table, and one entrant's figures.

use super::Pages;
use super::table::{Cell, Section, cell};
use crate::site::filter::Filter;
use crate::site::snapshot::Participant;
use crate::stats::{CrossTable, Score, Standing, Standings};
use crate::text::{count, micros};
use crate::view::standings::{Column, conditions, percent, points_of_games, rank_notes, repeats};

/// A row of the standings.
#[derive(Clone, Copy)]
pub struct Ranked<'a> {
    pub group: &'a Standings,
    pub place: usize,
}

impl<'a> Ranked<'a> {
    pub fn all_of(group: &'a Standings) -> impl Iterator<Item = Self> {
        (0..group.standings.len()).map(move |place| Self { group, place })
    }

    pub fn bot(self) -> &'a Standing {
        &self.group.standings[self.place]
    }

    fn has_group_of(&self, other: &Self) -> bool {
        std::ptr::eq(self.group, other.group)
    }
}

impl Pages<'_> {
    pub(super) fn ranked(&self) -> impl Iterator<Item = Ranked<'_>> {
        self.snapshot.groups.iter().flat_map(Ranked::all_of)
    }

    /// A competition has one group, and says its conditions elsewhere.
    fn group_title(&self, group: &Standings) -> String {
        if self.competition().is_some() { String::new() } else { conditions(&group.conditions) }
    }

    /// Its name with as much as tells it from other versions, as a link to its page.
    fn labelled(&self, bot: &Standing) -> Cell {
        let name = self.entrant(&bot.bot.name);
        Cell { text: bot.label.replacen(&bot.bot.name, &name.text, 1), ..name }
    }

    /// A section for each component that has some of these rows.
    pub(super) fn rankings(&self, rows: &[Ranked]) -> Vec<Section> {
        let mut sections = Vec::new();
        for rows in rows.chunk_by(Ranked::has_group_of) {
            let first = sections.len();
            let components = rows.chunk_by(|one, next| one.bot().component == next.bot().component);
            sections.extend(components.map(|rows| self.ranking(rows)));
            sections[first].title = self.group_title(rows[0].group);
        }
        sections
    }

    /// For the rounds of a round robin, after which not all have met yet. It goes by points where it can.
    pub(super) fn round_robin_table(&self, rows: &[Ranked]) -> Section {
        let group = rows[0].group;
        if Column::all(&group.conditions).contains(&Column::Points) {
            let points = |row: &Ranked| row.bot().score.points();
            let mut rows = rows.to_vec();
            rows.sort_by(|one, other| points(other).total_cmp(&points(one)));
            let cells = |row: &Ranked| {
                let rank = 1 + rows.partition_point(|other| points(other) > points(row));
                vec![
                    cell(rank),
                    self.labelled(row.bot()).styled("winner"),
                    cell(points(row)),
                    cell(row.bot().games),
                ]
            };
            let columns = [Column::Rank, Column::Bot, Column::Points, Column::Games].map(head);
            return Section::new("", &columns, rows.iter().map(cells).collect());
        }
        self.ranking(rows)
    }

    fn ranking(&self, shown: &[Ranked]) -> Section {
        let group = shown[0].group;
        let component = &group.components[shown[0].bot().component - 1];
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
        let row = |row: &Ranked| {
            let bot = row.bot();
            let styled = |&column: &Column| {
                let plain = cell(column.text(bot));
                match column {
                    Column::Rank if bot.rank == 0 => plain.styled("quiet house"),
                    Column::Rank => plain.styled(medals.get(bot.rank - 1).unwrap_or(&"")),
                    Column::Bot => self.labelled(bot).styled("winner"),
                    Column::Points | Column::MeanScore => plain.styled("winner"),
                    Column::Forfeits => plain.styled(if bot.forfeits > 0 { "lost" } else { "quiet" }),
                    Column::EloMargin | Column::ScoreMargin => plain.styled("quiet"),
                    _ => plain,
                }
            };
            let range = interval(bot).map(|value| (100.0 * (value - low) / (high - low)) as i64);
            all.iter().map(styled).chain([Cell { range: Some(range), ..Cell::default() }]).collect()
        };
        let columns: Vec<_> = all.iter().copied().map(head).chain([("Range", "range extra")]).collect();
        let mut notes = rank_notes(group, component);
        notes.extend(repeats(group).filter(|_| component.places.start == 0));
        Section::new("", &columns, shown.iter().map(row).collect()).noted(notes.join(" "))
    }

    pub(super) fn unranked(&self, others: &[&Participant]) -> Section {
        let row = |one: &&Participant| {
            let state = one.state()?;
            let status = cell(state.status.name()).styled(state.status.name());
            Some(vec![self.entrant(&one.name).styled("winner"), status, cell(&state.why).styled("quiet")])
        };
        let columns = [("Entrant", ""), ("Status", "status"), ("Why", "prose")];
        Section::new("Not in the standings", &columns, others.iter().filter_map(row).collect())
    }

    pub(super) fn cross_tables(&self, rows: &[Ranked]) -> Vec<Section> {
        rows.chunk_by(Ranked::has_group_of).map(|rows| self.cross_table(rows)).collect()
    }

    fn cross_table(&self, rows: &[Ranked]) -> Section {
        let (group, places) = (rows[0].group, rows[0].place..rows[0].place + rows.len());
        let CrossTable { columns, cells, is_cut } = group.cross_table(places.clone());
        let bots = &group.standings;
        let row = |(own, scores): (usize, Vec<Option<Score>>)| {
            let name = self.labelled(&bots[own]);
            // Only a server can list the games against one opponent.
            let link = name.link.clone().filter(|_| self.competition().is_some());
            let cells = scores.into_iter().zip(&columns).map(|(score, &other)| match score {
                None => Cell::default().styled(if own == other { "own" } else { "" }),
                Some(score) => Cell { link: link.clone(), ..meeting(score) }
                    .filtered(&Filter::against(&bots[other].bot.name)),
            });
            std::iter::once(name).chain(cells).collect()
        };
        let rows = places.zip(cells).map(row).collect();
        let heads = columns.iter().map(|&bot| cell(self.labelled(&bots[bot]).text));
        let head = std::iter::once(cell("Points against")).chain(heads).collect();
        let note = if is_cut {
            "Only opponents with a similar rank are shown here. An entrant's page shows all of its \
                 games."
        } else {
            ""
        };
        Section { title: self.group_title(group), note: note.into(), style: "cross", head, rows }
    }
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

fn meeting(score: Score) -> Cell {
    let share = score.points() / score.games() as f64;
    let style = ["s0", "s1", "s2", "s3", "s4"][(4.0 * share).round() as usize];
    cell(points_of_games(score)).styled(style)
}

/// `rivals` are those among which it is ranked.
pub fn figures(bot: &Standing, rivals: &[Standing]) -> Vec<(&'static str, String)> {
    let own = &bot.statistics;
    let with_margin = |figure: Column, margin: Column| format!("{} {}", figure.text(bot), margin.text(bot));
    let among = rivals.iter().filter(|rival| rival.rank > 0).count();
    let rank = if bot.rank == 0 { "a house bot".into() } else { format!("{} of {among}", bot.rank) };
    let mut figures = vec![("rank", rank)];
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
    figures.extend(own.mean_move_us.map(|us| ("mean time for a move", micros(us))));
    figures.extend(own.max_move_us.map(|us| ("longest move", micros(us))));
    figures.extend(own.budget_used.map(|share| ("share of its time used", percent(share))));
    figures.push(("mean plies", format!("{:.1}", own.mean_plies)));
    if let Some(chains) = &own.chains {
        figures.extend([
            ("orbs taken, lost", format!("{}, {}", chains.captured, chains.lost)),
            ("longest chain", count(chains.longest_chain.into(), "wave")),
            ("mean share of the board", percent(chains.board_held)),
            ("wins from a single cell", chains.comebacks.to_string()),
        ]);
    }
    figures
}
