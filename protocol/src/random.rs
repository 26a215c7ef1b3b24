/// A turn's endless stream of random numbers: SplitMix64, started at [`Turn::seed`](crate::Turn::seed).
///
/// It gives the same numbers as `random` and `more` would, without asking the referee.
///
/// ```
/// let mut random = referee_protocol::Random::new(7);
/// assert_eq!(random.next_f64(), 0.3898297483912715);
/// ```
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// The stream of `seed`, from its first number.
    #[inline]
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The next output of the generator, all 64 bits.
    #[inline]
    pub const fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut z = self.0;
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// The next number, in [0, 1).
    #[inline]
    pub const fn next_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// An index below `len`: `floor(next_f64() * len)`.
    #[inline]
    pub const fn below(&mut self, len: usize) -> usize {
        (self.next_f64() * len as f64) as usize
    }
}
