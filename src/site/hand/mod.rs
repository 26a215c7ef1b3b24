//! Games that a person plays in a browser. They go through the one game loop, to which a [`HandGame`] is the source of
//! the human seats' moves. The site keeps many in [`Games`], and `referee play --browser` has one on a [`LocalPage`].

mod game;
mod games;
mod local;
mod routes;
mod turn;

pub use game::HandGame;
#[cfg(test)]
pub use game::State;
pub use games::Games;
pub use local::LocalPage;
pub use routes::routes;

use std::time::Duration;

/// The games that may run at once: in all, and for one address, which a whole class may share.
pub const MAX_GAMES: usize = 48;
pub const MAX_GAMES_A_CLIENT: usize = 32;
/// A game expires if the person takes longer for one move, or once it has lasted longer.
pub const IDLE_TIME: Duration = Duration::from_secs(15 * 60);
pub const LONGEST_TIME: Duration = Duration::from_secs(2 * 60 * 60);
/// A game that no page has asked about for so long gives way to a new one, if there is no other room.
pub const ABANDONED_TIME: Duration = Duration::from_secs(60);
/// So many of the games that have ended can still be looked at.
pub const MAX_ENDED: usize = 100;

/// The page's elements. They are hidden unless the address ends in `#ID`.
pub const PAGE: &str = include_str!("page.html");
/// These two come after those of [`crate::view::page`].
pub const SCRIPT: &str = concat!(include_str!("picker.js"), include_str!("hand.js"));
pub const STYLE: &str = include_str!("hand.css");
