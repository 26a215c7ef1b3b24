//! What the public sees of single games. A secret is not shown while any game with that deal is still to be played.

use super::Competition;
use crate::arena::Event;
use crate::error::Result;
use crate::log::{Record, Turn};
use crate::plan::Fixture;
use crate::sync::locked;
use crate::view::replay::{Replay, ShownReplay, Viewer};

const IN_PLAY: &str = "This game has hidden information.\nIt is shown once all games with its deal are over.";
const DEAL_IN_PLAY: &str = "Other games have the same deal.\nIt is shown once they are over.";

/// What the bots of a replay are called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Names {
    /// For programs.
    Own,
    Displayed,
}

pub struct Watched {
    pub id: String,
    pub replay: Replay,
    /// The bots' own names, by seat.
    pub bots: Vec<String>,
}

impl Competition {
    /// Any game of the logs that is public.
    pub fn replay(&self, id: &str, names: Names) -> Result<Option<Watched>> {
        let withheld = |record: &Record| self.has_deal_in_play(record).then_some(DEAL_IN_PLAY);
        self.public_record(id)?.map(|record| self.watched(id, withheld(&record), record, names)).transpose()
    }

    pub fn practice_replay(&self, id: &str) -> Result<Option<Watched>> {
        self.practice_record(id)?.map(|record| self.watched(id, None, record, Names::Displayed)).transpose()
    }

    /// `withheld` says why no move may be seen.
    pub(super) fn watched(
        &self,
        id: &str,
        withheld: Option<&str>,
        mut record: Record,
        names: Names,
    ) -> Result<Watched> {
        let bots = record.names();
        if names == Names::Displayed {
            self.snapshot().display(&mut record);
        }
        let replay = match withheld {
            Some(why) => Replay::Shown(ShownReplay::withheld(&record, why)),
            None => Replay::of(&record, Viewer::Public)?,
        };
        Ok(Watched { id: id.into(), replay, bots })
    }

    fn has_deal_in_play(&self, record: &Record) -> bool {
        !self.schedule.setup.is_open() && locked(&self.results).is_set_open(record)
    }

    /// The ranked games that are being played.
    pub fn live(&self, names: Names) -> Vec<Watched> {
        let (games, withheld) =
            (locked(&self.live).clone(), (!self.schedule.setup.is_open()).then_some(IN_PLAY));
        let watched = games.into_iter().flat_map(|(id, record)| self.watched(&id, withheld, record, names));
        watched.map(|game| Watched { replay: game.replay.with_last_picture_only(), ..game }).collect()
    }

    /// Keeps a game as far as it has come.
    pub(super) fn follow(&self, fixture: &Fixture, event: Event) -> Result<()> {
        match event {
            Event::Waiting => return self.check_running(),
            Event::Began(_) => {
                let so_far = Record { id: None, cpu_us: None, wall_us: None, ..fixture.blank_record() };
                locked(&self.live).insert(fixture.id.clone(), so_far);
            }
            Event::Moved(ply, _) => {
                if let Some(so_far) = locked(&self.live).get_mut(&fixture.id) {
                    let turn = Turn { ply: ply.number, seat: ply.seat, is_forced: ply.is_forced };
                    so_far.add_untimed_move(turn, ply.chosen.clone());
                }
            }
            _ => {}
        }
        Ok(())
    }
}
