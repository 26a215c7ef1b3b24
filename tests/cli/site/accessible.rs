//! The main pages in Firefox, and through axe-core: on a desktop and on a phone, in both themes.

use serde_json::json;

use super::*;
use crate::firefox::{Firefox, PHONE, Theme};
use crate::support::needs_sandbox;

fn enter_token(firefox: &mut Firefox, token: &str) {
    let typed = "['input', 'change'].forEach((kind) => field.dispatchEvent(new Event(kind)))";
    firefox.eval(&format!(
        "((field) => {{ field.value = {token:?}; {typed} }})(document.querySelector('#token'))"
    ));
}

/// Opens a page, waits for this text, and audits it.
#[track_caller]
fn audit(firefox: &mut Firefox, server: &Server, page: &str, text: &str) {
    firefox.open(&server.url(page), PHONE, Theme::Light);
    firefox.shows("main", text);
    firefox.audit();
}

#[test]
fn a_students_pages_pass() {
    needs_sandbox!();
    let lab = contest(&["a-team-with-a-rather-long-name-that-ends-in-1", "bob"]);
    let Some(mut firefox) = Firefox::start(&lab) else { return };
    lab.write("contest/bots/broken.sh", "exit");
    lab.write("contest/competition.toml", "title = 'Games 101'\nannouncement = 'Good **luck**!'\nhouse = '@random'\nclose = '2999-01-01T00:00Z'");
    let ada = token(&lab, "ada");
    let server = Server::start(&lab, "--qualify none");
    server.ranks(&["@random", "a-team-with-a-rather-long-name-that-ends-in-1", "bob"]);

    audit(&mut firefox, &server, "/upload.html", "Token");
    enter_token(&mut firefox, &ada);
    // Two files, which the page packs.
    let files = json!({"bot.toml": "run = 'bash main.sh'", "main.sh": bot("echo thinking >&2; ((total < 6)) || exit 3; step=1")});
    firefox.eval(&format!(
        "((input, chosen) => {{
            for (const [name, text] of Object.entries({files})) chosen.items.add(new window.File([text], name));
            input.files = chosen.files;
            input.dispatchEvent(new Event('change'));
        }})(document.querySelector('#file'), new window.DataTransfer())"
    ));
    firefox.click("#upload button");
    firefox.shows("#answer", "Version 1 has qualified.");
    firefox.shows("#versions", "6 forfeits");
    firefox.click("#practise button");
    firefox.shows("#practice", "It forfeited (crash).");
    firefox.click(".forfeits summary");
    firefox.shows(".forfeits", "crash, against bob");
    firefox.audit();

    let id = |game: &Value| game["id"].as_str().unwrap().to_owned();
    let (practice, game) =
        (id(&server.mine(&ada)["practice"][0]), id(&server.json("/api/entrant/ada")["games"][0]));
    for (page, text) in [
        ("/start.html", "Download a starter"),
        ("/", "Good luck!"),
        ("/cross/1.html", "Points against"),
        ("/games/1.html", "ada: crash"),
        ("/entrant/bob/1.html", "Elo over time"),
        ("/records.html", "Longest games"),
        ("/live.html", "No game is being played"),
        (&format!("/game/{game}.html"), "Why your bot forfeited"),
        (&format!("/practice/{practice}.html"), "thinking"),
        ("/play.html", "Begin a game"),
    ] {
        audit(&mut firefox, &server, page, text);
    }
    eventually("the opponents", || firefox.eval("!!document.querySelector('#lobby [value=bob]')") == true);
    firefox.click("#lobby button");
    firefox.shows("#hand-status", "Your move");
    firefox.audit();
}

#[test]
fn an_organisers_pages_pass() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let Some(mut firefox) = Firefox::start(&lab) else { return };
    lab.write("contest/bots/cy.sh", bot("sleep 0.5; step=1"));
    lab.write("contest/bots/broken.sh", "exit");
    lab.write("contest/competition.toml", "qualify = 'none'\n[final]\nsets = 1");
    let organiser = token(&lab, "--organiser");
    let server = Server::start(&lab, "--rounds 100");
    audit(&mut firefox, &server, "/live.html", "Watch the replay");
    drop(server);

    let server = Server::start(&lab, "--rounds 1 --close 2999-01-01T00:00Z");
    audit(&mut firefox, &server, "/final.html", "After the deadline");
    server.send("POST", "/api/organiser", &organiser, json!({"close": "now"}));
    firefox.open(&server.url("/organiser.html"), PHONE, Theme::Light);
    enter_token(&mut firefox, &organiser);
    firefox.shows("#finals", "Rounds revealed: 0 of 2");
    firefox.audit();
    (0..2).for_each(|_| firefox.click("#reveal"));
    firefox.shows("#finals", "Rounds revealed: 1 of 2");
    audit(&mut firefox, &server, "/final.html", "After round 1 of 2");
    audit(&mut firefox, &server, "/projector.html", "Show round 2");
    firefox.click("#go-on");
    firefox.shows("#caption", "wins");
    firefox.audit();
}
