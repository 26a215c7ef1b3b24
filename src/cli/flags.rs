//! Flags that several commands share, beside the settings of a game.

use clap::Args;

/// How a bot is named, for `--help`.
pub const BOT: &str =
    "[NAME=]WHAT: a @built-in, a folder with a bot.toml, a source file, a program or a command line";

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
