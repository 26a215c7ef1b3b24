//! The pairings and places of a Swiss.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::{Bracket, Place, Side, SwissScore, Tie, knockout};

/// The seed of a made-up opponent. To meet it is to have a bye.
const NOBODY: usize = 0;

/// Two more than it takes to leave one bot unbeaten, as long as no rematch can be needed.
pub fn usual_rounds(bots: usize) -> usize {
    (knockout::rounds(bots) + 2).min(bots.div_ceil(2)).min(most_rounds(bots))
}

/// As many as a round robin has.
pub fn most_rounds(bots: usize) -> usize {
    if bots < 2 { 0 } else { bots.next_multiple_of(2) - 1 }
}

fn tie_points(tie: &Tie, side: &Side) -> f64 {
    match &tie.winner {
        Some(_) => f64::from(tie.is_won_by(side)),
        None if side.failed => 0.0,
        None => 0.5,
    }
}

/// By [`SwissScore`], and then by seed. Bots that have failed come last.
pub fn places(bracket: &Bracket) -> Vec<Place> {
    let mut scores = vec![SwissScore::default(); bracket.entrants.len()];
    for tie in bracket.ties() {
        tie.sides.iter().for_each(|side| scores[side.seed - 1].points += tie_points(tie, side));
    }
    for tie in bracket.ties().filter(|tie| !tie.bye) {
        for (side, opponent) in tie.sides.iter().zip(tie.sides.iter().rev()) {
            let opponents_points = scores[opponent.seed - 1].points;
            scores[side.seed - 1].buchholz += opponents_points;
            scores[side.seed - 1].sonneborn_berger += opponents_points * tie_points(tie, side);
        }
    }
    let mut places = bracket.blank_places();
    places.iter_mut().zip(scores).for_each(|(place, score)| place.swiss = Some(score));
    let merit = |place: &Place| (!place.failed, place.swiss);
    places.sort_by(|one, other| merit(other).partial_cmp(&merit(one)).unwrap_or(Ordering::Equal));
    places.iter_mut().zip(1..).for_each(|(place, number)| place.place = number);
    places
}

/// The seeds in each tie of the next round, the leaders first and the bye last.
pub fn pairings(bracket: &Bracket) -> Vec<Vec<usize>> {
    let mut met = HashSet::new();
    for tie in bracket.ties() {
        let [one, other] = [0, 1].map(|side| tie.sides.get(side).map_or(NOBODY, |side| side.seed));
        met.extend([[one, other], [other, one]]);
    }
    let is_new = |one: usize, other: usize| !met.contains(&[one, other]);
    let playing = bracket.places.iter().filter(|place| !place.failed);
    let mut waiting: Vec<(f64, usize)> =
        playing.map(|place| (place.swiss.unwrap_or_default().points, place.seed)).collect();
    waiting.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));

    let mut pairs = Vec::new();
    if waiting.len() % 2 == 1 {
        let lowest = waiting.iter().rposition(|&(_, seed)| is_new(seed, NOBODY));
        pairs.push([waiting.remove(lowest.unwrap_or(waiting.len() - 1)).1, NOBODY]);
    }
    while !waiting.is_empty() {
        let (points, own) = waiting.remove(0);
        // Among bots with equal points, the upper half meets the lower half.
        let equals = waiting.partition_point(|other| other.0 == points);
        let middle = equals.saturating_sub(1) / 2;
        let mut choices = (middle..equals).chain((0..middle).rev()).chain(equals..waiting.len());
        let (_, other) = waiting.remove(choices.find(|&at| is_new(own, waiting[at].1)).unwrap_or(0));
        let pair = if is_new(own, other) { [own, other] } else { swap(&mut pairs, [own, other], is_new) };
        pairs.push(pair);
    }
    let mut ties: Vec<Vec<usize>> =
        pairs.into_iter().map(|pair| pair.into_iter().filter(|&seed| seed != NOBODY).collect()).collect();
    ties.sort_by_key(|seeds| seeds.len() == 1);
    ties
}

/// Avoids a rematch by swapping opponents with the lowest pair that allows it, and gives the pair that is left
/// over. There always is such a pair while each bot has met fewer than half of all.
fn swap(pairs: &mut [[usize; 2]], rematch: [usize; 2], is_new: impl Fn(usize, usize) -> bool) -> [usize; 2] {
    let [one, other] = rematch;
    for pair in pairs.iter_mut().rev() {
        let [upper, lower] = *pair;
        for [first, second] in [[one, other], [other, one]] {
            if is_new(upper, first) && is_new(lower, second) {
                *pair = [upper, first];
                return [lower, second];
            }
        }
    }
    rematch
}
