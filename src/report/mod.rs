//! What `report` makes of logs, beside the standings.

mod selection;
mod sparse_csv;
mod tables;
mod versions;

pub use selection::Selection;
pub use tables::Tables;
pub use versions::Versions;
