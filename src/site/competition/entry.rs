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
use crate::program::{MAX_BYTES, MAX_FILES};
use crate::text;

/// How editors and downloads end the names of files that are not yet, or no longer, the real one.
const UNFINISHED: [&str; 7] = ["~", ".part", ".partial", ".filepart", ".crdownload", ".tmp", ".swp"];

/// The paths of each name. There should be one.
pub fn list(folder: &Folder) -> Result<BTreeMap<String, Vec<PathBuf>>> {
    let mut entries: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in folder::list(&folder.join(BOTS))? {
        let stem = if path.is_dir() { path.file_name() } else { path.file_stem() };
        let name = text::plain(&stem.unwrap_or_default().to_string_lossy());
        if !UNFINISHED.iter().any(|end| path.as_os_str().as_bytes().ends_with(end.as_bytes())) {
            entries.entry(name).or_default().push(path);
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
                .filter_entry(|file| file.file_name() != ".git");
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

    /// Copies the entry, and gives the copy's path from the competition's folder: the same for the same content.
    pub fn copy(&self, folder: &Folder) -> Result<PathBuf> {
        let cannot = "cannot copy an entry";
        let (bots, scratch) = (folder.join(BOTS), tempfile::tempdir_in(folder.join(COPIES)).system(cannot)?);
        let within = |path: &Path| path.strip_prefix(&bots).unwrap_or(path).to_owned();
        let mut content = Hash::new("copy");
        for (path, file) in &self.files {
            let name = within(path);
            let copied = copy_one(path, file, &scratch.path().join(&name));
            let copied = copied.context(format_args!("cannot copy {}", name.display()))?;
            content = content
                .field(name.as_os_str().as_bytes())
                .number((file.mode() & 0o170_100).into())
                .field(copied);
        }
        let home = Path::new(COPIES).join(content.hex());
        if !folder.join(&home).exists() {
            fs::rename(scratch.path(), folder.join(&home)).system(cannot)?;
        }
        Ok(home.join(within(&self.files[0].0)))
    }
}

/// Unlike the time of the last write, nobody can set this.
pub fn changed(file: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(file.ctime() as u64, file.ctime_nsec() as u32)
}

/// Gives what stands for the content. A link stays a link: building refuses one that leaves its folder.
fn copy_one(from: &Path, file: &Metadata, to: &Path) -> io::Result<Vec<u8>> {
    if file.is_dir() {
        fs::create_dir(to)?;
    } else if file.is_symlink() {
        let target = fs::read_link(from)?;
        std::os::unix::fs::symlink(&target, to)?;
        return Ok(target.as_os_str().as_bytes().into());
    } else if file.is_file() {
        let source = File::options()
            .read(true)
            .custom_flags((OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK).bits())
            .open(from)?;
        let mode = if file.mode() & 0o100 == 0 { 0o644 } else { 0o755 };
        io::copy(
            &mut io::Read::take(source, file.len()),
            &mut File::options().write(true).create_new(true).mode(mode).open(to)?,
        )?;
        return Ok(blake3::Hasher::new().update_reader(File::open(to)?)?.finalize().as_bytes().into());
    }
    Ok(Vec::new())
}
