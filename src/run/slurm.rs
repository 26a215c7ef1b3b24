//! `--slurm`: a run as a job array. Slurm does the scheduling; we submit, gather and submit again.
//!
//! Each task is the same command with `--shard`, and has a log of its own in a folder beside the run's log,
//! which the nodes must share. A task that has played all of its part leaves a `.done` file there.

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::Args;

use super::{Plan, Run, Sink, own_command};
use crate::arena::Slot;
use crate::error::{Context, Error, Result, Unfit};
use crate::log::Reader;
use crate::{interrupt, text};

/// Submissions in a row that may bring no game.
const FRUITLESS_TRIES: u32 = 3;
const GATHERING_INTERVAL: Duration = Duration::from_millis(500);
/// Slurm's controller should not be asked often.
const ASKING_INTERVAL: Duration = Duration::from_secs(5);
/// The most that is read from a shard's log at once, which is more than the longest line.
const GATHERED_BYTES: u64 = 128 << 20;

#[derive(Args, Clone, Debug, Default)]
pub struct ClusterFlags {
    /// Submit the run to Slurm as an array of N shards, and gather their games in the log
    #[arg(long, value_name = "N", conflicts_with_all = ["shard", "no_log"], value_parser = clap::value_parser!(u16).range(1..))]
    pub slurm: Option<u16>,

    /// Pass an option on to sbatch, as in --sbatch=--time=30
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,

    /// Makes this a task of a submitted run, which leaves this file when it has played its part.
    #[arg(long, hide = true, overrides_with_all = ["slurm", "sbatch"])]
    internal_done: Option<PathBuf>,
}

impl ClusterFlags {
    pub(super) fn check(&self, plan: Plan) -> Result<()> {
        match self.slurm {
            Some(_) if plan.games.is_none() => Err(Error::input("with --slurm, an SPRT needs --games")),
            Some(_) if which::which("sbatch").is_err() => {
                Err(Error::input("--slurm needs sbatch on the PATH"))
            }
            _ => Ok(()),
        }
    }

    /// Whether this process is a task of a submitted run. What stops the run is for the submitter to say.
    pub fn is_task(&self) -> bool {
        self.internal_done.is_some()
    }
}

/// In a task: tells the submitter that the part is played, and which bots could not play.
pub(super) fn sign_off(run: &Run, stopped_by: Option<&Unfit>) -> Result<()> {
    let Some(path) = &run.flags.cluster.internal_done else { return Ok(()) };
    let failed: Vec<Unfit> = run.failed().into_iter().chain(stopped_by.cloned()).collect();
    fs::write(path, serde_json::json!(failed).to_string())
        .system(format_args!("cannot write {}", path.display()))
}

/// Has the games that are not `known` played on the cluster.
pub(super) fn submit(run: &Run, known: HashSet<Slot>, sink: &mut Sink) -> Result<()> {
    let (Some(shards), Some(log)) = (run.flags.cluster.slurm, run.flags.log.path()) else { return Ok(()) };
    let name = format!("{}.shards-{}-{}", log.display(), &run.schedule.run[..8], run.schedule.seed);
    let folder = std::path::absolute(name).context("cannot find the current folder")?;
    fs::create_dir_all(&folder).context(format_args!("cannot make {}", folder.display()))?;
    let mut cluster = Cluster { run, folder, known, gathered: vec![0; shards.into()], wants_more: true };
    cluster.play(sink)?;
    fs::remove_dir_all(&cluster.folder).system(format_args!("cannot remove {}", cluster.folder.display()))
}

struct Cluster<'a> {
    run: &'a Run<'a>,
    folder: PathBuf,
    known: HashSet<Slot>,
    /// How many bytes of each shard's log have been read.
    gathered: Vec<u64>,
    wants_more: bool,
}

impl Cluster<'_> {
    fn file(&self, shard: u64, extension: &str) -> PathBuf {
        self.folder.join(format!("{shard}.{extension}"))
    }

    fn shards(&self) -> u64 {
        self.gathered.len() as u64
    }

    fn play(&mut self, sink: &mut Sink) -> Result<()> {
        // A submitter that was killed has left games here.
        self.gather(sink)?;
        let mut fruitless = 0;
        loop {
            let schedule = &self.run.schedule;
            let missing =
                schedule.slots().filter(|slot| !self.known.contains(slot) && self.run.is_playable(*slot));
            let shards: BTreeSet<u64> = missing.map(|slot| schedule.part(slot, self.shards())).collect();
            let Some(&first) = shards.first().filter(|_| self.wants_more) else { return Ok(()) };
            if fruitless == FRUITLESS_TRIES {
                let output = self.file(first, "out");
                let words = text::read_file(&output)
                    .unwrap_or_else(|_| "nothing. Do the nodes share this folder?".into());
                let words = text::excerpt(words.trim().as_bytes(), 2000);
                return Err(Error::System(format!(
                    "shard {first} failed {fruitless} times. {} says: {words}",
                    output.display()
                )));
            }
            let (before, job) = (self.known.len(), self.sbatch(&shards)?);
            sink.progress
                .note(&format!("Submitted {} as job {job}.", text::count(shards.len() as u64, "shard")));
            let followed = self.follow(&job, &shards, sink);
            if followed.is_err() || !self.wants_more {
                let _ = slurm("scancel", &[job]);
            }
            self.gather(sink).and(followed)?;
            fruitless = if self.known.len() > before { 0 } else { fruitless + 1 };
        }
    }

    /// Gives the job's id.
    fn sbatch(&self, shards: &BTreeSet<u64>) -> Result<String> {
        let cannot = format!("cannot write to {}", self.folder.display());
        let flags = format!(
            r#" --quiet --seed {} --shard "$SLURM_ARRAY_TASK_ID/{}" --log "$to.jsonl" --internal-done "$to.done""#,
            self.run.schedule.seed,
            self.shards()
        );
        let command = own_command(Some(&std::env::current_exe().system("cannot find this program")?), &flags);
        let folder = text::shell_line(&[self.folder.to_string_lossy()]);
        let script =
            format!("#!/bin/sh\nto={folder}/$SLURM_ARRAY_TASK_ID\nexec {command} >\"$to.out\" 2>&1\n");
        let path = self.folder.join("task.sh");
        fs::write(&path, script).system(&cannot)?;
        for &shard in shards {
            let _ = fs::remove_file(self.file(shard, "done"));
        }
        let array = shards.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        let mut options =
            ["--parsable", "--job-name=referee", "--output=/dev/null"].map(String::from).to_vec();
        options.extend(self.run.flags.jobs.map(|jobs| format!("--cpus-per-task={jobs}")));
        options.extend(self.run.flags.cluster.sbatch.iter().cloned());
        options.extend([format!("--array={array}"), path.to_string_lossy().into()]);
        let answer = slurm("sbatch", &options).map_err(Error::Input)?;
        // The cluster's name may follow.
        Ok(answer.split(';').next().unwrap_or_default().trim().into())
    }

    /// Gathers games until every shard has signed off or the job has left the queue.
    fn follow(&mut self, job: &str, shards: &BTreeSet<u64>, sink: &mut Sink) -> Result<()> {
        let mut asked = Instant::now();
        while self.wants_more {
            std::thread::sleep(GATHERING_INTERVAL);
            interrupt::check()?;
            let mut is_over = true;
            for &shard in shards {
                let failed = fs::read(self.file(shard, "done")).ok();
                match failed.and_then(|bytes| serde_json::from_slice::<Vec<Unfit>>(&bytes).ok()) {
                    Some(failed) => failed.into_iter().try_for_each(|unfit| self.run.fail(unfit))?,
                    None => is_over = false,
                }
            }
            self.gather(sink)?;
            if !is_over && asked.elapsed() > ASKING_INTERVAL {
                asked = Instant::now();
                // A controller that does not answer may be back soon. One that has forgotten the job says so.
                is_over = match slurm(
                    "squeue",
                    &["--noheader".into(), "--format=%i".into(), format!("--jobs={job}")],
                ) {
                    Ok(tasks) => tasks.trim().is_empty(),
                    Err(why) => why.contains("Invalid job id"),
                };
            }
            if is_over {
                break;
            }
        }
        Ok(())
    }

    /// Moves the whole lines that the shards' logs have gained to the run's log.
    fn gather(&mut self, sink: &mut Sink) -> Result<()> {
        for shard in 1..=self.shards() {
            let (path, at) = (self.file(shard, "jsonl"), (shard - 1) as usize);
            loop {
                let lines = whole_lines(&path, self.gathered[at])
                    .system(format_args!("cannot read {}", path.display()))?;
                if lines.is_empty() {
                    break;
                }
                self.gathered[at] += lines.len() as u64;
                let log = path.to_string_lossy();
                let games = Reader::new(&log, Cursor::new(lines)).silently();
                self.run.read_games(&log, games, &mut self.known, |record| {
                    self.wants_more &= sink.add(record)?.is_continue();
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}

fn whole_lines(path: &Path, from: u64) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if path.exists() {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(from))?;
        file.take(GATHERED_BYTES).read_to_end(&mut bytes)?;
    }
    bytes.truncate(memchr::memrchr(b'\n', &bytes).map_or(0, |last| last + 1));
    Ok(bytes)
}

/// Runs one of Slurm's commands, out of the reach of Ctrl-C, so that no job is submitted unknown to us.
fn slurm(program: &str, arguments: &[String]) -> Result<String, String> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).process_group(0).output();
    match output.map_err(|error| format!("cannot run {program}: {error}"))? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        output => Err(format!("{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim())),
    }
}
