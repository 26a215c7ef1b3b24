//! `--slurm`: a run as a job array. Slurm does the scheduling; we submit, gather and submit again.
//!
//! Each task is the same command with `--shard`, and has a log of its own in a folder beside the run's log,
//! which the nodes must share. A task that has played all of its part leaves a `.done` file there.

mod job;

use std::collections::{BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;

use self::job::Job;
use super::{Plan, Run, Sink, own_command};
use crate::arena::Slot;
use crate::error::{Context, Error, Result, Unfit};
use crate::log::Reader;
use crate::output::note;
use crate::{interrupt, text};

/// Submissions in a row that may bring no game.
const FRUITLESS_TRIES: u32 = 3;
const GATHERING_INTERVAL: Duration = Duration::from_millis(500);
/// Slurm's controller should not be asked often.
const ASKING_INTERVAL: Duration = Duration::from_secs(5);
/// NFS may go on denying for 60 seconds that a new file exists.
const FILE_DELAY_SECONDS: u64 = 65;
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

    /// Lets tests shorten the wait for late files, in seconds.
    #[arg(long, hide = true, default_value_t = FILE_DELAY_SECONDS)]
    internal_file_delay: u64,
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
    // A task that is still ending can keep the folder busy, which must not cost the result.
    if let Err(error) = fs::remove_dir_all(&cluster.folder) {
        note!("warning: cannot remove {}: {error}", text::plain(&cluster.folder.to_string_lossy()));
    }
    Ok(())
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
        let mut shards = self.unfinished_shards();
        while !shards.is_empty() {
            let before = self.known.len();
            let job = self.sbatch(&shards)?;
            sink.progress.note(&format!("Submitted {} as {job}.", text::count(shards.len() as u64, "shard")));
            let followed = self.follow(&job, &shards, sink);
            if (followed.is_err() || !self.wants_more)
                && let Err(error) = job.cancel()
            {
                sink.progress.note(&text::plain(&format!("warning: {job} may still be running: {error}")));
            }
            self.gather(sink).and(followed)?;
            shards = self.wait_for_late_files(&shards, sink)?;
            let Some(&first) = shards.first() else { break };
            fruitless = if self.known.len() > before { 0 } else { fruitless + 1 };
            let output = self.output(first);
            let why = match output.trim() {
                "" => format!("It printed nothing. Do the nodes share {}?", self.folder.display()),
                output => format!("It printed:\n{}", text::shortened(output, 2000)),
            };
            if fruitless == FRUITLESS_TRIES {
                return Err(Error::System(format!("shard {first} failed {fruitless} times. {why}")));
            }
            sink.progress.note(&text::plain_lines(&format!("Shard {first} left games unplayed. {why}"), ""));
        }
        Ok(())
    }

    /// The shards that have games which the run still needs.
    fn unfinished_shards(&self) -> BTreeSet<u64> {
        if !self.wants_more {
            return BTreeSet::new();
        }
        let schedule = &self.run.schedule;
        let missing =
            schedule.slots().filter(|slot| !self.known.contains(slot) && self.run.is_playable(*slot));
        missing.map(|slot| schedule.part(slot, self.shards())).collect()
    }

    /// What a shard's task printed, and then what Slurm said about it, such as why it killed it.
    fn output(&self, shard: u64) -> String {
        ["out", "slurm"]
            .map(|extension| text::read_file(&self.file(shard, extension)).unwrap_or_default())
            .concat()
    }

    fn sbatch(&self, shards: &BTreeSet<u64>) -> Result<Job> {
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
            let _ = ["done", "out", "slurm"].map(|extension| fs::remove_file(self.file(shard, extension)));
        }
        let array = shards.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        // In Slurm's file names, %a is the task's number, and a backslash switches that off.
        let output = match self.folder.to_string_lossy() {
            folder if folder.contains('\\') => "/dev/null".into(),
            folder => format!("{}/%a.slurm", folder.replace('%', "%%")),
        };
        let mut options = vec!["--job-name=referee".into(), format!("--output={output}")];
        options.extend(self.run.flags.jobs.map(|jobs| format!("--cpus-per-task={jobs}")));
        options.extend(self.run.flags.cluster.sbatch.iter().cloned());
        options.extend([format!("--array={array}"), path.to_string_lossy().into()]);
        Job::submit(&options)
    }

    /// Gathers games until every shard has signed off or the job has left the queue.
    fn follow(&mut self, job: &Job, shards: &BTreeSet<u64>, sink: &mut Sink) -> Result<()> {
        let mut asked = Instant::now();
        while self.wants_more && !self.poll(shards, sink)? {
            if asked.elapsed() > ASKING_INTERVAL {
                if job.has_left_queue() {
                    // A shard may have signed off since the last poll.
                    return self.poll(shards, sink).map(drop);
                }
                asked = Instant::now();
            }
        }
        Ok(())
    }

    /// Gives the shards that are unfinished for good. Of one that has printed no error, files may be on their way.
    fn wait_for_late_files(&mut self, shards: &BTreeSet<u64>, sink: &mut Sink) -> Result<BTreeSet<u64>> {
        let ended = Instant::now();
        loop {
            let unfinished = self.unfinished_shards();
            let all_failed = unfinished.iter().all(|&shard| self.output(shard).contains("error: "));
            if all_failed || ended.elapsed().as_secs() >= self.run.flags.cluster.internal_file_delay {
                return Ok(unfinished);
            }
            self.poll(shards, sink)?;
        }
    }

    /// Waits a moment, and takes in what the shards have written. True if all have signed off.
    fn poll(&mut self, shards: &BTreeSet<u64>, sink: &mut Sink) -> Result<bool> {
        std::thread::sleep(GATHERING_INTERVAL);
        interrupt::check()?;
        let mut all_signed_off = true;
        for &shard in shards {
            let failed = fs::read(self.file(shard, "done")).ok();
            match failed.and_then(|bytes| serde_json::from_slice::<Vec<Unfit>>(&bytes).ok()) {
                Some(failed) => failed.into_iter().try_for_each(|unfit| self.run.fail(unfit))?,
                None => all_signed_off = false,
            }
        }
        self.gather(sink)?;
        Ok(all_signed_off)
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
