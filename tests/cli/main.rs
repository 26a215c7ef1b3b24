//! Tests through the real binary, with real child processes: a module for each topic.
#![allow(dead_code)]

mod browser;
mod play;
mod replay_page;
mod clock;
mod cluster;
mod logs;
mod machine;
mod play;
mod protocol;
mod results;
mod runs;
mod sandbox;
mod solve;
mod suites;
mod support;
mod talking;
