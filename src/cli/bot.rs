//! `referee bot`.

use clap::Args;
use referee_bots::Reach;
use referee_protocol::v2;

use super::Exit;
use crate::error::{Error, Result};
use crate::output::say;
use crate::own::consulted;
use crate::view;

/// List the built-in bots, or run one on stdin and stdout
#[derive(Args)]
#[command(after_help = "Examples:\n  referee bot\n  referee bot sister")]
pub struct BotCommand {
    /// The built-in bot to run. Leave it out to list them all
    #[arg(value_name = "NAME[:OPTIONS]")]
    name: Option<String>,
}

impl BotCommand {
    pub fn run(self) -> Result<Exit> {
        if let Some(name) = self.name {
            return serve(&name);
        }
        let built_ins = referee_bots::BUILT_INS.iter().map(|bot| (bot.name, bot.about));
        let all = built_ins.chain([("human", "you, at the terminal (in `play` only)")]);
        let rows = all.map(|(name, about)| vec![format!("@{name}"), about.into()]);
        say!("{}", view::table(&["bot", "what it does"], rows))?;
        Ok(Exit::Done)
    }
}

pub fn serve(name: &str) -> Result<Exit> {
    let name = name.trim_start_matches('@');
    let board_bot = referee_bots::configure(name).map_err(Error::Input)?;
    let reach = referee_bots::built_in(name).map_err(Error::Input)?.reach;
    let mut searcher = consulted::factory(name)?;
    let other_bot = |start: &v2::Start| match (&mut searcher, reach) {
        (Some(searcher), _) => searcher(start),
        (None, Reach::Listed(simple)) => Ok(Box::new(simple) as Box<dyn v2::Bot>),
        (None, _) => Err(format!("it has no rules for {}; name it as @{name}", start.game)),
    };
    match v2::serve_either(board_bot, other_bot) {
        Ok(()) => Ok(Exit::Done),
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(Error::ClosedOutput),
        Err(error) => Err(Error::input(format!("the input is not the referee's protocol: {error}"))),
    }
}
