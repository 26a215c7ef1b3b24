//! From a suite's file to its cases.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::keys::{self, Keys};
use super::{Case, CaseKind, FAMILY, Suite, r#match, points, position, replay, settings};
use crate::error::{Error, Result};
use crate::program::{Builder, Entrant, Spec};
use crate::settings::Settings;
use crate::text;

/// Each kind of case, and its own keys.
const KINDS: [(&str, &[&str]); 3] = [
    ("position", &["name", "points", "board", "player", "best", "avoid"]),
    (
        "match",
        &[
            "name",
            "points",
            "against",
            "games",
            "min-score",
            "min-mean-score",
            "partial-from",
            "player",
            "seat",
        ],
    ),
    ("replay", &["name", "points", "log", "as", "against"]),
];
/// Bots are built once for all cases, so these cannot differ between them.
const TOP_KEYS: [&str; 4] = ["sandbox", "build-time", "match", "replay"];

/// What the command line says about a suite.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// They override the suite's.
    pub settings: Settings,
    /// Only the case of this name or, if there is none, those whose names contain it.
    pub filter: Option<String>,
    /// A replay case's log may be yet to be recorded.
    pub bless: bool,
    pub quiet: bool,
}

/// What the cases of a suite share while they are read.
pub struct Shared<'a> {
    pub base: &'a Path,
    pub builder: &'a Builder,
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
            let entrant = Arc::new(keys.blame("against", Entrant::prepare(&spec, self.builder))?);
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
        top.allow_only(&[&settings::KEYS[..], &TOP_KEYS].concat(), "at the top of a suite")?;
        let mut drafts = drafts(&top)?;
        let outer = settings::read(&top, &Settings::default(), base)?;
        let settings = |keys: &Keys| settings::read(keys, &outer, base).map(|own| options.settings.or(&own));

        let mut common = settings(&top)?;
        for draft in &drafts {
            common.memory = common.memory.into_iter().chain(settings(&draft.keys)?.memory).min();
        }
        let max_plies = common.max_plies.filter(|_| common.program_name().is_none());
        let (game, size, options_of_game, seats, position) = Default::default();
        let common = Settings {
            game,
            size,
            options: options_of_game,
            seats,
            position,
            max_plies,
            ..common.without_opening()
        };
        let setup = match common.setup() {
            failed if common.max_plies.is_some() => top.blame("max-plies", failed)?,
            setup => setup?,
        };
        let builder = setup.builder(options.quiet);

        if let Some(filter) = &options.filter {
            let is_exact = drafts.iter().any(|draft| draft.name == *filter);
            let is_part = |name: &str| name.to_lowercase().contains(&filter.to_lowercase());
            drafts.retain(|draft| if is_exact { draft.name == *filter } else { is_part(&draft.name) });
        }
        let mut shared = Shared { base, builder: &builder, bless: options.bless, opponents: HashMap::new() };
        let mut cases = Vec::new();
        for Draft { kind, name, keys } in drafts {
            let settings = settings(&keys)?;
            if options.settings.game.is_none() && kind != "replay" {
                let place =
                    if keys.value("game").is_some() || top.value("game").is_none() { &keys } else { &top };
                place.blame("game", settings.game())?;
            }
            let kind = match kind {
                "position" => CaseKind::Position(position::PositionCase::read(&keys, &settings, &shared)?),
                "match" => CaseKind::Match(r#match::MatchCase::read(&keys, settings, &mut shared)?.into()),
                _ => CaseKind::Replay(replay::ReplayCase::read(&keys, settings, &mut shared)?.into()),
            };
            let bot = bot_under(&keys, "bot")?.or(bot_under(&top, "bot")?);
            cases.push(Case { name, bot, points: points::read(&keys)?, kind });
        }
        Ok(Self { name: name.to_string(), base: base.into(), cases, builder, setup })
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
            keys.allow_only(&[own_keys, &settings::KEYS].concat(), &format!("of a [[{kind}]]"))?;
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
