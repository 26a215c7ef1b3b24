//! `@net`: a policy network's best legal move, or a tree search among the moves that it finds likely.

use std::cell::RefCell;
use std::rc::Rc;

use referee_learn::{Encoding, Network, Pass};
use referee_protocol::{Answer, Bot, Random, Turn};
use referee_rules::{Move, Outcome, Player, Position, Size};
use serde_json::json;

use crate::Factory;
use crate::mcts::Mcts;
use crate::model::{Model, Plain, rounded};

/// A playout goes on at random after this many plies, which bounds its cost. Domineering on 8x8 is over by then.
const GUIDED_PLIES: usize = 32;

/// Plays the model in the file at `path`, or else the one that is built in for the game.
pub fn factory(path: Option<&str>, playouts: Option<u64>) -> Result<Factory, String> {
    let read = |path: &str| {
        Network::read(path.as_ref()).map_err(|why| format!("@net cannot use the model {path:?}: {why}"))
    };
    let mut network = path.map(read).transpose()?.map(Rc::new);
    let is_given = network.is_some();
    Ok(Box::new(move |start| {
        let encoding = Encoding::of(&start.game)?;
        encoding.game().checked_start(Size::of(&start.board))?;
        let network = match &network {
            Some(network) if network.encoding() == encoding => network.clone(),
            Some(other) if is_given => {
                return Err(format!("its model plays {}", other.encoding().game().name()));
            }
            _ => network.insert(Rc::new(Network::shipped(encoding))).clone(),
        };
        let policy = Policy { rules: Plain(encoding.game()), network, pass: RefCell::default() };
        Ok(match playouts {
            None => Box::new(policy),
            Some(playouts) => Box::new(Mcts::new(Guided::new(policy, playouts), Some(playouts), start)),
        })
    }))
}

struct Policy {
    rules: Plain,
    network: Rc<Network>,
    pass: RefCell<Pass>,
}

impl Policy {
    /// The legal moves of an unfinished position with their probabilities, the likeliest first.
    fn ranked(&self, position: &Position) -> Vec<(Move, f32)> {
        let legal = self.rules.0.legal(position);
        let probabilities = self.pass.borrow_mut().policy(&self.network, position, &legal);
        let mut ranked: Vec<_> = legal.into_iter().zip(probabilities).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}

impl Bot for Policy {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let (best, probability) = self.ranked(&self.rules.state_of_turn(turn))[0];
        Answer::play_with_info(best, json!({"probability": rounded(probability.into())}))
    }
}

/// The game as the search sees it: only the likely moves exist, in the tree and in the playouts.
/// Random playouts would judge a position worse than the network does by itself.
struct Guided {
    policy: Policy,
    /// A move is likely if it has this part of the best move's probability.
    least_share: f32,
}

impl Guided {
    /// Few playouts cannot tell many moves apart, so the search widens with their number.
    fn new(policy: Policy, playouts: u64) -> Self {
        Self { policy, least_share: (playouts as f32).sqrt().recip() }
    }

    /// At least one move, even if the scores have overflowed.
    fn likely(&self, position: &Position) -> Vec<Move> {
        let ranked = self.policy.ranked(position);
        let count = ranked.partition_point(|&(_, probability)| probability >= ranked[0].1 * self.least_share);
        ranked[..count.max(1)].iter().map(|&(mv, _)| mv).collect()
    }
}

impl Model for Guided {
    type State = Position;
    type Move = Move;

    fn state(&self, position: &Position) -> Position {
        position.clone()
    }

    fn notation(&self, _: &Position, mv: Move) -> Move {
        mv
    }

    fn player(&self, position: &Position) -> Player {
        position.player
    }

    fn moves(&self, position: &Position) -> impl Iterator<Item = Move> {
        self.likely(position).into_iter()
    }

    fn play(&self, position: &mut Position, mv: Move) {
        self.policy.rules.play(position, mv);
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.policy.rules.outcome(position)
    }

    fn material(&self, position: &Position, player: Player) -> u32 {
        self.policy.rules.material(position, player)
    }

    fn playout(&self, position: &Position, random: &mut Random) -> Outcome {
        let mut position = position.clone();
        for _ in 0..GUIDED_PLIES {
            if self.outcome(&position).is_some() {
                break;
            }
            let likely = self.likely(&position);
            self.play(&mut position, likely[random.below(likely.len())]);
        }
        self.policy.rules.playout(&position, random)
    }
}
