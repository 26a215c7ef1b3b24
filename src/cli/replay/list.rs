//! `replay --list`.

use serde::Serialize;

use crate::cli::flags::Style;
use crate::error::Result;
use crate::log::Record;
use crate::output::{say, say_json};
use crate::text::{count, listed, plain};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListedJson<'a> {
    id: Option<&'a str>,
    /// Both by seat.
    bots: Vec<String>,
    places: &'a [usize],
    plies: usize,
    reason: &'a str,
    /// The seats that forfeited.
    forfeits: Vec<usize>,
}

pub fn print(record: &Record, style: Style) -> Result<()> {
    let result = &record.result;
    if style.json {
        return say_json(&ListedJson {
            id: record.id.as_deref(),
            bots: record.names(),
            places: &result.places,
            plies: record.plies(),
            reason: &result.reason,
            forfeits: result.forfeits.iter().map(|forfeit| forfeit.seat).collect(),
        });
    }
    let id = if record.id.is_some() { record.short_id() } else { "(no id)".into() };
    if style.quiet {
        return say!("{}", plain(&id));
    }
    let firsts: Vec<_> = (0..record.bots.len()).filter(|&seat| result.places[seat] == 1).collect();
    let outcome = match firsts[..] {
        _ if record.is_unfinished => "unfinished".into(),
        _ if record.bots.len() == 1 => "over".into(),
        [winner] => format!("{} wins", record.name(winner)),
        _ if firsts.is_empty() || firsts.len() == record.bots.len() => "level".into(),
        _ => format!(
            "{} come first",
            listed(&Vec::from_iter(firsts.iter().map(|&seat| record.name(seat).into())))
        ),
    };
    let mut line = format!(
        "{id}  {}: {outcome} after {}",
        record.names().join(" vs "),
        count(record.plies() as u64, "ply")
    );
    line.extend(
        result.forfeits.iter().map(|one| format!("; {} forfeits ({})", record.name(one.seat), one.reason)),
    );
    say!("{}", plain(&line))
}
