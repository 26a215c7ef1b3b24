//! The site's threads stand or fall together.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Context, Error, Result};

pub type Duty<'a> = Box<dyn FnOnce() + Send + 'a>;

/// Does each duty on a thread of its own while `main` runs. All of them must end soon after `stop` is raised,
/// which happens when `main` ends or any of them panics.
pub fn run<'a>(duties: Vec<Duty<'a>>, stop: &AtomicBool, main: impl FnOnce() -> Result<()>) -> Result<()> {
    let has_panicked = AtomicBool::new(false);
    let on_panic = || {
        has_panicked.store(true, Ordering::Relaxed);
        stop.store(true, Ordering::Relaxed);
    };
    let served = std::thread::scope(|scope| {
        let start = |duty: Duty<'a>| {
            let guarded = || catch_unwind(AssertUnwindSafe(duty)).unwrap_or_else(|_| on_panic());
            std::thread::Builder::new().spawn_scoped(scope, guarded).map(drop)
        };
        let started = duties.into_iter().try_for_each(start).system("cannot start a thread");
        let served = catch_unwind(AssertUnwindSafe(|| started.and_then(|()| main())));
        stop.store(true, Ordering::Relaxed);
        served
    });
    served.ok().filter(|_| !has_panicked.into_inner()).unwrap_or_else(|| Err(panicked()))
}

pub fn panicked() -> Error {
    Error::System(
        "a thread of the site has panicked, which is a bug in referee. A restart loses no finished game"
            .into(),
    )
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::error::Exit;

    fn wait_for(stop: &AtomicBool) {
        while !stop.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[test]
    fn a_panic_in_a_duty_stops_all() {
        let stop = AtomicBool::new(false);
        let duties: Vec<Duty> = vec![Box::new(|| wait_for(&stop)), Box::new(|| panic!("on purpose"))];
        let ended = run(duties, &stop, || {
            wait_for(&stop);
            Ok(())
        });
        assert_eq!(ended.unwrap_err().exit(), Exit::CannotGoOn);
    }

    #[test]
    fn a_panic_in_the_server_stops_all() {
        let stop = AtomicBool::new(false);
        let ended = run(vec![Box::new(|| wait_for(&stop))], &stop, || panic!("on purpose"));
        assert_eq!(ended.unwrap_err().exit(), Exit::CannotGoOn);
    }
}
