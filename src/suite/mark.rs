//! What is kept of each bot's result in each case, for the grade sheet, JUnit XML, JSON and feedback.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::feedback::FailedGames;
use super::{Case, CaseResult, Suite, points};
use crate::error::Unfit;
use crate::program::Entrant;

/// A bot under test, built or not.
pub struct Candidate {
    pub name: String,
    /// Its path or its command.
    pub source: String,
    pub entrant: Result<Arc<Entrant>, Unfit>,
}

/// One bot's result in one case.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mark {
    pub suite: String,
    #[serde(rename = "name")]
    pub case: String,
    pub bot: String,
    /// The bot as it was named.
    #[serde(skip)]
    pub source: String,
    /// `None` if it could not be built.
    pub digest: Option<String>,
    pub passed: bool,
    pub summary: String,
    /// Why the bot could not play, or its first forfeit.
    pub fault: Option<String>,
    /// What it earned, and what the case is worth.
    pub points: f64,
    pub max_points: f64,
    /// In a match with an opponent: from 0 to 1, as `min-score` counts it.
    pub score: Option<f64>,
    /// In a match of a game that is ranked by score.
    pub mean_score: Option<f64>,
    /// All that a terminal shows of a failure, without colour.
    #[serde(skip)]
    pub story: String,
    /// Only with feedback.
    #[serde(skip)]
    pub failed_games: FailedGames,
}

impl Mark {
    pub fn new(suite: &Suite, case: &Case, bot: &Candidate, result: &CaseResult) -> Self {
        let max_points = case.points.unwrap_or(1.0);
        Self {
            suite: suite.name.clone(),
            case: case.name.clone(),
            bot: bot.name.clone(),
            source: bot.source.clone(),
            digest: bot.entrant.as_ref().ok().map(|entrant| entrant.digest.clone()),
            passed: result.passed,
            summary: result.summary.clone(),
            fault: result.fault.clone(),
            points: if result.passed { max_points } else { points::part(max_points, result.partial_credit) },
            max_points,
            score: result.score,
            mean_score: result.mean_score,
            story: String::new(),
            failed_games: FailedGames::default(),
        }
    }

    /// The name of its case.
    pub(super) fn title(&self, has_several_suites: bool) -> String {
        if has_several_suites { format!("{}: {}", self.suite, self.case) } else { self.case.clone() }
    }
}

/// The points that were earned, and those that could have been.
pub fn total<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> (f64, f64) {
    marks.into_iter().fold((0.0, 0.0), |(points, most), mark| (points + mark.points, most + mark.max_points))
}

/// The distinct values of `key`, in order, each with its marks.
pub(super) fn grouped<'a, K: Copy + Eq + std::hash::Hash>(
    marks: &'a [Mark],
    key: impl Fn(&'a Mark) -> K,
) -> Vec<(K, Vec<&'a Mark>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<_>)>::new(), HashMap::new());
    for mark in marks {
        let place = *places.entry(key(mark)).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key(mark), Vec::new()));
        }
        groups[place].1.push(mark);
    }
    groups
}

/// The marks of each name.
pub(super) fn by_bot(marks: &[Mark]) -> Vec<Vec<&Mark>> {
    grouped(marks, |mark| &mark.bot).into_iter().map(|(_, marks)| marks).collect()
}

/// Each digest that several bots have, with their names.
pub fn identical(marks: &[Mark]) -> Vec<(&str, Vec<&str>)> {
    let groups = grouped(marks, |mark| mark.digest.as_deref()).into_iter().filter_map(|(digest, marks)| {
        let mut names: Vec<_> = marks.iter().map(|mark| mark.bot.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        Some((digest?, names))
    });
    groups.filter(|(_, names)| names.len() > 1).collect()
}
