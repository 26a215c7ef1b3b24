//! The bitboards against the rules.

use referee_bots::champion::evaluation::Sums;
use referee_bots::champion::knowledge::{Knowledge, Node};
use referee_bots::model::{Dominoes, Model, Plain};
use referee_bots::with_bitboard;
use referee_learn::{Encoding, Example, Symmetry};
use referee_protocol::Random;
use referee_rules::games::{ChainReaction, Domineering};
use referee_rules::{Board, Game, Outcome, Player, Position, Size};

use crate::{after, random_game, random_position};

/// The smallest and largest, and those on either side of a change in the number of words.
const SIZES: [(usize, usize); 12] =
    [(2, 2), (2, 7), (5, 2), (3, 3), (9, 6), (8, 8), (2, 32), (13, 5), (12, 12), (32, 6), (14, 14), (32, 32)];

fn agrees<K: Knowledge>(model: &K, game: &dyn Game, position: &Position, random: &mut Random) {
    let state = model.state(position);
    let moves: Vec<u16> = model.moves(&state).collect();
    let mut written: Vec<_> = moves.iter().map(|&mv| model.notation(&state, mv)).collect();
    written.sort();
    assert_eq!(written, game.legal(position), "{position:?}");
    for player in [Player::First, Player::Second] {
        assert_eq!(model.material(&state, player), game.material(position, player), "{position:?}");
    }
    let cell = random.below(K::CELLS) as u16;
    assert_eq!(model.is_legal(&state, cell), moves.contains(&cell), "{cell} in {position:?}");

    let forcing = model.forcing_moves(&state).take(3);
    for mv in forcing.chain([moves[random.below(moves.len())]]) {
        let (next, expected) = (model.after(&state, mv), after(game, position, model.notation(&state, mv)));
        assert_eq!(model.outcome(&next), game.outcome(&expected), "{mv} in {position:?}");
        let child = model.child(&model.root(&state, K::evaluator()), mv, K::evaluator());
        let afresh = model.outcome(&next).is_none().then(|| model.root(&next, K::evaluator()));
        let evaluation = |node: Node<K::State>| (node.sums, node.guess);
        assert_eq!(child.map(evaluation), afresh.map(evaluation), "{mv} in {position:?}");
        assert!(game.outcome(&expected).is_some() || next == model.state(&expected), "{mv} in {position:?}");
    }
}

#[test]
fn bitboards_follow_the_rules() {
    let mut random = Random::new(1);
    let lines = [(1, 9), (9, 1), (32, 1)];
    for (game, more) in [(&ChainReaction as &dyn Game, &[][..]), (&Domineering, &lines)] {
        for size in SIZES.iter().chain(more).map(|&(rows, cols)| Size::new(rows, cols)) {
            let games = 1000usize.div_ceil(size.rows * size.cols);
            let positions: Vec<_> = (0..games).flat_map(|_| random_game(game, size, &mut random)).collect();
            with_bitboard!(game, size, |model| for position in &positions {
                agrees(&model, game, position, &mut random);
            }, else unreachable!());
        }
    }
}

#[test]
fn playouts_win_as_often_as_those_through_the_rules() {
    fn wins<M: Model>(model: &M, position: &Position) -> f64 {
        let (state, mut random) = (model.state(position), Random::new(3));
        (0..2000).filter(|_| model.playout(&state, &mut random) == Outcome::Won(Player::First)).count() as f64
    }
    let mut random = Random::new(2);
    for (game, size) in [(&ChainReaction as &dyn Game, Size::new(4, 3)), (&Domineering, Size::new(9, 8))] {
        for _ in 0..6 {
            let position = random_position(game, size, &mut random);
            let fast = with_bitboard!(game, size, |model| wins(&model, &position), else unreachable!());
            // Four standard deviations of the difference, at its widest.
            assert!((fast - wins(&Plain(game), &position)).abs() < 127.0, "{position:?}");
        }
    }
}

fn sums(game: &dyn Game, position: &Position) -> Sums {
    fn sums_of<K: Knowledge>(model: &K, position: &Position) -> Sums {
        model.sums(&model.state(position), K::evaluator())
    }
    with_bitboard!(game, position.size(), |model| sums_of(&model, position), else unreachable!())
}

/// Rows become columns, and the players change places.
fn turned(position: &Position) -> Position {
    let Size { rows, cols } = position.size();
    let mut board = Board::new(cols, rows);
    for (row, col) in (0..rows * cols).map(|at| (at / cols, at % cols)) {
        board[(col, row)] = -position.board[(row, col)];
    }
    Position::new(board, position.player.opponent())
}

#[test]
fn the_patterns_of_a_board_are_worth_the_same_in_a_mirror_and_turned() {
    let mut random = Random::new(5);
    for encoding in [Encoding::ChainReaction, Encoding::Domineering] {
        let game = encoding.game();
        for size in SIZES.map(|(rows, cols)| Size::new(rows, cols)) {
            let position = random_position(game, size, &mut random);
            let example = Example { chosen: game.legal(&position)[0], position: position.clone() };
            let mirrored = Symmetry::ALL.map(|symmetry| example.mirrored(encoding, symmetry).position);
            for image in mirrored.iter().chain([&turned(&position)]) {
                assert_eq!(sums(game, image), sums(game, &position), "{position:?}");
            }
        }
    }
}

#[test]
fn real_moves_are_half_of_each_run_of_empty_cells() {
    let (size, mut random) = (Size::new(12, 13), Random::new(4));
    let model = Dominoes::<3>::new(size);
    for position in random_game(&Domineering, size, &mut random) {
        let runs = position.board.cells().chunks(size.cols).flat_map(|row| row.split(|&cell| cell != 0));
        let expected: usize = runs.map(|run| run.len() / 2).sum();
        let state = model.state(&position);
        let horizontal = &model.counts(&state)[usize::from(position.player == Player::First)];
        assert_eq!(horizontal.as_ref()[0] as usize, expected, "{position:?}");
    }
}
