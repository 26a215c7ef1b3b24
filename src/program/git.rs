//! Bots that are a commit's version of a file or a folder. They are copied to the cache by the user's own `git`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::cache::{self, Entry};
use super::{Builder, MAX_BYTES, MAX_FILES, Prepared, path_argument, project};
use crate::error::{Context, Error, Result};
use crate::hash::Hash;
use crate::text::quoted;

/// What stands before `REV:PATH`.
pub const PREFIX: &str = "git:";

/// `path` is where the bot lies in the work tree. It need not exist there any more.
pub(super) fn prepare(revision: &str, path: &Path, builder: &Builder) -> Result<Prepared> {
    let shown = path_argument(path);
    let repository = Repository::around(path)?;
    let commit = repository.object(&format!("{revision}^{{commit}}"))?.ok_or_else(|| {
        let revision = quoted(revision);
        Error::input(format!(
            "the repository of {shown} has no commit {revision}; `git log --oneline` lists them"
        ))
    })?;
    let in_commit = |path: &Path| repository.object(&format!("{commit}:./{}", path.to_string_lossy()));
    let object = in_commit(&repository.way)?.ok_or_else(|| {
        Error::input(format!("{} has no {shown}; was it added and committed by then?", quoted(revision)))
    })?;
    // A script may import the files beside it, so its whole folder is copied.
    let (tree, file) = match repository.git(&["cat-file", "-t", &object])?.trim() {
        "tree" => (object, None),
        _ => {
            let folder = in_commit(repository.way.parent().unwrap_or(Path::new("")))?;
            (folder.unwrap_or_default(), repository.way.file_name())
        }
    };
    let copy = repository.copy(&tree)?;
    let (bot, folder) = match file {
        Some(file) => (copy.files().join(file), path.parent().unwrap_or(path)),
        None => (project::find(&copy.files())?, path),
    };
    let named = |path: &Path| PathBuf::from(format!("{PREFIX}{revision}:{}", path_argument(path)));
    let origin = named(&std::path::absolute(path).context("cannot find the current folder")?);
    let mut prepared = project::prepare_copy(copy, &bot, &named(folder), origin, builder)?;
    prepared.program.commit = Some(commit);
    Ok(prepared)
}

struct Repository {
    /// The deepest folder of the bot's path that exists, and the rest of that path.
    folder: PathBuf,
    way: PathBuf,
    git_dir: PathBuf,
}

impl Repository {
    fn around(path: &Path) -> Result<Self> {
        let whole = std::path::absolute(path).context("cannot find the current folder")?;
        let folder = whole.ancestors().find(|folder| folder.is_dir()).unwrap_or(&whole);
        let git_dir = run(git_in(folder).args(["rev-parse", "--absolute-git-dir"]))?.map_err(|why| {
            Error::input(format!("cannot find the git repository of {}: {why}", path_argument(path)))
        })?;
        let way = whole.strip_prefix(folder).unwrap_or(&whole).into();
        Ok(Self { folder: folder.into(), way, git_dir: git_dir.trim_end_matches('\n').into() })
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        run(git_in(&self.folder).args(arguments))?.map_err(failed)
    }

    /// The id of what this names, if anything.
    fn object(&self, name: &str) -> Result<Option<String>> {
        let found = run(git_in(&self.folder).args(["rev-parse", "--verify", "--end-of-options", name]))?;
        Ok(found.ok().map(|id| id.trim().into()))
    }

    fn require_small(&self, tree: &str) -> Result<()> {
        let listing = self.git(&["ls-tree", "-r", "--long", "--full-tree", tree])?;
        let bytes: u64 =
            listing.lines().filter_map(|line| line.split_whitespace().nth(3)?.parse::<u64>().ok()).sum();
        if listing.lines().count() > MAX_FILES || bytes > MAX_BYTES {
            return Err(Error::input(format!(
                "in that commit its folder has more than {MAX_FILES} files or {} MiB; give the bot a \
                 folder of its own",
                MAX_BYTES >> 20
            )));
        }
        Ok(())
    }

    /// Checks a tree out into the cache, once for each content. It has an index of its own, and runs no hook.
    fn copy(&self, tree: &str) -> Result<Entry> {
        let entry = Entry::lease(&Hash::new("git tree").field(tree).hex())?;
        let _turn = entry.take_turn()?;
        if entry.is_complete() {
            return Ok(entry);
        }
        self.require_small(tree)?;
        cache::trim()?;
        entry.clear()?;
        let scratch = tempfile::tempdir().system("cannot make a temporary folder")?;
        let mut command = git_in(&entry.files());
        command.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", entry.files());
        command.env("GIT_INDEX_FILE", scratch.path().join("index"));
        for setting in ["hooksPath=/dev/null", "fsmonitor=", "splitIndex=false", "sparseCheckout=false"] {
            command.args(["-c", &format!("core.{setting}")]);
        }
        run(command.args(["read-tree", "--reset", "-u", "--no-recurse-submodules", tree]))?
            .map_err(failed)?;
        entry.complete()?;
        Ok(entry)
    }
}

fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(folder).stdin(Stdio::null());
    command
}

/// What it printed, or its complaint.
fn run(git: &mut Command) -> Result<Result<String, String>> {
    let output = git.output().context("cannot run git; is it installed?")?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(if output.status.success() {
        Ok(text(&output.stdout))
    } else {
        Err(text(&output.stderr).trim().into())
    })
}

fn failed(complaint: String) -> Error {
    Error::input(format!("git failed: {complaint}"))
}
