//! `referee doctor`.

use std::collections::BTreeMap;

use bytesize::ByteSize;
use clap::Args;
use serde::Serialize;

use super::Exit;
use super::flags::Style;
use crate::arena::Pool;
use crate::error::{Error, Result};
use crate::output::{say, say_json};
use crate::process::sandbox::{MAX_TASKS, SCRATCH_BYTES};
use crate::process::{ClockMethod, Sandbox, machine, ulimit};
use crate::settings::Settings;
use crate::text;

/// Show how well this machine can time bots and run the sandbox
#[derive(Args)]
#[command(after_help = "Example:\n  referee doctor")]
pub struct Doctor {
    #[command(flatten)]
    style: Style,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DoctorJson {
    cpu_clock: &'static str,
    sandbox: Option<&'static str>,
    jobs: usize,
    ulimits: BTreeMap<char, u64>,
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let setup = Settings::default().setup()?;
        let clock = setup.host.clock;
        let jobs = Pool::fitting(None, &setup)?.jobs;
        let sandbox = match Sandbox::probe(clock) {
            Err(Error::Input(why)) => Err(why),
            other => Ok(other?),
        };
        let tight: Vec<_> = ulimit::ALL.iter().filter(|limit| limit.is_tight()).collect();
        if self.style.json {
            let sandbox = sandbox.as_ref().ok().map(Sandbox::name);
            let ulimits = tight.iter().filter_map(|limit| Some((limit.flag, limit.shown()?))).collect();
            say_json(&DoctorJson { cpu_clock: clock.name(), sandbox, jobs, ulimits })?;
            return Ok(Exit::Done);
        }
        let sees = match clock {
            ClockMethod::Perf => {
                "This is the exact clock: it counts all CPU time of a bot and of the programs that it starts."
            }
            ClockMethod::Proc if sandbox.as_ref().is_ok_and(Sandbox::traces) => {
                "In the sandbox, this clock counts all CPU time of a bot. Outside it, the clock can miss very\n         \
                 short programs that a bot starts. For the exact clock, run `sudo sysctl kernel.perf_event_paranoid=2`."
            }
            ClockMethod::Proc => {
                "This clock counts the programs that a bot starts only in steps of 10 ms, and can miss very\n         \
                 short ones. For the exact clock, run `sudo sysctl kernel.perf_event_paranoid=2`."
            }
        };
        say!("clock    {}. {sees}", clock.name())?;
        match sandbox {
            Ok(sandbox) => {
                let by = |kernel| if kernel { "enforced by the kernel" } else { "watched by the referee" };
                say!(
                    "sandbox  {}. The sandbox works, so you can run other people's bots.\n         \
                     In it, a bot has no network and no files but its own,",
                    sandbox.name()
                )?;
                say!("         at most {MAX_TASKS} processes and threads ({}),", by(sandbox.caps_tasks()))?;
                say!(
                    "         and {} of scratch files ({}).",
                    ByteSize(SCRATCH_BYTES),
                    by(sandbox.has_namespaces())
                )?;
                sandbox.shortcomings().iter().try_for_each(|shortcoming| say!("         {shortcoming}."))?;
            }
            Err(why) => say!("sandbox  none. You cannot use --sandbox or `serve`, because {why}.")?,
        }
        let cores = text::count(machine::usable_cores() as u64, "core");
        let memory = ByteSize(machine::available_memory());
        say!(
            "jobs     {jobs}. That many games are played at once, to suit {cores} and {memory} of free memory."
        )?;
        if tight.is_empty() {
            say!("limits   none. This machine sets no limit that a bot is likely to reach.")?;
        } else {
            say!(
                "limits   Bots inherit these. If a bot seems to have failed because of them, the run stops \
                 with exit code 4."
            )?;
            tight.iter().try_for_each(|limit| say!("         {limit}."))?;
        }
        Ok(Exit::Done)
    }
}
