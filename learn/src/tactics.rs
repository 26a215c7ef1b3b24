//! Chain Reaction's tactical planes, which are worked out from the position and are in no data file.
//!
//! They look one ply ahead: each legal move is played to the end of its chain, and the [`Threats`] on the
//! board after it are shown at the move's cell. No reply is played, and no move is compared with another.
//! Model files of format 2 depend on every value here.

use referee_rules::games::ChainReaction;
use referee_rules::games::chain_reaction::capacity;
use referee_rules::{Game, Position};

use crate::example::cell_index;
use crate::threats::Threats;

const GAME: &dyn Game = &ChainReaction;

const CORNER: usize = 0;
const EDGE: usize = 1;
const FULLNESS: usize = 2;
const LEAD: usize = 3;
const WINS: usize = 4;
const CAPTURES: usize = 5;
// Each of these is two planes: the mover's, and then the opponent's.
const THREAT: usize = 6;
const WORST_THREAT_AFTER: usize = 8;
const WORST_THREAT_CHANGE: usize = 10;
const SAFE_CELLS_CHANGE: usize = 12;
const SAFE_CLUSTER_CELLS_CHANGE: usize = 14;
pub const PLANES: usize = 16;

/// Every value lies between this and its negative, on a board of any size.
const LARGEST: f32 = 2.0;

/// Calls `set(plane, cell, value)` for the planes of `position`. All other values are 0.
pub fn encode(position: &Position, mut set: impl FnMut(usize, usize, f32)) {
    let (size, mover, cells) = (position.size(), position.player, position.board.cells());
    let mut threats = Threats::new(size);
    let before @ [own, other] = threats.survey(position, mover);
    let orbs = own.orbs + other.orbs;
    for (cell, &threat) in threats.by_cell().iter().enumerate() {
        match capacity(size, (cell / size.cols, cell % size.cols)) {
            2 => set(CORNER, cell, 1.0),
            3 => set(EDGE, cell, 1.0),
            _ => {}
        }
        set(FULLNESS, cell, share(orbs, 4 * cells.len() as i32));
        set(LEAD, cell, share(own.orbs - other.orbs, orbs));
        let is_opponents = cells[cell] * mover.sign() < 0;
        set(THREAT + usize::from(is_opponents), cell, squashed(threat, 6.0));
    }

    let mut next = position.clone();
    for mv in GAME.legal(position) {
        let cell = cell_index(size, mv);
        next.clone_from(position);
        let effect = GAME.play(&mut next, mv).expect("a legal move's chain ends");
        if GAME.outcome(&next).is_some() {
            set(WINS, cell, LARGEST);
            continue;
        }
        set(CAPTURES, cell, squashed(effect.captured as i32, 8.0));
        for (side, (after, before)) in threats.survey(&next, mover).into_iter().zip(before).enumerate() {
            set(WORST_THREAT_AFTER + side, cell, share(after.worst_threat, after.orbs));
            set(WORST_THREAT_CHANGE + side, cell, squashed(after.worst_threat - before.worst_threat, 6.0));
            set(SAFE_CELLS_CHANGE + side, cell, squashed(after.safe_cells - before.safe_cells, 4.0));
            let change = after.safe_cluster_cells - before.safe_cluster_cells;
            set(SAFE_CLUSTER_CELLS_CHANGE + side, cell, squashed(change, 3.0));
        }
    }
}

/// `part` of `whole`, on a scale on which the whole is [`LARGEST`].
fn share(part: i32, whole: i32) -> f32 {
    LARGEST * part as f32 / whole.max(1) as f32
}

/// A count on a scale on which `typical` is 1, and no count reaches [`LARGEST`].
fn squashed(count: i32, typical: f32) -> f32 {
    LARGEST * count as f32 / (count.abs() as f32 + typical)
}
