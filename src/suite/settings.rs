//! The settings of a case: from flags, from the case and from the top of its suite, in that order.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use referee_rules::games;
use toml::de::DeValue;

use super::keys::Keys;
use crate::error::Result;
use crate::own::Options;
use crate::program::{OPENSPIEL, Spec};
use crate::settings::Settings;
use crate::units;

/// The keys that may stand at the top or in a case.
pub const KEYS: [&str; 18] = [
    "bot",
    "seed",
    "game",
    "size",
    "option",
    "seats",
    "game-time",
    "position",
    "opening-plies",
    "openings",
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
pub fn read(keys: &Keys, outer: &Settings, base: &Path) -> Result<Settings> {
    let time = |key| keys.flag(key, units::milliseconds);
    // At the top, `position` is mostly the list of those cases.
    let position = match keys.value("position") {
        Some(value) if value.is_array() && keys.start == 0 => None,
        _ => keys.get::<PathBuf>("position")?.map(|path| base.join(path)),
    };
    let own = Settings {
        game: keys.get::<String>("game")?.map(|game| as_flag(&game, base)),
        options: options(keys)?,
        seats: keys.count("seats")?,
        game_time: time("game-time")?,
        size: keys.flag("size", str::parse)?,
        position,
        opening_plies: keys.count("opening-plies")?,
        openings: keys.get::<PathBuf>("openings")?.map(|path| base.join(path)),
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
    if own.openings.is_some() && own.opening_plies.is_some() {
        return Err(keys.wrong("openings", "write `openings` or `opening-plies`, not both"));
    }
    // Unlike a flag, a key can switch something off.
    Ok(Settings {
        no_credit: keys.get("no-credit")?.unwrap_or(outer.no_credit),
        sandbox: keys.get("sandbox")?.unwrap_or(outer.sandbox),
        fresh: keys.get("fresh")?.unwrap_or(outer.fresh),
        ..own.or(outer)
    })
}

/// A suite's `game`, as a command in the current folder would name it.
fn as_flag(game: &str, base: &Path) -> String {
    match games::by_name(game) {
        Ok(built_in) => built_in.name().into(),
        Err(_) if game.starts_with(OPENSPIEL) => game.into(),
        Err(_) => Spec::parse(game, base).argument(),
    }
}

/// `option` is a table, or is written as the flag is: once, or in a list.
fn options(keys: &Keys) -> Result<Options> {
    let flags: Vec<String> = match keys.value("option") {
        Some(DeValue::String(flag)) => vec![flag.to_string()],
        Some(DeValue::Array(_)) => keys.get("option")?.unwrap_or_default(),
        _ => return Ok(keys.get("option")?.unwrap_or_default()),
    };
    flags.iter().map(|flag| units::option(flag).map_err(|why| keys.wrong("option", why))).collect()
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
        ("--seats", number(settings.seats)),
        ("--game-time", time(settings.game_time)),
        ("--position", settings.position.as_ref().map(|path| path.to_string_lossy().into())),
        ("--opening-plies", number(settings.opening_plies)),
        ("--openings", settings.openings.as_ref().map(|path| path.to_string_lossy().into())),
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
    let options = settings.options.iter().map(|(key, value)| ("--option", Some(format!("{key}={value}"))));
    let values =
        values.into_iter().chain(options).filter_map(|(flag, value)| Some([flag.into(), value?])).flatten();
    values.chain(switches.into_iter().filter(|&(_, is_on)| is_on).map(|(flag, _)| flag.into())).collect()
}
