//! Some games on the cluster: submitted as a job array, followed, and submitted again until all have ended.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::files::{Tail, shard_file};
use super::job::Job;
use super::task::{Failure, Specs, Task};
use super::{BATCH_PREFIX, RemotePlanner, Submitter, TASK_ARGUMENT, pause, verified};
use crate::error::{Context, Error, Result};
use crate::plan::{Fixture, Slot, draw_seed};
use crate::text;

/// Submissions in a row that may bring no game.
const FRUITLESS_TRIES: u32 = 3;
/// Slurm's controller should not be asked often.
const ASKING_INTERVAL: Duration = Duration::from_secs(5);

pub struct Batch<'a> {
    submitter: &'a Submitter<'a>,
    /// The submitter's folder, until the batch has made its own.
    folder: PathBuf,
    /// The games that have not ended, by their number in the planner's order. Each is with its shard.
    unplayed: BTreeMap<usize, (u64, Fixture)>,
    numbers: HashMap<String, usize>,
    /// For each shard: its log, and its failures.
    tails: Vec<[Tail; 2]>,
}

impl<'a> Batch<'a> {
    /// Deals the sets out to the shards in turn.
    pub fn new(submitter: &'a Submitter, folder: &Path, fixtures: Vec<Fixture>) -> Self {
        let numbers = fixtures.iter().map(|fixture| fixture.id.clone()).zip(0..).collect();
        let (mut unplayed, mut sets, mut last_set) = (BTreeMap::new(), 0, None);
        for (number, fixture) in fixtures.into_iter().enumerate() {
            let set = Slot { index: fixture.index / fixture.bots.len() as u64, ..Slot::planned(&fixture) };
            sets += u64::from(last_set.as_ref() != Some(&set));
            last_set = Some(set);
            unplayed.insert(number, ((sets - 1) % submitter.cluster.shards + 1, fixture));
        }
        Self { submitter, folder: folder.into(), unplayed, numbers, tails: Vec::new() }
    }

    pub fn into_unplayed(self) -> impl Iterator<Item = Fixture> {
        self.unplayed.into_values().map(|(_, fixture)| fixture)
    }

    fn file(&self, shard: u64, extension: &str) -> PathBuf {
        shard_file(&self.folder, shard, extension)
    }

    fn unfinished_shards(&self) -> BTreeSet<u64> {
        self.unplayed.values().map(|(shard, _)| *shard).collect()
    }

    /// The inner error is the cluster's, and leaves games unplayed. The outer one ends all play.
    pub fn play(&mut self, specs: &Specs, planner: &mut dyn RemotePlanner) -> Result<Result<()>> {
        if let Err(error) = self.write_tasks(specs) {
            return Ok(Err(error));
        }
        let mut fruitless = 0;
        loop {
            let (shards, before) = (self.unfinished_shards(), self.unplayed.len());
            let job = match self.sbatch(&shards) {
                Ok(job) => job,
                Err(error) => return Ok(Err(error)),
            };
            self.submitter.say(&format!("Submitted {} as {job}.", text::count(shards.len() as u64, "shard")));
            let followed = self.follow(&job, planner);
            if (followed.is_err() || !matches!(planner.wants_more(), Ok(true)))
                && let Err(error) = job.cancel()
            {
                self.submitter.say(&format!("warning: {job} may still be running: {error}"));
            }
            followed.and(self.gather_records(planner))?;
            self.wait_for_late_files(planner)?;
            let Some(&first) = self.unfinished_shards().first() else { return Ok(Ok(())) };
            if !planner.wants_more()? {
                return Ok(Ok(()));
            }
            fruitless = if self.unplayed.len() < before { 0 } else { fruitless + 1 };
            let why = match self.output(first).trim() {
                "" => format!("It printed nothing. Do the nodes share {}?", self.folder.display()),
                output => format!("It printed:\n{}", text::shortened(output, 2000)),
            };
            if fruitless == FRUITLESS_TRIES {
                return Ok(Err(Error::System(format!("shard {first} failed {fruitless} times. {why}"))));
            }
            self.submitter.say(&format!("Shard {first} left games unplayed. {why}"));
        }
    }

    fn write_tasks(&mut self, specs: &Specs) -> Result<()> {
        // The name is new each time, so that no file is mistaken for an older one that NFS still remembers.
        self.folder.push(format!("{BATCH_PREFIX}{:x}", draw_seed()?));
        let cannot = format!("cannot write to {}", self.folder.display());
        fs::create_dir(&self.folder).system(&cannot)?;
        let mut shards: BTreeMap<u64, Vec<&Fixture>> = BTreeMap::new();
        self.unplayed.values().for_each(|(shard, fixture)| shards.entry(*shard).or_default().push(fixture));
        for (&shard, fixtures) in &shards {
            let task = serde_json::to_vec(&Task::new(self.submitter.settings, fixtures, specs));
            fs::write(self.file(shard, "json"), task.system("cannot write JSON")?).system(&cannot)?;
        }
        let tails =
            |&shard: &u64| ["jsonl", "failed"].map(|extension| Tail::new(self.file(shard, extension)));
        self.tails = shards.keys().map(tails).collect();

        let program = std::env::current_exe().system("cannot find this program")?;
        let [program, folder] =
            [&program, &self.folder].map(|path| text::shell_line(&[path.to_string_lossy()]));
        let (shard, of) = ("$SLURM_ARRAY_TASK_ID", shards.len());
        let script = format!(
            "#!/bin/sh\nexec {program} {TASK_ARGUMENT} {folder} {shard}/{of} >{folder}/{shard}.out 2>&1\n"
        );
        fs::write(self.folder.join("task.sh"), script).system(&cannot)
    }

    /// What a shard's task printed, and then what Slurm said about it, such as why it killed it.
    fn output(&self, shard: u64) -> String {
        ["out", "slurm"]
            .map(|extension| text::read_file(&self.file(shard, extension)).unwrap_or_default())
            .concat()
    }

    fn sbatch(&self, shards: &BTreeSet<u64>) -> Result<Job> {
        for &shard in shards {
            let _ = ["out", "slurm"].map(|extension| fs::remove_file(self.file(shard, extension)));
        }
        let array = shards.iter().map(u64::to_string).collect::<Vec<_>>().join(",");
        // In Slurm's file names, %a is the task's number, and a backslash switches that off.
        let output = match self.folder.to_string_lossy() {
            folder if folder.contains('\\') => "/dev/null".into(),
            folder => format!("{}/%a.slurm", folder.replace('%', "%%")),
        };
        let mut options = vec!["--job-name=referee".into(), format!("--output={output}")];
        options.extend(self.submitter.settings.jobs.map(|jobs| format!("--cpus-per-task={jobs}")));
        options.extend(self.submitter.cluster.options.iter().cloned());
        options.extend([format!("--array={array}"), self.folder.join("task.sh").to_string_lossy().into()]);
        Job::submit(&options)
    }

    fn is_awaited(&self, planner: &dyn RemotePlanner) -> Result<bool> {
        Ok(planner.wants_more()? && !self.unplayed.is_empty())
    }

    /// Gathers games until all have ended or the job has left the queue.
    fn follow(&mut self, job: &Job, planner: &mut dyn RemotePlanner) -> Result<()> {
        let mut asked = Instant::now();
        while self.is_awaited(planner)? {
            if asked.elapsed() > ASKING_INTERVAL {
                if job.has_left_queue() {
                    return self.poll(planner);
                }
                asked = Instant::now();
            }
            self.poll(planner)?;
        }
        Ok(())
    }

    /// Of a shard that has printed no error, files may be on their way.
    fn wait_for_late_files(&mut self, planner: &mut dyn RemotePlanner) -> Result<()> {
        let ended = Instant::now();
        while self.is_awaited(planner)?
            && ended.elapsed() < self.submitter.cluster.file_delay
            && self.unfinished_shards().into_iter().any(|shard| !self.output(shard).contains("error: "))
        {
            self.poll(planner)?;
        }
        Ok(())
    }

    /// Waits a moment, and takes in what the shards have written.
    fn poll(&mut self, planner: &mut dyn RemotePlanner) -> Result<()> {
        pause()?;
        self.gather_records(planner)?;
        for [_, failures] in &mut self.tails {
            while let Some(lines) = failures.lines()? {
                let lines = lines.split(|&byte| byte == b'\n');
                for failure in lines.filter_map(|line| serde_json::from_slice::<Failure>(line).ok()) {
                    let number = self.numbers.get(&failure.id);
                    if let Some((_, fixture)) = number.and_then(|number| self.unplayed.remove(number)) {
                        planner.fail(&fixture, failure.into_error())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn gather_records(&mut self, planner: &mut dyn RemotePlanner) -> Result<()> {
        for [log, _] in &mut self.tails {
            let path = log.path.clone();
            log.records(|logged| {
                let number = logged.record.id.as_ref().and_then(|id| self.numbers.get(id));
                match number.and_then(|number| self.unplayed.remove(number)) {
                    Some(_) => planner.record(verified(logged, &path)?),
                    None => Ok(()),
                }
            })?;
        }
        Ok(())
    }
}
