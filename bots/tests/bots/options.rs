use referee_bots::{BUILT_INS, configure};
use referee_rules::games::{Domineering, TicTacToe};
use referee_rules::{Game, Size};

use crate::{ask, bot, start_of};

#[test]
fn mistakes_are_explained() {
    for (text, expected) in [
        ("nobody", "there is no built-in bot @nobody; there are @random, @grandpa,"),
        ("random:depth=1", "@random takes no options"),
        ("ucb:depth=1", "@ucb has no option \"depth\"; it takes playouts, c"),
        ("mcts:100", "@mcts has no option \"100\"; it takes playouts"),
        ("mcts:playouts", "@mcts: write playouts=N with N from 1 to 1000000000, not \"\""),
        ("flat-mc:playouts=0", "from 1 to 1000000000, not \"0\""),
        ("minimax:depth=-1", "from 1 to 64, not \"-1\""),
        ("champion:nodes=1e3", "not \"1e3\""),
        ("ucb:c=NaN", "from 0 to 100, not \"NaN\""),
        ("ucb:c=1,C=2", "@ucb is given c twice"),
    ] {
        let error = configure(text).err().unwrap_or_else(|| panic!("{text} is accepted"));
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn options_set_the_work() {
    // Twelve moves.
    let position = Domineering.start(Size::new(4, 4));
    for (text, field, expected) in [
        ("flat-mc", "nodes", 1200),
        ("ucb", "nodes", 1200),
        ("UCB: Playouts = 7, c=0.3,", "nodes", 84),
        ("mcts:playouts=30", "nodes", 30),
        ("minimax", "depth", 3),
        ("minimax:depth=1", "nodes", 12),
    ] {
        let (_, info) = ask(&mut *bot(text, &Domineering, &position), &Domineering, &position, 1);
        assert_eq!(info[field], expected, "{text}");
    }
}

#[test]
fn specialists_decline_other_games() {
    let start = start_of(&TicTacToe, &TicTacToe.start(Size::new(3, 3)));
    let declining =
        BUILT_INS.iter().map(|bot| bot.name).filter(|name| configure(name).unwrap()(&start).is_err());
    assert_eq!(declining.collect::<Vec<_>>(), ["sister", "champion", "net"]);
}
