//! Enough points of a long course to draw it, in bounded memory.

const MOST_POINTS: usize = 512;

/// Keeps evenly spaced points, and the last.
pub struct Timeline<T> {
    /// Every `stride`th point, from the first on.
    kept: Vec<T>,
    stride: u64,
    count: u64,
    /// The last point, unless it is kept anyway.
    last: Option<T>,
}

impl<T> Default for Timeline<T> {
    fn default() -> Self {
        Self { kept: Vec::new(), stride: 1, count: 0, last: None }
    }
}

impl<T> Timeline<T> {
    pub fn push(&mut self, point: T) {
        if self.count == MOST_POINTS as u64 * self.stride {
            self.kept = self.kept.drain(..).step_by(2).collect();
            self.stride *= 2;
        }
        self.last = Some(point);
        if self.count.is_multiple_of(self.stride) {
            self.kept.extend(self.last.take());
        }
        self.count += 1;
    }

    pub fn points(&self) -> impl Iterator<Item = &T> {
        self.kept.iter().chain(&self.last)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_both_ends_and_even_steps_between_them() {
        for (count, stride) in [(1, 1), (512, 1), (513, 2), (1000, 2), (100_000, 256)] {
            let mut timeline = Timeline::default();
            (0..count).for_each(|point| timeline.push(point));
            let mut expected = Vec::from_iter((0..count).step_by(stride).chain([count - 1]));
            expected.dedup();
            assert_eq!(Vec::from_iter(timeline.points().copied()), expected);
        }
    }
}
