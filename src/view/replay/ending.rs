//! The end of a replay, in words.

use serde::Serialize;

use super::Viewer;
use crate::game::{Forfeit, reason};
use crate::log::Record;
use crate::text::{count, figure, listed, plain, plain_lines};
use crate::view::public;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Ending {
    /// `None` while the game is unfinished. It is 0 unless the game has two seats.
    pub winner: Option<i8>,
    pub reason: String,
    pub headline: String,
    /// How the game ended, in short.
    pub detail: String,
    /// The same as pages tell it, with why the winner won.
    pub explanation: String,
    /// What shows a forfeit to be just: a title and a text each.
    pub evidence: Vec<(String, String)>,
}

impl Ending {
    /// `why` is what the last board shows, in case the rules have ended the game. It lacks its full stop.
    pub(super) fn of(record: &Record, names: &[String], why: Option<String>, viewer: Viewer) -> Self {
        let (result, plies) = (&record.result, count(record.plies() as u64, "ply"));
        let reason = plain(&public::text(&result.reason));
        let firsts = names.iter().zip(&result.places).filter(|&(_, &place)| place == 1);
        let firsts: Vec<_> = firsts.map(|(name, _)| name.clone()).collect();
        let headline = match &firsts[..] {
            _ if record.is_unfinished => "Unfinished".into(),
            _ if names.len() == 1 => "The game is over".into(),
            [winner] => format!("{winner} wins"),
            _ if firsts.is_empty() || firsts.len() == names.len() => "A draw".into(),
            _ => format!("{} share first place", listed(&firsts)),
        };
        let brief = match reason.as_str() {
            _ if record.is_unfinished => Some(format!("The game stops after {plies}.")),
            reason::PLY_LIMIT => Some(format!("The limit is {plies}.")),
            reason::TIE => Some(format!("The game is a draw after {plies}.")),
            reason::WON => Some(format!("By the rules, after {plies}.")),
            _ => None,
        };
        let full = match reason.as_str() {
            _ if record.is_unfinished => brief.clone(),
            reason::PLY_LIMIT => Some(format!("The game has reached its limit of {plies}.")),
            reason::WON | reason::TIE => {
                let why = why.map_or_else(|| scores(record, names), |why| format!("{why}. "));
                Some(format!("{why}The game took {plies}."))
            }
            _ => None,
        };
        let own_words = record.games_own_words().map(plain);
        let (mut exits, mut evidence) = (Vec::new(), Vec::new());
        for out in result.out() {
            let name = &names[out.seat];
            exits.push(went_out(name, out, record, viewer));
            if viewer == Viewer::Owner {
                evidence.extend(evidence_of(out, Some(name).filter(|_| !record.has_board())));
            }
        }
        let winner = (!record.is_unfinished).then(|| result.winner_sign());
        let with_exits = |first: [Option<String>; 2]| {
            Vec::from_iter(first.into_iter().flatten().chain(exits.iter().cloned())).join(" ")
        };
        let (detail, explanation) = (with_exits([brief, own_words.clone()]), with_exits([own_words, full]));
        Self { winner, reason, headline, detail, explanation, evidence }
    }
}

/// For a game that does not say why it has ended: a sentence with a space after it.
fn scores(record: &Record, names: &[String]) -> String {
    let Some(scores) = record.result.scores.as_ref().filter(|_| record.games_own_words().is_none()) else {
        return String::new();
    };
    let scored = |(name, &score): (&String, &f64)| format!("{name} scores {}", figure(score));
    format!("{}. ", listed(&names.iter().zip(scores).map(scored).collect::<Vec<_>>()))
}

fn went_out(name: &str, out: &Forfeit, record: &Record, viewer: Viewer) -> String {
    let plies = count(out.ply.unwrap_or(record.plies()) as u64, "ply");
    if !reason::is_fault(&out.reason) {
        return format!("{name} resigned after {plies}.");
    }
    let why = if viewer == Viewer::Owner { out.detail.clone() } else { public::forfeit(out) };
    plain(format!("{name} forfeits after {plies} ({}). {why}", public::text(&out.reason)).trim_end())
}

/// The titles have the bot's `name` where several may have forfeited.
fn evidence_of(out: &Forfeit, name: Option<&String>) -> impl Iterator<Item = (String, String)> {
    let title = |title: &str| name.map_or(title.into(), |name| format!("{title} ({name})"));
    let line = out.evidence.as_ref().and_then(|evidence| evidence.line.as_ref());
    let stderr = Some(out.stderr()).filter(|stderr| !stderr.is_empty());
    let line = line.map(|line| (title("Its line"), plain(line)));
    line.into_iter().chain(stderr.map(|stderr| (title("The end of its stderr"), plain_lines(stderr, ""))))
}
