//! Plays what a planner asks for, with a thread and a table for each job.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::{Event, Table};
use crate::error::{Error, Result};
use crate::output::note;
use crate::plan::{Fixture, Next, Planner};
use crate::process::machine;
use crate::settings::Setup;
use crate::sync::{self, Task, locked};
use crate::{interrupt, text};

/// A program's pipes, socket and counter, and what a launch or a look at `/proc` needs for a moment.
const DESCRIPTORS_A_PROGRAM: usize = 10;
const OWN_DESCRIPTORS: usize = 4;
/// The threads of a runtime such as Java, and its supervisor.
const TASKS_A_PROGRAM: usize = 32;
/// A planner that says "wait" is asked again after each result, and at least this often.
const ASKING_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub jobs: usize,
    /// Is told the events of every game. An error that it returns gives that game up.
    pub observer: &'a (dyn Fn(&Fixture, Event) -> Result<()> + Sync),
}

/// What the jobs share.
struct Shared<'a> {
    /// The planner, and how many of its games are being played.
    planning: Mutex<(&'a mut dyn Planner, usize)>,
    has_result: Condvar,
    /// Gives up the games that are being played.
    stop: AtomicBool,
    has_warned: AtomicBool,
}

impl Pool<'_> {
    pub fn new(jobs: usize) -> Self {
        Self { jobs, observer: &|_, _| Ok(()) }
    }

    /// With as many jobs as asked, or one for each core if their bots' memory fits, and as the machine allows.
    pub fn fitting(asked: Option<usize>, setup: &Setup) -> Result<Self> {
        let fit_in_memory =
            machine::available_memory() / setup.limits.memory_bytes.unwrap_or(1) / setup.seats() as u64;
        let programs = setup.seats() + usize::from(setup.own().is_some());
        let wanted = asked.unwrap_or_else(|| machine::usable_cores().min(fit_in_memory as usize).max(1));
        let by_descriptors =
            machine::spare_descriptors().saturating_sub(OWN_DESCRIPTORS) / DESCRIPTORS_A_PROGRAM / programs;
        if by_descriptors == 0 {
            return Err(Error::System(
                "too few files may be open for even one game; raise `ulimit -n`".into(),
            ));
        }
        // Most bots need far fewer, so one game is always tried.
        let by_tasks = (machine::spare_tasks() / TASKS_A_PROGRAM / programs).max(1);
        let (possible, why) =
            (by_descriptors, "files may be open (ulimit -n)").min((by_tasks, "threads may run (ulimit -u)"));
        if possible < wanted {
            note!("warning: playing {possible} at once instead of {wanted}, because too few {why}");
        }
        Ok(Self::new(possible.min(wanted)))
    }

    /// Plays until the planner is done, or anything fails.
    pub fn play(&self, planner: &mut dyn Planner) -> Result<()> {
        let (has_result, stop, has_warned) = Default::default();
        let shared = &Shared { planning: Mutex::new((planner, 0)), has_result, stop, has_warned };
        let cores = machine::allowed_cores();
        let job = |number: usize| -> Task {
            // A message that crosses cores costs many times more, so each game stays on one: but only if
            // there is exactly one game for each core, when no core can idle while games queue for another.
            let core = (cores.len() == self.jobs).then(|| cores[number]);
            Box::new(move || {
                core.into_iter().for_each(machine::stay_on_core);
                self.work(shared)
            })
        };
        sync::run_together((0..self.jobs).map(job), &shared.stop)
    }

    fn work(&self, shared: &Shared) -> Result<()> {
        let mut table = Table::default();
        let mut is_idle = true;
        while !shared.stop.load(Ordering::Relaxed) {
            interrupt::check()?;
            let mut planning = locked(&shared.planning);
            match planning.0.next()? {
                Next::Play(fixture) => {
                    planning.1 += 1;
                    drop(planning);
                    is_idle = false;
                    self.play_one(&mut table, &fixture, shared)?;
                }
                Next::Wait if is_idle => drop(shared.has_result.wait_timeout(planning, ASKING_INTERVAL)),
                Next::Wait => {
                    drop(planning);
                    is_idle = true;
                    table.close(&mut |_| Ok(()))?;
                }
                Next::Done => {
                    shared.stop.fetch_or(planning.1 > 0, Ordering::Relaxed);
                    break;
                }
            }
        }
        shared.has_result.notify_all();
        table.close(&mut |_| Ok(()))
    }

    fn play_one(&self, table: &mut Table, fixture: &Fixture, shared: &Shared) -> Result<()> {
        let played = table.play(fixture, &mut |event| match event {
            Event::Waiting if shared.stop.load(Ordering::Relaxed) => Err(Error::Interrupted),
            Event::Warning(seat, what) if !shared.has_warned.swap(true, Ordering::Relaxed) => {
                note!("warning: {}: {what}", text::plain(&fixture.bots[seat].name));
                Ok(())
            }
            event => (self.observer)(fixture, event),
        });
        let (planner, playing) = &mut *locked(&shared.planning);
        *playing -= 1;
        shared.has_result.notify_all();
        match played {
            Ok(record) => planner.record(record),
            Err(Error::Interrupted) => Err(Error::Interrupted),
            Err(error) => planner.fail(fixture, error),
        }
    }
}
