//! Chain Reaction's clusters: neighbouring cells that are each one orb short, and so overflow together.
//!
//! A chain reaches further than a few convolutions can see, so the network is shown the clusters.

use referee_rules::games::chain_reaction::{capacity, neighbours};
use referee_rules::{Position, Size};

/// How many orbs a cell, counted in reading order, is short of overflowing.
pub fn shortfall(position: &Position, cell: usize) -> i8 {
    let size = position.size();
    capacity(size, (cell / size.cols, cell % size.cols)) - position.board.cells()[cell].abs()
}

/// Calls `set(plane, cell)` for the cells of three planes: the mover's largest clusters, the opponent's,
/// and all that are both players'.
pub fn encode(position: &Position, mut set: impl FnMut(usize, usize)) {
    let (cells, sign) = (position.board.cells(), position.player.sign());
    let mut clusters = Vec::new();
    Finder::new(position.size()).each_cluster(cells, |cluster, _| clusters.push(cluster.to_vec()));
    for (plane, sign) in [sign, -sign].into_iter().enumerate() {
        let own = || clusters.iter().filter(|cluster| belongs_to(cells, cluster, sign));
        let largest = own().map(Vec::len).max();
        own().filter(|cluster| Some(cluster.len()) == largest).flatten().for_each(|&cell| set(plane, cell));
    }
    clusters
        .iter()
        .filter(|cluster| belongs_to(cells, cluster, 1) && belongs_to(cells, cluster, -1))
        .flatten()
        .for_each(|&cell| set(2, cell));
}

/// A cluster is a player's if that player has a cell in it, and so can set it off. It may be both players'.
pub fn belongs_to(cells: &[i8], cluster: &[usize], sign: i8) -> bool {
    cluster.iter().any(|&cell| cells[cell].signum() == sign)
}

/// Finds clusters on boards of one size, in memory that is kept from one board to the next.
pub struct Finder {
    size: Size,
    capacities: Vec<i8>,
    /// For each cell, the first cell of the last cluster that it was found in or beside.
    found_from: Vec<Option<usize>>,
    cluster: Vec<usize>,
    border: Vec<usize>,
}

impl Finder {
    pub fn new(size: Size) -> Self {
        let cells = size.rows * size.cols;
        let capacities =
            (0..cells).map(|cell| capacity(size, (cell / size.cols, cell % size.cols))).collect();
        Self { size, capacities, found_from: vec![None; cells], cluster: Vec::new(), border: Vec::new() }
    }

    /// Calls `visit(cluster, border)` for each cluster. Its border is the other cells that it touches.
    pub fn each_cluster(&mut self, cells: &[i8], mut visit: impl FnMut(&[usize], &[usize])) {
        let Self { size, capacities, found_from, cluster, border } = self;
        let is_one_short = |cell: usize| capacities[cell] - cells[cell].abs() <= 1;
        found_from.fill(None);
        for first in 0..cells.len() {
            if !is_one_short(first) || found_from[first].is_some() {
                continue;
            }
            cluster.clear();
            border.clear();
            cluster.push(first);
            found_from[first] = Some(first);
            let mut grown = 0;
            while let Some(&cell) = cluster.get(grown) {
                for (row, col) in neighbours(*size, (cell / size.cols, cell % size.cols)) {
                    let neighbour = row * size.cols + col;
                    if found_from[neighbour] == Some(first) {
                        continue;
                    }
                    found_from[neighbour] = Some(first);
                    if is_one_short(neighbour) { cluster.push(neighbour) } else { border.push(neighbour) }
                }
                grown += 1;
            }
            visit(cluster, border);
        }
    }
}
