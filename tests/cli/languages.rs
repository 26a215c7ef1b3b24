//! The starters, a single source file of each language, and course submissions: with and without the sandbox.

use serde_json::Value;

use crate::support::{Lab, confinements, needs, needs_sandbox, repository};

/// The moves of a game that ends by the rules, under a limit that a careless runtime would pass.
#[track_caller]
fn moves(lab: &Lab, arguments: &str) -> Value {
    let record =
        lab.run(&format!("play {arguments} --seed 5 --memory 128MiB --json --no-log")).exits(0).json();
    assert!(
        ["won", "tie", "ply-limit"].contains(&record["result"]["reason"].as_str().unwrap()),
        "{}",
        record["result"]
    );
    record["moves"].clone()
}

fn listing(lab: &Lab) -> String {
    lab.shell("find bot -type f | sort").exits(0).out
}

fn starter_works(language: &str) {
    let lab = Lab::new();
    lab.run(&format!("new {language} bot")).exits(0).says("referee play bot @grandpa");
    let written = listing(&lab);
    for flags in confinements() {
        for game in ["chain-reaction", "domineering"] {
            let rest = format!("@random --game {game}");
            assert_eq!(moves(&lab, &format!("bot {rest} {flags}")), moves(&lab, &format!("@random {rest}")));
        }
        lab.run(&format!("check bot --size 4 {flags}"))
            .exits(0)
            .says("ok    reuse")
            .says("It is deterministic");
    }
    // Their moves are one number and four.
    for rest in ["--game count-to-ten", "--game dodgem --max-plies 30"] {
        assert_eq!(
            moves(&lab, &format!("@random bot {rest}")),
            moves(&lab, &format!("@random @random {rest}"))
        );
    }
    // One process plays them all, and must begin each afresh.
    for (bot, log) in [("bot", "bot.jsonl"), ("@random", "random.jsonl")] {
        lab.run(&format!("test bot --bot {bot} --jobs 1 --log {log}")).exits(0).says("3 passed");
    }
    let games = |log| lab.records(log).iter().map(|game| game["moves"].clone()).collect::<Vec<_>>();
    assert_eq!(games("bot.jsonl"), games("random.jsonl"));
    assert_eq!(listing(&lab), written);
}

/// The file is saved as on Windows, under a name that no compiler would like.
fn single_file_works(sample: &str, extension: &str) {
    let (lab, name) = (Lab::new(), format!("my bots/Übung 1.{extension}"));
    let source = std::fs::read_to_string(repository(&format!("tests/bots/single/{sample}"))).unwrap();
    lab.write(&name, format!("\u{feff}{}", source.replace('\n', "\r\n")));
    for flags in confinements() {
        let rest = "@random --size 4";
        assert_eq!(
            moves(&lab, &format!("'{name}' {rest} {flags}")),
            moves(&lab, &format!("@grandpa {rest}"))
        );
    }
}

macro_rules! tests {
    ($($test:ident needs $program:literal: $body:expr,)*) => {$(
        #[test]
        fn $test() {
            needs!($program);
            $body;
        }
    )*};
}

tests! {
    the_python_starter needs "python3": starter_works("python"),
    the_javascript_starter needs "node": starter_works("javascript"),
    the_rust_starter needs "cargo": starter_works("rust"),
    the_c_starter needs "cc": starter_works("c"),
    the_cpp_starter needs "c++": starter_works("cpp"),
    the_java_starter needs "javac": starter_works("java"),
    the_haskell_starter needs "ghc": starter_works("haskell"),
    the_go_starter needs "go": starter_works("go"),
    a_javascript_file needs "node": single_file_works("first.js", "js"),
    a_rust_file needs "rustc": single_file_works("first.rs", "rs"),
    a_c_file needs "cc": single_file_works("first.c", "c"),
    a_cpp_file needs "c++": single_file_works("first.c", "cpp"),
    a_java_file needs "javac": single_file_works("First.java", "java"),
    a_haskell_file needs "ghc": single_file_works("First.hs", "hs"),
    a_go_file needs "go": single_file_works("first.go", "go"),
    a_shell_file needs "bash": single_file_works("first.sh", "sh"),
}

#[test]
fn a_compact_java_file_plays_or_is_told_which_jdk_it_needs() {
    needs!("javac");
    let lab = Lab::new();
    lab.write(
        "my bot.java",
        r#"record Main(String text) {}

        void main() {
          var lines = new java.util.Scanner(System.in);
          while (lines.hasNextLine()) {
            var line = new Main(lines.nextLine()).text();
            if (line.contains("\"start\"")) {
              IO.println("{\"type\":\"ready\"}");
            } else if (line.contains("\"turn\"")) {
              IO.println("{\"type\":\"move\",\"move\":" + line.split("\"legal\":\\[")[1].split("]")[0] + "]}");
            }
          }
        }"#,
    );
    if lab.shell("javac --release 25 -version").code == Some(0) {
        assert_eq!(moves(&lab, "'my bot.java' @random --size 4"), moves(&lab, "@grandpa @random --size 4"));
    } else {
        lab.run("play 'my bot.java' @random").refuses("needs JDK 25 or later");
    }
}

#[test]
fn new_never_overwrites_a_file_and_then_writes_none() {
    let lab = Lab::new();
    lab.write("bot/bot.toml", "mine");
    lab.run("new python bot").refuses("already contains bot.toml");
    std::fs::rename(lab.path("bot/bot.toml"), lab.path("bot/src")).unwrap();
    lab.run("new rust bot").refuses("cannot write bot/src/");
    assert_eq!((listing(&lab), lab.read("bot/src")), ("bot/src\n".into(), "mine".into()));
    lab.run("new C++ bot").exits(0).says("bot/strategy.cpp");
    lab.run("new cobol other").refuses("haskell");
}

#[test]
fn course_submissions_run_as_they_are() {
    needs!("ghc");
    needs_sandbox!();
    let submissions = [
        ("Übung 8 (final).v2.hs", "chain-reaction", "domineering", "--sandbox", "Zug 2: Glück → 🎄"),
        ("christmas-AI's copy.hs", "domineering", "chain-reaction", "", "Züge: "),
    ];
    for (file, game, other, flags, trace) in submissions {
        let lab = Lab::new().bring(&format!("tests/data/course/{file}"));
        for bots in ["BOT @random", "@random BOT"] {
            let named = |bot: &str| format!("{} --game {game} {flags}", bots.replace("BOT", bot));
            assert_eq!(moves(&lab, &named(&format!("\"{file}\""))), moves(&lab, &named("@random")));
        }
        lab.run(&format!("play \"{file}\" @random --game {game} {flags} --size 4 --show-stderr"))
            .warns(trace);
        lab.run(&format!("check \"{file}\" {flags} --size 4")).exits(0).says(&format!("declines {other}"));
    }
}

#[test]
fn a_submission_may_use_the_courses_packages_and_a_missing_one_is_named() {
    needs!("ghc", "ghc-pkg");
    needs_sandbox!();
    let lab = Lab::new().bring("tests/data/course/hashing.hs");
    let without_packages = r#"cp -rL "$(ghc --print-global-package-db)" packages
        export GHC_PACKAGE_PATH=$PWD/packages
        rm packages/{hashable,unordered-containers}-*.conf
        ghc-pkg recache --package-db=packages
        referee play hashing.hs @random"#;
    lab.shell(without_packages)
        .refuses(
            "the Haskell package unordered-containers; on Debian, install libghc-unordered-containers-dev",
        )
        .warns("the Haskell package hashable");
    assert_eq!(
        moves(&lab, "hashing.hs @random --size 4 --sandbox"),
        moves(&lab, "@grandpa @random --size 4")
    );
}

#[test]
fn a_submission_that_throws_crashes_with_its_message_and_another_module_is_explained() {
    needs!("ghc");
    let lab = Lab::new().bring("tests/data/course/throws.hs");
    lab.run("play throws.hs @random").exits(0).says("forfeits (crash)").says("kein Zug übrig ☃");
    lab.write("other.hs", "module Exercise09 where\n");
    lab.run("play other.hs @random").refuses("in the module Exercise08 or Exercise_10");
}
