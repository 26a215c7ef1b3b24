//! Game solvers. This crate is internal to `referee`: its interface may change in any release.
//!
//! - [`strong::solve`] gives the value and remoteness of every reachable position.
//! - [`weak::solve`] gives only the value of one position and a best move, and reaches much further.
//! - [`domineering::Solver`] is the weak solver's specialist, for a bot to call move after move.
//! - [`move_value`], [`move_values`] and [`analyse`] pick the method themselves.
//!
//! ```
//! use referee_rules::games::CountToTen;
//! use referee_rules::{Game, Size};
//! use referee_solver::{Limits, Value, strong};
//!
//! let start = CountToTen.start(Size::new(1, 10));
//! let solution = strong::solve(&CountToTen, &start, &mut Limits::new(1 << 20))?;
//! assert_eq!((solution.root().value, solution.root().remoteness), (Value::Win, Some(7)));
//! # Ok::<(), referee_solver::Error>(())
//! ```

mod analysis;
mod cache;
mod costly;
pub mod domineering;
mod keys;
mod limits;
pub mod stored;
pub mod strong;
mod value;
pub mod weak;

pub use analysis::{Analysis, Mistake, analyse, move_value, move_values};
pub use limits::{Checkpoint, Error, Limits, Progress};
pub use value::{Score, Value};
