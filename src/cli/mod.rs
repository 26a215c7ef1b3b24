//! The commands, a file each: parse, call, print.

mod bot;
pub(crate) mod check;
pub(crate) mod check_game;
pub(crate) mod doctor;
mod exit;
mod flags;
mod judge;
pub(crate) mod learn;
mod manual;
pub(crate) mod r#match;
mod new;
mod new_game;
pub(crate) mod openings;
mod pack;
mod pictures;
mod play;
pub(crate) mod replay;
pub(crate) mod report;
mod run;
mod serve;
pub(crate) mod solve;
pub(crate) mod test;
mod token;
pub(crate) mod tournament;
pub(crate) mod tune;
pub(crate) mod verify;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use exit::Exit;
use tracing::Level;

use crate::error::{Cause, Error, Result, Unfit};
use crate::output::note;
use crate::process::machine;
use crate::run::slurm;
use crate::text;

/// For a bot that declines.
const GAME_HINT: &str = "To play another game or on another board, add --game NAME or --size ROWSxCOLS.";

/// Another game is no remedy for a file that `@perfect` cannot use.
fn needs_game_hint(unfit: &Unfit) -> bool {
    unfit.cause == Cause::Declines && !unfit.detail.contains(referee_bots::UNUSABLE_SOLUTION)
}

/// Plays games between programs, called bots, and gives each the same CPU time
#[derive(Parser)]
#[command(name = "referee", version, args_override_self = true, max_term_width = 110)]
#[command(after_help = "Examples, in the order of your first steps:
  referee play @random @sister    Watch two built-in bots play a game
  referee new python mybot        Write a working bot into the folder mybot
  referee check mybot             Check that your bot follows the protocol
  referee match mybot @grandpa    Find out which of two bots is stronger

`referee COMMAND --help` explains a command. `referee bot` lists the built-in bots.")]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Print details of what the referee is doing to stderr
    #[arg(short, long, global = true, help_heading = "Output")]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    Play(play::Play),
    Match(r#match::Match),
    Tournament(tournament::Tournament),
    Tune(tune::Tune),
    Openings(openings::Openings),
    Report(report::Report),
    Replay(replay::ReplayCommand),
    Verify(verify::Verify),
    Test(test::Test),
    Check(check::CheckCommand),
    New(new::New),
    NewGame(new_game::NewGame),
    Pack(pack::Pack),
    Serve(serve::Serve),
    Token(token::Token),
    Doctor(doctor::Doctor),
    Solve(solve::Solve),
    Learn(learn::Learn),
    Bot(bot::BotCommand),
    Completions(manual::Completions),
    Man(manual::Man),
}

pub fn main() -> ExitCode {
    let exit = run().unwrap_or_else(|error| {
        if !matches!(error, Error::Interrupted | Error::ClosedOutput) {
            // A message may quote the user's text, of any length.
            let lines: Vec<_> = error.to_string().lines().map(|line| text::shortened(line, 1000)).collect();
            note!("error: {}", text::plain_lines(&lines.join("\n"), ""));
        }
        if matches!(&error, Error::Unfit(unfit) if needs_game_hint(unfit)) {
            note!("{GAME_HINT}");
        }
        Exit::of(&error)
    });
    crate::own::library::end_processes();
    ExitCode::from(exit as u8)
}

fn run() -> Result<Exit> {
    let words: Vec<String> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    machine::survive_file_size_limit();
    match &words[..] {
        // Each game may launch two of these, so they skip the parser.
        [command, name] if command == "bot" && !name.starts_with('-') => return bot::serve(name),
        [command, folder, shard] if command == slurm::TASK_ARGUMENT => {
            return slurm::play_task(folder.as_ref(), shard.parse().map_err(Error::input)?)
                .map(|()| Exit::Done);
        }
        _ => {}
    }
    let matches = Cli::command().try_get_matches().unwrap_or_else(|error| with_tip(error).exit());
    let Cli { command, verbose } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    refuse_dash(&matches)?;
    // `serve` keeps a log for its operator.
    let is_server = matches!(command, Command::Serve(_));
    if let Some(level) = verbose.then_some(Level::DEBUG).or(is_server.then_some(Level::INFO)) {
        tracing_subscriber::fmt()
            .with_max_level(level)
            .with_target(false)
            .with_writer(std::io::stderr)
            .init();
    }
    match command {
        Command::Play(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Tournament(command) => command.run(),
        Command::Tune(command) => command.run(),
        Command::Openings(command) => command.run(),
        Command::Report(command) => command.run(),
        Command::Replay(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Test(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::New(command) => command.run(),
        Command::NewGame(command) => command.run(),
        Command::Pack(command) => command.run(),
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
    const ONLY_READ: [&str; 5] = ["data", "from", "logs", "openings", "position"];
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
            "use --rounds N, with which every bot plays N pairs of games against every other"
        }
        (Some("match" | "check" | "tune"), ErrorKind::UnknownArgument, word) if !word.starts_with('-') => {
            r#"a bot that is a command line needs quotes around it, as in "perl bot.pl""#
        }
        (Some("play"), ErrorKind::UnknownArgument, "--gif") => {
            "`referee replay games.jsonl --gif FILE` draws the last game"
        }
        (Some("solve"), ErrorKind::UnknownArgument, word) if !word.starts_with('-') => {
            "give the game and the size with flags, as in: referee solve --game domineering --size 4x4"
        }
        (Some("test"), ErrorKind::MissingRequiredArgument, _) => {
            "--bot takes all the words after it, so name the suite first: referee test @family --bot mybot"
        }
        _ => return error,
    };
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    error
}
