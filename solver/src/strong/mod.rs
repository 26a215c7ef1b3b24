//! The value and remoteness of every position that can be reached from a given one, in any game.

mod cycles;
mod entry;
mod explore;
mod memory;
mod saved;
mod stop;
mod table;
mod team;
mod walk;

use referee_rules::{Game, Move, Position, RulesError};

use self::entry::Entry;
pub use self::saved::subject;
use self::table::Table;
use crate::{Error, Limits, Score, Value, keys};

/// Solves every position that can be reached from `root`, which may be a finished one.
///
/// A checkpoint knows a position by its board and player, so a user's game must not be given one.
pub fn solve<'g>(game: &'g dyn Game, root: &Position, limits: &mut Limits) -> Result<Solution<'g>, Error> {
    explore::explore(game, root, limits)
}

/// The number of positions of each value for the player to move, finished ones included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub win: u64,
    pub lose: u64,
    pub tie: u64,
    pub draw: u64,
}

impl Counts {
    pub fn positions(&self) -> u64 {
        self.win + self.lose + self.tie + self.draw
    }

    fn add(&mut self, value: Value) {
        *match value {
            Value::Win => &mut self.win,
            Value::Lose => &mut self.lose,
            Value::Tie => &mut self.tie,
            Value::Draw => &mut self.draw,
        } += 1;
    }

    fn sum(self, other: Self) -> Self {
        Self {
            win: self.win + other.win,
            lose: self.lose + other.lose,
            tie: self.tie + other.tie,
            draw: self.draw + other.draw,
        }
    }
}

/// A solved game. Every score is as the player to move sees it.
pub struct Solution<'g> {
    game: &'g dyn Game,
    root: Position,
    table: Table,
    counts: Counts,
    bytes: usize,
}

impl Solution<'_> {
    /// The score of the position that was solved from. Of a solution that was [read](Solution::read), ask
    /// [`Solution::score`] first.
    pub fn root(&self) -> Score {
        self.score(&self.root).expect("the root is solved")
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The memory that solving took.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// `None` for a position that cannot be reached from the root.
    pub fn score(&self, position: &Position) -> Option<Score> {
        self.find(position)?.0.score()
    }

    /// Every legal move in ascending order, with its score for the mover. The remoteness counts the move
    /// itself, so the best move's score is the position's. Empty if finished or not reachable.
    ///
    /// The solution holds no moves, so this asks the rules, which can fail if they are a user's program.
    pub fn moves(&self, position: &Position) -> Result<Vec<(Move, Score)>, RulesError> {
        let mut moves = Vec::new();
        if self.find(position).is_some() {
            for mv in self.game.legal(position) {
                let child = self.after(position, mv)?;
                let entry =
                    self.find(&child).and_then(|found| found.0.before(child.player != position.player));
                moves.extend(entry.and_then(Entry::score).map(|score| (mv, score)));
            }
        }
        Ok(moves)
    }

    /// The first of the moves that win or tie soonest, or else draw, or else lose latest.
    pub fn best(&self, position: &Position) -> Result<Option<Move>, RulesError> {
        Ok(self.moves(position)?.into_iter().rev().max_by_key(|&(_, score)| score).map(|(mv, _)| mv))
    }

    /// Perfect play to the end of the game or, from a draw, until a position comes round again.
    pub fn line(&self, from: &Position) -> Result<Vec<Move>, RulesError> {
        let (mut line, mut position) = (Vec::new(), from.clone());
        let mut seen = std::collections::HashSet::new();
        while let Some(mv) = self.best(&position)?
            && seen.insert(keys::of(self.game, &position))
        {
            line.push(mv);
            position = self.after(&position, mv)?;
        }
        Ok(line)
    }

    /// Every position once, the root first. Of the boards that count as one position it gives one.
    /// It is for rules that need no program.
    pub fn positions(&self) -> impl Iterator<Item = (Position, Score)> {
        let mut seen = vec![0u64; self.table.number_bound().div_ceil(64)];
        let mut first_sight = move |position: Position| {
            let (entry, number) = self.find(&position)?;
            let (word, bit) = (&mut seen[number / 64], 1 << (number % 64));
            let new = *word & bit == 0;
            *word |= bit;
            new.then_some((position, entry.score()?))
        };
        let mut stack = Vec::from_iter(first_sight(self.root.clone()));
        std::iter::from_fn(move || {
            let (position, score) = stack.pop()?;
            let children = self.game.legal(&position).into_iter().flat_map(|mv| self.after(&position, mv));
            stack.extend(children.filter_map(&mut first_sight));
            Some((position, score))
        })
    }

    fn find(&self, position: &Position) -> Option<(Entry, usize)> {
        let key = (position.size() == self.root.size()).then(|| keys::of(self.game, position))?;
        self.table.find(&key, keys::hash(&key)).map(|(slot, number)| (slot.get(), number))
    }

    fn after(&self, position: &Position, mv: Move) -> Result<Position, RulesError> {
        let mut child = position.clone();
        self.game.play(&mut child, mv)?;
        Ok(child)
    }
}
