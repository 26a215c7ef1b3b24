//! The settings of a case: from flags, from the case and from the top of its suite, in that order.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use referee_rules::games;

use super::keys::Keys;
use crate::error::Result;
use crate::settings::Settings;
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

/// The settings in a table, with those that it leaves open taken from `outer`.
pub(super) fn read(keys: &Keys, outer: &Settings, base: &Path) -> Result<Settings> {
    let time = |key| keys.flag(key, units::milliseconds);
    // At the top, `position` is mostly the list of those cases.
    let position = match keys.value("position") {
        Some(value) if value.is_array() && keys.start == 0 => None,
        _ => keys.get::<PathBuf>("position")?.map(|path| base.join(path)),
    };
    let own = Settings {
        game: keys.flag("game", games::by_name)?.map(|game| game.name().into()),
        size: keys.flag("size", str::parse)?,
        position,
        opening_plies: keys.count("opening-plies")?,
        max_plies: keys.count("max-plies")?,
        move_time: time("move-time")?,
        start_time: time("start-time")?,
        idle_time: time("idle-time")?,
        memory: keys.flag("memory", units::bytes)?,
        build_time: time("build-time")?,
        seed: keys.flag("seed", units::seed)?,
        max_forfeits: keys.count("max-forfeits")?,
        ..Settings::default()
    };
    // Unlike a flag, a key can switch something off.
    Ok(Settings {
        no_credit: keys.get("no-credit")?.unwrap_or(outer.no_credit),
        sandbox: keys.get("sandbox")?.unwrap_or(outer.sandbox),
        fresh: keys.get("fresh")?.unwrap_or(outer.fresh),
        ..own.or(outer)
    })
}

/// The flags that ask for these settings.
pub fn flags(settings: &Settings) -> Vec<String> {
    let time = |ms: Option<u64>| ms.map(|ms| format!("{ms}ms"));
    let number = |number: Option<usize>| number.map(|number| number.to_string());
    let memory = |bytes| match bytes % ByteSize::mib(1).0 {
        0 => format!("{}MiB", bytes >> 20),
        _ => format!("{bytes}B"),
    };
    let values = [
        ("--seed", settings.seed.map(|seed| seed.to_string())),
        ("--game", settings.game.clone()),
        ("--size", settings.size.map(|size| size.to_string())),
        ("--position", settings.position.as_ref().map(|path| path.to_string_lossy().into())),
        ("--opening-plies", number(settings.opening_plies)),
        ("--max-plies", number(settings.max_plies)),
        ("--max-forfeits", number(settings.max_forfeits)),
        ("--move-time", time(settings.move_time)),
        ("--start-time", time(settings.start_time)),
        ("--idle-time", time(settings.idle_time)),
        ("--build-time", time(settings.build_time)),
        ("--memory", settings.memory.map(memory)),
    ];
    let switches =
        [("--no-credit", settings.no_credit), ("--sandbox", settings.sandbox), ("--fresh", settings.fresh)];
    let values = values.into_iter().filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
    values.chain(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.into())).collect()
}
