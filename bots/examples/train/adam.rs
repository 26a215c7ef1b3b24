//! Rows of weights that AdamW optimises.

const MEAN_KEPT: f32 = 0.9;
const SQUARE_KEPT: f32 = 0.999;
/// Keeps the steps of rare patterns small.
const EPSILON: f32 = 1e-4;
const DECAY: f32 = 0.02;
/// Added to every derivative. The averages of an unseen pattern would else fade into slow subnormal numbers.
const FLOOR: f32 = 1e-16;

pub struct Adam<const N: usize> {
    pub values: Vec<[f32; N]>,
    pub gradient: Vec<[f32; N]>,
    /// Running averages of each derivative and of its square.
    means: Vec<f32>,
    squares: Vec<f32>,
}

impl<const N: usize> Adam<N> {
    pub fn new(rows: usize) -> Self {
        let (values, zeros) = (vec![[0.0; N]; rows], vec![0.0; N * rows]);
        Self { gradient: values.clone(), values, means: zeros.clone(), squares: zeros }
    }

    /// Follows the gradient and clears it. No weight gets further from zero than `limit`.
    pub fn step(&mut self, rate: f32, limit: f32) {
        let weights = self.values.as_flattened_mut().iter_mut().zip(self.gradient.as_flattened_mut());
        for ((value, derivative), (mean, square)) in weights.zip(self.means.iter_mut().zip(&mut self.squares))
        {
            let derivative = std::mem::take(derivative) + FLOOR;
            *mean = MEAN_KEPT * *mean + (1.0 - MEAN_KEPT) * derivative;
            *square = SQUARE_KEPT * *square + (1.0 - SQUARE_KEPT) * derivative * derivative;
            *value =
                (*value - rate * (*mean / (square.sqrt() + EPSILON) + DECAY * *value)).clamp(-limit, limit);
        }
    }
}
