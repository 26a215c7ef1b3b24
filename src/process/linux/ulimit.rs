//! The limits that `ulimit` sets. The referee inherits them, and hands them on to every bot.

use std::fmt;

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit, setrlimit};
use nix::sys::signal::Signal;

/// One kind of limit, and how a program fails that meets it.
pub struct Ulimit {
    pub resource: Resource,
    /// Its flag, and what one unit of that flag stands for.
    pub flag: char,
    unit: u64,
    pub what: &'static str,
    /// With this much, a bot meets the referee's own limits first.
    ample: u64,
    pub signals: &'static [Signal],
    /// In lower case.
    pub words: &'static [&'static str],
}

const OUT_OF_MEMORY: &[&str] = &[
    "memory",
    "alloc",
    "reserve",
    "mmap",
    "map segment",
    "initialization of vm",
    "create thread",
    "new thread",
];
const FATAL: &[Signal] = &[Signal::SIGSEGV, Signal::SIGABRT, Signal::SIGTRAP, Signal::SIGILL];

pub const CPU_TIME: Ulimit = Ulimit {
    resource: Resource::RLIMIT_CPU,
    flag: 't',
    unit: 1,
    what: "seconds of CPU time for each process",
    ample: RLIM_INFINITY,
    signals: &[],
    words: &[],
};
const ADDRESS_SPACE: Ulimit = Ulimit {
    resource: Resource::RLIMIT_AS,
    flag: 'v',
    unit: 1024,
    what: "KiB of address space for each process",
    ample: 64 << 30,
    signals: FATAL,
    words: OUT_OF_MEMORY,
};
pub const TASKS: Ulimit = Ulimit {
    resource: Resource::RLIMIT_NPROC,
    flag: 'u',
    unit: 1,
    what: "processes and threads for this user",
    ample: 2048,
    signals: &[Signal::SIGABRT],
    words: &[
        "temporarily unavailable",
        "eagain",
        "new thread",
        "create thread",
        "native thread",
        "cannot fork",
    ],
};
pub const ALL: [Ulimit; 7] = [
    CPU_TIME,
    ADDRESS_SPACE,
    Ulimit {
        resource: Resource::RLIMIT_DATA,
        flag: 'd',
        what: "KiB of data for each process",
        ..ADDRESS_SPACE
    },
    TASKS,
    Ulimit {
        resource: Resource::RLIMIT_NOFILE,
        flag: 'n',
        unit: 1,
        what: "open files for each process",
        ample: 1024,
        signals: &[],
        words: &["too many open files", "emfile"],
    },
    Ulimit {
        resource: Resource::RLIMIT_FSIZE,
        flag: 'f',
        unit: 1024,
        what: "KiB for each file",
        ample: 1 << 30,
        signals: &[Signal::SIGXFSZ],
        words: &["file too large", "file size limit", "efbig"],
    },
    Ulimit {
        resource: Resource::RLIMIT_STACK,
        flag: 's',
        unit: 1024,
        what: "KiB of stack",
        ample: USUAL_STACK,
        signals: &[Signal::SIGSEGV],
        words: &["overflowed its stack"],
    },
];
/// No more than this is asked for, since every thread reserves as much.
const USUAL_STACK: u64 = 8 << 20;
/// Enough for hundreds of bots or many jobs. Some programs take long to close every possible descriptor.
const DESCRIPTORS: u64 = 16_384;

impl Ulimit {
    /// The limit in force. `None` is no limit.
    pub fn value(&self) -> Option<u64> {
        getrlimit(self.resource).ok().map(|(soft, _)| soft).filter(|&soft| soft != RLIM_INFINITY)
    }

    /// Whether a bot could meet it while it keeps to the referee's own limits.
    pub fn is_tight(&self) -> bool {
        self.value().is_some_and(|value| value < self.ample)
    }

    /// As `ulimit` shows it.
    pub fn shown(&self) -> Option<u64> {
        self.value().map(|value| value / self.unit)
    }
}

impl fmt::Display for Ulimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`ulimit -{}` allows {} {}", self.flag, self.shown().unwrap_or(u64::MAX), self.what)
    }
}

/// Raises each soft limit as far as its hard limit allows, and as far as is of any use.
pub fn raise_all() {
    for Ulimit { resource, .. } in ALL {
        let wanted = match resource {
            Resource::RLIMIT_STACK => USUAL_STACK,
            Resource::RLIMIT_NOFILE => DESCRIPTORS,
            _ => RLIM_INFINITY,
        };
        if let Ok((soft, hard)) = getrlimit(resource) {
            let _ = setrlimit(resource, soft.max(hard.min(wanted)), hard);
        }
    }
}

pub fn is_address_space_tight() -> bool {
    ADDRESS_SPACE.is_tight()
}
