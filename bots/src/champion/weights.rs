//! The weights of an evaluation, which `examples/tune.rs` fits.

/// A weight is given at this many evenly spaced stages of a game, and interpolated between them.
pub const KNOTS: usize = 4;
/// The stages of a game that an evaluation tells apart.
pub const STAGES: usize = 32;
/// The features that a side may have.
pub const MOST_FEATURES: usize = 32;
/// A score is the logarithm of the odds of winning, times this.
pub const SCALE: f32 = 256.0;

/// For each stage, the weights of the mover's features and of the opponent's.
pub struct Weights(pub(super) Box<[[[i16; MOST_FEATURES]; 2]; STAGES]>);

impl Weights {
    /// Reads a line for each feature: its name, the mover's weights at each knot, then the opponent's.
    pub fn parse(text: &str) -> Self {
        let mut table = Box::new([[[0; MOST_FEATURES]; 2]; STAGES]);
        for (feature, line) in text.lines().enumerate() {
            let numbers = line.split_whitespace().skip(1).map(|word| word.parse().expect("a weight"));
            for (side, knots) in numbers.collect::<Vec<f32>>().chunks(KNOTS).enumerate() {
                for (stage, weights) in table.iter_mut().enumerate() {
                    let (knot, part) = between_knots(stage);
                    weights[side][feature] =
                        (knots[knot] * (1.0 - part) + knots[knot + 1] * part).round() as i16;
                }
            }
        }
        Self(table)
    }
}

/// The knot before a stage, and how far the stage is on the way to the next.
pub fn between_knots(stage: usize) -> (usize, f32) {
    let place = (stage * (KNOTS - 1)) as f32 / STAGES as f32;
    (place as usize, place.fract())
}
