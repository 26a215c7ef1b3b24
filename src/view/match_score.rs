//! The result of a match, in words.

use super::chart::{Chart, Point};
use super::standings::{OPENINGS_ADVICE, has_many_repeats};
use crate::game::RankBy;
use crate::log::seat_name;
use crate::settings::Setup;
use crate::stats::{
    Decision, ELO_PER_LOGIT, Estimate, Interim, MatchScore, MatchTotals, Mean, Score, Sprt, logistic,
};
use crate::text::{self, count, figure, plain};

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

/// `+0.35 (95%: -0.12 to +0.84)`.
pub fn signed_mean(Mean { value, low, high }: Mean) -> String {
    let margin = high.map(|high| high - value);
    let signed =
        |value: f64| format!("{}{}", if value < 0.0 { "" } else { "+" }, text::estimate(value, margin));
    let interval = low.zip(high).map(|(low, high)| format!(" (95%: {} to {})", signed(low), signed(high)));
    signed(value) + &interval.unwrap_or_default()
}

pub fn summary(names: &[String; 2], totals: &MatchTotals, setup: &Setup) -> String {
    if totals.games == 0 {
        return "No game was played.".into();
    }
    let mut lines = results(names, totals, setup);
    for (name, forfeits) in names.iter().zip(&totals.forfeits).filter(|(_, all)| !all.is_empty()) {
        let reasons: Vec<_> =
            forfeits.iter().map(|(reason, times)| format!("{times} {}", plain(reason))).collect();
        lines.push(format!("  forfeits of {name}: {}", reasons.join(", ")));
    }
    lines.extend(match setup.ranking().by {
        RankBy::Place => by_elo(names, totals),
        RankBy::Score => by_score(names, totals),
    });
    let (games, distinct) = (totals.games, totals.distinct());
    if has_many_repeats(games, distinct) {
        let sets =
            count(totals.distinct_sets(), if setup.seats() > 2 { "distinct set" } else { "distinct pair" });
        lines.push(format!(
            "Only {distinct} of the {games} games are distinct. The figures are only as reliable as those \
             from {sets}."
        ));
        lines.push(OPENINGS_ADVICE.into());
    }
    lines.join("\n")
}

fn results([first, second]: &[String; 2], totals: &MatchTotals, setup: &Setup) -> Vec<String> {
    let (all, games) = (totals.score(), count(totals.games, "game"));
    let heading = match setup.seats() {
        1 => {
            let Score { wins, draws, losses } = all;
            let seeds = count(all.games(), "seed");
            return vec![format!(
                "On {seeds}, {first} did better than {second} in {wins}, equally well in {draws}, and \
                 worse in {losses}"
            )];
        }
        2 => format!("{first} scored {:.1}% in {games}", 100.0 * all.points() / all.games() as f64),
        _ => format!("{first} played {games}, in which only first place is a win"),
    };
    let mut lines = vec![format!("{heading}: {}", score(all))];
    let sides: Vec<_> = (0..setup.seats()).map(|seat| seat_name(setup.has_board(), seat) + ":").collect();
    let width = sides.iter().map(String::len).max().unwrap_or(0);
    lines.extend(
        sides.iter().zip(&totals.sides).map(|(side, &own)| format!("  as {side:width$} {}", score(own))),
    );
    if setup.seats() == 2 {
        let pairs: Vec<_> = totals.sets.iter().map(u64::to_string).collect();
        lines.push(format!("  pairs with 0, ½, 1, 1½, 2 points: {}", pairs.join(", ")));
    }
    lines
}

/// What the interval of A's lead says.
fn verdict([first, second]: &[String; 2], low: Option<f64>, high: Option<f64>) -> String {
    match (low, high) {
        (Some(low), _) if low > 0.0 => format!("{first} is stronger"),
        (_, Some(high)) if high < 0.0 => format!("{second} is stronger"),
        _ => "too few games to be sure which is stronger".into(),
    }
}

fn by_elo(names: &[String; 2], totals: &MatchTotals) -> Vec<String> {
    let estimate = Estimate::of(&totals.evidence());
    let verdict = verdict(names, estimate.elo_low, estimate.elo_high);
    let los = estimate.los.map(|los| format!("Likelihood of superiority {:.1}%: {verdict}.", 100.0 * los));
    let is_open =
        estimate.elo_low.is_none_or(|low| low <= 0.0) && estimate.elo_high.is_none_or(|high| high >= 0.0);
    let favourite = estimate.los.filter(|los| is_open && (los - 0.5).abs() >= 0.4).map(|los| {
        let name = &names[usize::from(los < 0.5)];
        format!("{name} is probably stronger, but the 95% interval still includes 0 Elo. Play more games to be sure.")
    });
    [format!("Elo {}", elo(estimate))].into_iter().chain(los).chain(favourite).collect()
}

fn by_score(names: &[String; 2], totals: &MatchTotals) -> Vec<String> {
    let (Some(lead), [Some(first), Some(second)]) =
        (totals.difference(), totals.scores.map(|own| own.mean()))
    else {
        return vec!["No set of games is complete, so there is no mean score.".into()];
    };
    if lead.low == Some(0.0) && lead.high == Some(0.0) {
        return vec![format!(
            "Both bots scored the same in every set. Their mean score is {}.",
            signed_mean(first)
        )];
    }
    vec![
        format!("Mean score: {} {}, {} {}", names[0], figure(first.value), names[1], figure(second.value)),
        format!("Mean difference {}: {}.", signed_mean(lead), verdict(names, lead.low, lead.high)),
    ]
}

/// How the result of bot A, whose name this is, has come about.
pub fn charts(name: &str, score: &MatchScore, sprt: Option<Sprt>) -> Vec<Chart> {
    let course =
        |point: &dyn Fn(&Interim) -> Option<Point>| score.timeline.points().filter_map(point).collect();
    let share = |interim: &Interim| {
        let Estimate { elo, elo_low, elo_high, los } = Estimate::of(&interim.evidence);
        let percent = |elo: Option<f64>, unbounded: f64| {
            elo.map_or(unbounded, |elo| 100.0 * logistic(elo / ELO_PER_LOGIT))
        };
        let value = percent(elo, if los? > 0.5 { 100.0 } else { 0.0 });
        Some(Point {
            games: interim.games,
            value,
            interval: Some([percent(elo_low, 0.0), percent(elo_high, 100.0)]),
        })
    };
    let difference = |interim: &Interim| {
        let Mean { value, low, high } = interim.difference?;
        Some(Point { games: interim.games, value, interval: low.zip(high).map(Into::into) })
    };
    let (title, points, level) = match score.rank_by {
        RankBy::Place => (format!("The score of {} in percent", plain(name)), course(&share), 50.0),
        RankBy::Score => (format!("The mean lead of {}", plain(name)), course(&difference), 0.0),
    };
    let title = format!("{title}, with its 95% interval");
    let mut charts = vec![Chart { title, points, levels: vec![(level, "equally strong".into())] }];
    charts.extend(sprt.map(|sprt| {
        let [lower, upper] = sprt.bounds();
        Chart {
            title: "The SPRT's log-likelihood ratio (LLR)".into(),
            points: course(&|interim| {
                Some(Point { games: interim.games, value: sprt.llr(&interim.evidence), interval: None })
            }),
            levels: vec![
                (upper, format!("accept H1: {:+} Elo", sprt.elo1)),
                (lower, format!("accept H0: {:+} Elo", sprt.elo0)),
            ],
        }
    }));
    charts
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
