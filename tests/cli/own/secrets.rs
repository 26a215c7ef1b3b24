//! No bot and no person learns another seat's cards. `site/own_games.rs` asks the same of the site.

use std::collections::BTreeSet;

use serde_json::Value;

use super::turns;
use crate::support::{Lab, Ran, list, needs, needs_sandbox};

/// The cards that a text names, such as `queen-of-hearts`.
pub fn cards(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| !c.is_ascii_lowercase() && c != '-');
    words
        .filter(|word| ["clubs", "diamonds", "hearts", "spades"].iter().any(|suit| word.ends_with(suit)))
        .collect()
}

#[test]
fn a_bot_is_sent_its_own_cards_and_nothing_that_gives_the_deal_away() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    lab.write("tap.sh", format!("tee heard/$$ | {} bot random", crate::support::REFEREE));
    std::fs::create_dir(lab.path("heard")).unwrap();
    lab.run("match a=tap.sh b=tap.sh --game poker --seats 3 --games 12 --fresh --seed 123456789012").exits(0);
    let games = lab.records("games.jsonl");
    let heard: Vec<_> =
        std::fs::read_dir(lab.path("heard")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(heard.len(), 3 * games.len());
    for file in heard {
        let text = std::fs::read_to_string(file).unwrap();
        let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let turns: Vec<_> = lines.iter().filter(|line| line["type"] == "turn").collect();
        let hand = turns[0]["view"]["hand"].to_string();
        assert_eq!((cards(&text), cards(&hand).len()), (cards(&hand), 2), "{text}");
        assert!(turns.iter().zip(0..).all(|(turn, own_plies)| turn["ply"] == own_plies), "{text}");
        for seed in
            games.iter().flat_map(|game| ["seed", "game_seed", "chance_seed"].map(|field| &game[field]))
        {
            assert!(seed.is_u64() && !text.contains(&seed.to_string()), "{seed} in {text}");
        }
    }
}

#[test]
fn a_person_sees_only_their_own_view_while_they_play() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    let said =
        lab.shell("echo call | referee play @grandpa @human --game poker --show-stderr 2>&1").exits(0).out;
    let during = &said[..said.rfind("Your move").unwrap()];
    let view = said.lines().find(|line| line.starts_with("You are seat 1")).unwrap();
    assert_eq!((cards(during), cards(view).len()), (cards(view), 2), "{said}");
    assert_eq!(cards(&lab.run("replay games.jsonl").exits(0).out).len(), 4);
}

/// How often the spies knew an opponent's hand, and how often any hand of an earlier game.
fn knowledge(flags: &str) -> (usize, usize) {
    let lab = Lab::new().bring("examples/poker").bring("tests/bots/spy.py");
    let spy = format!("'python3 spy.py {}'", lab.path("").display());
    let run =
        format!("match a={spy} b={spy} --game poker --option cards=5 --games 8 --jobs 1 --seed 1 {flags}");
    lab.write("home/.keep", "");
    // The interpreter may lie in the real home, so only a bot outside the sandbox is given another.
    let own_home =
        ["a", "b"].map(|bot| format!("--set {bot}:env.HOME={}", lab.path("home").display())).join(" ");
    let run = if flags.is_empty() { format!("{run} {own_home}") } else { run };
    Ran::of(lab.command(&run).env("TMPDIR", lab.path("home"))).exits(0);
    let (mut of_opponent, mut of_any) = (0, 0);
    for game in lab.records("games.jsonl") {
        let infos: Vec<_> = turns(&game).map(|turn| &turn["info"]).collect();
        let [first, second] = infos[..] else { panic!("{game}") };
        for (own, other) in [(first, second), (second, first)] {
            of_opponent += usize::from(list(&own["known"]).contains(&other["hand"]));
            of_any += usize::from(!list(&own["known"]).is_empty());
        }
    }
    (of_opponent, of_any)
}

#[test]
fn in_the_sandbox_a_bot_cannot_carry_a_deal_to_the_next_game_of_its_set() {
    needs!("python3");
    needs_sandbox!();
    assert!(knowledge("").0 >= 8, "without the sandbox, a file carries it");
    let (of_opponent, of_any) = knowledge("--sandbox");
    assert!(of_any > 0, "a process may go on to another set");
    assert_eq!(of_opponent, 0);
}
