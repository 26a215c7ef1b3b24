//! The users and kernels that a test of the clock or the sandbox runs as, and a look at processes.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, Uid};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::{Lab, REFEREE, Ran};

/// A lab with the misbehaving bots in it.
pub fn lab_with_bots() -> Lab {
    ["base", "talker", "burner", "hoarder", "intruder"]
        .iter()
        .fold(Lab::new(), |lab, bot| lab.bring(&format!("tests/bots/{bot}.py")))
}

#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    /// Under root: the ordinary user to become.
    pub user: Option<u32>,
    /// The kernel features to do without.
    pub without: &'static str,
}

impl Conditions {
    /// With and without these features, and under root also as an ordinary user.
    pub fn all(features: &'static str) -> Vec<Self> {
        Self::each(&["", features])
    }

    /// Without each of these lists of features, and under root also as an ordinary user.
    pub fn each(lists: &[&'static str]) -> Vec<Self> {
        let users = [None].into_iter().chain(Uid::effective().is_root().then_some(Some(65534)));
        users.flat_map(|user| lists.iter().map(move |without| Self { user, without })).collect()
    }

    pub fn command(self, lab: &Lab, arguments: &str) -> Command {
        let mut command = self.program(lab, if self.user.is_some() { "./referee" } else { REFEREE });
        command.args(shlex::split(arguments).unwrap());
        command
    }

    /// For another user, `./referee` is the binary under test.
    pub fn program(self, lab: &Lab, program: &str) -> Command {
        let mut command = lab.program(program);
        command.env("REFEREE_WITHOUT", self.without);
        if let Some(user) = self.user {
            if !lab.path("referee").exists() {
                // Another process copies it: a descriptor of ours could leak into a child, and block its exec.
                Ran::of(lab.program("cp").args([REFEREE, "."])).exits(0);
            }
            let open =
                |path: std::path::PathBuf| fs::set_permissions(path, Permissions::from_mode(0o777)).unwrap();
            open(lab.path(""));
            Some(lab.path("intruder.py")).into_iter().filter(|bot| bot.exists()).for_each(open);
            command.uid(user).gid(user).env("PATH", "/usr/bin:/bin").env("HOME", lab.path(""));
        }
        command
    }

    pub fn run(self, lab: &Lab, arguments: &str) -> Ran {
        Ran::of(&mut self.command(lab, arguments))
    }
}

/// Makes these system calls fail with `errno`, in this thread and in the processes that it starts.
pub fn deny_calls(calls: &[i64], errno: i32) {
    let calls = calls.iter().map(|&call| (call, Vec::new())).collect();
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter =
        SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(errno as u32), architecture);
    seccompiler::apply_filter(&BpfProgram::try_from(filter.unwrap()).unwrap()).unwrap();
}

/// A command in the background, which is killed if the test fails.
pub struct Started(Option<Child>, pub Pid);

impl Started {
    pub fn new(command: &mut Command) -> Self {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let pid = Pid::from_raw(child.id() as i32);
        Self(Some(child), pid)
    }

    pub fn signal(&self, signal: Signal) {
        kill(self.1, signal).unwrap();
    }

    pub fn wait(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    /// The most memory that it has held so far, in KiB. `None` once it has ended.
    pub fn peak_memory(&self) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.1)).ok()?;
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok())
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// The living processes that have these two arguments, one after the other.
pub fn processes_with(first: &str, second: &str) -> Vec<i32> {
    let ids =
        fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let wanted = format!("\0{first}\0{second}\0");
    ids.filter(|id| {
        fs::read_to_string(format!("/proc/{id}/cmdline")).is_ok_and(|line| line.contains(&wanted))
    })
    .collect()
}
