//! Thermographs, from Conway's theory of games: what a game is worth when every move is taxed.
//!
//! *We* are the side whose lead is measured. Our *wall* is the lead that we get if we move first, and theirs is our
//! lead if they do. The higher the tax, the nearer the walls come, until nobody wants to move and they meet at the
//! game's mean. Taxing a sum of games is the same as taxing each, which is why they can be added up.

/// A lead of one move.
pub const MOVE: i16 = 256;
/// The walls are known at every multiple of this tax, from 0 on.
pub const TAX_STEP: i16 = MOVE / 32;
pub const TAXES: usize = 64;
/// Less than the difference between any two numbers here.
const NUDGE: i16 = 1;
const ENDLESS: i16 = 64 * MOVE;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Thermograph {
    /// Rounded down where the walls meet between two steps.
    pub ours: [i16; TAXES],
    pub theirs: [i16; TAXES],
    /// The untaxed walls, ours first, each nudged up if we make the last move at that lead, and else down.
    pub stops: [i16; 2],
}

impl Thermograph {
    /// That of the game in which we can move to `our_options`, and they to `their_options`.
    pub fn new<'a>(
        our_options: impl Iterator<Item = &'a Self>,
        their_options: impl Iterator<Item = &'a Self>,
    ) -> Self {
        let (mut ours, mut theirs, mut stops) = ([-ENDLESS; TAXES], [ENDLESS; TAXES], [-ENDLESS, ENDLESS]);
        for option in our_options {
            ours.iter_mut().zip(&option.theirs).for_each(|(best, &lead)| *best = lead.max(*best));
            stops[0] = stops[0].max(option.stops[1]);
        }
        for option in their_options {
            theirs.iter_mut().zip(&option.ours).for_each(|(best, &lead)| *best = lead.min(*best));
            stops[1] = stops[1].min(option.stops[0]);
        }
        if stops[0] < stops[1] {
            let number = simplest_between(stops);
            return Self {
                ours: [number; TAXES],
                theirs: [number; TAXES],
                stops: [number - NUDGE, number + NUDGE],
            };
        }
        for (step, tax) in (0..).step_by(TAX_STEP as usize).take(TAXES).enumerate() {
            (ours[step], theirs[step]) = (ours[step] - tax, theirs[step] + tax);
            if ours[step] < theirs[step] {
                let mean = theirs[step - 1];
                ours[step..].fill(mean);
                theirs[step..].fill(mean);
                break;
            }
        }
        Self { ours, theirs, stops }
    }
}

/// A game in which moving only costs is a number: the whole one nearest to 0 that fits, or else the coarsest fraction.
fn simplest_between([low, high]: [i16; 2]) -> i16 {
    let nearest_to_zero = 0.clamp(low, high);
    let fitting = |unit: i16| {
        let below = nearest_to_zero.div_euclid(unit) * unit;
        [below, below + unit].into_iter().find(|number| (low..=high).contains(number))
    };
    (0..=6).find_map(|halvings| fitting(MOVE >> halvings)).expect("no strip has a finer fraction")
}
