//! What the clusters of a Chain Reaction board threaten. It is read off the board, and no move is played.
//!
//! A player's cluster threatens the other player's orbs in it and beside it. A real chain may take more,
//! because a cell beside a cluster can be hit twice and then overflow too.

use referee_rules::{Player, Position, Size};

use crate::clusters::{Finder, belongs_to};

/// How one player stands.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub orbs: i32,
    /// The most of these orbs that one cluster threatens.
    pub worst_threat: i32,
    /// The player's cells that no cluster threatens.
    pub safe_cells: i32,
    /// Those of them that are one orb short.
    pub safe_cluster_cells: i32,
}

/// Surveys boards of one size, in memory that is kept from one board to the next.
pub struct Threats {
    finder: Finder,
    by_cell: Vec<i32>,
}

impl Threats {
    pub fn new(size: Size) -> Self {
        Self { finder: Finder::new(size), by_cell: vec![0; size.rows * size.cols] }
    }

    /// How `player` and then the opponent stand.
    pub fn survey(&mut self, position: &Position, player: Player) -> [Standing; 2] {
        let (cells, by_cell) = (position.board.cells(), &mut self.by_cell);
        let signs = [player.sign(), -player.sign()];
        let mut standings = [Standing::default(); 2];
        by_cell.fill(0);
        self.finder.each_cluster(cells, |cluster, border| {
            for (standing, sign) in standings.iter_mut().zip(signs) {
                let is_own = |cell: &&usize| cells[**cell].signum() == sign;
                if belongs_to(cells, cluster, -sign) {
                    let threatened = cluster.iter().chain(border).filter(is_own);
                    let orbs = threatened.clone().map(|&cell| i32::from(cells[cell].abs())).sum();
                    threatened.for_each(|&cell| by_cell[cell] = by_cell[cell].max(orbs));
                    standing.worst_threat = standing.worst_threat.max(orbs);
                } else {
                    // The other player has no cell in it, so all its cells are this player's.
                    standing.safe_cluster_cells += cluster.len() as i32;
                }
            }
        });
        for (standing, sign) in standings.iter_mut().zip(signs) {
            for (&content, &threat) in cells.iter().zip(&*by_cell) {
                let own_orbs = (content * sign).max(0);
                standing.orbs += i32::from(own_orbs);
                standing.safe_cells += i32::from(own_orbs > 0 && threat == 0);
            }
        }
        standings
    }

    /// For each cell of the last survey: the most of its owner's orbs that a cluster threatens along with it.
    pub fn by_cell(&self) -> &[i32] {
        &self.by_cell
    }
}
