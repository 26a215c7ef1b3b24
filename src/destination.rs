//! The files to which results are written. None of them may destroy a log, a solution or somebody's source.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use referee_solver::stored::is_solution;

use crate::error::{Context, Error, Result};
use crate::file::Replacement;

/// Refuses a path for a result where a slip of the hand would destroy one of those.
fn require_expendable(path: &Path) -> Result<()> {
    let what = if crate::text::is_log(path) {
        "a log"
    } else if is_solution(path) {
        "a saved solution"
    } else if crate::program::is_source(path) && path.exists() {
        "source or a suite"
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{} is {what}, and would be overwritten; name another file", path.display())))
}

/// Makes or empties a file that people may follow while it grows: see [`require_expendable`].
pub fn create_file(path: &Path) -> Result<File> {
    require_expendable(path)?;
    File::create(path).context(format_args!("cannot write {}", path.display()))
}

/// Begins a result, which takes the place of the old file only once it is whole: see [`require_expendable`].
pub fn replace_file(path: &Path) -> Result<Replacement> {
    require_expendable(path)?;
    replace_anything(path)
}

/// The same for a solution, which alone may take the place of another.
pub fn replace_solution(path: &Path) -> Result<Replacement> {
    if is_solution(path) { replace_anything(path) } else { replace_file(path) }
}

fn replace_anything(path: &Path) -> Result<Replacement> {
    Replacement::new(path).context(format_args!("cannot write {}", path.display()))
}

/// Fails where [`replace_file`] would, but changes nothing: for a result that takes long to find.
pub fn check_writable(path: &Path) -> Result<()> {
    // To open a pipe and close it again would end its reader.
    let is_special = path.exists() && !path.is_file() && !path.is_dir();
    if is_special { Ok(()) } else { replace_file(path).map(drop) }
}

/// The same for [`replace_solution`].
pub fn check_writable_for_solution(path: &Path) -> Result<()> {
    if is_solution(path) { replace_anything(path).map(drop) } else { check_writable(path) }
}

/// The files need not exist yet.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path| std::fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    let is_same = |one, other| identity(one).is_some_and(|one| Some(one) == identity(other));
    let [folder, other_folder] = [one, other].map(|path| path.with_file_name("."));
    one == other
        || is_same(one, other)
        || (one.file_name() == other.file_name() && is_same(&folder, &other_folder))
}

/// Writes a finished document to a file: see [`replace_file`].
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_file(path)?.finish_with(bytes).context(format_args!("cannot write {}", path.display()))
}

/// Is checked before the work begins, and then replaced in one step, so it never holds half a result.
pub struct Destination {
    pub path: PathBuf,
    /// Where the path led at first. `/dev/fd/3` would go on leading to the replaced file.
    target: PathBuf,
}

impl Destination {
    /// `data` is the file that the result is made from.
    pub fn new(path: PathBuf, data: &Path) -> Result<Self> {
        let refuse = |what| Err(Error::input(format!("{} is {what}; name another file", path.display())));
        if is_same_file(&path, data) {
            return refuse("the data, and would be overwritten");
        }
        if path.to_string_lossy().ends_with('/') || (path.exists() && !path.is_file()) {
            return refuse("not a plain file");
        }
        check_writable(&path)?;
        Ok(Self { target: path.canonicalize().unwrap_or_else(|_| path.clone()), path })
    }

    pub fn replace(&self, bytes: &[u8]) -> Result<()> {
        write_file(&self.target, bytes)
    }
}

/// Writes all of these files, each given by its path and its text, or none. No file is overwritten.
pub fn write_folder(folder: &Path, files: &[(&str, &str)]) -> Result<()> {
    // A link that leads nowhere is someone's file too.
    let is_taken = |name: &&str| folder.join(name).symlink_metadata().is_ok();
    let taken: Vec<_> = files.iter().map(|file| file.0).filter(is_taken).collect();
    if !taken.is_empty() {
        let (folder, taken) = (folder.display(), taken.join(", "));
        return Err(Error::input(format!(
            "{folder} already contains {taken}, so nothing was written; name a new folder"
        )));
    }
    // The deepest first, so that a file in the way of a folder is met before anything is written.
    let mut paths: Vec<_> = files.iter().map(|(name, text)| (folder.join(name), text)).collect();
    paths.sort_by_key(|(path, _)| std::cmp::Reverse(path.components().count()));
    let mut created = Vec::new();
    let written = paths.iter().try_for_each(|(path, text)| {
        std::fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| File::create_new(path))
            .inspect(|_| created.push(path))
            .and_then(|mut file| std::io::Write::write_all(&mut file, text.as_bytes()))
            .context(format_args!("cannot write {}", path.display()))
    });
    // Half of them would be in the way of the next try.
    for path in created.into_iter().filter(|_| written.is_err()) {
        let _ = std::fs::remove_file(path);
    }
    written
}
