//! All sets that a ladder has planned or read from a log, by any version of any bot.

use smallvec::SmallVec;

use crate::log::Record;
use crate::plan::{Slot, Version};

/// A line-up in ascending order, and the number of one of its sets.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SetId {
    pub bots: SmallVec<[Version; 2]>,
    pub number: u64,
}

impl SetId {
    /// The set of a game, and the game's bit in that.
    pub fn of(slot: &Slot) -> (Self, u16) {
        let seats = slot.bots.len() as u64;
        (Self { bots: slot.bots.clone(), number: slot.index / seats }, 1 << (slot.index % seats))
    }
}

#[derive(Default)]
pub struct Set {
    /// A bit for each game that has a record, or was set aside.
    pub finished: u16,
    /// A bit for each game that is being played.
    pub playing: u16,
    /// The [`places`] of each recorded game, one game after the other.
    pub places: SmallVec<[u8; 8]>,
}

/// The places of a game's seats, in the order of their bots in its [`SetId`].
pub fn places(record: &Record) -> SmallVec<[u8; 8]> {
    let versions = record.bots.iter().map(Version::logged);
    let mut seats: SmallVec<[_; 4]> = versions.zip(&record.result.places).collect();
    seats.sort_unstable();
    seats.into_iter().map(|(_, &place)| place as u8).collect()
}
