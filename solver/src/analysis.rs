//! Questions about moves, answered by whichever solver suits the game.

use referee_rules::{Game, Move, Position};

use crate::strong::{self, Solution};
use crate::{Error, Limits, Value, weak};

/// The weak solver where it applies, since it reaches further, and else the strong one.
enum Method<'g> {
    Weak(weak::Solver<'g>),
    Strong(&'g dyn Game, Option<Solution<'g>>),
}

struct Oracle<'g> {
    /// It is asked first.
    saved: Option<&'g Solution<'g>>,
    method: Method<'g>,
}

fn look_up(solution: &Solution, position: &Position) -> Result<Option<(Value, Option<Move>)>, Error> {
    let Some(score) = solution.score(position) else { return Ok(None) };
    Ok(Some((score.value, solution.best(position)?)))
}

impl<'g> Oracle<'g> {
    fn new(game: &'g dyn Game, sample: &Position, limits: &Limits) -> Self {
        let weak = weak::Solver::new(game, sample, limits.memory);
        Self { saved: None, method: weak.map_or(Method::Strong(game, None), Method::Weak) }
    }

    /// The value for the player to move, and a move that keeps it.
    fn ask(&mut self, position: &Position, limits: &mut Limits) -> Result<(Value, Option<Move>), Error> {
        if let Some(saved) = self.saved
            && let Some(answer) = look_up(saved, position)?
        {
            return Ok(answer);
        }
        match &mut self.method {
            Method::Weak(solver) => {
                solver.solve(position, limits).map(|verdict| (verdict.value, verdict.best))
            }
            Method::Strong(game, kept) => {
                // A solution that is of no use goes first, to leave its memory to the next.
                let solution = match kept.take().filter(|solution| solution.score(position).is_some()) {
                    Some(solution) => kept.insert(solution),
                    None => kept.insert(strong::solve(*game, position, limits)?),
                };
                Ok(look_up(solution, position)?.expect("the solution holds this position"))
            }
        }
    }

    /// The value that a move leaves the player who makes it.
    fn ask_after(
        &mut self,
        game: &dyn Game,
        position: &Position,
        mv: Move,
        limits: &mut Limits,
    ) -> Result<Value, Error> {
        let mut child = position.clone();
        game.play(&mut child, mv)?;
        Ok(self.ask(&child, limits)?.0.flip_if(child.player != position.player))
    }
}

/// The value of a legal move for the player who makes it. It can be in reach where that of the position is not.
pub fn move_value(
    game: &dyn Game,
    position: &Position,
    mv: Move,
    limits: &mut Limits,
) -> Result<Value, Error> {
    Oracle::new(game, position, limits).ask_after(game, position, mv, limits)
}

/// Every legal move in ascending order, with its value for the mover.
pub fn move_values(
    game: &dyn Game,
    position: &Position,
    limits: &mut Limits,
) -> Result<Vec<(Move, Value)>, Error> {
    let mut oracle = Oracle::new(game, position, limits);
    let (best, _) = oracle.ask(position, limits)?;
    let value = |mv| {
        if best == Value::Lose {
            return Ok((mv, best));
        }
        Ok((mv, oracle.ask_after(game, position, mv, limits)?))
    };
    game.legal(position).into_iter().map(value).collect()
}

/// A move after which its player was worse off than before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The index of the move in the game, from 0.
    pub ply: usize,
    /// The value that the mover had.
    pub before: Value,
    /// The value that the move left them.
    pub after: Value,
    /// A move that would have kept the value.
    pub better: Move,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Analysis {
    /// The index of the earliest move that was judged; all later ones were too. It is 0 if the whole game
    /// was solved, and the number of moves if none was judged.
    pub first_ply: usize,
    /// The value for the player to move before each judged move: `values[0]` belongs to `first_ply`.
    pub values: Vec<Value>,
    /// In the order of play.
    pub mistakes: Vec<Mistake>,
}

/// Judges the legal `moves` played from `start`, from the last backwards, until a limit stops it.
/// Reaching a limit is no error. A limit on the length of a played game is not part of the values.
/// A position that `saved` holds is not solved again.
pub fn analyse(
    game: &dyn Game,
    start: &Position,
    moves: &[Move],
    saved: Option<&Solution>,
    limits: &mut Limits,
) -> Result<Analysis, Error> {
    let mut positions = vec![start.clone()];
    for (ply, &mv) in moves.iter().enumerate() {
        let mut next = positions[ply].clone();
        game.play(&mut next, mv)?;
        positions.push(next);
    }

    let mut oracle = Oracle { saved, ..Oracle::new(game, start, limits) };
    let mut analysis = Analysis { first_ply: moves.len(), values: Vec::new(), mistakes: Vec::new() };
    let mut judge_all = || {
        let (mut next_value, _) = oracle.ask(&positions[moves.len()], limits)?;
        for ply in (0..moves.len()).rev() {
            let after = next_value.flip_if(positions[ply].player != positions[ply + 1].player);
            // A move that wins needs no search: nothing is better.
            let (before, best) =
                if after == Value::Win { (after, None) } else { oracle.ask(&positions[ply], limits)? };
            if let Some(better) = best.filter(|_| after < before) {
                analysis.mistakes.push(Mistake { ply, before, after, better });
            }
            analysis.values.push(before);
            (analysis.first_ply, next_value) = (ply, before);
        }
        Ok(())
    };
    match judge_all() {
        Ok(()) | Err(Error::Cancelled | Error::Memory { .. } | Error::Cycles { .. }) => {}
        Err(error) => return Err(error),
    }
    analysis.values.reverse();
    analysis.mistakes.reverse();
    Ok(analysis)
}
