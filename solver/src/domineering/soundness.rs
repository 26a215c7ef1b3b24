//! Each rule is held to a plain search where it is tightest: with just the spare moves at which it claims a win.

use std::collections::HashMap;

use referee_protocol::Random;
use referee_rules::Size;

use super::bits::Bits;
use super::board::{Board, Mirrors};
use super::order::{Ranker, candidates};
use super::shape::Shape;
use super::side::{Horizontal, Side, Vertical};
use super::thermograph::MOVE;
use super::{bound, packing};

/// The results so far, by the empty cells, the mover's spare moves and the mover.
#[derive(Default)]
struct PlainSearch(HashMap<(u128, i32, usize), bool>);

impl PlainSearch {
    /// It knows no bound and leaves out no move.
    fn wins<S: Side>(&mut self, empty: u128, spare: i32) -> bool {
        if let Some(&wins) = self.0.get(&(empty, spare, S::INDEX)) {
            return wins;
        }
        let mut moves: Vec<u32> = S::dominoes(empty).places().collect();
        moves.sort_by_cached_key(|&at| {
            let left = empty & !S::cells(1u128 << at);
            S::Other::seconds(left).count() - S::seconds(left).count() - S::seconds(S::private(left)).count()
        });
        let found = moves.iter().any(|&at| self.wins_by::<S>(empty, spare, at))
            || (spare > 0 && !self.wins::<S::Other>(empty, 1 - spare));
        self.0.insert((empty, spare, S::INDEX), found);
        found
    }

    fn wins_by<S: Side>(&mut self, empty: u128, spare: i32, at: u32) -> bool {
        !self.wins::<S::Other>(empty & !S::cells(1u128 << at), -spare)
    }
}

/// Gives the number of moves that were left out.
fn check<S: Side>(empty: u128, size: Size) -> usize {
    let (mut plain, shape) = (PlainSearch::default(), Shape::new(size));
    let mut board = Board::new::<S>(empty, &Mirrors::new::<u128>(size));
    let (keys, whole) = (bound::lead::<u128, S>(empty), i32::from(MOVE));
    let first = keys.moving_first.max(packing::lead::<u128, S>(empty, true));
    assert!(plain.wins::<S>(empty, 1 - first), "side {} moving first on {empty:#x}", S::INDEX);
    let second = keys.moving_second.max(packing::lead::<u128, S>(empty, false));
    assert!(!plain.wins::<S::Other>(empty, second), "side {} moving second on {empty:#x}", S::INDEX);

    let empty = board.empty;
    let walls = shape.strips[S::INDEX].unwrap().best_cuts(board.view::<S>(), shape.lines[S::INDEX]);
    let first = (walls.moving_first() - 1).div_euclid(whole);
    assert!(plain.wins::<S>(empty, -first), "strips, side {} moving first on {empty:#x}", S::INDEX);
    let second = walls.moving_second().div_euclid(whole);
    assert!(!plain.wins::<S::Other>(empty, second), "strips, side {} moving second on {empty:#x}", S::INDEX);

    // With the fewest spare moves that win, a winning move must be among those that are tried.
    board.spare = (-first - 3..=-first).find(|&spare| plain.wins::<S>(empty, spare)).unwrap();
    let ranker = Ranker::new::<S>(&board, &shape);
    let is_tried = |&at: &u32| ranker.promise::<S>(at).is_some();
    let tried: Vec<u32> = ranker.moves::<S>().places().filter(is_tried).collect();
    let has_winner = tried.iter().any(|&at| plain.wins_by::<S>(empty, board.spare, at));
    assert!(has_winner || !empty.any(), "side {} leaves out its win on {empty:#x}", S::INDEX);
    candidates::<u128, S>(empty).count() as usize - tried.len()
}

#[test]
fn no_rule_claims_more_than_is_so() {
    let rounds = std::env::var("SOUNDNESS_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let (mut random, mut left_out) = (Random::new(1), 0);
    for _ in 0..rounds {
        let (mut empty, cells) = (0u128, 6 + random.below(15) as i32);
        let (rows, cols) = (3 + random.below(8), 3 + random.below(8));
        while empty.count() < cells.min((rows * cols) as i32) {
            let (height, width) = (1 + random.below(3), 1 + random.below(3));
            let (top, left) = (random.below(rows - height + 1), random.below(cols - width + 1));
            for row in top..top + height {
                empty |= ((1 << width) - 1) << (row * u128::STRIDE as usize + left);
            }
        }
        let size = Size::new(rows, cols);
        left_out += check::<Vertical>(empty, size) + check::<Horizontal>(empty, size);
    }
    assert!(left_out > rounds, "only {left_out} moves were left out");
}

/// A single strip is cut nowhere, so its walls must say exactly who wins.
#[test]
fn the_table_is_exact_for_a_strip_alone() {
    let (size, mut random) = (Size::new(2, 10), Random::new(2));
    let (strips, mut plain) = (Shape::new(size).strips[0].unwrap(), PlainSearch::default());
    for _ in 0..3000 {
        let mut row = || u128::from((random.next_u64() | random.next_u64()) % (1 << size.cols));
        let empty = row() | row() << u128::STRIDE;
        let walls = strips.best_cuts(empty, size.rows);
        for spare in -3..=6 {
            let parts = spare * i32::from(MOVE);
            assert_eq!(walls.moving_first() + parts > 0, plain.wins::<Vertical>(empty, spare), "{empty:#x}");
            assert_eq!(
                walls.moving_second() + parts < 0,
                plain.wins::<Horizontal>(empty, -spare),
                "{empty:#x}"
            );
        }
    }
}
