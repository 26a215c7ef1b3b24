//! Result files, logs and locks: nothing is lost to a full disk, a second writer or a missing `flock`.

use std::fs::File;
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use nix::libc;

use crate::machine::deny_calls;
use crate::support::{Lab, Ran, eventually, needs_sandbox};

/// Each ends in the flag that names its result.
const WRITERS: [&str; 9] = [
    "learn data --teacher @random --size 4 --games 5 --seed 1 --out",
    "learn data --from games.jsonl --out",
    "solve --size 2 --csv",
    "report games.jsonl --csv",
    "replay games.jsonl --quiet --html",
    "replay games.jsonl --quiet --gif",
    "play @random @random --size 2 --no-log --html",
    "test suite.toml --junit",
    "test suite.toml --csv",
];

/// `suite.toml` replays the two games of `mine` in `games.jsonl`.
fn lab_with_log() -> Lab {
    let lab = Lab::new();
    lab.run("match mine=@random @grandpa --game domineering --size 5 --games 2 --seed 1 --jobs 1").exits(0);
    lab.write("suite.toml", "bot = '@random'\n[[replay]]\nlog = 'games.jsonl'\nas = 'mine'\n");
    lab
}

fn listing(lab: &Lab) -> String {
    lab.shell("find . -name .cache -prune -o ! -type d -print | sort").exits(0).out
}

fn start(lab: &Lab, arguments: &str) -> Child {
    lab.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn wait(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

fn wait_until_blocked(child: &Child) {
    let pid = child.id().to_string();
    eventually("a wait for the lock", || {
        let locks = std::fs::read_to_string("/proc/locks").unwrap();
        locks.lines().any(|line| line.contains("-> FLOCK") && line.split(' ').any(|word| word == pid))
    });
}

#[test]
fn a_full_disk_leaves_every_older_file_as_it_was() {
    let lab = lab_with_log();
    lab.run("learn data --teacher @random --size 4 --games 20 --out small.csv").exits(0);
    lab.write("old", "kept");
    lab.write("new.toml", "bot = '@random'\n[[replay]]\nlog = 'new.jsonl'\nas = 'a'\nagainst = '@grandpa'\n");
    let (before, log) = (listing(&lab), lab.read("games.jsonl"));
    let commands = WRITERS.iter().map(|writer| format!("{writer} old")).chain(
        [
            "learn train small.csv --layers 1 --epochs 1 --out old",
            "test suite.toml --bot @grandpa --bless",
            "test new.toml --bless",
            "new python bot",
        ]
        .map(String::from),
    );
    for command in commands {
        lab.shell(&format!("prlimit --fsize=10 referee {command}")).exits(4).warns("cannot write");
        let after = (lab.read("old"), lab.read("games.jsonl"), listing(&lab));
        assert_eq!(after, ("kept".into(), log.clone(), before.clone()), "{command}");
    }
}

#[test]
fn a_result_goes_through_links_and_pipes_and_keeps_its_permissions() {
    let lab = lab_with_log();
    for writer in &WRITERS[..2] {
        let script = format!(
            "rm -rf out; mkdir out; write() {{ referee {writer} \"$1\"; }}
            write out/plain
            write /dev/stdout | cat >out/piped
            write /dev/stdout >out/redirected
            echo first >out/appended; write /dev/stdout >>out/appended
            mkfifo out/fifo; timeout 100 cat out/fifo >out/from-fifo & write out/fifo; wait
            ln -s absent out/dangling; write out/dangling
            touch out/target; chmod 640 out/target; ln -s target out/link; write out/link
            test -L out/dangling -a -L out/link -a -p out/fifo -a $(stat -c %a out/target) = 640"
        );
        lab.shell(&script).exits(0);
        let plain = lab.read("out/plain");
        for name in ["piped", "redirected", "from-fifo", "absent", "target"] {
            assert_eq!(lab.read(&format!("out/{name}")), plain, "{name}");
        }
        assert_eq!(lab.read("out/appended"), format!("first\n{plain}"));
    }
    lab.run("report games.jsonl --csv /dev/stdout").exits(0).says("mine");
    lab.run("play @random @random --size 2 --log /dev/stdout").exits(0).says(r#"{"format":1"#);
}

#[test]
fn a_dash_never_becomes_a_file() {
    let lab = lab_with_log();
    let before = listing(&lab);
    let others = [
        "match @random @grandpa --log",
        "play @random @grandpa --transcript",
        "report games.jsonl --html",
        "learn train a.csv --out",
        "learn train a.csv --out a --curves",
        "learn compare a.csv --out",
        "new python",
        "man",
    ];
    for command in WRITERS.iter().chain(&others) {
        lab.run(&format!("{command} -")).refuses("write /dev/stdout, or ./-");
    }
    assert_eq!(listing(&lab), before);
    lab.run("play @random @random --size 2 --log ./-").exits(0);
    lab.run("verify -").exits(0).says("1 game");
}

#[test]
fn too_few_descriptors_are_never_called_bad_input() {
    let lab = lab_with_log().bring("tests/bots/single/first.sh");
    lab.write("bot/deep/er/first.sh", lab.read("first.sh"));
    lab.write("bot/bot.toml", "run = 'bash deep/er/first.sh'");
    let commands = WRITERS.map(|writer| format!("{writer} result"));
    for command in commands.iter().map(String::as_str).chain(["play bot @grandpa --size 2 --no-log"]) {
        for limit in 4..24 {
            let ran = lab.shell(&format!("prlimit --nofile={limit} referee {command}"));
            assert!(matches!(ran.code, Some(0 | 4)), "{limit}: {command}: {:?} {}", ran.code, ran.err);
        }
    }
}

#[test]
fn bless_changes_nothing_but_the_games_that_differ() {
    let lab = lab_with_log();
    lab.run("play mine=@grandpa @grandpa --size 3").exits(0);
    lab.run("play @sister @grandpa --size 3").exits(0);
    let log = lab.read("games.jsonl").replace(r#""game":"#, r#""note": {"by": 1.50},  "game":"#);
    let [one, two, same, other] = log.lines().collect::<Vec<_>>()[..] else { panic!("{log}") };
    let cut = &other[..50];
    let layout = |one: &str, two: &str| format!("{same}\r\n\r\n {one}{other}\n{cut}{two}\r\n{cut}\n");
    lab.write("games.jsonl", layout(one, two));
    lab.run("test suite.toml --bot @grandpa --bless").exits(0).warns("Recorded 2 games");

    let blessed = lab.read("games.jsonl");
    let lines: Vec<_> = blessed.lines().collect();
    let (new_one, new_two) = (&lines[2][1..lines[2].len() - other.len()], &lines[3][cut.len()..]);
    assert_eq!(blessed, layout(new_one, new_two));
    assert!(new_one != one && new_two != two);
    lab.run("verify games.jsonl").exits(0).says("4 games");
}

#[test]
fn bless_waits_for_the_logs_lock_and_keeps_what_was_added_meanwhile() {
    let lab = lab_with_log();
    lab.run("play @sister @grandpa --size 3 --log late.jsonl").exits(0);
    let mut log = File::options().append(true).open(lab.path("games.jsonl")).unwrap();
    log.lock().unwrap();
    let bless = start(&lab, "test suite.toml --bot @grandpa --bless");
    wait_until_blocked(&bless);
    log.write_all(lab.read("late.jsonl").as_bytes()).unwrap();
    log.unlock().unwrap();
    wait(bless).exits(0).warns("Recorded 2 games");
    assert_eq!(lab.records("games.jsonl")[2], lab.records("late.jsonl")[0]);
}

#[test]
fn a_run_goes_on_in_the_new_log_when_the_old_one_is_replaced() {
    let lab = lab_with_log();
    let log = File::options().append(true).open(lab.path("games.jsonl")).unwrap();
    log.lock().unwrap();
    let run = start(&lab, "match @sister @grandpa --size 3 --games 4");
    wait_until_blocked(&run);
    lab.shell("cp games.jsonl copy; mv copy games.jsonl").exits(0);
    log.unlock().unwrap();
    wait(run).exits(0);
    assert_eq!(lab.records("games.jsonl").len(), 6);
}

/// Runs a test in a thread of its own, in whose child processes `flock` fails with this error.
fn without_flock(errno: i32, test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        scope.spawn(|| {
            deny_calls(&[libc::SYS_flock], errno);
            assert_eq!(tempfile::tempfile().unwrap().lock().unwrap_err().raw_os_error(), Some(errno));
            test();
        });
    });
}

#[test]
fn without_flock_referees_still_share_a_log_and_a_build() {
    for errno in [libc::ENOSYS, libc::ENOLCK] {
        without_flock(errno, || {
            let lab = lab_with_log().bring("tests/bots/single/first.sh");
            let build = format!("echo >> {}; sleep 0.5; cp first.sh built.sh", lab.path("builds").display());
            lab.write("bot/first.sh", lab.read("first.sh"));
            lab.write("bot/bot.toml", format!("build = \"sh -c '{build}'\"\nrun = 'bash built.sh'"));
            let runs = [1, 2, 3]
                .map(|seed| start(&lab, &format!("match bot twin=bot --size 3 --games 6 --seed {seed}")));
            lab.run("test suite.toml --bot @grandpa --bless").exits(0).warns("Recorded 2 games");
            for run in runs {
                wait(run).exits(0);
            }
            lab.run("verify games.jsonl").exits(0).says("20 games");
            assert_eq!(lab.read("builds").len(), 1);
            assert_eq!(lab.shell("find . -name '*.lock'").out, "");
        });
    }
}

#[test]
fn without_flock_a_killed_referees_lock_expires() {
    without_flock(libc::ENOSYS, || {
        let lab = lab_with_log();
        let marker = File::create(lab.path(".games.jsonl.lock")).unwrap();
        marker.set_modified(SystemTime::now() - Duration::from_secs(61)).unwrap();
        lab.run("play @random @random --size 2").exits(0);
        assert_eq!((lab.records("games.jsonl").len(), lab.path(".games.jsonl.lock").exists()), (3, false));
    });
}

#[test]
fn without_flock_the_site_starts_and_warns() {
    needs_sandbox!();
    without_flock(libc::ENOSYS, || {
        let lab = Lab::new();
        let mut command = lab.command("serve site --listen 127.0.0.1:0");
        let said = File::create(lab.path("said")).unwrap();
        let mut server = command.stdout(said.try_clone().unwrap()).stderr(said).spawn().unwrap();
        eventually("the server", || {
            lab.read("said").contains("http://") || server.try_wait().unwrap().is_some()
        });
        server.kill().unwrap();
        server.wait().unwrap();
        let said = lab.read("said");
        assert!(said.contains("has no locks") && said.contains("http://"), "{said}");
    });
}
