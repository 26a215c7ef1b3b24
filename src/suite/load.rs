//! From a suite's file to its cases.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::keys::{self, Keys};
use super::{Case, FAMILY, Kind, Suite, Terms, duel, position, replay, terms};
use crate::entrant::{Entrant, Spec, Workshop};
use crate::error::{Error, Result};
use crate::text;

/// Each kind of case, and its own keys.
const KINDS: [(&str, &[&str]); 3] = [
    ("position", &["name", "board", "player", "best", "avoid"]),
    ("match", &["name", "against", "games", "min-score", "player"]),
    ("replay", &["name", "log", "as", "against"]),
];
/// Bots are built once for all cases, so these cannot differ between them.
const TOP_KEYS: [&str; 4] = ["sandbox", "build-time", "match", "replay"];

/// What the command line says about a suite.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// They prevail over the suite's.
    pub terms: Terms,
    /// Only the case of this name or, if there is none, those whose names contain it.
    pub filter: Option<String>,
    /// A replay case's log may be yet to be recorded.
    pub bless: bool,
    pub quiet: bool,
}

/// What the cases of a suite share while they are read.
pub struct Shared<'a> {
    pub base: &'a Path,
    pub workshop: &'a Workshop,
    pub bless: bool,
    opponents: HashMap<String, Opponent>,
}

#[derive(Clone)]
pub struct Opponent {
    pub entrant: Arc<Entrant>,
    /// How a command in the current folder names it.
    pub argument: String,
}

impl Shared<'_> {
    /// The bot under the case's `against`, built.
    pub fn opponent(&mut self, keys: &Keys) -> Result<Option<Opponent>> {
        let Some(text) = bot_under(keys, "against")? else { return Ok(None) };
        if !self.opponents.contains_key(&text) {
            let spec = Spec::parse(&text, self.base);
            let entrant = Arc::new(keys.blame("against", Entrant::prepare(&spec, self.workshop))?);
            self.opponents.insert(text.clone(), Opponent { entrant, argument: spec.argument() });
        }
        Ok(self.opponents.get(&text).cloned())
    }
}

fn bot_under(keys: &Keys, key: &str) -> Result<Option<String>> {
    let text = keys.get::<String>(key)?;
    if let Some(text) = &text {
        Spec::parse(text, ".".as_ref()).require_program().map_err(|why| keys.wrong(key, why.to_string()))?;
    }
    Ok(text)
}

impl Suite {
    /// Reads a suite's file, a folder's `suite.toml` or [`FAMILY`], solves its positions and builds its
    /// opponents. Only a filter can leave it without a case.
    pub fn load(name: &str, options: &Options) -> Result<Self> {
        let path = if Path::new(name).is_dir() { Path::new(name).join("suite.toml") } else { name.into() };
        let text = match name.strip_prefix('@') {
            _ if name.eq_ignore_ascii_case(FAMILY) => include_str!("family.toml").into(),
            Some(_) if !path.exists() => {
                return Err(Error::input(format!("there is no built-in suite {name}; there is {FAMILY}")));
            }
            _ => text::read_file(&path)?,
        };
        let name = if name.eq_ignore_ascii_case(FAMILY) { FAMILY.into() } else { path.to_string_lossy() };
        let base = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let table = keys::parse(&name, &text)?;
        let top = Keys::top(&name, &text, &table);
        top.allow_only(&[&terms::KEYS[..], &TOP_KEYS].concat(), "at the top of a suite")?;
        let mut drafts = drafts(&top)?;
        let outer = Terms::default().over(&top, &Terms::default(), base)?;
        let terms = |keys: &Keys| options.terms.over(keys, &outer, base);

        let mut common = terms(&top)?.settings;
        for draft in &drafts {
            common.memory = common.memory.into_iter().chain(terms(&draft.keys)?.settings.memory).min();
        }
        common.board = Default::default();
        let setup = match common.setup(false) {
            failed if common.max_plies.is_some() => top.blame("max-plies", failed)?,
            setup => setup?,
        };
        let workshop = setup.workshop(options.quiet);

        if let Some(filter) = &options.filter {
            let is_exact = drafts.iter().any(|draft| draft.name == *filter);
            let is_part = |name: &str| name.to_lowercase().contains(&filter.to_lowercase());
            drafts.retain(|draft| if is_exact { draft.name == *filter } else { is_part(&draft.name) });
        }
        let mut shared =
            Shared { base, workshop: &workshop, bless: options.bless, opponents: HashMap::new() };
        let mut cases = Vec::new();
        for Draft { kind, name, keys } in drafts {
            let terms = terms(&keys)?;
            let kind = match kind {
                "position" => Kind::Position(position::Puzzle::read(&keys, &terms, &shared)?),
                "match" => Kind::Match(duel::Duel::read(&keys, terms, &mut shared)?.into()),
                _ => Kind::Replay(replay::Golden::read(&keys, terms, &mut shared)?.into()),
            };
            cases.push(Case { name, bot: bot_under(&keys, "bot")?.or(bot_under(&top, "bot")?), kind });
        }
        Ok(Self { name: name.to_string(), base: base.into(), cases, workshop, setup })
    }
}

/// A case whose keys are known ones.
struct Draft<'a> {
    kind: &'static str,
    name: String,
    keys: Keys<'a>,
}

fn drafts<'a>(top: &Keys<'a>) -> Result<Vec<Draft<'a>>> {
    let mut drafts = Vec::new();
    for (kind, own_keys) in KINDS {
        if kind == "position" && top.value(kind).is_some_and(|file| file.is_str()) {
            continue;
        }
        for (at, keys) in top.tables(kind)?.into_iter().enumerate() {
            keys.allow_only(&[own_keys, &terms::KEYS].concat(), &format!("of a [[{kind}]]"))?;
            let name = keys.get("name")?.filter(|name: &String| !name.trim().is_empty());
            drafts.push(Draft { kind, name: name.unwrap_or_else(|| format!("{kind} {}", at + 1)), keys });
        }
    }
    drafts.sort_by_key(|draft| draft.keys.start);
    let mut names = HashSet::new();
    if let Some(Draft { name, keys, .. }) = drafts.iter().find(|draft| !names.insert(&draft.name)) {
        return Err(keys.wrong("name", format!("two cases are named {name:?}; give each a name of its own")));
    }
    if drafts.is_empty() {
        return Err(top.wrong("", "the suite has no cases; add a [[position]], a [[match]] or a [[replay]]"));
    }
    Ok(drafts)
}
