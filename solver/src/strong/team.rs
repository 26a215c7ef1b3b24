//! How threads share the walk. One that has nothing to do asks for work, and a busy one offers it positions.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use referee_rules::Position;

use super::memory::{Full, Memory, board_bytes};
use super::stop::Stop;
use crate::Error;

/// An idle thread wakes this often, since it may be the one that reports progress.
const IDLE_WAIT: Duration = Duration::from_millis(2);

/// A panic on one thread ends the others too, so nobody relies on what it has left.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `own` on this thread and `help` on the others, and gives a failure if there is one. That of a helper
/// comes first: it may have lost work, which a solve that was merely cancelled would go on to save.
pub fn together(
    threads: usize,
    own: impl FnOnce() -> Result<(), Stop>,
    help: impl Fn() -> Result<(), Stop> + Sync,
) -> Result<(), Stop> {
    std::thread::scope(|scope| {
        // A thread that the system refuses only makes the team smaller.
        let helpers: Vec<_> =
            (1..threads).flat_map(|_| std::thread::Builder::new().spawn_scoped(scope, &help)).collect();
        let own = own();
        helpers.into_iter().fold(own, |all, helper| helper.join().expect("a solver thread panicked").and(all))
    })
}

/// Has the threads work on one item after another. This thread calls `report` before each of its own.
pub fn share<T>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    mut report: impl FnMut() -> Result<(), Error>,
    work: impl Fn(T) -> Result<(), Full> + Sync,
) -> Result<(), Stop> {
    let left = Mutex::new(items);
    let items = || std::iter::from_fn(|| locked(&left).next());
    let own = || {
        let done = items().try_for_each(|item| {
            report()?;
            Ok(work(item)?)
        });
        // After a failure, this leaves nothing for the others.
        items().for_each(drop);
        done
    };
    together(threads, own, || Ok(items().try_for_each(&work)?))
}

/// A position to walk from.
pub struct Task {
    pub position: Position,
    /// Its number, if it waits on a cycle and its moves have yet to be recorded. A task without a number is
    /// only a suggestion: whoever offers it still comes to the position, and finds it in the table.
    pub waiting_id: Option<u32>,
}

pub enum Next {
    Task(Task),
    NotYet,
    Stop,
}

#[derive(Default)]
struct Queue {
    tasks: Vec<Task>,
    /// The threads that are at work on a task.
    busy: usize,
}

/// It has cache lines of its own, because every thread reads the flags at every position.
#[derive(Default)]
#[repr(align(128))]
pub struct Team {
    queue: Mutex<Queue>,
    changed: Condvar,
    wants_work: AtomicBool,
    is_stopped: AtomicBool,
}

impl Team {
    pub fn add(&self, task: Task, memory: &Memory) -> Result<(), Full> {
        memory.take(board_bytes(&task.position))?;
        memory.push(&mut locked(&self.queue).tasks, task)?;
        self.wants_work.store(false, Relaxed);
        self.changed.notify_one();
        Ok(())
    }

    /// The newest task, which must be followed by [`Team::finish_task`] unless the team is stopped.
    pub fn next(&self, memory: &Memory) -> Next {
        let mut queue = locked(&self.queue);
        if self.is_stopped() {
            return Next::Stop;
        }
        if let Some(task) = queue.tasks.pop() {
            memory.give_back(board_bytes(&task.position));
            queue.busy += 1;
            return Next::Task(task);
        }
        if queue.busy == 0 {
            return Next::Stop;
        }
        self.wants_work.store(true, Relaxed);
        drop(self.changed.wait_timeout(queue, IDLE_WAIT));
        Next::NotYet
    }

    pub fn finish_task(&self) {
        locked(&self.queue).busy -= 1;
    }

    #[inline]
    pub fn wants_work(&self) -> bool {
        self.wants_work.load(Relaxed)
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Relaxed);
        self.changed.notify_all();
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// Gets ready for new threads, once the old ones have ended. Says whether they have left any work.
    pub fn restart(&mut self) -> bool {
        (self.wants_work, self.is_stopped) = (false.into(), false.into());
        let mut queue = locked(&self.queue);
        let dropped_tasks = std::mem::take(&mut queue.busy);
        dropped_tasks > 0 || !queue.tasks.is_empty()
    }

    pub fn with_tasks<T>(&self, read: impl FnOnce(&[Task]) -> T) -> T {
        read(&locked(&self.queue).tasks)
    }
}
