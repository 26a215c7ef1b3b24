//! A user's game, whose rules are a program. Asking it is slow, so every search on it watches the clock.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use referee_protocol::{Random, Turn};
use referee_rules::{Game, Move, Outcome, Player, Position, RulesError};
use referee_solver::Limits;

use super::Model;
use crate::effort::cpu_time;

/// A playout of this many plies counts as a tie.
const LONGEST_PLAYOUT: usize = 1000;

/// Gives rules that know every position which can follow this one, and need no program.
pub type Explore = Box<dyn Fn(&Position, &mut Limits) -> Result<Box<dyn Game>, referee_solver::Error>>;

#[derive(Clone)]
pub struct Consulted(Rc<Shared>);

struct Shared {
    game: &'static dyn Game,
    /// How a saved solution names the game.
    subject: String,
    explore: Explore,
    /// Ends the process, since no bot can play on without rules.
    fail: fn(String) -> !,
    /// A turn of protocol 1 holds too little of a position, so the whole one is put here.
    position: RefCell<Position>,
    deadline: Cell<Duration>,
}

impl Consulted {
    pub fn new(
        game: &'static dyn Game,
        subject: String,
        start: Position,
        explore: Explore,
        fail: fn(String) -> !,
    ) -> Self {
        Self(Rc::new(Shared {
            game,
            subject,
            explore,
            fail,
            position: start.into(),
            deadline: Duration::MAX.into(),
        }))
    }

    /// Sets the position of the next start or turn. Searches stop at the CPU time `deadline`.
    pub fn set(&self, position: Position, deadline: Duration) {
        self.0.position.replace(position);
        self.0.deadline.set(deadline);
    }

    pub fn position(&self) -> Position {
        self.0.position.borrow().clone()
    }

    pub(crate) fn game(&self) -> &'static dyn Game {
        self.0.game
    }

    pub(crate) fn subject(&self) -> &str {
        &self.0.subject
    }

    pub(crate) fn fail(&self, why: RulesError) -> ! {
        (self.0.fail)(why.to_string())
    }

    pub(crate) fn explore(&self, limits: &mut Limits) -> Result<Box<dyn Game>, referee_solver::Error> {
        (self.0.explore)(&self.position(), limits)
    }
}

impl Model for Consulted {
    type State = Position;
    type Move = Move;
    const CAN_RUN_OUT_OF_TIME: bool = true;

    fn state(&self, position: &Position) -> Position {
        position.clone()
    }

    fn state_of_turn(&self, _: &Turn) -> Position {
        self.position()
    }

    fn notation(&self, _: &Position, mv: Move) -> Move {
        mv
    }

    fn player(&self, position: &Position) -> Player {
        position.player
    }

    fn moves(&self, position: &Position) -> impl Iterator<Item = Move> {
        self.0.game.legal(position).into_iter()
    }

    fn play(&self, position: &mut Position, mv: Move) {
        if let Err(failure) = self.0.game.play(position, mv) {
            self.fail(failure)
        }
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.0.game.outcome(position)
    }

    fn material(&self, position: &Position, player: Player) -> u32 {
        self.0.game.material(position, player)
    }

    fn playout(&self, position: &Position, random: &mut Random) -> Outcome {
        let mut position = position.clone();
        for _ in 0..LONGEST_PLAYOUT {
            let moves = self.0.game.legal(&position);
            if moves.is_empty() || self.is_out_of_time() {
                break;
            }
            self.play(&mut position, moves[random.below(moves.len())]);
        }
        self.outcome(&position).unwrap_or(Outcome::Tie)
    }

    fn is_out_of_time(&self) -> bool {
        cpu_time() >= self.0.deadline.get()
    }
}
