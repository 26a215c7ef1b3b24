//! Plays many games at once, a thread and a table for each job.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::{Event, Fixture, Setup, Table};
use crate::error::{Context, Error, Result, Unfit};
use crate::log::Record;
use crate::output::note;
use crate::process::machine;
use crate::text;

/// Two bots' pipes, sockets and counters, and what a launch or a look at `/proc` needs for a moment.
const DESCRIPTORS_A_JOB: usize = 20;
const OWN_DESCRIPTORS: usize = 4;
/// The threads of a runtime such as Java, and the bot's supervisor.
const TASKS_A_BOT: usize = 32;

/// How many games to play at once: as asked, or one for each core if their bots' memory fits.
pub fn jobs(asked: Option<usize>, setup: &Setup) -> Result<usize> {
    let fit_in_memory = machine::available_memory() / setup.limits.memory_bytes.unwrap_or(1) / 2;
    let wanted = asked.unwrap_or_else(|| machine::usable_cores().min(fit_in_memory as usize).max(1));
    let by_descriptors = machine::spare_descriptors().saturating_sub(OWN_DESCRIPTORS) / DESCRIPTORS_A_JOB;
    if by_descriptors == 0 {
        return Err(Error::System("too few files may be open for even one game; raise `ulimit -n`".into()));
    }
    // Most bots need far fewer, so one game is always tried.
    let by_tasks = (machine::spare_tasks() / (2 * TASKS_A_BOT)).max(1);
    let (possible, why) =
        (by_descriptors, "files may be open (ulimit -n)").min((by_tasks, "threads may run (ulimit -u)"));
    if possible < wanted {
        note!("warning: playing {possible} at once instead of {wanted}, since few {why}");
    }
    Ok(possible.min(wanted))
}

/// Plays `fixtures` in order, and hands each result to `sink` as it comes, one at a time.
///
/// If `sink` breaks or anything fails, the games in progress are given up.
pub fn play(
    jobs: usize,
    fixtures: impl Iterator<Item = Fixture> + Send,
    mut sink: impl FnMut(Result<Record, Unfit>) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    play_labelled(jobs, fixtures.map(|fixture| ((), fixture)), |(), result| sink(result))
}

/// As [`play`], for a sink that must know which fixture each result belongs to.
pub fn play_labelled<L>(
    jobs: usize,
    fixtures: impl Iterator<Item = (L, Fixture)> + Send,
    sink: impl FnMut(L, Result<Record, Unfit>) -> Result<ControlFlow<()>> + Send,
) -> Result<()> {
    let (fixtures, sink) = (Mutex::new(fixtures), Mutex::new(sink));
    let (stop, warned, failure) =
        (Arc::new(AtomicBool::new(false)), AtomicBool::new(false), Mutex::new(None));
    // What goes wrong after the first failure, or after the sink has had enough, only follows from that.
    let halt = |error: Option<Error>| {
        if !stop.swap(true, Ordering::Relaxed) {
            *locked(&failure) = error;
        }
    };
    let work = || -> Result<()> {
        let mut table = Table::new(stop.clone());
        while !stop.load(Ordering::Relaxed) {
            let Some((label, fixture)) = locked(&fixtures).next() else { break };
            let mut warn = |event: Event| {
                if let Event::Warning(player, what) = event
                    && !warned.swap(true, Ordering::Relaxed)
                {
                    note!("warning: {}: {what}", text::plain(&fixture.bots[player.index()].name));
                }
                Ok(())
            };
            let result = Unfit::apart(table.play(&fixture, &mut warn))?;
            if locked(&sink)(label, result)?.is_break() {
                halt(None);
            }
        }
        table.close(&mut |_| Ok(()))
    };
    std::thread::scope(|scope| {
        for job in 0..jobs {
            let (work, halt, core) = (&work, &halt, core_for(job, jobs));
            let worker = move || {
                core.into_iter().for_each(machine::stay_on_core);
                // The panic has been printed. The other jobs must not wait for this one's game.
                let panicked = |_| Err(Error::System("a job failed by a bug in the referee".into()));
                catch_unwind(AssertUnwindSafe(work))
                    .unwrap_or_else(panicked)
                    .unwrap_or_else(|error| halt(Some(error)));
            };
            if let Err(error) =
                std::thread::Builder::new().spawn_scoped(scope, worker).system("cannot start a thread")
            {
                halt(Some(error));
                break;
            }
        }
    });
    locked(&failure).take().map_or(Ok(()), Err)
}

/// A message that crosses cores costs many times more, so each game stays on one: but only if there
/// is exactly one game for each core, when no core can idle while games queue for another.
pub fn core_for(job: usize, jobs: usize) -> Option<usize> {
    Some(machine::allowed_cores()).filter(|cores| cores.len() == jobs).map(|cores| cores[job])
}

/// A thread that panicked ends the program anyway, so its lock may as well be taken.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}
