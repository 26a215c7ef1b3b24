//! What a newcomer reads: `--help`, the man pages, completions, and the tutorials.

use crate::site::Server;
use crate::support::{Lab, needs, needs_sandbox, repository};

/// The command, and all commands below it.
pub fn commands(lab: &Lab, command: &str) -> Vec<String> {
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

/// Runs each block of commands of a page, and finds each block of output in what that printed. `take` is first
/// offered each block with its language, and says whether it has dealt with it.
pub fn follow(lab: &Lab, page: &str, mut take: impl FnMut(&str, &str) -> bool) {
    let (page, mut printed) = (std::fs::read_to_string(repository(page)).unwrap(), String::new());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            (language, text) if take(language, text) => {}
            ("sh", commands) => printed = lab.shell(commands).exits(0).out,
            ("text", output) => {
                output.lines().for_each(|line| assert!(printed.contains(line), "{line}\n{printed}"))
            }
            (language, _) => panic!("the test cannot run a block of {language}"),
        }
    }
}

#[test]
fn the_own_game_page_leads_to_a_solved_game_and_a_running_competition() {
    needs!("python3");
    needs_sandbox!();
    let (lab, mut site) = (Lab::new(), None);
    follow(&lab, "docs/guides/own-game.md", |language, text| {
        match (language, text.strip_prefix("referee serve contest")) {
            ("python", _) => lab.write("treblecross/game.py", text),
            ("markdown", _) => lab.write("treblecross/rules.md", text),
            ("sh", Some(flags)) => site = Some(Server::start(&lab, &flags.replace(":8080", ":0"))),
            _ => return false,
        }
        true
    });
    let site = site.unwrap();
    assert_eq!(site.ranks(&["ada", "bob"])["groups"][0]["cols"], 30);
    assert!(site.get("/start.html").contains("three marked cells"));
}

/// Puts another `choose_move` in the Python starter.
pub fn replace_strategy(lab: &Lab, function: &str) {
    let old = lab.read("mybot/bot.py");
    let start = old.find("def choose_move").unwrap();
    let end = start + old[start..].find("\n\n\n").unwrap();
    lab.write("mybot/bot.py", [&old[..start], function, &old[end..]].concat());
}

#[test]
fn the_first_bot_page_leads_to_beating_grandpa_in_both_seats() {
    needs!("python3");
    let lab = Lab::new();
    follow(&lab, "docs/guides/first-bot.md", |language, text| {
        if language == "python" {
            replace_strategy(&lab, text);
        } else if text.starts_with("referee match") {
            lab.write("mybot/bot.py", lab.read("mybot/bot.py").replace("SEARCH = False", "SEARCH = True"));
        }
        language == "python"
    });
    for (bots, side) in [("old @grandpa", 1), ("@grandpa old", -1)] {
        let result = &lab.run(&format!("play {bots} --json")).json()["result"];
        assert_eq!((&result["winner"], &result["reason"]), (&side.into(), &"won".into()));
    }
}

#[test]
fn a_starters_traceback_does_not_lead_to_the_copy_in_the_cache() {
    needs!("python3");
    let lab = Lab::new();
    lab.run("new python mybot").exits(0);
    replace_strategy(&lab, "def choose_move(turn):\n    return turn.legl");
    lab.run("play mybot @grandpa").says("File \"bot.py\", line").says("legl");
}

#[test]
fn the_page_on_making_a_bot_stronger_leads_to_a_proven_gain() {
    needs!("c++", "git");
    let lab = Lab::new();
    lab.shell("git init -q; git config user.name a; git config user.email a@example.com").exits(0);
    follow(&lab, "docs/guides/stronger.md", |_, _| false);
    assert!(lab.read("lost.html").contains("Next mistake"));
    let untuned = "--set mybot:env.DEPTH=2 --set mybot:env.ROOM=1 --set mybot:env.SAFE=1";
    lab.run(&format!("test mybot --filter 'ply 10' {untuned}")).exits(1).says("played [3,2]");
}

#[test]
fn the_page_on_debugging_can_be_followed() {
    needs!("python3");
    follow(&Lab::new(), "docs/guides/debug-a-bot.md", |_, _| false);
}

#[test]
fn the_pages_on_comparing_and_watching_can_be_followed() {
    needs!("python3");
    for page in ["docs/guides/compare-bots.md", "docs/guides/watch-a-game.md"] {
        follow(&Lab::new(), page, |_, _| false);
    }
}

#[test]
fn the_pages_on_solving_and_training_can_be_followed() {
    for page in ["docs/guides/solve-a-game.md", "docs/guides/train-a-network.md"] {
        follow(&Lab::new(), page, |_, _| false);
    }
}

#[test]
fn the_page_on_clusters_can_be_followed_on_one_machine() {
    // The `console` blocks need other machines. `.ci/slurm` tries those commands.
    follow(&Lab::new(), "docs/guides/cluster.md", |language, _| language == "console");
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    needs!("python3");
    let lab = Lab::new();
    let mut printed = String::new();
    follow(&lab, "README.md", |language, text| {
        match language {
            // The test of the guide to a first competition starts a site.
            "sh" if text.starts_with("referee serve") => {}
            // The binary under test stands in for the installed one.
            "sh" => printed = lab.shell(&text.replace("cargo install --locked --path .", "")).exits(0).out,
            _ => assert_eq!(printed, text),
        }
        true
    });
    assert_eq!(lab.records("games.jsonl").len(), 102);
}
