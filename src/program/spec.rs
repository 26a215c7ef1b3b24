//! `[NAME=]WHAT`: which kind of bot an argument is, and what it is called.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::{archive, git};
use crate::error::{Error, Result};
use crate::units;

/// How a `--set` for every bot begins.
const ALL_BOTS: &str = "*:";

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub enum BotKind {
    Human,
    /// Without its `@`.
    BuiltIn(String),
    Folder(PathBuf),
    File(PathBuf),
    Command(String),
    /// A file or a folder as it was in a commit.
    Git {
        revision: String,
        path: PathBuf,
    },
}

/// A bot as the user named it. Nothing has been checked or built yet.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Spec {
    pub name: String,
    pub kind: BotKind,
    /// The folder to which its paths are relative, and in which a file or a command runs.
    pub base: PathBuf,
    pub move_ms: Option<u64>,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    /// `None` if the user gave the name. Otherwise the folders around the bot, innermost first.
    parents: Option<Vec<String>>,
}

impl Spec {
    pub fn parse(argument: &str, base: &Path) -> Self {
        let exists = |text: &str| !text.is_empty() && base.join(text).exists();
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
        let (given, what) = match argument.split_once('=') {
            Some((name, what)) if is_name(name) && !exists(argument) => (Some(name), what),
            _ => (None, argument),
        };
        let kind = match what.strip_prefix('@') {
            Some("human") => BotKind::Human,
            Some(text) => BotKind::BuiltIn(text.into()),
            None if !exists(what) => match what.strip_prefix(git::PREFIX) {
                Some(rest) => {
                    let (revision, path) = rest.split_once(':').unwrap_or((rest, "."));
                    BotKind::Git { revision: revision.into(), path: base.join(path) }
                }
                None => BotKind::Command(what.into()),
            },
            None if base.join(what).is_dir() => BotKind::Folder(base.join(what)),
            None => BotKind::File(base.join(what)),
        };
        let (derived, parents) = derive_name(&kind, base).unwrap_or_else(|| (what.into(), Vec::new()));
        Self {
            name: given.map_or(derived, String::from),
            kind,
            base: base.into(),
            move_ms: None,
            args: Vec::new(),
            env: Vec::new(),
            parents: given.is_none().then_some(parents),
        }
    }

    /// The bots of one command, with distinct names and with each `--set NAME:KEY=VALUE` applied.
    pub fn parse_all(arguments: &[String], sets: &[String]) -> Result<Vec<Self>> {
        Self::parse_all_in(Path::new("."), arguments, sets)
    }

    /// As [`Spec::parse_all`], for bots whose paths are relative to `base`.
    pub fn parse_all_in(base: &Path, arguments: &[String], sets: &[String]) -> Result<Vec<Self>> {
        let mut specs: Vec<_> = arguments.iter().map(|argument| Self::parse(argument, base)).collect();
        Self::tell_apart(&mut specs)?;
        // What is set for one bot overrides what is set for all.
        let (for_all, for_one): (Vec<_>, Vec<_>) = sets.iter().partition(|set| set.starts_with(ALL_BOTS));
        for set in for_all.into_iter().chain(for_one) {
            apply(set, &mut specs).map_err(|why| Error::input(format!("--set {set}: {why}")))?;
        }
        Ok(specs)
    }

    /// Makes the names distinct: derived ones take their parent folders, and failing that a number.
    pub fn tell_apart(specs: &mut [Self]) -> Result<()> {
        let mut taken = HashSet::new();
        let mut namesakes: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (at, spec) in specs.iter().enumerate() {
            if spec.parents.is_some() {
                namesakes.entry(spec.name.clone()).or_default().push(at);
            } else if !taken.insert(spec.name.clone()) {
                return Err(Error::input(format!(
                    "two bots are named {}; give each a name of its own",
                    spec.name
                )));
            }
        }
        for group in namesakes.values() {
            let distinct =
                |depth| group.iter().map(|&at| specs[at].with_parents(depth)).collect::<HashSet<_>>().len();
            let deepest =
                group.iter().filter_map(|&at| specs[at].parents.as_ref()).map(Vec::len).max().unwrap_or(0);
            let most = distinct(deepest);
            let depth = (0..deepest).find(|&depth| distinct(depth) == most).unwrap_or(deepest);
            for &at in group {
                let wanted = specs[at].with_parents(depth);
                let (mut name, mut number) = (wanted.clone(), 1);
                while !taken.insert(name.clone()) {
                    number += 1;
                    name = format!("{wanted}.{number}");
                }
                specs[at].name = name;
            }
        }
        Ok(())
    }

    /// The argument that names this bot in the current folder.
    pub fn argument(&self) -> String {
        let moved = |word: &str| match word.split_once('=').unwrap_or(("", word)) {
            (key, file) if self.base != Path::new(".") && self.base.join(file).is_file() => {
                format!(
                    "{key}{}{}",
                    if key.is_empty() { "" } else { "=" },
                    path_argument(&self.base.join(file))
                )
            }
            _ => word.to_owned(),
        };
        let what = match &self.kind {
            BotKind::Human => "@human".into(),
            BotKind::BuiltIn(text) => {
                format!("@{}", text.split(',').map(moved).collect::<Vec<_>>().join(","))
            }
            BotKind::Folder(path) | BotKind::File(path) => path_argument(path),
            BotKind::Git { revision, path } => format!("{}{revision}:{}", git::PREFIX, path_argument(path)),
            BotKind::Command(text) => shlex::split(text).map_or(text.clone(), |words| {
                crate::text::shell_line(&words.iter().map(|word| moved(word)).collect::<Vec<_>>())
            }),
        };
        if self.parents.is_none() { format!("{}={what}", self.name) } else { what }
    }

    /// The flags that give [`Spec::argument`] this bot's own time, arguments and environment.
    pub fn set_flags(&self) -> Vec<String> {
        let name = Self::parse(&self.argument(), Path::new(".")).name;
        let time = self.move_ms.map(|ms| format!("move-time={ms}ms"));
        let args = (!self.args.is_empty()).then(|| format!("args={}", crate::text::shell_line(&self.args)));
        let env = self.env.iter().map(|(variable, value)| format!("env.{variable}={value}"));
        time.into_iter()
            .chain(args)
            .chain(env)
            .flat_map(|set| ["--set".into(), format!("{name}:{set}")])
            .collect()
    }

    /// For every command but `play`.
    pub fn require_program(&self) -> Result<()> {
        match self.kind {
            BotKind::Human => Err(Error::input("@human plays only in `referee play`")),
            _ => Ok(()),
        }
    }

    fn with_parents(&self, depth: usize) -> String {
        self.parents
            .iter()
            .flatten()
            .take(depth)
            .fold(self.name.clone(), |name, parent| format!("{parent}/{name}"))
    }
}

/// A path as a command names it: short, and never to be taken for a flag or a built-in.
pub fn path_argument(path: &Path) -> String {
    let text = path.components().collect::<PathBuf>().to_string_lossy().into_owned();
    let bare = text.trim_start_matches("./");
    if bare.starts_with(['-', '@']) { format!("./{bare}") } else { bare.into() }
}

/// The name of a folder, or that of a file without its extension.
pub fn stem(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy();
    Some(match archive::split_name(&name) {
        _ if path.is_dir() => name.into(),
        Some((stem, _)) => stem.into(),
        None => path.file_stem()?.to_string_lossy().into(),
    })
}

fn derive_name(kind: &BotKind, base: &Path) -> Option<(String, Vec<String>)> {
    let path = match kind {
        BotKind::Human | BotKind::BuiltIn(_) => return None,
        BotKind::Git { revision, path } => {
            let (name, parents) = derive_name(&BotKind::Folder(path.clone()), base)?;
            return Some((format!("{name}@{revision}"), parents));
        }
        // `.` and `..` have no name until they are resolved.
        BotKind::Folder(path) if path.file_name().is_none() => path.canonicalize().ok()?,
        BotKind::Folder(path) | BotKind::File(path) => path.clone(),
        BotKind::Command(text) => {
            let words = shlex::split(text)?;
            let paths = || words.iter().map(|word| base.join(word));
            paths()
                .find(|path| path.is_file() && super::language::is_script(path))
                .or_else(|| paths().next())?
        }
    };
    let name = stem(&path)?;
    let around = path.parent()?.canonicalize().unwrap_or_default();
    let parents = around.ancestors().filter_map(Path::file_name).map(|name| name.to_string_lossy().into());
    Some((name, parents.collect()))
}

fn apply(set: &str, specs: &mut [Spec]) -> Result<(), String> {
    if let Some(setting) = set.strip_prefix(ALL_BOTS) {
        return specs.iter_mut().try_for_each(|spec| apply_to(spec, setting));
    }
    // A built-in's name may hold colons itself, so the longest name that fits is meant.
    let fits = |spec: &Spec| set.strip_prefix(&spec.name).is_some_and(|rest| rest.starts_with(':'));
    let Some(at) = (0..specs.len()).filter(|&at| fits(&specs[at])).max_by_key(|&at| specs[at].name.len())
    else {
        let names: Vec<_> = specs.iter().map(|spec| spec.name.as_str()).collect();
        return Err(format!("write NAME:KEY=VALUE, where NAME is one of {}, or * for all", names.join(", ")));
    };
    let setting = &set[specs[at].name.len() + 1..];
    apply_to(&mut specs[at], setting)
}

fn apply_to(spec: &mut Spec, setting: &str) -> Result<(), String> {
    let (key, value) = setting.split_once('=').ok_or("write NAME:KEY=VALUE")?;
    match (key, key.strip_prefix("env.")) {
        ("move-time", _) => spec.move_ms = Some(units::milliseconds(value)?),
        ("args", _) => spec.args.extend(shlex::split(value).ok_or("a quote is not closed")?),
        (_, Some(variable)) if !variable.is_empty() => spec.env.push((variable.into(), value.into())),
        _ => return Err("the keys are move-time, args and env.VARIABLE".into()),
    }
    Ok(())
}
