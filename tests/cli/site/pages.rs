//! The pages, served and as files.

use std::collections::BTreeSet;

use super::*;
use crate::browser::Browser;
use crate::support::{needs, needs_sandbox};

const MARKUP: &str = "<script>alert(0)<";

/// Quotes its seed, its path and markup in `info`, and later its source on stdout and stderr.
fn talkative() -> String {
    bot(r#"seed=${line#*\"seed\":}; step=1; info="[${seed%%,*},\"$0\",\"<script>alert(1)</script>\"]"
    ((total < 4)) || { echo MY_SOURCE >&2; echo MY_SOURCE; }"#)
}

/// Every file that the links from the first page lead to, by its path from the site's top.
fn crawl(read: impl Fn(&str) -> String) -> Vec<(String, String)> {
    let (mut ahead, mut seen, mut files) = (vec!["index.html".to_owned()], BTreeSet::new(), Vec::new());
    while let Some(path) = ahead.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let (content, up) = (read(&path), "../".repeat(path.matches('/').count()));
        let links = content.split(" href=\"").skip(1).chain(content.split(" src=\"").skip(1));
        for link in links
            .filter(|link| path.ends_with(".html") && !link.starts_with(['#']) && !link.starts_with("data:"))
        {
            ahead.push(link.split(['"', '#']).next().unwrap().strip_prefix(&up).unwrap().into());
        }
        files.push((path, content));
    }
    files
}

#[track_caller]
fn assert_public(lab: &Lab, files: &[(String, String)]) {
    let games = lab.records("contest/games.jsonl");
    let mut secrets = vec!["MY_SOURCE".into(), "referee-test-".into(), "bash".into()];
    secrets.extend(games.iter().flat_map(|game| [game["seed"].to_string(), game["game_seed"].to_string()]));
    let turn_seeds: Vec<_> =
        games.iter().flat_map(|game| list(&game["info"])).filter_map(|info| info[0].as_u64()).collect();
    assert!(!turn_seeds.is_empty() && lab.read("contest/games.jsonl").contains("MY_SOURCE"));
    secrets.extend(turn_seeds.iter().map(u64::to_string));
    for (path, content) in files {
        secrets.iter().for_each(|secret| assert!(!content.contains(secret), "{secret} in {path}"));
    }
}

#[test]
fn nothing_public_holds_a_seed_a_command_a_path_or_stderr() {
    needs_sandbox!();
    let lab = contest(&["ada"]);
    lab.write(&format!("contest/bots/{MARKUP}.sh"), talkative());
    let server = Server::start(&lab, "--qualify none --seed 987654321987 --rounds 26");
    server.ranks(&[MARKUP, "ada"]);
    let mut served = crawl(|path| server.get(&format!("/{path}")));
    let pages = served.iter().filter_map(|(path, _)| path.strip_suffix(".html"));
    let behind: Vec<_> = pages
        .filter(|page| !["cross/1", "start", "play"].contains(page))
        .map(|page| format!("/api/{page}"))
        .collect();
    served.extend(behind.into_iter().map(|path| (server.get(&path), path)).map(|(json, path)| (path, json)));
    assert_public(&lab, &served);
    let second = server.json("/api/games/2");
    assert_eq!((&second["pages"], list(&second["games"]).len()), (&2.into(), 2));

    lab.run("report contest/games.jsonl --html site").exits(0).says("site/index.html");
    let written =
        crawl(|path| String::from_utf8_lossy(&std::fs::read(lab.path("site").join(path)).unwrap()).into());
    assert_public(&lab, &written);
    let pages = |files: &[(String, String)]| -> BTreeSet<_> {
        files
            .iter()
            .map(|file| file.0.clone())
            .filter(|path| {
                path.ends_with(".html") && !["live.html", "start.html", "play.html"].contains(&path.as_str())
            })
            .collect()
    };
    assert_eq!(pages(&written), pages(&served));
    assert_eq!(pages(&written).iter().filter(|path| path.starts_with("game/")).count(), 52);
}

#[test]
fn a_dropped_bot_appears_without_a_reload_and_markup_stays_text() {
    needs!("chromium");
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let (server, mut browser) = (Server::start(&lab, "--qualify none"), Browser::new(&lab));
    browser.open(&server.url("/"));
    browser.eval("window.sameDocument = true");
    browser.shows("table", "bob");
    lab.write(&format!("contest/bots/{MARKUP}.sh"), talkative());
    browser.shows("#competition", "6 of 6 games played");
    assert!(browser.text("table").contains(MARKUP));
    assert_eq!(browser.eval("window.sameDocument"), true);

    lab.run("report contest/games.jsonl --html site").exits(0);
    let id = server.json("/api/games")["games"][0]["id"].as_str().unwrap().to_owned();
    for top in [server.url("/"), format!("file://{}/", lab.path("site").display())] {
        for page in [
            "index.html",
            "cross/1.html",
            "games/1.html",
            "records.html",
            "entrant/~3cscript~3ealert~280~29~3c/1.html",
        ] {
            browser.open(&format!("{top}{page}"));
            assert!(browser.text("main").contains(MARKUP), "{page}");
        }
        browser.open(&format!("{top}game/{id}.html#ply=2"));
        assert!(browser.text("#sides").contains("<script>alert(1)</script>"));
        assert!(browser.text("#ending").contains("It wrote a line that was not the expected message."));
        let animated = "(async (image) => { image.src = gif.href; await image.decode(); return image.width })(new Image)";
        assert!(browser.eval(animated).as_u64() > Some(200));
        browser.open(&format!("{top}game/{id}.html?embed"));
        assert_eq!(
            browser.eval("[tabs, board].map((part) => part.checkVisibility())"),
            serde_json::json!([false, true])
        );
    }
}

#[test]
fn a_game_can_be_followed_while_it_is_played() {
    needs!("chromium");
    needs_sandbox!();
    let lab = contest(&["ada"]);
    lab.write("contest/bots/slow.sh", bot("((total < 3)) || sleep 200; step=1"));
    let (server, mut browser) =
        (Server::start(&lab, "--qualify none --idle-time 5m --jobs 1"), Browser::new(&lab));
    browser.open(&server.url("/live.html"));
    browser.shows(".table", "slow");
    eventually("three counters", || {
        browser.eval("document.querySelectorAll('.table .owned').length").as_u64() >= Some(3)
    });
    assert!(list(&server.json("/api/live")["games"][0]["plies"]).len() >= 2);
}

#[test]
fn a_static_site_takes_any_log() {
    let lab = Lab::new();
    lab.run("tournament @grandpa @random --size 3 --quiet").exits(0);
    let foreign = r#"{"format":1,"game":"count-to-ten","rows":1,"cols":1,"bots":[{"name":"../../up"},{"name":"@net:model=/home/me/a.bin"}],"moves":[[1]],"result":{"winner":1,"reason":"won"}}"#;
    lab.write(
        "foreign.jsonl",
        format!("{foreign}\n{}\n", foreign.replace(r#""game""#, r#""id":"../../out","game""#)),
    );
    lab.shell("cat foreign.jsonl | referee report games.jsonl /dev/stdin --html deep/site").exits(0);
    let files = crawl(|path| {
        String::from_utf8_lossy(&std::fs::read(lab.path("deep/site").join(path)).unwrap()).into()
    });
    assert_eq!(files.iter().filter(|(path, _)| path.ends_with(".gif")).count(), 4);
    assert!(files[0].1.contains("chain-reaction 3x3") && files[0].1.contains("@net:model=a.bin"));
    assert_eq!(lab.shell("ls -A deep").out, "site\n");

    lab.write("empty.jsonl", "");
    lab.run("report empty.jsonl --html nothing").exits(0);
    assert!(lab.read("nothing/index.html").contains("No game has been played yet."));
    lab.run("report games.jsonl --html games.jsonl").refuses("cannot make the folder");
}
