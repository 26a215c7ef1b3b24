//! The matrix product on which all layers rest, compiled once for each set of vector instructions.
//!
//! The matrices are a few kilobytes each, so they are multiplied where they lie. A general library first
//! copies them into packed panels: `docs/reference/models.md` says what that costs.
#![allow(unsafe_code)]

use super::vector::{Instructions, Portable};

/// The left factor of a product. All matrices are stored row by row, without gaps.
#[derive(Clone, Copy)]
pub enum Left<'a> {
    Plain(&'a [f32]),
    /// The transpose of the stored matrix.
    Transposed(&'a [f32]),
}

/// `sum += left * right`, where `sum` and `right` have `cols` columns.
pub fn multiply_add(sum: &mut [f32], left: Left, right: &[f32], cols: usize) {
    let product = Product::new(sum, left, right, cols);
    #[cfg(target_arch = "x86_64")]
    {
        use super::vector::x86::{Avx2, Avx512};

        #[target_feature(enable = "avx512f")]
        fn with_avx512(product: Product, instructions: Avx512) {
            product.add(instructions);
        }
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2(product: Product, instructions: Avx2) {
            product.add(instructions);
        }
        if let Some(instructions) = Avx512::detect().filter(|_| cols.is_multiple_of(Avx512::WIDTH)) {
            // SAFETY: the processor has the feature that the function was compiled for.
            return unsafe { with_avx512(product, instructions) };
        }
        if let Some(instructions) = Avx2::detect() {
            // SAFETY: the processor has both features that the function was compiled for.
            return unsafe { with_avx2(product, instructions) };
        }
    }
    product.add(Portable::<4>);
}

struct Product<'a> {
    sum: &'a mut [f32],
    left: Left<'a>,
    right: &'a [f32],
    rows: usize,
    depth: usize,
    cols: usize,
}

impl<'a> Product<'a> {
    fn new(sum: &'a mut [f32], left: Left<'a>, right: &'a [f32], cols: usize) -> Self {
        assert!(right.len() >= cols);
        Self { rows: sum.len() / cols, depth: right.len() / cols, sum, left, right, cols }
    }

    /// Six rows of two vectors fill twelve of the sixteen registers, and the factors take the rest.
    #[inline(always)]
    fn add(mut self, instructions: impl Instructions) {
        let mut row = 0;
        while row < self.rows {
            row += match self.rows - row {
                6.. => self.add_band::<6, _>(instructions, row),
                4.. => self.add_band::<4, _>(instructions, row),
                2.. => self.add_band::<2, _>(instructions, row),
                _ => self.add_band::<1, _>(instructions, row),
            };
        }
    }

    #[inline(always)]
    fn add_band<const ROWS: usize, I: Instructions>(&mut self, instructions: I, row: usize) -> usize {
        let mut col = 0;
        while col < self.cols {
            col += match (self.cols - col) / I::WIDTH {
                2.. => self.add_tile::<ROWS, 2, _>(instructions, row, col),
                1 => self.add_tile::<ROWS, 1, _>(instructions, row, col),
                0 => self.add_tile::<ROWS, 1, _>(Portable::<1>, row, col),
            };
        }
        ROWS
    }

    /// Works out one tile of the sum, which stays in registers meanwhile. Gives its width.
    #[inline(always)]
    fn add_tile<const ROWS: usize, const VECTORS: usize, I: Instructions>(
        &mut self,
        instructions: I,
        row: usize,
        col: usize,
    ) -> usize {
        let Self { rows, depth, cols, right, .. } = *self;
        let width = VECTORS * I::WIDTH;
        let mut tile = [[instructions.splat(0.0); VECTORS]; ROWS];
        match self.left {
            Left::Plain(left) => {
                self.add_terms(instructions, &mut tile, &left[row * depth..], (depth, 1), &right[col..])
            }
            Left::Transposed(left) => {
                self.add_terms(instructions, &mut tile, &left[row..], (1, rows), &right[col..])
            }
        }
        let one = instructions.splat(1.0);
        for (at, sums) in tile.into_iter().enumerate() {
            let line = &mut self.sum[(row + at) * cols + col..][..width];
            for (vector, place) in sums.into_iter().zip(line.chunks_exact_mut(I::WIDTH)) {
                instructions.store(instructions.multiply_add(one, vector, instructions.load(place)), place);
            }
        }
        width
    }

    /// The innermost loop. In `left`, the next row lies `down` further on, and the next column `along`.
    #[inline(always)]
    fn add_terms<const ROWS: usize, const VECTORS: usize, I: Instructions>(
        &self,
        instructions: I,
        tile: &mut [[I::Vector; VECTORS]; ROWS],
        left: &[f32],
        (down, along): (usize, usize),
        right: &[f32],
    ) {
        let (last, width) = (self.depth - 1, VECTORS * I::WIDTH);
        assert!((ROWS - 1) * down + last * along < left.len() && last * self.cols + width <= right.len());
        for step in 0..self.depth {
            // SAFETY: the range of the last step was checked above.
            let across = unsafe { right.get_unchecked(step * self.cols..step * self.cols + width) };
            let across: [_; VECTORS] = load(instructions, across);
            for (at, sums) in tile.iter_mut().enumerate() {
                // SAFETY: the index of the last row in the last step was checked above.
                let factor = instructions.splat(unsafe { *left.get_unchecked(at * down + step * along) });
                for index in 0..VECTORS {
                    sums[index] = instructions.multiply_add(factor, across[index], sums[index]);
                }
            }
        }
    }
}

#[inline(always)]
fn load<const VECTORS: usize, I: Instructions>(instructions: I, numbers: &[f32]) -> [I::Vector; VECTORS] {
    let mut vectors = [instructions.splat(0.0); VECTORS];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = instructions.load(&numbers[index * I::WIDTH..]);
    }
    vectors
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

#[cfg(test)]
mod tests {
    use referee_protocol::Random;

    use super::*;

    /// Small whole numbers, so that every order of adding gives exactly the same.
    #[test]
    fn every_tiling_gives_the_plain_product() {
        let mut random = Random::new(1);
        for _ in 0..200 {
            let [rows, depth, cols] = [20, 9, 75].map(|most| 1 + random.below(most));
            let [before, left, right] = [rows * cols, rows * depth, depth * cols]
                .map(|count| (0..count).map(|_| random.below(9) as f32 - 4.0).collect::<Vec<_>>());
            let turned: Vec<f32> = (0..rows * depth).map(|at| left[at % rows * depth + at / rows]).collect();
            let term =
                |at: usize, step: usize| left[at / cols * depth + step] * right[step * cols + at % cols];
            let expected: Vec<f32> = (0..rows * cols)
                .map(|at| (0..depth).fold(before[at], |sum, step| sum + term(at, step)))
                .collect();
            for left in [Left::Plain(&left), Left::Transposed(&turned)] {
                let mut sums = [before.clone(), before.clone(), before.clone()];
                multiply_add(&mut sums[0], left, &right, cols);
                Product::new(&mut sums[1], left, &right, cols).add(Portable::<4>);
                Product::new(&mut sums[2], left, &right, cols).add(Portable::<16>);
                assert!(sums.iter().all(|sum| *sum == expected), "{rows}x{depth} times {depth}x{cols}");
            }
        }
    }
}
