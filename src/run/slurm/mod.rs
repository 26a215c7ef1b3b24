//! `--slurm`: a run as a job array. Slurm does the scheduling; we submit, gather and submit again.
//!
//! Each task reads the [`Run`] from a folder beside the run's log, and has a log of its own in that folder,
//! which the nodes must share. A task that has played all of its part leaves a `.done` file there.

mod job;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use self::job::Job;
use super::{Length, Playing, Run, Scorer};
use crate::error::{Context, Error, Result, Unfit};
use crate::log::{Logged, Reader};
use crate::output::note;
use crate::plan::{Schedule, Shard};
use crate::{interrupt, text};

/// The first argument with which this program is started on a node, before the folder and the shard.
pub const TASK_ARGUMENT: &str = "--internal-slurm-task";
/// The file in the shards' folder that holds the run.
const RUN: &str = "run.json";
/// Submissions in a row that may bring no game.
const FRUITLESS_TRIES: u32 = 3;
const GATHERING_INTERVAL: Duration = Duration::from_millis(500);
/// Slurm's controller should not be asked often.
const ASKING_INTERVAL: Duration = Duration::from_secs(5);
/// NFS may go on denying for 60 seconds that a new file exists.
pub const FILE_DELAY_SECONDS: u64 = 65;
/// The most that is read from a shard's log at once, which is more than the longest line.
const GATHERED_BYTES: u64 = 128 << 20;

/// How a run is spread over a cluster.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cluster {
    pub shards: u64,
    /// Further options for `sbatch`.
    pub options: Vec<String>,
    /// How long to wait for a file that a node has written.
    pub file_delay: Duration,
}

pub(super) fn require_possible(run: &Run) -> Result<()> {
    if run.length == Length::Endless {
        return Err(Error::input("with --slurm, an SPRT needs --games"));
    }
    which::which("sbatch").map(drop).map_err(|_| Error::input("--slurm needs sbatch on the PATH"))
}

fn shard_file(folder: &Path, shard: u64, extension: &str) -> PathBuf {
    folder.join(format!("{shard}.{extension}"))
}

/// On a node: plays one shard of the run in this folder. What stops the run is for the submitter to say.
pub fn play_task(folder: &Path, shard: Shard) -> Result<()> {
    struct Unscored;
    impl Scorer for Unscored {}

    let whole: Run =
        serde_json::from_str(&text::read_file(&folder.join(RUN))?).system("cannot read the run")?;
    let run = Run { shard: Some(shard), log: Some(shard_file(folder, shard.part, "jsonl")), ..whole };
    let mut runner = run.prepare()?;
    let played = runner.play(&mut Unscored);
    if let Ok(()) | Err(Error::Unfit(_)) = played {
        let failed: Vec<&Unfit> = runner.plan.failed().collect();
        write_json(&shard_file(folder, shard.part, "done"), &failed)?;
    }
    played
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(value).system("cannot write JSON")?;
    fs::write(path, bytes).system(format_args!("cannot write {}", path.display()))
}

/// Has the games that the run lacks played on the cluster.
pub(super) fn submit(cluster: &Cluster, playing: &mut Playing) -> Result<()> {
    let Schedule { run: hash, seed, .. } = &playing.plan.schedule;
    let log = playing.run.log.as_deref().unwrap_or(Path::new(""));
    let folder = std::path::absolute(format!("{}.shards-{}-{seed}", log.display(), &hash[..8]));
    let folder = folder.context("cannot find the current folder")?;
    fs::create_dir_all(&folder).context(format_args!("cannot make {}", folder.display()))?;
    let mut run = Run { cluster: None, quiet: true, ..playing.run.clone() };
    run.settings.seed = Some(*seed);
    write_json(&folder.join(RUN), &run)?;

    Submitter { cluster, playing, folder: &folder, gathered: vec![0; cluster.shards as usize], games: 0 }
        .play()?;
    // A task that is still ending can keep the folder busy, which must not cost the result.
    if let Err(error) = fs::remove_dir_all(&folder) {
        note!("warning: cannot remove {}: {error}", text::plain(&folder.to_string_lossy()));
    }
    Ok(())
}

struct Submitter<'a, 'b> {
    cluster: &'a Cluster,
    playing: &'a mut Playing<'b>,
    folder: &'a Path,
    /// How many bytes of each shard's log have been read, and how many new games those held in all.
    gathered: Vec<u64>,
    games: u64,
}

impl Submitter<'_, '_> {
    fn file(&self, shard: u64, extension: &str) -> PathBuf {
        shard_file(self.folder, shard, extension)
    }

    fn wants_more(&self) -> bool {
        !self.playing.scorer.is_settled()
    }

    fn play(&mut self) -> Result<()> {
        // A submitter that was killed has left games here.
        self.gather()?;
        let mut fruitless = 0;
        let mut shards = self.unfinished_shards();
        while !shards.is_empty() {
            let before = self.games;
            let job = self.sbatch(&shards)?;
            self.playing
                .bar
                .note(&format!("Submitted {} as {job}.", text::count(shards.len() as u64, "shard")));
            let followed = self.follow(&job, &shards);
            if (followed.is_err() || !self.wants_more())
                && let Err(error) = job.cancel()
            {
                self.playing.bar.note(&text::plain(&format!("warning: {job} may still be running: {error}")));
            }
            self.gather().and(followed)?;
            shards = self.wait_for_late_files(&shards)?;
            let Some(&first) = shards.first() else { break };
            fruitless = if self.games > before { 0 } else { fruitless + 1 };
            let output = self.output(first);
            let why = match output.trim() {
                "" => format!("It printed nothing. Do the nodes share {}?", self.folder.display()),
                output => format!("It printed:\n{}", text::shortened(output, 2000)),
            };
            if fruitless == FRUITLESS_TRIES {
                return Err(Error::System(format!("shard {first} failed {fruitless} times. {why}")));
            }
            self.playing
                .bar
                .note(&text::plain_lines(&format!("Shard {first} left games unplayed. {why}"), ""));
        }
        Ok(())
    }

    /// The shards that have games which the run still needs.
    fn unfinished_shards(&self) -> BTreeSet<u64> {
        if self.wants_more() {
            self.playing.plan.unfinished_shards(self.cluster.shards)
        } else {
            BTreeSet::new()
        }
    }

    /// What a shard's task printed, and then what Slurm said about it, such as why it killed it.
    fn output(&self, shard: u64) -> String {
        ["out", "slurm"]
            .map(|extension| text::read_file(&self.file(shard, extension)).unwrap_or_default())
            .concat()
    }

    fn sbatch(&self, shards: &BTreeSet<u64>) -> Result<Job> {
        let cannot = format!("cannot write to {}", self.folder.display());
        let program = std::env::current_exe().system("cannot find this program")?;
        let [program, folder] =
            [&program, self.folder].map(|path| text::shell_line(&[path.to_string_lossy()]));
        let (shard, of) = ("$SLURM_ARRAY_TASK_ID", self.cluster.shards);
        let script = format!(
            "#!/bin/sh\nexec {program} {TASK_ARGUMENT} {folder} {shard}/{of} >{folder}/{shard}.out 2>&1\n"
        );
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
        options.extend(self.playing.run.settings.jobs.map(|jobs| format!("--cpus-per-task={jobs}")));
        options.extend(self.cluster.options.iter().cloned());
        options.extend([format!("--array={array}"), path.to_string_lossy().into()]);
        Job::submit(&options)
    }

    /// Gathers games until every shard has signed off or the job has left the queue.
    fn follow(&mut self, job: &Job, shards: &BTreeSet<u64>) -> Result<()> {
        let mut asked = Instant::now();
        while self.wants_more() && !self.poll(shards)? {
            if asked.elapsed() > ASKING_INTERVAL {
                if job.has_left_queue() {
                    // A shard may have signed off since the last poll.
                    return self.poll(shards).map(drop);
                }
                asked = Instant::now();
            }
        }
        Ok(())
    }

    /// Gives the shards that are unfinished for good. Of one that has printed no error, files may be on their way.
    fn wait_for_late_files(&mut self, shards: &BTreeSet<u64>) -> Result<BTreeSet<u64>> {
        let ended = Instant::now();
        loop {
            let unfinished = self.unfinished_shards();
            let all_failed = unfinished.iter().all(|&shard| self.output(shard).contains("error: "));
            if all_failed || ended.elapsed() >= self.cluster.file_delay {
                return Ok(unfinished);
            }
            self.poll(shards)?;
        }
    }

    /// Waits a moment, and takes in what the shards have written. True if all have signed off.
    fn poll(&mut self, shards: &BTreeSet<u64>) -> Result<bool> {
        std::thread::sleep(GATHERING_INTERVAL);
        interrupt::check()?;
        let mut all_signed_off = true;
        for &shard in shards {
            let failed = fs::read(self.file(shard, "done")).ok();
            match failed.and_then(|bytes| serde_json::from_slice::<Vec<Unfit>>(&bytes).ok()) {
                Some(failed) => failed.into_iter().try_for_each(|unfit| self.playing.withdraw(unfit))?,
                None => all_signed_off = false,
            }
        }
        self.gather()?;
        Ok(all_signed_off)
    }

    /// Moves the whole lines that the shards' logs have gained to the run's log.
    fn gather(&mut self) -> Result<()> {
        for shard in 1..=self.cluster.shards {
            let (path, at) = (self.file(shard, "jsonl"), (shard - 1) as usize);
            loop {
                let lines = whole_lines(&path, self.gathered[at])
                    .system(format_args!("cannot read {}", path.display()))?;
                if lines.is_empty() {
                    break;
                }
                self.gathered[at] += lines.len() as u64;
                for logged in Reader::new(&path.to_string_lossy(), Cursor::new(lines)).silently() {
                    let Logged { line, record } = logged?;
                    if self.playing.plan.lacks(&record) {
                        self.playing.scorer.add_logged(&record).map_err(|error| error.in_log(&path, line))?;
                        self.playing.keep(&record)?;
                        self.playing.bar.advance(|| self.playing.scorer.status());
                        self.games += 1;
                    }
                }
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
