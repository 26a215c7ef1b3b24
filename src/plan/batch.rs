//! A list of games that do not depend on each other.

use std::collections::HashMap;

use super::{Fixture, Next, Planner};
use crate::error::{Error, Result, Unfit};
use crate::log::Record;
use crate::order::InOrder;

/// Hands each result to `take` with its number, in the order of `fixtures`.
pub struct Batch<I, F> {
    fixtures: I,
    take: F,
    planned: u64,
    /// The numbers of the games that are being played, by id.
    playing: HashMap<String, u64>,
    finished: InOrder<Result<Record, Unfit>>,
}

impl<I, F: FnMut(u64, Result<Record, Unfit>) -> Result<()>> Batch<I, F> {
    pub fn new(fixtures: I, take: F) -> Self {
        Self { fixtures, take, planned: 0, playing: HashMap::new(), finished: InOrder::default() }
    }

    fn finish(&mut self, id: &str, result: Result<Record, Unfit>) -> Result<()> {
        if let Some(number) = self.playing.remove(id) {
            self.finished.push(number, result);
        }
        while let Some((number, result)) = self.finished.pop() {
            (self.take)(number, result)?;
        }
        Ok(())
    }
}

impl<I, F> Planner for Batch<I, F>
where
    I: Iterator<Item = Result<Fixture>> + Send,
    F: FnMut(u64, Result<Record, Unfit>) -> Result<()> + Send,
{
    fn next(&mut self) -> Result<Next> {
        let Some(fixture) = self.fixtures.next().transpose()? else {
            return Ok(if self.playing.is_empty() { Next::Done } else { Next::Wait });
        };
        self.playing.insert(fixture.id.clone(), self.planned);
        self.planned += 1;
        Ok(Next::Play(fixture))
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.finish(&record.id.clone().unwrap_or_default(), Ok(record))
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.finish(&fixture.id, Unfit::apart(Err(error))?)
    }
}
