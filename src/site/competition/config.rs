//! `competition.toml`, and the flags that override it.

use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Context, Error, Result};
use crate::file::Replacement;
use crate::program::Manifest;
use crate::run::slurm::{Cluster, FILE_DELAY_SECONDS};
use crate::settings::{Settings, Setup};
use crate::suite::keys::{self, Keys};
use crate::{suite, text, units};

pub const FILE: &str = "competition.toml";
/// Has every key in a comment.
const TEMPLATE: &str = include_str!("competition.toml");
/// The keys that a suite has too.
const SETTINGS: [&str; 16] = [
    "game",
    "size",
    "option",
    "seats",
    "game-time",
    "position",
    "opening-plies",
    "openings",
    "max-plies",
    "move-time",
    "no-credit",
    "start-time",
    "idle-time",
    "memory",
    "build-time",
    "fresh",
];
const OWN_KEYS: [&str; 13] = [
    "title",
    "announcement",
    "close",
    "private-failures",
    "qualify",
    "require",
    "house",
    "schedule",
    "rounds",
    "ladder-games",
    "final",
    "default-bot",
    "slurm",
];
const FINAL_KEYS: [&str; 3] = ["format", "finalists", "sets"];
const DEFAULT_BOT_KEYS: [&str; 3] = ["run", "build", "files"];
const SLURM_KEYS: [&str; 3] = ["games", "shards", "sbatch"];
const TABLES: [(&str, [&str; 3]); 3] =
    [("final", FINAL_KEYS), ("default-bot", DEFAULT_BOT_KEYS), ("slurm", SLURM_KEYS)];
pub const MOST_ROUNDS: usize = 10_000;
/// With more entrants than this, [`ScheduleKind::Auto`] is a ladder.
pub const LARGEST_ROUND_ROBIN: usize = 40;
const LADDER_GAMES: usize = 60;
const MOST_FINALISTS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ScheduleKind {
    #[default]
    RoundRobin,
    Ladder,
    Auto,
}

impl FromStr for ScheduleKind {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        word(text).ok_or("a schedule is round-robin, ladder or auto")
    }
}

/// The variant that a word names, however it is spaced or capitalised.
fn word<T: serde::de::DeserializeOwned>(text: &str) -> Option<T> {
    serde_json::from_value(text.trim().to_lowercase().replace([' ', '_'], "-").into()).ok()
}

/// What `serve` is told on its command line.
pub struct Flags {
    pub settings: Settings,
    pub rounds: Option<usize>,
    pub kind: Option<ScheduleKind>,
    pub qualify: Option<String>,
    pub close: Option<SystemTime>,
}

/// The settings that may change while the site runs.
#[derive(Clone, Default, PartialEq)]
pub struct Notice {
    pub title: Option<String>,
    pub announcement: Option<String>,
    pub close: Option<SystemTime>,
    pub hides_failures: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FinalFormat {
    Knockout,
    RoundRobin,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct FinalRules {
    pub format: FinalFormat,
    pub finalists: usize,
    pub sets: u64,
}

pub struct Slurm {
    pub cluster: Cluster,
    /// The final is always played there.
    pub plays_ranked_games: bool,
}

pub struct Config {
    pub settings: Settings,
    pub notice: Notice,
    pub qualify: Option<String>,
    pub require: Option<String>,
    /// As the file names them.
    pub house: Vec<String>,
    /// `None` leaves it to the folder.
    pub kind: Option<ScheduleKind>,
    pub rounds: u64,
    pub ladder_games: u64,
    pub final_rules: Option<FinalRules>,
    pub slurm: Option<Slurm>,
}

fn read_text(folder: &Path) -> Result<String> {
    if folder.join(FILE).exists() { text::read_file(&folder.join(FILE)) } else { Ok(TEMPLATE.into()) }
}

fn with_keys<T>(folder: &Path, read: impl FnOnce(&Keys) -> Result<T>) -> Result<T> {
    let (file, text) = (folder.join(FILE).display().to_string(), read_text(folder)?);
    let table = keys::parse(&file, &text)?;
    let keys = Keys::top(&file, &text, &table);
    for (table, own_keys) in TABLES {
        if let Some(key) = own_keys.iter().find(|key| keys.value(key).is_some()) {
            return Err(keys
                .wrong(key, format!("`{key}` belongs below a line [{table}]; write that, or remove its #")));
        }
    }
    keys.allow_only(&[&OWN_KEYS[..], &SETTINGS].concat(), "of a competition")?;
    read(&keys)
}

fn number(keys: &Keys, key: &str, least: usize, most: usize) -> Result<Option<usize>> {
    match keys.count(key)? {
        Some(number) if !(least..=most).contains(&number) => {
            Err(keys.wrong(key, format!("`{key}` is from {least} to {most}")))
        }
        number => Ok(number),
    }
}

fn words(keys: &Keys, key: &str) -> Result<Option<String>> {
    Ok(keys.get::<String>(key)?.map(|words| words.trim().to_owned()).filter(|words| !words.is_empty()))
}

/// A list, or its one item.
fn list(keys: &Keys, key: &str) -> Result<Vec<String>> {
    match keys.value(key).and_then(|value| value.as_str()) {
        Some(only) => Ok(vec![only.into()]),
        None => Ok(keys.get(key)?.unwrap_or_default()),
    }
}

impl Notice {
    pub fn load(folder: &Path) -> Result<Self> {
        with_keys(folder, Self::read)
    }

    fn read(keys: &Keys) -> Result<Self> {
        let close = match keys.value("close").and_then(|value| value.as_datetime()) {
            Some(time) => Some(units::instant(&time.to_string()).map_err(|why| keys.wrong("close", why))?),
            None => keys.flag("close", units::instant)?,
        };
        Ok(Self {
            title: words(keys, "title")?,
            announcement: words(keys, "announcement")?,
            close,
            hides_failures: keys.get("private-failures")?.unwrap_or(false),
        })
    }
}

impl FinalRules {
    fn read(keys: &Keys) -> Result<Self> {
        keys.allow_only(&FINAL_KEYS, "under [final]")?;
        let format =
            keys.flag("format", |text| word(text).ok_or("a final is a knockout or a round-robin"))?;
        Ok(Self {
            format: format.unwrap_or(FinalFormat::Knockout),
            finalists: number(keys, "finalists", 2, MOST_FINALISTS)?.unwrap_or(8),
            sets: number(keys, "sets", 1, 100)?.unwrap_or(2) as u64,
        })
    }
}

impl Slurm {
    fn read(keys: &Keys) -> Result<Self> {
        keys.allow_only(&SLURM_KEYS, "under [slurm]")?;
        let is_all = |text: &str| match text.to_lowercase().as_str() {
            "all" => Ok(true),
            "final" => Ok(false),
            _ => Err(r#"write "final" or "all""#),
        };
        let cluster = Cluster {
            shards: number(keys, "shards", 1, u16::MAX.into())?.unwrap_or(16) as u64,
            options: list(keys, "sbatch")?,
            file_delay: Duration::from_secs(FILE_DELAY_SECONDS),
        };
        Ok(Self { cluster, plays_ranked_games: keys.flag("games", is_all)?.unwrap_or(false) })
    }
}

fn default_manifest(keys: &Keys) -> Result<Manifest> {
    keys.allow_only(&DEFAULT_BOT_KEYS, "under [default-bot]")?;
    let run =
        keys.get("run")?.ok_or_else(|| keys.wrong("run", "[default-bot] needs `run`, as a bot.toml does"))?;
    Ok(Manifest { run, build: keys.get("build")?, files: keys.get("files")? })
}

/// A number of rounds asks for a round robin.
fn kind(kind: Option<ScheduleKind>, rounds: Option<usize>) -> Result<Option<ScheduleKind>, &'static str> {
    match (kind, rounds) {
        (Some(ScheduleKind::Ladder), Some(_)) => {
            Err("a ladder has no rounds; `ladder-games` says how much it plays")
        }
        (_, Some(_)) => Ok(Some(ScheduleKind::RoundRobin)),
        (kind, None) => Ok(kind),
    }
}

fn is_suite_file(qualify: &str) -> bool {
    !qualify.starts_with('@') && !qualify.eq_ignore_ascii_case("none")
}

impl Config {
    /// Finds at the start what would otherwise fail only after the close.
    pub fn require_possible(&self, setup: &Setup) -> Result<()> {
        if self.final_rules.is_some_and(|rules| rules.format == FinalFormat::Knockout) && setup.seats() != 2 {
            return Err(Error::input(format!(
                r#"a knockout needs a game of two seats; write format = "round-robin" under [final] in {FILE}"#
            )));
        } else if self.slurm.is_some() && which::which("sbatch").is_err() {
            return Err(Error::input(format!("[slurm] in {FILE} needs sbatch on the PATH")));
        }
        Ok(())
    }

    pub fn load(folder: &Path, flags: &Flags) -> Result<Self> {
        with_keys(folder, |keys| {
            let mut stored = suite::read_settings(keys, &Settings::default(), folder)?;
            stored.default_manifest =
                keys.table("default-bot")?.as_ref().map(default_manifest).transpose()?;
            let rounds = number(keys, "rounds", 1, MOST_ROUNDS)?;
            let stored_kind = kind(keys.flag("schedule", str::parse)?, rounds);
            let stored_kind = stored_kind.map_err(|why| keys.wrong("rounds", why))?;
            let from_here = |qualify: String| match is_suite_file(&qualify) {
                true => folder.join(qualify).display().to_string(),
                false => qualify,
            };
            Ok(Self {
                settings: Settings { sandbox: true, ..flags.settings.or(&stored) },
                notice: Notice::read(keys)?,
                qualify: flags.qualify.clone().or(words(keys, "qualify")?.map(from_here)),
                require: words(keys, "require")?,
                house: list(keys, "house")?,
                kind: kind(flags.kind, flags.rounds).map_err(Error::input)?.or(stored_kind),
                rounds: flags.rounds.or(rounds).unwrap_or(1) as u64,
                ladder_games: number(keys, "ladder-games", 2, 100_000)?.unwrap_or(LADDER_GAMES) as u64,
                final_rules: keys.table("final")?.as_ref().map(FinalRules::read).transpose()?,
                slurm: keys.table("slurm")?.as_ref().map(Slurm::read).transpose()?,
            })
        })
    }
}

/// Writes the file for a folder that has none, with the settings that the flags ask for.
pub fn write_first(folder: &Path, flags: &Flags) -> Result<()> {
    let from_folder = |path: &str| suite::as_seen_from(folder, path);
    let mut settings = Settings { seed: None, sandbox: false, ..flags.settings.clone() };
    let options = std::mem::take(&mut settings.options);
    if let Some(program) = settings.program_name() {
        settings.game = Some(from_folder(program)?);
    }
    for path in [&mut settings.position, &mut settings.openings].into_iter().flatten() {
        *path = from_folder(&path.to_string_lossy())?.into();
    }

    let mut values: Vec<(String, Value)> = Vec::new();
    for word in suite::flags(&settings) {
        match (word.strip_prefix("--"), values.last_mut()) {
            (None, Some((_, value))) => *value = word.parse::<u64>().map_or(word.into(), Value::from),
            (key, _) => values.push((key.unwrap_or_default().into(), true.into())),
        }
    }
    let options: Vec<_> = options.iter().map(|(key, value)| format!("{key}={value}")).collect();
    values.extend((!options.is_empty()).then(|| ("option".into(), options.into())));
    if let Some(qualify) = &flags.qualify {
        let qualify = if is_suite_file(qualify) { from_folder(qualify)? } else { qualify.clone() };
        values.push(("qualify".into(), qualify.into()));
    }
    values.extend(flags.kind.map(|kind| ("schedule".into(), serde_json::json!(kind))));
    values.extend(flags.rounds.map(|rounds| ("rounds".into(), rounds.into())));
    let text = values.iter().fold(TEMPLATE.to_owned(), |text, (key, value)| with_setting(&text, key, value));
    write(folder, &text)
}

fn write(folder: &Path, text: &str) -> Result<()> {
    let written = Replacement::new(&folder.join(FILE)).and_then(|file| file.finish_with(text.as_bytes()));
    written.context(format_args!("cannot write {}", folder.join(FILE).display()))
}

/// Changes that one line of the file.
pub fn write_close(folder: &Path, close: SystemTime) -> Result<()> {
    Notice::load(folder)?;
    let time = jiff::Timestamp::try_from(close).map_err(Error::input)?;
    write(folder, &with_setting(&read_text(folder)?, "close", &time.to_string().into()))
}

/// Puts a setting in the place of the line that has it, or else of the comment that has it, or else on top.
/// TOML reads the JSON of a string, a number or a list.
fn with_setting(text: &str, key: &str, value: &Value) -> String {
    let (mut lines, setting) = (Vec::from_iter(text.lines()), format!("{key} = {value}"));
    let sets_it = |line: &str| {
        line.split_once('=').is_some_and(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
    };
    let top = lines.iter().position(|line| line.starts_with('[')).unwrap_or(lines.len());
    let commented = || lines[..top].iter().position(|line| sets_it(line.trim_start_matches('#')));
    match lines.iter().position(|line| sets_it(line)).or_else(commented) {
        Some(at) => lines[at] = &setting,
        None => lines.insert(0, &setting),
    }
    lines.join("\n") + "\n"
}
