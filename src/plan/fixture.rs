//! One game, planned down to its last random number.
//!
//! Every seed is a one-way hash of the one before, so a bot cannot work out any numbers from its own.
//! The same run must give the same numbers in every release: test vectors pin these hashes.

use std::sync::Arc;

use referee_protocol::Random;
use referee_rules::Move;

use crate::error::{Error, Result};
use crate::game::{Credit, Limits};
use crate::hash::Hash;
use crate::log::{self, BotEntry, Record};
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
    pub game_seed: u64,
    /// The moves that the referee makes.
    pub opening: Vec<Move>,
}

/// A seed that nobody can foresee.
pub fn draw_seed() -> Result<u64> {
    getrandom::u64()
        .map(|bits| bits % SEED_LIMIT)
        .map_err(|error| Error::System(format!("cannot draw a seed: {error}")))
}

impl Fixture {
    /// A game by itself, whose numbers do not depend on who plays it. Its id is new each time.
    pub fn single(setup: &Arc<Setup>, bots: Vec<Arc<Entrant>>, seed: u64) -> Result<Self> {
        Ok(Self {
            setup: setup.clone(),
            id: Hash::new("single").number(draw_seed()?).number(draw_seed()?).hex(),
            run: setup.describe(Hash::new("play")).fields(bots.iter().map(|bot| &bot.name)).hex(),
            bots,
            seed,
            index: 0,
            game_seed: Hash::new("game").number(seed).number(0).seed(),
            opening: opening(setup, Hash::new("opening").number(seed).number(0).seed()),
        })
    }

    /// A [`Fixture::single`] in which `bot` takes this seat.
    pub fn facing(
        setup: &Arc<Setup>,
        bot: &Arc<Entrant>,
        seat: usize,
        opponent: &Arc<Entrant>,
        seed: u64,
    ) -> Result<Self> {
        let mut bots = vec![opponent.clone()];
        bots.insert(seat, bot.clone());
        Self::single(setup, bots, seed)
    }

    /// Makes this the recorded game over again, with its random numbers and its first `plies` moves.
    pub fn go_on_from(&mut self, record: &Record, plies: usize) {
        self.opening = record.moves[..plies].to_vec();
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
            move_ms: bot.move_ms,
            no_clock: !self.has_clock(seat),
        };
        Record {
            format: log::FORMAT,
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
            opening: self.opening.len(),
            cpu_us: Some(Vec::new()),
            wall_us: Some(Vec::new()),
            version: Some(env!("CARGO_PKG_VERSION").into()),
            cpu_clock: Some(self.setup.host.clock.name().into()),
            confinement: Some(self.setup.host.confinement().into()),
            is_unfinished: true,
            ..Record::default()
        }
    }

    pub fn turn_seed(&self, ply: usize) -> u64 {
        Hash::new("turn").number(self.game_seed).number(ply as u64).seed()
    }
}

/// Random moves that leave the game unfinished: fewer than asked for if there are no more such.
pub(super) fn opening(setup: &Setup, seed: u64) -> Vec<Move> {
    let (mut position, mut random, mut moves) = (setup.start.clone(), Random::new(seed), Vec::new());
    let plies = setup.opening_plies.min(setup.limits.max_plies.map_or(usize::MAX, |limit| limit - 1));
    let mut untried = setup.game.legal(&position);
    while moves.len() < plies && !untried.is_empty() {
        let (chosen, mut next) = (untried.remove(random.below(untried.len())), position.clone());
        if setup.game.play(&mut next, chosen).is_ok() && setup.game.outcome(&next).is_none() {
            moves.push(chosen);
            position = next;
            untried = setup.game.legal(&position);
        }
    }
    moves
}
