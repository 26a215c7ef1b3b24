//! The commands, a file each: parse, call, print.

mod bot;
mod check;
mod doctor;
mod flags;
mod learn;
mod manual;
mod r#match;
mod new;
mod pictures;
mod play;
mod replay;
mod report;
mod serve;
mod solve;
mod test;
mod tournament;
mod verify;

use std::path::PathBuf;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::error::{Error, Exit, Result};
use crate::process::machine;

/// Pits game-playing programs against each other, fairly, under a CPU clock
#[derive(Parser)]
#[command(name = "referee", version, args_override_self = true, max_term_width = 110)]
#[command(after_help = "Example:\n  referee play @random @sister")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print diagnostics on stderr
    #[arg(short, long, global = true, help_heading = "Output")]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Play(play::Play),
    Match(r#match::Match),
    Tournament(tournament::Tournament),
    Report(report::Report),
    Replay(replay::Replay),
    Verify(verify::Verify),
    Test(test::Test),
    Check(check::Check),
    New(new::New),
    Serve(serve::Serve),
    Token(serve::Token),
    Doctor(doctor::Doctor),
    Solve(solve::Solve),
    Learn(learn::Learn),
    Bot(bot::Bot),
    Completions(manual::Completions),
    Man(manual::Man),
}

pub fn run() -> Result<Exit> {
    if let Some(name) = bot::launched_as_child() {
        return bot::serve(&name);
    }
    let matches = Cli::command().try_get_matches().unwrap_or_else(|error| with_tip(error).exit());
    let Cli { command, verbose } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    refuse_dash(&matches)?;
    if verbose {
        tracing_subscriber::fmt().with_max_level(tracing::Level::DEBUG).with_writer(std::io::stderr).init();
    }
    machine::survive_file_size_limit();
    match command {
        Command::Play(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Tournament(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::New(command) => command.run(),
        Command::Serve(command) => command.run(),
        Command::Token(command) => command.run(),
        Command::Doctor(command) => command.run(),
        Command::Solve(command) => command.run(),
        Command::Learn(command) => command.run(),
        Command::Bot(command) => command.run(),
        Command::Completions(command) => command.run(),
        Command::Man(command) => command.run(),
    }
}

/// Whoever names `-` as a file or folder to write means stdout, and would get a file that is hard to remove.
fn refuse_dash(matches: &ArgMatches) -> Result<()> {
    const ONLY_READ: [&str; 4] = ["data", "from", "logs", "position"];
    for id in matches.ids().filter(|id| !ONLY_READ.contains(&id.as_str())) {
        let Ok(Some(mut paths)) = matches.try_get_many::<PathBuf>(id.as_str()) else { continue };
        if paths.any(|path| path.as_os_str() == "-") {
            return Err(Error::input(
                "`-` does not stand for stdout here; write /dev/stdout, or ./- for a file of that name",
            ));
        }
    }
    matches.subcommand().map_or(Ok(()), |(_, inner)| refuse_dash(inner))
}

/// Explains the slips for which the parser's own message misleads.
fn with_tip(mut error: clap::Error) -> clap::Error {
    let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let command = std::env::args_os().nth(1).unwrap_or_default();
    let tip = match (command.to_str(), error.kind(), argument.as_str()) {
        (Some("tournament"), ErrorKind::UnknownArgument, "--games") => {
            error.remove(ContextKind::SuggestedArg);
            "--rounds N plays N pairs of games between each two bots"
        }
        (Some("play" | "match" | "check"), ErrorKind::UnknownArgument, word) if !word.starts_with('-') => {
            r#"a bot that is a command line needs quotes around it, as in "perl bot.pl""#
        }
        (Some("play"), ErrorKind::UnknownArgument, "--gif") => {
            "`referee replay games.jsonl --gif FILE` draws the last game"
        }
        (Some("solve"), ErrorKind::UnknownArgument, word) if !word.starts_with('-') => {
            "name the game and the size by flags, as in: referee solve --game domineering --size 4x4"
        }
        (Some("test"), ErrorKind::MissingRequiredArgument, _) => {
            "--bot takes all the words after it, so name the suite first: referee test @family --bot mybot"
        }
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
