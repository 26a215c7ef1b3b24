//! What a confined program may open, and the environment that leads it to its toolchain.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use landlock::{ABI, Access, AccessFs, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated};
use landlock::{RulesetCreatedAttr, RulesetError, Scope};
use serde::{Deserialize, Serialize};

use super::LANDLOCK_SIGNALS;
use crate::process::Launch;
use crate::process::linux::machine::OWN_PROGRAM;

/// Not all of `/usr`, `/etc`, `/opt` or `/proc`: those also hold people's work, keys and command lines.
const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /nix/store /var/lib/ghc \
    /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/include /usr/share \
    /usr/local/bin /usr/local/lib /usr/local/libexec /usr/local/include /usr/local/share /usr/local/go \
    /etc/alternatives /etc/ld.so.cache /etc/localtime /etc/nsswitch.conf /etc/os-release /etc/passwd /etc/group \
    /etc/ssl/openssl.cnf /etc/crypto-policies /dev/random /dev/urandom /dev/zero \
    /proc/cpuinfo /proc/meminfo /proc/stat /proc/loadavg /proc/uptime /proc/sys/vm \
    /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage";
/// Folders in `/etc` whose names go on with a version.
const RUNTIME_SETTINGS: [&str; 2] = ["java", "python"];

/// A toolchain outside the system's folders: the variable that says where it is, where it is otherwise
/// in the home folder, and the parts of it that are needed (cargo's home also holds credentials).
const TOOLCHAINS: [(&str, Option<&str>, &[&str]); 10] = [
    ("RUSTUP_HOME", Some(".rustup"), &[""]),
    ("CARGO_HOME", Some(".cargo"), &["bin", "registry"]),
    ("PYENV_ROOT", Some(".pyenv"), &[""]),
    ("NVM_DIR", Some(".nvm"), &["versions"]),
    ("SDKMAN_DIR", Some(".sdkman"), &["candidates"]),
    ("GHCUP_INSTALL_BASE_PREFIX", Some(""), &[".ghcup", ".ghc", ".cabal/store"]),
    ("JAVA_HOME", None, &[""]),
    ("GOROOT", None, &[""]),
    ("VIRTUAL_ENV", None, &[""]),
    ("CONDA_PREFIX", None, &[""]),
];
const PASSED_ON: [&str; 3] = ["PATH", "RUSTUP_TOOLCHAIN", "PYENV_VERSION"];

/// The files that every confined program may read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct System {
    readable: Vec<PathBuf>,
    variables: Vec<(String, String)>,
}

impl System {
    pub fn find() -> Self {
        let mut paths: Vec<PathBuf> = SYSTEM.split_whitespace().map(PathBuf::from).collect();
        let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
        let is_for_runtime =
            |name: OsString| RUNTIME_SETTINGS.iter().any(|start| name.to_string_lossy().starts_with(start));
        paths.extend(settings.filter(|entry| is_for_runtime(entry.file_name())).map(|entry| entry.path()));

        let mut variables: Vec<_> =
            PASSED_ON.iter().filter_map(|&name| Some((name.to_owned(), env::var(name).ok()?))).collect();
        for (variable, in_home, parts) in TOOLCHAINS {
            let root =
                env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(in_home?)));
            if let Some(root) = root.filter(|root| root.is_absolute() && root.is_dir()) {
                paths.extend(parts.iter().map(|part| root.join(part)));
                variables.push((variable.into(), root.to_string_lossy().into()));
            }
        }
        let mut readable: Vec<_> = paths.iter().filter_map(|path| path.canonicalize().ok()).collect();
        readable.sort();
        readable.dedup();
        Self { readable, variables }
    }

    /// The readable folder in which `path` lies or would lie.
    pub fn folder_around(&self, path: &Path) -> Option<&PathBuf> {
        let real = std::path::absolute(path).ok()?.ancestors().find_map(|part| part.canonicalize().ok())?;
        self.readable.iter().find(|folder| real.starts_with(folder))
    }

    /// The variables that lead to the toolchains.
    pub fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn cargo_home(&self) -> Option<&Path> {
        self.variables().find(|&(name, _)| name == "CARGO_HOME").map(|(_, path)| Path::new(path))
    }

    /// What this `version` of Landlock cannot forbid, namespaces or `syscalls.rs` do.
    pub fn rules(
        &self,
        version: i32,
        launch: &Launch,
        also_readable: &[&Path],
        scratch: &Path,
    ) -> Result<RulesetCreated, RulesetError> {
        let abi = ABI::from(version);
        let (read, all) = (AccessFs::from_read(abi), AccessFs::from_all(abi));
        let git_dependencies = self.cargo_home().filter(|_| launch.is_build()).map(|home| home.join("git"));
        let listed =
            self.readable.iter().chain(&launch.readable).chain(&git_dependencies).map(PathBuf::as_path);
        let readable = listed.chain(also_readable.iter().copied()).chain([Path::new(OWN_PROGRAM)]);
        let writable = launch.writable.iter().map(PathBuf::as_path).chain([scratch, Path::new("/dev/null")]);

        let mut rules = Ruleset::default().handle_access(all)?;
        if version >= LANDLOCK_SIGNALS {
            rules = rules.scope(Scope::from_all(abi))?;
        }
        let mut rules = rules.create()?;
        for (path, access) in readable.map(|path| (path, read)).chain(writable.map(|path| (path, all))) {
            if let Ok(opened) = PathFd::new(path) {
                // For a plain file, the library leaves out the rights that only folders have.
                rules = rules.add_rule(PathBeneath::new(opened, access))?;
            }
        }
        Ok(rules)
    }
}

pub fn allow_reading(rules: RulesetCreated, folder: &fs::File) -> Result<RulesetCreated, RulesetError> {
    rules.add_rule(PathBeneath::new(folder, AccessFs::ReadFile | AccessFs::ReadDir))
}
