//! Copies a bot's files to the cache and builds them there, once for each content.

use std::collections::HashMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::cache::{self, Entry};
use super::{Manifest, command, files};
use crate::error::{Cause, Context, Error, Result, Unfit};
use crate::hash::Hash;
use crate::output::note;
use crate::process::{Allowance, Host, Launch, Process};
use crate::text;

/// The memory of a build in the sandbox.
const MEMORY: u64 = 4 << 30;
/// A compiler's first errors are the ones that matter.
const KEPT_OUTPUT: usize = 16 << 10;

pub enum Source {
    File { path: PathBuf, content: [u8; 32] },
    Text(String),
}

impl Source {
    fn add_to(&self, hash: Hash) -> Hash {
        match self {
            Self::File { path, content } => {
                let mode = path.metadata().map_or(0, |file| file.permissions().mode());
                hash.field(content).number(u64::from(mode & 0o100))
            }
            Self::Text(text) => hash.field(text),
        }
    }
}

pub struct Recipe {
    /// By their names in the build's folder.
    pub files: Vec<(PathBuf, Source)>,
    pub build: Option<Vec<String>>,
}

/// The conditions under which bots are built.
#[derive(Clone, Debug)]
pub struct Builder {
    pub host: Host,
    /// The memory limit under which they will play.
    pub memory: Option<u64>,
    /// In the sandbox: the CPU time of a build, and also the time that it may sleep.
    pub build_time: Duration,
    pub quiet: bool,
    /// For a folder that has no bot.toml.
    pub default_manifest: Option<Manifest>,
    /// The archive or the commit that the files were copied from.
    pub origin: Option<PathBuf>,
}

impl Builder {
    pub fn new(host: Host, build_time: Duration, quiet: bool) -> Self {
        Self { host, memory: None, build_time, quiet, default_manifest: None, origin: None }
    }

    /// `origin` is where the bot lies. Its versions share what their compilers keep between builds.
    pub(super) fn build(&self, recipe: &Recipe, origin: &Path) -> Result<Entry> {
        let origin = self.origin.as_deref().unwrap_or(origin);
        let entry = Entry::lease(&self.key(recipe))?;
        let _turn = entry.take_turn()?;
        if entry.is_complete() {
            return Ok(entry);
        }
        cache::trim()?;
        entry.clear()?;
        lay_out(recipe, &entry.files())?;
        if let Some(argv) = &recipe.build {
            let key =
                Hash::new("intermediate").field(self.host.confinement()).field(origin.as_os_str().as_bytes());
            let shared = Entry::lease(&key.hex())?;
            let _turn = shared.take_turn()?;
            fs::create_dir_all(shared.files()).system("cannot write to the cache")?;
            date_files(recipe, &entry.files(), &shared.dates()).system("cannot write to the cache")?;
            if !self.quiet {
                note!("Building {} ...", text::plain(&origin.to_string_lossy()));
            }
            let _span = tracing::info_span!("build").entered();
            let began = Instant::now();
            let built = self.compile(argv, &entry.files(), &shared.files());
            tracing::info!(ok = built.is_ok(), "the build took {}", text::duration(began.elapsed()));
            // What an untrusted build that failed has left may be what made it fail.
            if built.is_err() && self.host.sandbox.is_some() {
                let _ = fs::remove_dir_all(shared.files());
            }
            shared.complete()?;
            built?;
        }
        entry.complete()?;
        Ok(entry)
    }

    fn key(&self, recipe: &Recipe) -> String {
        // An untrusted build could have done anything to its folder, and a trusted one read anything.
        let mut key = Hash::new("build").field(self.host.confinement()).field(std::env::consts::ARCH);
        for (name, source) in &recipe.files {
            key = source.add_to(key).field(name.as_os_str().as_bytes());
        }
        key.fields(recipe.build.iter().flatten()).hex()
    }

    fn compile(&self, argv: &[String], folder: &Path, shared: &Path) -> Result<()> {
        let within = |name: &str| shared.join(name).to_string_lossy().into_owned();
        let mut env = vec![
            ("CARGO_TARGET_DIR".into(), "target".into()),
            ("CARGO_BUILD_BUILD_DIR".into(), within("cargo")),
        ];
        let confined = self.host.sandbox.is_some();
        if confined {
            env.extend([("GOCACHE".into(), within("go")), ("CARGO_NET_OFFLINE".into(), "true".into())]);
            // A wrapper such as sccache needs a server.
            env.push(("RUSTC_WRAPPER".into(), String::new()));
            // Many cores would otherwise mean more threads than the sandbox allows.
            env.extend(["CARGO_BUILD_JOBS", "GOMAXPROCS"].map(|name| (name.into(), "4".into())));
        }
        let readable = command::locate(&argv[0], folder)?;
        let writable = vec![folder.into(), shared.into()];
        let launch = Launch { argv: argv.to_vec(), folder: Some(folder.into()), env, readable, writable };
        let time = confined.then_some(self.build_time);
        let allowance = Allowance { cpu: time, idle: time, memory: confined.then_some(MEMORY) };

        let mut process = Process::launch(&launch, &self.host)?;
        let (failure, output) = run(&mut process, allowance)?;
        let Some((cause, how)) = failure else {
            drop(process);
            // Without namespaces the sandbox ignores chmod, by which linkers mark a program.
            let is_marked = self.host.sandbox.as_ref().is_none_or(|sandbox| sandbox.has_namespaces());
            return if is_marked { Ok(()) } else { mark_executable(folder) };
        };
        let (command, words) = (
            text::shortened(&text::shell_line(argv), 300),
            text::plain_lines(&text::excerpt(&output, KEPT_OUTPUT), ""),
        );
        if let Some(shortage) = process.outside_cause(&words, folder) {
            return Err(Error::System(
                format!("the build `{command}` failed while {shortage}\n{words}").trim_end().into(),
            ));
        }
        let advice =
            self.host.sandbox.as_ref().and_then(|sandbox| sandbox.explain(&words)).unwrap_or_default();
        // Whoever asked for the build knows the bot's name.
        Err(Unfit::new("", cause, format!("the build `{command}` {how}\n{words}\n{advice}").trim_end())
            .into())
    }
}

fn lay_out(recipe: &Recipe, folder: &Path) -> Result<()> {
    let cannot = "cannot write to the cache";
    for (name, source) in &recipe.files {
        let copy = folder.join(name);
        fs::create_dir_all(copy.parent().unwrap_or(folder)).system(cannot)?;
        match source {
            Source::Text(text) => fs::write(&copy, text).system(cannot)?,
            Source::File { path, content } => {
                fs::copy(path, &copy).context(format_args!("cannot copy {}", path.display()))?;
                if files::content_hash(&copy)? != *content {
                    return Err(Error::input(format!(
                        "{} changed while it was read; try again",
                        path.display()
                    )));
                }
            }
        }
    }
    Ok(())
}

/// Cargo judges by time stamps. So the copies are dated as if the version that was built last, whichever that
/// was, had been edited into this one: only the files that differ from it are new.
fn date_files(recipe: &Recipe, folder: &Path, record: &Path) -> std::io::Result<()> {
    let before = fs::read(record).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let (before, now): (HashMap<String, SystemTime>, _) = (before.unwrap_or_default(), SystemTime::now());
    let mut dates = HashMap::new();
    for (name, source) in &recipe.files {
        let key = source.add_to(Hash::new("dated")).field(name.as_os_str().as_bytes()).hex();
        let date = before.get(&key).copied().unwrap_or(now);
        fs::File::open(folder.join(name))?.set_modified(date)?;
        dates.insert(key, date);
    }
    fs::write(record, serde_json::to_vec(&dates)?)
}

/// Why a program failed, and the same in words.
type Failed = (Cause, String);

/// Runs a program to its end. Gives how it failed, if it did, and the start of all that it printed.
fn run(process: &mut Process, allowance: Allowance) -> Result<(Option<Failed>, Vec<u8>)> {
    process.stdin.close();
    process.meter.allow(allowance)?;
    process.meter.ask(Instant::now());
    let mut output = Vec::new();
    loop {
        crate::interrupt::check()?;
        process.wait()?;
        for pipe in [&mut process.stdout, &mut process.stderr] {
            if process.status.is_some() {
                pipe.fill().system("cannot read a build's output")?;
            }
            output.extend(pipe.take_all().iter().take((KEPT_OUTPUT + 1).saturating_sub(output.len())));
        }
        if let Some(status) = process.status {
            return Ok((
                (!status.success()).then(|| (Cause::BuildFailed, format!("failed with {status}"))),
                output,
            ));
        }
        if let Some(breach) = process.meter.check(Instant::now())? {
            return Ok((
                Some((Cause::BuildStopped(format!("it {breach}")), format!("was stopped: it {breach}"))),
                output,
            ));
        }
    }
}

fn mark_executable(folder: &Path) -> Result<()> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    for file in entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())) {
        fs::set_permissions(file.path(), fs::Permissions::from_mode(0o755))
            .system("cannot write to the cache")?;
    }
    Ok(())
}
