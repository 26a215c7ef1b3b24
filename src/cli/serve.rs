//! `referee serve`.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use clap::Args;
use clap::builder::RangedU64ValueParser;

use super::Exit;
use super::flags::{SettingsFlags, jobs};
use crate::error::{Context, Error, Result};
use crate::output::say;
use crate::process::machine;
use crate::settings::Settings;
use crate::site::competition::config::{self, Flags, MOST_ROUNDS, ScheduleKind};
use crate::site::{Competition, server};
use crate::{interrupt, units};

/// Run a competition with a web site, between the bots in DIR/bots/
#[derive(Args)]
#[command(after_help = "Examples:
  referee serve contest --move-time 100ms
  referee serve contest --qualify @family --close 2027-01-31T23:59+01:00

The first start saves its flags in DIR/competition.toml, so you can leave them out later. Only --listen and \
--jobs are not saved. That file has more settings, such as a title and a final. A flag overrides the file. Entries \
always run in the sandbox.")]
#[command(mut_arg("sandbox", |flag| flag.hide(true)))]
pub struct Serve {
    /// The competition's folder. It is created if it does not exist
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The address and port of the site. Port 0 chooses a free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,

    /// Who plays whom: round-robin, ladder or auto. In a round robin, everybody plays everybody. A ladder
    /// needs far fewer games [default: auto, which switches to a ladder above 40 entrants]
    #[arg(long, value_name = "HOW")]
    schedule: Option<ScheduleKind>,

    /// Play a round robin in which every two entrants meet this many times. In a game for two players, a meeting
    /// is two games, with the sides swapped [default: 1]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_ROUNDS as u64))]
    rounds: Option<usize>,

    /// A suite (a file of tests) that an entry must pass, or `none` [default: in a board game, an entry must
    /// beat @grandpa twice, once moving first and once moving second; in other games, it must not forfeit]
    #[arg(long, value_name = "SUITE")]
    qualify: Option<String>,

    /// The deadline for entries, such as 2027-01-31T23:59+01:00. It is remembered after a restart [default:
    /// none]
    #[arg(long, value_name = "TIME", value_parser = units::instant)]
    close: Option<SystemTime>,

    /// The seed from which all openings and random numbers are made [default: chosen at random at the first
    /// start, and then kept]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// How many games to play at the same time [default: one for each core, if there is enough memory]
    #[arg(long, short, value_name = "N", value_parser = jobs())]
    jobs: Option<usize>,

    /// Start a new process for every game, even if the bot could keep running
    #[arg(long)]
    fresh: bool,

    #[command(flatten)]
    settings: SettingsFlags,
}

impl Serve {
    pub fn run(self) -> Result<Exit> {
        interrupt::catch()?;
        machine::return_large_buffers();
        let Self { folder, listen, schedule, rounds, qualify, close, seed, jobs, fresh, settings } = self;
        let listener = match TcpListener::bind(&listen) {
            Err(error) if error.kind() == ErrorKind::AddrInUse => Err(Error::input(format!(
                "another program already uses {listen}. Stop that program, or choose another port with --listen"
            ))),
            bound => bound.context(format_args!("cannot listen on {listen} (--listen takes HOST:PORT)")),
        }?;
        let settings = Settings { seed, jobs, fresh, ..settings.read() };
        let flags = Flags { settings, rounds, kind: schedule, qualify, close };
        let competition = Arc::new(Competition::open(&folder, &flags)?);
        say!("The site is at http://{}/", listener.local_addr().system("cannot listen")?)?;
        say!("Its settings are in {}", folder.join(config::FILE).display())?;
        if competition.is_closed() {
            say!(
                "Entries are closed, since the deadline has passed. To reopen them, set `close` to a later time."
            )?;
        } else {
            say!("To add an entry, put its file or folder in {}", folder.join("bots").display())?;
        }
        competition.run(|| server::serve(listener, competition.clone())).map(|()| Exit::Done)
    }
}
