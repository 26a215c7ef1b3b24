//! The clock that the referee counts. You should not need to change this file.

use std::ffi::{c_int, c_long};

/// The C library's `rusage`. Each time is seconds and microseconds.
#[derive(Default)]
#[repr(C)]
struct Usage {
    user: [c_long; 2],
    system: [c_long; 2],
    counters: [c_long; 14],
}

const THIS_PROCESS: c_int = 0;
const ITS_CHILDREN: c_int = -1;

/// The CPU time of all threads, and of the child processes that have been waited for.
pub fn cpu_ms() -> f64 {
    usage_ms(THIS_PROCESS) + usage_ms(ITS_CHILDREN)
}

fn usage_ms(who: c_int) -> f64 {
    extern "C" {
        fn getrusage(who: c_int, usage: *mut Usage) -> c_int;
    }
    let mut usage = Usage::default();
    // SAFETY: getrusage writes one `rusage`, and `Usage` has its layout.
    unsafe { getrusage(who, &mut usage) };
    (usage.user[0] + usage.system[0]) as f64 * 1e3 + (usage.user[1] + usage.system[1]) as f64 / 1e3
}
