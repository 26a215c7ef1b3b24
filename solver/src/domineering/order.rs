//! Which moves are worth a search, and in which order.

use super::bits::Bits;
use super::board::Board;
use super::bound::{Lead, lead};
use super::shape::Shape;
use super::side::Side;
use super::strips::Outlook;
use super::thermograph::MOVE;

/// The dominoes of `S`, less some that are never better than one of the rest.
#[inline(always)]
pub fn candidates<B: Bits, S: Side>(empty: B) -> B {
    let private = S::private(empty);
    // A safe move, or a spare one, can wait: a domino at the end of a run overlaps only one other of its
    // side, so to play it now costs that one move at most, which is no more than the safe one costs.
    let moves = S::dominoes(empty) & !S::dominoes(private);
    // A domino one cell from the end of its run, whose inner cell is private, does better to slide to
    // that end: it blocks as much and wastes less.
    let (starts, ends) = (empty & !S::next(empty), empty & !S::previous(empty));
    let moves = moves & !(S::next(starts) & S::previous(private));
    // In a run of three, each of two such dominoes may be the other's reason to go.
    moves & !(private & S::previous(S::previous(ends) & moves))
}

/// Ranks the dominoes of one position.
///
/// The weights come from a random search for the fewest nodes on 8x8 and in positions of 9x9 and 10x10. A fixed order
/// matters more than a clever one: if the winner builds the same walls whatever the loser does, many lines meet in the
/// table. So killer moves and a history of good moves make proofs longer.
pub struct Ranker<B> {
    empty: B,
    spare: i32,
    /// What the opponent is sure of, by claims and by strips.
    claims: Lead<B>,
    outlook: Option<Outlook>,
    /// The cells whose loss costs the opponent a move.
    keys: B,
    /// The dominoes that cost their own side two moves, by leaving an odd piece on both ends.
    wasteful: B,
    /// The lines that run along the mover's dominoes, and the cells in each.
    size: [usize; 2],
}

impl<B: Bits> Ranker<B> {
    #[inline(always)]
    pub fn new<S: Side>(board: &Board<B>, shape: &Shape) -> Self {
        let (empty, lines) = (board.empty, shape.lines[S::Other::INDEX]);
        let (view, mut outlook) = (board.view::<S::Other>(), None);
        // A move seldom adds more than one to the opponent's lead, so a lead that is far too low needs no closer look.
        if let Some(strips) = shape.strips[S::Other::INDEX]
            && strips.best_cuts(view, lines).moving_first() > (board.spare - 1) * i32::from(MOVE)
        {
            outlook = Some(Outlook::new(strips, view, lines));
        }
        Self {
            empty,
            spare: board.spare,
            claims: lead::<B, S::Other>(empty),
            outlook,
            keys: S::Other::seconds(empty) | S::Other::seconds_backwards(empty),
            wasteful: S::seconds(empty) & !S::seconds_backwards(empty),
            size: [lines, shape.lines[S::INDEX]],
        }
    }

    /// The candidates that do not lose at once to the opponent's claims.
    #[inline(always)]
    pub fn moves<S: Side>(&self) -> B {
        let threats = self.claims.threats::<S::Other>(self.spare - self.claims.moving_second);
        candidates::<B, S>(self.empty) & (threats | S::previous(threats))
    }

    /// How promising the domino `at` is for `S`. `None` if it loses to the opponent's strips.
    #[inline(always)]
    pub fn promise<S: Side>(&self, at: u32) -> Option<i32> {
        let (row, col) = ((at / B::STRIDE) as usize, (at % B::STRIDE) as usize);
        let (line, cell) = if S::INDEX == 0 { (col, row) } else { (row, col) };
        if let Some(outlook) = &self.outlook
            && outlook.lead_after(line, cell) > self.spare * i32::from(MOVE)
        {
            return None;
        }
        let (first, cells) = (B::bit(at), S::cells(B::bit(at)));
        let (left, private) = (self.empty & !cells, S::private(self.empty));
        let from_edge = line.min(self.size[0] - 1 - line) as i32;
        let from_end = cell.min(self.size[1] - 2 - cell) as i32;
        let counts = 232 * (cells & self.keys).count() - 248 * i32::from((first & self.wasteful).any())
            + 272 * safe_moves::<B, S>(left)
            - 248 * safe_moves::<B, S::Other>(left)
            + 46 * (S::private(left) & !private).count()
            - 268 * (cells & private).count()
            + 54 * self.claims.worth(cells | S::Other::previous(cells));
        // Dominoes in every second line, an even number of cells from its end, shut cells in and waste none.
        let line_bonus = 268 * i32::from(from_edge == 1) + 156 * (from_edge & 1) + 10 * from_edge;
        let cell_bonus = 60 * i32::from(from_end == 0) - 36 * (from_end & 1) + 25 * from_end;
        Some(counts + line_bonus + cell_bonus)
    }
}

/// Exact unless six private cells lie in a row, and quicker for it.
#[inline(always)]
fn safe_moves<B: Bits, S: Side>(empty: B) -> i32 {
    let pairs = S::dominoes(S::private(empty));
    let firsts = pairs & !S::next(pairs);
    (firsts | pairs & S::next(S::next(firsts))).count()
}
