//! Line charts over the games of a run, and the page that holds them.

use askama::Template;

use super::page;
use crate::error::{Context, Result};
use crate::text::figure;

const STYLE: &str = concat!(include_str!("page/theme.css"), include_str!("chart.css"));
/// The first few games swing widely. So much of a chart's width need not fit into its height.
const UNSETTLED: f64 = 0.1;

pub struct Point {
    pub games: u64,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
}

pub struct Chart {
    pub title: String,
    pub points: Vec<Point>,
    /// Values that get a line and a label, and are always in view.
    pub levels: Vec<(f64, String)>,
}

/// A chart in a square of 100, with 0 at the top left.
struct Drawing<'a> {
    title: &'a str,
    description: String,
    line: String,
    band: String,
    /// Each is a place and a label.
    columns: Vec<(f64, String)>,
    rows: Vec<(f64, String)>,
    levels: Vec<(f64, &'a str)>,
}

/// A few round numbers within a range.
fn ticks(low: f64, high: f64) -> impl Iterator<Item = f64> {
    let power = 10f64.powf(((high - low) / 5.0).log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| (high - low) / step <= 6.0);
    let step = step.unwrap_or(10.0 * power);
    ((low / step).ceil() as i64..=(high / step).floor() as i64).take(10).map(move |count| count as f64 * step)
}

impl Chart {
    fn draw(&self) -> Option<Drawing<'_>> {
        let last = self.points.last()?;
        let games = last.games.max(1) as f64;
        let settled = self
            .points
            .iter()
            .filter(|point| point.interval.is_none() || point.games as f64 >= UNSETTLED * games);
        let shown = settled.flat_map(|point| point.interval.unwrap_or([point.value; 2]));
        let shown = shown.chain(self.levels.iter().map(|level| level.0));
        let (low, high) =
            shown.fold((last.value, last.value), |(low, high), value| (low.min(value), high.max(value)));
        let margin = if high > low { (high - low) / 10.0 } else { 1.0 };
        let (low, high) = (low - margin, high + margin);

        let down = |value: f64| 100.0 * (high - value) / (high - low);
        let at = |point: &Point, value: f64| {
            format!("{:.2} {:.2}", 100.0 * point.games as f64 / games, down(value))
        };
        let edge =
            |side: usize| self.points.iter().filter_map(move |point| Some(at(point, point.interval?[side])));
        let path = |corners: Vec<String>| {
            if corners.is_empty() { String::new() } else { format!("M{}", corners.join("L")) }
        };
        let whole_games = ticks(0.0, games).filter(|tick| tick.fract() == 0.0);
        Some(Drawing {
            title: &self.title,
            description: format!("It is {} after {} games", figure(last.value), last.games),
            line: path(self.points.iter().map(|point| at(point, point.value)).collect()),
            band: path(edge(0).chain(edge(1).rev()).collect()),
            columns: whole_games.map(|tick| (100.0 * tick / games, figure(tick))).collect(),
            rows: ticks(low, high).map(|tick| (down(tick), figure(tick))).collect(),
            levels: self.levels.iter().map(|(value, label)| (down(*value), label.as_str())).collect(),
        })
    }
}

#[derive(Template)]
#[template(path = "charts.html")]
struct Document<'a> {
    head: &'static str,
    style: &'static str,
    heading: &'a str,
    result: &'a str,
    drawings: Vec<Drawing<'a>>,
}

/// One file with a run's `result`, as the terminal has it, and its charts. It needs no network.
pub fn document(heading: &str, result: &str, charts: &[Chart]) -> Result<String> {
    let drawings = charts.iter().filter_map(Chart::draw).collect();
    let document = Document { head: page::HEAD, style: STYLE, heading, result, drawings };
    document.render().system("cannot write the page")
}
