//! The games, a file each.

use crate::Game;

macro_rules! register {
    ($($module:ident::$game:ident,)*) => {
        $(pub mod $module;)*
        $(pub use $module::$game;)*

        /// Every game. The first is the default.
        pub static ALL: &[&dyn Game] = &[$(&$game),*];
    };
}

register! {
    chain_reaction::ChainReaction,
    domineering::Domineering,
    count_to_ten::CountToTen,
    tic_tac_toe::TicTacToe,
    dodgem::Dodgem,
}

/// The game of this name, however it is capitalised or joined: `Chain Reaction` will do.
pub fn by_name(name: &str) -> Result<&'static dyn Game, String> {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"-_ ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    ALL.iter().copied().find(|game| letters(game.name()).eq(letters(name))).ok_or_else(|| {
        let known: Vec<_> = ALL.iter().map(|game| game.name()).collect();
        format!("there is no game {name:?}; the games are {}", known.join(", "))
    })
}
