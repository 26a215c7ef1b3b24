//! One layer: a convolution with zero padding, and its derivatives.
//!
//! Planes are stored as `[row][col][example][plane]`, and weights as `[tap][input][output]`, a tap being
//! one cell of the kernel. What a tap sees of a row of the board, in all examples, is then one matrix
//! without gaps. So nothing is copied, and the padding is never multiplied: a sixth of the work on 8x8.

use std::ops::Range;

use referee_rules::Size;

use super::matrix::{Left, add, multiply_add};

/// Some examples on boards of one size.
#[derive(Clone, Copy)]
pub struct Grid {
    pub size: Size,
    pub examples: usize,
}

impl Grid {
    /// The cells of all examples together.
    pub fn places(self) -> usize {
        self.size.rows * self.size.cols * self.examples
    }
}

/// The shape of a layer. Its weights, and then its biases, lie in a slice shared by all layers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Convolution {
    pub inputs: usize,
    pub outputs: usize,
    pub kernel: usize,
    pub start: usize,
}

/// Places in a row that one tap connects: the weights, and the ranges of the input and of the output.
struct Run {
    weights: Range<usize>,
    input: Range<usize>,
    output: Range<usize>,
}

impl Convolution {
    pub fn weights(self) -> Range<usize> {
        self.start..self.start + self.kernel * self.kernel * self.inputs * self.outputs
    }

    pub fn biases(self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }

    pub fn forward(self, grid: Grid, parameters: &[f32], input: &[f32], output: &mut Vec<f32>) {
        output.clear();
        (0..grid.places()).for_each(|_| output.extend_from_slice(&parameters[self.biases()]));
        self.each_run(grid, |run| {
            let left = Left::Plain(&input[run.input]);
            multiply_add(&mut output[run.output], left, &parameters[run.weights], self.outputs);
        });
    }

    /// Adds the derivatives by this layer's parameters to `gradient`, given those by its output.
    pub fn add_gradient(self, grid: Grid, input: &[f32], by_output: &[f32], gradient: &mut [f32]) {
        by_output.chunks_exact(self.outputs).for_each(|place| add(&mut gradient[self.biases()], place));
        self.each_run(grid, |run| {
            let left = Left::Transposed(&input[run.input]);
            multiply_add(&mut gradient[run.weights], left, &by_output[run.output], self.outputs);
        });
    }

    /// Adds the derivatives by this layer's input to `by_input`. See [`Self::transpose`].
    pub fn backward(self, grid: Grid, transposed: &[f32], by_output: &[f32], by_input: &mut [f32]) {
        self.each_run(grid, |run| {
            let left = Left::Plain(&by_output[run.output]);
            multiply_add(&mut by_input[run.input], left, &transposed[run.weights], self.inputs);
        });
    }

    /// Copies the weights to the same range of `transposed`, as `[tap][output][input]`.
    pub fn transpose(self, parameters: &[f32], transposed: &mut [f32]) {
        let tap = self.inputs * self.outputs;
        for (from, to) in
            parameters[self.weights()].chunks(tap).zip(transposed[self.weights()].chunks_mut(tap))
        {
            for (output, line) in to.chunks_exact_mut(self.inputs).enumerate() {
                line.iter_mut()
                    .zip(from.chunks_exact(self.outputs))
                    .for_each(|(to, from)| *to = from[output]);
            }
        }
    }

    fn each_run(self, grid: Grid, mut visit: impl FnMut(Run)) {
        let (Size { rows, cols }, reach) = (grid.size, self.kernel / 2);
        // Along one side: the first input, the first output and how many of them a tap's offset joins.
        let overlap = |offset: usize, side: usize| {
            (
                offset.saturating_sub(reach),
                reach.saturating_sub(offset),
                side.saturating_sub(offset.abs_diff(reach)),
            )
        };
        for tap in 0..self.kernel * self.kernel {
            let (input_row, output_row, height) = overlap(tap / self.kernel, rows);
            let (input_col, output_col, width) = overlap(tap % self.kernel, cols);
            let span = |row: usize, col: usize, planes: usize| {
                let first = row * cols + col;
                first * grid.examples * planes..(first + width) * grid.examples * planes
            };
            let weights = self.start + tap * self.inputs * self.outputs;
            for row in (0..height).filter(|_| width > 0) {
                visit(Run {
                    weights: weights..weights + self.inputs * self.outputs,
                    input: span(input_row + row, input_col, self.inputs),
                    output: span(output_row + row, output_col, self.outputs),
                });
            }
        }
    }
}
