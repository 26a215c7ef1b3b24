//! From a bot or a game as the user names it to one that is built and ready to launch.

pub mod archive;
mod build;
pub mod cache;
pub mod clutter;
mod command;
mod course;
mod files;
mod folder;
mod game;
mod git;
mod imports;
mod java;
mod language;
pub mod project;
pub mod runtime;
mod spec;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

pub use build::Builder;
use files::Stamp;
pub use files::content_hash;
pub use folder::{MAX_BYTES, MAX_FILES, Manifest};
pub use game::{GameProgram, OPENSPIEL};
pub use imports::stray_import;
pub use language::extensions as source_extensions;
pub use language::{is_bot as is_source_of_bot, is_source};
use referee_bots::BuiltIn;
pub use spec::{BotKind, Spec, path_argument, stem};

use crate::error::{Error, Result, Unfit};
use crate::game::Action;
use crate::hash::Hash;
use crate::output::note;
use crate::process::Launch;
use crate::process::machine::OWN_PROGRAM;
use crate::sync::{self, Task, locked};

/// A bot that can be seated at any number of games.
#[derive(Debug)]
pub struct Entrant {
    pub name: String,
    /// Tells the versions of a bot apart, wherever their files lie.
    pub digest: String,
    /// Its time a move, if that is not the run's.
    pub move_ms: Option<u64>,
    pub own_files: Vec<PathBuf>,
    pub mover: Mover,
}

/// Who makes an entrant's moves.
#[derive(Debug)]
pub enum Mover {
    Program(Box<Program>),
    Human,
    /// Follows this game, all seats' moves from ply 0, and resigns when the game leaves it.
    Script(Vec<Action>),
}

#[derive(Debug, Default)]
pub struct Program {
    pub launch: Launch,
    /// The files that are run where they lie, and so could be edited in mid-run.
    stamps: Vec<Stamp>,
    /// Keeps its build in the cache.
    build: Option<cache::Entry>,
    /// For one of our own bots: its entry in their list.
    pub built_in: Option<&'static BuiltIn>,
    /// The git commit that it was taken from.
    commit: Option<String>,
    /// A bot's digest, in the form to which more variables can be added.
    digest: Option<Hash>,
    /// The user's folder, of which it runs in a copy.
    source: Option<PathBuf>,
}

impl Program {
    /// Fails if a new launch would no longer be what the digest stands for.
    fn require_unchanged(&self, manifest_name: &str) -> Result<()> {
        match self.stamps.iter().find(|stamp| stamp.has_changed()) {
            None => Ok(()),
            Some(stamp) => Err(Error::System(format!(
                "{} was changed during the run. To keep editing during a run, use a folder with a \
                 {manifest_name}",
                stamp.path.display()
            ))),
        }
    }
}

/// What each kind of bot comes to, before the user's `--set` is applied.
struct Prepared {
    program: Program,
    digest: Hash,
    own_files: Vec<PathBuf>,
}

impl Entrant {
    /// Finds and builds the bot. A failure that is this bot's alone is [`Error::Unfit`].
    pub fn prepare(spec: &Spec, builder: &Builder) -> Result<Self> {
        Self::prepare_unnamed(spec, builder).map_err(|error| error.of_bot(&spec.name))
    }

    /// Prepares many bots, `jobs` at once. One that is unfit does not stop the others.
    pub fn prepare_all(specs: &[Spec], builder: &Builder, jobs: usize) -> Result<Vec<Result<Self, Unfit>>> {
        let (queue, results) = (Mutex::new(specs.iter().enumerate()), Mutex::new(BTreeMap::new()));
        let next = || locked(&queue).next();
        let stop = AtomicBool::new(false);
        let work = || {
            while let Some((at, spec)) = next().filter(|_| !stop.load(Ordering::Relaxed)) {
                crate::interrupt::check()?;
                let prepared = Unfit::apart(Self::prepare(spec, builder))?;
                locked(&results).insert(at, prepared);
            }
            Ok(())
        };
        sync::run_together((0..jobs.min(specs.len())).map(|_| Box::new(work) as Task), &stop)?;
        Ok(std::mem::take(&mut *locked(&results)).into_values().collect())
    }

    fn prepare_unnamed(spec: &Spec, builder: &Builder) -> Result<Self> {
        let Prepared { mut program, digest, mut own_files } = match &spec.kind {
            BotKind::Human => return Ok(Self::without_program(&spec.name, Mover::Human)),
            BotKind::BuiltIn(text) => built_in(text, &spec.base)?,
            BotKind::Folder(path) | BotKind::File(path) => project::prepare(path, builder)?,
            BotKind::Command(text) => command::prepare(text, &spec.base)?,
            BotKind::Git { revision, path } => git::prepare(revision, path, builder)?,
        };
        let launch = &mut program.launch;
        launch.folder.get_or_insert_with(|| spec.base.clone());
        let (arguments, named) = command::digest_words(Hash::new("arguments"), &spec.args, &spec.base)?;
        launch.readable.extend(named.iter().cloned());
        own_files.extend(named);
        launch.argv.extend(spec.args.iter().cloned());
        launch.env.extend(spec.env.iter().cloned());
        runtime::fit_to_memory(&mut launch.argv, builder.memory);
        if let Some(sandbox) = &builder.host.sandbox {
            own_files.iter().try_for_each(|file| sandbox.require_hidden(file))?;
            if let Some(stray) = stray_import(&own_files).filter(|_| !builder.quiet) {
                note!("warning: in the sandbox a bot sees only its own files, and {stray}");
            }
        }
        let digest = add_variables(digest.field(arguments.hex()), &spec.env);
        program.digest = Some(digest.clone());
        let (name, mover) = (spec.name.clone(), Mover::Program(program.into()));
        Ok(Self { name, digest: digest.hex(), move_ms: spec.move_ms, own_files, mover })
    }

    /// The same build under another name, as if `--set` had given it these variables too. It must not outlive this
    /// entrant, which keeps the build in the cache. `None` for a bot that is no program.
    pub fn with_variables(&self, name: &str, variables: &[(String, String)]) -> Option<Self> {
        let Mover::Program(base) = &self.mover else { return None };
        let digest = add_variables(base.digest.clone()?, variables);
        let mut launch = base.launch.clone();
        launch.env.extend(variables.iter().cloned());
        let program = Program {
            launch,
            stamps: base.stamps.clone(),
            built_in: base.built_in,
            commit: base.commit.clone(),
            ..Program::default()
        };
        let mover = Mover::Program(program.into());
        Some(Self {
            name: name.into(),
            digest: digest.hex(),
            move_ms: self.move_ms,
            own_files: Vec::new(),
            mover,
        })
    }

    /// An opponent that needs no process: see [`Mover::Script`].
    pub fn script(name: &str, moves: Vec<Action>) -> Self {
        Self::without_program(name, Mover::Script(moves))
    }

    fn without_program(name: &str, mover: Mover) -> Self {
        let digest = Hash::new("no program").hex();
        Self { name: name.into(), digest, move_ms: None, own_files: Vec::new(), mover }
    }

    /// The command as the log has it.
    pub fn command(&self) -> Vec<String> {
        let Mover::Program(program) = &self.mover else { return Vec::new() };
        let shown = |word: &String| if word == OWN_PROGRAM { "referee".into() } else { word.clone() };
        program.launch.argv.iter().map(shown).collect()
    }

    /// The variables that `--set` gave it.
    pub fn env(&self) -> BTreeMap<String, String> {
        let Mover::Program(program) = &self.mover else { return BTreeMap::new() };
        program.launch.env.iter().cloned().collect()
    }

    /// The files in its folder that are not among its own, by their paths in there.
    pub fn left_out_files(&self) -> Vec<String> {
        let Mover::Program(program) = &self.mover else { return Vec::new() };
        program.source.iter().flat_map(|folder| folder::other_files(folder, &self.own_files)).collect()
    }

    /// The git commit that it was taken from.
    pub fn commit(&self) -> Option<String> {
        let Mover::Program(program) = &self.mover else { return None };
        program.commit.clone()
    }

    /// Fails if a new launch would no longer be the bot that the digest stands for.
    pub fn require_unchanged(&self) -> Result<()> {
        let Mover::Program(program) = &self.mover else { return Ok(()) };
        program.require_unchanged(folder::MANIFEST)
    }

    pub fn built_in(&self) -> Option<&'static BuiltIn> {
        let Mover::Program(program) = &self.mover else { return None };
        program.built_in
    }
}

fn add_variables(digest: Hash, variables: &[(String, String)]) -> Hash {
    digest.fields(variables.iter().flat_map(|(name, value)| [name, value]))
}

fn built_in(text: &str, base: &Path) -> Result<Prepared> {
    drop(referee_bots::configure(text).map_err(Error::Input)?);
    // An option may name a file, such as a model.
    let words: Vec<String> = text.split([':', ',']).map(String::from).collect();
    let built_in = referee_bots::built_in(text).ok();
    let is_exact_name = built_in.is_some_and(|bot| bot.name == words[0]);
    let version = if is_exact_name { referee_bots::version(text).map_err(Error::Input)? } else { 0 };
    let version = Hash::new("built-in").number(version.into()).field(&words[0]);
    let options: Vec<String> = words[1..].to_vec();
    let (digest, own_files) = command::digest_words(version, &options, base)?;
    let argv = vec![OWN_PROGRAM.into(), "bot".into(), text.into()];
    let launch = Launch { argv, readable: own_files.clone(), ..Launch::default() };
    let stamps = own_files.iter().map(|file| Stamp::new(file)).collect::<Result<_>>()?;
    Ok(Prepared { program: Program { launch, stamps, built_in, ..Program::default() }, digest, own_files })
}
