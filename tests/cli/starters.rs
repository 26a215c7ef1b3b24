//! What the starters do before `ready`, and which of their files make a version of the bot.

mod abilities;
mod searches;

use referee_bots::starters::STARTERS;

use crate::support::{Lab, needs};

/// A new starter in `bot`, and in `input` what player 1 hears in a game.
fn starter_and_input(language: &str) -> Lab {
    let lab = Lab::new();
    lab.run(&format!("new {language} bot")).exits(0);
    lab.run("play @random @random --game domineering --size 24 --seed 1 --transcript talk").exits(0);
    let talk = lab.read("talk");
    lab.write(
        "input",
        talk.split_inclusive('\n').filter_map(|line| line.strip_prefix("1> ")).collect::<String>(),
    );
    lab
}

/// Replaces the one place in a file of `bot` that has the text `old`.
#[track_caller]
fn edit(lab: &Lab, file: &str, old: &str, new: &str) {
    let file = format!("bot/{file}");
    let text = lab.read(&file);
    assert_eq!(text.matches(old).count(), 1, "{old:?} in {file}");
    lab.write(&file, text.replace(old, new));
}

/// A shell command that builds the starter and runs it as its bot.toml says.
fn launch(lab: &Lab) -> String {
    let manifest: toml::Table = lab.read("bot/bot.toml").parse().unwrap();
    let build = manifest.get("build").and_then(|build| build.as_str()).unwrap_or("true");
    format!("cd bot; {build}; {}", manifest["run"].as_str().unwrap())
}

#[test]
fn the_java_starter_loads_no_class_for_a_move_and_has_no_protocol_code_compiled() {
    needs!("javac");
    let lab = starter_and_input("java");
    let report = r#"turn.setInfo("left", turn.timeLeftMs()); turn.setInfo("text", "é"); return turn"#;
    edit(&lab, "Strategy.java", "return turn", report);
    // Java's reports go to stdout, between the answers.
    let script = format!(
        "export JAVA_TOOL_OPTIONS='-verbose:class -XX:+PrintCompilation'; {} <../input",
        launch(&lab)
    );
    let out = lab.shell(&script).exits(0).says("Protocol$Turn source:").says("String::charAt").out;
    let moves = &out[out.find(r#""ready""#).unwrap()..out.rfind(r#""move""#).unwrap()];
    assert!(!moves.contains("class,load"), "{moves}");
    // A compilation is reported with its tier in front of the method, and one that is left out without.
    let is_compiled = |line: &&str| (1..=4).any(|tier| line.contains(&format!("{tier}       Protocol::")));
    assert_eq!(out.lines().find(is_compiled), None);
}

/// The strategy says when it is asked, which must be once for each turn.
fn only_turns_reach_the_strategy(language: &str, file: &str, report: &str) {
    let (lab, file) = (starter_and_input(language), format!("bot/{file}"));
    lab.write(&file, lab.read(&file).replace("return turn", &format!("{report}; return turn")));
    let ran = lab.shell(&format!("{} <../input", launch(&lab))).exits(0);
    assert_eq!(ran.err.matches("asked").count(), lab.read("input").matches(r#""turn""#).count());
}

#[test]
fn the_java_warm_up_does_not_ask_the_strategy() {
    needs!("javac");
    only_turns_reach_the_strategy("java", "Strategy.java", r#"System.out.println("asked")"#);
}

#[test]
fn the_javascript_warm_up_does_not_ask_the_strategy() {
    needs!("node");
    only_turns_reach_the_strategy("javascript", "bot.js", r#"console.log("asked")"#);
}

#[test]
fn a_starters_suite_logs_and_build_are_no_part_of_its_version_but_any_other_file_is() {
    for starter in STARTERS {
        let lab = Lab::new();
        lab.run(&format!("new {} bot", starter.language)).exits(0);
        // Only `files` is in question, so no compiler is needed.
        let manifest = lab.read("bot/bot.toml");
        let files = manifest.lines().find(|line| line.starts_with("files")).unwrap();
        lab.write("bot/bot.toml", format!("run = 'true'\n{files}\n"));
        let digest = || {
            lab.run("play bot @random --json --log bot/games.jsonl").exits(0).json()["bots"][0]["digest"]
                .clone()
        };
        let mut last = digest();

        let ignored =
            starter.files.iter().filter(|file| file.0 == ".gitignore").flat_map(|file| file.1.lines());
        ignored.for_each(|built| lab.write(&format!("bot/{built}/output"), "built"));
        for name in ["suite.toml", "debug.log", ".git/HEAD", ".venv/lib/module.py"] {
            lab.write(&format!("bot/{name}"), "edited");
        }
        assert_eq!(digest(), last, "{}", starter.language);

        let written = starter.files.iter().map(|file| file.0);
        let sources = written.filter(|name| !["bot.toml", "suite.toml", ".gitignore"].contains(name));
        for name in sources.chain(["data/book.txt"]) {
            lab.write(&format!("bot/{name}"), "edited");
            assert_ne!(std::mem::replace(&mut last, digest()), last, "{}: {name}", starter.language);
        }
    }
}
