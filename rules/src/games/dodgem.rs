//! Dodgem: drive your cars off the far side. Whoever has no move on their turn wins.

use crate::{Board, Effect, RulesError, Game, Look, Move, Outcome, Player, Position, Size, Sizes, move_cell};

pub struct Dodgem;

fn drives(position: &Position) -> impl Iterator<Item = Move> {
    let (side, player) = (position.board.rows() as i16, position.player);
    // In ascending order of the cell that they lead to.
    let steps = match player {
        Player::First => [(-1, 0), (0, 1), (1, 0)],
        Player::Second => [(-1, 0), (0, -1), (0, 1)],
    };
    let is_exit = move |row, col| if player == Player::First { col == side } else { row == -1 };
    let cars = (0..).zip(position.board.cells()).filter(move |&(_, &cell)| cell == player.sign());
    cars.flat_map(move |(at, _)| {
        let (row, col) = (at / side, at % side);
        steps.map(|(down, right)| Move::new([row, col, row + down, col + right]))
    })
    .filter(move |mv| position.cell(mv[2], mv[3]) == Some(0) || is_exit(mv[2], mv[3]))
}

impl Game for Dodgem {
    fn name(&self) -> &'static str {
        "dodgem"
    }

    fn rules(&self) -> Option<&str> {
        Some(include_str!("dodgem.md"))
    }

    fn look(&self) -> Look {
        Look::Cars
    }

    fn sizes(&self) -> Sizes {
        Sizes { default: Size::new(3, 3), min: Size::new(3, 3), max: Size::new(8, 8), square: true }
    }

    fn start(&self, size: Size) -> Position {
        let mut board = Board::new(size.rows, size.cols);
        for car in 0..size.rows - 1 {
            board[(car, 0)] = 1;
            board[(size.rows - 1, car + 1)] = -1;
        }
        Position::new(board, Player::First)
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        drives(position).for_each(|mv| moves.push(mv));
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError> {
        position.board[move_cell(mv)] = 0;
        if position.cell(mv[2], mv[3]).is_some() {
            position.board[(mv[2] as usize, mv[3] as usize)] = position.player.sign();
        }
        position.player = position.player.opponent();
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        drives(position).next().is_none().then_some(Outcome::Won(position.player))
    }

    fn push_key(&self, position: &Position, key: &mut Vec<u32>) {
        position.pack::<2>(key);
    }

    fn why_over(&self, board: &Board, outcome: Outcome, names: [&str; 2]) -> Option<String> {
        let Outcome::Won(winner) = outcome else { return None };
        let name = names[winner.index()];
        Some(if board.cells().contains(&winner.sign()) {
            format!("{name} is blocked, and a player who cannot move wins")
        } else {
            format!("{name} has driven every car off the board")
        })
    }

    fn why_illegal(&self, position: &Position, mv: Move) -> String {
        let [row, col, to_row, to_col] = *mv else {
            return "a move is four numbers, [from_row, from_col, to_row, to_col]".into();
        };
        if position.cell(row, col) != Some(position.player.sign()) {
            format!("the player to move has no car on [{row},{col}]")
        } else if position.cell(to_row, to_col).is_some_and(|cell| cell != 0) {
            format!("there is a car on [{to_row},{to_col}]")
        } else if position.player == Player::First {
            "player 1 moves one cell right, up or down, and leaves only to the right".into()
        } else {
            "player -1 moves one cell up, left or right, and leaves only at the top".into()
        }
    }

    fn material(&self, position: &Position, player: Player) -> u32 {
        let side = position.board.rows();
        let cars = position.board.cells().iter().enumerate().filter(|&(_, &cell)| cell == player.sign());
        let to_go: usize =
            cars.map(|(at, _)| if player == Player::First { side - at % side } else { at / side + 1 }).sum();
        (side * (side - 1)).saturating_sub(to_go) as u32
    }

    fn material_name(&self) -> &'static str {
        "steps forward"
    }

    fn default_max_plies(&self) -> Option<usize> {
        Some(2000)
    }
}
