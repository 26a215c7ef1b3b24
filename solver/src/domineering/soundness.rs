//! Each bound is tried where it is tightest: with just the spare moves at which it claims a win.

use std::collections::HashMap;

use referee_protocol::Random;
use referee_rules::Size;

use super::bits::Bits;
use super::order::Ranker;
use super::side::{Horizontal, Side, Vertical};
use super::{bound, packing};

/// A search that knows no bound and leaves out no move.
fn wins<S: Side>(empty: u128, spare: i32, known: &mut HashMap<(u128, i32, usize), bool>) -> bool {
    if let Some(&wins) = known.get(&(empty, spare, S::INDEX)) {
        return wins;
    }
    let ranker = Ranker::new::<S>(empty, Size::new(11, 10));
    let mut moves: Vec<u32> = S::dominoes(empty).places().collect();
    moves.sort_by_cached_key(|&at| -ranker.promise::<S>(at));
    let found = moves.iter().any(|&at| !wins::<S::Other>(empty & !S::cells(1u128 << at), -spare, known))
        || (spare > 0 && !wins::<S::Other>(empty, 1 - spare, known));
    known.insert((empty, spare, S::INDEX), found);
    found
}

fn check<S: Side>(empty: u128) {
    let (known, keys) = (&mut HashMap::new(), bound::lead::<u128, S>(empty));
    let first = keys.moving_first.max(packing::lead::<u128, S>(empty, true));
    assert!(wins::<S>(empty, 1 - first, known), "side {} moving first on {empty:#x}", S::INDEX);
    let second = keys.moving_second.max(packing::lead::<u128, S>(empty, false));
    assert!(!wins::<S::Other>(empty, second, known), "side {} moving second on {empty:#x}", S::INDEX);
}

#[test]
fn no_bound_claims_more_than_is_so() {
    let mut random = Random::new(1);
    for _ in 0..3000 {
        let (mut empty, cells) = (0u128, 6 + random.below(15) as i32);
        let (rows, cols) = (4 + random.below(5), 4 + random.below(5));
        while empty.count() < cells.min((rows * cols) as i32) {
            let (height, width) = (1 + random.below(3), 1 + random.below(3));
            let (top, left) = (random.below(rows - height + 1), random.below(cols - width + 1));
            for row in top..top + height {
                empty |= ((1 << width) - 1) << (row * u128::STRIDE as usize + left);
            }
        }
        check::<Vertical>(empty);
        check::<Horizontal>(empty);
    }
}
