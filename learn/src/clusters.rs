//! Chain Reaction's clusters: neighbouring cells that are each one orb short, and so overflow together.
//!
//! A chain reaches further than a few convolutions can see, so the network is shown the clusters.

use referee_rules::Position;
use referee_rules::games::chain_reaction::{capacity, neighbours};

/// How many orbs a cell, counted in reading order, is short of overflowing.
pub fn shortfall(position: &Position, cell: usize) -> i8 {
    let size = position.size();
    capacity(size, (cell / size.cols, cell % size.cols)) - position.board.cells()[cell].abs()
}

/// Calls `set(plane, cell)` for the cells of three planes: the mover's largest clusters, the opponent's,
/// and all that are both players'. A cluster is a player's if that player has a cell in it.
pub fn encode(position: &Position, mut set: impl FnMut(usize, usize)) {
    let (clusters, sign) = (clusters(position), position.player.sign());
    let has =
        |cluster: &[usize], sign| cluster.iter().any(|&cell| position.board.cells()[cell].signum() == sign);
    for (plane, sign) in [sign, -sign].into_iter().enumerate() {
        let own = || clusters.iter().filter(|cluster| has(cluster, sign));
        let largest = own().map(Vec::len).max();
        own().filter(|cluster| Some(cluster.len()) == largest).flatten().for_each(|&cell| set(plane, cell));
    }
    clusters
        .iter()
        .filter(|cluster| has(cluster, 1) && has(cluster, -1))
        .flatten()
        .for_each(|&cell| set(2, cell));
}

fn clusters(position: &Position) -> Vec<Vec<usize>> {
    let (cells, size) = (position.board.cells().len(), position.size());
    let mut is_left: Vec<bool> = (0..cells).map(|cell| shortfall(position, cell) <= 1).collect();
    let mut claim = |cell: &usize| std::mem::take(&mut is_left[*cell]);
    let mut clusters = Vec::new();
    for first in 0..cells {
        if !claim(&first) {
            continue;
        }
        let (mut cluster, mut grown) = (vec![first], 0);
        while let Some(&cell) = cluster.get(grown) {
            let around = neighbours(size, (cell / size.cols, cell % size.cols));
            cluster.extend(around.map(|(row, col)| row * size.cols + col).filter(&mut claim));
            grown += 1;
        }
        clusters.push(cluster);
    }
    clusters
}
