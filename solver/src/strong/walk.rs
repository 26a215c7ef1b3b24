//! One thread's walk over the reachable positions, depth first.
//!
//! A position gets its score as the walk leaves it, so a game without cycles stores no moves at all. Only
//! a position that leads to a cycle waits for retrograde analysis. Neither depends on who gets there first.
//!
//! No thread waits for another. It puts off a move to a position on another's path. If that is still open when
//! nothing else is left, it goes in too, and both find the same score.

use std::sync::atomic::Ordering::Relaxed;

use referee_rules::{Move, Position};

use super::cycles::Batch;
use super::entry::Entry;
use super::explore::Exploration;
use super::memory::{Full, board_bytes};
use super::stop::Stop;
use super::table::{Lookup, Room, Slot};
use super::team::{Next, Task, locked};
use crate::{Error, Value, keys};

/// How much work, in cells copied, lies between two reports of progress.
const CELLS_PER_REPORT: usize = 200_000;
/// The most positions that are offered at once to idle threads.
const MOST_OFFERS: usize = 64;
/// How many numbers for waiting positions a thread takes at once.
const IDS_AT_ONCE: u32 = 64;

/// A position on the walk's path.
struct Frame<'a> {
    position: Position,
    slot: Slot<'a>,
    /// Where its steps begin, just after the step that led to it.
    first_step: usize,
    /// Where its part of [`Walk::waits_for`] begins.
    first_wait: usize,
    best: Entry,
    /// Its number, if it waits and this thread is the one to record its moves.
    waiting_id: Option<u32>,
}

/// A move that the walk has yet to score.
#[derive(Clone, Copy, Default)]
struct Step {
    hash: u64,
    mv: Move,
    passes: bool,
    is_put_off: bool,
}

/// Takes the number of positions found. It may stop the team.
pub type Report<'r> = &'r mut dyn FnMut(u64) -> Result<(), Error>;

pub struct Walk<'a> {
    shared: &'a Exploration<'a>,
    room: Room,
    unreported: u64,
    work: usize,
    move_cost: usize,
    /// Frames beyond `depth` are kept for their boards' allocations.
    frames: Vec<Frame<'a>>,
    depth: usize,
    /// So many of the first frames are known to lead to a cycle.
    waiting_depth: usize,
    /// So many of the first frames have had their moves offered.
    offered_depth: usize,
    steps: Vec<Step>,
    /// The key that each step leads to, one after another.
    keys: Vec<u32>,
    key_words: usize,
    /// The waiting positions to which the frames have moves, and whether each move gives the turn away.
    waits_for: Vec<(u32, bool)>,
    spare_ids: std::ops::Range<u32>,
    batch: Batch,
    child: Position,
    moves: Vec<Move>,
}

impl<'a> Walk<'a> {
    /// Works until nothing is left, or the team is stopped.
    pub fn run(shared: &'a Exploration<'a>, report: Report) -> Result<(), Stop> {
        let mut walk = Self {
            shared,
            room: Room::default(),
            unreported: 0,
            work: 0,
            move_cost: shared.game.move_cost(shared.root),
            frames: Vec::new(),
            depth: 0,
            waiting_depth: 0,
            offered_depth: 0,
            steps: Vec::new(),
            keys: Vec::new(),
            key_words: shared.table.key_words(),
            waits_for: Vec::new(),
            spare_ids: 0..0,
            batch: Batch::default(),
            child: shared.root.clone(),
            moves: Vec::new(),
        };
        let worked = walk.take_tasks(report);
        walk.leave_path().map_err(Stop::from).and(worked)
    }

    fn take_tasks(&mut self, report: Report) -> Result<(), Stop> {
        let Exploration { team, memory, .. } = self.shared;
        loop {
            match team.next(memory) {
                Next::Task(task) => self.walk_from(task, report)?,
                Next::NotYet => self.report(report)?,
                Next::Stop => return Ok(()),
            }
        }
    }

    fn walk_from(&mut self, task: Task, report: Report) -> Result<(), Stop> {
        let Exploration { game, team, .. } = self.shared;
        self.steps.clear();
        self.keys.clear();
        self.reserve_steps(1)?;
        self.child = task.position;
        game.push_key(&self.child, &mut self.keys);
        self.steps.push(Step { hash: keys::hash(&self.keys), ..Step::default() });
        match self.look_up() {
            Lookup::NoRoom => return Ok(()),
            Lookup::Added(slot) => self.enter(slot, None)?,
            Lookup::Found(slot) if task.waiting_id.is_some() => self.enter(slot, task.waiting_id)?,
            Lookup::Found(slot) if slot.replace(Entry::UNSCORED, Entry::OPEN) => self.enter(slot, None)?,
            Lookup::Found(_) => {}
        }

        while let Some(frame) = self.frames[..self.depth].last() {
            if self.steps.len() == frame.first_step {
                self.leave()?;
                continue;
            }
            let step = self.steps[self.steps.len() - 1];
            let slot = match self.look_up() {
                Lookup::NoRoom => return Ok(()),
                Lookup::Added(slot) => slot,
                Lookup::Found(slot) => match slot.get().before(step.passes) {
                    Some(score) => {
                        self.take_step(score);
                        continue;
                    }
                    None if self.must_enter(slot)? => slot,
                    None => continue,
                },
            };
            self.child.clone_from(&self.frames[self.depth - 1].position);
            game.play(&mut self.child, step.mv)?;
            self.enter(slot, None)?;
            self.work += (self.moves.len() + 1) * self.move_cost;
            if self.work >= CELLS_PER_REPORT {
                self.report(report)?;
            }
            if team.is_stopped() {
                return Ok(());
            }
            if team.wants_work() {
                self.offer()?;
            }
        }
        team.finish_task();
        Ok(())
    }

    /// The entry to which the last step leads. If the table is full, this stops the team.
    #[inline(always)]
    fn look_up(&mut self) -> Lookup<'a> {
        let step = self.steps.len() - 1;
        let key = &self.keys[step * self.key_words..];
        let lookup = self.shared.table.find_or_add(key, self.steps[step].hash, Entry::OPEN, &mut self.room);
        match lookup {
            Lookup::Found(_) => {}
            Lookup::Added(_) => self.unreported += 1,
            Lookup::NoRoom => {
                self.shared.must_grow.store(true, Relaxed);
                self.shared.team.stop();
            }
        }
        lookup
    }

    /// Visits `self.child`, to which the last step leads.
    fn enter(&mut self, slot: Slot<'a>, waiting_id: Option<u32>) -> Result<(), Stop> {
        let Exploration { game, table, memory, .. } = self.shared;
        if let Some(outcome) = game.outcome(&self.child) {
            self.score(slot, Entry::new(Value::of(outcome, self.child.player), 0));
            return Ok(());
        }
        let (first_step, first_wait, best) = (self.steps.len(), self.waits_for.len(), Entry::UNSCORED);
        if self.depth == self.frames.len() {
            memory.take(board_bytes(&self.child))?;
            let frame =
                Frame { position: self.child.clone(), slot, first_step, first_wait, best, waiting_id };
            memory.push(&mut self.frames, frame)?;
        }
        let frame = &mut self.frames[self.depth];
        std::mem::swap(&mut frame.position, &mut self.child);
        (frame.slot, frame.best, frame.waiting_id) = (slot, best, waiting_id);
        (frame.first_step, frame.first_wait) = (first_step, first_wait);
        self.offered_depth = self.offered_depth.min(self.depth);
        self.depth += 1;
        if waiting_id.is_some() {
            self.waiting_depth = self.depth;
        }

        self.moves.clear();
        game.push_legal(&frame.position, &mut self.moves);
        self.reserve_steps(self.moves.len())?;
        let position = &self.frames[self.depth - 1].position;
        for &mv in &self.moves {
            let (child, start) = (&mut self.child, self.keys.len());
            child.clone_from(position);
            game.play(child, mv)?;
            game.push_key(child, &mut self.keys);
            assert_eq!(self.keys.len() - start, self.key_words, "a game's keys must be equally long");
            let (hash, passes) = (keys::hash(&self.keys[start..]), child.player != position.player);
            self.steps.push(Step { hash, mv, passes, is_put_off: false });
        }
        // All in a row, so that their cache misses overlap.
        self.steps[first_step..].iter().rev().for_each(|step| table.prefetch(step.hash));
        Ok(())
    }

    /// Goes back from the last position on the path, whose steps have all been taken.
    #[inline]
    fn leave(&mut self) -> Result<(), Full> {
        self.depth -= 1;
        let Frame { slot, best, waiting_id, first_wait, .. } = self.frames[self.depth];
        if self.depth >= self.waiting_depth {
            self.score(slot, best);
            return Ok(());
        }
        // The step that led here stays, and will find that this position waits.
        self.waiting_depth = self.depth;
        if let Some(id) = waiting_id {
            self.batch.add(id, best, &self.waits_for[first_wait..], &self.shared.memory)?;
        }
        self.waits_for.truncate(first_wait);
        if self.batch.is_full() { self.hand_in_batch() } else { Ok(()) }
    }

    /// Stores the score of the position to which the last step leads, and takes that step.
    #[inline(always)]
    fn score(&mut self, slot: Slot, score: Entry) {
        slot.set(score);
        if self.depth > 0 {
            let passes = self.steps[self.steps.len() - 1].passes;
            self.take_step(score.before(passes).expect("an unfinished position has a move"));
        }
    }

    /// Takes off the last step, whose move has this score.
    #[inline(always)]
    fn take_step(&mut self, score: Entry) {
        let frame = &mut self.frames[self.depth - 1];
        frame.best = frame.best.max(score);
        self.steps.pop();
        self.keys.truncate(self.steps.len() * self.key_words);
    }

    /// Deals with a last step that leads to a position without a score, unless the walk must go there.
    #[inline(never)]
    fn must_enter(&mut self, slot: Slot) -> Result<bool, Full> {
        let (entry, last) = (slot.get(), self.steps.len() - 1);
        if let Some(id) = entry.waiting_id() {
            self.let_path_wait()?;
            self.shared.memory.push(&mut self.waits_for, (id, self.steps[last].passes))?;
            self.take_step(Entry::UNSCORED);
            return Ok(false);
        }
        if entry != Entry::OPEN {
            return Ok(slot.replace(Entry::UNSCORED, Entry::OPEN));
        }
        if self.frames[self.waiting_depth..self.depth].iter().any(|frame| frame.slot.is(slot)) {
            self.let_path_wait()?;
            return Ok(false);
        }
        if std::mem::replace(&mut self.steps[last].is_put_off, true) {
            return Ok(true);
        }
        let first = self.frames[self.depth - 1].first_step;
        self.steps[first..].rotate_right(1);
        self.keys[first * self.key_words..].rotate_right(self.key_words);
        Ok(false)
    }

    /// The path leads to a cycle, so all its positions wait. Whoever numbers one must record its moves.
    fn let_path_wait(&mut self) -> Result<(), Full> {
        for frame in &mut self.frames[self.waiting_depth..self.depth] {
            if self.spare_ids.is_empty() {
                let first = self.shared.next_id.fetch_add(IDS_AT_ONCE, Relaxed);
                if first > Entry::MAX - IDS_AT_ONCE {
                    return Err(Full);
                }
                self.spare_ids = first..first + IDS_AT_ONCE;
            }
            while let entry @ (Entry::OPEN | Entry::UNSCORED) = frame.slot.get() {
                if frame.slot.replace(entry, Entry::waiting(self.spare_ids.start)) {
                    frame.waiting_id = self.spare_ids.next();
                }
            }
        }
        self.waiting_depth = self.depth;
        Ok(())
    }

    /// Offers the moves that this walk would come to last, since most work lies behind those.
    #[cold]
    fn offer(&mut self) -> Result<(), Stop> {
        let Exploration { game, table, team, memory, .. } = self.shared;
        while team.wants_work() && self.offered_depth + 1 < self.depth {
            let [frame, next] = [0, 1].map(|above| &self.frames[self.offered_depth + above]);
            self.offered_depth += 1;
            let is_untouched = |&step: &usize| {
                let key = &self.keys[step * self.key_words..][..self.key_words];
                table.find(key, self.steps[step].hash).is_none_or(|(slot, _)| slot.get() == Entry::UNSCORED)
            };
            for step in (frame.first_step..next.first_step).filter(is_untouched).take(MOST_OFFERS) {
                let mut position = frame.position.clone();
                game.play(&mut position, self.steps[step].mv)?;
                team.add(Task { position, waiting_id: None }, memory)?;
            }
        }
        Ok(())
    }

    /// Leaves the positions on the path to a later walk, which may be on other threads or in another process.
    fn leave_path(&mut self) -> Result<(), Full> {
        let Exploration { team, memory, .. } = self.shared;
        for frame in &self.frames[..self.depth] {
            frame.slot.replace(Entry::OPEN, Entry::UNSCORED);
            if frame.waiting_id.is_some() {
                team.add(Task { position: frame.position.clone(), waiting_id: frame.waiting_id }, memory)?;
            }
        }
        self.hand_in_batch()
    }

    fn hand_in_batch(&mut self) -> Result<(), Full> {
        locked(&self.shared.waiting).take_in(&mut self.batch, &self.shared.memory)
    }

    fn report(&mut self, report: Report) -> Result<(), Error> {
        let new = std::mem::take(&mut self.unreported);
        self.work = 0;
        report(self.shared.found.fetch_add(new, Relaxed) + new)
    }

    fn reserve_steps(&mut self, count: usize) -> Result<(), Full> {
        self.shared.memory.reserve(&mut self.steps, count)?;
        self.shared.memory.reserve(&mut self.keys, count * self.key_words)
    }
}

/// However one walk ends, even by a panic, the others must not go on waiting for its offers.
impl Drop for Walk<'_> {
    fn drop(&mut self) {
        let Exploration { table, team, memory, .. } = self.shared;
        team.stop();
        table.give_back(std::mem::take(&mut self.room));
        memory.give_back(self.frames.len() * board_bytes(&self.child));
        memory.free(&mut self.frames);
        memory.free(&mut self.steps);
        memory.free(&mut self.keys);
        memory.free(&mut self.waits_for);
        self.batch.free(memory);
    }
}
