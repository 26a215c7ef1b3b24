//! A network of whole numbers with one hidden layer. Its first unit is linear, and the others have a ReLU.
//!
//! The vector instructions and the portable path give exactly the same.
#![allow(unsafe_code)]

/// The inputs come in pairs, as the vector instructions take them.
pub const PAIRS: usize = 12;
pub const HIDDEN: usize = 16;
/// What stands for 1 in a hidden unit's total, in a bias, and in a weight of the output.
pub const TOTAL_ONE: i32 = 1 << 14;
pub const BIAS_ONE: i32 = 1 << 10;
pub const OUTPUT_ONE: i32 = 1 << 8;
/// Bits that are dropped before and after the output's weights, so that the result has the output's unit.
const DROPPED: i32 = TOTAL_ONE.ilog2() as i32 / 2;

/// Rows of weights: one for each input, then the hidden layer's biases, then the output's weights.
pub type Rows<T> = [[T; HIDDEN]; 2 * PAIRS + 2];
pub const BIASES: usize = 2 * PAIRS;
pub const OUTPUT: usize = BIASES + 1;

#[repr(C, align(32))]
pub struct Network {
    pairs: [[[i16; 2]; HIDDEN]; PAIRS],
    biases: [i32; HIDDEN],
    /// The least value of each unit.
    floors: [i32; HIDDEN],
    output: [i32; HIDDEN],
}

impl Network {
    pub fn new(rows: &Rows<i16>) -> Self {
        use std::array::from_fn;
        Self {
            pairs: from_fn(|pair| from_fn(|unit| [rows[2 * pair][unit], rows[2 * pair + 1][unit]])),
            biases: rows[BIASES].map(|bias| i32::from(bias) * (TOTAL_ONE / BIAS_ONE)),
            floors: from_fn(|unit| if unit == 0 { i32::MIN } else { 0 }),
            output: rows[OUTPUT].map(i32::from),
        }
    }

    /// The output for the first few pairs of inputs; the others are 0.
    #[inline(always)]
    pub fn run(&self, inputs: &[[i16; 2]]) -> i32 {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.run_with_avx2(inputs) };
        }
        self.run_portably(inputs)
    }

    #[cfg_attr(target_arch = "x86_64", inline(never))]
    fn run_portably(&self, inputs: &[[i16; 2]]) -> i32 {
        let mut totals = self.biases;
        for (pair, weights) in inputs.iter().zip(&self.pairs) {
            for (total, weights) in totals.iter_mut().zip(weights) {
                let product = |at: usize| i32::from(pair[at]) * i32::from(weights[at]);
                *total = total.wrapping_add(product(0)).wrapping_add(product(1));
            }
        }
        let part =
            |unit: usize| (totals[unit].max(self.floors[unit]) >> DROPPED).wrapping_mul(self.output[unit]);
        (0..HIDDEN).map(part).fold(0, i32::wrapping_add) >> DROPPED
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    #[inline]
    fn run_with_avx2(&self, inputs: &[[i16; 2]]) -> i32 {
        use std::arch::x86_64::*;
        type Layer = [__m256i; HIDDEN / 8];
        // SAFETY: the sizes are equal, and any bits are a valid vector.
        let (pairs, [mut totals, floors, output]) = unsafe {
            (
                std::mem::transmute::<&[[[i16; 2]; HIDDEN]; PAIRS], &[Layer; PAIRS]>(&self.pairs),
                std::mem::transmute::<[[i32; HIDDEN]; 3], [Layer; 3]>([
                    self.biases,
                    self.floors,
                    self.output,
                ]),
            )
        };
        for (&[first, second], weights) in inputs.iter().zip(pairs) {
            let pair = _mm256_set1_epi32(i32::from(first.cast_unsigned()) | i32::from(second) << 16);
            for (total, &weights) in totals.iter_mut().zip(weights) {
                *total = _mm256_add_epi32(*total, _mm256_madd_epi16(pair, weights));
            }
        }
        let mut sum = _mm256_setzero_si256();
        for at in 0..totals.len() {
            let values = _mm256_srai_epi32::<DROPPED>(_mm256_max_epi32(totals[at], floors[at]));
            sum = _mm256_add_epi32(sum, _mm256_mullo_epi32(values, output[at]));
        }
        let sum = _mm_add_epi32(_mm256_castsi256_si128(sum), _mm256_extracti128_si256::<1>(sum));
        let sum = _mm_add_epi32(sum, _mm_shuffle_epi32::<0b1110>(sum));
        _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_shuffle_epi32::<1>(sum))) >> DROPPED
    }
}

#[cfg(test)]
mod tests {
    use referee_protocol::Random;

    use super::*;

    #[test]
    fn every_processor_gives_the_same() {
        let mut random = Random::new(1);
        for round in 0..320 {
            let mut number = || random.next_u64() as i16 >> (round % 16);
            let network = Network::new(&std::array::from_fn(|_| std::array::from_fn(|_| number())));
            let inputs: Vec<_> = (0..=round % PAIRS).map(|_| [number(), number()]).collect();
            assert_eq!(network.run(&inputs), network.run_portably(&inputs));
        }
    }
}
