//! `referee doctor`.

use bytesize::ByteSize;
use clap::Args;

use super::flags::Style;
use crate::arena::{Settings, pool};
use crate::error::{Error, Exit, Result};
use crate::output::{say, say_json};
use crate::process::sandbox::{MAX_TASKS, SCRATCH_BYTES};
use crate::process::{ClockMethod, Sandbox, machine};
use crate::text;

/// Tell how this machine lets bots be timed and confined
#[derive(Args)]
#[command(after_help = "Example:\n  referee doctor")]
pub struct Doctor {
    #[command(flatten)]
    style: Style,
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let setup = Settings::default().setup(false)?;
        let (clock, jobs) = (setup.host.clock, pool::jobs(None, &setup)?);
        let sandbox = match Sandbox::probe() {
            Err(Error::Input(why)) => Err(why),
            other => Ok(other?),
        };
        if self.style.json {
            let sandbox = sandbox.as_ref().ok().map(Sandbox::name);
            say_json(&serde_json::json!({"cpu_clock": clock.name(), "sandbox": sandbox, "jobs": jobs}))?;
            return Ok(Exit::Done);
        }
        let sees = match clock {
            ClockMethod::Perf => "Every process and thread of a bot is counted, living or dead.",
            ClockMethod::Proc => {
                "Perf events are denied, so children that have ended count in steps of 10 ms,\n         \
                 and brief ones that nobody waits for are missed. `sysctl kernel.perf_event_paranoid=2` mends that."
            }
        };
        say!("clock    {}. {sees}", clock.name())?;
        match sandbox {
            Ok(sandbox) => {
                let by = |kernel| if kernel { "enforced by the kernel" } else { "watched by the referee" };
                say!(
                    "sandbox  {}. With --sandbox a bot has no network and no files but its own,",
                    sandbox.name()
                )?;
                say!("         at most {MAX_TASKS} processes and threads ({}),", by(sandbox.caps_tasks()))?;
                say!(
                    "         and {} of scratch files ({}).",
                    ByteSize(SCRATCH_BYTES),
                    by(sandbox.has_namespaces())
                )?;
            }
            Err(why) => say!("sandbox  none, so --sandbox and `serve` refuse to run: {why}.")?,
        }
        let cores = text::count(machine::usable_cores() as u64, "core");
        let memory = ByteSize(machine::available_memory());
        say!("jobs     {jobs} by default, for {cores} and {memory} of free memory.")?;
        Ok(Exit::Done)
    }
}
