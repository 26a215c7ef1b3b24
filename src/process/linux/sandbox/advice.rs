//! What to tell someone whose program the sandbox has got in the way of.

use nix::unistd::Uid;

use super::{LANDLOCK_RENAMES, Sandbox};

pub const NO_LANDLOCK: &str = "it needs Landlock, which is in Linux 5.13 and later. Where that is switched off, add \
    `landlock` to the kernel's `lsm=` boot option; in a container, allow the landlock system calls";
pub const ALLOW_NAMESPACES: &str = "To allow user namespaces, run as root `sysctl \
    kernel.apparmor_restrict_unprivileged_userns=0` on Ubuntu, or `sysctl user.max_user_namespaces=10000` elsewhere. \
    Neither helps inside a container";

const NO_RENAMES: &str = "This kernel's Landlock forbids moving a file to another folder, so Rust libraries do not \
    build. Linux 5.19 allows it; on Ubuntu 22.04, install linux-generic-hwe-22.04";
const NO_SEMAPHORES: &str = "Without user namespaces there is no private /dev/shm, so Python's `multiprocessing` has \
    no locks or pools, and only a bot's first process can read /proc/self";
const NO_SHARED_MEMORY: &str =
    "This container does not let the referee count shared anonymous mappings, so they are denied";
const BOTS_RUN_AS_ROOT: &str = "Bots cannot become other users here, and the kernel never limits the number of \
    root's processes. For a competition, run the referee as an ordinary user";
const CARGO_SECRETS: &str = "Without user namespaces, a build cannot read a cargo configuration that holds a secret. \
    Move tokens to cargo's credentials.toml, and passwords and [env] out of the file";
const NO_NETWORK: &str = "A build has no network, so run `cargo fetch` in the bot's folder first";
const RULES: &str = "A sandboxed program can read only its own files, write only under $TMPDIR, and open no socket. \
    Make a bot of several files a folder with a bot.toml, and keep what it writes in $TMPDIR";

/// How the errors that the sandbox causes are spelt by the usual runtimes, in lower case.
const DENIALS: [&str; 9] = [
    "permission denied",
    "permissiondenied",
    "accessdenied",
    "not permitted",
    "read-only file system",
    "function not implemented",
    "eacces",
    "eperm",
    "erofs",
];

impl Sandbox {
    /// The ways in which this machine's sandbox is weaker or stricter than another's.
    pub fn shortcomings(&self) -> Vec<String> {
        let features = self.features;
        let all = [
            (features.landlock < LANDLOCK_RENAMES).then(|| NO_RENAMES.into()),
            (!features.namespaces).then(|| format!("{NO_SEMAPHORES}. {ALLOW_NAMESPACES}")),
            (!features.gate).then(|| NO_SHARED_MEMORY.into()),
            (Uid::current().is_root() && !features.own_user).then(|| BOTS_RUN_AS_ROOT.into()),
        ];
        all.into_iter().flatten().collect()
    }

    /// Sentences for a program that failed with this output, if the sandbox is likely to be why.
    pub fn explain(&self, output: &str) -> Option<String> {
        let (output, features) = (output.to_lowercase(), self.features);
        let says = |words: &[&str]| words.iter().any(|word| output.contains(word));
        let cause = if features.landlock < LANDLOCK_RENAMES && says(&["cross-device link", "exdev"]) {
            NO_RENAMES.into()
        } else if says(&["offline mode", "--offline"]) {
            NO_NETWORK.into()
        } else if !features.namespaces && says(&["uv_os_get_passwd", "getpwuid"]) {
            format!("Without namespaces, a bot's user has no name. {ALLOW_NAMESPACES}")
        } else if !says(&DENIALS) {
            return None;
        } else if !features.namespaces && says(&["cargo configuration"]) {
            CARGO_SECRETS.into()
        } else if !features.namespaces && says(&["semlock", "/dev/shm", "/proc/"]) {
            format!("{NO_SEMAPHORES}. {ALLOW_NAMESPACES}")
        } else if !features.gate && says(&["mmap"]) {
            NO_SHARED_MEMORY.into()
        } else {
            RULES.into()
        };
        Some(format!("The sandbox is the likely cause. {cause}."))
    }
}
