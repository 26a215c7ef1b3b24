//! Entries and requests that would harm the others if they could.

use std::os::unix::fs::symlink;

use super::*;
use crate::support::needs_sandbox;

fn folder(lab: &Lab, name: &str, manifest: &str, main: &str) {
    lab.write(&format!("contest/bots/{name}/bot.toml"), manifest);
    lab.write(&format!("contest/bots/{name}/main.sh"), main);
}

#[test]
fn the_others_play_on_while_a_build_goes_on_for_ever() {
    needs_sandbox!();
    let lab = Lab::new();
    folder(&lab, "endless", "build = \"sleep 300\"\nrun = \"bash main.sh\"", "");
    let mut server = Server::start(&lab, "--jobs 1 --build-time 5m");
    server.reaches("endless", "entry", "building");
    ["ada", "bob"].iter().for_each(|name| lab.write(&format!("contest/bots/{name}.sh"), good("")));
    server.ranks(&["ada", "bob"]);
    assert!(server.get("/").contains("building"));

    assert_eq!(server.terminate(), Some(143));
}

#[test]
fn each_failure_is_shown_as_what_it_is() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    folder(&lab, "broken", "build = \"false\"\nrun = \"bash main.sh\"", "");
    folder(
        &lab,
        "endless",
        "build = \"bash main.sh\"\nrun = \"bash main.sh\"",
        "while ((SECONDS < 100)); do :; done",
    );
    folder(&lab, "pipe", "build = \"mkfifo bot\"\nrun = \"./bot\"", "");
    lab.write("contest/bots/spins.sh", bot("while ((SECONDS < 100)); do :; done"));
    lab.write("contest/bots/fills.sh", bot("head -c 100M /dev/zero | tail -c 100M | sleep 3"));
    lab.write("contest/bots/declines.sh", r#"read -r; echo '{"type":"unsupported"}'"#);
    lab.write("contest/bots/notes.txt", "no bot");
    lab.write("contest/bots/typo.sh", "if then");
    let server = Server::start(&lab, "--build-time 500ms --move-time 500ms --memory 32MiB");
    for (name, why) in [
        ("broken", "It failed to build."),
        ("endless", "Its build was stopped: it used"),
        ("pipe", "It cannot be run."),
        ("spins", "It ran out of time."),
        ("fills", "It used too much memory."),
        ("declines", "It declines this game."),
        ("notes", "It cannot be run."),
    ] {
        has(&server.reaches(name, "entry", "failed")["why"], why);
        assert!(server.get(&format!("/entrant/{name}/1.html")).contains(why));
    }
    assert_eq!(
        server.reaches("typo", "entry", "failed")["why"],
        "It crashed. While starting, it ended with exit code 2 before it answered. \
         So it forfeited its game as player 1 against @grandpa."
    );
    server.ranks(&["ada", "bob"]);
}

#[test]
fn a_bot_that_fails_after_it_got_in_stops_nobody() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    lab.write("contest/bots/declines.sh", r#"read -r; echo '{"type":"unsupported"}'"#);
    lab.write("contest/bots/crashes.sh", bot("echo 'my last words' >&2; exit 3"));
    let token = token(&lab, "crashes");
    let server = Server::start(&lab, "--qualify none");
    server.reaches("declines", "entry", "failed");
    assert_eq!(server.ranks(&["ada", "bob", "crashes"])["groups"][0]["standings"][2]["forfeits"], 4);
    has(&server.mine(&token)["forfeits"][0]["detail"], "my last words");
}

#[test]
fn trouble_of_the_referee_blames_nobody_and_passes() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let server = Server::start(&lab, "");
    server.ranks(&["ada", "bob"]);
    let copy = lab.shell("ls contest/state/copies/*/ada.sh").exits(0).out;
    lab.write(copy.trim(), "exit");
    lab.write("contest/bots/cy.sh", good(""));
    eventually("the games without it", || server.json("/api/standings")["competition"]["played"] == 4);
    eventually("a warning", || lab.read("serve.err").contains("a game does not count"));

    lab.write(copy.trim(), good(""));
    let all = server.ranks(&["ada", "bob", "cy"]);
    assert!(list(&all["groups"][0]["standings"]).iter().all(|bot| bot["games"] == 4 && bot["forfeits"] == 0));
}

#[test]
fn an_entry_gets_at_no_other_file() {
    needs_sandbox!();
    let lab = contest(&["bob"]);
    lab.write("contest/bots/ada.sh", good("TREASURE"));
    let names = ["link", "inner", "manifest", "builder", "runner", "globber"];
    let tokens = names.map(|name| token(&lab, name));
    let server = Server::start(&lab, "");
    server.ranks(&["ada", "bob"]);

    let (ada, log) = (lab.path("contest/bots/ada.sh"), lab.path("contest/games.jsonl"));
    let wanted =
        format!("{} {} {}/*/*", ada.display(), log.display(), lab.path("contest/state/copies").display());
    let (run, spill) = ("run = \"bash main.sh\"", format!("cat {wanted} ada.sh loot ../*/* >&2; exit 1"));
    symlink(&ada, lab.path("contest/bots/link.sh")).unwrap();
    folder(&lab, "inner", run, &spill);
    symlink(&log, lab.path("contest/bots/inner/loot")).unwrap();
    lab.write("contest/bots/manifest/main.sh", "");
    symlink(&log, lab.path("contest/bots/manifest/bot.toml")).unwrap();
    folder(&lab, "builder", &format!("build = \"bash main.sh\"\n{run}"), &spill);
    folder(&lab, "runner", &format!("run = \"bash main.sh {wanted}\""), &spill);
    folder(
        &lab,
        "globber",
        &format!("{run}\nfiles = [\"main.sh\", \"../*\", \"{}\"]", ada.display()),
        &spill,
    );
    let causes = [
        "is a link",
        "points outside the bot's folder",
        "points outside the bot's folder",
        "denied",
        "denied",
        "denied",
    ];
    for ((name, token), cause) in names.iter().zip(tokens).zip(causes) {
        server.reaches(name, "entry", "failed");
        let told = server.mine(&token).to_string();
        assert!(told.contains(cause) && !told.contains("TREASURE") && !told.contains("game_seed"), "{told}");
    }
}

#[test]
fn a_client_that_says_nothing_is_sent_away() {
    needs_sandbox!();
    let lab = Lab::new();
    let server = Server::start(&lab, "");
    let mut silent = TcpStream::connect(&server.address).unwrap();
    silent.set_read_timeout(Some(std::time::Duration::from_secs(100))).unwrap();
    assert!(server.get("/").contains("No game has been played yet."));
    silent.read_to_end(&mut Vec::new()).unwrap();
}

#[test]
fn no_address_leads_to_a_file() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let server = Server::start(&lab, "");
    server.ranks(&["ada", "bob"]);
    let log = lab.path("contest/games.jsonl").display().to_string();
    for file in ["games.jsonl", "bots/ada.sh", "state/run.json", "../serve.err", "..%2fserve.err", &log] {
        for within in
            ["/", "//", "/../contest/", "/api/", "/game/../", "/entrant/", "/site.css/../", "/api/game/"]
        {
            assert_eq!(server.request("GET", &format!("{within}{file}"), "", b"").0, 404, "{within}{file}");
        }
    }
    for page in [
        "/games/0",
        "/games/2",
        "/games/18446744073709551615",
        "/cross/-1",
        "/game/.gif",
        "/api/entrant/ada/9",
    ] {
        assert_eq!(server.request("GET", page, "", b"").0, 404, "{page}");
    }
}
