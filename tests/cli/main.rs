//! Tests through the real binary, with real child processes: a module for each topic.
#![allow(dead_code)]

mod browser;
mod check;
mod clock;
mod cluster;
mod ladder;
mod learn;
mod logs;
mod machine;
mod play;
mod protocol;
mod replay_page;
mod results;
mod runs;
mod sandbox;
mod solve;
mod suites;
mod support;
mod talking;
