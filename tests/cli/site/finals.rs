//! The final, and a whole term.

use serde_json::json;

use super::student::{browser, download, fill, sign_in, upload};
use super::*;
use crate::browser::Browser;
use crate::cluster::install;
use crate::support::{needs, needs_sandbox};

const FINAL: &str = "contest/final.jsonl";

/// Closed entries of five bots, of which the earlier in the alphabet are the stronger.
fn closed(settings: &str) -> (Lab, String) {
    let lab = Lab::new();
    for (name, turn) in [
        ("ada", PERFECT.into()),
        ("bob", format!("{PERFECT}; ((total != 8)) || step=1")),
        ("cy", "step=1; ((total < 8)) || exit".into()),
        ("dee", "step=1; ((total < 4)) || exit".into()),
        ("eve", String::from("exit")),
    ] {
        lab.write(&format!("contest/bots/{name}.sh"), bot(&turn));
    }
    lab.write(
        "contest/competition.toml",
        format!("qualify = 'none'\nclose = '2020-01-01T00:00Z'\n{settings}"),
    );
    let organiser = token(&lab, "--organiser");
    (lab, organiser)
}

fn is_played(server: &Server) -> bool {
    server.send("GET", "/api/final", "", Value::Null).1["total_rounds"].is_u64()
}

fn reveal(server: &Server, organiser: &str, round: usize) -> u16 {
    server.send("POST", "/api/organiser", organiser, json!({"reveal": round})).0
}

/// How many of the final's games can be seen, or are named, without the organiser's token.
fn public_games(lab: &Lab, server: &Server, token: &str) -> usize {
    let pages = "/ /final.html /final/0.html /final/1.html /final/2.html /projector.html /games/1.html /records.html /live.html \
        /entrant/ada/1.html /api/final /api/standings /api/games /api/live /api/me /api/organiser/final /api/me/versions/0/forfeits";
    let named: String =
        pages.split_whitespace().map(|page| server.request("GET", page, token, b"").1).collect();
    let is_public = |game: &&Value| {
        let id = game["id"].as_str().unwrap();
        let routes = [
            format!("/game/{id}.html"),
            format!("/game/{id}.gif"),
            format!("/api/game/{id}"),
            format!("/api/organiser/final/{id}"),
        ];
        let evidence =
            server.send("GET", &format!("/api/me/games/{id}"), token, Value::Null).1["detail"].take();
        named.contains(id)
            || !evidence.is_null()
            || routes.iter().any(|route| server.request("GET", route, token, b"").0 == 200)
    };
    lab.records(FINAL).iter().filter(is_public).count()
}

#[test]
fn a_knockout_is_played_on_a_new_seed_and_is_public_only_round_by_round() {
    needs_sandbox!();
    let (lab, organiser) = closed("[final]\nfinalists = 4\nsets = 1");
    let dee = token(&lab, "dee");
    let server = Server::start(&lab, "--seed 5");
    eventually("the final", || is_played(&server));
    let (standings, hidden) = (server.json("/api/standings"), server.json("/api/final"));
    assert_eq!(
        (&standings["competition"]["final"], &hidden["finalists"]),
        (&json!(true), &json!(["ada", "bob", "cy", "dee"]))
    );
    assert!(lab.records(FINAL).iter().all(|game| game["seed"] != 5));
    assert!(list(&hidden["bracket"]["rounds"][0]["ties"]).iter().all(|tie| tie["winner"].is_null()));
    assert_eq!(public_games(&lab, &server, &dee), 0);

    assert_eq!(
        [(&dee, 1), (&organiser, 2), (&organiser, 1), (&organiser, 1)]
            .map(|(token, round)| reveal(&server, token, round)),
        [401, 409, 200, 409]
    );
    assert_eq!((public_games(&lab, &server, &dee), lab.records(FINAL).len()), (4, 6));
    assert!(!server.get("/final.html").contains("Winner"));
    drop(server);

    let server = Server::start(&lab, "");
    assert_eq!([public_games(&lab, &server, &dee), reveal(&server, &organiser, 2).into()], [4, 200]);
    assert!(server.get("/final.html").contains("Winner</span> <strong>ada"));
    assert!(!server.get("/final/1.html").contains("Winner"));
    assert_eq!(server.json("/api/standings")["groups"], standings["groups"]);

    // Only the loss of a finalist ends a final that has been seen.
    for (name, finalists) in
        [("eve", json!(["ada", "bob", "cy", "dee"])), ("ada", json!(["bob", "cy", "dee"]))]
    {
        server.send("POST", "/api/organiser", &organiser, json!({"disqualify": name}));
        server.reaches(name, "entry", "failed");
        eventually("the finalists", || {
            server.send("GET", "/api/final", "", Value::Null).1["finalists"] == finalists
        });
        assert_eq!(list(&server.json("/api/final")["rounds"]).is_empty(), name == "ada");
    }
}

#[test]
fn a_slip_in_the_settings_or_the_deadline_loses_no_verdict_and_no_final() {
    needs_sandbox!();
    let (lab, organiser) = closed("[final]\nsets = 1");
    // Whether these two start depends on the clock, as it might on luck.
    let starts_if = |test: &str| {
        format!(
            "read -r line; [[ $line {test} *'\"move_ms\":1000'* ]] || exit\n{{ echo \"$line\"; cat; }} | {}",
            good("")
        )
    };
    lab.write("contest/bots/ada.sh", starts_if("=="));
    lab.write("contest/bots/bob.sh", starts_if("!="));
    let server = Server::start(&lab, "");
    eventually("the final", || is_played(&server));
    assert_eq!(reveal(&server, &organiser, 1), 200);
    let (drawn, standings) = (server.json("/api/final"), server.json("/api/standings"));
    assert_eq!(drawn["finalists"][0], "ada");

    server.send("POST", "/api/organiser", &organiser, json!({"close": "2020-02-02T00:00Z"}));
    eventually("the new close", || server.get("/api/standings").contains("2020-02-02"));
    assert_eq!(server.json("/api/final"), drawn);
    drop(server);
    let server = Server::start(&lab, "--move-time 2s");
    eventually("another final", || is_played(&server));
    assert_eq!(server.json("/api/final")["finalists"][0], "bob");
    drop(server);

    let server = Server::start(&lab, "");
    eventually("the first final", || is_played(&server));
    assert_eq!(server.json("/api/final"), drawn);
    for part in ["groups", "entrants"] {
        assert_eq!(server.json("/api/standings")[part], standings[part]);
    }
    assert_eq!(lab.run("report contest --json").exits(0).json()["groups"], standings["groups"]);
    let log = lab.read("serve.err");
    assert!(!log.contains("qualified") && !log.contains("failed"), "nobody is judged again: {log}");
}

#[test]
fn a_kill_at_any_moment_of_a_final_loses_no_game() {
    needs_sandbox!();
    for (format, games) in [("knockout", 4 * 20), ("round robin", 10 * 20)] {
        let (lab, organiser) = closed(&format!("[final]\nformat = '{format}'\nsets = 10"));
        let server = kill_again_and_again(&lab, FINAL, is_played);
        let rounds = server.json("/api/final")["total_rounds"].as_u64().unwrap() as usize;
        (1..=rounds).for_each(|round| assert_eq!(reveal(&server, &organiser, round), 200));
        let revealed = server.json("/api/final")["rounds"].take();
        assert_eq!(list(&revealed).iter().map(|round| list(&round["games"]).len()).sum::<usize>(), games);
        assert_eq!(lab.read(FINAL).lines().filter(|line| line.ends_with('}')).count(), games);
        for round in list(&revealed) {
            let adas =
                list(&round["games"]).iter().filter(|game| list(&game["bots"]).contains(&"ada".into()));
            assert!([0, 20].contains(&adas.count()), "one opponent in a round");
        }
        let places = server.request("GET", "/api/organiser/export/entrants.csv", &organiser, b"").1;
        assert!(places.contains("ada,,qualified,,0,0,1,1\nbob,,qualified,,0,0,2,2\n"), "{places}");
    }
}

#[test]
fn the_ranked_games_and_the_final_can_run_through_slurm() {
    needs_sandbox!();
    for (games, ranked_batches) in [("final", 0), ("all", 1)] {
        let (lab, _) = closed(&format!(
            "house = '@grandpa'\n[final]\n[slurm]\ngames = '{games}'\nshards = 2\nsbatch = '--time=5'"
        ));
        install(&lab, r#"sh "$script" >"$output" 2>&1"#, "7", "");
        let mut command = lab.command("serve contest --listen 127.0.0.1:0 --game count-to-ten");
        let server = Server::of(
            &lab,
            command.env("PATH", format!("{}:{}", lab.path("bin").display(), std::env::var("PATH").unwrap())),
        );
        eventually("the final", || is_played(&server));
        assert_eq!((lab.records("contest/games.jsonl").len(), lab.records(FINAL).len()), (30, 16));
        let submitted = lab.read("submitted");
        assert_eq!(
            submitted
                .lines()
                .filter(|line| line.contains("--time=5") && line.contains("slurm/final"))
                .count(),
            3
        );
        assert_eq!(submitted.matches("slurm/ranked").count().min(1), ranked_batches, "{submitted}");
    }
}

/// A bot for Connect Four that takes this column while it can.
fn column_player(column: usize) -> String {
    format!(
        r#"import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "start":
        print('{{"type":"ready"}}', flush=True)
    elif message["type"] == "turn":
        print(json.dumps({{"type": "move", "move": min(message["legal"], key=lambda move: abs(move[-1] - {column}))}}), flush=True)
"#
    )
}

fn press(browser: &mut Browser, label: &str) {
    let button = format!(
        "[...document.querySelectorAll('button')].find((one) => one.checkVisibility() && one.textContent.startsWith({label:?}))"
    );
    browser.until(&button);
    browser.eval(&format!("{button}.click()"));
}

#[test]
fn a_small_class_goes_through_a_whole_term_on_a_game_of_ones_own() {
    needs!("chromium", "python3");
    needs_sandbox!();
    let lab = Lab::new();
    lab.run("new-game python four").exits(0);
    lab.write("class.csv", "\u{feff}Games 101;\r\n\r\nName;Team\r\nAnna;Team Müller\r\nBen;Team Müller\r\nO'Brien, Zoë;\r\nLi Wei;\r\nMax;\r\n");
    let roster = lab.run("token contest --roster class.csv").exits(0).out;
    let tokens: Vec<_> =
        csv::Reader::from_reader(roster.as_bytes()).records().map(|row| row.unwrap()[2].to_owned()).collect();
    let organiser = token(&lab, "--organiser");
    lab.write(
        "contest/competition.toml",
        "title = 'Games 101'\ngame = '../four'\nqualify = 'none'\n[final]\nfinalists = 3\nsets = 1",
    );
    let (server, mut browser) =
        (Server::of(&lab, &mut lab.command("serve contest --listen 127.0.0.1:0")), browser(&lab));

    browser.open(&server.url("/start.html"));
    let starter = download(&mut browser, &lab, "#starters [href$='/python.zip']", "mybot-python.zip");
    lab.write("middle.py", column_player(3));
    lab.write("typo.py", "def (");
    for (token, file, fate) in [
        (1, starter.as_str(), "qualified"),
        (2, "middle.py", "qualified"),
        (3, &starter, "qualified"),
        (4, "typo.py", "failed"),
    ] {
        sign_in(&mut browser, &server, "/upload.html", &tokens[token]);
        upload(&mut browser, &lab, file);
        browser.shows("#answer", &format!("Version 1 has {fate}."));
    }
    sign_in(&mut browser, &server, "/upload.html", &tokens[0]);
    browser.shows("#versions", "playing");
    fill(&mut browser, "#rename input", "Connectors");
    press(&mut browser, "Save");
    server.ranks(&["Li Wei", "O'Brien, Zoë", "Team Müller"]);
    browser.open(&server.url("/"));
    browser.shows("table", "Connectors");

    sign_in(&mut browser, &server, "/organiser.html", &organiser);
    browser.shows("#entrants", "It does not start.");
    (0..2).for_each(|_| press(&mut browser, "Close entries now"));
    browser.shows("#finals", "Rounds revealed: 0 of 2");
    browser.open(&server.url("/upload.html?name=Max"));
    browser.shows("#versions", "SyntaxError");

    browser.open(&server.url("/projector.html"));
    fill(&mut browser, "#pace", "1500");
    for round in 1..=2 {
        press(&mut browser, &format!("Show round {round}"));
        browser.shows("#go-on", "Pause");
        browser.eval("document.querySelector('#pace').focus()");
        browser.press("PageDown");
        browser.shows("#go-on", "Resume");
        let shown = browser.text("main");
        assert!(
            shown.contains("games won: 0")
                && !["wins", "draw", "plies", "Winner"].iter().any(|spoiler| shown.contains(spoiler)),
            "{shown}"
        );
        press(&mut browser, "Skip to the end");
        browser.shows("#caption", "plies");
        press(&mut browser, "Skip the rest");
        assert_eq!(list(&server.json("/api/final")["rounds"]).len(), round - 1);
        press(&mut browser, &format!("Reveal round {round}"));
    }
    browser.shows("#scene", "Winner");

    browser.open(&server.url("/organiser.html"));
    browser.shows("#finals", "Rounds revealed: 2 of 2");
    let sources = download(&mut browser, &lab, "[value='sources.zip']", "sources.zip");
    lab.write("suite.toml", "game = 'four'\n[[match]]\nname = 'plays'\nagainst = '@random'\ngames = 2\nmin-score = 0\npoints = 5\n");
    lab.run(&format!("test suite.toml --submissions {sources} --sandbox --csv grades.csv --feedback pages"))
        .exits(1);
    let rows = csv::Reader::from_path(lab.path("grades.csv"))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect::<Vec<std::collections::HashMap<String, String>>>();
    let grades: Vec<_> =
        rows.iter().map(|row| ["bot", "points", "identical to"].map(|column| row[column].as_str())).collect();
    assert_eq!(
        grades,
        [
            ["Li Wei", "5", "Team Müller"],
            ["Max", "0", ""],
            ["O'Brien, Zoë", "5", ""],
            ["Team Müller", "5", "Li Wei"]
        ]
    );
    browser.open(&format!("file://{}", lab.path("pages").join(&rows[1]["feedback"]).display()));
    browser.shows("main", "SyntaxError");
}
