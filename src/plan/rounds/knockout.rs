//! The pairings and places of a knockout.

use std::cmp::Reverse;

use super::{Bracket, Place};

pub fn rounds(bots: usize) -> usize {
    bots.next_power_of_two().ilog2() as usize
}

/// The seeds in each tie of the next round.
pub fn pairings(bracket: &Bracket) -> Vec<Vec<usize>> {
    let lines: Vec<Option<usize>> = match bracket.rounds.last() {
        None => first_lines(bracket.entrants.len()),
        Some(round) => {
            let winners = round.ties.iter().map(|tie| tie.sides.iter().find(|side| tie.is_won_by(side)));
            winners.map(|winner| winner.map(|side| side.seed)).collect()
        }
    };
    lines.chunks(2).map(|two| two.iter().flatten().copied().collect()).collect()
}

/// The seeds from top to bottom. While the better seeds win, the best one left meets the worst one left. The
/// lines that nobody fills are the byes of the best seeds.
fn first_lines(bots: usize) -> Vec<Option<usize>> {
    let mut seeds = vec![1];
    while seeds.len() < bots {
        let sum = 2 * seeds.len() + 1;
        seeds = seeds.into_iter().flat_map(|seed| [seed, sum - seed]).collect();
    }
    seeds.into_iter().map(|seed| (seed <= bots).then_some(seed)).collect()
}

/// By the number of rounds that each bot got through.
pub fn places(bracket: &Bracket) -> Vec<Place> {
    let mut survived = vec![0; bracket.entrants.len()];
    for tie in bracket.ties() {
        tie.sides.iter().filter(|side| tie.is_won_by(side)).for_each(|side| survived[side.seed - 1] += 1);
    }
    let survived = |place: &Place| survived[place.seed - 1];
    let mut places = bracket.blank_places();
    places.sort_by_key(|place| Reverse(survived(place)));
    for at in 0..places.len() {
        let own = survived(&places[at]);
        let further = places.partition_point(|other| survived(other) > own);
        // Nobody is first if both finalists have failed.
        places[at].place = 1 + further.max(usize::from(own < bracket.rounds.len()));
    }
    places
}
