//! The one way to replace a file, and the one way to lock one.

mod lock;
mod replace;

pub use lock::LockFile;
pub use replace::Replacement;
