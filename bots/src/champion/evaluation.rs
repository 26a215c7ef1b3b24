//! The learnt evaluation, which `examples/train` fits.
//!
//! A table gives each pattern a few numbers, its *channels*, and these are summed over the board. A small network
//! turns the sums, and some counts that no pattern can see, into a score.

use super::network::{HIDDEN, Network, OUTPUT, OUTPUT_ONE, PAIRS, Rows};
use super::patterns::Patterns;

/// The channels of a pattern, as one player sees it.
pub const CHANNELS: usize = 4;
/// A score is the logarithm of the odds of winning, times this.
pub const SCALE: f32 = OUTPUT_ONE as f32;
/// No evaluation is further from zero, so that none is taken for a proof.
pub const LARGEST_GUESS: i32 = 20_000;

/// The channels of some patterns, added up. Each is a pair: as the mover sees them, and as the opponent does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(16))]
pub struct Sums([i16; 2 * CHANNELS]);

impl Sums {
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel].wrapping_add(other.0[channel])))
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel].wrapping_sub(other.0[channel])))
    }

    /// The same patterns with the other player to move.
    #[inline(always)]
    pub fn opposite(self) -> Self {
        Self(std::array::from_fn(|channel| self.0[channel ^ 1]))
    }
}

/// What a file of weights holds: the network, in little-endian order, and then the channels of each class.
pub struct Weights {
    pub network: Rows<i16>,
    pub channels: Vec<[i8; CHANNELS]>,
}

impl Weights {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let (rows, channels) = bytes.split_at(size_of::<Rows<i16>>());
        let mut network = [[0; HIDDEN]; OUTPUT + 1];
        for (weight, &bytes) in network.as_flattened_mut().iter_mut().zip(rows.as_chunks().0) {
            *weight = i16::from_le_bytes(bytes);
        }
        Self {
            network,
            channels: channels.as_chunks().0.iter().map(|class| class.map(u8::cast_signed)).collect(),
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let rows = self.network.as_flattened().iter().flat_map(|weight| weight.to_le_bytes());
        rows.chain(self.channels.as_flattened().iter().map(|channel| channel.cast_unsigned())).collect()
    }
}

/// The weights, laid out for speed.
pub struct Evaluator {
    network: Network,
    table: Box<[Sums; 1 << u16::BITS]>,
}

impl Evaluator {
    pub fn new(weights: &Weights, patterns: &Patterns) -> Self {
        let mut table = vec![Sums::default(); 1 << u16::BITS];
        for (entry, classes) in table.iter_mut().zip(patterns.classes()) {
            entry.0 = std::array::from_fn(|at| weights.channels[usize::from(classes[at % 2])][at / 2].into());
        }
        let table = table.try_into().expect("it has an entry for each pattern");
        Self { network: Network::new(&weights.network), table }
    }

    #[inline(always)]
    pub fn channels(&self, pattern: u16) -> Sums {
        self.table[usize::from(pattern)]
    }

    /// The mover's score. The network's inputs are the sums, and then the pairs of counts.
    ///
    /// `surplus` is the share of the board by which it is larger than any that was trained on. So much of each
    /// pair's mean is taken off, since the network would else take a large board for a crowded one.
    #[inline(always)]
    pub fn score(&self, sums: Sums, [mine, theirs]: [&[u32]; 2], surplus: f32) -> i32 {
        let mut inputs = [[0; 2]; PAIRS];
        inputs[..CHANNELS].as_flattened_mut().copy_from_slice(&sums.0);
        for count in 0..mine.len() {
            inputs[CHANNELS + count] = [mine[count] as i16, theirs[count] as i16];
        }
        let inputs = &mut inputs[..CHANNELS + mine.len()];
        if surplus > 0.0 {
            for pair in inputs.iter_mut() {
                let excess = ((f32::from(pair[0]) + f32::from(pair[1])) / 2.0 * surplus) as i16;
                *pair = pair.map(|input| input.wrapping_sub(excess));
            }
        }
        self.network.run(inputs).clamp(-LARGEST_GUESS, LARGEST_GUESS)
    }
}
