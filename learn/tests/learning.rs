//! Examples, their files, and whether a network learns from them.

#[path = "../../protocol/src/mutate.rs"]
mod mutate;

use referee_learn::{
    Encoding, Example, Network, Pass, Split, Symmetry, Trainer, read_examples, write_example,
};
use referee_protocol::Random;
use referee_rules::{Move, Player, Position, Size};

const DOMINEERING: Encoding = Encoding::Domineering;
const CHAIN_REACTION: Encoding = Encoding::ChainReaction;

/// The positions of random games. The move to learn is the one that `choose` gives, or else the one played.
fn games(
    encoding: Encoding,
    size: Size,
    count: usize,
    choose: impl Fn(&Position, &[Move]) -> Option<Move>,
) -> Vec<Vec<Example>> {
    let (game, mut random) = (encoding.game(), Random::new(5));
    let play = |_| {
        let (mut position, mut examples) = (game.start(size), Vec::new());
        while let legal @ [_, ..] = &game.legal(&position)[..] {
            let any = legal[random.below(legal.len())];
            examples.push(Example {
                position: position.clone(),
                chosen: choose(&position, legal).unwrap_or(any),
            });
            game.play(&mut position, any).unwrap();
        }
        examples
    };
    (0..count).map(play).collect()
}

fn random_games(encoding: Encoding, size: &str, count: usize) -> Vec<Vec<Example>> {
    games(encoding, size.parse().unwrap(), count, |_, _| None)
}

fn after(encoding: Encoding, position: &Position, mv: Move) -> Position {
    let mut next = position.clone();
    encoding.game().play(&mut next, mv).unwrap();
    next
}

fn csv(encoding: Encoding, examples: &[Example]) -> String {
    let mut text = Vec::new();
    examples.iter().for_each(|example| write_example(&mut text, encoding, example));
    String::from_utf8(text).unwrap()
}

fn read(text: &str) -> Result<Vec<Example>, String> {
    read_examples(text.as_bytes(), DOMINEERING, None)
}

#[test]
fn a_mirrored_move_is_legal_and_covers_the_mirrored_cells() {
    for (encoding, size) in
        Encoding::ALL.into_iter().flat_map(|game| ["8x8", "3x6", "5x2"].map(|size| (game, size)))
    {
        for example in random_games(encoding, size, 5).concat() {
            let (Size { rows, cols }, next) =
                (example.position.size(), after(encoding, &example.position, example.chosen));
            for symmetry @ Symmetry { upside_down, left_to_right } in Symmetry::ALL {
                let image = example.mirrored(encoding, symmetry);
                assert!(encoding.game().legal(&image.position).contains(&image.chosen));
                let next_image = after(encoding, &image.position, image.chosen);
                for (row, col) in (0..rows * cols).map(|cell| (cell / cols, cell % cols)) {
                    let mirrored = (
                        if upside_down { rows - 1 - row } else { row },
                        if left_to_right { cols - 1 - col } else { col },
                    );
                    assert_eq!(image.position.board[mirrored], example.position.board[(row, col)]);
                    assert_eq!(next_image.board[mirrored], next.board[(row, col)]);
                }
            }
        }
    }
}

#[test]
fn a_line_has_the_planes_of_the_course() {
    let mut position = DOMINEERING.game().start(Size::new(2, 2));
    position.player = Player::Second;
    let example = Example { position, chosen: Move::new([0, 0]) };
    assert_eq!(csv(DOMINEERING, &[example]), "0,0,0,0,1,1,1,1,1,1,1,1,1,0,0,0\n");
}

#[test]
fn chain_reaction_is_seen_from_the_movers_side() {
    let position = Position::new(serde_json::from_str("[[-1,-1,0],[1,2,0]]").unwrap(), Player::Second);
    let line = csv(Encoding::ChainReaction, &[Example { position, chosen: Move::new([1, 2]) }]);
    let planes = ["100000", "010000", "000000", "000110", "000000", "000000", "001001"];
    let (clusters, chosen) = ("100110".repeat(3), "000001");
    assert_eq!(line.trim().replace(',', ""), planes.concat() + &clusters + chosen);
}

#[test]
fn each_players_largest_clusters_are_shown_and_the_shared_ones() {
    let board = serde_json::from_str("[[1,-2,0,-2,-1],[0,0,0,0,-2],[1,0,2,2,0]]").unwrap();
    let mut planes = [const { Vec::new() }; 10];
    Encoding::ChainReaction
        .encode(&Position::new(board, Player::First), |plane, cell| planes[plane].push(cell));
    planes.iter_mut().for_each(|cells| cells.sort_unstable());
    assert_eq!(planes[7..], [vec![0, 1, 12, 13], vec![3, 4, 9], vec![0, 1]]);
}

/// The planes that `--tactics` adds, each in reading order.
fn tactical_planes(position: &Position) -> Vec<Vec<f32>> {
    let network = Network::random(CHAIN_REACTION, "1x1t".parse().unwrap(), &mut Random::new(1));
    let mut planes = vec![vec![0.0; position.board.cells().len()]; network.input_planes()];
    network.encode(position, |plane, cell, value| planes[plane][cell] = value);
    planes.split_off(CHAIN_REACTION.planes())
}

#[test]
fn the_tactical_planes_show_threats_and_what_a_move_does_to_them() {
    // The mover's edge cell threatens 1 + 2 orbs, and the opponent's corner threatens that cell and no other.
    let board = serde_json::from_str("[[-1,2,0,0],[0,-2,0,0],[1,0,0,-1]]").unwrap();
    let planes = tactical_planes(&Position::new(board, Player::First));
    let at = |cell: usize| planes.iter().map(|plane| plane[cell]).collect::<Vec<_>>();
    let (fullness, lead) = (2.0 * 7.0 / 48.0, -2.0 / 7.0);
    let pad = |first: &[f32]| [first, &[0.0; 16][first.len()..]].concat();
    assert_eq!(at(0), pad(&[1.0, 0.0, fullness, lead, 0.0, 0.0, 0.0, 6.0 / 9.0]));
    assert_eq!(at(11), pad(&[1.0, 0.0, fullness, lead]));

    // It captures 3 orbs and leaves [[0,1,1,0],[1,3,0,0],[1,0,0,-1]], on which nothing is threatened.
    let capture = [0.0, 1.0, fullness, lead, 0.0, 6.0 / 11.0, 4.0 / 8.0, 0.0];
    let after = [0.0, 0.0, -4.0 / 8.0, -6.0 / 9.0, 8.0 / 8.0, 0.0, 2.0 / 4.0, 0.0];
    assert_eq!(at(1), [capture, after].concat());

    // An orb beside the opponent's corner puts 3 of the mover's 4 orbs under threat. So are 3 of the opponent's 4.
    let quiet = [0.0, 1.0, fullness, lead, 0.0, 0.0, 0.0, 0.0];
    let after = [6.0 / 4.0, 6.0 / 4.0, 2.0 / 7.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    assert_eq!(at(4), [quiet, after].concat());
}

#[test]
fn only_a_move_whose_whole_chain_takes_every_orb_is_shown_as_a_win() {
    // The middle cell is two orbs short, and overflows because the cluster in the corner hits it twice.
    let board = serde_json::from_str("[[1,2,0],[2,2,-1],[0,0,1]]").unwrap();
    let wins = &tactical_planes(&Position::new(board, Player::First))[4];
    assert_eq!(wins[..], [2.0, 2.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, 2.0]);
}

#[test]
fn the_tactical_planes_are_bounded_and_mirror_with_the_board_whoever_moves() {
    for size in ["2x2", "2x7", "5x4"] {
        for example in random_games(CHAIN_REACTION, size, 5).concat() {
            let (planes, Size { rows, cols }) = (tactical_planes(&example.position), example.position.size());
            assert!(planes.iter().flatten().all(|value| value.abs() <= 2.0));
            for symmetry @ Symmetry { upside_down, left_to_right } in Symmetry::ALL {
                let image = tactical_planes(&example.mirrored(CHAIN_REACTION, symmetry).position);
                for cell in 0..rows * cols {
                    let row = if upside_down { rows - 1 - cell / cols } else { cell / cols };
                    let col = if left_to_right { cols - 1 - cell % cols } else { cell % cols };
                    for (image, plane) in image.iter().zip(&planes) {
                        assert_eq!(image[row * cols + col], plane[cell], "{example:?}");
                    }
                }
            }
            // A data file does not say which player moves.
            let mut swapped = example.position;
            swapped.board.cells_mut().iter_mut().for_each(|cell| *cell = -*cell);
            swapped.player = swapped.player.opponent();
            assert_eq!(tactical_planes(&swapped), planes);
        }
    }
}

#[test]
fn examples_read_back_with_their_legal_moves() {
    for (encoding, size) in Encoding::ALL.into_iter().flat_map(|game| ["4x4", "3x5"].map(|size| (game, size)))
    {
        let written = random_games(encoding, size, 10).concat();
        let text = csv(encoding, &written);
        let read = read_examples(text.as_bytes(), encoding, size.parse().ok()).unwrap();
        assert_eq!(csv(encoding, &read), text);
        for (read, written) in read.iter().zip(&written) {
            assert_eq!(encoding.game().legal(&read.position), encoding.game().legal(&written.position));
        }
    }
}

#[test]
fn a_damaged_file_is_refused_or_gives_legal_examples_whatever_its_line_ends() {
    for encoding in Encoding::ALL {
        let clean = csv(encoding, &random_games(encoding, "2x2", 3).concat()[..3]);
        let samples = [format!("a,b\n# note\n{clean}"), clean.replace(',', ";").replace('1', "1,0"), clean];
        let read = |bytes: &[u8]| read_examples(bytes, encoding, None);
        let mut accepted = 0;
        for bytes in mutate::mutants(&samples).take(10_000) {
            let (result, shown) = (read(&bytes), String::from_utf8_lossy(&bytes));
            if !bytes.contains(&b'\r') {
                let lines: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
                let on_windows = ["\u{feff}".into(), lines.join(&b"\r\n"[..])].concat();
                assert_eq!(read(&on_windows), result, "{shown}");
            }
            let Ok(examples) = result else { continue };
            assert!(examples.iter().all(|one| encoding.game().legal(&one.position).contains(&one.chosen)));
            assert_eq!(read(csv(encoding, &examples).as_bytes()), Ok(examples), "{shown}");
            accepted += 1;
        }
        assert!(accepted > 100, "{accepted}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = csv(DOMINEERING, &random_games(DOMINEERING, "3x3", 3).concat());
    let header = |name: fn(usize) -> String| (0..36).map(name).collect::<Vec<_>>().join(",") + "\n";
    let (numbers, names) = (header(|column| column.to_string()), header(|column| format!("cell {column}")));
    let (first, rest) = clean.split_at(72);
    let variants = [
        format!("{numbers}{clean}"),
        format!("\u{feff}My games\n\n{names}{first}{names}{rest}"),
        format!("# 1\n{first}#left out\n#{first}{}", rest.trim_end()),
        clean.replace('\n', "\r\n\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",,\n,,,\n"),
        clean.replace(',', ";").replace('0', "0,0").replace('1', "1,00"),
        clean.replace(',', "\t").replace('1', "1.0"),
        clean.replace(',', ", ").replace('1', "\"1\""),
        clean.replace(',', " ").replace('0', "0.000e+00").replace('1', "1.000e+00"),
    ];
    for variant in variants {
        assert_eq!(read(&variant).unwrap(), read(&clean).unwrap(), "{variant}");
    }
}

#[test]
fn a_bad_line_is_named() {
    let cases = [
        ("0,0,0,0,1,1,1,1,1,1,1,1,1,0,0", "it has 15 values, but a line of domineering on 2x2 has 16"),
        (
            "0,0,0,0,1,1,1,1,1,1,1,1,0,1,0,0",
            "the move [0,1] is illegal: a horizontal domino there also needs [0,2]",
        ),
        ("1,0,1,0,0,1,0,1,0,0,0,0,1,0,0,0", "the move [0,0] is illegal: that cell is covered"),
        ("0,0,0,0,1,1,1,1,1,1,1,1,1,0,1,0", "the move's plane marks 2 cells"),
        ("0,0,0,0,1,1,0,1,1,1,1,1,1,0,0,0", "the planes disagree at cell [1,0], value 7"),
        ("0,0,0,0,1,1,1,1,1,0,1,1,1,0,0,0", "the planes disagree at cell [0,1], value 10"),
        ("0,0,,0,1,1,1,1,1,1,1,1,1,0,0,0", "value 3 is \"\""),
        ("#N/A,0,0,0,1,1,1,1,1,1,1,1,1,0,0,0", "value 1 is \"#N/A\""),
        ("total", "value 1 is \"total\""),
    ];
    for (line, complaint) in cases {
        let error = read(&format!("0,0,0,0,1,1,1,1,1,1,1,1,1,0,0,0\r\n\r\n{line}\r\n")).unwrap_err();
        assert!(error.starts_with(&format!("line 3: {complaint}")), "{error}");
    }
    assert!(read("0,2,0,0,1,1,1,1,1,1,1,1,1,0,0,0").unwrap_err().starts_with("line 1: value 2 is \"2\""));
    assert!(read(&csv(DOMINEERING, &random_games(DOMINEERING, "2x3", 1)[0])).unwrap_err().contains("--size"));
    assert!(read("a,b\n\n").unwrap_err().contains("no examples"));
    assert!(read(&"0".repeat(2 << 20)).unwrap_err().contains("longer than 1 MiB"));
}

#[test]
fn the_test_set_is_the_last_tenth_in_whole_games() {
    for encoding in Encoding::ALL {
        for count in [2, 7, 30, 31, 32] {
            let games = random_games(encoding, "4x5", count);
            let examples = games.concat();
            let split = Split::new(encoding, &examples).unwrap();
            assert_eq!([split.train, split.test].concat(), examples);
            let tails: Vec<usize> = (1..count).map(|first| games[first..].concat().len()).collect();
            let miss = |length: usize| (length * 10).abs_diff(examples.len());
            assert!(tails.contains(&split.test.len()));
            assert!(tails.iter().all(|&tail| miss(tail) >= miss(split.test.len())));
        }
        assert!(Split::new(encoding, &random_games(encoding, "4x5", 1)[0]).is_err());
    }
}

/// The move that leaves the greatest lead in material, if only one does.
fn greediest(encoding: Encoding, position: &Position, legal: &[Move]) -> Option<Move> {
    let lead = |mv: Move| {
        let next = after(encoding, position, mv);
        let material = |player| i64::from(encoding.game().material(&next, player));
        material(position.player) - material(position.player.opponent())
    };
    let best = legal.iter().map(|&mv| lead(mv)).max()?;
    let mut greediest = legal.iter().copied().filter(|&mv| lead(mv) == best);
    greediest.next().filter(|_| greediest.next().is_none())
}

#[test]
fn a_network_learns_a_greedy_teacher_in_both_games() {
    for (encoding, size) in [(DOMINEERING, Size::new(5, 5)), (Encoding::ChainReaction, Size::new(4, 4))] {
        let teacher = |position: &Position, legal: &[Move]| greediest(encoding, position, legal);
        let mut examples = games(encoding, size, 300, teacher).concat();
        examples
            .retain(|Example { position, .. }| teacher(position, &encoding.game().legal(position)).is_some());
        let split = Split::new(encoding, &examples).unwrap();
        let mut trainer = Trainer::new(split, "3x16r".parse().unwrap(), 6, 1, 2);
        assert_eq!(trainer.examples_per_epoch(), 4 * split.train.len());
        let epochs: Vec<_> = (0..6).map(|_| trainer.epoch(|_| true)).collect();
        let (best, network) = trainer.best().unwrap();
        assert!(epochs.iter().all(|epoch| epoch.test_loss >= best.test_loss));
        assert!(best.test_accuracy > 75.0 && best.random_accuracy < 45.0, "{best:?}");

        let is_played = |Example { position, chosen }: &&Example| {
            let legal = encoding.game().legal(position);
            let policy = Pass::default().policy(network, position, &legal);
            policy[legal.binary_search(chosen).unwrap()] == policy.iter().copied().fold(0.0, f32::max)
        };
        let played = 100.0 * split.test.iter().filter(is_played).count() as f64 / split.test.len() as f64;
        assert!((played - best.test_accuracy).abs() < 1.0, "{played} and {best:?}");
    }
}

#[test]
fn the_seed_alone_decides_the_model() {
    let examples = random_games(DOMINEERING, "4x4", 20).concat();
    let model = |seed, threads| {
        let split = Split::new(DOMINEERING, &examples).unwrap();
        let mut trainer = Trainer::new(split, "2x8".parse().unwrap(), 1, seed, threads);
        trainer.epoch(|_| true);
        trainer.best().unwrap().1.to_bytes()
    };
    assert!(model(1, 1) == model(1, 3));
    assert!(model(1, 1) != model(2, 1));
}

#[test]
fn a_wrong_model_file_is_refused_with_its_cause() {
    let bytes = Network::random(DOMINEERING, "2x8".parse().unwrap(), &mut Random::new(1)).to_bytes();
    let changed = |from: &str, to: &str| {
        let (at, mut bytes) =
            (bytes.windows(from.len()).position(|part| part == from.as_bytes()), bytes.clone());
        bytes[at.unwrap()..][..to.len()].copy_from_slice(to.as_bytes());
        bytes
    };
    let cases = [
        (bytes[..bytes.len() - 1].to_vec(), "not a complete safetensors file"),
        (Vec::new(), "not a complete safetensors file"),
        (changed("referee", "referer"), "lacks the entry \"referee\""),
        (changed(r#"format\":1"#, r#"format\":3"#), "it has format 3"),
        (changed("domineering", "tic-tac-toe"), "not tic-tac-toe"),
        (changed(r#"layers\":2"#, r#"layers\":3"#), "no tensor hidden.2.weight"),
        (changed(r#"layers\":2"#, r#"layers\":1"#), "\"hidden.1.bias\", which is not part of 1x8"),
        (changed(r#"layers\":2"#, r#"layers\":0"#), "1 to 64 layers"),
        (changed(r#"planes\":8"#, r#"planes\":9"#), "[8, 3, 3, 3], but 2x9 needs [9, 3, 3, 3]"),
        (changed("F32", "I32"), "save it as float32"),
        ([&bytes[..bytes.len() - 4], &f32::NAN.to_le_bytes()].concat(), "holds NaN"),
    ];
    for (bytes, complaint) in cases {
        let error = Network::from_bytes(&bytes).unwrap_err();
        assert!(error.contains(complaint), "{error}");
    }
}
