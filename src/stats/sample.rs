//! A mean and its interval, from sets of games. The games of a set share their luck, so the set is the unit.

use super::Z_95;

/// Sums over sets. Each set has a total and a weight, such as a bot's scores and the seats that it took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub sets: u64,
    total: f64,
    weight: f64,
    total_squares: f64,
    products: f64,
    weight_squares: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    /// The 95% interval. It takes two sets.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Sample {
    pub fn add(&mut self, total: f64, weight: f64) {
        let (total_squares, products, weight_squares) = (total * total, total * weight, weight * weight);
        self.merge(&Self { sets: 1, total, weight, total_squares, products, weight_squares });
    }

    pub fn merge(&mut self, other: &Self) {
        self.sets += other.sets;
        self.total += other.total;
        self.weight += other.weight;
        self.total_squares += other.total_squares;
        self.products += other.products;
        self.weight_squares += other.weight_squares;
    }

    /// The squares of each set's distance from `mean` times its weight, summed.
    pub fn squares_around(&self, mean: f64) -> f64 {
        (self.total_squares - 2.0 * mean * self.products + mean * mean * self.weight_squares).max(0.0)
    }

    pub fn mean(&self) -> Option<Mean> {
        self.mean_from(self.sets)
    }

    /// As [`Sample::mean`], where only `distinct` of the sets are not repeats of another.
    pub fn mean_from(&self, distinct: u64) -> Option<Mean> {
        let value = (self.sets > 0).then(|| self.total / self.weight)?;
        let margin = (distinct > 1).then(|| {
            let variance =
                self.squares_around(value) / self.weight.powi(2) * self.sets as f64 / (distinct - 1) as f64;
            student_95(distinct - 1) * variance.sqrt()
        });
        let end =
            |side: f64| margin.map(|margin| significant(value + side * margin)).filter(|end| end.is_finite());
        Some(Mean { value: significant(value), low: end(-1.0), high: end(1.0) })
    }
}

/// More digits would only show the order in which the games were added up.
fn significant(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value) + 0.0
}

/// The half-width of a 95% interval by Student's t, in standard errors. Past the table it is Fisher's series.
fn student_95(degrees: u64) -> f64 {
    const TABLE: [f64; 5] = [12.706, 4.303, 3.182, 2.776, 2.571];
    let (z, n) = (Z_95, degrees as f64);
    let first = (z.powi(3) + z) / 4.0;
    let second = (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0;
    let third = (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0;
    TABLE.get(degrees as usize - 1).copied().unwrap_or(z + first / n + second / n.powi(2) + third / n.powi(3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_students() {
        let mut sample = Sample::default();
        sample.add(2.0, 1.0);
        assert_eq!(sample.mean().unwrap().low, None);
        [4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].into_iter().for_each(|score| sample.add(score, 1.0));
        let Mean { value, low, high } = sample.mean().unwrap();
        assert_eq!(format!("{value} {:.2} {:.2}", low.unwrap(), high.unwrap()), "5 3.21 6.79");
        assert_eq!([10, 30].map(|degrees| format!("{:.3}", student_95(degrees))), ["2.228", "2.042"]);
    }
}
