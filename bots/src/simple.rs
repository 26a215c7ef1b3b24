//! The bots that do not think. They need only the list of legal moves, so they speak both protocols.

use referee_protocol::{Answer, Bot, Random, Turn, v2};

#[derive(Clone, Copy, Debug)]
pub enum Simple {
    Random,
    Grandpa,
}

impl Simple {
    fn choose<T: Clone>(self, legal: &[T], seed: u64) -> T {
        match self {
            Self::Random => legal[Random::new(seed).below(legal.len())].clone(),
            Self::Grandpa => legal[0].clone(),
        }
    }
}

impl Bot for Simple {
    fn answer(&mut self, turn: &Turn) -> Answer {
        Answer::play(self.choose(&turn.legal, turn.seed))
    }
}

impl v2::Bot for Simple {
    fn answer(&mut self, turn: &v2::Turn) -> v2::Answer {
        turn.legal
            .as_ref()
            .map_or_else(v2::Answer::resign, |legal| v2::Answer::play(self.choose(legal, turn.seed)))
    }
}
