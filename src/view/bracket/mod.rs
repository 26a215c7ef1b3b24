//! A Swiss or a knockout, for the terminal and as HTML.

pub mod html;

use std::collections::HashMap;

use super::standings::Column;
use super::table;
use crate::plan::{Bracket, Decider, Format, Place, Side, Tie};
use crate::stats::Standings;
use crate::text::{count, figure};

/// `Knockout of 8 bots`.
fn heading(bracket: &Bracket) -> String {
    let format = match bracket.format {
        Format::Swiss => "Swiss",
        Format::Knockout => "Knockout",
    };
    format!("{format} of {}", count(bracket.entrants.len() as u64, "bot"))
}

pub fn title(bracket: &Bracket, conditions: &str) -> String {
    format!("{}: {conditions}", heading(bracket))
}

/// The name of a round that is counted from 0: `Round 1`, or `Semi-finals`.
pub fn round_name(bracket: &Bracket, round: usize) -> String {
    match (bracket.format, bracket.total_rounds.saturating_sub(round)) {
        (Format::Knockout, 1) => "Final".into(),
        (Format::Knockout, 2) => "Semi-finals".into(),
        (Format::Knockout, 3) => "Quarter-finals".into(),
        _ => format!("Round {}", round + 1),
    }
}

/// What the points of a tie do not tell.
fn remark(tie: &Tie) -> &'static str {
    match (tie.decided_by, &tie.winner) {
        _ if tie.bye => "bye",
        _ if tie.sides.is_empty() => "nobody is left",
        (None, _) if tie.games.is_empty() => "to be played",
        (None, _) => "not over yet",
        (Some(Decider::Points), Some(_)) => "",
        (Some(Decider::Points), None) => "level",
        (Some(Decider::ExtraGames), _) => "after extra games",
        (Some(Decider::Seeding), _) => "equal, so the better seed advances",
        (Some(Decider::Walkover), Some(_)) => "walkover",
        (Some(Decider::Walkover), None) => "both failed",
    }
}

fn points(tie: &Tie, side: &Side) -> String {
    if tie.games.is_empty() { String::new() } else { points_text(side.points) }
}

/// Halves are never rounded away.
fn points_text(points: f64) -> String {
    if (2.0 * points).fract() == 0.0 && points.abs() < 1e9 { points.to_string() } else { figure(points) }
}

/// A line for each tie, with its winner first.
pub fn rounds(bracket: &Bracket) -> String {
    let mut rows = Vec::new();
    for (number, round) in bracket.rounds.iter().enumerate() {
        let mut name = round_name(bracket, number);
        for tie in round.ties.iter().filter(|tie| !tie.sides.is_empty()) {
            let mut sides: Vec<&Side> = tie.sides.iter().collect();
            sides.sort_by_key(|side| !tie.is_won_by(side));
            let bot = |at: usize| sides.get(at).map(|side| format!("{} ({})", side.name, side.seed));
            let points = |at: usize| sides.get(at).map(|side| points(tie, side));
            let cells = [bot(0), points(0), points(1), bot(1)].map(Option::unwrap_or_default);
            rows.push(
                [std::mem::take(&mut name)].into_iter().chain(cells).chain([remark(tie).into()]).collect(),
            );
        }
    }
    table(&["round", "bot (seed)", "for", "against", "opponent", ""], rows)
}

/// The header and the rows of the table of places. `group` has the tournament's games, if there are any.
fn place_rows(bracket: &Bracket, group: Option<&Standings>) -> (Vec<&'static str>, Vec<Vec<String>>) {
    const OF_GAMES: [Column; 5] =
        [Column::Games, Column::Wins, Column::Draws, Column::Losses, Column::Forfeits];
    let mut header = vec!["rank", "bot", "seed"];
    if bracket.format == Format::Swiss {
        header.extend(["points", "Buchholz", "S-B"]);
    }
    header.extend(OF_GAMES.map(Column::title));
    let standings = group.iter().flat_map(|group| &group.standings);
    let standings: HashMap<_, _> = standings.map(|bot| (&bot.bot.name, bot)).collect();
    let row = |place: &Place| {
        let name = if place.failed { format!("{} (failed)", place.name) } else { place.name.clone() };
        let mut row = vec![place.place.to_string(), name, place.seed.to_string()];
        let swiss =
            place.swiss.iter().flat_map(|score| [score.points, score.buchholz, score.sonneborn_berger]);
        row.extend(swiss.map(|points| points.to_string()));
        row.extend(
            OF_GAMES.map(|column| standings.get(&place.name).map_or("0".into(), |bot| column.text(bot))),
        );
        row
    };
    (header, bracket.places.iter().map(row).collect())
}

/// What a reader must know to understand the places.
fn place_notes(bracket: &Bracket) -> Vec<String> {
    let mut notes = Vec::new();
    if !bracket.finished {
        let total = count(bracket.total_rounds as u64, "round");
        notes.push(format!("These are the ranks after {} of {total}.", bracket.finished_rounds()));
    }
    notes.push(match bracket.format {
        Format::Swiss => {
            "Bots are ranked by points: winning the meeting of a round gives 1. Equal points are decided \
             by Buchholz, then Sonneborn-Berger (S-B), then seed."
                .into()
        }
        Format::Knockout => "Bots that went out in the same round share a rank.".into(),
    });
    notes
}

pub fn places(bracket: &Bracket, group: Option<&Standings>) -> String {
    let (header, rows) = place_rows(bracket, group);
    format!("{}\n{}", place_notes(bracket).join("\n"), table(&header, rows))
}
