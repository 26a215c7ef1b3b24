//! The games with which a bot is tried: from the start, and from late in a random game.

use std::sync::Arc;

use referee_protocol::Random;
use referee_rules::{Move, Player, Position};

use crate::settings::Setup;

/// Two turns for each side: an answer too many shows only at the next turn.
const SHORT_PLIES: usize = 4;
/// The random games among which the position with the fewest moves is sought.
const PLAYOUTS: usize = 50;
/// Only dodgem goes on for longer on a board of its usual size.
const PLAYOUT_PLIES: usize = 1000;

#[derive(Clone)]
pub struct Scenario {
    pub setup: Arc<Setup>,
    /// The side of the bot.
    pub side: Player,
    /// The moves that the referee makes.
    pub opening: Vec<Move>,
}

impl Scenario {
    pub fn whole_game(setup: &Setup, side: Player) -> Self {
        Self { setup: Arc::new(setup.clone()), side, opening: Vec::new() }
    }

    pub fn with(&self, change: impl FnOnce(&mut Setup)) -> Self {
        let mut scenario = self.clone();
        change(Arc::make_mut(&mut scenario.setup));
        scenario
    }

    /// Ends the game level after a few moves.
    pub fn short(&self) -> Self {
        let plies = self.opening.len() + SHORT_PLIES;
        self.with(|setup| {
            setup.limits.max_plies = Some(setup.limits.max_plies.map_or(plies, |most| most.min(plies)))
        })
    }

    /// A crowded board that an opening leads to; then the bot's last turn of that game, and its turn with the
    /// fewest moves of many games, each as a game's first position.
    pub fn late(&self, seed: u64) -> Vec<Self> {
        let mut random = Random::new(seed);
        let (moves, turns) = self.playout(&mut random);
        let crowded = turns
            .get(turns.len() * 4 / 5)
            .map(|&(ply, _)| Self { opening: moves[..ply].into(), ..self.clone() });
        let last = turns.last().map(|(_, position)| position.clone());
        let narrowest = (0..PLAYOUTS)
            .flat_map(|_| self.playout(&mut random).1)
            .map(|(_, position)| position)
            .min_by_key(|position| self.setup.game.legal(position).len());
        let starts = last.into_iter().chain(narrowest).map(|start| self.with(|setup| setup.start = start));
        crowded.into_iter().chain(starts).collect()
    }

    /// A random game, and the bot's turns in it with their plies.
    fn playout(&self, random: &mut Random) -> (Vec<Move>, Vec<(usize, Position)>) {
        let (game, mut position) = (self.setup.game, self.setup.start.clone());
        let (mut moves, mut turns) = (Vec::new(), Vec::new());
        while moves.len() < self.setup.limits.max_plies.unwrap_or(usize::MAX).min(PLAYOUT_PLIES) {
            let legal = game.legal(&position);
            if legal.is_empty() {
                break;
            }
            if position.player == self.side {
                turns.push((moves.len(), position.clone()));
            }
            let chosen = legal[random.below(legal.len())];
            if game.play(&mut position, chosen).is_err() {
                break;
            }
            moves.push(chosen);
        }
        (moves, turns)
    }
}
