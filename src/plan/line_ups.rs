//! Who plays with whom, so that every two bots meet. A line-up has a bot for each seat, in ascending order.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};

pub type LineUp = Vec<usize>;

fn sorted(bots: impl Iterator<Item = usize>) -> LineUp {
    let mut line_up = Vec::from_iter(bots);
    line_up.sort_unstable();
    line_up
}

/// Line-ups in which every two bots meet, and all play equally often. Too few bots are copied evenly.
///
/// The bots stand in a circle, and a few patterns are each laid at every place in it. The patterns hold
/// every distance between two bots.
pub fn even(bots: &[usize], seats: usize) -> BTreeSet<LineUp> {
    let count = bots.len();
    let patterns = match count {
        _ if seats == 1 => vec![vec![0]],
        0 | 1 => Vec::new(),
        _ if count <= seats => vec![(0..seats).collect()],
        _ => patterns(count, seats),
    };
    let laid =
        |pattern: &LineUp, place: usize| sorted(pattern.iter().map(|step| bots[(place + step) % count]));
    patterns.iter().flat_map(|pattern| (0..count).map(move |place| laid(pattern, place))).collect()
}

fn patterns(count: usize, seats: usize) -> Vec<LineUp> {
    let distance = |one: usize, other: usize| one.abs_diff(other).min(count - one.abs_diff(other));
    let mut missing: BTreeSet<usize> = (1..=count / 2).collect();
    let mut patterns = Vec::new();
    while let Some(first) = missing.pop_first() {
        let mut pattern = vec![0, first];
        while pattern.len() < seats {
            let gains = |next: usize| -> BTreeSet<usize> {
                pattern
                    .iter()
                    .map(|&step| distance(step, next))
                    .filter(|gain| missing.contains(gain))
                    .collect()
            };
            let free = (0..count).filter(|next| !pattern.contains(next));
            let Some(next) = free.min_by_key(|&next| Reverse(gains(next).len())) else { break };
            missing = &missing - &gains(next);
            pattern.push(next);
        }
        patterns.push(pattern);
    }
    patterns
}

/// These line-ups, and as few more as it takes for every two bots to meet. There must be a bot for each seat.
/// Spare seats go to those who play least.
pub fn extended(mut line_ups: BTreeSet<LineUp>, bots: &[usize], seats: usize) -> BTreeSet<LineUp> {
    let mut met = HashSet::new();
    let mut plays = vec![0; bots.iter().max().map_or(0, |last| last + 1)];
    line_ups.iter().for_each(|line_up| count(line_up, &mut met, &mut plays));
    for (at, &one) in bots.iter().enumerate() {
        for &other in &bots[at + 1..] {
            if met.contains(&[one, other]) {
                continue;
            }
            let mut line_up = vec![one, other];
            while line_up.len() < seats {
                let acquainted =
                    |next: usize| line_up.iter().filter(|&&bot| met.contains(&[bot, next])).count();
                let free = bots.iter().copied().filter(|next| !line_up.contains(next));
                let Some(next) = free.min_by_key(|&next| (acquainted(next), plays[next])) else { break };
                line_up.push(next);
            }
            count(&line_up, &mut met, &mut plays);
            line_ups.insert(sorted(line_up.into_iter()));
        }
    }
    line_ups
}

fn count(line_up: &[usize], met: &mut HashSet<[usize; 2]>, plays: &mut [u32]) {
    for &one in line_up {
        plays[one] += 1;
        met.extend(line_up.iter().map(|&other| [one, other]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all_meet(line_ups: &BTreeSet<LineUp>, bots: &[usize]) -> bool {
        let meet =
            |one, other| line_ups.iter().any(|line_up| line_up.contains(one) && line_up.contains(other));
        bots.iter().all(|one| bots.iter().all(|other| meet(one, other)))
    }

    #[test]
    fn all_bots_meet_and_play_equally_often_in_few_line_ups() {
        for (count, seats) in (2..=24).flat_map(|count| (2..=7).chain([16]).map(move |seats| (count, seats)))
        {
            let bots = Vec::from_iter(0..count);
            let line_ups = even(&bots, seats);
            let plays = |bot| line_ups.iter().flatten().filter(|&&seated| seated == bot).count();
            assert!(all_meet(&line_ups, &bots), "{count} in {seats}");
            assert!(bots.iter().all(|&bot| plays(bot) == plays(0)), "{count} in {seats}");
            let is_full = |line_up: &LineUp| {
                line_up.len() == seats && BTreeSet::from_iter(line_up).len() == seats.min(count)
            };
            assert!(line_ups.iter().all(is_full), "{count} in {seats}");
            assert!(
                line_ups.len() <= count * (1 + (count - 1).div_ceil(seats * (seats - 1))),
                "{count} in {seats}"
            );
        }
        assert_eq!(even(&[3, 5, 9], 2), [vec![3, 5], vec![3, 9], vec![5, 9]].into());
        assert_eq!(even(&[3, 5], 1), [vec![3], vec![5]].into());
    }

    #[test]
    fn a_newcomer_meets_everybody_and_no_line_up_is_lost() {
        let old = even(&Vec::from_iter(0..12), 4);
        let bots = Vec::from_iter(0..13);
        let new = extended(old.clone(), &bots, 4);
        assert!(all_meet(&new, &bots) && new.is_superset(&old));
        assert_eq!(new.len() - old.len(), 4);
    }
}
