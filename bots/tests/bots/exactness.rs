//! The bots against the solver.

use referee_bots::configure;
use referee_protocol::Random;
use referee_rules::games::{ChainReaction, CountToTen, Dodgem, Domineering, TicTacToe};
use referee_rules::{Game, Player, Position, Size};
use referee_solver::{Limits, Value, strong, weak};

use crate::{after, ask, bot, random_game, random_position, start_of};

const MEMORY: usize = 256 << 20;

/// Asks a fresh bot in `count` random positions that are won, and requires a move that keeps the win.
fn keeps_wins(text: &str, game: &dyn Game, size: Size, count: usize, value: impl Fn(&Position) -> Value) {
    let mut random = Random::new(5);
    let positions = std::iter::repeat_with(|| random_position(game, size, &mut random));
    for (seed, position) in positions.filter(|position| value(position) == Value::Win).take(count).enumerate()
    {
        let (chosen, info) = ask(&mut *bot(text, game, &position), game, &position, seed as u64);
        assert_eq!(
            value(&after(game, &position, chosen)),
            Value::Lose,
            "{text}: {chosen} {info} in {position:?}"
        );
    }
}

fn solved(game: &'static dyn Game, size: Size) -> strong::Solution<'static> {
    strong::solve(game, &game.start(size), &mut Limits::new(MEMORY)).unwrap()
}

#[test]
fn champion_keeps_every_win_in_3x3_chain_reaction() {
    let size = Size::new(3, 3);
    let solution = solved(&ChainReaction, size);
    keeps_wins("champion:nodes=200000", &ChainReaction, size, 1000, |position| {
        solution.score(position).unwrap().value
    });
}

#[test]
fn champion_keeps_every_win_in_6x6_domineering() {
    let value =
        |position: &Position| weak::solve(&Domineering, position, &mut Limits::new(MEMORY)).unwrap().value;
    keeps_wins("champion:nodes=100000", &Domineering, Size::new(6, 6), 1000, value);
}

#[test]
fn what_the_champion_calls_proven_is_true() {
    let mut random = Random::new(6);
    // The solver does not take 16 columns, so these are the proofs of the search itself.
    for (game, size) in [(&ChainReaction as &dyn Game, Size::new(3, 3)), (&Domineering, Size::new(2, 16))] {
        let mut proofs = 0;
        for _ in 0..20 {
            let mut champion = bot("champion:nodes=2000", game, &game.start(size));
            for position in random_game(game, size, &mut random).into_iter().skip(3) {
                if let Some(claim) = ask(&mut *champion, game, &position, 0).1["proven"].as_str() {
                    let truth = weak::solve(game, &position, &mut Limits::new(MEMORY)).unwrap().value;
                    assert_eq!(claim, truth.name(), "{position:?}");
                    proofs += 1;
                }
            }
        }
        assert!(proofs > 40, "only {proofs} proofs in {game:?}");
    }
}

#[test]
fn searches_that_reach_the_end_keep_the_value() {
    let games: [(&dyn Game, Size); 4] = [
        (&TicTacToe, Size::new(3, 3)),
        (&CountToTen, Size::new(1, 10)),
        (&Domineering, Size::new(4, 4)),
        (&ChainReaction, Size::new(2, 3)),
    ];
    let mut random = Random::new(7);
    for (game, size) in games {
        let solution = solved(game, size);
        for text in ["mcts:playouts=50000", "minimax:depth=12"] {
            for seed in 0..5 {
                // One bot plays both sides, so the tree that it keeps is tested too.
                let mut position = random_position(game, size, &mut random);
                let mut player = bot(text, game, &position);
                while let Some(best) =
                    solution.moves(&position).unwrap().iter().map(|(_, score)| score.value).max()
                {
                    let (chosen, _) = ask(&mut *player, game, &position, seed);
                    let keeps = solution
                        .moves(&position)
                        .unwrap()
                        .iter()
                        .any(|&(mv, score)| mv == chosen && score.value == best);
                    assert!(keeps, "{text} plays {chosen} in {position:?}");
                    position = after(game, &position, chosen);
                }
            }
        }
    }
}

#[test]
fn perfect_wins_fastest_and_loses_slowest() {
    let games: [(&dyn Game, Size); 5] = [
        (&TicTacToe, Size::new(3, 3)),
        (&CountToTen, Size::new(1, 9)),
        (&Domineering, Size::new(4, 4)),
        (&ChainReaction, Size::new(2, 3)),
        (&Dodgem, Size::new(3, 3)),
    ];
    // One factory for all games, so that what it keeps from one must not mislead it in the next.
    let (mut factory, mut random) = (configure("perfect").unwrap(), Random::new(8));
    for (game, size) in games {
        let solution = solved(game, size);
        for opening in [2, 1, 0, 3] {
            let positions = &random_game(game, size, &mut random)[opening..];
            let mut start = start_of(game, &positions[0]);
            start.player = Player::Second;
            let mut perfect = factory(&start).unwrap();
            for position in positions {
                let (chosen, _) = ask(&mut *perfect, game, position, random.next_u64());
                let best = (chosen, solution.score(position).unwrap());
                assert!(solution.moves(position).unwrap().contains(&best), "{chosen} in {position:?}");
            }
        }
    }
}

#[test]
fn perfect_declines_what_it_cannot_solve_and_does_not_solve_twice() {
    let mut factory = configure("perfect").unwrap();
    let mut start = start_of(&Domineering, &Domineering.start(Size::new(5, 5)));
    start.start_ms = Some(0);
    assert!(factory(&start).err().unwrap().contains("5x5 within --start-time"));
    (start.start_ms, start.memory_bytes) = (None, Some(10_000));
    assert!(factory(&start).err().unwrap().contains("5x5 within --memory"));

    start.memory_bytes = None;
    assert!(factory(&start).is_ok());
    start.start_ms = Some(0);
    assert!(factory(&start).is_ok());
}
