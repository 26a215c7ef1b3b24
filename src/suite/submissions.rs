//! A folder or an archive with a submission for each student, such as Moodle's "Download all submissions".

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, Permissions};
use std::io::BufReader;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::{Context, Error, Result};
use crate::program::archive::{self, Archive, Room};
use crate::program::{BotKind, Manifest, Spec, clutter, is_source_of_bot, path_argument, stem};
use crate::text;

/// Beside the submissions: the bot.toml of each project that has none.
pub const DEFAULT_BOT: &str = "default-bot.toml";
const ROOM_OF_A_CLASS: Room = Room { files: 100_000, bytes: 4 << 30 };

pub struct Submissions {
    /// In the order of their names.
    pub students: Vec<Submission>,
    /// The names of the files that are nobody's submission.
    pub left_out: Vec<String>,
    pub default_manifest: Option<Manifest>,
    /// Holds what had to be unpacked or gathered.
    _scratch: TempDir,
}

pub struct Submission {
    pub name: String,
    /// Where the teacher finds it.
    pub source: String,
    /// Where it is while it is graded.
    pub path: PathBuf,
}

/// The parts of `Ada Lovelace_123_assignsubmission_file_bot.py`.
struct MoodleName<'a> {
    /// The student or the group, with the number that Moodle adds.
    owner: &'a str,
    /// `file`, or another way to hand in, such as `onlinetext`.
    plugin: &'a str,
    /// Empty in the name of a student's folder.
    file: &'a str,
}

impl<'a> MoodleName<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let (owner, rest) = name.split_once("_assignsubmission_")?;
        let (plugin, file) = rest.split_once('_').unwrap_or((rest, ""));
        Some(Self { owner, plugin, file })
    }

    /// The owner's name, and the same with the number, for namesakes.
    fn names(&self) -> [String; 2] {
        match self.owner.rsplit_once('_').filter(|(_, number)| number.parse::<u64>().is_ok()) {
            Some((name, number)) => [name.into(), format!("{name} ({number})")],
            None => [self.owner.into(), self.owner.into()],
        }
    }
}

/// A student's submission before it has its name.
struct Found {
    /// Its name in the class's folder. No other has the same.
    entry: String,
    /// The name that it would like, and one for when another wants that too.
    names: [String; 2],
    path: PathBuf,
}

impl Submissions {
    pub fn open(path: &Path) -> Result<Self> {
        let private = Permissions::from_mode(0o700);
        let scratch = tempfile::Builder::new().prefix("referee-class-").permissions(private).tempdir();
        let scratch = scratch.system("cannot make a folder for the submissions")?;
        let top =
            if path.is_dir() { path.to_owned() } else { unpack(path, scratch.path().join("unpacked"))? };
        let inner = wrapped_folder(&top, !path.is_dir())?;
        let (folder, shown) = (top.join(&inner), path.join(&inner));
        if folder.join("bot.toml").exists() {
            return Err(Error::input(format!(
                "{} is one bot and not a class; name it with --bot",
                path.display()
            )));
        }
        let (found, left_out) = find_all(&folder, &scratch.path().join("gathered"))?;
        if found.is_empty() {
            return Err(Error::input(format!(
                "{} has no submissions; each must be a folder, an archive or a source file in it",
                path.display()
            )));
        }
        let names = distinct_names(&found);
        let submission = |(Found { entry, path, .. }, name)| Submission {
            name,
            source: path_argument(&shown.join(entry)),
            path,
        };
        let mut students: Vec<_> = found.into_iter().zip(names).map(submission).collect();
        students.sort_by_cached_key(|student| (student.name.to_lowercase(), student.name.clone()));
        let default_bot = Some(folder.join(DEFAULT_BOT)).filter(|file| file.is_file());
        let read = |file: PathBuf| text::parse_toml(&shown.join(DEFAULT_BOT), &text::read_file(&file)?);
        Ok(Self {
            students,
            left_out,
            default_manifest: default_bot.map(read).transpose()?,
            _scratch: scratch,
        })
    }
}

impl Submission {
    pub fn spec(&self) -> Spec {
        let mut spec = Spec::parse(&path_argument(&self.path), Path::new("."));
        // Whatever it is named, it is never a command.
        let kind = if self.path.is_dir() { BotKind::Folder } else { BotKind::File };
        (spec.name, spec.kind) = (self.name.clone(), kind(self.path.clone()));
        spec
    }

    /// A message about it, with the path that the teacher knows.
    pub fn with_source(&self, message: &str) -> String {
        message.replace(&path_argument(&self.path), &self.source)
    }
}

fn unpack(path: &Path, folder: PathBuf) -> Result<PathBuf> {
    let file = File::open(path).context(format_args!("cannot read {}", path.display()))?;
    let format = archive::format_of(path)
        .ok_or_else(|| Error::input(format!("{} is not a folder, a .zip or a .tar.gz", path.display())))?;
    match Archive::check(BufReader::new(file), format, ROOM_OF_A_CLASS).and_then(|all| all.unpack(&folder)) {
        Err(Error::Input(why)) => Err(Error::input(format!("{}: {why}", path.display()))),
        unpacked => unpacked.map(|()| folder),
    }
}

/// The name and the path of all that a folder holds, without clutter and hidden files.
fn entries(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry.path());
    let all = fs::read_dir(folder).and_then(|entries| entries.map(|entry| entry.map(named)).collect());
    let mut all: Vec<_> = all.context(format_args!("cannot list {}", folder.display()))?;
    all.retain(|(name, path)| !name.starts_with('.') && !clutter::is_clutter(path));
    all.sort();
    Ok(all)
}

/// The name of the one folder in `top`, if that holds the class and is not its only student. Otherwise nothing.
fn wrapped_folder(top: &Path, is_archive: bool) -> Result<PathBuf> {
    let is_moodles = |(name, _): &(String, PathBuf)| MoodleName::parse(name).is_some();
    Ok(match &entries(top)?[..] {
        [only @ (name, folder)]
            if folder.is_dir()
                && !is_moodles(only)
                && (is_archive || entries(folder)?.iter().any(is_moodles)) =>
        {
            name.into()
        }
        _ => PathBuf::new(),
    })
}

/// The submissions, and the names of what is none. Where Moodle has put all files in one folder, each student's are
/// copied to a folder in `gathered`, under the names that the student gave them.
fn find_all(folder: &Path, gathered: &Path) -> Result<(Vec<Found>, Vec<String>)> {
    let entries = entries(folder)?;
    let with_files = entries.iter().filter_map(|(name, _)| MoodleName::parse(name));
    let with_files: HashSet<_> =
        with_files.filter(|name| name.plugin == "file").map(|name| name.owner).collect();
    let (mut found, mut left_out) = (BTreeMap::new(), Vec::new());
    for (entry, path) in &entries {
        let (entry, names, path) = match MoodleName::parse(entry) {
            Some(name) if name.plugin != "file" && with_files.contains(name.owner) => continue,
            Some(name) if path.is_file() && !name.file.is_empty() => {
                let prefix = &entry[..entry.len() - name.file.len()];
                let own = gathered.join(prefix);
                let copied = fs::create_dir_all(&own).and_then(|()| fs::copy(path, own.join(name.file)));
                copied.context(format_args!("cannot copy {entry}"))?;
                (format!("{prefix}*"), name.names(), own)
            }
            Some(name) => (entry.clone(), name.names(), path.clone()),
            None if entry == DEFAULT_BOT && path.is_file() => continue,
            None if path.is_dir() || archive::format_of(path).is_some() || is_source_of_bot(path) => {
                (entry.clone(), [stem(path).unwrap_or_default(), entry.clone()], path.clone())
            }
            None => {
                left_out.push(entry.clone());
                continue;
            }
        };
        found.insert(entry.clone(), Found { entry, names, path });
    }
    Ok((found.into_values().collect(), left_out))
}

/// Namesakes take their second names, and failing that their entries.
fn distinct_names(found: &[Found]) -> Vec<String> {
    let mut names: Vec<&String> = found.iter().map(|one| &one.names[0]).collect();
    loop {
        let mut uses = HashMap::<&String, usize>::new();
        names.iter().for_each(|&name| *uses.entry(name).or_default() += 1);
        let namesakes =
            names.iter_mut().zip(found).filter(|(name, one)| uses[**name] > 1 && **name != &one.entry);
        let mut has_changed = false;
        for (name, one) in namesakes {
            *name = if *name == &one.names[1] { &one.entry } else { &one.names[1] };
            has_changed = true;
        }
        if !has_changed {
            return names.into_iter().cloned().collect();
        }
    }
}
