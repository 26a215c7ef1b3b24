//! The competition site. A [`Competition`] turns a folder of bots into games, and games into a
//! [`Snapshot`](snapshot::Snapshot), from which every public page is made. The server answers with those
//! pages, and an [`Export`] writes them as files.

pub mod competition;
mod export;
mod filter;
pub mod hand;
pub mod http;
pub mod pages;
mod route;
pub mod server;
pub mod snapshot;
mod summary;

pub use competition::{Competition, Served};
pub use export::Export;
