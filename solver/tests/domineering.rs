//! The Domineering specialist against published results and against the strong solver.

use referee_protocol::Random;
use referee_rules::games::Domineering;
use referee_rules::{Game, Player, Position, Size};
use referee_solver::{Limits, Value, domineering, strong, weak};

/// From Nathan Bullock's chart, for 2 to 8 rows and columns. `1`: whoever starts wins; `2`: the other.
const WINNERS: [&str; 7] = ["11HV11H", "11HHHHH", "VV1V1VH", "HVH2HHH", "1V1V1VH", "1VHVH1H", "VVVVVV1"];

#[test]
fn the_published_winners_come_out_for_either_starter() {
    for (rows, winners) in (2..).zip(WINNERS) {
        for (cols, winner) in (2..).zip(winners.chars()) {
            for (player, letter) in [(Player::First, 'V'), (Player::Second, 'H')] {
                let start = Position::new(Domineering.start(Size::new(rows, cols)).board, player);
                let mut limits = Limits::new(1 << 28).threads(1 + (rows + cols) % 2);
                let verdict = weak::solve(&Domineering, &start, &mut limits).unwrap();
                assert_eq!(
                    verdict.value == Value::Win,
                    ['1', letter].contains(&winner),
                    "{rows}x{cols} {letter}"
                );
            }
        }
    }
}

/// Random rectangles of empty cells, with holes, on a board that is otherwise covered.
fn random_position(random: &mut Random) -> Position {
    let sizes = [(5, 5), (4, 7), (7, 4), (11, 10), (12, 12), (16, 15), (2, 15), (16, 2), (3, 20)];
    let (rows, cols) = sizes[random.below(sizes.len())];
    let mut board = Domineering.start(Size::new(rows, cols)).board;
    board.cells_mut().fill(1);
    let mut room = 22;
    for _ in 0..6 {
        let (height, width) = (1 + random.below(rows.min(6)), 1 + random.below(cols.min(6)));
        let (top, left) = (random.below(rows - height + 1), random.below(cols - width + 1));
        for cell in (0..height * width).map(|at| (top + at / width, left + at % width)) {
            if room > 0 && board[cell] == 1 && random.below(12) > 0 {
                (board[cell], room) = (0, room - 1);
            }
        }
    }
    Position::new(board, [Player::First, Player::Second][random.below(2)])
}

#[test]
fn the_weak_solver_agrees_with_the_strong_on_odd_shapes() {
    let mut random = Random::new(1);
    let mut kept = domineering::Solver::new(1 << 16);
    for _ in 0..200 {
        let root = random_position(&mut random);
        let solution = strong::solve(&Domineering, &root, &mut Limits::new(1 << 30)).unwrap();
        for (position, score) in solution.positions().step_by(7).take(150) {
            let verdict = kept.solve_within(&position, u64::MAX);
            assert_eq!(verdict.is_some(), domineering::takes(position.size()));
            let verdict = verdict
                .unwrap_or_else(|| weak::solve(&Domineering, &position, &mut Limits::new(1 << 20)).unwrap());
            assert_eq!(verdict.value, score.value, "{position:?}");
            let moves = solution.moves(&position).unwrap();
            let best = moves.iter().find(|&&(mv, _)| Some(mv) == verdict.best);
            assert_eq!(
                best.map(|(_, score)| score.value),
                moves.first().and(Some(score.value)),
                "{position:?}"
            );
        }
    }
}

#[test]
fn a_node_limit_is_deterministic_and_work_is_kept() {
    let start = Domineering.start(Size::new(7, 7));
    let attempts = || {
        let mut solver = domineering::Solver::new(1 << 24);
        (1..200).find_map(|attempt| Some((attempt, solver.solve_within(&start, 2000)?))).unwrap()
    };
    let (attempt, verdict) = attempts();
    assert!(attempt > 1);
    assert_eq!(verdict.value, Value::Win);
    assert_eq!(attempts(), (attempt, verdict));
}
