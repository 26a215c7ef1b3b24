//! A job in Slurm's queue, through `sbatch`, `squeue` and `scancel`.

use std::fmt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::error::{Context, Error, Result};
use crate::text;

/// The starts of variables that would hide our job, spare it, send its messages elsewhere or block `sbatch`.
const HARMFUL_VARIABLES: [&str; 4] = ["SQUEUE_", "SCANCEL_", "SBATCH_ERROR=", "SBATCH_WAIT="];

pub struct Job {
    id: u64,
    /// Each cluster numbers its own jobs. `None` is the local one.
    cluster: Option<String>,
}

impl Job {
    pub fn submit(options: &[String]) -> Result<Self> {
        let answer = run(Command::new("sbatch").arg("--parsable").args(options))?;
        // A site's wrapper may print a banner around the line.
        answer.lines().rev().find_map(Self::parse).ok_or_else(|| {
            Error::System(format!(
                "sbatch printed no job id, so use squeue to check whether a job is running. It printed: {}",
                text::shortened(answer.trim(), 600)
            ))
        })
    }

    /// `ID` or `ID;CLUSTER`.
    fn parse(line: &str) -> Option<Self> {
        let mut parts = line.trim().splitn(2, ';');
        let id = parts.next()?.parse().ok()?;
        Some(Self { id, cluster: parts.next().filter(|name| !name.is_empty()).map(String::from) })
    }

    pub fn has_left_queue(&self) -> bool {
        let id = self.id.to_string();
        match run(self.command("squeue").args(["--noheader", "--format=%i", &format!("--jobs={id}")])) {
            // A task is `ID_INDEX`. Other lines are banners, or name the cluster.
            Ok(tasks) => !tasks.lines().any(|line| line.trim().split('_').next() == Some(&id)),
            // A controller that does not answer may be back soon. One that has forgotten the job says so.
            Err(error) => error.to_string().contains("Invalid job id"),
        }
    }

    pub fn cancel(&self) -> Result<()> {
        run(self.command("scancel").arg(self.id.to_string())).map(drop)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(self.cluster.iter().map(|name| format!("--clusters={name}")));
        command
    }
}

impl fmt::Display for Job {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.cluster {
            Some(name) => write!(formatter, "job {} on cluster {}", self.id, text::plain(name)),
            None => write!(formatter, "job {}", self.id),
        }
    }
}

/// Gives the command's stdout. It is out of the reach of Ctrl-C, so that no job is submitted unknown to us.
fn run(command: &mut Command) -> Result<String> {
    for (name, _) in std::env::vars_os() {
        let assignment = format!("{}=", name.display());
        if HARMFUL_VARIABLES.iter().any(|start| assignment.starts_with(start)) {
            command.env_remove(name);
        }
    }
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).process_group(0).output();
    let output = output.context(format_args!("cannot run {program}"))?;
    if !output.status.success() {
        return Err(Error::input(format!(
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
