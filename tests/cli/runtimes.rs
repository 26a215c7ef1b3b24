//! What works at home works in the sandbox and within `--memory`, or the message says why not.

use serde_json::Value;

use crate::machine::Conditions;
use crate::support::{Lab, Ran, needs, needs_sandbox};

const GAME: &str = "@grandpa --size 3 --move-time 60s --no-log --json";

fn lab_with(bot: &str) -> Lab {
    Lab::new().bring(&format!("tests/bots/libraries/{bot}"))
}

fn result(conditions: Conditions, lab: &Lab, bot: &str, flags: &str) -> Value {
    conditions.run(lab, &format!("play {bot} {GAME} {flags}")).exits(0).json()["result"].take()
}

const USUAL: Conditions = Conditions { user: None, without: "" };

fn has_namespaces(conditions: Conditions) -> bool {
    conditions.run(&Lab::new(), "doctor --json").json()["sandbox"] == "landlock+seccomp+namespaces"
}

fn library_calls_work(bot: &str) {
    let name = bot.split('.').next().unwrap();
    for conditions in Conditions::each(&["", "perf", "namespaces", "namespaces,landlock2,perf"]) {
        let fewer =
            if has_namespaces(conditions) { String::new() } else { format!("--set {name}:args=fewer") };
        let result = result(conditions, &lab_with(bot), bot, &format!("--sandbox {fewer}"));
        assert_eq!(result["reason"], "resigned", "{conditions:?}: {result}");
    }
}

#[test]
fn pythons_library_works_in_the_sandbox() {
    needs!("python3");
    needs_sandbox!();
    library_calls_work("calls.py");
}

#[test]
fn nodes_library_works_in_the_sandbox() {
    needs!("node");
    needs_sandbox!();
    library_calls_work("calls.js");
}

#[test]
fn javas_library_works_in_the_sandbox() {
    needs!("javac");
    needs_sandbox!();
    library_calls_work("Calls.java");
}

#[test]
fn what_must_fail_names_the_sandbox_and_the_remedy() {
    needs!("python3");
    needs_sandbox!();
    let lab = lab_with("calls.py");
    lab.write("writer.py", "open(__file__ + '.book', 'w')\n");
    for conditions in Conditions::all("namespaces") {
        let detail = result(conditions, &lab, "writer.py", "--sandbox")["detail"].to_string();
        assert!(detail.contains("The sandbox is the likely cause") && detail.contains("$TMPDIR"), "{detail}");
    }
    let detail =
        result(Conditions { user: None, without: "namespaces" }, &lab, "calls.py", "--sandbox").to_string();
    assert!(detail.contains("`multiprocessing`") && detail.contains("sysctl"), "{detail}");
    lab.write("faulty.py", "1 / 0\n");
    assert!(!result(USUAL, &lab, "faulty.py", "--sandbox").to_string().contains("sandbox"));
}

/// A Rust bot with a library from git, under a cargo home of its own that has this configuration.
fn rust_lab(config: &str) -> Lab {
    let lab = Lab::new();
    lab.write(".cargo/config.toml", config);
    lab.write(".cargo/credentials.toml", "[registry]\ntoken = \"hush-1\"\n");
    lab.write("helper/Cargo.toml", "[package]\nname = \"helper\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    lab.write("helper/src/lib.rs", "");
    lab.run("new rust bot").exits(0);
    let url = format!("file://{}", lab.path("helper").display());
    lab.write(
        "bot/Cargo.toml",
        lab.read("bot/Cargo.toml") + &format!("\n[dependencies.helper]\ngit = \"{url}\"\n"),
    );
    let commit =
        "git init -q; git add .; git -c user.name=test -c user.email=test@example.org commit -qm start";
    lab.shell(&format!(
        "export CARGO_HOME=$PWD/.cargo RUSTC_WRAPPER=; cd helper; {commit}; cd ../bot; cargo fetch"
    ))
    .exits(0);
    lab
}

fn build(lab: &Lab, bot: &str, without: &'static str) -> Ran {
    let mut command =
        Conditions { user: None, without }.command(lab, &format!("play {bot} {GAME} --sandbox"));
    Ran::of(command.env("CARGO_HOME", lab.path(".cargo")))
}

#[test]
fn cargo_builds_with_a_configuration_and_a_git_dependency() {
    needs!("cargo", "git");
    needs_sandbox!();
    let lab = rust_lab("[build]\nrustc-wrapper = \"sccache\"\n[net]\nretry = 1\n");
    for without in ["", "namespaces"] {
        assert_eq!(build(&lab, "bot", without).exits(0).json()["result"]["reason"], "won");
    }
}

#[test]
fn a_build_never_sees_cargos_secrets() {
    needs!("cargo", "git");
    needs_sandbox!();
    let lab = rust_lab(
        "# token = \"hush-2\"\n[registries.own]\nindex = \"sparse+https://me:hush-3@example.org/\"\ntoken = \"hush-4\"\n",
    );
    lab.write(
        "spy/bot.toml",
        "build = \"sh -c 'cd $CARGO_HOME; cat config.toml credentials.toml; exit 1'\"\nrun = \"true\"\n",
    );
    for without in ["", "namespaces"] {
        let ran = build(&lab, "spy", without).refuses("credentials.toml: Permission denied");
        assert!(!ran.err.contains("hush"), "{}", ran.err);
    }
    if has_namespaces(USUAL) {
        build(&lab, "bot", "").exits(0);
    }
    build(&lab, "bot", "namespaces").refuses("Move tokens to cargo's credentials.toml");
}

#[test]
fn the_oldest_landlock_names_what_it_cannot_build() {
    needs!("cargo", "git");
    needs_sandbox!();
    let lab = rust_lab("");
    build(&lab, "bot", "landlock2").refuses("Linux 5.19 allows it");
    Conditions { user: None, without: "landlock2" }.run(&lab, "doctor").says("Rust libraries do not build");
}

fn heap_fits_the_limit(bot: &str, name: &str) {
    let lab = lab_with(bot);
    for (live, reason) in [(150, "resigned"), (300, "memory")] {
        let result = result(USUAL, &lab, bot, &format!("--memory 256MiB --set {name}:args={live}"));
        assert_eq!(result["reason"], reason, "{live} MiB: {result}");
    }
}

#[test]
fn javas_garbage_does_not_pass_the_limit() {
    needs!("javac");
    heap_fits_the_limit("Heap.java", "Heap");
}

#[test]
fn nodes_garbage_does_not_pass_the_limit() {
    needs!("node");
    heap_fits_the_limit("heap.js", "heap");
}

#[test]
fn a_long_trace_keeps_the_name_of_its_exception() {
    needs!("javac");
    let lab = lab_with("Heap.java");
    lab.run("play Heap.java @grandpa --move-time 60s")
        .says("ArrayIndexOutOfBoundsException")
        .says("at Heap.main");
    lab.run("test @family --bot Heap.java --filter grandpa --csv grades.csv --move-time 60s").exits(1);
    assert!(lab.read("grades.csv").contains("ArrayIndexOutOfBoundsException"));
}

#[test]
fn a_long_burst_of_stderr_keeps_its_start_and_its_end() {
    let lab = Lab::new();
    lab.write(
        "bot.sh",
        "{ echo 'panic: the cause'; seq 100000; } | dd bs=1M iflag=fullblock status=none >&2\n",
    );
    lab.run("play bot.sh @grandpa").says("panic: the cause").says("| 100000");
    let stderr = lab.records("games.jsonl")[0]["result"]["evidence"]["stderr"].to_string();
    assert!(stderr.starts_with("\"panic: the cause\\n1\\n") && stderr.len() < 6000, "{stderr}");
}
