//! `referee bot`.

use clap::Args;

use super::Exit;
use crate::error::{Error, Result};
use crate::output::say;
use crate::view;

/// Run a built-in bot on stdin and stdout, or list them
#[derive(Args)]
#[command(after_help = "Examples:\n  referee bot\n  referee bot sister")]
pub struct BotCommand {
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
    let factory = referee_bots::configure(name.trim_start_matches('@')).map_err(Error::Input)?;
    match referee_protocol::serve(factory) {
        Ok(()) => Ok(Exit::Done),
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(Error::ClosedOutput),
        Err(error) => Err(Error::input(format!("the input is not the referee's protocol: {error}"))),
    }
}
