//! `git:REV:PATH`.

use serde_json::{Value, json};

use super::shell_bot;
use crate::support::{Lab, needs, needs_sandbox};

const COMMIT: &str = "git -c user.name=a -c user.email=a@example.com commit -qm change";

/// A bot that sends what its file `version` says. That is 1, and then 2, in the repository in `root`, and is 3 now.
fn history(root: &str) -> Lab {
    let lab = Lab::new();
    lab.write("my bot/bot.toml", "run = 'bash bot.sh'");
    lab.write("my bot/bot.sh", shell_bot(r#"info=$(cat "${0%bot.sh}version")"#));
    let commit = |version| format!("echo {version} >'my bot/version'; (cd '{root}'; git add .; {COMMIT})");
    lab.shell(&format!("git init -q '{root}'; {}; {}; echo 3 >'my bot/version'", commit(1), commit(2)))
        .exits(0);
    lab
}

fn played(lab: &Lab, bots: &str) -> Value {
    lab.run(&format!("play {bots} --size 3 --json")).exits(0).json()
}

#[test]
fn a_commit_plays_without_a_change_to_the_work_tree_and_the_log_keeps_it() {
    needs!("git");
    for root in [".", "my bot"] {
        let lab = history(root);
        let state = || lab.shell(&format!("cd '{root}'; find .git -type f -exec md5sum {{}} + | sort")).out;
        let before = state();
        let record = played(&lab, "'my bot' 'git:HEAD~1:my bot'");
        assert_eq!((state(), lab.read("my bot/version")), (before, "3\n".into()));
        assert_eq!([&record["info"][0], &record["info"][1]], [3, 1]);
        let commit = lab.shell(&format!("git -C '{root}' rev-parse HEAD~1")).out;
        let bots = &record["bots"];
        assert_eq!(
            json!([bots[0]["commit"], bots[1]["commit"], bots[1]["name"]]),
            json!([null, commit.trim(), "my bot@HEAD~1"])
        );
        lab.run("report games.jsonl").says(&format!("my bot@HEAD~1 (commit {})", &commit[..7]));
    }
}

#[test]
fn a_commit_is_the_same_version_as_its_files_and_outlives_them() {
    needs!("git");
    needs_sandbox!();
    let lab = history(".");
    lab.write("my bot/version", "2\n");
    let bots = played(&lab, "'my bot' 'git:HEAD:my bot/' --sandbox")["bots"].clone();
    assert_eq!(bots[0]["digest"], bots[1]["digest"]);
    lab.run("match 'my bot' 'git:HEAD:my bot' --size 3 --games 2").exits(0).warns("have the same files");
    lab.shell("cd 'my bot'; referee play . git:HEAD~1 --size 3 --no-log").exits(0).says("info 1");
    lab.shell("rm -r 'my bot'").exits(0);
    let record = played(&lab, "'old=git:HEAD~1:my bot/bot.sh' 'git:HEAD:my bot'");
    assert_eq!(
        json!([record["info"][0], record["info"][1], record["bots"][0]["name"]]),
        json!([1, 2, "old"])
    );
}

#[test]
fn what_git_cannot_find_is_named() {
    needs!("git");
    let lab = history("my bot");
    lab.run("play 'git:HEAD~9:my bot' @random").refuses("has no commit HEAD~9");
    lab.run("play 'git:--all:my bot' @random").refuses("has no commit --all");
    lab.run("play 'git:HEAD:my bot/new.py' @random").refuses("HEAD has no my bot/new.py");
    lab.run("play git:HEAD:elsewhere @random").refuses("cannot find the git repository");
}
