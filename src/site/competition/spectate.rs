//! What the public sees of single games. A secret is not shown while any game with that deal is still to be played.

use super::Competition;
use crate::arena::Event;
use crate::error::Result;
use crate::log::{Record, Turn};
use crate::plan::Fixture;
use crate::sync::locked;
use crate::view::replay::{Replay, ShownReplay, Viewer};

const IN_PLAY: &str = "This game has secrets.\nIt is shown once all games with its deal are over.";
const DEAL_IN_PLAY: &str = "Other games have the same deal.\nIt is shown once they are over.";

impl Competition {
    /// Any game of the logs.
    pub fn replay(&self, id: &str) -> Result<Option<Replay>> {
        let replay = |record: Record| match self.has_deal_in_play(&record) {
            true => Ok(Replay::Shown(ShownReplay::withheld(&record, DEAL_IN_PLAY))),
            false => Replay::of(&record, Viewer::Public),
        };
        self.record(id)?.map(replay).transpose()
    }

    fn has_deal_in_play(&self, record: &Record) -> bool {
        !self.schedule.setup.is_open() && locked(&self.results).is_set_open(record)
    }

    /// The games that are being played.
    pub fn live(&self) -> Vec<Replay> {
        let records: Vec<_> = locked(&self.playing).values().cloned().collect();
        let replay = |record: &Record| match self.schedule.setup.is_open() {
            true => Replay::of(record, Viewer::Public).ok().map(Replay::with_last_picture_only),
            false => Some(Replay::Shown(ShownReplay::withheld(record, IN_PLAY))),
        };
        records.iter().filter_map(replay).collect()
    }

    /// Keeps a game as far as it has come.
    pub(super) fn follow(&self, fixture: &Fixture, event: Event) -> Result<()> {
        match event {
            Event::Waiting => return self.check_running(),
            Event::Began(_) => {
                let so_far = Record { id: None, cpu_us: None, wall_us: None, ..fixture.blank_record() };
                locked(&self.playing).insert(fixture.id.clone(), so_far);
            }
            Event::Moved(ply, _) => {
                if let Some(so_far) = locked(&self.playing).get_mut(&fixture.id) {
                    let turn = Turn { ply: ply.number, seat: ply.seat, is_forced: ply.is_forced };
                    so_far.add_untimed_move(turn, ply.chosen.clone());
                }
            }
            _ => {}
        }
        Ok(())
    }
}
