//! Which bots are linked by a chain of games. Only those can be compared.

use super::ratings::Pairing;

/// Some bots, and their pairings by places in `bots`.
#[derive(Default)]
pub struct Linked {
    pub bots: Vec<usize>,
    pub pairings: Vec<Pairing>,
}

impl Linked {
    /// Whether each two of the bots played the same number of games.
    pub fn is_round_robin(&self) -> bool {
        let bots = self.bots.len();
        self.pairings.len() == bots * (bots - 1) / 2
            && self.pairings.iter().all(|(_, score)| score.games() == self.pairings[0].1.games())
    }
}

/// The connected components, the largest first.
pub fn components(bots: usize, pairings: &[Pairing]) -> Vec<Linked> {
    let mut opponents = vec![Vec::new(); bots];
    for &([one, other], _) in pairings {
        opponents[one].push(other);
        opponents[other].push(one);
    }
    let mut components = Vec::new();
    // Each bot's component, and its place there.
    let mut homes = vec![None; bots];
    for first in 0..bots {
        let mut linked = Linked::default();
        let mut ahead = vec![first];
        while let Some(bot) = ahead.pop() {
            if homes[bot].is_none() {
                homes[bot] = Some((components.len(), linked.bots.len()));
                linked.bots.push(bot);
                ahead.extend(&opponents[bot]);
            }
        }
        if !linked.bots.is_empty() {
            components.push(linked);
        }
    }
    let homes: Vec<(usize, usize)> = homes.into_iter().flatten().collect();
    for &(pair, score) in pairings {
        let [(component, one), (_, other)] = pair.map(|bot| homes[bot]);
        components[component].pairings.push(([one, other], score));
    }
    components.sort_by_key(|linked| std::cmp::Reverse(linked.bots.len()));
    components
}
