//! What every game must satisfy, checked along seeded random games.

use referee_protocol::Random;
use referee_rules::games::{self, ChainReaction, CountToTen, Dodgem, Domineering, chain_reaction};
use referee_rules::{Board, Game, Move, Outcome, Player, Position, Size, cell_move, move_cell};

/// Calls `visit` with each position and the move played there, in random games on several sizes.
fn along_random_games(game: &dyn Game, mut visit: impl FnMut(&Position, Move)) {
    let sizes = game.sizes();
    let candidates = [sizes.min, sizes.default, Size::new(4, 4), Size::new(2, 5), Size::new(1, 7)];
    for size in candidates.into_iter().filter(|&size| sizes.allows(size)) {
        for seed in 0..4 {
            let (mut position, mut random) = (game.start(size), Random::new(seed));
            for _ in 0..game.default_max_plies().unwrap_or(usize::MAX) {
                if game.outcome(&position).is_some() {
                    break;
                }
                let legal = game.legal(&position);
                let mv = legal[random.below(legal.len())];
                visit(&position, mv);
                game.play(&mut position, mv).unwrap();
            }
        }
    }
}

fn after(game: &dyn Game, position: &Position, mv: Move) -> Position {
    let mut next = position.clone();
    game.play(&mut next, mv).unwrap();
    next
}

/// The rules' own words for a legal move, written apart from the move generators.
fn allowed(game: &dyn Game, position: &Position, mv: &[i16]) -> bool {
    let (rows, cols) = (position.board.rows() as i16, position.board.cols() as i16);
    let at = |row: i16, col: i16| {
        ((0..rows).contains(&row) && (0..cols).contains(&col)).then(|| position.board[(row as _, col as _)])
    };
    let me = position.player.sign();
    match (game.name(), mv) {
        ("chain-reaction", &[r, c]) => at(r, c).is_some_and(|cell| cell == 0 || cell.signum() == me),
        ("domineering", &[r, c]) if me == 1 => at(r, c) == Some(0) && at(r + 1, c) == Some(0),
        ("domineering", &[r, c]) => at(r, c) == Some(0) && at(r, c + 1) == Some(0),
        ("tic-tac-toe", &[r, c]) => at(r, c) == Some(0),
        ("count-to-ten", &[step @ (1 | 2)]) => at(0, cols - step) == Some(0),
        ("dodgem", &[r, c, to_r, to_c]) => {
            let backwards = if me == 1 { to_c < c } else { to_r > r };
            let leaves = if me == 1 { to_c == cols } else { to_r == -1 };
            let one_step = (to_r - r).abs() + (to_c - c).abs() == 1;
            at(r, c) == Some(me) && one_step && !backwards && (leaves || at(to_r, to_c) == Some(0))
        }
        _ => false,
    }
}

/// Moves of every shape, on the board and just off it, in ascending order.
fn candidates(size: Size) -> Vec<Move> {
    let mut moves = vec![Move::new([])];
    moves.extend((-1..4).map(|step| Move::new([step])));
    for r in -1..=size.rows as i16 {
        for c in -1..=size.cols as i16 {
            moves.push(Move::new([r, c]));
            if size.rows == size.cols && size.rows <= 4 {
                moves.extend((0..9).map(|step| Move::new([r, c, r + step / 3 - 1, c + step % 3 - 1])));
            }
        }
    }
    moves.sort();
    moves
}

#[test]
fn every_listed_move_is_legal_and_no_other() {
    for &game in games::ALL {
        along_random_games(game, |position, _| {
            let (legal, illegal): (Vec<_>, Vec<_>) =
                candidates(position.size()).into_iter().partition(|mv| allowed(game, position, mv));
            assert_eq!(game.legal(position), legal, "{game:?} {position:?}");
            assert!(illegal.iter().all(|&mv| !game.why_illegal(position, mv).is_empty()));
        });
    }
}

#[test]
fn every_reachable_position_may_be_supplied() {
    for &game in games::ALL {
        along_random_games(game, |position, _| {
            assert_eq!(game.position(position.board.clone(), position.player).as_ref(), Ok(position));
        });
    }
}

/// A symmetry of each game: left to right, or for dodgem and count-to-ten with the sides exchanged.
fn mirror(game: &dyn Game, position: &Position, mv: Move) -> (Position, Move) {
    let Size { rows, cols } = position.size();
    let swaps_sides = [Dodgem.name(), CountToTen.name()].contains(&game.name());
    let image = |row: i16, col: i16| match game.name() {
        "dodgem" => (rows as i16 - 1 - col, rows as i16 - 1 - row),
        "count-to-ten" => (row, col),
        _ => (row, cols as i16 - 1 - col),
    };
    let mut board = Board::new(rows, cols);
    for (at, &cell) in position.board.cells().iter().enumerate() {
        let (row, col) = image((at / cols) as i16, (at % cols) as i16);
        board[(row as usize, col as usize)] = if swaps_sides { -cell } else { cell };
    }
    let mv = match *mv {
        [row, col] => {
            let lies_flat = game.name() == Domineering.name() && position.player == Player::Second;
            Move::new(image(row, col + i16::from(lies_flat)).into())
        }
        [row, col, to_row, to_col] => {
            let (from, to) = (image(row, col), image(to_row, to_col));
            Move::new([from.0, from.1, to.0, to.1])
        }
        _ => mv,
    };
    (Position::new(board, if swaps_sides { position.player.opponent() } else { position.player }), mv)
}

#[test]
fn mirrored_games_stay_mirrored() {
    for &game in games::ALL {
        along_random_games(game, |position, mv| {
            let (image, image_move) = mirror(game, position, mv);
            assert!(game.legal(&image).contains(&image_move), "{game:?} {image:?} {image_move}");
            let (next, image_next) = (after(game, position, mv), after(game, &image, image_move));
            assert_eq!(mirror(game, &next, mv).0.board, image_next.board);
            let mover_won =
                |before: &Position, next| game.outcome(next).map(|o| o == Outcome::Won(before.player));
            assert_eq!(mover_won(position, &next), mover_won(&image, &image_next));
        });
    }
}

fn orbs(board: &Board) -> u32 {
    board.cells().iter().map(|cell| u32::from(cell.unsigned_abs())).sum()
}

/// Holds a move to the rule as the manual words it: wave by wave, over the whole board.
fn assert_chain_is_as_worded(position: &Position, mv: Move) {
    let (size, sign, mut board) = (position.size(), position.player.sign(), position.board.clone());
    let theirs = |board: &Board| board.cells().iter().map(|cell| (-cell * sign).max(0) as u32).sum::<u32>();
    let (mut waves, mut overflows) = (Vec::new(), 0);
    board[move_cell(mv)] += sign;
    while waves.is_empty() || theirs(&board) > 0 {
        let cells = (0..size.rows).flat_map(|row| (0..size.cols).map(move |col| (row, col)));
        let full: Vec<_> =
            cells.filter(|&cell| board[cell].abs() >= chain_reaction::capacity(size, cell)).collect();
        if full.is_empty() {
            break;
        }
        waves.push(board.clone());
        overflows += full.len() as u32;
        for cell in full {
            for next in chain_reaction::neighbours(size, cell) {
                board[cell] -= sign;
                board[next] = (board[next].abs() + 1) * sign;
            }
        }
    }
    let mut played = position.clone();
    let effect = ChainReaction.play(&mut played, mv).unwrap();
    assert_eq!(played.board, board);
    let captured = theirs(&position.board) - theirs(&board);
    assert_eq!((effect.waves, effect.overflows, effect.captured), (waves.len() as u32, overflows, captured));
    assert_eq!(ChainReaction.outcome(&played).is_some(), !waves.is_empty() && theirs(&board) == 0);
    assert_eq!(ChainReaction.waves(position, mv).unwrap(), waves);
}

#[test]
fn chains_follow_the_rule_as_worded() {
    along_random_games(&ChainReaction, assert_chain_is_as_worded);
}

#[test]
fn orbs_are_conserved_in_every_wave() {
    along_random_games(&ChainReaction, |position, mv| {
        let mut boards = ChainReaction.waves(position, mv).unwrap();
        boards.push(after(&ChainReaction, position, mv).board);
        assert!(boards.iter().all(|board| orbs(board) == orbs(&position.board) + 1));
    });
}

#[test]
fn chains_on_crowded_boards_end_within_the_bound() {
    let mut random = Random::new(1);
    let mut longest = 0;
    for size in [Size::new(2, 2), Size::new(2, 32), Size::new(9, 7), Size::new(31, 17), Size::new(32, 32)] {
        for round in 0..60 {
            // Nearly every cell is one orb short, and the opponent's only orb is in the last corner.
            let mut board = Board::new(size.rows, size.cols);
            let cells = size.rows * size.cols;
            for at in 0..cells {
                let cell = (at / size.cols, at % size.cols);
                let gap = i8::from(random.below(100) < round);
                board[cell] = chain_reaction::capacity(size, cell) - 1 - gap;
            }
            board.cells_mut()[cells - 1] = -1;
            let at = random.below(cells - 1);
            let mv = cell_move(at / size.cols, at % size.cols);
            board[move_cell(mv)] = chain_reaction::capacity(size, move_cell(mv)) - 1;

            let mut position = Position::new(board.clone(), Player::First);
            if round % 10 == 0 {
                assert_chain_is_as_worded(&position, mv);
            }
            let effect = ChainReaction.play(&mut position, mv).unwrap();
            assert!(effect.overflows <= chain_reaction::wave_bound(size));
            assert_eq!(orbs(&position.board), orbs(&board) + 1);
            assert!(ChainReaction.outcome(&position).is_some() || ChainReaction.check(&position).is_ok());
            longest = longest.max(effect.waves);
        }
    }
    assert!(longest > 64, "the boards were not crowded enough: {longest} waves");
}

fn supplied(game: &dyn Game, board: &str, player: Player) -> Result<Position, String> {
    game.position(serde_json::from_str(board).unwrap(), player)
}

#[test]
fn the_manuals_chain_comes_out() {
    let mut position = supplied(&ChainReaction, "[[1,2,-1],[2,0,0],[0,-1,1]]", Player::First).unwrap();
    let effect = ChainReaction.play(&mut position, cell_move(0, 1)).unwrap();
    assert_eq!((effect.waves, effect.overflows), (3, 4));
    assert_eq!(<dyn Game>::board_text(&ChainReaction, &position.board), "+1 +2  0\n 0 +2 +1\n+1 -1 +1");
}

#[test]
fn nobody_wins_without_a_wave() {
    let lone = supplied(&ChainReaction, "[[1,0],[0,0]]", Player::First).unwrap();
    assert_eq!(ChainReaction.outcome(&after(&ChainReaction, &lone, cell_move(1, 1))), None);
    let overflowed = after(&ChainReaction, &lone, cell_move(0, 0));
    assert_eq!(ChainReaction.outcome(&overflowed), Some(Outcome::Won(Player::First)));
}

#[test]
fn impossible_positions_are_refused_with_the_cause() {
    let cases: [(&dyn Game, &str, &str); 7] = [
        (&ChainReaction, "[[2,0],[0,-1]]", "cell [0,0] holds 2"),
        (&ChainReaction, "[[-128,0],[0,1]]", "cell [0,0] holds -128"),
        (&ChainReaction, "[[-1,-1],[0,0]]", "already over"),
        (&ChainReaction, "[]", "not on 0x0"),
        (&Domineering, "[[0,0]]", "player -1 has won"),
        (&Domineering, "[[0,3],[0,0]]", "cell [0,1] holds 3"),
        (&CountToTen, "[[1,0,-1]]", "without gaps"),
    ];
    for (game, board, cause) in cases {
        let refusal = supplied(game, board, Player::First).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}
