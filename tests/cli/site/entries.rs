//! What becomes of the files in `bots/`, across changes, restarts and the close.

use std::collections::HashSet;
use std::io::Write;
use std::time::Duration;

use super::*;
use crate::support::needs_sandbox;

const LOG: &str = "contest/games.jsonl";

#[test]
fn the_games_and_standings_are_those_of_a_tournament() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    lab.write("contest/bots/cy/bot.toml", "\u{feff}run = \"bash main.sh\"\r\n");
    lab.write("contest/bots/cy/main.sh", good(""));
    lab.write("contest/bots/.hidden.sh", good(""));
    lab.write("contest/bots/ada.sh~", good(""));
    let served = Server::start(&lab, "--rounds 2 --seed 5").ranks(&["ada", "bob", "cy"]);

    let same = "tournament contest/bots/ada.sh contest/bots/bob.sh contest/bots/cy --game count-to-ten --rounds 2 --seed 5";
    let told = lab.run(&format!("{same} --log {LOG} --json")).exits(0).warns("Skipping 12 games").json();
    assert_eq!((&served["groups"], &served["failed"]), (&told["groups"], &told["failed"]));
    assert!(lab.records(LOG).iter().all(|game| game["confinement"] != "none"));
}

#[test]
fn a_replaced_or_removed_entry_leaves_the_standings_and_stays_in_the_log() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob", "cy"]);
    let server = Server::start(&lab, "");
    server.ranks(&["ada", "bob", "cy"]);

    lab.write("contest/bots/ada.sh", good("")); // Only saved again.
    lab.write("contest/bots/bob.sh", good("second"));
    std::fs::remove_file(lab.path("contest/bots/cy.sh")).unwrap();
    eventually("the games of the new version", || lab.read(LOG).lines().count() >= 8);
    assert_eq!(server.ranks(&["ada", "bob"])["groups"][0]["games"], 2);
    let games = lab.records(LOG);
    assert_eq!(games.len(), 8);
    server.get(&format!("/game/{}.html", games[0]["id"].as_str().unwrap()));

    lab.write("contest/bots/ada.py", "");
    has(&server.reaches("ada", "entry", "failed")["why"], "Several entries have this name");
}

#[test]
fn an_entry_that_is_still_being_copied_is_not_judged() {
    needs_sandbox!();
    let lab = contest(&["ada"]);
    let source = good("");
    let mut slow = std::fs::File::create(lab.path("contest/bots/slow.sh")).unwrap();
    slow.write_all(&source.as_bytes()[..40]).unwrap();
    let server = Server::start(&lab, "");
    server.reaches("ada", "entry", "qualified");
    // It comes later, so by the time that it is judged, the other would have been.
    lab.write("contest/bots/bob.sh", good(""));
    assert_eq!(list(&server.ranks(&["ada", "bob"])["entrants"]).len(), 2);

    slow.write_all(&source.as_bytes()[40..]).unwrap();
    drop(slow);
    server.ranks(&["ada", "bob", "slow"]);
    assert!(!lab.read("serve.err").contains("failed"));
}

#[test]
fn a_new_entrant_plays_first() {
    needs_sandbox!();
    let lab = Lab::new();
    ["ada", "bob"]
        .iter()
        .for_each(|name| lab.write(&format!("contest/bots/{name}.sh"), bot("sleep 0.02; step=1")));
    let server = Server::start(&lab, "--qualify none --rounds 5000");
    eventually("a game", || lab.path(LOG).exists());
    lab.write("contest/bots/cy.sh", good(""));
    eventually("its games", || lab.read(LOG).matches(r#""name":"cy""#).count() > 20);
    drop(server);
    let log = lab.read(LOG);
    let since = log.lines().skip_while(|game| !game.contains(r#""name":"cy""#));
    assert!(
        since.filter(|game| !game.contains(r#""name":"cy""#)).count() <= 1,
        "only the other job's game goes on"
    );
}

#[test]
fn a_kill_at_any_moment_loses_no_game_and_repeats_none() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob", "cy"]);
    let logged = || std::fs::read_to_string(lab.path(LOG)).unwrap_or_default();
    let mut before = String::new();
    for pause in [0, 2300, 40, 300, 120, 700] {
        let server = Server::start(&lab, "--rounds 15");
        std::thread::sleep(Duration::from_millis(pause));
        if pause == 300 {
            eventually("another game", || logged().len() > before.len() || before.lines().count() == 90);
        }
        drop(server);
        assert!(logged().starts_with(&before));
        before = logged();
    }
    let server = Server::start(&lab, "--rounds 15");
    lab.run("serve contest --listen 127.0.0.1:0").refuses("another `referee serve`");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    lab.run(&format!("serve other --listen {}", taken.local_addr().unwrap())).refuses("choose another port");
    assert_eq!(server.ranks(&["ada", "bob", "cy"])["groups"][0]["games"], 90);
    let games: Vec<Value> = logged().lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let distinct =
        |field: &str| games.iter().map(|game| game[field].to_string()).collect::<HashSet<_>>().len();
    assert_eq!((games.len(), distinct("id"), distinct("seed")), (90, 90, 1));
    drop(server);
    lab.run("serve contest --listen 127.0.0.1:0 --seed 1").refuses("another seed");
}

#[test]
fn after_the_close_nothing_changes_and_the_standings_become_final() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let token = token(&lab, "ada");
    let server = Server::start(&lab, "--close 2999-01-01T12:00+01:30");
    let course = server.ranks(&["ada", "bob"])["competition"].take();
    assert_eq!((&course["close"], &course["final"]), (&"2999-01-01T10:30:00.000Z".into(), &false.into()));
    drop(server);

    lab.write("contest/bots/early.sh", good(""));
    let close = humantime::format_rfc3339_nanos(std::time::SystemTime::now());
    std::thread::sleep(Duration::from_millis(50));
    lab.write("contest/bots/late.sh", good(""));
    lab.write("contest/bots/ada.sh", "exit");
    std::fs::remove_file(lab.path("contest/bots/bob.sh")).unwrap();
    let server = Server::start(&lab, &format!("--close {close}"));
    assert_eq!(server.request("PUT", "/api/upload/ada.sh", &token, good("late").as_bytes()).0, 403);
    eventually("the final standings", || server.get("/").contains("The standings are final."));
    assert_eq!(list(&server.ranks(&["ada", "bob", "early"])["entrants"]).len(), 3);
    drop(server);
    let server = Server::start(&lab, "");
    eventually("the close to hold without its flag", || server.get("/").contains("The standings are final."));
    server.ranks(&["ada", "bob", "early"]);

    for unclear in ["2027-01-31T23:59", "2027-01-31", "friday", "2027-02-30T10:00Z", "2027-01-31T23:59+99"] {
        lab.run(&format!("serve contest --close {unclear}")).refuses("its zone");
    }
}

#[test]
fn an_entry_must_beat_grandpa_or_pass_the_suite() {
    needs_sandbox!();
    let lab = contest(&["ada"]);
    lab.write("contest/bots/ones.sh", bot("step=1"));
    let server = Server::start(&lab, "");
    server.reaches("ada", "entry", "qualified");
    let failed = server.reaches("ones", "entry", "failed");
    assert_eq!(failed["why"], "It did not beat @grandpa as player 1.");
    let lost = failed["lost_game"].as_str().unwrap();
    assert!(server.get("/entrant/ones/1.html").contains(&format!("game/{lost}.html")));
    drop(server);

    let server = Server::start(&lab, "");
    assert_eq!(server.json(&format!("/api/game/{lost}"))["ending"]["headline"], "@grandpa wins");
    assert_eq!(server.json("/api/standings")["failed"][0]["name"], "ones");
    drop(server);

    lab.write(
        "hard.toml",
        "[[position]]\nname = \"adds one\"\nboard = [[1,-1,0,0,0,0,0,0,0,0]]\nplayer = 1\nbest = [[1]]\n",
    );
    let server = Server::start(&lab, "--qualify hard.toml");
    server.reaches("ones", "entry", "qualified");
    assert_eq!(
        server.reaches("ada", "entry", "failed")["why"],
        "It failed 1 of 1 qualifying case, first “adds one”."
    );
    has(&lab.read("serve.err").into(), "expected [1]");
    drop(server);

    Server::start(&lab, "--qualify none").ranks(&["ada", "ones"]);
    lab.run("serve contest --listen 127.0.0.1:0 --qualify missing.toml").refuses("missing.toml");
    lab.run("serve contest --listen 127.0.0.1:0 --qualify @family --game domineering")
        .refuses("not domineering");
    lab.write("other.toml", "game = 'tic-tac-toe'\n[[match]]\nagainst = '@random'\n");
    lab.run("serve other --listen 127.0.0.1:0 --qualify other.toml").refuses("not chain-reaction");
}

#[test]
fn a_report_equals_the_served_standings_after_a_return_a_removal_and_other_flags() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob", "cy"]);
    let server = Server::start(&lab, "--qualify none --rounds 2");
    let first = server.ranks(&["ada", "bob", "cy"])["groups"].take();
    lab.write("contest/bots/bob.sh", bot("step=1"));
    eventually("the games of the new version", || lab.read(LOG).lines().count() == 20);
    lab.write("contest/bots/bob.sh", good(""));
    eventually("the first version again", || server.json("/api/standings")["groups"] == first);
    let assert_reported = |served: &Value| {
        for source in ["contest".into(), format!("{LOG} --latest")] {
            assert_eq!(&lab.run(&format!("report {source} --json")).exits(0).json()["groups"], served);
        }
    };
    assert_reported(&first);

    std::fs::remove_file(lab.path("contest/bots/cy.sh")).unwrap();
    let without_cy = server.ranks(&["ada", "bob"])["groups"].take();
    assert_reported(&without_cy);
    lab.run("report contest --html site").exits(0);
    let rows = |page: String| page.lines().filter(|line| line.starts_with("<tr>")).collect::<String>();
    assert_eq!(rows(lab.read("site/index.html")), rows(server.get("/")));
    lab.run(&format!("report {LOG}")).says("cy").warns("removed entries too");
    drop(server);

    // A folder from a release that did not store the schedule.
    std::fs::remove_file(lab.path("contest/state/schedule.json")).unwrap();
    assert_reported(&without_cy);
    for flags in ["--rounds 1", "--move-time 2s"] {
        let server = Server::start(&lab, &format!("--qualify none {flags}"));
        assert_reported(&server.ranks(&["ada", "bob"])["groups"]);
    }
}

#[test]
fn an_opponent_that_forfeits_keeps_nobody_from_qualifying() {
    needs_sandbox!();
    let lab = contest(&["ada"]);
    lab.write("contest/bots/dead.sh", "exit 1\n");
    lab.write("suite.toml", "[[match]]\nagainst = 'false'\ngames = 2\nmin-score = 1.0\n");
    let server = Server::start(&lab, "--qualify suite.toml");
    server.reaches("ada", "entry", "qualified");
    assert_eq!(server.reaches("dead", "entry", "failed")["why"], "It does not start.");
}

#[test]
fn two_entries_that_do_not_start_both_fail() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    for name in ["one", "two"] {
        lab.write(&format!("contest/bots/{name}.sh"), "exit 1\n");
    }
    let server = Server::start(&lab, "--qualify none");
    for name in ["one", "two"] {
        assert_eq!(server.reaches(name, "entry", "failed")["why"], "It does not start.");
    }
    server.ranks(&["ada", "bob"]);
}
