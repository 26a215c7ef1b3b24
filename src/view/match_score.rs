//! The result of a match, in words.

use super::standings::{OPENINGS_ADVICE, has_many_repeats};
use crate::stats::{Decision, Estimate, MatchTotals, Score, Sprt};
use crate::text::{count, plain};

/// `+35 (-12 to +84)`.
pub fn elo(estimate: Estimate) -> String {
    let figure = |elo: Option<f64>| elo.map_or("unbounded".into(), |elo| format!("{:+}", elo.round() as i64));
    match estimate.los {
        None => "unknown".into(),
        Some(_) => format!(
            "{} (95%: {} to {})",
            figure(estimate.elo),
            figure(estimate.elo_low),
            figure(estimate.elo_high)
        ),
    }
}

fn score(score: Score) -> String {
    format!("{}, {}, {}", count(score.wins, "win"), count(score.draws, "draw"), count(score.losses, "loss"))
}

pub fn summary([first, second]: &[String; 2], totals: &MatchTotals) -> String {
    let (all, estimate) = (totals.score(), Estimate::of(&totals.evidence()));
    if all.games() == 0 {
        return "No game was played.".into();
    }
    let share = 100.0 * all.points() / all.games() as f64;
    let mut lines = vec![
        format!("{first} scored {share:.1}% in {}: {}", count(all.games(), "game"), score(all)),
        format!("  as player 1:  {}", score(totals.sides[0])),
        format!("  as player -1: {}", score(totals.sides[1])),
        format!(
            "  pairs with 0, ½, 1, 1½, 2 points: {}",
            totals.pairs.map(|pairs| pairs.to_string()).join(", ")
        ),
    ];
    for (name, forfeits) in
        [first, second].into_iter().zip(&totals.forfeits).filter(|(_, all)| !all.is_empty())
    {
        let reasons: Vec<_> =
            forfeits.iter().map(|(reason, times)| format!("{times} {}", plain(reason))).collect();
        lines.push(format!("  forfeits of {name}: {}", reasons.join(", ")));
    }
    lines.push(format!("Elo {}", elo(estimate)));
    if let Some(los) = estimate.los {
        let verdict = match (estimate.elo_low, estimate.elo_high) {
            (Some(low), _) if low > 0.0 => format!("{first} is stronger"),
            (_, Some(high)) if high < 0.0 => format!("{second} is stronger"),
            _ => "too few games to be sure which is stronger".into(),
        };
        lines.push(format!("Likelihood of superiority {:.1}%: {verdict}.", 100.0 * los));
    }
    let (games, distinct) = (all.games(), totals.distinct());
    if has_many_repeats(games, distinct) {
        let pairs = count(totals.distinct_pairs(), "distinct pair");
        lines.push(format!(
            "Only {distinct} of the {games} games are distinct. The figures have the weight of {pairs}."
        ));
        lines.push(OPENINGS_ADVICE.into());
    }
    lines.join("\n")
}

pub fn sprt(name: &str, sprt: Sprt, pairs: &[f64], decision: Option<Decision>) -> String {
    let (Sprt { elo0, elo1, .. }, [lower, upper], name) = (sprt, sprt.bounds(), plain(name));
    let verdict = match decision {
        Some(Decision::H1) => {
            format!("H1 is accepted: {name} is nearer {elo1:+} Elo than {elo0:+}, or above it")
        }
        Some(Decision::H0) => {
            format!("H0 is accepted: {name} is nearer {elo0:+} Elo than {elo1:+}, or below it")
        }
        None => "There is no verdict".into(),
    };
    format!("SPRT: LLR {:.2}, with bounds {lower:.2} and {upper:.2}. {verdict}.", sprt.llr(pairs))
}
