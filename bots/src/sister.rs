//! `@sister`, the course's second opponent. Every detail, down to her tie-break, is the course's.

use referee_protocol::{Answer, Bot, Start, Turn};
use referee_rules::games::ChainReaction;
use referee_rules::games::chain_reaction::{capacity, neighbours};
use referee_rules::{Game, Move, Player, Position};

const GAME: &dyn Game = &ChainReaction;
const DECIDED: i32 = 1_000_000;

pub struct Sister;

impl Sister {
    pub fn new(start: &Start) -> Result<Self, String> {
        if start.game == GAME.name() { Ok(Self) } else { Err(format!("she plays only {}", GAME.name())) }
    }
}

impl Bot for Sister {
    fn answer(&mut self, turn: &Turn) -> Answer {
        let position = Position::new(turn.board.clone(), turn.player);
        let scores: Vec<i32> = turn.legal.iter().map(|&mv| score(&position, mv)).collect();
        // Of equal maxima, `max_by_key` gives the last.
        let last_best = (0..scores.len()).max_by_key(|&at| scores[at]).unwrap_or(0);
        Answer::play(turn.legal[if scores[0] == scores[last_best] { 0 } else { last_best }])
    }
}

fn after(position: &Position, mv: Move) -> Position {
    let mut next = position.clone();
    GAME.play(&mut next, mv).expect("a legal move's chain ends");
    next
}

fn score(position: &Position, mv: Move) -> i32 {
    let me = position.player;
    let next = after(position, mv);
    if GAME.material(&next, me.opponent()) == 0 {
        return DECIDED;
    }
    GAME.legal(&next).into_iter().map(|reply| comfort(&after(&next, reply), me)).min().unwrap_or(DECIDED)
}

/// The cells that she may play, less those next to an opponent's cell that is about to overflow.
fn comfort(position: &Position, me: Player) -> i32 {
    if GAME.material(position, me) == 0 {
        return -DECIDED;
    }
    let (size, board) = (position.size(), &position.board);
    let is_threat = |cell| board[cell] * -me.sign() == capacity(size, cell) - 1;
    let cells = (0..size.rows).flat_map(|row| (0..size.cols).map(move |col| (row, col)));
    cells
        .map(|cell| {
            i32::from(board[cell] * me.sign() >= 0) - i32::from(neighbours(size, cell).any(is_threat))
        })
        .sum()
}
