//! Flags that several commands share.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::RangedU64ValueParser;
use referee_rules::{Size, games};
use serde_json::Value;

use crate::settings::Settings;
use crate::units;

/// How a bot is named, for `--help`.
pub const BOT: &str = "Give a bot's folder, such as mybot, or a built-in bot, such as @random. You may also give a source \
     file, a program, a command line in quotes, or git:REV:PATH. To choose its name, write new=mybot";

#[derive(Args, Clone, Copy, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct Style {
    /// Print only JSON on stdout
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
    let game =
        games::by_name(text).map_err(|why| format!("{why}. This command takes only built-in games"))?;
    Ok(game.name().into())
}

/// A built-in game gets its usual spelling. Anything else names a program.
fn any_game(text: &str) -> Result<String, String> {
    Ok(game_name(text).unwrap_or_else(|_| text.into()))
}

#[derive(Args)]
#[command(next_help_heading = "The game")]
pub struct RulesFlags {
    #[arg(long, value_name = "GAME", value_parser = any_game, help = game_help())]
    game: Option<String>,

    /// The size of the board, such as 9x6. 8 means 8x8. A game that you wrote gets it as the options `rows`
    /// and `cols` [default: the game's usual size]
    #[arg(long, value_name = "ROWSxCOLS")]
    size: Option<Size>,

    /// Pass an option to your own game. VALUE is read as JSON if possible, and otherwise as text. May be
    /// repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = units::option)]
    option: Vec<(String, Value)>,

    /// The number of players in your own game [default: the game's usual number]
    #[arg(long, value_name = "N")]
    seats: Option<usize>,

    /// The CPU time that your own game may use for each answer [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds)]
    game_time: Option<u64>,
}

fn game_help() -> String {
    let names: Vec<_> = games::ALL.iter().map(|game| game.name()).collect();
    format!(
        "The game. The built-in games are {}. For a game that you wrote, give its folder. You may also give a \
         source file, a program, a command line or openspiel:NAME [default: {}]",
        names.join(", "),
        names[0]
    )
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
#[command(mut_arg("game", |flag| flag.help("The program of your own game, which is needed to replay it [default: the program that was used in the \
     logged games, if you have run it on this machine]")))]
#[command(mut_arg("size", |flag| flag.help("Override the options `rows` and `cols` in the log")))]
#[command(mut_arg("option", |flag| flag.help("Override an option in the log. May be repeated")))]
pub struct ReplayFlags {
    #[command(flatten)]
    rules: RulesFlags,

    /// Run the program that --game names in the sandbox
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

    /// Start from the position in this JSON file, such as {"board": [[0, 1], [-1, 0]], "player": 1}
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

    /// Start each game with this many random plies, so that the games differ. A ply is one move by one player
    /// [default: 0 for a single game; in a match or a tournament, the game chooses a small number]
    #[arg(long, value_name = "N")]
    opening_plies: Option<usize>,

    /// Take the first moves of each game from this opening book, instead of choosing them at random. `referee
    /// openings` makes a book
    #[arg(long, value_name = "FILE", conflicts_with = "opening_plies")]
    openings: Option<PathBuf>,

    /// End a game as a draw after this many plies. A ply is one move by one player [default: no limit; 2000
    /// in dodgem; 10000 in your own game, unless it sets a limit]
    #[arg(long, value_name = "N")]
    max_plies: Option<usize>,

    /// The CPU time that a bot is given for each move, such as 50ms or 0.5s [default: 1s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    move_time: Option<u64>,

    /// Turn off credit. Credit is the time that a bot did not use on earlier moves, and that it may normally
    /// spend later in the game
    #[arg(long, help_heading = "Limits")]
    no_credit: bool,

    /// The CPU time that a bot may use to start, until it answers `ready` [default: 10s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    start_time: Option<u64>,

    /// How long a bot may sleep or wait, without computing, before it answers [default: 5s]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    idle_time: Option<u64>,

    /// The memory that all of a bot's processes may use together [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes, help_heading = "Limits")]
    memory: Option<u64>,

    /// Run the bots, your own game and their builds in the sandbox. There they see only their own files, have
    /// no network, and can start only a limited number of processes
    #[arg(long, help_heading = "Limits")]
    sandbox: bool,

    /// The CPU time that a build may use in the sandbox [default: 2m]
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = "Limits")]
    build_time: Option<u64>,

    /// Save what each bot prints to stderr in this folder. Each game gets a file of up to 1 MiB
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
    /// The log, which is the file to which every finished game is added [default: games.jsonl; no log in
    /// `test` and `check`]
    #[arg(long, value_name = "FILE", overrides_with = "no_log")]
    log: Option<PathBuf>,

    /// Do not write a log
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
