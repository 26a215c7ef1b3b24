//! The division of a data set into examples to train on and examples to test with.

use referee_rules::Size;

use crate::{Encoding, Example};

#[derive(Clone, Copy)]
pub struct Split<'a> {
    pub encoding: Encoding,
    pub train: &'a [Example],
    pub test: &'a [Example],
}

impl<'a> Split<'a> {
    /// Sets the last tenth aside, as nearly as a cut between two games allows.
    pub fn new(encoding: Encoding, examples: &'a [Example]) -> Result<Self, String> {
        // Every move adds to the board, so where that has not happened a new game has begun.
        let filled = |at: usize| -> u32 {
            examples[at].position.board.cells().iter().map(|cell| u32::from(cell.unsigned_abs())).sum()
        };
        let cut = (1..examples.len())
            .filter(|&at| filled(at) <= filled(at - 1))
            .min_by_key(|at| (at * 10).abs_diff(examples.len() * 9))
            .ok_or("it has only one game, and the test set needs another: add more games")?;
        let (train, test) = examples.split_at(cut);
        Ok(Self { encoding, train, test })
    }

    pub fn size(&self) -> Size {
        self.test[0].position.size()
    }

    /// The percentage of test examples that a random legal move would answer correctly.
    pub fn chance(&self) -> f64 {
        let choices = self.test.iter().map(|example| self.encoding.game().legal(&example.position).len());
        choices.map(|count| 100.0 / count as f64).sum::<f64>() / self.test.len() as f64
    }
}
