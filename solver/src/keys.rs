//! The keys of positions, as `Game::push_key` writes them.

use referee_rules::{Game, Position};

pub fn of(game: &dyn Game, position: &Position) -> Vec<u32> {
    let mut key = Vec::new();
    game.push_key(position, &mut key);
    key
}

#[inline]
pub fn hash(key: &[u32]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64| (hash ^ hash >> 32).wrapping_mul(ODD);
    mix(key.iter().fold(ODD, |hash, &word| mix(hash ^ u64::from(word))))
}

/// Keys are a few words long, too short to be worth the call to `memcmp` that `==` makes.
#[inline]
pub fn equal(a: &[u32], b: &[u32]) -> bool {
    a.iter().zip(b).fold(0, |differ, (a, b)| differ | a ^ b) == 0
}

/// Scales 32 bits of a hash to an index below `len`.
#[inline]
pub fn index(hash: u32, len: usize) -> usize {
    ((u128::from(hash) * len as u128) >> 32) as usize
}
