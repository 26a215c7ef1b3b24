//! One game, planned down to its last random number.
//!
//! Every seed is a one-way hash of the one before, so a bot cannot work out any numbers from its own.
//! The same run must give the same numbers in every release: test vectors pin these hashes.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::game::{Credit, Limits, Opening};
use crate::hash::Hash;
use crate::log::{BotEntry, OwnFields, Record};
use crate::program::{Entrant, Mover};
use crate::settings::Setup;
use crate::units::SEED_LIMIT;

#[derive(Clone, Debug)]
pub struct Fixture {
    pub setup: Arc<Setup>,
    /// By seat.
    pub bots: Vec<Arc<Entrant>>,
    pub id: String,
    pub run: String,
    pub seed: u64,
    pub index: u64,
    /// Decides the bots' random numbers.
    pub game_seed: u64,
    /// Decides the game's own chance. All games of a set share it.
    pub chance_seed: u64,
    pub opening: Opening,
}

/// A seed that nobody can foresee.
pub fn draw_seed() -> Result<u64> {
    getrandom::u64()
        .map(|bits| bits % SEED_LIMIT)
        .map_err(|error| Error::System(format!("cannot make a random seed: {error}")))
}

impl Fixture {
    /// A game by itself, whose numbers do not depend on who plays it. Its id is new each time.
    pub fn single(setup: &Arc<Setup>, bots: Vec<Arc<Entrant>>, seed: u64) -> Result<Self> {
        let set_seed = single_set_seed(seed);
        Ok(Self {
            setup: setup.clone(),
            id: Hash::new("single").number(draw_seed()?).number(draw_seed()?).hex(),
            run: setup.describe(Hash::new("play")).fields(bots.iter().map(|bot| &bot.name)).hex(),
            bots,
            seed,
            index: 0,
            game_seed: Hash::new("game").number(seed).number(0).seed(),
            chance_seed: chance_seed(set_seed),
            opening: opening(setup, set_seed, seed),
        })
    }

    /// The chance seed of a [`Fixture::single`] with this seed.
    pub fn single_chance_seed(seed: u64) -> u64 {
        chance_seed(single_set_seed(seed))
    }

    /// A [`Fixture::single`] in which `bot` takes this seat, and copies of its opponent all others.
    pub fn facing(
        setup: &Arc<Setup>,
        bot: &Arc<Entrant>,
        seat: usize,
        opponent: &Arc<Entrant>,
        seed: u64,
    ) -> Result<Self> {
        let mut bots = vec![opponent.clone(); setup.seats() - 1];
        bots.insert(seat, bot.clone());
        Self::single(setup, bots, seed)
    }

    /// Makes this the recorded game over again, with its random numbers and its first `plies` steps.
    pub fn go_on_from(&mut self, record: &Record, plies: usize) {
        self.opening = Opening::Moves(record.moves_before(plies).to_vec());
        self.chance_seed = record.own.as_ref().map_or(self.chance_seed, |own| own.chance_seed);
        self.game_seed = record.game_seed.unwrap_or(self.game_seed);
    }

    /// The limits as a seat's bot is told them.
    pub fn announced_limits(&self, seat: usize) -> Limits {
        let limits =
            Limits { move_ms: self.bots[seat].move_ms.or(self.setup.limits.move_ms), ..self.setup.limits };
        if self.setup.no_clock {
            Limits { start_ms: None, idle_ms: None, memory_bytes: None, ..limits }
        } else {
            limits
        }
    }

    /// A seat's time as the game begins.
    pub fn credit(&self, seat: usize) -> Credit {
        let limits = self.announced_limits(seat);
        Credit::new(limits.move_ms.unwrap_or_default(), limits.has_credit())
    }

    pub fn has_clock(&self, seat: usize) -> bool {
        !self.setup.no_clock && matches!(self.bots[seat].mover, Mover::Program(_))
    }

    /// The record of this game before its first move.
    pub fn blank_record(&self) -> Record {
        let entry = |(seat, bot): (usize, &Arc<Entrant>)| BotEntry {
            name: bot.name.clone(),
            command: bot.command(),
            env: bot.env(),
            digest: Some(bot.digest.clone()),
            commit: bot.commit(),
            move_ms: bot.move_ms,
            no_clock: !self.has_clock(seat),
        };
        let own = self.setup.own().map(|game| OwnFields {
            digest: game.digest.clone(),
            options: game.request.options.clone(),
            position: game.custom_start(&self.setup.start),
            chance_seed: self.chance_seed,
            ranking: game.facts.ranking(),
            gives_position: game.gives_position(),
            ..OwnFields::default()
        });
        Record {
            format: if own.is_some() { 2 } else { 1 },
            own: own.map(Box::new),
            id: Some(self.id.clone()),
            game: self.setup.game.name().into(),
            rows: self.setup.start.board.rows(),
            cols: self.setup.start.board.cols(),
            run: Some(self.run.clone()),
            seed: Some(self.seed),
            index: Some(self.index),
            game_seed: Some(self.game_seed),
            clock: Some(self.setup.limits),
            bots: self.bots.iter().enumerate().map(entry).collect(),
            position: self.setup.custom_start(),
            cpu_us: Some(Vec::new()),
            wall_us: Some(Vec::new()),
            version: Some(env!("CARGO_PKG_VERSION").into()),
            cpu_clock: Some(self.setup.host.clock.name().into()),
            confinement: Some(self.setup.host.confinement().into()),
            is_unfinished: true,
            ..Record::default()
        }
    }

    /// `has_board` is the setup's. Without a board, several seats may move in one ply.
    pub fn turn_seed(&self, ply: usize, seat: usize, has_board: bool) -> u64 {
        let hash = Hash::new("turn").number(self.game_seed).number(ply as u64);
        if has_board { hash.seed() } else { hash.number(seat as u64).seed() }
    }
}

fn single_set_seed(seed: u64) -> u64 {
    Hash::new("opening").number(seed).number(0).seed()
}

pub(super) fn chance_seed(set_seed: u64) -> u64 {
    Hash::new("chance").number(set_seed).seed()
}

/// With a book, it is the opening of this number. Otherwise the seed draws it.
pub(super) fn opening(setup: &Setup, set_seed: u64, number: u64) -> Opening {
    if let Some(book) = &setup.book {
        return Opening::Moves(book.opening(number).into());
    }
    let plies = setup.opening_plies.min(setup.limits.max_plies.map_or(usize::MAX, |limit| limit - 1));
    Opening::Random { plies, seed: set_seed }
}
