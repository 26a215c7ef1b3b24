//! How a position of each game looks to a network: planes of 0 and 1, each as large as the board.

use referee_rules::games::chain_reaction::capacity;
use referee_rules::games::{ChainReaction, Domineering};
use referee_rules::{Board, Game, Player, Position, Size};

use crate::clusters;

/// A game that can be learnt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// Covered cells, empty cells, and all ones if Horizontal is to move.
    Domineering,
    /// The mover's cells that are 1, 2 and 3 orbs short of overflowing, the opponent's likewise, and the
    /// empty cells. A corner that is about to overflow thus looks like any other cell that is. Then three
    /// planes of [`clusters`].
    ChainReaction,
}

impl Encoding {
    pub const ALL: [Self; 2] = [Self::Domineering, Self::ChainReaction];

    /// The encoding of the game with this name.
    pub fn of(name: &str) -> Result<Self, String> {
        let name = referee_rules::games::by_name(name)?.name();
        let found = Self::ALL.into_iter().find(|encoding| encoding.game().name() == name);
        found.ok_or_else(|| format!("networks learn domineering and chain-reaction, not {name}"))
    }

    pub fn game(self) -> &'static dyn Game {
        match self {
            Self::Domineering => &Domineering,
            Self::ChainReaction => &ChainReaction,
        }
    }

    /// The board to learn on, unless the user chooses.
    pub fn default_size(self) -> Size {
        match self {
            Self::Domineering => Size::new(8, 8),
            Self::ChainReaction => ChainReaction.sizes().default,
        }
    }

    /// The number of planes that show a position.
    pub fn planes(self) -> usize {
        match self {
            Self::Domineering => 3,
            Self::ChainReaction => 10,
        }
    }

    /// Calls `set(plane, cell)` for every 1 in the planes of `position`. Cells count in reading order.
    pub fn encode(self, position: &Position, mut set: impl FnMut(usize, usize)) {
        for (cell, &content) in position.board.cells().iter().enumerate() {
            match self {
                Self::Domineering => {
                    set(usize::from(content == 0), cell);
                    if position.player == Player::Second {
                        set(2, cell);
                    }
                }
                Self::ChainReaction if content == 0 => set(6, cell),
                Self::ChainReaction => {
                    let first = if content.signum() == position.player.sign() { 0 } else { 3 };
                    set(first + clusters::shortfall(position, cell).clamp(1, 3) as usize - 1, cell);
                }
            }
        }
        if self == Self::ChainReaction {
            clusters::encode(position, |plane, cell| set(7 + plane, cell));
        }
    }

    /// A position with these planes, if any has them. Who covered a cell in Domineering, and which
    /// player moves in Chain Reaction, makes no difference and is not kept.
    pub(crate) fn decode(self, size: Size, planes: &[bool]) -> Position {
        let cells = size.rows * size.cols;
        let mut board = Board::new(size.rows, size.cols);
        for (cell, content) in board.cells_mut().iter_mut().enumerate() {
            *content = match self {
                Self::Domineering => planes[cell].into(),
                Self::ChainReaction => (0..6).find(|plane| planes[plane * cells + cell]).map_or(0, |plane| {
                    let orbs = capacity(size, (cell / size.cols, cell % size.cols)) - (plane % 3 + 1) as i8;
                    if plane < 3 { orbs.max(0) } else { -orbs.max(0) }
                }),
            };
        }
        let is_horizontal = self == Self::Domineering && planes[2 * cells];
        Position::new(board, if is_horizontal { Player::Second } else { Player::First })
    }

    /// The rows and columns that a move of `player` covers, from the cell that names it.
    pub(crate) fn footprint(self, player: Player) -> Size {
        match (self, player) {
            (Self::Domineering, Player::First) => Size::new(2, 1),
            (Self::Domineering, Player::Second) => Size::new(1, 2),
            (Self::ChainReaction, _) => Size::new(1, 1),
        }
    }
}
