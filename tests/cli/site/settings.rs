//! `competition.toml`, house bots, display names, the ladder and the organiser's routes.

use serde_json::json;

use super::*;
use crate::support::{needs, needs_sandbox};

const SETTINGS: &str = "contest/competition.toml";

fn ranks_by_name(all: &Value) -> Vec<(String, u64)> {
    let rank = |bot: &Value| (bot["name"].as_str().unwrap().to_owned(), bot["rank"].as_u64().unwrap());
    let mut ranks: Vec<_> = list(&all["groups"][0]["standings"]).iter().map(rank).collect();
    ranks.sort();
    ranks
}

#[test]
fn the_first_start_writes_its_flags_and_a_later_flag_overrides_them() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new().bring("examples/poker");
    ["ada", "bob"]
        .iter()
        .for_each(|name| lab.write(&format!("contest/bots/{name}.sh"), crate::own::bot(r#"play '"call"'"#)));
    lab.write("my suite.toml", "[[match]]\nagainst = '@random'\ngames = 3\nmin-mean-score = -1000\n");
    lab.run("serve contest --game nothing-like-it").exits(2);
    assert!(!lab.path(SETTINGS).exists());
    let flags = "--game poker --seats 3 --move-time 2s --no-credit --memory 100MiB --qualify 'my suite.toml' --rounds 2";
    let first = Server::start(&lab, flags).ranks(&["ada", "bob"]);
    let (written, log) = (lab.read(SETTINGS), lab.read("contest/games.jsonl"));
    assert!(written.contains("\ngame = \"../poker\"\n") && written.contains("\n# title = "), "{written}");

    let mut elsewhere = lab.command("serve . --listen 127.0.0.1:0");
    assert_eq!(Server::of(&lab, elsewhere.current_dir(lab.path("contest"))).ranks(&["ada", "bob"]), first);
    assert_eq!(lab.read("contest/games.jsonl"), log);
    let overridden = Server::of(&lab, &mut lab.command("serve contest --listen 127.0.0.1:0 --move-time 3s"));
    has(&overridden.json("/api/standings")["competition"]["conditions"], "3.00 s a move without credit");
    assert_eq!(lab.read(SETTINGS), written);
}

#[test]
fn every_setting_in_the_comments_works_and_a_mistake_names_its_line() {
    needs_sandbox!();
    let lab = Lab::new();
    drop(Server::of(&lab, &mut lab.command("serve contest --listen 127.0.0.1:0")));
    let is_setting = |line: &&str| {
        line.starts_with('[') || line.split_once(" = ").is_some_and(|(key, _)| !key.contains(' '))
    };
    let template = lab.read(SETTINGS);
    let settings = template.lines().filter_map(|line| line.strip_prefix("# ")).filter(is_setting);
    let usable: Vec<_> = settings
        .filter(|line| !line.starts_with("option") && !line.starts_with("openings"))
        .take_while(|&line| line != "[slurm]")
        .collect();
    lab.write(SETTINGS, format!("\u{feff}{}", usable.join("\r\n\r\n")));
    lab.write("contest/qualify.toml", "[[match]]\nagainst = '@random'\nmin-score = 0\n");
    let server = Server::of(&lab, &mut lab.command("serve contest --listen 127.0.0.1:0 --move-time 20ms"));
    let page = server.get("/");
    assert!(
        page.contains("<h1>The autumn competition</h1>") && page.contains("<strong>final</strong>"),
        "{page}"
    );
    drop(server);

    for (text, cause) in [
        ("\nmovetime = '1s'", "line 2: unknown key `movetime`"),
        ("close = 2027-01-31T23:59:00", "its zone"),
        ("schedule = 'ladder'\nrounds = 2", "line 2: a ladder has no rounds"),
        ("schedule = 'swiss'", "round-robin, ladder or auto"),
        ("final = 8", "write [final] on a line"),
        ("# [final]\nfinalists = 4", "line 2: `finalists` belongs below a line [final]"),
        ("[final]\nfinalists = 1", "line 2: `finalists` is from 2 to 64"),
        ("[final]\ntitle = 'x'", "the keys under [final] are"),
        ("[default-bot]\nbuild = 'make'", "needs `run`"),
        ("house = '@nobody'", "no built-in bot @nobody"),
    ] {
        lab.write(SETTINGS, text);
        lab.run("serve contest --listen 127.0.0.1:0").refuses(cause);
    }
}

#[test]
fn an_earlier_releases_close_moves_into_the_settings() {
    needs_sandbox!();
    let lab = Lab::new();
    lab.write("contest/state/close.json", r#"{"format":1,"time":"2020-01-01T10:00:00.500000000Z"}"#);
    for _ in 0..2 {
        assert_eq!(
            Server::start(&lab, "").json("/api/standings")["competition"]["close"],
            "2020-01-01T10:00:00.500Z"
        );
    }
    assert!(lab.read(SETTINGS).contains("\nclose = \"2020-01-01T10:00:00.5Z\"\n"));
}

#[test]
fn house_bots_take_no_rank_and_entries_need_the_text_but_no_manifest() {
    needs!("curl");
    needs_sandbox!();
    let lab = Lab::new();
    lab.write("contest/teacher.sh", good(""));
    lab.write("contest/bots/ada/main.sh", bot("step=1"));
    lab.write("contest/bots/ada/notes/tag.txt", b"\xff\xfeI\0 \0p\0l\0a\0y\0");
    lab.write("contest/bots/bob.sh", bot("exit # I play"));
    lab.write("contest/bots/shy.sh", good(""));
    lab.write(SETTINGS, "qualify = 'none'\nrequire = 'I play'\nhouse = ['teacher.sh', '@grandpa']\n[default-bot]\nrun = 'bash main.sh'");
    let server = Server::start(&lab, "");
    assert_eq!(
        server.reaches("shy", "entry", "failed")["why"],
        "Its source does not have the text “I play”."
    );
    let all = server.ranks(&["@grandpa", "ada", "bob", "teacher"]);
    assert_eq!(all["groups"][0]["standings"][0]["name"], "teacher");
    assert_eq!(
        ranks_by_name(&all),
        [("@grandpa", 0), ("ada", 1), ("bob", 2), ("teacher", 0)].map(|(name, rank)| (name.into(), rank))
    );
    assert!(server.get("/entrant/bob/1.html").contains("2 of 2"));
    assert_eq!(lab.run("report contest --json").exits(0).json()["groups"], all["groups"]);
    assert!(lab.run("report contest --quiet").out.lines().any(|line| line.starts_with("house  teacher")));

    server.download_sources(&lab);
    lab.write("suite.toml", "game = 'count-to-ten'\n[[match]]\nagainst = '@random'\nmin-score = 0\n");
    let graded = lab.run("test suite.toml --submissions sources.zip --student ada --json").exits(0).json();
    let ada = list(&all["groups"][0]["standings"]).iter().find(|bot| bot["name"] == "ada").unwrap();
    assert_eq!(graded["cases"][0]["digest"], ada["digest"]);
}

#[test]
fn pages_show_a_display_name_and_can_keep_failures_private() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    lab.write("contest/bots/unlucky.sh", bot("step=1"));
    lab.write(SETTINGS, "private-failures = true");
    let [ada, bob, unlucky] = ["ada", "bob", "unlucky"].map(|name| token(&lab, name));
    let server = Server::start(&lab, "");
    let rename = |token: &str, name: &str| {
        server.send("PUT", "/api/me/display-name", token, json!({"display_name": name})).0
    };
    assert_eq!([rename(&ada, "Ada’s bot"), rename(&ada, " The  <Best> ")], [200; 2]);
    assert_eq!(
        ["the <best>", "ADA", "@grandpa", "a\u{202e}b", &"x".repeat(41)].map(|name| rename(&bob, name)),
        [409, 409, 400, 400, 400]
    );
    assert_eq!(server.request("PUT", "/api/upload/b.sh", &bob, b"exit").0, 202);
    eventually("both failures", || {
        [&server.mine(&unlucky)["entry"], &server.mine(&bob)["uploads"][0]]
            .iter()
            .all(|one| one["status"] == "failed")
    });
    server.ranks(&["ada", "bob"]);
    eventually("the new name", || server.get("/").contains("The &#60;Best&#62;"));

    let (all, id) = (server.json("/api/standings"), server.json("/api/games")["games"][0]["id"].take());
    assert_eq!([&all["entrants"][0]["name"], &all["entrants"][0]["display_name"]], ["ada", "The <Best>"]);
    assert!(!all.to_string().contains("unlucky") && !all.to_string().contains("\"status\":\"failed\""));
    assert_eq!(server.request("GET", "/entrant/unlucky/1.html", "", b"").0, 404);
    assert!(
        list(&server.json(&format!("/api/game/{}", id.as_str().unwrap()))["names"]).contains(&"ada".into())
    );
    lab.run("report contest --html site").exits(0);
    for page in [
        "index.html",
        "cross/1.html",
        "games/1.html",
        "records.html",
        "entrant/bob/1.html",
        &format!("game/{}.html", id.as_str().unwrap()),
    ] {
        for html in [server.get(&format!("/{page}")), lab.read(&format!("site/{page}"))] {
            assert!(
                html.contains("Best")
                    && !html.contains(">ada<")
                    && !html.contains("[\"ada\"")
                    && !html.contains("<Best>"),
                "{page}"
            );
        }
    }
}

fn class(size: usize) -> (Lab, Vec<String>) {
    let (lab, names) = (Lab::new(), Vec::from_iter((0..size).map(|number| format!("bot{number:02}"))));
    for (number, name) in names.iter().enumerate() {
        lab.write(
            &format!("contest/bots/{name}.sh"),
            bot(&format!("{PERFECT}; ((total >= {} % 9)) || step=1", number)),
        );
    }
    (lab, names)
}

#[test]
fn a_large_new_competition_becomes_a_ladder_and_an_old_one_does_not() {
    needs_sandbox!();
    let (lab, names) = class(41);
    lab.write(SETTINGS, "qualify = 'none'\nladder-games = 4\nclose = '2020-01-01T00:00Z'");
    let server = Server::start(&lab, "");
    eventually("the final standings", || server.json("/api/standings")["competition"]["final"] == true);
    let all = server.ranks(&Vec::from_iter(names.iter().map(String::as_str)));
    assert_eq!(all["competition"]["schedule"], "ladder");
    assert_eq!(lab.run("report contest --json").exits(0).json()["groups"], all["groups"]);
    drop(server);
    let state = |flags| Server::start(&lab, flags).json("/api/standings")["competition"].take();
    assert_eq!(
        [&state("")["schedule"], &state("--rounds 1")["planned"]],
        [&json!("ladder"), &json!(41 * 40)]
    );

    let seed = serde_json::from_str::<Value>(&lab.read("contest/state/run.json")).unwrap()["seed"].take();
    lab.write("contest/state/run.json", json!({"format": 1, "seed": seed}).to_string());
    let server = Server::start(&lab, "");
    let before = server.json("/api/standings")["competition"]["played"].as_u64();
    eventually("more games", || server.json("/api/standings")["competition"]["played"].as_u64() > before);
    assert_eq!(server.json("/api/standings")["competition"]["planned"], 41 * 40);
}

#[test]
fn a_kill_at_any_moment_of_a_ladder_loses_no_game_and_a_finished_one_plays_nothing() {
    needs_sandbox!();
    let (lab, _) = class(8);
    lab.write(
        SETTINGS,
        "qualify = 'none'\nschedule = 'Ladder'\nladder-games = 30\nclose = '2020-01-01T00:00Z'",
    );
    let log = "contest/games.jsonl";
    let is_over = |server: &Server| server.json("/api/standings")["competition"]["final"] == true;
    kill_again_and_again(&lab, log, is_over);
    let (server, before) = (Server::start(&lab, ""), lab.read(log));
    eventually("the final standings", || is_over(&server));
    let played = server.json("/api/standings")["competition"]["played"].as_u64().unwrap() as usize;
    assert_eq!(before.lines().count(), played);
    assert_eq!(lab.read(log), before);
    // The newest entrant gets its 30 games even if that overdraws the budget, by up to a tenth.
    assert!((120..=132).contains(&played), "{played}");
}

#[test]
fn the_organiser_pauses_disqualifies_restores_and_moves_the_deadline() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let [ada, _, organiser] = ["ada", "idle", "--organiser"].map(|name| token(&lab, name));
    let order = |server: &Server, command: Value| server.send("POST", "/api/organiser", &organiser, command);
    let server = Server::start(&lab, "");
    server.ranks(&["ada", "bob"]);
    assert_eq!(server.send("POST", "/api/organiser", &ada, json!({"pause": true})).0, 401);
    order(&server, json!({"pause": true}));
    order(&server, json!({"disqualify": "ada"}));
    drop(server);

    lab.write("contest/bots/cy.sh", good(""));
    let server = Server::start(&lab, "");
    server.reaches("cy", "entry", "qualified");
    assert_eq!(server.reaches("ada", "entry", "failed")["why"], "The organiser has disqualified it.");
    assert_eq!(server.request("PUT", "/api/upload/a.sh", &ada, b"exit").0, 403);
    assert!(server.get("/").contains("has paused the games"));
    assert_eq!(lab.records("contest/games.jsonl").len(), 2);
    order(&server, json!({"pause": false}));
    assert_eq!(server.ranks(&["bob", "cy"])["groups"], lab.run("report contest --json").json()["groups"]);
    order(&server, json!({"restore": "ada"}));
    server.ranks(&["ada", "bob", "cy"]);
    assert_eq!(lab.records("contest/games.jsonl").len(), 6);

    assert_eq!(order(&server, json!({"close": "friday"})).0, 400);
    for (time, status) in [("now", 403), ("2999-01-01T12:00+01:00", 202)] {
        order(&server, json!({"close": time}));
        assert_eq!(server.request("PUT", "/api/upload/a.sh", &ada, b"MY_TYPO").0, status);
    }
    assert!(lab.read(SETTINGS).contains("\nclose = \"2999-01-01T11:00:00Z\"\n"));
    let as_organiser = |path: &str| server.request("GET", &format!("/api/{path}"), &organiser, b"").1;
    eventually("ada's error", || as_organiser("me?name=ada").contains("MY_TYPO: command not found"));
    assert_eq!(as_organiser("me/entry/source?name=bob"), good(""));
    assert_eq!(server.request("PUT", "/api/upload/a.sh?name=ada", &organiser, b"exit").0, 401);
    assert!(
        as_organiser("organiser/export/entrants.csv")
            .ends_with("cy,,qualified,,0,0,1,\nidle,,missing,,,0,,\n")
    );
    assert_eq!(as_organiser("organiser/export/standings.csv"), lab.run("report contest --csv").out);
}
