//! Threads that stand or fall together.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::sync_channel;
use std::sync::{Mutex, MutexGuard};
use std::thread::Scope;

use crate::error::{Context, Error, Result};

/// [`work_ahead`] hands items over in batches of about this size.
const BATCH_BYTES: u64 = 256 << 10;

pub type Task<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

/// Runs each task on a thread of its own. The first error or panic raises `stop`, and the other tasks must
/// then end soon. What goes wrong after `stop` has been raised only follows from that, and is not reported.
pub fn run_together<'a>(tasks: impl IntoIterator<Item = Task<'a>>, stop: &AtomicBool) -> Result<()> {
    let outcome = Mutex::new(Ok(()));
    let fail = |error: Error| {
        if !stop.swap(true, Ordering::Relaxed) {
            *locked(&outcome) = Err(error);
        }
    };
    let span = tracing::Span::current();
    let guarded = |task: Task| {
        let ended = catch_unwind(AssertUnwindSafe(|| span.in_scope(task)));
        ended.unwrap_or_else(|_| Err(panicked())).unwrap_or_else(fail);
    };
    std::thread::scope(|scope| {
        let start = |task| std::thread::Builder::new().spawn_scoped(scope, || guarded(task)).map(drop);
        tasks.into_iter().try_for_each(start).system("cannot start a thread").unwrap_or_else(fail);
    });
    std::mem::replace(&mut *locked(&outcome), Ok(()))
}

/// Makes the items on a thread of their own, a few batches before they are used. `bytes` gives an item's size.
pub fn work_ahead<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    items: impl Iterator<Item = T> + Send + 'scope,
    bytes: impl Fn(&T) -> u64 + Send + 'scope,
) -> Result<impl Iterator<Item = T>> {
    let (sender, receiver) = sync_channel(2);
    let work = move || {
        let (mut batch, mut size) = (Vec::new(), 0);
        for item in items {
            size += bytes(&item);
            batch.push(item);
            if size >= BATCH_BYTES {
                sender.send(std::mem::take(&mut batch))?;
                size = 0;
            }
        }
        sender.send(batch)
    };
    std::thread::Builder::new().spawn_scoped(scope, work).system("cannot start a thread")?;
    Ok(receiver.into_iter().flatten())
}

pub fn panicked() -> Error {
    Error::System("a thread has panicked, which is a bug in referee. No finished game is lost".into())
}

/// A thread that panicked ends the program anyway, so its lock may as well be taken.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_stops_the_other_tasks_and_is_the_error() {
        let stop = AtomicBool::new(false);
        let wait = || {
            while !stop.load(Ordering::Relaxed) {
                std::thread::yield_now();
            }
            Err(Error::Interrupted)
        };
        let tasks: [Task; 2] = [Box::new(wait), Box::new(|| panic!("on purpose"))];
        assert!(matches!(run_together(tasks, &stop), Err(Error::System(why)) if why.contains("panicked")));
    }
}
