//! What the site keeps in memory of each game. It is public, and small, since there may be a million.

use std::sync::Arc;

use compact_str::CompactString;
use serde::Serialize;
use smallvec::SmallVec;

use crate::game::{Finish, Forfeit};
use crate::log::Record;
use crate::stats::Facts;
use crate::text::plain;
use crate::view::public;

/// Takes no memory of its own in a game of two seats.
type BySeat<T> = SmallVec<[T; 2]>;

/// A game as lists have it.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GameSummary {
    pub id: Arc<str>,
    #[cfg_attr(test, schemars(with = "String"))]
    pub game: CompactString,
    pub rows: usize,
    pub cols: usize,
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub bots: BySeat<CompactString>,
    /// 0 unless the game has two seats.
    pub winner: i8,
    /// Both by seat. Only a user's game has scores.
    #[cfg_attr(test, schemars(with = "Vec<usize>"))]
    pub places: BySeat<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scores: Option<Box<[f64]>>,
    /// The seats that forfeited or resigned.
    #[serde(skip)]
    pub out: Box<[Out]>,
    #[cfg_attr(test, schemars(with = "String"))]
    pub reason: CompactString,
    pub plies: usize,
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub played: Option<CompactString>,
    #[cfg_attr(test, schemars(with = "Vec<u64>"))]
    pub cpu_us: BySeat<u64>,
    /// In waves.
    pub longest_chain: u32,
    /// The most cells by which the winner was behind.
    pub deficit: u32,
}

#[derive(Clone)]
pub struct Out {
    pub seat: usize,
    pub reason: String,
}

impl GameSummary {
    pub fn of(record: &Record, facts: &Facts) -> Self {
        let out = |out: &Forfeit| Out { seat: out.seat, reason: plain(&public::text(&out.reason)) };
        Self {
            id: record.id.as_deref().unwrap_or_default().into(),
            game: record.game.as_str().into(),
            rows: record.rows,
            cols: record.cols,
            bots: record.bots.iter().map(|bot| bot.name.as_str().into()).collect(),
            winner: record.result.winner_sign(),
            places: record.result.places.as_slice().into(),
            scores: record.own.as_ref().and(record.result.scores.as_deref().map(Box::from)),
            out: record.result.out().into_iter().map(out).collect(),
            reason: plain(&public::text(&record.result.reason)).as_str().into(),
            plies: record.plies(),
            played: record.played.as_deref().map(CompactString::from),
            cpu_us: facts.activity.iter().map(|activity| activity.cpu_us).collect(),
            longest_chain: facts.activity.iter().map(|activity| activity.longest_chain).max().unwrap_or(0),
            deficit: facts.deficit,
        }
    }

    pub fn has_board(&self) -> bool {
        self.rows > 0
    }

    /// Of several seats that its copies took, the one that did best.
    pub fn seat_of(&self, name: &str) -> Option<usize> {
        (0..self.bots.len()).filter(|&seat| self.bots[seat] == name).min_by_key(|&seat| self.places[seat])
    }

    /// How a seat did against the best of the others.
    pub fn finish(&self, seat: usize) -> Finish {
        match self.places[seat] {
            1 if self.places.iter().filter(|&&place| place == 1).count() == 1 => Finish::Win,
            1 => Finish::Draw,
            _ => Finish::Loss,
        }
    }

    /// Whether this seat did better than every other, of which there is at least one.
    pub fn is_won_by(&self, seat: usize) -> bool {
        self.places.len() > 1 && self.finish(seat) == Finish::Win
    }
}
