//! The settings of a case: from flags, from the case and from the top of its suite, in that order.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::Args;
use referee_rules::{Game, Position, games};

use super::keys::Keys;
use crate::arena::{GameSettings, Settings, Setup};
use crate::error::Result;
use crate::process::Host;
use crate::units;

/// The keys that may stand at the top or in a case.
pub const KEYS: [&str; 14] = [
    "bot",
    "seed",
    "game",
    "size",
    "position",
    "opening-plies",
    "max-plies",
    "max-forfeits",
    "move-time",
    "no-credit",
    "start-time",
    "idle-time",
    "memory",
    "fresh",
];

/// What is `None` or `false` was not asked for.
#[derive(Args, Clone, Debug, Default)]
pub struct Terms {
    /// Decides every opening and random number [default: the suite's, or 0]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    pub seed: Option<u64>,

    /// The forfeits that a match case allows the bot under test [default: the suite's, or 0]
    #[arg(long, value_name = "N")]
    pub max_forfeits: Option<usize>,

    /// Start a new process for every game, even of a bot that offers `reuse`
    #[arg(long)]
    pub fresh: bool,

    #[command(flatten)]
    pub settings: Settings,
}

impl Terms {
    /// These terms, with those that they leave open taken from `outer`, and the table's in between.
    pub(super) fn over(&self, keys: &Keys, outer: &Self, base: &Path) -> Result<Self> {
        let time = |key| keys.flag(key, units::milliseconds);
        let switch = |key, given: bool, outer: bool| Ok(given | keys.get(key)?.unwrap_or(outer)) as Result<_>;
        // At the top, `position` is mostly the list of those cases.
        let position = match keys.value("position") {
            Some(value) if value.is_array() && keys.start == 0 => None,
            _ => keys.get::<PathBuf>("position")?.map(|path| base.join(path)),
        };
        let board = GameSettings {
            game: keys.flag("game", games::by_name)?,
            size: keys.flag("size", str::parse)?,
            position,
        };
        let (given, around) = (&self.settings, &outer.settings);
        let settings = Settings {
            board: board_over(&given.board, &board_over(&board, &around.board)),
            opening_plies: given.opening_plies.or(keys.count("opening-plies")?).or(around.opening_plies),
            max_plies: given.max_plies.or(keys.count("max-plies")?).or(around.max_plies),
            move_time: given.move_time.or(time("move-time")?).or(around.move_time),
            no_credit: switch("no-credit", given.no_credit, around.no_credit)?,
            start_time: given.start_time.or(time("start-time")?).or(around.start_time),
            idle_time: given.idle_time.or(time("idle-time")?).or(around.idle_time),
            memory: given.memory.or(keys.flag("memory", units::bytes)?).or(around.memory),
            sandbox: switch("sandbox", given.sandbox, around.sandbox)?,
            build_time: given.build_time.or(time("build-time")?).or(around.build_time),
        };
        Ok(Self {
            seed: self.seed.or(keys.flag("seed", units::seed)?).or(outer.seed),
            max_forfeits: self.max_forfeits.or(keys.count("max-forfeits")?).or(outer.max_forfeits),
            fresh: switch("fresh", self.fresh, outer.fresh)?,
            settings,
        })
    }

    /// `host` spares each case a trial of the sandbox.
    pub(super) fn setup(&self, host: &Host, game: &'static dyn Game, start: Position) -> Result<Setup> {
        let mut setup = Settings { sandbox: false, ..self.settings.clone() }.setup_from(game, start, true)?;
        (setup.host, setup.fresh) = (host.clone(), self.fresh);
        Ok(setup)
    }

    /// The flags that ask for these terms.
    pub fn flags(&self) -> Vec<String> {
        let Settings { board, .. } = &self.settings;
        let time = |ms: Option<u64>| ms.map(|ms| format!("{ms}ms"));
        let number = |number: Option<usize>| number.map(|number| number.to_string());
        let memory = |bytes| match bytes % ByteSize::mib(1).0 {
            0 => format!("{}MiB", bytes >> 20),
            _ => format!("{bytes}B"),
        };
        let values = [
            ("--seed", self.seed.map(|seed| seed.to_string())),
            ("--game", board.game.map(|game| game.name().into())),
            ("--size", board.size.map(|size| size.to_string())),
            ("--position", board.position.as_ref().map(|path| path.to_string_lossy().into())),
            ("--opening-plies", number(self.settings.opening_plies)),
            ("--max-plies", number(self.settings.max_plies)),
            ("--max-forfeits", number(self.max_forfeits)),
            ("--move-time", time(self.settings.move_time)),
            ("--start-time", time(self.settings.start_time)),
            ("--idle-time", time(self.settings.idle_time)),
            ("--build-time", time(self.settings.build_time)),
            ("--memory", self.settings.memory.map(memory)),
        ];
        let switches = [
            ("--no-credit", self.settings.no_credit),
            ("--sandbox", self.settings.sandbox),
            ("--fresh", self.fresh),
        ];
        let values = values.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
        values.chain(switches.into_iter().filter(|switch| switch.1).map(|switch| switch.0.into())).collect()
    }
}

/// A size or a position that was meant for one game does not pass to another.
fn board_over(inner: &GameSettings, outer: &GameSettings) -> GameSettings {
    let is_other_game = inner.game.zip(outer.game).is_some_and(|(one, other)| one.name() != other.name());
    let has_own = is_other_game || inner.size.is_some() || inner.position.is_some();
    GameSettings { game: inner.game.or(outer.game), ..if has_own { inner } else { outer }.clone() }
}
