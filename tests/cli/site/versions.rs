//! Whole projects, versions and practice games, through the routes.

use serde_json::json;

use super::*;
use crate::archives::write_archives;
use crate::support::{needs, needs_sandbox};

/// Uploads a file of the lab, and waits for the verdict on it.
#[track_caller]
fn judged(lab: &Lab, server: &Server, token: &str, file: &str) -> Value {
    let (status, receipt) =
        server.request("PUT", &format!("/api/upload/{file}"), token, &std::fs::read(lab.path(file)).unwrap());
    assert_eq!(status, 202, "{receipt}");
    let newest = || server.mine(token)["versions"][0].take();
    eventually("the verdict", || ["qualified", "failed"].map(Value::from).contains(&newest()["status"]));
    newest()
}

fn playing(server: &Server, token: &str) -> Value {
    let mine = server.mine(token);
    list(&mine["versions"])
        .iter()
        .find(|one| one["plays"] == true)
        .map_or(Value::Null, |one| one["version"].clone())
}

/// Asks for a practice game, and waits for its end.
#[track_caller]
fn practised(server: &Server, token: &str, wish: Value) -> Value {
    let (status, game) = server.send("POST", "/api/me/practice", token, wish);
    assert_eq!(status, 202, "{game}");
    let newest = || server.mine(token)["practice"][0].take();
    eventually("the practice game", || ["played", "failed"].map(Value::from).contains(&newest()["status"]));
    newest()
}

#[test]
fn a_project_is_uploaded_as_an_archive_and_a_bad_one_is_refused_at_once() {
    needs!("python3", "tar");
    needs_sandbox!();
    let (lab, manifest) = (contest(&["bob"]), "run = \"bash main.sh\"");
    let ada = token(&lab, "ada");
    lab.write("my bot/bot.toml", manifest);
    lab.write("my bot/main.sh", good(""));
    lab.shell("referee pack 'my bot' -o one.zip; echo >>'my bot/main.sh'; tar czf two.TGZ 'my bot'").exits(0);
    write_archives(
        &lab,
        r#"
z("up.zip", {"../bob.sh": ""})
t("link.tar.gz", [("main.sh", tarfile.SYMTYPE, "")])
z("many.zip", {str(number): "" for number in range(2001)})
z("bomb.zip", {"zeros": "0" * (65 << 20)})
z("loose.zip", {"a.sh": "", "b.sh": ""})
open("big.zip", "wb").write(bytes((8 << 20) + 1))
"#,
    );
    let server = Server::start(&lab, "");
    for (file, status, cause) in [
        ("up.zip", 400, "points outside the archive"),
        ("link.tar.gz", 400, "is a link"),
        ("many.zip", 400, "more than 2000 files"),
        ("bomb.zip", 400, "64.0 MiB once unpacked"),
        ("big.zip", 413, "an archive 8 MiB"),
    ] {
        let answer = server.request(
            "PUT",
            &format!("/api/upload/{file}"),
            &ada,
            &std::fs::read(lab.path(file)).unwrap(),
        );
        assert!(answer.0 == status && answer.1.contains(cause), "{file}: {answer:?}");
    }
    for (file, version) in [("one.zip", 1), ("two.TGZ", 2)] {
        let verdict = judged(&lab, &server, &ada, file);
        assert_eq!(
            [&verdict["version"], &verdict["file"], &verdict["plays"]],
            [&json!(version), &json!(file), &json!(true)]
        );
    }
    has(&judged(&lab, &server, &ada, "loose.zip")["detail"], "the folder ada.zip has no bot.toml");
    server.ranks(&["ada", "bob"]);
    assert_eq!(lab.shell("ls -A contest/bots").out, "ada.tar.gz\nbob.sh\n");

    lab.shell("cp one.zip contest/bots/cy.zip; mkdir contest/bots/{__MACOSX,dee}; touch contest/bots/Thumbs.db; cp -r 'my bot' contest/bots/dee").exits(0);
    assert_eq!(list(&server.ranks(&["ada", "bob", "cy", "dee"])["entrants"]).len(), 4);
}

#[test]
fn clutter_makes_no_new_version_and_an_earlier_releases_digest_stays() {
    needs_sandbox!();
    let lab = contest(&["bob"]);
    lab.write("contest/bots/ada/bot.toml", "run = \"bash main.sh\"");
    lab.write("contest/bots/ada/main.sh", good(""));
    let server = Server::start(&lab, "");
    server.ranks(&["ada", "bob"]);
    drop(server);
    // An earlier release took the clutter into the copy that plays.
    lab.shell(
        "for bot in contest/bots/ada contest/state/copies/*/ada; do echo pictures > $bot/Thumbs.db; done",
    )
    .exits(0);
    let server = Server::start(&lab, "");
    eventually("the games of that copy", || lab.read("contest/games.jsonl").lines().count() == 4);
    lab.write("contest/bots/ada/env/pyvenv.cfg", "");
    std::os::unix::fs::symlink("/usr/bin/env", lab.path("contest/bots/ada/env/python")).unwrap();
    lab.write("contest/bots/cy.sh", good(""));
    server.ranks(&["ada", "bob", "cy"]);
    assert_eq!(lab.read("contest/games.jsonl").lines().count(), 8);
}

#[test]
fn any_good_version_plays_again_until_the_close() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let ada = token(&lab, "ada");
    lab.write("second.sh", good("second"));
    lab.write("weak.sh", bot("step=1"));
    let server = Server::start(&lab, "");
    server.ranks(&["ada", "bob"]);
    assert_eq!(judged(&lab, &server, &ada, "second.sh")["plays"], true);
    assert_eq!(judged(&lab, &server, &ada, "weak.sh")["status"], "failed");
    eventually("its results", || server.mine(&ada)["versions"][1]["losses"] == 1);
    for (version, status) in [(2, 409), (1, 409), (3, 404), (0, 202)] {
        assert_eq!(
            server.request("POST", &format!("/api/me/versions/{version}/play"), &ada, b"").0,
            status,
            "{version}"
        );
    }
    eventually("the organiser's version", || playing(&server, &ada) == 0);
    assert_eq!(lab.read("contest/bots/ada.sh"), good(""));
    server.ranks(&["ada", "bob"]);
    assert_eq!(lab.records("contest/games.jsonl").len(), 4);
    drop(server);

    let server = Server::start(&lab, "--close 2020-01-01T00:00Z");
    assert_eq!(playing(&server, &ada), 0);
    assert_eq!(server.request("POST", "/api/me/versions/1/play", &ada, b"").0, 403);
    for (version, source) in [(0, good("")), (1, good("second")), (2, bot("step=1"))] {
        assert_eq!(
            server.request("GET", &format!("/api/me/versions/{version}/source"), &ada, b""),
            (200, source)
        );
    }
}

#[test]
fn a_version_that_fails_after_it_got_in_leaves_the_last_good_one_playing() {
    needs_sandbox!();
    let lab = contest(&["bob"]);
    let ada = token(&lab, "ada");
    lab.write("good.sh", good(""));
    lab.write(
        "moody.sh",
        good("").replace(
            "  *'\"type\":\"start",
            "  *'\"player\":-1'*) echo '{\"type\":\"unsupported\"}' ;;\n  *'\"type\":\"start",
        ),
    );
    let server = Server::start(&lab, "--qualify none");
    judged(&lab, &server, &ada, "good.sh");
    judged(&lab, &server, &ada, "moody.sh");
    eventually("the second version to fail", || {
        server.mine(&ada)["versions"][0]["why"] == "It declines this game."
    });
    eventually("the first to play", || playing(&server, &ada) == 1);
    server.ranks(&["ada", "bob"]);
    assert_eq!(lab.read("contest/bots/ada.sh"), good(""));
}

#[test]
fn a_script_that_cannot_start_fails_even_where_nobody_has_to_qualify() {
    needs!("python3");
    needs_sandbox!();
    let lab = contest(&["bob"]);
    let ada = token(&lab, "'Ada L'");
    lab.write("typo.py", "def choose(:\n");
    lab.write("p/bot.toml", "run = \"python3 main.py\"");
    lab.write("p/main.py", "import json\njson.loads('')\n");
    lab.run("pack p").exits(0);
    let server = Server::start(&lab, "--qualify none");
    for (file, words) in [("typo.py", "File \"Ada L.py\", line 1"), ("p.zip", "File \"main.py\", line 2")] {
        let verdict = judged(&lab, &server, &ada, file);
        assert_eq!(verdict["why"], "It does not start.");
        has(&verdict["detail"], words);
    }
    assert!(!server.mine(&ada).to_string().contains("referee-test-"));
    assert!(!lab.path("contest/games.jsonl").exists());
}

#[test]
fn each_upload_qualifies_on_a_new_seed() {
    needs_sandbox!();
    let lab = Lab::new();
    let ada = token(&lab, "ada");
    lab.write("weak.sh", bot("step=1"));
    let server = Server::start(&lab, "");
    (0..2).for_each(|_| drop(judged(&lab, &server, &ada, "weak.sh")));
    let games = lab.records("contest/qualifying.jsonl");
    assert_ne!(games[0]["game_seed"], games[1]["game_seed"]);
}

#[test]
fn practice_is_unranked_and_limited_and_shows_only_ones_own_stderr() {
    needs_sandbox!();
    let lab = Lab::new();
    lab.write("contest/bots/bob.sh", bot(&format!("echo BOBS_SECRET >&2; {PERFECT}")));
    lab.write("chatty.sh", bot("echo \"at $total in $0\" >&2; step=1"));
    lab.write("broken.c", "ADAS_SECRET");
    let (ada, bob) = (token(&lab, "ada"), token(&lab, "bob"));
    let server = Server::start(&lab, "");
    server.reaches("bob", "entry", "qualified");
    assert_eq!(judged(&lab, &server, &ada, "chatty.sh")["status"], "failed");

    let game = practised(&server, &ada, json!({"version": 1, "against": "bob", "seat": 1}));
    assert_eq!(game["outcome"], "It lost.");
    let id = game["id"].as_str().unwrap();
    let (own, others) = [&ada, &bob]
        .map(|token| server.send("GET", &format!("/api/me/practice/{id}"), token, Value::Null))
        .into();
    assert_eq!((own.0, others.0), (200, 404));
    assert_eq!(own.1["stderr"][0], json!({"plies": 1, "text": "at 1 in ada.sh"}));
    let seen = own.1.to_string()
        + &server.get(&format!("/practice/{id}.html"))
        + &server.get(&format!("/api/practice/{id}"));
    assert!(!seen.contains("BOBS_SECRET") && !seen.contains("referee-test-"), "{seen}");
    assert!(!lab.path("contest/games.jsonl").exists());

    for wrong in [
        json!({"version": 2, "against": "bob"}),
        json!({"version": 1, "against": "@net:model=/etc/passwd"}),
        json!({"version": 1, "against": "bob", "seat": 2}),
        json!("bob"),
    ] {
        assert_eq!(server.send("POST", "/api/me/practice", &ada, wrong).0, 400);
    }
    judged(&lab, &server, &ada, "broken.c");
    assert_eq!(practised(&server, &ada, json!({"version": 2, "against": "@random"}))["status"], "failed");
    (2..20).for_each(|_| drop(practised(&server, &ada, json!({"version": 1, "against": "@grandpa"}))));
    drop(server);
    let (status, refusal) = Server::start(&lab, "").send(
        "POST",
        "/api/me/practice",
        &ada,
        json!({"version": 1, "against": "@random"}),
    );
    assert_eq!(status, 429);
    has(&refusal["error"], "20 practice games in an hour");
}

#[test]
fn ranked_games_go_on_while_practice_games_hang() {
    needs_sandbox!();
    let lab = contest(&["bob"]);
    let ada = token(&lab, "ada");
    lab.write("slow.sh", bot("((total == 0)) && sleep 200; step=1"));
    lab.write("good.sh", good(""));
    let server = Server::start(&lab, "--qualify none --idle-time 5m --jobs 1");
    std::fs::remove_file(lab.path("contest/bots/bob.sh")).unwrap();
    judged(&lab, &server, &ada, "slow.sh");
    judged(&lab, &server, &ada, "good.sh");
    let ask = || server.send("POST", "/api/me/practice", &ada, json!({"version": 1, "against": "@random"})).0;
    assert_eq!([ask(), ask(), ask()], [202, 202, 429]);
    eventually("a practice game", || server.mine(&ada)["practice"][1]["status"] == "playing");
    lab.write("contest/bots/cy.sh", good(""));
    server.ranks(&["ada", "cy"]);
}

#[test]
fn the_owner_and_nobody_else_sees_every_forfeit_and_every_source() {
    needs_sandbox!();
    let lab = contest(&["bob"]);
    let (ada, bob) = (token(&lab, "ada"), token(&lab, "bob"));
    lab.write("crashes.sh", bot("echo \"ADAS_SECRET in $0\" >&2; exit 3"));
    let server = Server::start(&lab, "--qualify none --rounds 4");
    judged(&lab, &server, &ada, "crashes.sh");
    server.ranks(&["ada", "bob"]);
    let practice = practised(&server, &ada, json!({"version": 1, "against": "bob"}));
    let bobs_practice = practised(&server, &bob, json!({"version": 0, "against": "ada"}));

    let forfeits = server.send("GET", "/api/me/versions/1/forfeits", &ada, Value::Null).1["forfeits"].take();
    assert_eq!((list(&forfeits).len(), &server.mine(&ada)["versions"][0]["forfeits"]), (8, &json!(8)));
    let mut routes = Vec::from(
        ["me", "me/entry/source", "me/versions/1/source", "me/versions/1/forfeits"].map(String::from),
    );
    for game in list(&forfeits).iter().filter_map(|forfeit| forfeit["game"].as_str()) {
        has(
            &server.send("GET", &format!("/api/me/games/{game}"), &ada, Value::Null).1["detail"],
            "ADAS_SECRET in ada.sh",
        );
        routes.extend([format!("me/games/{game}"), format!("game/{game}")]);
    }
    for id in [practice, bobs_practice].iter().filter_map(|game| game["id"].as_str()) {
        routes.extend([format!("me/practice/{id}"), format!("practice/{id}"), format!("me/games/{id}")]);
    }
    routes.extend(
        ["organiser", "organiser/export/sources.zip", "organiser/export/entrants.csv"].map(String::from),
    );
    for (route, token) in routes.iter().flat_map(|route| [(route, &*bob), (route, "")]) {
        let (status, body) = server.request("GET", &format!("/api/{route}?name=ada"), token, b"");
        assert!(
            !body.contains("ADAS_SECRET") && (status == 401 || !route.starts_with("organiser")),
            "{route}: {body}"
        );
    }
}

#[test]
fn a_practice_game_can_begin_without_the_random_opening() {
    needs_sandbox!();
    let lab = contest(&["ada"]);
    let ada = token(&lab, "ada");
    let server = Server::start(&lab, "--opening-plies 2");
    server.reaches("ada", "entry", "qualified");
    for (first_position, opening) in [(false, 2), (true, 0)] {
        let wish = json!({"version": 0, "against": "@grandpa", "first_position": first_position});
        let id = practised(&server, &ada, wish)["id"].take();
        let log = format!("contest/state/practice/{}.jsonl", id.as_str().unwrap());
        assert_eq!(lab.records(&log)[0]["opening"], opening);
    }
    eventually("the link to its page", || server.mine(&ada)["page"] == "entrant/ada/1.html");
}

#[test]
fn one_file_of_a_starter_fails_with_the_advice_to_upload_all() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new();
    lab.run("new python .").exits(0);
    let ada = token(&lab, "ada");
    let server = Server::start(&lab, "");
    has(
        &judged(&lab, &server, &ada, "bot.py")["why"],
        "If bot.py is from a starter, upload the whole folder.",
    );
    lab.write("mine.py", lab.read("bot.py"));
    assert!(!judged(&lab, &server, &ada, "mine.py")["why"].to_string().contains("starter"));
}
