//! Bots that are a folder with a `bot.toml`, and games that are one with a `game.toml`.

use std::collections::HashSet;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use serde::{Deserialize, Serialize};

use super::build::{Recipe, Source};
use super::{Builder, Prepared, Program, clutter, command};
use crate::error::{Context, Error, Result, error_number};
use crate::hash::Hash;
use crate::process::Launch;
use crate::text;

pub const MANIFEST: &str = "bot.toml";
pub const GAME_MANIFEST: &str = "game.toml";
/// As words of their own and unquoted, these are surely meant for a shell.
const SHELL_WORDS: [&str; 6] = ["&&", "||", "|", ";", ">", "<"];
/// The limits of a bot's folder.
pub const MAX_FILES: usize = 10_000;
pub const MAX_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub run: String,
    pub build: Option<String>,
    pub files: Option<Vec<String>>,
}

impl Manifest {
    /// `root` is `path` without links.
    fn read(path: &Path, root: &Path, name: &str, confined: bool) -> Result<Self> {
        let file = path.join(name);
        if !file.is_file() && path.join(GAME_MANIFEST).is_file() {
            return Err(Error::input(format!(
                "{0} is a game and not a bot; write --game {0}",
                path.display()
            )));
        } else if !file.is_file() {
            // Windows hides the extension that Notepad adds.
            let is_misnamed = file.with_added_extension("txt").is_file();
            let advice = if is_misnamed {
                format!("rename its {name}.txt to {name}")
            } else if name == GAME_MANIFEST {
                "run `referee new-game python NEW`, and copy your game.py into the folder NEW".into()
            } else {
                r#"keep the starter's, or write one with a line such as: run = "python3 bot.py""#.into()
            };
            return Err(Error::input(format!("the folder {} has no {name}; {advice}", path.display())));
        }
        require_inside(root, Path::new(name), confined)?;
        text::parse_toml(&file, &text::read_file(&file)?)
    }
}

/// The names of the files that a bot's folder consists of, with its bot.toml.
pub fn own_files(path: &Path) -> Result<Vec<PathBuf>> {
    let manifest = Manifest::read(path, path, MANIFEST, false)?;
    let mut names = list(path, MANIFEST, manifest.files.as_deref(), false)?;
    if !names.contains(&MANIFEST.into()) {
        names.push(MANIFEST.into());
    }
    Ok(names)
}

pub fn prepare(path: &Path, manifest_name: &str, builder: &Builder) -> Result<Prepared> {
    let root = path.canonicalize().context(format_args!("cannot open {}", path.display()))?;
    let confined = builder.host.sandbox.is_some();
    let manifest_path = path.join(manifest_name);
    let manifest = match builder.default_manifest.clone().filter(|_| !manifest_path.exists()) {
        Some(default) => default,
        None => Manifest::read(path, &root, manifest_name, confined)?,
    };
    let words = |key: &str, text: &str| {
        let wrong = |why| Error::input(format!("{}: `{key}`: {why}", manifest_path.display()));
        let words = command::split(text).map_err(|why| wrong(why.to_string()))?;
        match words
            .iter()
            .find(|word| SHELL_WORDS.contains(&word.as_str()) && text.contains(&format!(" {word} ")))
        {
            Some(word) => {
                Err(wrong(format!("it is run without a shell, so for {word} write sh -c '…' around it")))
            }
            None => Ok(words),
        }
    };
    let argv = words("run", &manifest.run)?;
    let build = manifest.build.as_deref().map(|text| words("build", text)).transpose()?;

    let names = list(&root, manifest_name, manifest.files.as_deref(), confined)?;
    if names.is_empty() && manifest.files.as_ref().is_some_and(|globs| !globs.is_empty()) {
        return Err(Error::input(format!("{}: `files` matches no file", manifest_path.display())));
    }
    let mut digest = Hash::new("folder").field(Hash::new("run").fields(&argv).hex());
    digest = digest.field(Hash::new("build").fields(build.iter().flatten()).hex());
    let mut files = Vec::new();
    for name in &names {
        let content = super::files::content_hash(&root.join(name))?;
        // The manifest counts by what it says, not by how it was saved.
        if name != Path::new(manifest_name) {
            digest = digest.field(name.as_os_str().as_bytes()).field(content);
        }
        files.push((name.clone(), Source::File { path: root.join(name), content }));
    }

    let build = builder.build(&Recipe { files, build }, &root)?;
    let mut readable = command::locate(&argv[0], &build.files())?;
    readable.push(build.files());
    let launch = Launch { argv, folder: Some(build.files()), readable, ..Launch::default() };
    let own_files = names.iter().map(|name| root.join(name)).collect();
    let program = Program { launch, build: Some(build), source: Some(root), ..Program::default() };
    Ok(Prepared { program, digest, own_files })
}

/// What lies in a bot's folder beside its `own` files, as far as a bot might read it. The nearest come first.
pub fn other_files(root: &Path, own: &[PathBuf]) -> Vec<String> {
    let own: HashSet<_> = own.iter().collect();
    let walk = WalkBuilder::new(root)
        .standard_filters(false)
        .filter_entry(|entry| !clutter::is_clutter(entry.path()))
        .build();
    let paths = walk.flatten().take(MAX_FILES).map(|entry| entry.into_path());
    let is_ours = |path: &Path| {
        text::is_log(path) || [MANIFEST, "suite.toml", ".gitignore"].iter().any(|name| path.ends_with(name))
    };
    let mut others: Vec<_> =
        paths.filter(|path| path.is_file() && !own.contains(path) && !is_ours(path)).collect();
    others.sort_by_cached_key(|path| (path.components().count(), path.clone()));
    others.iter().filter_map(|path| Some(path.strip_prefix(root).ok()?.to_string_lossy().into())).collect()
}

/// The bot's files, relative to its folder and in order.
fn list(root: &Path, manifest_name: &str, globs: Option<&[String]>, confined: bool) -> Result<Vec<PathBuf>> {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).follow_links(!confined).sort_by_file_name(Ord::cmp);
    let bad_glob = |error: ignore::Error| {
        Error::input(format!("{manifest_name}: `files`: {}", text::shortened(&error.to_string(), 300)))
    };
    if let Some(globs) = globs {
        let mut chosen = OverrideBuilder::new(root);
        for glob in globs.iter().map(|glob| glob.trim_start_matches("./").trim_end_matches('/')) {
            // A folder stands for all that is in it.
            chosen.add(glob).and_then(|chosen| chosen.add(&format!("{glob}/**"))).map_err(bad_glob)?;
        }
        walk.overrides(chosen.build().map_err(bad_glob)?);
    } else {
        // The walk would follow a .gitignore that is a link, or wait for ever on one that is a pipe.
        walk.hidden(true).git_ignore(true).require_git(false);
        let is_odd =
            |folder: &Path| folder.join(".gitignore").symlink_metadata().is_ok_and(|file| !file.is_file());
        let odd_folders = WalkBuilder::new(root).standard_filters(false).hidden(true).build().flatten();
        if confined && let Some(folder) = odd_folders.into_iter().find(|entry| is_odd(entry.path())) {
            return Err(Error::input(format!(
                "the .gitignore in {} is not a plain file",
                folder.path().display()
            )));
        }
    }
    let (mut names, mut bytes) = (Vec::new(), 0);
    for entry in walk.build() {
        let entry = entry.or_else(cannot_list)?;
        let name = entry.path().strip_prefix(root).unwrap_or(entry.path());
        if entry.file_type().is_some_and(|kind| kind.is_symlink()) {
            require_inside(root, name, confined)?;
        }
        let Some(file) = entry.path().metadata().ok().filter(|file| file.is_file()) else { continue };
        if globs.is_none() && is_log(entry.path()) {
            continue;
        }
        bytes += file.len();
        names.push(name.to_owned());
        if names.len() > MAX_FILES || bytes > MAX_BYTES {
            return Err(Error::input(format!(
                "the folder has more than {MAX_FILES} files or {} MiB; list those that it needs under \
                 `files` in {manifest_name}",
                MAX_BYTES >> 20
            )));
        }
    }
    Ok(names)
}

/// The system's own error says whether the bot or the machine is at fault. The walk may have wrapped it.
fn cannot_list<T>(error: ignore::Error) -> Result<T> {
    match (&error, error.io_error().and_then(error_number)) {
        (ignore::Error::WithPath { path, .. }, Some(number)) => {
            Err(io::Error::from_raw_os_error(number)).context(format_args!("cannot list {}", path.display()))
        }
        _ => Err(Error::input(format!("cannot list the bot's files: {error}"))),
    }
}

/// An untrusted bot must not get a copy of someone else's file by linking to it.
fn require_inside(root: &Path, name: &Path, confined: bool) -> Result<()> {
    if confined && !root.join(name).canonicalize().is_ok_and(|real| real.starts_with(root)) {
        return Err(Error::input(format!(
            "{} is a link that points outside the bot's folder, and the sandbox lets a bot have only its \
             own files; put a copy in place of the link, or remove it",
            name.display()
        )));
    }
    Ok(())
}

/// Logs grow with every game, which must not make a new version of the bot beside them.
fn is_log(path: &Path) -> bool {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("log") => true,
        Some("jsonl") => text::is_log(path) || path.metadata().is_ok_and(|file| file.len() == 0),
        _ => false,
    }
}
