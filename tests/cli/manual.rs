//! What a newcomer reads: `--help`, the man pages, completions, and "Write your first bot".

use crate::support::{Lab, needs, repository};

/// The command, and all commands below it.
fn commands(lab: &Lab, command: &str) -> Vec<String> {
    let help = lab
        .run(&format!("{command} --help"))
        .exits(0)
        .says("Example")
        .says(&format!("  referee {command}"))
        .out;
    let listed =
        help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|&name| !["", "help"].contains(&name));
    names.flat_map(|name| commands(lab, format!("{command} {name}").trim())).chain([command.into()]).collect()
}

#[test]
fn every_command_has_an_example_and_a_man_page() {
    let lab = Lab::new();
    lab.run("man").exits(0).says(".TH referee 1");
    lab.run("man pages").exits(0);
    let commands = commands(&lab, "");
    assert!(commands.contains(&"check".into()), "{commands:?}");
    for command in commands {
        let page = format!("pages/{}.1", format!("referee {command}").trim().replace(' ', "-"));
        assert!(lab.read(&page).contains("Example"), "{page}");
    }
}

#[test]
fn bash_completes_commands_flags_and_languages() {
    let lab = Lab::new();
    for (typed, completed) in [("tourn", "tournament"), ("test --jun", "--junit"), ("new hask", "haskell")] {
        let script = format!(
            r#"source <(referee completions bash)
            COMP_WORDS=(referee {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _referee referee "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(lab.shell(&script).exits(0).out.trim(), completed);
    }
    lab.run("completions zsh").exits(0).says("#compdef referee");
}

/// Runs each block of commands, finds each block of output in what that printed, and pastes the code.
#[test]
fn the_first_bot_page_leads_to_beating_grandpa_in_both_seats() {
    needs!("python3");
    let (lab, page) = (Lab::new(), std::fs::read_to_string(repository("docs/first-bot.md")).unwrap());
    let mut printed = String::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            // The binary under test stands in for the installed one.
            ("sh", "cargo install --locked --path .\n") => {}
            ("sh", commands) => printed = lab.shell(commands).exits(0).out,
            ("text", output) => {
                output.lines().for_each(|line| assert!(printed.contains(line), "{line}\n{printed}"))
            }
            ("python", code) => {
                let old = lab.read("mybot/bot.py");
                let start = old.find("def choose_move").unwrap();
                let end = start + old[start..].find("\n\n\n").unwrap();
                lab.write("mybot/bot.py", [&old[..start], code, &old[end..]].concat());
            }
            (language, _) => panic!("the test cannot run a block of {language}"),
        }
    }
    for (bots, side) in [("mybot @grandpa", 1), ("@grandpa mybot", -1)] {
        let result = &lab.run(&format!("play {bots} --json")).json()["result"];
        assert_eq!((&result["winner"], &result["reason"]), (&side.into(), &"won".into()));
    }
}
