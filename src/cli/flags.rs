//! Flags that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::RangedU64ValueParser;
use referee_rules::{Size, games};
use serde_json::Value;

use crate::settings::Settings;
use crate::units;

/// How a bot is named, for `--help`.
pub const BOT: &str = "[NAME=]WHAT: a @built-in, a folder with a bot.toml, a source file, a program, a command line or git:REV:PATH";

#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct Style {
    /// Print JSON on stdout, and nothing else
    #[arg(long)]
    pub json: bool,

    /// Print only the result
    #[arg(long, short)]
    pub quiet: bool,
}

impl Style {
    /// Whether there is a reader who wants to follow along.
    pub fn is_chatty(self) -> bool {
        !self.json && !self.quiet
    }
}

pub fn jobs() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=u16::MAX.into())
}

pub fn game_name(text: &str) -> Result<String, String> {
    let game = games::by_name(text).map_err(|why| format!("{why}. This takes only built-in games"))?;
    Ok(game.name().into())
}

/// A built-in game gets its usual spelling. Anything else names a program.
fn any_game(text: &str) -> Result<String, String> {
    Ok(game_name(text).unwrap_or_else(|_| text.into()))
}

#[derive(Args)]
#[command(next_help_heading = "The game")]
pub struct RulesFlags {
    #[arg(long, value_name = "WHAT", value_parser = any_game, help = game_help())]
    game: Option<String>,

    /// The board, such as 9x6; 8 means 8x8. Your own game gets it as the options rows and cols [default: the game's own]
    #[arg(long, value_name = "ROWSxCOLS")]
    size: Option<Size>,

    /// An option for your own game; VALUE is JSON, or else text. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = units::option)]
    option: Vec<(String, Value)>,

    /// The number of seats in your own game [default: the game's own]
    #[arg(long, value_name = "N")]
    seats: Option<usize>,

    /// CPU time in which your own game must answer [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds)]
    game_time: Option<u64>,
}

fn game_help() -> String {
    let names: Vec<_> = games::ALL.iter().map(|game| game.name()).collect();
    let own = "a folder with a game.toml, a source file, a program, a command line or openspiel:NAME";
    format!("One of {}; or your own: {own} [default: {}]", names.join(", "), names[0])
}

impl RulesFlags {
    pub fn read(&self) -> Settings {
        Settings {
            game: self.game.clone(),
            size: self.size,
            options: self.option.iter().cloned().collect(),
            seats: self.seats,
            game_time: self.game_time,
            ..Settings::default()
        }
    }
}

/// For the commands that play logged games again.
#[derive(Args)]
#[command(mut_arg("seats", |flag| flag.hide(true)))]
#[command(mut_arg("game", |flag| flag.help("Replay games of your own with this program [default: the one that played them, if you have run it here]")))]
#[command(mut_arg("size", |flag| flag.help("Override the logged options rows and cols")))]
#[command(mut_arg("option", |flag| flag.help("Override a logged option; may be repeated")))]
pub struct ReplayFlags {
    #[command(flatten)]
    rules: RulesFlags,

    /// Confine the program that --game names
    #[arg(long, requires = "game")]
    sandbox: bool,
}

impl ReplayFlags {
    /// As the user named it.
    pub fn program(&self) -> Option<&str> {
        self.rules.game.as_deref()
    }

    pub fn apply(&self, style: Style) -> crate::error::Result<()> {
        Settings { sandbox: self.sandbox, quiet: style.quiet, ..self.rules.read() }.use_for_replays()
    }
}

#[derive(Args)]
pub struct GameFlags {
    #[command(flatten)]
    rules: RulesFlags,

    /// Begin from the position in this JSON file, such as {"board": [[0, 1], [-1, 0]], "player": 1}
    #[arg(long, value_name = "FILE")]
    position: Option<PathBuf>,
}

impl GameFlags {
    pub fn read(&self) -> Settings {
        Settings { position: self.position.clone(), ..self.rules.read() }
    }
}

#[derive(Args)]
pub struct SettingsFlags {
    #[command(flatten)]
    board: GameFlags,

    /// Random moves that the referee plays first [default: the game's own where sets are played, else 0]
    #[arg(long, value_name = "N")]
    opening_plies: Option<usize>,

    /// Take the openings from this book, which `referee openings` makes, instead of drawing them
    #[arg(long, value_name = "FILE", conflicts_with = "opening_plies")]
    openings: Option<PathBuf>,

    /// End a game level after this many plies [default: none; 2000 in dodgem; 10000 in your own game, unless it says]
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,

    /// CPU time a move, such as 50ms or 0.5s [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    move_time: Option<u64>,

    /// Do not carry unused time over to the next move
    #[arg(long, help_heading = "Limits")]
    no_credit: bool,

    /// CPU time from launch to `ready` [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    start_time: Option<u64>,

    /// Time that one reply may spend asleep [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    idle_time: Option<u64>,

    /// Memory of all of a bot's processes together [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes, help_heading = "Limits")]
    memory: Option<u64>,

    /// Confine the bots, your own game and their builds: own files only, no network, a cap on processes
    #[arg(long, help_heading = "Limits")]
    sandbox: bool,

    /// CPU time of a build in the sandbox [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    build_time: Option<u64>,

    /// Keep what each bot prints to stderr in this folder: a file for each game, of up to 1 MiB
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    stderr_dir: Option<PathBuf>,
}

impl SettingsFlags {
    pub fn read(&self) -> Settings {
        Settings {
            opening_plies: self.opening_plies,
            openings: self.openings.clone(),
            stderr_dir: self.stderr_dir.clone(),
            max_plies: self.max_plies,
            move_time: self.move_time,
            no_credit: self.no_credit,
            start_time: self.start_time,
            idle_time: self.idle_time,
            memory: self.memory,
            sandbox: self.sandbox,
            build_time: self.build_time,
            ..self.board.read()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct LogFlags {
    /// The log to which games are appended [default: games.jsonl; none in `test` and `check`]
    #[arg(long, value_name = "FILE", overrides_with = "no_log")]
    log: Option<PathBuf>,

    /// Log nothing
    #[arg(long)]
    no_log: bool,
}

impl LogFlags {
    pub fn default_to(&mut self, path: &str) {
        self.log.get_or_insert_with(|| path.into());
    }

    /// The log of a command that keeps none unless told to.
    pub fn if_asked(&self) -> Option<&Path> {
        self.log.as_deref().filter(|_| !self.no_log)
    }

    /// The log of a command that keeps one unless told otherwise.
    pub fn path(&self) -> Option<&Path> {
        (!self.no_log).then(|| self.log.as_deref().unwrap_or(Path::new("games.jsonl")))
    }
}
