//! Tests through the real binary, with real child processes: a module for each topic.
#![allow(dead_code)]

mod browser;
mod play;
mod replay_page;
mod solve;
mod suites;
mod support;
