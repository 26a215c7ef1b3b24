//! The games with which a bot is tried: from the start, and from late in a random game.

use std::sync::Arc;
use std::time::Duration;

use referee_protocol::Random;
use referee_rules::Position;

use super::random_game;
use crate::error::Result;
use crate::game::{Action, GameState, Status};
use crate::plan::Fixture;
use crate::settings::Setup;

/// Each seat has so many turns in a short game: an answer too many shows only at the next turn.
const SHORT_TURNS: usize = 2;
/// The random games among which the position with the fewest moves is sought. A user's game is much slower.
const PLAYOUTS: usize = 50;
const OWN_PLAYOUTS: usize = 5;
/// Few games go on for longer on a board of their usual size.
const PLAYOUT_PLIES: usize = 1000;

#[derive(Clone)]
pub struct Scenario {
    pub setup: Arc<Setup>,
    /// The seat of the bot.
    pub seat: usize,
    pub seed: u64,
    /// The moves that the referee makes, ply by ply.
    pub opening: Vec<Vec<Action>>,
    /// How long the referee waits after each of the bot's moves, as if its opponent were thinking.
    pub pause: Duration,
}

/// A turn of the bot in a random game.
struct Turn {
    ply: usize,
    choices: usize,
    position: Option<Position>,
}

impl Scenario {
    /// One in the first seat, and one in the last.
    pub fn whole_games(setup: &Setup, seed: u64) -> Vec<Self> {
        // No process gets one deal twice, so `reuse` could not be tried on a single seed.
        let has_deals = setup.own().is_some_and(|own| !own.gives_position());
        let seeds = [seed, seed + u64::from(has_deals)];
        let game = |(seat, seed)| Self {
            setup: Arc::new(setup.clone()),
            seat,
            seed,
            opening: Vec::new(),
            pause: Duration::ZERO,
        };
        [0, setup.seats() - 1].into_iter().zip(seeds).map(game).collect()
    }

    pub fn with(&self, change: impl FnOnce(&mut Setup)) -> Self {
        let mut scenario = self.clone();
        change(Arc::make_mut(&mut scenario.setup));
        scenario
    }

    /// With the limits that its game has among these, which makes a short game whole again.
    pub fn with_limits_of(&self, games: &[Setup]) -> Self {
        let whole = games.iter().find(|setup| setup.game.name() == self.setup.game.name());
        self.with(|setup| setup.limits = whole.map_or(setup.limits, |whole| whole.limits))
    }

    /// Ends the game level after a few moves.
    pub fn short(&self) -> Self {
        self.of_turns(SHORT_TURNS)
    }

    /// Ends the game level once each seat has had so many turns.
    pub fn of_turns(&self, turns: usize) -> Self {
        let plies = self.opening.len() + turns * self.setup.seats();
        self.with(|setup| {
            setup.limits.max_plies = Some(setup.limits.max_plies.map_or(plies, |most| most.min(plies)))
        })
    }

    /// A crowded board that an opening leads to. Then, if the game gives positions, the bot's last turn of that
    /// game, and its turn with the fewest moves of many games, each as a game's first position.
    pub fn late(&self) -> Result<Vec<Self>> {
        let mut random = Random::new(self.seed);
        let (steps, mut turns) = self.playout(&mut random)?;
        let crowded = turns
            .get(turns.len() * 4 / 5)
            .map(|turn| Self { opening: steps[..turn.ply].into(), ..self.clone() });
        let last = turns.pop().and_then(|turn| turn.position);
        let mut narrowest: Option<Turn> = None;
        if last.is_some() {
            for _ in 0..if self.setup.own().is_some() { OWN_PLAYOUTS } else { PLAYOUTS } {
                narrowest =
                    narrowest.into_iter().chain(self.playout(&mut random)?.1).min_by_key(|turn| turn.choices);
            }
        }
        let starts = last.into_iter().chain(narrowest.and_then(|turn| turn.position));
        Ok(crowded.into_iter().chain(starts.map(|start| self.with(|setup| setup.start = start))).collect())
    }

    fn playout(&self, random: &mut Random) -> Result<(Vec<Vec<Action>>, Vec<Turn>)> {
        let plies = self.setup.limits.max_plies.unwrap_or(usize::MAX).min(PLAYOUT_PLIES);
        let mut game =
            random_game::begin(&self.setup, &self.setup.start, Fixture::single_chance_seed(self.seed))?;
        let mut turns = Vec::new();
        let steps = random_game::play_out(&mut *game, plies, random, |game: &dyn GameState, ply| {
            if ply < plies && matches!(game.status(), Status::Ask(asked) if asked.contains(&self.seat)) {
                turns.push(Turn { ply, choices: game.legal(self.seat).count(), position: game.position() });
            }
        })?;
        Ok((steps, turns))
    }
}
