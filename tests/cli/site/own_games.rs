//! Competitions in users' games.

use serde_json::Value;

use super::{Server, token};
use crate::own::bot;
use crate::own::secrets::cards;
use crate::support::{Lab, eventually, list, needs, needs_sandbox};

const CALLS: &str = r#"play '"call"'"#;

/// All that the site serves: to anybody, and to the holder of the token.
fn everything(lab: &Lab, server: &Server, token: &str) -> String {
    let mut paths =
        Vec::from(["/", "/cross/1.html", "/upload.html", "/api/standings", "/api/me"].map(String::from));
    let mut pages =
        Vec::from(["games/1", "entrant/ada/1", "entrant/bob/1", "records", "live"].map(String::from));
    let live = server.json("/api/live");
    for game in lab.records("contest/games.jsonl").iter().chain(list(&live["games"])) {
        pages.extend(game["id"].as_str().map(|id| format!("game/{id}")));
    }
    paths.extend(pages.iter().flat_map(|page| [format!("/{page}.html"), format!("/api/{page}")]));
    let body = |path: &String| {
        let (status, body) = server.request("GET", path, token, b"");
        assert_eq!(status, 200, "{path}");
        body
    };
    paths.iter().map(body).collect()
}

#[test]
fn no_card_is_served_while_a_game_with_that_deal_is_in_play() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new().bring("examples/poker");
    // The rules name some cards as examples.
    lab.write("poker/rules.md", "");
    // Each says its cards in its `info`, and ada thinks for minutes as seat 1.
    let tells = r#"view=${line#*\"hand\":}; play "\"call\",\"info\":${view%%]*}]""#;
    lab.write(
        "contest/bots/ada.sh",
        bot(&format!(r#"[[ $line == *'"seat":1,"view"'* ]] && sleep 300; {tells}"#)),
    );
    lab.write("contest/bots/bob.sh", bot(tells));
    let token = token(&lab, "bob");
    let server = Server::start(&lab, "--game poker --qualify none --idle-time 10m");
    eventually("one game to end and the other to hang", || {
        server.json("/api/standings")["competition"]["played"] == 1
            && list(&server.json("/api/live")["games"]).len() == 1
    });
    let (served, first) = (everything(&lab, &server, &token), lab.records("contest/games.jsonl").remove(0));
    assert_eq!(cards(&first.to_string()).len(), 4);
    assert!(
        served.contains("Other games have the same deal")
            && served.contains("This game has hidden information")
    );
    assert_eq!(cards(&served), [].into());
    drop(server);

    // The next version of ada gets another deal, which is shown once both games are over.
    lab.write("contest/bots/ada.sh", bot(CALLS));
    let server = Server::start(&lab, "--game poker --qualify none --idle-time 10m");
    eventually("another set", || lab.read("contest/games.jsonl").matches('\n').count() == 3);
    server.ranks(&["ada", "bob"]);
    let (served, games) = (everything(&lab, &server, &token), lab.records("contest/games.jsonl"));
    assert_ne!(games[2]["chance_seed"], first["chance_seed"]);
    let shown =
        |game: usize| cards(&server.get(&format!("/api/game/{}", games[game]["id"].as_str().unwrap()))).len();
    // The earlier version may come back, and finish its set.
    assert_eq!([shown(0), shown(1), shown(2)], [0, 4, 4]);
    for seed in games.iter().flat_map(|game| ["seed", "game_seed", "chance_seed"].map(|field| &game[field])) {
        assert!(!served.contains(&seed.to_string()));
    }
}

#[test]
fn three_seats_are_ranked_and_the_rules_are_shown_without_their_markup() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new().bring("examples/poker");
    lab.write(
        "poker/rules.md",
        "\u{feff}# Bet\r\n\r\n**Call** <script>alert(1)</script> [or](javascript:alert(2)) ![fold](//x/y.png)",
    );
    for name in ["ada", "bob", "cy"] {
        lab.write(&format!("contest/bots/{name}.sh"), bot(CALLS));
    }
    lab.write("contest/bots/dee.sh", bot("play 7"));
    let server = Server::start(&lab, "--game poker --seats 3");
    super::has(&server.reaches("dee", "entry", "failed")["why"], "copies of itself");
    let standings = server.ranks(&["ada", "bob", "cy"]);
    assert_eq!(
        lab.run("report contest --json").exits(0).json()["groups"][0]["games"],
        standings["groups"][0]["games"]
    );
    let page = server.get("/start.html") + &server.get("/upload.html");
    assert!(page.contains("<strong>Call</strong> &lt;script&gt;"), "{page}");
    assert!(page.contains("<h2>Bet</h2>"));
    assert!(!page.contains("javascript:") && !page.contains("y.png"));
}

#[test]
fn a_game_that_fails_is_set_aside_and_the_others_go_on() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new().bring("examples/poker");
    lab.write(
        "poker/game.py",
        lab.read("poker/game.py").replace("stakes[seat] = max(stakes) + RAISE", "1 / 0"),
    );
    lab.write("contest/bots/ada.sh", bot(CALLS));
    lab.write("contest/bots/bob.sh", bot(CALLS));
    lab.write("contest/bots/cy.sh", bot(r#"play '"raise"'"#));
    let server = Server::start(&lab, "--game poker");
    eventually("four games to be set aside", || lab.read("serve.err").matches("is set aside").count() == 4);
    assert!(lab.read("serve.err").contains("ZeroDivisionError"));
    server.ranks(&["ada", "bob"]);
    server.reaches("cy", "entry", "qualified");
    assert!(!lab.read("contest/games.jsonl").contains(r#""cy""#));
}

#[test]
fn an_entrant_with_two_seats_is_listed_by_its_better_one() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new().bring("examples/poker");
    ["ada", "bob"].iter().for_each(|name| lab.write(&format!("contest/bots/{name}.sh"), bot(CALLS)));
    let server = Server::start(&lab, "--game poker --seats 3 --rounds 3");
    server.ranks(&["ada", "bob"]);
    for name in ["ada", "bob"] {
        for game in list(&server.json(&format!("/api/entrant/{name}/1?result=lost"))["games"]) {
            let mut seats = list(&game["bots"]).iter().zip(list(&game["places"]));
            assert!(!seats.any(|(bot, place)| bot == name && place == 1), "{game}");
        }
    }
    let wins = |name| list(&server.json(&format!("/api/entrant/{name}/1?result=won"))["games"]).len();
    let has_one_winner =
        |game: &&Value| list(&game["places"]).iter().filter(|&place| place == 1).count() == 1;
    assert_eq!(
        wins("ada") + wins("bob"),
        list(&server.json("/api/games")["games"]).iter().filter(has_one_winner).count()
    );
}
