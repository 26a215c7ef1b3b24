//! Keeps the protocol's README true.

use crate::support::{Lab, needs, repository};

/// The first block of code in this language.
fn block(page: &str, language: &str) -> String {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.into()
}

#[test]
fn the_readmes_bot_has_the_readmes_conversation() {
    needs!("python3");
    let (lab, page) = (Lab::new(), std::fs::read_to_string(repository("protocol/README.md")).unwrap());
    lab.write("bot.py", block(&page, "python"));
    lab.shell(&block(&page, "sh")).exits(0);
    let talk = lab.read("talk.txt");
    let own: String =
        talk.lines().filter_map(|line| line.strip_prefix("-1")).map(|line| format!("{line}\n")).collect();
    assert_eq!(own, block(&page, "text"));
    assert!(talk.contains("\n1< {\"type\":\"move\",\"move\":[0,0]}\n"), "{talk}");
}
