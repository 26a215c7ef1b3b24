//! Folders, `bot.toml`, builds and their cache.

use std::process::Stdio;

use crate::support::{Lab, Ran, needs, needs_sandbox};

/// A lab whose folder `bot` plays the first legal move, with these further lines in its bot.toml.
fn lab_with_folder(lines: &str) -> Lab {
    let lab = Lab::new().bring("tests/bots/single/first.sh");
    lab.write("bot/first.sh", lab.read("first.sh"));
    lab.write("bot/bot.toml", format!("run = 'bash first.sh'\n{lines}"));
    lab
}

#[track_caller]
fn digest(lab: &Lab, bot: &str) -> String {
    let record = lab.run(&format!("play {bot} @grandpa --json --no-log")).exits(0).json();
    assert_eq!(record["result"]["reason"], "won", "{record}");
    record["bots"][0]["digest"].as_str().unwrap().into()
}

#[test]
fn referees_that_start_at_once_share_one_build_and_only_an_edit_makes_another() {
    let lab = lab_with_folder("");
    let build = format!("echo >> {}; sleep 0.5; cp first.sh built.sh", lab.path("builds").display());
    lab.write("bot/bot.toml", format!("build = \"sh -c '{build}'\"\nrun = 'bash built.sh'"));
    // The build takes longer than the bot may.
    let start =
        || lab.command("play bot @grandpa --quiet --idle-time 450ms").stdout(Stdio::piped()).spawn().unwrap();
    for referee in [start(), start(), start(), start()] {
        Ran::from(referee.wait_with_output().unwrap()).exits(0).says("wins after 3 plies.");
    }
    let first = digest(&lab, "bot");
    lab.shell("cp -r bot copy").exits(0);
    assert_eq!((digest(&lab, "copy"), lab.read("builds").len()), (first.clone(), 1));

    lab.write("bot/first.sh", lab.read("first.sh") + "# edited\n");
    assert_ne!(digest(&lab, "bot"), first);
    assert_eq!((lab.read("builds").len(), lab.path("bot/built.sh").exists()), (2, false));
}

#[test]
fn a_folders_version_is_its_own_files_however_its_bot_toml_was_saved() {
    let lab = lab_with_folder("");
    lab.write("bot/.gitignore", "out\n");
    let first = digest(&lab, "bot");
    for name in ["bot/.hidden", "bot/out/program", "bot/debug.log"] {
        lab.write(name, "text");
    }
    lab.run("play @grandpa @grandpa --log bot/games.jsonl").exits(0);
    lab.write("bot/bot.toml", "\u{feff}# Mine\r\n\r\nrun = \"bash  first.sh\"\r\n");
    assert_eq!(digest(&lab, "bot"), first);
    lab.write("bot/notes.txt", "text");
    assert_ne!(digest(&lab, "bot"), first);
    lab.write("bot/bot.toml", "run = 'bash first.sh'\nfiles = ['*.sh']");
    assert_eq!(digest(&lab, "bot"), first);
}

#[test]
fn a_mistake_in_a_bot_toml_is_named() {
    let lab = lab_with_folder("");
    for (text, cause) in [
        ("", "missing field `run`"),
        ("run = 'bash first.sh'\nbiuld = 'make'", "line 2"),
        ("run = ['bash', 'first.sh']", "expected a string"),
        ("run\u{a0}= 'bash first.sh'", "no-break space"),
        ("run = 'bash\u{a0}first.sh'", "no-break space"),
        ("run = ''", "`run`: the command is empty"),
        ("run = 'bash \"first.sh'", "a quote is not closed"),
        ("run = 'first.sh'", "write ./first.sh"),
        ("run = './first.sh'", "chmod +x"),
        ("run = './bot'\nbuild = 'no-such-compiler first.c'", "no-such-compiler is not installed"),
        ("run = './bot'\nbuild = 'cp first.sh bot && chmod +x bot'", "sh -c"),
        ("run = 'bash first.sh'\nfiles = ['*.py']", "`files` matches no file"),
    ] {
        lab.write("bot/bot.toml", text);
        lab.run("play bot @grandpa").refuses(cause);
    }
    std::fs::remove_file(lab.path("bot/bot.toml")).unwrap();
    lab.write("bot/second.sh", "");
    lab.run("play bot @grandpa").refuses("has no bot.toml");
    lab.write("bot/bot.toml.txt", "");
    lab.run("play bot @grandpa").refuses("rename its bot.toml.txt");
}

#[test]
fn an_error_quotes_only_a_part_of_a_long_text() {
    let (lab, long) = (lab_with_folder(""), "é".repeat(50_000));
    let many_lines = r"a\n".repeat(20_000);
    for (text, cause) in [
        (format!("run = 'bash first.sh'\n{long}"), "line 2"),
        (format!("\"{many_lines}\" = 1"), "unknown field"),
        (format!("run = 'a'\nfiles = '{long}'"), "expected a sequence"),
        (format!("run = 'a'\nfiles = ['[{long}']"), "unclosed character class"),
        (format!("run = '\"{long}'"), "a quote is not closed"),
        (format!("run = \"'{many_lines}'\""), "is not installed"),
        (format!("run = './{long}'"), "too long"),
    ] {
        lab.write("bot/bot.toml", text);
        assert!(lab.run("play bot @grandpa").refuses(cause).err.len() < 1000, "{cause}");
        let result = lab.run("tournament bot @grandpa @random --size 2 --no-log --json").exits(0).json();
        assert!(result["failed"][0]["detail"].as_str().unwrap().len() < 1000, "{cause}");
    }
    lab.write("suite.toml", format!("game = '{long}'\n[[match]]\nagainst = '@random'"));
    lab.write("position.json", format!(r#"{{"board": "{long}"}}"#));
    lab.write("log.jsonl", format!(r#"{{"format": 1, "rows": "{long}"}}"#));
    for command in ["test suite.toml --bot @random", "solve --position position.json", "report log.jsonl"] {
        assert!(lab.run(command).refuses("é…é").err.len() < 3000, "{command}");
    }
}

#[test]
fn a_link_out_of_the_folder_is_refused_only_in_the_sandbox_which_is_named() {
    needs_sandbox!();
    let lab = lab_with_folder("");
    lab.shell("ln -sf ../first.sh bot/first.sh").exits(0);
    digest(&lab, "bot");
    lab.run("play bot @grandpa --sandbox")
        .refuses("first.sh is a link that points outside the bot's folder, and the sandbox")
        .warns("put a copy in place of the link");
}

#[test]
fn a_failed_build_shows_the_compilers_words_and_a_missing_toolchain_is_named() {
    needs!("cc");
    needs_sandbox!();
    let lab = lab_with_folder("");
    for file in ["wrong.c", "bot/wrong.c"] {
        lab.write(file, "int main(void) { return no_such_name; }\n");
    }
    lab.run("play wrong.c @grandpa").refuses("no_such_name").warns("wrong.c is built alone, as bot.c");
    lab.run("play bot/wrong.c @grandpa --sandbox").refuses("no_such_name").warns("name its folder: bot");
    for (extension, program) in
        [("py", "python3"), ("js", "node"), ("rs", "rustc"), ("hs", "ghc"), ("go", "go")]
    {
        lab.write(&format!("empty.{extension}"), "");
        let mut command = lab.command(&format!("play empty.{extension} @grandpa"));
        Ran::of(command.env("PATH", lab.path("nowhere"))).refuses(&format!("{program} is not installed"));
    }
}

#[test]
fn an_edit_to_a_rust_bot_builds_only_what_it_changes() {
    needs!("cargo");
    let lab = Lab::new();
    lab.run("new rust bot").exits(0);
    lab.write(
        "bot/Cargo.toml",
        lab.read("bot/Cargo.toml") + "[dependencies]\nhelper = { path = 'helper' }\n",
    );
    lab.write("bot/helper/Cargo.toml", "[package]\nname = 'helper'\nedition = '2021'\n");
    let play = |bot: u8, helper: u8| {
        lab.write("bot/src/main.rs", format!("fn main() {{ std::process::exit({bot} + helper::CODE) }}"));
        lab.write("bot/helper/src/lib.rs", format!("pub const CODE: i32 = {helper};"));
        lab.run("play bot @grandpa").says(&format!("exit code {} ", bot + helper));
        lab.shell("find .cache -name 'libhelper*.rlib' -printf '%T@'").exits(0).out
    };
    let first = play(1, 10);
    assert_eq!((play(2, 10), first.is_empty()), (first.clone(), false));
    assert_ne!(play(2, 20), first);
    // An earlier version is still itself, and so is an earlier file in a new version.
    play(1, 10);
    play(3, 10);
}
