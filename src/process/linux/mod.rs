//! Everything that depends on Linux. Another system needs its own version of this module, and no more.

#[cfg(not(target_os = "linux"))]
compile_error!("referee runs on Linux only");

pub mod clock;
pub mod fork_server;
pub mod machine;
pub mod memory;
pub mod pauses;
mod procfs;
pub mod sandbox;
pub mod shortage;
pub mod supervisor;
mod sys;
pub mod threads;
pub mod tree;
pub mod ulimit;

/// Whether `REFEREE_WITHOUT`, a list such as `perf,namespaces`, tells us to do without a kernel feature.
fn is_ruled_out(feature: &str) -> bool {
    std::env::var("REFEREE_WITHOUT").is_ok_and(|list| list.split(',').any(|item| item.trim() == feature))
}
