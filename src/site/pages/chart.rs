//! An entrant's rating over time, as `chart.html` draws it.

use std::time::{Duration, SystemTime};

use crate::site::snapshot::RatingAt;
use crate::text::figure;

pub struct Chart {
    pub title: &'static str,
    /// An SVG path in a square of 100.
    pub line: String,
    pub low: String,
    pub high: String,
    pub first: End,
    pub last: End,
}

pub struct End {
    /// By RFC 3339.
    pub time: String,
    pub rating: String,
}

impl Chart {
    /// `None` until the rating has changed.
    pub fn of(title: &'static str, history: &[RatingAt]) -> Option<Self> {
        let [first, .., last] = history else { return None };
        let low = history.iter().map(|point| point.rating).fold(f64::INFINITY, f64::min);
        let high = history.iter().map(|point| point.rating).fold(f64::NEG_INFINITY, f64::max);
        let span = last.time.saturating_sub(first.time).max(1) as f64;
        let across = |point: &RatingAt| 100.0 * point.time.saturating_sub(first.time) as f64 / span;
        let down = |point: &RatingAt| 100.0 * (high - point.rating) / (high - low).max(f64::MIN_POSITIVE);
        // A rating stays as it is until the next result.
        let steps = history[1..].iter().map(|point| format!("H{:.1}V{:.1}", across(point), down(point)));
        let end = |point: &RatingAt| End {
            time: humantime::format_rfc3339_seconds(
                SystemTime::UNIX_EPOCH + Duration::from_millis(point.time),
            )
            .to_string(),
            rating: figure(point.rating),
        };
        let line = format!("M0 {:.1}{}", down(first), steps.collect::<String>());
        Some(Self { title, line, low: figure(low), high: figure(high), first: end(first), last: end(last) })
    }
}
