//! The bots that do not think.

use referee_protocol::{Answer, Bot, Random, Turn};

pub struct RandomMover;

impl Bot for RandomMover {
    fn answer(&mut self, turn: &Turn) -> Answer {
        Answer::play(turn.legal[Random::new(turn.seed).below(turn.legal.len())])
    }
}

pub struct Grandpa;

impl Bot for Grandpa {
    fn answer(&mut self, turn: &Turn) -> Answer {
        Answer::play(turn.legal[0])
    }
}
