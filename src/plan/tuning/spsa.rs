//! Simultaneous perturbation stochastic approximation. `docs/reference/tuning.md` gives the method.
//!
//! Each step shifts all parameters at once, each up or down at random, and plays that version against the one with the
//! opposite shifts. The parameters then move a little towards the winner. All sizes are shares of a parameter's range.

use std::collections::VecDeque;

use referee_protocol::Random;

use super::Parameter;
use crate::hash::Hash;

/// So many steps can be played at once. A step begins from the values of that many steps ago, whatever `--jobs` is.
pub const STEPS_AT_ONCE: u64 = 8;
/// The shift in the first step and in the last. A wide one is easier to measure, and a narrow one finds the very top.
const SHIFTS: [f64; 2] = [0.2, 0.1];
/// How far a parameter that does nothing would stray in a whole run. It sets the size of a step.
const STRAY: f64 = 0.6;

pub struct Spsa {
    parameters: Vec<Parameter>,
    seed: u64,
    pub steps: u64,
    /// The steps that have been taken.
    pub taken: u64,
    /// The shares after each of the last steps, the newest last.
    recent: VecDeque<Vec<f64>>,
    squared_leads: f64,
    /// Of the shares in the second half of the run.
    sums: Vec<f64>,
}

impl Spsa {
    pub fn new(parameters: &[Parameter], steps: u64, seed: u64) -> Self {
        let start = parameters.iter().map(|parameter| parameter.share(parameter.start)).collect();
        Self {
            parameters: parameters.into(),
            seed,
            steps,
            taken: 0,
            recent: VecDeque::from(vec![start; STEPS_AT_ONCE as usize]),
            squared_leads: 0.0,
            sums: vec![0.0; parameters.len()],
        }
    }

    /// For each parameter: the direction of its shift, and a number that decides how it is rounded.
    fn draws(&self, step: u64) -> impl Iterator<Item = (f64, f64)> + use<> {
        let mut random = Random::new(Hash::new("spsa").number(self.seed).number(step).seed());
        std::iter::repeat_with(move || (if random.below(2) == 0 { -1.0 } else { 1.0 }, random.next_f64()))
    }

    /// The values of the two versions in a step, which must be one of the next [`STEPS_AT_ONCE`].
    pub fn versions(&self, step: u64) -> [Vec<f64>; 2] {
        let shares = &self.recent[(step - self.taken) as usize];
        let shift = SHIFTS[0] + (SHIFTS[1] - SHIFTS[0]) * step as f64 / self.steps as f64;
        [1.0, -1.0].map(|side| {
            let value = |((parameter, share), (direction, nudge)): ((&Parameter, &f64), (f64, f64))| {
                parameter.value(share + side * direction * shift.max(parameter.grain() / 2.0), nudge)
            };
            self.parameters.iter().zip(shares).zip(self.draws(step)).map(value).collect()
        })
    }

    /// Takes the next step. `lead` is by how much its first version did better than its second, in any unit.
    pub fn take_step(&mut self, lead: f64) {
        self.squared_leads += lead * lead;
        let usual_lead = (self.squared_leads / (self.taken + 1) as f64).sqrt();
        let distance =
            if usual_lead.is_normal() { lead / usual_lead * STRAY / (self.steps as f64).sqrt() } else { 0.0 };
        let moved =
            |(share, (direction, _)): (&f64, (f64, f64))| (share + distance * direction).clamp(0.0, 1.0);
        let shares: Vec<f64> = self.shares().iter().zip(self.draws(self.taken)).map(moved).collect();
        if self.taken >= self.steps / 2 {
            self.sums.iter_mut().zip(&shares).for_each(|(sum, share)| *sum += share);
        }
        self.recent.pop_front();
        self.recent.push_back(shares);
        self.taken += 1;
    }

    pub fn shares(&self) -> &[f64] {
        &self.recent[self.recent.len() - 1]
    }

    /// Whether the two versions of any step have done differently.
    pub fn has_seen_a_lead(&self) -> bool {
        self.squared_leads > 0.0
    }

    /// The mean of the second half of the run, since single steps are mostly luck. Before that, the latest values.
    pub fn best_values(&self) -> Vec<f64> {
        if !self.has_seen_a_lead() {
            return self.parameters.iter().map(|parameter| parameter.start).collect();
        }
        let share = |at: usize| match self.taken.saturating_sub(self.steps / 2) {
            0 => self.shares()[at],
            summed => self.sums[at] / summed as f64,
        };
        self.parameters.iter().enumerate().map(|(at, parameter)| parameter.value(share(at), 0.5)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::{ELO_PER_LOGIT, logistic};

    /// The share of the Elo that the start loses which is won back in 20,000 simulated games.
    fn recovered(parameters: &[&str], lost_elo: impl Fn(&[f64]) -> f64, seed: u64) -> f64 {
        let parameters: Vec<Parameter> = parameters.iter().map(|text| text.parse().unwrap()).collect();
        let (mut spsa, mut random) = (Spsa::new(&parameters, 2500, seed), Random::new(seed));
        for step in 0..spsa.steps {
            let [first, second] = spsa.versions(step).map(|values| lost_elo(&values));
            let chance = logistic((second - first) / ELO_PER_LOGIT);
            spsa.take_step((0..8).map(|_| if random.next_f64() < chance { 1.0 } else { -1.0 }).sum());
        }
        let start: Vec<_> = parameters.iter().map(|parameter| parameter.start).collect();
        1.0 - lost_elo(&spsa.best_values()) / lost_elo(&start)
    }

    #[test]
    fn it_finds_the_top_of_flat_steep_uneven_and_pointed_hills() {
        let parameters = ["A=0.2:0:1", "B=80:0:100", "C=-3.0:-5:5", "D=2:1:8"];
        let misses = |values: &[f64]| {
            [values[0] - 0.6, (values[1] - 35.0) / 100.0, (values[2] - 1.0) / 10.0, (values[3] - 5.0) / 7.0]
        };
        let weighted = |weights: [f64; 4], power: i32| {
            move |values: &[f64]| -> f64 {
                misses(values).iter().zip(weights).map(|(miss, weight)| weight * miss.abs().powi(power)).sum()
            }
        };
        let hills = [
            ([50.0; 4], 2),
            ([250.0; 4], 2),
            ([3000.0; 4], 2),
            ([1000.0, 200.0, 40.0, 0.0], 2),
            ([100.0; 4], 1),
        ];
        for (weights, power) in hills {
            for seed in 0..10 {
                let share = recovered(&parameters, weighted(weights, power), seed);
                assert!(share > 0.8, "{share} of {weights:?} to the power of {power} with seed {seed}");
            }
        }
    }

    #[test]
    fn it_finds_a_top_at_the_end_of_a_range_and_flips_a_switch() {
        let lost_elo = |values: &[f64]| 100.0 * (1.0 - values[0]) + 30.0 * values[1];
        assert!((0..10).all(|seed| recovered(&["A=0.3:0:1", "SWITCH=1:0:1"], lost_elo, seed) > 0.9));
    }
}
