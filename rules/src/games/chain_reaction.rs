//! Chain Reaction: a full cell overflows into its neighbours and takes them.

use std::sync::OnceLock;

use crate::{Board, Effect, RulesError, Game, Move, Outcome, Player, Position, Size, Sizes};
use crate::{cell_move, move_cell};

pub struct ChainReaction;

const MAX_SIDE: usize = 32;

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

/// Where the orbs of one cell go.
struct Spill {
    capacity: i8,
    /// Always four: past the edge the cell itself stands in, with no gain and a capacity out of reach.
    shares: [Share; 4],
}

#[derive(Clone, Copy)]
struct Share {
    to: u16,
    gain: i8,
    capacity: i8,
}

/// The spill of each cell in reading order, worked out once for each size.
#[inline]
fn spills(size: Size) -> &'static [Spill] {
    type Spills = OnceLock<Box<[Spill]>>;
    static ALL: [[Spills; MAX_SIDE]; MAX_SIDE] = [const { [const { Spills::new() }; MAX_SIDE] }; MAX_SIDE];
    let spill = |at: usize| {
        let cell = (at / size.cols, at % size.cols);
        let mut shares = [Share { to: at as u16, gain: 0, capacity: i8::MAX }; 4];
        for (share, (row, col)) in shares.iter_mut().zip(neighbours(size, cell)) {
            *share =
                Share { to: (row * size.cols + col) as u16, gain: 1, capacity: capacity(size, (row, col)) };
        }
        Spill { capacity: capacity(size, cell), shares }
    };
    ALL[size.rows - 1][size.cols - 1].get_or_init(|| (0..size.rows * size.cols).map(spill).collect())
}

/// Plays a move, showing `watch` the board before each wave.
fn play_watched(
    position: &mut Position,
    mv: Move,
    watch: impl FnMut(&Board),
) -> Result<Effect, RulesError> {
    let (size, mover, target) = (position.size(), position.player, move_cell(mv));
    position.player = mover.opponent();
    position.board[target] += mover.sign();
    if position.board[target].abs() < capacity(size, target) {
        return Ok(Effect::default());
    }
    let first = target.0 * size.cols + target.1;
    // Clearing the large ring takes longer than most chains on a small board.
    if size.rows * size.cols < 64 {
        chain::<64>(position, first, watch)
    } else {
        chain::<{ 2 * MAX_SIDE * MAX_SIDE }>(position, first, watch)
    }
}

/// Runs the chain that the last mover has set off at the cell `first`. `RING` exceeds the number of cells.
///
/// The full cells wait in a ring, each once, wave after wave; within a wave their order makes no
/// difference. A processor cannot guess which cells fill, so this does not branch on it: every cell that
/// changes is written to the ring's tail, which moves on only if that cell is full.
fn chain<const RING: usize>(
    position: &mut Position,
    first: usize,
    mut watch: impl FnMut(&Board),
) -> Result<Effect, RulesError> {
    let (mover, spills, bound) =
        (position.player.opponent(), spills(position.size()), wave_bound(position.size()));
    let (sign, opponent_orbs) = (mover.sign(), ChainReaction.material(position, position.player));
    let (mut ring, mut head, mut wave_end, mut tail) = ([0u16; RING], 0, 0, 1);
    let (mut waves, mut captured) = (0, 0);
    ring[0] = first as u16;
    while waves <= bound {
        let new_wave = head == wave_end;
        if new_wave {
            watch(&position.board);
        }
        waves += u32::from(new_wave);
        wave_end = std::hint::select_unpredictable(new_wave, tail, wave_end);

        let (cells, at) = (position.board.cells_mut(), usize::from(ring[head % RING]));
        let spill = &spills[at];
        let left = cells[at].abs() - spill.capacity;
        (cells[at], ring[tail % RING]) = (left * sign, at as u16);
        (head, tail) = (head + 1, tail + usize::from(left >= spill.capacity));
        for share in &spill.shares {
            let cell = &mut cells[usize::from(share.to)];
            captured += (-*cell * sign).max(0) as u32;
            let orbs = cell.abs() + share.gain;
            (*cell, ring[tail % RING]) = (orbs * sign, share.to);
            tail += usize::from(orbs == share.capacity);
        }

        let won = captured == opponent_orbs;
        if head == std::hint::select_unpredictable(won, wave_end, tail) {
            position.winner = won.then_some(mover);
            return Ok(Effect { waves, overflows: head as u32, captured });
        }
    }
    Err(RulesError::EndlessChain(bound))
}

impl Game for ChainReaction {
    fn name(&self) -> &'static str {
        "chain-reaction"
    }

    fn rules(&self) -> Option<&str> {
        Some(include_str!("chain_reaction.md"))
    }

    fn sizes(&self) -> Sizes {
        Sizes {
            default: Size::new(9, 6),
            min: Size::new(2, 2),
            max: Size::new(MAX_SIDE, MAX_SIDE),
            square: false,
        }
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        let (sign, mut end) = (position.player.sign(), moves.len());
        moves.resize(end + position.board.cells().len(), Move::default());
        let slots = moves.as_mut_slice();
        for (row, cells) in position.board.cells().chunks(position.board.cols()).enumerate() {
            // Writing over an illegal move is quicker than a branch that cannot be guessed.
            for (col, cell) in cells.iter().enumerate() {
                slots[end] = cell_move(row, col);
                end += usize::from(cell * sign >= 0);
            }
        }
        moves.truncate(end);
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError> {
        play_watched(position, mv, |_| {})
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        position.winner.map(Outcome::Won)
    }

    /// Even in mid-chain a cell holds less than twice its capacity, so at most 7 orbs.
    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        position.pack::<4>(key);
    }

    fn why_over(&self, _: &Board, outcome: Outcome, names: [&str; 2]) -> Option<String> {
        let Outcome::Won(winner) = outcome else { return None };
        Some(format!("{} has no orb left", names[winner.opponent().index()]))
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

    fn waves(&self, position: &Position, mv: Move) -> Result<Vec<Board>, RulesError> {
        let mut boards = Vec::new();
        play_watched(&mut position.clone(), mv, |board| boards.push(board.clone()))?;
        Ok(boards)
    }

    fn overflowing(&self, board: &Board) -> Vec<usize> {
        let size = Size::of(board);
        let is_full = |&at: &usize| board.cells()[at].abs() >= capacity(size, (at / size.cols, at % size.cols));
        (0..board.cells().len()).filter(is_full).collect()
    }

    fn has_chains(&self) -> bool {
        true
    }

    fn default_opening_plies(&self) -> usize {
        4
    }
}
