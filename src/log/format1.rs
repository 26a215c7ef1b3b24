//! Where format 1 differs from a record in memory: it has two bots, and names a winner instead of places.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BotEntry, Record};
use crate::game::{Ending, Evidence, Forfeit, Ranking, Verdict, reason};

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StoredResult {
    /// 1 or -1, or 0 if the game was a draw.
    winner: i8,
    reason: String,
    #[serde(default)]
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Evidence>,
}

/// Reads a record in format 1.
#[derive(Deserialize)]
pub struct Format1(#[serde(with = "Record")] pub Record);

pub fn read_bots<'de, D: Deserializer<'de>>(stored: D) -> Result<Vec<BotEntry>, D::Error> {
    <[BotEntry; 2]>::deserialize(stored).map(Vec::from)
}

pub fn read_result<'de, D: Deserializer<'de>>(stored: D) -> Result<Verdict, D::Error> {
    let StoredResult { winner, reason, detail, evidence } = StoredResult::deserialize(stored)?;
    let (scores, loser) = match winner {
        1 => ([1.0, 0.0], Some(1)),
        -1 => ([0.0, 1.0], Some(0)),
        0 => ([0.5, 0.5], None),
        // Nobody is first, which no replay will bear out.
        _ => return Ok(Verdict { places: vec![2, 2], reason, detail, ..Verdict::default() }),
    };
    if [reason::WON, reason::TIE].contains(&reason.as_str()) {
        return Ok(Verdict { reason, detail, ..Verdict::by_scores(scores.into()) });
    }
    let out = loser.map(|seat| Forfeit {
        seat,
        ply: None,
        reason: reason.clone(),
        detail: detail.clone(),
        evidence,
    });
    Ok(Verdict { reason, detail, ..Ranking::default().verdict(2, Ending::Forfeits, Vec::from_iter(out)) })
}

pub fn write_result<S: Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
    let stored = StoredResult {
        winner: verdict.winner_sign(),
        reason: verdict.reason.clone(),
        detail: verdict.detail.clone(),
        evidence: verdict.forfeits.first().and_then(|forfeit| forfeit.evidence.clone()),
    };
    stored.serialize(serializer)
}
