//! A game as the replay page and the GIF draw it.

mod board;
mod ending;
mod growing;
mod shown;

pub use board::{BoardReplay, Change, Step, Wave, changes};
pub use ending::Ending;
pub use growing::Growing;
use serde::Serialize;
use serde_json::Value;
pub use shown::ShownReplay;

use super::public;
use crate::error::Result;
use crate::game::{Ply, Show};
use crate::log::Record;
use crate::text::{plain, plain_lines};

/// Who will see a replay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    /// Whoever has the log anyway.
    Owner,
    Public,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Replay {
    Board(BoardReplay),
    Shown(ShownReplay),
}

/// How a move came about.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Effort {
    /// The referee made it: in the opening, or for a seat that is out of the game.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opening: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub forced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub info: Option<String>,
}

impl Replay {
    /// Fails for a record that is not what it says.
    pub fn of(record: &Record, viewer: Viewer) -> Result<Self> {
        if record.has_board() {
            BoardReplay::of(record, viewer).map(Self::Board)
        } else {
            ShownReplay::of(record, viewer).map(Self::Shown)
        }
    }

    /// For a page that asks for a running game again and again.
    pub fn with_last_picture_only(mut self) -> Self {
        if let Self::Shown(replay) = &mut self {
            replay.plies.iter_mut().rev().skip(1).for_each(|step| step.show = Show::default());
        }
        self
    }

    pub fn names(&self) -> &[String] {
        match self {
            Self::Board(replay) => &replay.names,
            Self::Shown(replay) => &replay.names,
        }
    }
}

impl Viewer {
    /// A bot's own words.
    fn quote(self, text: &str) -> String {
        match self {
            Self::Owner => plain_lines(text, ""),
            Self::Public => plain_lines(&public::text(text), ""),
        }
    }

    fn names(self, record: &Record) -> Vec<String> {
        let shown = |name: String| plain(&if self == Self::Owner { name } else { public::name(&name) });
        record.names().into_iter().map(shown).collect()
    }

    fn effort(self, ply: &Ply, record: &Record) -> Effort {
        Effort {
            opening: ply.is_opening,
            forced: ply.is_forced,
            cpu_us: ply.cpu_us.filter(|_| !ply.is_referees() && !record.bots[ply.seat].no_clock),
            credit_us: ply.credit_us,
            info: ply.info.map(|info| self.quote(&info_lines(info))),
        }
    }
}

/// An object has a line for each field.
fn info_lines(info: &Value) -> String {
    let bare = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let Some(fields) = info.as_object() else { return bare(info) };
    fields.iter().map(|(key, value)| format!("{key}: {}", bare(value))).collect::<Vec<_>>().join("\n")
}
