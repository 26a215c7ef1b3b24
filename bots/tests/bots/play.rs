//! Whole games.

use referee_bots::configure;
use referee_protocol::Random;
use referee_rules::games::{self, ChainReaction, Domineering};
use referee_rules::{Game, Move, Size};
use serde_json::Value;

use crate::{after, ask, bot, random_game, start_of};

const GENERIC: [&str; 4] = ["flat-mc:playouts=1", "ucb:playouts=2", "mcts:playouts=60", "minimax:depth=2"];

/// Up to 60 plies of a bot against a copy of itself.
fn self_play(text: &str, game: &dyn Game, size: Size, seed: u64) -> Vec<(Move, Value)> {
    let (mut position, mut random, mut plies) = (game.start(size), Random::new(seed), Vec::new());
    let mut bots = [bot(text, game, &position), bot(text, game, &position)];
    while game.outcome(&position).is_none() && plies.len() < 60 {
        let (chosen, info) = ask(&mut *bots[position.player.index()], game, &position, random.next_u64());
        position = after(game, &position, chosen);
        plies.push((chosen, info));
    }
    plies
}

#[test]
fn fixed_work_depends_on_the_seeds_alone_and_is_reported() {
    for &game in games::ALL {
        let is_main = game.default_opening_plies() > 0;
        for text in GENERIC.into_iter().chain(is_main.then_some("champion:nodes=1500")) {
            let size = game.sizes().default;
            let plies = self_play(text, game, size, 1);
            assert_eq!(plies, self_play(text, game, size, 1), "{text} in {game:?}");
            assert!(
                (2..9).any(|seed| plies != self_play(text, game, size, seed)) || !is_main,
                "{text} in {game:?}"
            );
            for (_, info) in plies {
                assert!(
                    ["depth", "nodes", "score"].iter().all(|&key| info[key].is_number()),
                    "{text}: {info}"
                );
            }
        }
    }
}

/// The turns that these tests send have a budget of 0 ms.
#[test]
fn without_time_or_memory_there_is_still_a_legal_move_on_any_board() {
    let mut random = Random::new(9);
    for game in [&ChainReaction as &dyn Game, &Domineering] {
        for size in [Size::new(2, 2), Size::new(32, 2), Size::new(13, 14), Size::new(32, 32)] {
            let positions = random_game(game, size, &mut random);
            let mut start = start_of(game, &positions[0]);
            start.memory_bytes = Some(1);
            for text in ["mcts", "champion", "mcts:playouts=1", "champion:nodes=1", "champion:nodes=3000"] {
                let mut player = configure(text).unwrap()(&start).unwrap();
                for position in positions.iter().rev().step_by(positions.len().div_ceil(8)) {
                    let (chosen, _) = ask(&mut *player, game, position, 0);
                    assert!(game.legal(position).contains(&chosen));
                }
            }
        }
    }
}

#[test]
fn mcts_keeps_its_tree() {
    let plies = self_play("mcts:playouts=3000", &ChainReaction, Size::new(3, 4), 1);
    let kept: Vec<u64> = plies.iter().map(|(_, info)| info["kept"].as_u64().unwrap()).collect();
    assert_eq!(kept[..2], [0, 0]);
    assert!(kept[2..8].iter().all(|&playouts| playouts > 0), "{kept:?}");
}
