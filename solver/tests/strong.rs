//! The strong solver against known solutions, and all solvers against the definitions on toy games.

use std::cell::{Cell, RefCell};
use std::io::Cursor;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use referee_protocol::Random;
use referee_rules::games::{self, ChainReaction, Dodgem, Domineering, TicTacToe};
use referee_rules::{Effect, Game, Move, Outcome, Player, Position, RulesError, Size, Sizes, cell_move};
use referee_solver::stored::{self, Contents, Kind, Reader};
use referee_solver::{Checkpoint, Error, Limits, Mistake, Score, Value, analyse, move_values, strong, weak};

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

/// A random graph in which each node says whose turn it is. The board's two cells are the node.
struct Graph {
    nodes: Vec<(Player, Option<Outcome>, Vec<i16>)>,
    /// How often it has been asked for the moves of a position.
    expansions: AtomicU64,
}

impl Graph {
    /// With `cycles`, a move can lead anywhere.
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
        Self { nodes: (0..NODES).map(node).collect(), expansions: 0.into() }
    }

    /// Enough positions for many threads, in layers. One move in `one_in` stays in its layer or goes back by one.
    fn large(seed: u64, one_in: usize) -> Self {
        const LAYERS: usize = 14;
        const WIDTH: usize = 2000;
        let mut random = Random::new(seed);
        let ends = [Outcome::Won(Player::First), Outcome::Won(Player::Second), Outcome::Tie];
        let node = |at: usize| {
            let layer = at / WIDTH;
            let over = layer == LAYERS - 1 || (at > 0 && random.below(20) == 0);
            let moves = if at == 0 { 200 } else { 2 + random.below(3) };
            let mut target = |_| {
                let goes_back = random.below(one_in) == 0;
                let layer =
                    if goes_back { layer.saturating_sub(random.below(2)) } else { (layer + 1) % LAYERS };
                (layer * WIDTH + random.below(WIDTH)) as i16
            };
            let next = (0..moves).map(&mut target).collect();
            let player = [Player::First, Player::Second][random.below(2) * at.min(1)];
            (player, over.then(|| ends[random.below(3)]), next)
        };
        Self { nodes: (0..LAYERS * WIDTH).map(node).collect(), expansions: 0.into() }
    }

    fn root(&self) -> Position {
        self.start(Size::new(1, 2))
    }

    /// The definitions, a remoteness at a time: wins and losses first, then ties.
    fn scores(&self) -> Vec<Score> {
        let mut known: Vec<_> =
            self.nodes.iter().map(|(player, end, _)| end.map(|end| (Value::of(end, *player), 0))).collect();
        for goal in [Value::Win, Value::Tie] {
            for plies in 1..=self.nodes.len() as u32 {
                let before = known.clone();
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
                if known == before {
                    break;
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
    let cells = position.board.cells();
    i16::from_le_bytes([cells[0] as u8, cells[1] as u8]) as usize
}

impl Game for Graph {
    fn name(&self) -> &'static str {
        "graph"
    }

    fn sizes(&self) -> Sizes {
        Sizes { default: Size::new(1, 2), min: Size::new(1, 2), max: Size::new(1, 2), square: false }
    }

    fn push_legal(&self, position: &Position, moves: &mut Vec<Move>) {
        self.expansions.fetch_add(1, Relaxed);
        moves.extend((0..).zip(&self.nodes[node(position)].2).map(|(edge, &to)| Move::new([edge, to])));
    }

    fn play(&self, position: &mut Position, mv: Move) -> Result<Effect, RulesError> {
        position.board.cells_mut().copy_from_slice(&mv[1].to_le_bytes().map(|byte| byte as i8));
        position.player = self.nodes[mv[1] as usize].0;
        Ok(Effect::default())
    }

    fn outcome(&self, position: &Position) -> Option<Outcome> {
        self.nodes[node(position)].1
    }

    fn move_cost(&self, _: &Position) -> usize {
        100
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
        let solution = strong::solve(&graph, &graph.root(), &mut limits()).unwrap();
        for (position, score) in solution.positions() {
            assert_eq!(score, expected[node(&position)], "seed {seed}, cycles {cycles}");
            if !cycles {
                let verdict = weak::solve(&graph, &position, &mut limits()).unwrap();
                assert_eq!(verdict.value, score.value, "seed {seed}");
                let best =
                    solution.moves(&position).unwrap().into_iter().find(|&(mv, _)| Some(mv) == verdict.best);
                assert_eq!(best.map(|(_, score)| score.value), verdict.best.and(Some(score.value)));
            }
        }
    }
}

/// Graphs without a cycle, with a few, and with little else.
fn large_graphs() -> impl Iterator<Item = Graph> {
    (0..).zip([usize::MAX, 2000, 30, 3].repeat(2)).map(|(seed, one_in)| Graph::large(seed, one_in))
}

fn saved(solution: &strong::Solution) -> Vec<u8> {
    let mut bytes = Vec::new();
    solution.write(&mut bytes, "a game").unwrap();
    bytes
}

#[test]
fn any_number_of_threads_gives_the_scores_of_the_definitions_and_the_same_file() {
    for (number, graph) in large_graphs().enumerate() {
        let (alone, expected) =
            (strong::solve(&graph, &graph.root(), &mut limits()).unwrap(), graph.scores());
        assert!(alone.counts().positions() > 15_000);
        for (position, score) in alone.positions() {
            assert_eq!(score, expected[node(&position)], "graph {number}");
        }
        for threads in [2, 3, 16] {
            let together = strong::solve(&graph, &graph.root(), &mut limits().threads(threads)).unwrap();
            assert!(saved(&together) == saved(&alone), "graph {number} on {threads} threads");
            assert_eq!(together.counts(), alone.counts());
        }
    }
}

#[test]
fn threads_keep_to_the_memory_limit() {
    let start = ChainReaction.start(Size::new(3, 4));
    let mut capped = Limits::new(4 << 20).threads(8).progress(|progress| progress.bytes <= 4 << 20);
    let Err(Error::Memory { positions, .. }) = strong::solve(&ChainReaction, &start, &mut capped) else {
        panic!("it should run out of memory")
    };
    // A position takes 12 bytes, in a table that is at most 60% full, and that could not grow by 75%.
    assert!(((4 << 20) / 40..(4 << 20) / 20).contains(&positions), "{positions}");
}

/// A checkpoint in memory.
#[derive(Default)]
struct Kept {
    bytes: RefCell<Option<Vec<u8>>>,
    is_due: Cell<bool>,
    /// As after a kill, nothing more is saved.
    is_frozen: Cell<bool>,
}

impl Checkpoint for Kept {
    fn resume(&self) -> Option<Reader> {
        Some(Reader::new(Cursor::new(self.bytes.borrow().clone()?), Kind::Checkpoint).unwrap())
    }

    fn is_due(&self) -> bool {
        self.is_due.get()
    }

    fn save(&self, contents: Contents) {
        let mut bytes = Vec::new();
        stored::write(&mut bytes, Kind::Checkpoint, "a game", contents).unwrap();
        if !self.is_frozen.get() {
            self.bytes.replace(Some(bytes));
        }
        self.is_due.set(false);
    }
}

/// Each run is stopped a little later than the one before, so the stops fall in every part of a solve.
#[test]
fn a_strong_solve_that_is_stopped_again_and_again_gives_the_same_solution() {
    let dodgem = (Box::new(Dodgem) as Box<dyn Game>, Dodgem.start(Size::new(3, 3)));
    let graphs =
        large_graphs().map(|graph| (graph.root(), graph)).map(|(root, graph)| (Box::new(graph) as _, root));
    for (number, (game, root)) in graphs.chain([dodgem]).enumerate() {
        let (kept, mut random) = (Kept::default(), Random::new(number as u64));
        let resumed = (1..).find_map(|run| {
            let (kept, mut reports) = (&kept, 0);
            let go_on = move |_| {
                reports += 1;
                kept.is_due.set(kept.is_due.get() || reports % 50 == 0);
                reports < 30 + 3 * run
            };
            let mut limits = limits().threads(1 + random.below(4)).progress(go_on).checkpoint(Some(kept));
            match strong::solve(&*game, &root, &mut limits) {
                Err(Error::Cancelled) => None,
                solved => Some(solved.unwrap()),
            }
        });
        let cold = strong::solve(&*game, &root, &mut limits()).unwrap();
        assert!(saved(&resumed.unwrap()) == saved(&cold), "game {number}");
    }
}

/// Limits that stop a solve at this count. If it is `killed`, only a checkpoint that was due before is left.
fn stopping_at(count: u64, killed: bool, kept: &Kept) -> Limits<'_> {
    let mut was_due = false;
    limits().checkpoint(Some(kept)).progress(move |progress| {
        if progress.count < count {
            return true;
        }
        if killed && !std::mem::replace(&mut was_due, true) {
            kept.is_due.set(true);
        }
        kept.is_frozen.set(killed && !kept.is_due.get());
        kept.is_due.get()
    })
}

#[test]
fn a_weak_solve_goes_on_from_its_checkpoint_in_any_memory() {
    for (game, size) in [(&Domineering as &dyn Game, Size::new(8, 8)), (&ChainReaction, Size::new(2, 6))] {
        let start = game.start(size);
        let cold = weak::solve(game, &start, &mut limits()).unwrap();
        for (killed, memory, threads) in [(false, 1 << 30, 1), (true, 1 << 30, 1), (false, 1 << 20, 2)] {
            let kept = Kept::default();
            let stopped = weak::solve(game, &start, &mut stopping_at(cold.nodes * 3 / 4, killed, &kept));
            assert_eq!(stopped, Err(Error::Cancelled));
            let mut limits = Limits::new(memory).threads(threads).checkpoint(Some(&kept));
            let resumed = weak::solve(game, &start, &mut limits).unwrap();
            assert_eq!(resumed.value, cold.value);
            assert!(threads > 1 || resumed.nodes < cold.nodes / 2, "{game:?}: {resumed:?} after {cold:?}");
        }
    }
}

#[test]
fn a_strong_solve_does_not_repeat_the_work_in_its_checkpoint() {
    for (graph, killed) in large_graphs().zip([false, true].into_iter().flat_map(|killed| [killed; 4])) {
        let (root, kept) = (graph.root(), Kept::default());
        let cold = strong::solve(&graph, &root, &mut limits()).unwrap();
        let positions = cold.counts().positions();
        let stopped = strong::solve(&graph, &root, &mut stopping_at(positions * 3 / 4, killed, &kept));
        assert_eq!(stopped.err(), Some(Error::Cancelled));
        graph.expansions.store(0, Relaxed);
        let resumed = strong::solve(&graph, &root, &mut limits().checkpoint(Some(&kept))).unwrap();
        assert!(saved(&resumed) == saved(&cold));
        // Where nearly all positions lie on one cycle, many were still on the walk's path.
        let expansions = graph.expansions.load(Relaxed);
        assert!(expansions < positions * 3 / 4, "{expansions} of {positions}");
    }
}

#[test]
fn no_file_with_a_wrong_or_missing_byte_is_read() {
    let start = Domineering.start(Size::new(2, 3));
    let bytes = saved(&strong::solve(&Domineering, &start, &mut limits()).unwrap());
    let is_read = |bytes: &[u8]| Reader::new(Cursor::new(bytes.to_vec()), Kind::Solution).is_ok();
    assert!(is_read(&bytes));
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(!is_read(&changed) && !is_read(&bytes[..at]), "byte {at}");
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
    let analysis =
        analyse(&TicTacToe, &TicTacToe.start(Size::new(3, 3)), &moves, None, &mut limits()).unwrap();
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
