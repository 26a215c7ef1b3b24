//! The entries in `bots/`: what they look like from outside, and copies of them. No link is ever followed.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use nix::fcntl::OFlag;

use super::folder::{self, BOTS, COPIES, Folder};
use crate::error::{Context, Error, Result, is_shortage};
use crate::hash::Hash;
use crate::program::clutter::is_clutter;
use crate::program::{MAX_BYTES, MAX_FILES, stem};
use crate::text;

/// How editors and downloads end the names of files that are not yet, or no longer, the real one.
const UNFINISHED: [&str; 7] = ["~", ".part", ".partial", ".filepart", ".crdownload", ".tmp", ".swp"];

/// The paths of each name. There should be one.
pub fn list(folder: &Folder) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut entries: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in folder::list(&folder.join(BOTS))? {
        let is_unfinished =
            UNFINISHED.iter().any(|end| path.as_os_str().as_bytes().ends_with(end.as_bytes()));
        if !is_unfinished && !is_clutter(&path) {
            entries.entry(text::plain(&stem(&path).unwrap_or_default())).or_default().push(path);
        }
    }
    Ok(entries)
}

/// One look at a name's files.
pub struct Sighting {
    /// Changes with any of them, and is empty if there is none.
    pub mark: String,
    files: Vec<(PathBuf, Metadata)>,
    /// Why it is no entry.
    pub flaw: Option<String>,
}

impl Sighting {
    /// Fails only if the machine has run out of something, which is no flaw of the entry.
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        Self::without(paths, is_clutter)
    }

    /// For a copy. An earlier release took clutter too, which is then part of the bot's digest.
    pub fn with_clutter(path: &Path) -> Result<Self> {
        Self::without(&[path.into()], |_| false)
    }

    fn without(paths: &[PathBuf], is_left_out: fn(&Path) -> bool) -> Result<Self> {
        let (mut files, mut flaw) = (Vec::new(), None);
        for path in paths {
            let Ok(top) = path.symlink_metadata() else { continue };
            let is_folder = top.is_dir();
            if !is_folder && !top.is_file() {
                flaw = Some("It is a link or a special file. An entry is a plain file or a folder.".into());
            }
            files.push((path.clone(), top));
            let mut walk = ignore::WalkBuilder::new(path);
            walk.standard_filters(false)
                .sort_by_file_name(Ord::cmp)
                .filter_entry(move |file| !is_left_out(file.path()));
            for found in is_folder.then(|| walk.build()).into_iter().flatten().skip(1).take(MAX_FILES) {
                match found.and_then(|file| Ok((file.path().into(), file.metadata()?))) {
                    Ok(file) => files.push(file),
                    Err(error) if error.io_error().is_some_and(is_shortage) => {
                        return Err(Error::System(format!("cannot look at an entry: {error}")));
                    }
                    Err(_) => flaw = Some("Some of its files cannot be read.".into()),
                }
            }
        }
        let bytes = files.iter().fold(0, |bytes: u64, (_, file)| bytes.saturating_add(file.len()));
        if files.len() > MAX_FILES || bytes > MAX_BYTES {
            flaw = Some(format!("It has more than {MAX_FILES} files or {} MiB.", MAX_BYTES >> 20));
        } else if paths.len() > 1 {
            flaw = Some("Several entries have this name.".into());
        }
        let mark = files.iter().fold(Hash::new("sighting"), |mark, (path, file)| {
            let numbers = [file.ino(), file.len(), file.ctime() as u64, file.ctime_nsec() as u64];
            numbers.into_iter().fold(mark.field(path.as_os_str().as_bytes()), Hash::number)
        });
        Ok(Self { mark: if files.is_empty() { String::new() } else { mark.hex() }, files, flaw })
    }

    pub fn last_change(&self) -> Option<SystemTime> {
        self.files.iter().map(|(_, file)| changed(file)).max()
    }

    /// Each file by its path from the folder that holds the entry.
    fn named(&self) -> impl Iterator<Item = (&Path, &Path, &Metadata)> {
        let around = self.files.first().and_then(|(top, _)| top.parent()).unwrap_or(Path::new(""));
        self.files.iter().map(move |(path, file)| (path.strip_prefix(around).unwrap_or(path), &**path, file))
    }

    /// By their paths within the entry.
    pub fn plain_files(&self) -> Vec<PathBuf> {
        let files = self.named().filter(|(_, _, file)| file.is_file());
        files.map(|(name, ..)| name.components().skip(1).collect()).collect()
    }

    /// A hash of the names and the contents. Only a copy is sure not to change while it is read.
    fn content(&self) -> Result<String> {
        let mut hash = Hash::new("copy");
        for (name, path, file) in self.named() {
            let kind = file.mode() & 0o170_100;
            let content = content_of(path, file).system("cannot read a copy")?;
            hash = hash.field(name.as_os_str().as_bytes()).number(kind.into()).field(content);
        }
        Ok(hash.hex())
    }

    pub fn copy_into(&self, folder: &Path) -> Result<()> {
        self.named().try_for_each(|(name, path, file)| {
            copy_one(path, file, &folder.join(name)).context(format_args!("cannot copy {}", name.display()))
        })
    }

    /// Copies the entry, and gives the copy's path from the competition's folder: the same for the same content.
    pub fn copy(&self, folder: &Folder) -> Result<PathBuf> {
        let cannot = "cannot copy an entry";
        let scratch = tempfile::tempdir_in(folder.join(COPIES)).system(cannot)?;
        self.copy_into(scratch.path())?;
        let name = self.files[0].0.file_name().unwrap_or_default();
        let home = Path::new(COPIES).join(Self::with_clutter(&scratch.path().join(name))?.content()?);
        if !folder.join(&home).exists() {
            fs::rename(scratch.path(), folder.join(&home)).system(cannot)?;
        }
        Ok(home.join(name))
    }
}

/// Whether two copies are the same, but for the clutter that an earlier release has left in the `older`.
pub fn is_same_copy(folder: &Folder, older: &Path, newer: &Path) -> Result<bool> {
    let content = |copy| Sighting::of(&[folder.join(copy)])?.content();
    Ok(older == newer || (older.file_name() == newer.file_name() && content(older)? == content(newer)?))
}

/// Unlike the time of the last write, nobody can set this.
pub fn changed(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32)
}

/// A link stays a link: building refuses one that leaves its folder.
fn copy_one(from: &Path, file: &Metadata, to: &Path) -> io::Result<()> {
    if file.is_dir() {
        fs::create_dir(to)?;
    } else if file.is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
    } else if file.is_file() {
        let source = File::options()
            .read(true)
            .custom_flags((OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK).bits())
            .open(from)?;
        let mode = if file.mode() & 0o100 == 0 { 0o600 } else { 0o700 };
        let mut copy = File::options().write(true).create_new(true).mode(mode).open(to)?;
        io::copy(&mut io::Read::take(source, file.len()), &mut copy)?;
    }
    Ok(())
}

fn content_of(path: &Path, file: &Metadata) -> io::Result<Vec<u8>> {
    if file.is_symlink() {
        Ok(fs::read_link(path)?.as_os_str().as_bytes().into())
    } else if file.is_file() {
        Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().as_bytes().into())
    } else {
        Ok(Vec::new())
    }
}
