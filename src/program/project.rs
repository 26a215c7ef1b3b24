//! Finds the bot in a folder or an archive, as people hand them in.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::archive::{self, Archive, Format, Room};
use super::cache::{self, Entry};
use super::folder::{self, GAME_MANIFEST, MANIFEST};
use super::{Builder, Prepared, clutter, files, language};
use crate::error::{Context, Error, Result, Unfit};
use crate::hash::Hash;

/// How many folders that hold nothing else may lie around a project.
const WRAPPERS: usize = 8;
/// How the names of files end that are handed in beside a bot, for people to read.
const DOCUMENTS: [&str; 8] = [".pdf", ".doc", ".docx", ".odt", ".rtf", ".md", "readme", "readme.txt"];

/// `path` is a folder or a file.
pub(super) fn prepare(path: &Path, builder: &Builder) -> Result<Prepared> {
    let found = find(path)?;
    match archive::format_of(&found).filter(|_| found.is_file()) {
        Some(format) => prepare_archive(&found, format, builder),
        None => prepare_unpacked(&found, builder),
    }
}

fn prepare_unpacked(path: &Path, builder: &Builder) -> Result<Prepared> {
    if path.is_dir() { folder::prepare(path, MANIFEST, builder) } else { language::prepare(path, builder) }
}

/// What a folder without a bot.toml stands for: its one folder that has one, or else its only folder, archive or
/// source file. Failing that, it is the folder itself.
pub fn find(path: &Path) -> Result<PathBuf> {
    let mut found = path.to_owned();
    for _ in 0..WRAPPERS {
        if !found.is_dir() || has_manifest(&found) || found.join(GAME_MANIFEST).is_file() {
            break;
        }
        let content = content(&found)?;
        let projects: Vec<_> = content.iter().filter(|path| has_manifest(path)).collect();
        let may_be_bot =
            |path: &Path| path.is_dir() || archive::format_of(path).is_some() || language::is_bot(path);
        found = match (&projects[..], &content[..]) {
            ([project], _) => project.to_path_buf(),
            (_, [only]) if may_be_bot(only) => only.clone(),
            _ => break,
        };
    }
    Ok(found)
}

fn has_manifest(folder: &Path) -> bool {
    folder.join(MANIFEST).symlink_metadata().is_ok()
}

fn is_document(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    path.is_file() && DOCUMENTS.iter().any(|end| name.ends_with(end))
}

/// Without clutter, documents and hidden files, and without links, which could lead to somebody else's bot.
fn content(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.context(format_args!("cannot list {}", folder.display()))?;
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| {
        !is_hidden(path) && !path.is_symlink() && !clutter::is_clutter(path) && !is_document(path)
    });
    Ok(paths)
}

/// Calls `read` with what [`find`] finds in a folder, a file or an archive.
pub fn with_unpacked<T>(path: &Path, read: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let found = find(path)?;
    let Some(format) = archive::format_of(&found).filter(|_| found.is_file()) else { return read(&found) };
    let unpacked = unpack(&found, format)?;
    read(&find(&unpacked.files())?)
}

fn prepare_archive(path: &Path, format: Format, builder: &Builder) -> Result<Prepared> {
    let unpacked = unpack(path, format)?;
    let file = std::path::absolute(path).context("cannot find the current folder")?;
    let found = find(&unpacked.files())?;
    if archive::format_of(&found).is_some() && found.is_file() {
        return Err(Error::input(format!("{} contains only another archive; use that one", path.display())));
    }
    let prepared = prepare_copy(unpacked, &found, path, file.clone(), builder)?;
    Ok(Prepared { own_files: vec![file], ..prepared })
}

/// Prepares the `bot` in a `copy` in the cache. Messages call the copy `shown`, and builds come from `origin`.
pub(super) fn prepare_copy(
    copy: Entry,
    bot: &Path,
    shown: &Path,
    origin: PathBuf,
    builder: &Builder,
) -> Result<Prepared> {
    let prepared = prepare_unpacked(bot, &Builder { origin: Some(origin), ..builder.clone() });
    // Nobody knows the files by their place in the cache.
    let renamed = |text: &str| text.replace(&*copy.files().to_string_lossy(), &shown.to_string_lossy());
    let mut prepared = prepared.map_err(|error| match error {
        Error::Input(why) => Error::Input(renamed(&why)),
        Error::Unfit(unfit) => Unfit { detail: renamed(&unfit.detail), ..unfit }.into(),
        other => other,
    })?;
    // A script is run where it was copied.
    prepared.program.build.get_or_insert(copy);
    prepared.program.source = None;
    Ok(prepared)
}

/// Into the cache, once for each content.
fn unpack(path: &Path, format: Format) -> Result<Entry> {
    let entry = Entry::lease(&Hash::new("archive").field(files::content_hash(path)?).hex())?;
    let _turn = entry.take_turn()?;
    if entry.is_complete() {
        return Ok(entry);
    }
    cache::trim()?;
    let file = File::open(path).context(format_args!("cannot read {}", path.display()))?;
    entry.clear()?;
    Archive::check(BufReader::new(file), format, Room::OF_A_BOT)
        .and_then(|archive| archive.unpack(&entry.files()))
        .map_err(|error| match error {
            Error::Input(why) => Error::input(format!("{}: {why}", path.display())),
            other => other,
        })?;
    entry.complete()?;
    Ok(entry)
}

/// The names of a bot's own files in a folder, with its bot.toml and without clutter.
pub fn own_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut names = folder::own_files(folder)?;
    let is_clutter = |name: &Path| name.file_name().is_some() && clutter::is_clutter(&folder.join(name));
    names.retain(|name| !name.ancestors().any(is_clutter));
    Ok(names)
}

/// A zip of these files of a folder.
pub fn zip(folder: &Path, names: &[PathBuf]) -> Result<Vec<u8>> {
    archive::zip(names.iter().map(|name| {
        let path = folder.join(name);
        Ok((name.to_string_lossy(), fs::read(&path).context(format_args!("cannot read {}", path.display()))?))
    }))
}
