//! Where format 1 differs from a record in memory: it has two bots, and names a winner instead of places.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::BotEntry;
use crate::game::{Evidence, Forfeit, Verdict, reason};

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StoredResult {
    /// 1 or -1, or 0 if the game ended level.
    winner: i8,
    reason: String,
    #[serde(default)]
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Evidence>,
}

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
        return Ok(Verdict::by_scores(scores.into(), &reason, detail));
    }
    let mut verdict = Verdict::cut_short(2, loser.as_slice(), &reason, detail);
    verdict
        .forfeits
        .extend(loser.filter(|_| reason::is_fault(&reason)).map(|seat| Forfeit { seat, evidence }));
    Ok(verdict)
}

pub fn write_result<S: Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
    let stored = StoredResult {
        winner: verdict.winner_sign(),
        reason: verdict.reason.clone(),
        detail: verdict.detail.clone(),
        evidence: verdict.evidence().cloned(),
    };
    stored.serialize(serializer)
}
