//! `--stderr-dir`.

use super::shell_bot;
use crate::support::{Lab, needs_sandbox};

fn files(lab: &Lab, folder: &str) -> Vec<String> {
    let names = std::fs::read_dir(lab.path(folder)).unwrap().map(|file| file.unwrap().file_name());
    names.map(|name| format!("{folder}/{}", name.display())).collect()
}

fn with_bot(turn: &str) -> Lab {
    let lab = Lab::new();
    lab.write("loud.sh", shell_bot(turn));
    lab
}

#[test]
fn each_game_of_a_reused_process_has_its_own_file_with_a_heading_for_each_ply() {
    let lab = with_bot(r#"ply=${line#*ply\":}; printf 'at %s\e' "${ply%%,*}" >&2"#);
    lab.run("match loud.sh @random --game count-to-ten --games 6 --jobs 1 --stderr-dir a/err").exits(0);
    assert_eq!(files(&lab, "a/err").len(), 6);
    for record in lab.records("games.jsonl") {
        let seat = usize::from(record["bots"][1]["name"] == "loud");
        let plies = (seat..record["moves"].as_array().unwrap().len()).step_by(2);
        let expected = String::from_iter(plies.map(|ply| format!("--- ply {ply}\nat {ply}\\u{{1b}}\n")));
        assert_eq!(
            lab.read(&format!("a/err/{}-{seat}-loud.log", &record["id"].as_str().unwrap()[..10])),
            expected
        );
    }
}

#[test]
fn a_flood_keeps_its_start_and_its_end() {
    let lab = with_bot("echo first >&2; yes | head -c 3000000 >&2; echo last >&2; exit 1");
    lab.run("play loud.sh @random --move-time 1m --stderr-dir err").exits(0);
    let kept = lab.read(&files(&lab, "err")[0]);
    assert!(
        kept.starts_with("--- ply 0\nfirst\n")
            && kept.ends_with("last\n")
            && kept.contains("bytes are left out")
    );
    assert!(kept.len() < (1 << 20) + 100);
}

#[test]
fn every_command_that_plays_keeps_it() {
    needs_sandbox!();
    let lab = with_bot("echo hello >&2");
    lab.write("suite.toml", "[[match]]\nagainst = '@random'\ngames = 2");
    let commands = [
        "play loud.sh @random --sandbox",
        "tournament loud.sh @random",
        "test suite.toml --bot loud.sh",
        "check loud.sh --game domineering",
        "tune loud.sh --param X=1:0:5 --games 2 --match-games 0",
        "learn data --teacher loud.sh --games 1 --out data.csv",
    ];
    for (number, command) in commands.iter().enumerate() {
        lab.run(&format!("{command} --size 5 --stderr-dir {number}")).exits(0);
        assert!(
            files(&lab, &number.to_string()).iter().any(|file| lab.read(file).contains("hello")),
            "{command}"
        );
    }
    lab.write("contest/bots/loud.sh", lab.read("loud.sh"));
    lab.write("contest/bots/quiet.sh", shell_bot(":"));
    crate::site::Server::start(&lab, "--game chain-reaction --size 3 --qualify none --stderr-dir served")
        .ranks(&["loud", "quiet"]);
    assert!(files(&lab, "served").iter().any(|file| lab.read(file).contains("hello")));
    lab.run("play loud.sh @random --stderr-dir loud.sh").refuses("cannot make the folder loud.sh");
}
