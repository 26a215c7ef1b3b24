//! Chain Reaction: a full cell overflows into its neighbours and takes them.

use crate::{Board, Effect, EndlessChain, Game, Move, Outcome, Player, Position, Size, Sizes};
use crate::{cell_move, move_cell};

pub struct ChainReaction;

/// The orthogonal neighbours of a cell.
#[inline]
pub fn neighbours(size: Size, (row, col): (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    [(row.wrapping_sub(1), col), (row, col.wrapping_sub(1)), (row, col + 1), (row + 1, col)]
        .into_iter()
        .filter(move |&(row, col)| row < size.rows && col < size.cols)
}

/// The number of orbs at which a cell overflows: that of its neighbours.
#[inline]
pub fn capacity(size: Size, (row, col): (usize, usize)) -> i8 {
    i8::from(row > 0) + i8::from(col > 0) + i8::from(row + 1 < size.rows) + i8::from(col + 1 < size.cols)
}

/// A number of waves that no legal move exceeds.
///
/// While a chain goes on, the opponent still owns a cell, which has received nothing and has not
/// overflowed. Take two neighbours that have overflowed `a` and `b > a` times, and the set of all cells
/// that have overflowed at most `a` times. Over every edge of that set more orbs came in than went out,
/// and `b - a` more over this one, so `b - a` is at most the number of orbs on the board: under four a
/// cell. No cell is further than `rows + cols` steps from the one that never overflowed, so none
/// overflows more than `(rows + cols) * 4 * cells` times, and every wave has at least one overflow.
pub fn wave_bound(size: Size) -> u32 {
    let cells = size.rows * size.cols;
    (cells * (size.rows + size.cols) * 4 * cells) as u32
}

/// Plays a move, showing `watch` the board before each wave.
fn play_watched(
    position: &mut Position,
    mv: Move,
    mut watch: impl FnMut(&Board),
) -> Result<Effect, EndlessChain> {
    let (size, mover, target) = (position.size(), position.player, move_cell(mv));
    let sign = mover.sign();
    let mut effect = Effect::default();
    position.player = mover.opponent();
    position.board[target] += sign;
    if position.board[target].abs() < capacity(size, target) {
        return Ok(effect);
    }

    let opponent_orbs = ChainReaction.material(position, mover.opponent());
    let board = &mut position.board;
    let (mut full, mut next) = (Vec::with_capacity(16), Vec::with_capacity(16));
    full.push(target);
    while !full.is_empty() {
        if effect.waves == wave_bound(size) {
            return Err(EndlessChain(effect.waves));
        }
        watch(board);
        effect.waves += 1;
        effect.overflows += full.len() as u32;
        // All cells lose before any gains, so a cell joins the next wave once: here, or as it fills.
        for &cell in &full {
            board[cell] -= sign * capacity(size, cell);
            if board[cell].abs() >= capacity(size, cell) {
                next.push(cell);
            }
        }
        for cell in full.drain(..).flat_map(|cell| neighbours(size, cell)) {
            let orbs = board[cell] * sign;
            effect.captured += (-orbs).max(0) as u32;
            board[cell] = (orbs.abs() + 1) * sign;
            if orbs.abs() + 1 == capacity(size, cell) {
                next.push(cell);
            }
        }
        if effect.captured == opponent_orbs {
            position.winner = Some(mover);
            break;
        }
        std::mem::swap(&mut full, &mut next);
    }
    Ok(effect)
}

impl Game for ChainReaction {
    fn name(&self) -> &'static str {
        "chain-reaction"
    }

    fn sizes(&self) -> Sizes {
        Sizes { default: Size::new(9, 6), min: Size::new(2, 2), max: Size::new(32, 32), square: false }
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        let sign = position.player.sign();
        for (row, cells) in position.board.cells().chunks(position.board.cols()).enumerate() {
            let open = cells.iter().enumerate().filter(|&(_, cell)| cell * sign >= 0);
            moves.extend(open.map(|(col, _)| cell_move(row, col)));
        }
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, EndlessChain> {
        play_watched(position, mv, |_| {})
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        position.winner.map(Outcome::Won)
    }

    /// Even in mid-chain a cell holds less than twice its capacity, so at most 7 orbs.
    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        position.pack::<4>(key);
    }

    fn why_illegal(&self, position: &Position, mv: Move) -> String {
        position.named_cell(mv).map_or_else(|why| why, |_| "that cell is the opponent's".into())
    }

    fn check(&self, position: &Position) -> Result<(), String> {
        let size = position.size();
        for (at, &orbs) in position.board.cells().iter().enumerate() {
            let (row, col) = (at / size.cols, at % size.cols);
            let capacity = capacity(size, (row, col));
            if orbs.unsigned_abs() >= capacity as u8 {
                return Err(format!("cell [{row},{col}] holds {orbs}, but it overflows at {capacity} orbs"));
            }
        }
        for player in [Player::First, Player::Second] {
            if self.material(position, player) >= 2 && self.material(position, player.opponent()) == 0 {
                return Err(format!("the game is already over: all orbs are player {player}'s"));
            }
        }
        Ok(())
    }

    fn cell_text(&self, cell: i8) -> String {
        if cell == 0 { " 0".into() } else { format!("{cell:+}") }
    }

    fn material_name(&self) -> &'static str {
        "orbs"
    }

    fn waves(&self, position: &Position, mv: Move) -> Result<Vec<Board>, EndlessChain> {
        let mut boards = Vec::new();
        play_watched(&mut position.clone(), mv, |board| boards.push(board.clone()))?;
        Ok(boards)
    }

    fn has_chains(&self) -> bool {
        true
    }

    fn default_opening_plies(&self) -> usize {
        4
    }
}
