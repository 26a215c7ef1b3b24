//! One game, planned down to its last random number.
//!
//! Every seed is a one-way hash of the one before, so a bot cannot work out any numbers from its own.
//! The same run must give the same numbers in every release: test vectors pin these hashes.

use std::sync::Arc;

use referee_protocol::Random;
use referee_rules::{Move, Player};

use super::{Credit, Setup};
use crate::entrant::{Entrant, Mover};
use crate::error::{Error, Result};
use crate::hash::Hash;
use crate::log::Record;
use crate::units::SEED_LIMIT;

#[derive(Clone, Debug)]
pub struct Fixture {
    pub setup: Arc<Setup>,
    /// Player 1, then player -1.
    pub bots: [Arc<Entrant>; 2],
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

/// The two in the order in which they play game `index`: by name in the first game of a pair.
fn seated<'a>(one: &'a Arc<Entrant>, other: &'a Arc<Entrant>, index: u64) -> [&'a Arc<Entrant>; 2] {
    if (one.name <= other.name) == index.is_multiple_of(2) { [one, other] } else { [other, one] }
}

impl Fixture {
    /// Game `index` between two bots, in whichever order they are given.
    pub fn paired(
        setup: &Arc<Setup>,
        [one, other]: [&Arc<Entrant>; 2],
        run: &str,
        seed: u64,
        index: u64,
    ) -> Self {
        let names = seated(one, other, 0).map(|bot| &bot.name);
        Self {
            setup: setup.clone(),
            bots: seated(one, other, index).map(Arc::clone),
            id: Self::paired_id(setup, [one, other], seed, index),
            run: run.into(),
            seed,
            index,
            game_seed: Hash::new("game").number(seed).number(index).fields(names).seed(),
            opening: opening(setup, Hash::new("opening").number(seed).number(index / 2).fields(names).seed()),
        }
    }

    /// The id that [`Fixture::paired`] gives.
    pub fn paired_id(setup: &Setup, [one, other]: [&Arc<Entrant>; 2], seed: u64, index: u64) -> String {
        let bots = seated(one, other, index);
        let id = setup.describe(Hash::new("id")).number(seed).number(index);
        bots.iter()
            .fold(id, |id, bot| id.field(&bot.name).field(&bot.digest).number(bot.move_ms.unwrap_or(0)))
            .hex()
    }

    /// A game by itself, whose numbers do not depend on who plays it. Its id is new each time.
    pub fn single(setup: &Arc<Setup>, bots: [Arc<Entrant>; 2], seed: u64) -> Result<Self> {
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

    /// A [`Fixture::single`] in which `bot` takes this side.
    pub fn facing(
        setup: &Arc<Setup>,
        bot: &Arc<Entrant>,
        side: Player,
        opponent: &Arc<Entrant>,
        seed: u64,
    ) -> Result<Self> {
        let bots = if side == Player::First { [bot, opponent] } else { [opponent, bot] };
        Self::single(setup, bots.map(Arc::clone), seed)
    }

    /// Makes this the recorded game over again, with its random numbers and its first `plies` moves.
    pub fn go_on_from(&mut self, record: &Record, plies: usize) {
        self.opening = record.moves[..plies].to_vec();
        self.game_seed = record.game_seed.unwrap_or(self.game_seed);
    }

    pub fn move_ms(&self, player: Player) -> u64 {
        self.bots[player.index()].move_ms.or(self.setup.limits.move_ms).unwrap_or_default()
    }

    /// A player's time as the game begins.
    pub fn credit(&self, player: Player) -> Credit {
        Credit::new(self.move_ms(player), self.setup.limits.has_credit())
    }

    pub fn has_clock(&self, player: Player) -> bool {
        !self.setup.no_clock && matches!(self.bots[player.index()].mover, Mover::Program(_))
    }

    pub fn turn_seed(&self, ply: usize) -> u64 {
        Hash::new("turn").number(self.game_seed).number(ply as u64).seed()
    }
}

/// Random moves that leave the game unfinished: fewer than asked for if there are no more such.
fn opening(setup: &Setup, seed: u64) -> Vec<Move> {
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
