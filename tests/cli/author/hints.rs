//! The hints of `check`, which must fit the cause.

use super::shell_bot;
use crate::support::{Lab, list, needs};

const CHECK: &str = "--game domineering --size 6";

fn hint(lab: &Lab, bot: &str) -> String {
    let report = lab.run(&format!("check {bot} {CHECK} --json")).exits(1).json();
    list(&report["checks"]).iter().find_map(|check| check["hint"].as_str()).unwrap().into()
}

#[test]
fn a_file_that_is_left_out_is_named() {
    let lab = Lab::new();
    lab.write("bot/bot.toml", "run = 'bash bot.sh'");
    lab.write("bot/.gitignore", "*.bin");
    lab.write("bot/data/weights.bin", "1");
    for (start, expected) in [
        ("cat data/weights.bin >/dev/null", "It names data/weights.bin, but"),
        ("test -e data/weights.bin", "If it needs data/weights.bin:"),
    ] {
        lab.write("bot/bot.sh", format!("{start} || exit 1\n{}", shell_bot(":")));
        let hint = hint(&lab, "bot");
        assert!(
            hint.contains(expected) && hint.contains(".gitignore") && !hint.contains("\"start\""),
            "{hint}"
        );
    }
}

#[test]
fn a_crash_is_not_blamed_on_the_protocol() {
    let lab = Lab::new();
    lab.write("throws.sh", shell_bot("echo 'bot: Prelude.head: empty list' >&2; exit 1"));
    lab.write("once.sh", r#"read -r _; echo '{"type":"ready"}'"#);
    assert_eq!(
        hint(&lab, "throws.sh"),
        "The bot has crashed, and its stderr should say where. Fix that error first."
    );
    assert!(hint(&lab, "once.sh").contains("until its stdin ends"));
}

#[test]
fn an_exception_in_the_middle_of_a_lazy_answer_is_a_crash_too() {
    needs!("ghc");
    let lab = Lab::new();
    let answers = r#"putStrLn "{\"type\":\"ready\"}" >> getLine >> putStrLn ("{\"type\":\"move\",\"move\":" ++ show (head [] :: [Int]))"#;
    lab.write(
        "Lazy.hs",
        format!("import System.IO\nmain = hSetBuffering stdout NoBuffering >> getLine >> {answers}\n"),
    );
    assert!(hint(&lab, "Lazy.hs").starts_with("The bot has crashed"));
}

#[test]
fn a_bot_that_declines_is_told_of_the_flag() {
    let lab = Lab::new();
    lab.write("picky.sh", r#"read -r _; echo '{"type":"unsupported"}'"#);
    for command in
        ["check picky.sh", "play picky.sh @random", "match picky.sh @random", "tournament picky.sh @random"]
    {
        lab.run(command).warns("add --game NAME");
    }
    lab.run("check picky.sh").refuses("it declines chain-reaction on 9x6\nAlso, it declines domineering on ");
}

#[test]
fn a_missing_solution_is_not_blamed_on_the_game() {
    for command in ["play", "match", "tournament"] {
        let ran = Lab::new().run(&format!("{command} @perfect:solution=missing @random"));
        let printed = ran.out + &ran.err;
        assert!(printed.contains("it cannot use the solution \"missing\": No such file"), "{printed}");
        assert!(!printed.contains("--game"), "{printed}");
    }
}

#[test]
fn a_position_that_does_not_fit_the_default_game_points_to_the_flag() {
    let lab = Lab::new();
    lab.write("p.json", r#"{"board": [[1, 0, 0], [1, 0, 0], [0, 0, 0]], "player": -1}"#);
    let hint = "It was read as a position of chain-reaction. If it is from another game, add --game NAME.";
    lab.run("solve --position p.json").refuses(hint);
    let named = lab.run("solve --position p.json --game chain-reaction").refuses("all orbs");
    assert!(!named.err.contains("--game"), "{}", named.err);
}

#[test]
fn a_bot_that_spins_on_its_opponents_turn_passes_with_a_warning() {
    let lab = Lab::new();
    lab.write("calm.sh", shell_bot(":"));
    lab.write("spins.sh", shell_bot(":").replace("while read", "while until read -rt 0; do :; done; read"));
    let checked = |bot: &str| lab.run(&format!("check {bot} --game count-to-ten --json")).exits(0);
    assert_eq!(checked("spins.sh").warns("keeps computing on its opponent's turn").json()["ponders"], true);
    assert_eq!(checked("calm.sh").json()["ponders"], false);
}

#[test]
fn more_than_the_whole_budget_is_explained_by_credit() {
    needs!("python3");
    let lab = crate::machine::lab_with_bots();
    let check = "check 'python3 burner.py itself 0 0 0 330 0' --game count-to-ten --move-time";
    lab.run(&format!("{check} 200ms")).exits(0).says("may spend its credit");
    assert!(!lab.run("check @random --size 3").exits(0).out.contains("credit"));
}
