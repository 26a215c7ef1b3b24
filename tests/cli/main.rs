//! Tests through the real binary, with real child processes: a module for each topic.

mod browser;
mod building;
mod check;
mod clock;
mod cluster;
mod debugging;
mod hoarding;
mod inherited;
mod ladder;
mod languages;
mod learn;
mod logs;
mod machine;
mod manual;
mod play;
mod protocol;
mod replay_page;
mod results;
mod runs;
mod runtimes;
mod sandbox;
mod site;
mod solve;
mod suites;
mod support;
mod talking;
