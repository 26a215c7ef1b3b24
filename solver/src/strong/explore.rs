//! The walk over all reachable positions, depth first.
//!
//! A position gets its score as the walk leaves it, so a game without cycles stores no moves at all. Only
//! a position that leads back into the walk's own path, at once or later, waits for retrograde analysis.

use referee_rules::{Game, Move, Position};

use super::cycles::Waiting;
use super::entry::Entry;
use super::memory::{Full, Memory};
use super::table::{SHARDS, Table};
use super::{Counts, Solution};
use crate::{Error, Limits, Value, keys};

/// How much work, in cells copied, lies between two reports of progress.
const CELLS_PER_REPORT: usize = 200_000;
/// A generous guess at what the allocator adds to a board.
const ALLOCATION_OVERHEAD: usize = 32;

/// A position on the walk's path.
struct Frame {
    position: Position,
    /// Where its steps begin, just after the step that led to it.
    first_step: usize,
    best: Entry,
}

/// A move that the walk has yet to score.
#[derive(Clone, Copy)]
struct Step {
    hash: u64,
    mv: Move,
    passes: bool,
}

enum Stop {
    Full,
    Other(Error),
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

struct Walk<'a> {
    game: &'a dyn Game,
    table: Table,
    waiting: Waiting,
    memory: Memory,
    found: u64,
    /// Frames beyond `depth` are kept for their boards' allocations.
    frames: Vec<Frame>,
    depth: usize,
    steps: Vec<Step>,
    /// The key that each step leads to, one after another.
    keys: Vec<u32>,
    key_words: usize,
    child: Position,
    moves: Vec<Move>,
}

pub fn explore<'g>(game: &'g dyn Game, root: &Position, limits: &mut Limits) -> Result<Solution<'g>, Error> {
    let key_words = keys::of(game, root).len();
    let mut walk = Walk {
        game,
        table: Table::new(key_words),
        waiting: Waiting::default(),
        memory: Memory::new(limits.memory),
        found: 0,
        frames: Vec::new(),
        depth: 0,
        steps: Vec::new(),
        keys: Vec::new(),
        key_words,
        child: root.clone(),
        moves: Vec::new(),
    };
    walk.run(limits).map_err(|stop| match stop {
        Stop::Full => Error::Memory { limit: walk.memory.limit, positions: walk.found },
        Stop::Other(error) => error,
    })?;

    let Walk { mut table, mut waiting, memory, found, .. } = walk;
    let mut ticks = 0u32;
    waiting.settle(|| {
        ticks = ticks.wrapping_add(1);
        if ticks.is_multiple_of(4096) { limits.report(found, memory.used) } else { Ok(()) }
    })?;
    let mut counts = Counts::default();
    for shard in 0..SHARDS {
        limits.report(found, memory.used)?;
        table.map_shard(shard, |entry| {
            let entry = entry.waiting_id().map_or(entry, |id| waiting.score(id));
            counts.add(entry.value().expect("every position is scored or waiting"));
            entry
        });
    }
    Ok(Solution { game, root: root.clone(), table, counts, bytes: memory.used })
}

impl Walk<'_> {
    fn run(&mut self, limits: &mut Limits) -> Result<(), Stop> {
        self.reserve_steps(1)?;
        self.game.push_key(&self.child, &mut self.keys);
        self.steps.push(Step { hash: keys::hash(&self.keys), mv: Move::default(), passes: false });
        self.table.find_or_add(&self.keys, self.steps[0].hash, &mut self.memory)?;
        self.enter()?;
        let mut work = 0;
        while let Some(frame) = self.frames[..self.depth].last() {
            if self.steps.len() == frame.first_step {
                self.depth -= 1;
                self.leave(frame.best)?;
                continue;
            }
            let step = self.steps.len() - 1;
            let (Step { hash, mv, .. }, key) = (self.steps[step], &self.keys[step * self.key_words..]);
            if let Some(entry) = self.table.find_or_add(key, hash, &mut self.memory)? {
                self.score_step(entry)?;
                continue;
            }
            self.child.clone_from(&frame.position);
            self.game.play(&mut self.child, mv)?;
            self.enter()?;
            work += (self.moves.len() + 1) * self.child.board.cells().len();
            if work >= CELLS_PER_REPORT {
                work = 0;
                limits.report(self.found, self.memory.used)?;
            }
        }
        Ok(())
    }

    /// Visits `self.child`, a new position to which the last step leads.
    fn enter(&mut self) -> Result<(), Stop> {
        self.found += 1;
        let first_step = self.steps.len();
        if let Some(outcome) = self.game.outcome(&self.child) {
            return Ok(self.leave(Entry::new(Value::of(outcome, self.child.player), 0))?);
        }
        if self.depth == self.frames.len() {
            self.memory.reserve(&mut self.frames, 1)?;
            self.memory.take(self.child.board.cells().len() + ALLOCATION_OVERHEAD)?;
            self.frames.push(Frame { position: self.child.clone(), first_step, best: Entry::UNSCORED });
        }
        let frame = &mut self.frames[self.depth];
        std::mem::swap(&mut frame.position, &mut self.child);
        (frame.first_step, frame.best) = (first_step, Entry::UNSCORED);

        self.moves.clear();
        self.game.push_legal(&frame.position, &mut self.moves);
        self.reserve_steps(self.moves.len())?;
        let position = &self.frames[self.depth].position;
        for &mv in &self.moves {
            let (child, start) = (&mut self.child, self.keys.len());
            child.clone_from(position);
            self.game.play(child, mv)?;
            self.game.push_key(child, &mut self.keys);
            assert_eq!(self.keys.len() - start, self.key_words, "a game's keys must be equally long");
            let (hash, passes) = (keys::hash(&self.keys[start..]), child.player != position.player);
            self.steps.push(Step { hash, mv, passes });
        }
        self.depth += 1;
        // All in a row, so that their cache misses overlap.
        self.steps[first_step..].iter().rev().for_each(|step| self.table.prefetch(step.hash));
        Ok(())
    }

    /// Stores the best score of the position to which the last step leads, and goes back from it.
    #[inline]
    fn leave(&mut self, best: Entry) -> Result<(), Full> {
        let step = self.steps.len() - 1;
        let entry = self.table.entry(&self.keys[step * self.key_words..], self.steps[step].hash);
        match Entry(*entry).waiting_id() {
            Some(id) => self.waiting.set_best(id, best),
            None => *entry = best.0,
        }
        let entry = Entry(*entry);
        if self.depth == 0 { Ok(()) } else { self.score_step(entry) }
    }

    /// Takes off the last step, which leads to `entry`.
    #[inline(always)]
    fn score_step(&mut self, entry: Entry) -> Result<(), Full> {
        let step = self.steps.len() - 1;
        let frame = &mut self.frames[self.depth - 1];
        match entry.before(self.steps[step].passes) {
            Some(score) => frame.best = frame.best.max(score),
            None => self.wait_for(step)?,
        }
        self.steps.pop();
        self.keys.truncate(step * self.key_words);
        Ok(())
    }

    /// Makes the last position on the path wait for the one to which `step` leads.
    #[inline(never)]
    fn wait_for(&mut self, step: usize) -> Result<(), Full> {
        let own_step = self.frames[self.depth - 1].first_step - 1;
        let (from, to) = (self.waiting_id(own_step)?, self.waiting_id(step)?);
        self.waiting.link(from, to, self.steps[step].passes, &mut self.memory)
    }

    /// The number under which a step's position waits, given to it now if it has none.
    fn waiting_id(&mut self, step: usize) -> Result<u32, Full> {
        let key = &self.keys[step * self.key_words..][..self.key_words];
        let entry = self.table.entry(key, self.steps[step].hash);
        if let Some(id) = Entry(*entry).waiting_id() {
            return Ok(id);
        }
        let id = self.waiting.add(&mut self.memory)?;
        *entry = Entry::waiting(id).0;
        Ok(id)
    }

    fn reserve_steps(&mut self, count: usize) -> Result<(), Full> {
        self.memory.reserve(&mut self.steps, count)?;
        self.memory.reserve(&mut self.keys, count * self.key_words)
    }
}
