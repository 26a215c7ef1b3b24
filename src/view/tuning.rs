//! The parameters of a tuning and their paths, as a table and as charts.

use super::chart::{Chart, Point};
use super::table;
use crate::plan::tuning::{Parameter, Tuning, Waypoint};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const PATH_WIDTH: usize = 32;

pub fn parameters(tuning: &Tuning) -> String {
    let path: Vec<&Waypoint> = tuning.path.points().collect();
    let width = PATH_WIDTH.min(path.len());
    let row = |(at, (parameter, best)): (usize, (&Parameter, f64))| {
        let bar = |column: usize| {
            let value = path[column * (path.len() - 1) / (width - 1).max(1)].values[at];
            BARS[((parameter.share(value) * BARS.len() as f64) as usize).min(BARS.len() - 1)]
        };
        let Parameter { name, start, min, max, is_whole } = parameter;
        let range = format!("{} from {min} to {max}", if *is_whole { "whole" } else { "real" });
        vec![name.clone(), range, start.to_string(), best.to_string(), (0..width).map(bar).collect()]
    };
    let rows = tuning.tuned().enumerate().map(row);
    table(&["parameter", "range", "start", "tuned", "change during tuning"], rows)
}

/// A sentence on each parameter that has ended at a limit, beyond which better values may lie.
pub fn at_limits(tuning: &Tuning) -> Vec<String> {
    let remark = |(parameter, best): (&Parameter, f64)| {
        let share = parameter.share(best);
        let is_at_limit = !(0.1..=0.9).contains(&share) && best != parameter.start && parameter.grain() < 1.0;
        let end = if share < 0.5 { "MIN" } else { "MAX" };
        is_at_limit
            .then(|| format!("{} has ended near its {end}, so a wider range may gain more.", parameter.name))
    };
    tuning.tuned().filter_map(remark).collect()
}

pub fn charts(tuning: &Tuning) -> Vec<Chart> {
    let chart = |(at, (parameter, best)): (usize, (&Parameter, f64))| {
        let point =
            |waypoint: &Waypoint| Point { games: waypoint.games, value: waypoint.values[at], interval: None };
        Chart {
            title: format!("{}, which may be from {} to {}", parameter.name, parameter.min, parameter.max),
            points: tuning.path.points().map(point).collect(),
            levels: vec![
                (best, format!("tuned, the mean of the second half: {best}")),
                (parameter.start, format!("start: {}", parameter.start)),
            ],
        }
    };
    tuning.tuned().enumerate().map(chart).collect()
}
