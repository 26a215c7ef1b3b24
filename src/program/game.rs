//! The program of a user's game. It is named, built and digested as a bot is.
//!
//! The cache notes each one that has been run as a game, under its digest. That is the only way from a log
//! to a program, so a log cannot make the referee run anything else.

use std::path::{Path, PathBuf};

use referee_bots::starters::OPENSPIEL_BRIDGE;
use referee_rules::games;
use serde::{Deserialize, Serialize};

use super::build::{Recipe, Source};
use super::files::{Stamp, content_hash};
use super::folder::GAME_MANIFEST;
use super::{Builder, Prepared, Program, cache, command, folder, language, runtime, stray_import};
use crate::error::{Context, Error, Result};
use crate::file::Replacement;
use crate::hash::Hash;
use crate::output::note;
use crate::process::{Host, Launch};
use crate::text;

/// What stands before the name of one of OpenSpiel's games.
pub const OPENSPIEL: &str = "openspiel:";
/// The memory of a game in the sandbox.
const MEMORY: u64 = 4 << 30;
const NOTE_FORMAT: u32 = 1;

#[derive(Debug)]
pub struct GameProgram {
    pub digest: String,
    pub host: Host,
    program: Program,
    /// The files that are run where they lie.
    unbuilt: Vec<PathBuf>,
}

/// How a game was last run.
#[derive(Serialize, Deserialize)]
struct Note {
    format: u32,
    launch: Launch,
    sandbox: bool,
    build: Option<String>,
    /// With the hashes of their contents.
    unbuilt: Vec<(PathBuf, [u8; 32])>,
}

impl GameProgram {
    pub fn prepare(what: &str, builder: &Builder) -> Result<Self> {
        let Prepared { mut program, digest, own_files } =
            find(what, builder).map_err(|error| match error {
                Error::Unfit(unfit) => {
                    Error::input(format!("the game {}: {}", text::quoted(what), unfit.detail))
                }
                other => other,
            })?;
        let here = std::env::current_dir().context("cannot find the current folder")?;
        program.launch.folder.get_or_insert(here);
        if let Some(sandbox) = &builder.host.sandbox {
            runtime::fit_to_memory(&mut program.launch.argv, Some(MEMORY));
            own_files.iter().try_for_each(|file| sandbox.require_hidden(file))?;
        }
        let unbuilt = if program.build.is_some() { Vec::new() } else { own_files };
        if stray_import(&unbuilt).is_some() && !builder.quiet {
            note!(
                "warning: the game imports a file beside it. The referee does not notice changes to that \
                 file, and the sandbox hides it. A game of several files is a folder with a {GAME_MANIFEST}"
            );
        }
        let digest = Hash::new("game program").field(digest.hex()).hex();
        Ok(Self { digest, host: builder.host.clone(), program, unbuilt })
    }

    pub fn launch(&self) -> Result<&Launch> {
        self.program.require_unchanged(GAME_MANIFEST).map(|()| &self.program.launch)
    }

    pub fn memory(&self) -> Option<u64> {
        self.host.sandbox.as_ref().map(|_| MEMORY)
    }

    /// Notes that it has been run as a game.
    pub fn remember(&self) -> Result<()> {
        let hashed = |file: &PathBuf| Ok((file.clone(), content_hash(file)?));
        let note = Note {
            format: NOTE_FORMAT,
            launch: self.program.launch.clone(),
            sandbox: self.host.sandbox.is_some(),
            build: self.program.build.as_ref().map(cache::Entry::key),
            unbuilt: self.unbuilt.iter().map(hashed).collect::<Result<_>>()?,
        };
        let (path, note) = (note_path(&self.digest)?, serde_json::to_vec(&note).system("cannot write JSON")?);
        Replacement::private(&path)
            .and_then(|file| file.finish_with(&note))
            .system("cannot write to the cache")
    }

    /// The program of this digest, confined as it was, if this user has run it as a game and it is still there.
    pub fn recall(digest: &str) -> Result<Option<Self>> {
        let note =
            std::fs::read(note_path(digest)?).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let Some(Note { format: NOTE_FORMAT, launch, sandbox, build, unbuilt }) = note else {
            return Ok(None);
        };
        let build = build.as_deref().map(cache::Entry::lease).transpose()?;
        let is_there = build.as_ref().is_none_or(cache::Entry::is_complete)
            && launch.folder.as_deref().is_some_and(Path::is_dir)
            && unbuilt.iter().all(|(file, content)| content_hash(file).ok() == Some(*content));
        if !is_there {
            return Ok(None);
        }
        let unbuilt: Vec<_> = unbuilt.into_iter().map(|(file, _)| file).collect();
        let stamps = unbuilt.iter().map(|file| Stamp::new(file)).collect::<Result<_>>()?;
        let host = if sandbox { Host::probe().sandboxed()? } else { Host::probe() };
        let program = Program { launch, stamps, build, ..Program::default() };
        Ok(Some(Self { digest: digest.into(), host, program, unbuilt }))
    }
}

/// A log's digest may be any text, so it is hashed again.
fn note_path(digest: &str) -> Result<PathBuf> {
    Ok(cache::folder("games")?.join(Hash::new("note").field(digest).hex()))
}

fn find(what: &str, builder: &Builder) -> Result<Prepared> {
    let path = Path::new(what);
    if let Some(name) = what.strip_prefix(OPENSPIEL) {
        bridge(name, builder)
    } else if path.is_dir() {
        folder::prepare(path, GAME_MANIFEST, builder)
    } else if path.exists() {
        let around = path.parent().filter(|folder| folder.join(GAME_MANIFEST).is_file());
        if let Some(folder) = around.map(|folder| super::path_argument(&Path::new(".").join(folder))) {
            return Err(Error::input(format!("{what} is part of a game; name its folder: --game {folder}")));
        }
        language::prepare(path, builder)
    } else if command::split(what)?.first().is_some_and(|program| which::which(program).is_ok()) {
        command::prepare(what, Path::new("."))
    } else {
        let built_in: Vec<_> = games::ALL.iter().map(|game| game.name()).collect();
        Err(Error::input(format!(
            "there is no folder, file or program {what:?}, and no built-in game has that name. The built-in \
             games are {}. For your own game, give the path of its folder, which is `.` if you are in it",
            built_in.join(", ")
        )))
    }
}

fn bridge(name: &str, builder: &Builder) -> Result<Prepared> {
    const SCRIPT: &str = "bridge.py";
    let recipe = Recipe { files: vec![(SCRIPT.into(), Source::Text(OPENSPIEL_BRIDGE.into()))], build: None };
    let build = builder.build(&recipe, Path::new(OPENSPIEL))?;
    let argv = ["python3", SCRIPT, name].map(String::from).to_vec();
    let mut readable = command::locate(&argv[0], &build.files())?;
    readable.push(build.files());
    let launch = Launch { argv, folder: Some(build.files()), readable, ..Launch::default() };
    Ok(Prepared {
        program: Program { launch, build: Some(build), ..Program::default() },
        digest: Hash::new("openspiel").field(OPENSPIEL_BRIDGE).field(name),
        own_files: Vec::new(),
    })
}
