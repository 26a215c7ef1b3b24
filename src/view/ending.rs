//! How a game ended, and for a forfeit all that helps to mend the bot.

use super::narrator::who;
use super::table;
use crate::game::{Forfeit, reason};
use crate::log::Record;
use crate::process::stderr::{SHOWN_LINES, last_lines};
use crate::text::{count, figure, listed, plain, plain_lines};

pub fn ending(record: &Record) -> String {
    let (result, plies) = (&record.result, count(record.plies() as u64, "ply"));
    let who = |seat| who(record.name(seat), seat, record.has_board());
    let firsts: Vec<_> = (0..result.places.len()).filter(|&seat| result.places[seat] == 1).map(who).collect();
    let out = result.out();
    let mut story = match (&firsts[..], &out[..]) {
        _ if record.is_unfinished => return format!("The game is unfinished after {plies}."),
        _ if result.reason == reason::PLY_LIMIT => {
            format!("The game ends in a draw at its limit of {plies}.")
        }
        _ if record.bots.len() == 1 => format!("The game is over after {plies}."),
        ([winner], [loser]) if record.has_board() => {
            return format!(
                "{winner} wins after {plies}: {} {}.{}",
                who(loser.seat),
                fate(loser),
                evidence(loser)
            );
        }
        ([winner], _) => format!("{winner} wins after {plies}."),
        _ if firsts.is_empty() || firsts.len() == record.bots.len() => {
            format!("The game is a draw after {plies}.")
        }
        _ => format!("{} share first place after {plies}.", listed(&firsts)),
    };
    story.extend(record.games_own_words().map(|words| format!(" {}", plain(words))));
    if !record.has_board() {
        story += &format!("\n{}", places(record));
    }
    for one in out {
        let when = one.ply.map(|ply| format!(" at ply {ply}")).unwrap_or_default();
        story += &format!("\n{} {}{when}.{}", who(one.seat), fate(one), evidence(one));
    }
    story
}

/// `resigned`, `forfeits (crash)`.
fn fate(out: &Forfeit) -> String {
    if reason::is_fault(&out.reason) {
        format!("forfeits ({})", plain(&out.reason))
    } else {
        "resigned".into()
    }
}

/// Lines that each begin with a newline.
fn evidence(out: &Forfeit) -> String {
    let mut story = String::new();
    if reason::is_fault(&out.reason) && !out.detail.is_empty() {
        story += &format!("\n{}", plain(&out.detail));
    }
    if !out.stderr().is_empty() {
        story += &format!(
            "\nThe end of its stderr:\n{}",
            plain_lines(&last_lines(out.stderr(), SHOWN_LINES), "  | ")
        );
    }
    story
}

fn places(record: &Record) -> String {
    let result = &record.result;
    let mut seats = Vec::from_iter(0..record.bots.len());
    seats.sort_by_key(|&seat| result.places[seat]);
    let row = |seat: usize| {
        let score = result.scores.as_ref().map_or("-".into(), |scores| figure(scores[seat]));
        vec![result.places[seat].to_string(), record.name(seat).into(), seat.to_string(), score]
    };
    table(&["place", "bot", "seat", "score"], seats.into_iter().map(row))
}
