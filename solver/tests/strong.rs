//! The strong solver against known solutions, and all solvers against the definitions on toy games.

use referee_protocol::Random;
use referee_rules::games::{self, ChainReaction, Dodgem, TicTacToe};
use referee_rules::{Effect, Game, Move, Outcome, Player, Position, RulesError, Size, Sizes, cell_move};
use referee_solver::{Error, Limits, Mistake, Score, Value, analyse, move_values, strong, weak};

fn limits() -> Limits<'static> {
    Limits::new(1 << 30)
}

/// `solved.jsonl` comes from an independent, plain retrograde solver.
#[test]
fn known_solutions_come_out_exactly() {
    for line in include_str!("data/solved.jsonl").lines() {
        let known: serde_json::Value = serde_json::from_str(line).unwrap();
        let game = games::by_name(known["game"].as_str().unwrap()).unwrap();
        let start = game.start(known["size"].as_str().unwrap().parse().unwrap());
        let solution = strong::solve(game, &start, &mut limits()).unwrap();
        let (root, counts) = (solution.root(), solution.counts());
        let found = serde_json::json!({
            "game": game.name(), "size": start.size().to_string(), "value": root.value.name(),
            "remoteness": root.remoteness, "positions": counts.positions(),
            "win": counts.win, "lose": counts.lose, "tie": counts.tie, "draw": counts.draw,
        });
        assert_eq!(found, known);
        assert_eq!(solution.positions().count() as u64, counts.positions(), "{line}");
        if let Some(remoteness) = root.remoteness {
            assert_eq!(solution.line(&start).unwrap().len(), remoteness as usize, "{line}");
            let values: Vec<_> =
                solution.moves(&start).unwrap().iter().map(|&(mv, score)| (mv, score.value)).collect();
            assert_eq!(move_values(game, &start, &mut limits()).unwrap(), values, "{line}");
        }
    }
}

/// A random graph in which each node says whose turn it is. The board's one cell is the node.
struct Graph {
    nodes: Vec<(Player, Option<Outcome>, Vec<i16>)>,
}

impl Graph {
    fn random(seed: u64, cycles: bool) -> Self {
        const NODES: usize = 24;
        let mut random = Random::new(seed);
        let ends = [Outcome::Won(Player::First), Outcome::Won(Player::Second), Outcome::Tie];
        let node = |at: usize| {
            let over = at == NODES - 1 || (at > 0 && random.below(6) == 0);
            let first = if cycles || over { 0 } else { at + 1 };
            let next = (0..=random.below(3)).map(|_| (first + random.below(NODES - first)) as i16).collect();
            let player = [Player::First, Player::Second][random.below(2) * at.min(1)];
            (player, over.then(|| ends[random.below(3)]), next)
        };
        Self { nodes: (0..NODES).map(node).collect() }
    }

    /// The definitions, a remoteness at a time: wins and losses first, then ties.
    fn scores(&self) -> Vec<Score> {
        let mut known: Vec<_> =
            self.nodes.iter().map(|(player, end, _)| end.map(|end| (Value::of(end, *player), 0))).collect();
        for goal in [Value::Win, Value::Tie] {
            for plies in 1..=self.nodes.len() as u32 {
                for (at, (player, _, next)) in self.nodes.iter().enumerate() {
                    let gives = |wanted: Value, to: &i16| {
                        let theirs = match (wanted, self.nodes[*to as usize].0 == *player) {
                            (Value::Win, false) => Value::Lose,
                            (Value::Lose, false) => Value::Win,
                            _ => wanted,
                        };
                        known[*to as usize].is_some_and(|(value, left)| value == theirs && left < plies)
                    };
                    let reached = next.iter().any(|to| gives(goal, to)).then_some(goal);
                    let value =
                        reached.or(next.iter().all(|to| gives(Value::Lose, to)).then_some(Value::Lose));
                    known[at] = known[at].or(value.map(|value| (value, plies)));
                }
            }
        }
        let score = |known: Option<(Value, u32)>| Score {
            value: known.map_or(Value::Draw, |k| k.0),
            remoteness: known.map(|k| k.1),
        };
        known.into_iter().map(score).collect()
    }
}

fn node(position: &Position) -> usize {
    position.board.cells()[0] as usize
}

impl Game for Graph {
    fn name(&self) -> &'static str {
        "graph"
    }

    fn sizes(&self) -> Sizes {
        Sizes { default: Size::new(1, 1), min: Size::new(1, 1), max: Size::new(1, 1), square: true }
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        moves.extend((0..).zip(&self.nodes[node(position)].2).map(|(edge, &to)| Move::new([edge, to])));
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError> {
        (position.board.cells_mut()[0], position.player) = (mv[1] as i8, self.nodes[mv[1] as usize].0);
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.nodes[node(position)].1
    }

    fn why_illegal(&self, _: &Position, _: Move) -> String {
        "there is no such edge".into()
    }
}

#[test]
fn cycles_and_repeated_turns_follow_the_definitions() {
    for (seed, cycles) in (0..400).flat_map(|seed| [(seed, false), (seed, true)]) {
        let graph = Graph::random(seed, cycles);
        let expected = graph.scores();
        let solution = strong::solve(&graph, &graph.start(Size::new(1, 1)), &mut limits()).unwrap();
        for (position, score) in solution.positions() {
            assert_eq!(score, expected[node(&position)], "seed {seed}, cycles {cycles}");
            if !cycles {
                let verdict = weak::solve(&graph, &position, &mut limits()).unwrap();
                assert_eq!(verdict.value, score.value, "seed {seed}");
                let best = solution.moves(&position).unwrap().into_iter().find(|&(mv, _)| Some(mv) == verdict.best);
                assert_eq!(best.map(|(_, score)| score.value), verdict.best.and(Some(score.value)));
            }
        }
    }
}

/// One table serves all moves, so what one search guessed at its horizon meets the next search.
#[test]
fn the_values_of_moves_are_those_of_the_strong_solver_in_any_memory() {
    for (game, step) in [(&TicTacToe as &dyn Game, 3), (&ChainReaction, 401)] {
        let solution = strong::solve(game, &game.start(Size::new(3, 3)), &mut limits()).unwrap();
        for (at, (position, _)) in solution.positions().step_by(step).enumerate() {
            let values: Vec<_> =
                solution.moves(&position).unwrap().iter().map(|&(mv, score)| (mv, score.value)).collect();
            let mut limits = Limits::new([1 << 11, 1 << 24][at % 2]);
            assert_eq!(move_values(game, &position, &mut limits).unwrap(), values, "{position:?}");
        }
    }
}

#[test]
fn a_short_win_is_found_on_a_large_board() {
    // Seven plies before the end of a game. A search that follows each line to its end gets lost here.
    let board = "[[1,2,1,1,2,0],[2,2,3,2,2,2],[1,2,3,1,3,0],[-1,1,3,2,1,2],
                  [0,-2,-2,-3,3,1],[-2,-3,-2,2,1,-1],[-2,0,-3,3,2,2],[-2,-3,-1,-3,2,0],[-1,-2,-1,0,-2,1]]";
    let position = Position::new(serde_json::from_str(board).unwrap(), Player::First);
    let mut brief = limits().progress(|progress| progress.count < 250_000);
    assert_eq!(
        weak::solve(&ChainReaction, &position, &mut brief).map(|verdict| verdict.value),
        Ok(Value::Win)
    );
}

#[test]
fn limits_and_cycles_are_typed_errors() {
    let start = ChainReaction.start(Size::new(9, 6));
    let mut capped = Limits::new(1 << 20).progress(|progress| progress.bytes <= 1 << 20);
    assert!(matches!(strong::solve(&ChainReaction, &start, &mut capped), Err(Error::Memory { .. })));
    let mut brief = limits().progress(|progress| progress.count < 5000);
    assert_eq!(strong::solve(&ChainReaction, &start, &mut brief).err(), Some(Error::Cancelled));
    assert_eq!(weak::solve(&ChainReaction, &start, &mut brief), Err(Error::Cancelled));
    let start = Dodgem.start(Size::new(3, 3));
    assert_eq!(weak::solve(&Dodgem, &start, &mut limits()), Err(Error::Cycles { game: "dodgem" }));
}

#[test]
fn analysis_finds_the_moves_that_threw_a_value_away() {
    // Against a corner only the centre ties; player 1 then misses the win at [2,0].
    let moves = [(0, 0), (0, 1), (1, 0), (2, 2), (0, 2), (2, 0)].map(|(row, col)| cell_move(row, col));
    let analysis = analyse(&TicTacToe, &TicTacToe.start(Size::new(3, 3)), &moves, None, &mut limits()).unwrap();
    assert_eq!((analysis.first_ply, analysis.values.len()), (0, 6));
    let first = Mistake { ply: 1, before: Value::Tie, after: Value::Lose, better: cell_move(1, 1) };
    assert_eq!(analysis.mistakes[0], first);
    assert_eq!((analysis.mistakes[1].ply, analysis.mistakes[1].before), (4, Value::Win));
}

#[test]
fn analysis_of_a_large_board_goes_back_as_far_as_it_can() {
    for game in [games::ALL[0], games::ALL[1]] {
        let (start, mut random, mut moves) = (game.start(game.sizes().default), Random::new(3), Vec::new());
        let mut position = start.clone();
        while let legal @ [_, ..] = &game.legal(&position)[..] {
            moves.push(legal[random.below(legal.len())]);
            game.play(&mut position, moves[moves.len() - 1]).unwrap();
        }
        let mut brief = limits().progress(|progress| progress.count < 20_000);
        let analysis = analyse(game, &start, &moves, None, &mut brief).unwrap();
        assert!((1..moves.len()).contains(&analysis.first_ply), "{game:?}");
        assert_eq!(analysis.first_ply + analysis.values.len(), moves.len());
    }
}
