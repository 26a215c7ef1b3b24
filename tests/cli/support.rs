//! A folder to run `referee` in, and ways to look at what it did.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use landlock::{AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};
use serde_json::Value;
use tempfile::TempDir;

pub const REFEREE: &str = env!("CARGO_BIN_EXE_referee");

/// A file of this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Says that a test is left out. In CI, which sets `REFEREE_TEST_ALL`, that fails it.
pub fn leave_out(why: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    assert!(std::env::var_os("REFEREE_TEST_ALL").is_none(), "{why}");
    // Past the harness, which would hide it.
    std::io::stderr().write_all(format!("LEFT OUT: {test}: {why}\n").as_bytes()).unwrap();
}

/// Ends the test, saying so, unless these programs are installed.
macro_rules! needs {
    ($($program:expr),+) => {
        for program in [$($program),+] {
            if which::which(program).is_err() {
                return $crate::support::leave_out(&format!("{program} is not installed"));
            }
        }
    };
}
pub(crate) use needs;

/// Whether the kernel has Landlock, without which there is no sandbox and no site.
pub fn has_landlock() -> bool {
    // The kernel is asked, and not the referee, so that a broken sandbox cannot excuse its own tests.
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    ruleset.handle_access(AccessFs::Execute).and_then(Ruleset::create).is_ok()
}

/// Ends the test, saying so, unless the machine can have a sandbox.
macro_rules! needs_sandbox {
    () => {
        if !$crate::support::has_landlock() {
            return $crate::support::leave_out("the kernel has no Landlock");
        }
    };
}
pub(crate) use needs_sandbox;

/// The flags with which to try something outside the sandbox and, if the machine has one, inside it.
pub fn confinements() -> &'static [&'static str] {
    if has_landlock() {
        return &["", "--sandbox"];
    }
    leave_out("its part in the sandbox, since the kernel has no Landlock");
    &[""]
}

/// Waits for something that must come, however busy the machine is.
#[track_caller]
pub fn eventually(what: &str, mut has_come: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_come() {
        assert!(began.elapsed() < Duration::from_secs(180), "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// An empty folder with a cache of its own.
pub struct Lab(TempDir);

impl Lab {
    pub fn new() -> Self {
        Self(TempDir::with_prefix("referee-test-").unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Copies a file or a folder of this repository here, under its own name.
    pub fn bring(self, path: &str) -> Self {
        Ran::of(self.program("cp").arg("-R").arg(repository(path)).arg(".")).exits(0);
        self
    }

    /// The records of a log.
    #[track_caller]
    pub fn records(&self, name: &str) -> Vec<Value> {
        self.read(name).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Any program, set up to run here.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("XDG_CACHE_HOME", self.path(".cache")).stdin(Stdio::null());
        command.env_remove("PYTHONUNBUFFERED").env_remove("CLICOLOR_FORCE");
        command
    }

    /// `referee` with these arguments, which are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(REFEREE);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs a shell script, in which `referee` is the binary under test.
    pub fn shell(&self, script: &str) -> Ran {
        let path =
            format!("{}:{}", Path::new(REFEREE).parent().unwrap().display(), std::env::var("PATH").unwrap());
        Ran::of(self.program("bash").env("PATH", path).args(["-ec", script]))
    }
}

/// The items of a JSON array, and none of anything else.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A command that has ended.
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text), "no {text:?} in stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no {text:?} in stderr:\n{}\nstdout:\n{}", self.err, self.out);
        self
    }

    /// It refused its input, and named this cause.
    #[track_caller]
    pub fn refuses(self, cause: &str) -> Self {
        self.exits(2).warns(cause)
    }

    /// The one JSON value on stdout, whatever the exit code.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.out, self.err))
    }
}
