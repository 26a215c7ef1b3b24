//! What a bot's `info` says of a position, and what that is as a chance to win.

use referee_solver::Value;
use serde_json::Value as Json;

use crate::stats::logistic;

/// `@champion`'s score for odds of `e` to 1.
const CHAMPION_UNIT: f64 = 256.0;
/// A score of so many times a bot's small ones stands for a win.
const WINNING_FACTOR: f64 = 100.0;

/// For the player to move. It has at least one of the two.
#[derive(Clone, Copy)]
pub struct Rating {
    pub score: Option<f64>,
    /// The value that the bot says the position has.
    pub claim: Option<Value>,
}

impl Rating {
    pub fn of(info: &Json) -> Option<Self> {
        let value_under = |key: &str| {
            let values = [Value::Lose, Value::Draw, Value::Tie, Value::Win];
            values.into_iter().find(|value| info[key] == value.name())
        };
        let rating =
            Self { score: info["score"].as_f64(), claim: value_under("proven").or(value_under("score")) };
        (rating.score.is_some() || rating.claim.is_some()).then_some(rating)
    }
}

/// A level end counts as half a win.
pub fn chance_of(value: Value) -> f64 {
    match value {
        Value::Lose => 0.0,
        Value::Draw | Value::Tie => 0.5,
        Value::Win => 1.0,
    }
}

/// The mover's chance to win by each of one bot's ratings. `command` is the bot's, as a log has it.
pub fn chances(command: &[String], ratings: &[Option<Rating>]) -> Vec<Option<f64>> {
    let guesses = ratings.iter().flatten().filter(|rating| rating.claim.is_none());
    let scale = Scale::of(command, guesses.filter_map(|rating| rating.score).collect());
    let chance =
        |rating: Rating| rating.claim.map(chance_of).or(rating.score.map(|score| scale.chance(score)));
    ratings.iter().map(|rating| rating.and_then(chance)).collect()
}

/// How a bot's scores are to be read.
enum Scale {
    /// They are chances already.
    Share,
    /// 0 is level, and this score stands for odds of `e` to 1.
    LogOdds(f64),
}

impl Scale {
    fn of(command: &[String], scores: Vec<f64>) -> Self {
        if matches!(command, [referee, bot, name] if [referee, bot] == ["referee", "bot"] && name.starts_with("champion"))
        {
            return Self::LogOdds(CHAMPION_UNIT);
        }
        if scores.iter().all(|score| (0.0..=1.0).contains(score))
            && scores.iter().any(|score| score.fract() != 0.0)
        {
            return Self::Share;
        }
        let mut leads: Vec<f64> = scores.into_iter().map(f64::abs).filter(|&lead| lead > 0.0).collect();
        leads.sort_by(f64::total_cmp);
        let small = leads.get(leads.len() / 4).copied().unwrap_or(1.0);
        leads.retain(|&lead| lead <= WINNING_FACTOR * small);
        Self::LogOdds(leads.get(leads.len() / 2).copied().unwrap_or(1.0))
    }

    fn chance(&self, score: f64) -> f64 {
        match self {
            Self::Share => score,
            Self::LogOdds(unit) => logistic(score / unit),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn percents(command: &str, infos: Json) -> Vec<Option<u32>> {
        let ratings: Vec<_> = infos.as_array().unwrap().iter().map(Rating::of).collect();
        let chances = chances(&shlex::split(command).unwrap(), &ratings);
        chances.into_iter().map(|chance| Some((100.0 * chance?).round() as u32)).collect()
    }

    fn of_scores(command: &str, scores: &[f64]) -> Vec<u32> {
        percents(command, scores.iter().map(|score| json!({"score": score})).collect())
            .into_iter()
            .flatten()
            .collect()
    }

    #[test]
    fn scores_of_any_scale_become_chances() {
        assert_eq!(of_scores("./bot", &[0.25, 0.5, 1.0]), [25, 50, 100]);
        assert_eq!(of_scores("./bot", &[0.0, 1.0, -2.0, 4.0, 1e6, -1e6]), [50, 62, 27, 88, 100, 0]);
        assert_eq!(of_scores("./bot", &[0.0, 100.0, -200.0, 400.0]), [50, 62, 27, 88]);
        assert_eq!(of_scores("./bot", &[0.0, 0.0]), [50, 50]);
        assert_eq!(of_scores("referee bot champion:nodes=5", &[0.0, 256.0]), [50, 73]);
    }

    #[test]
    fn a_claim_overrides_the_score_and_other_info_is_no_rating() {
        let infos =
            json!([{"score": 9, "proven": "lose"}, {"score": "tie"}, {"score": "high"}, "text", [1], null]);
        assert_eq!(percents("./bot", infos), [Some(0), Some(50), None, None, None, None]);
    }
}
