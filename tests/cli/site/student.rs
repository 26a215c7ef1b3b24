//! A student's way through the site, in Chromium.

use serde_json::json;

use super::*;
use crate::browser::Browser;
use crate::support::{needs, needs_sandbox, repository};

/// A browser that saves its downloads in the lab's folder `downloads`.
pub fn browser(lab: &Lab) -> Browser {
    let mut browser = Browser::new(lab);
    browser.call(
        "Page.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": lab.path("downloads")}),
    );
    browser
}

/// Clicks, and waits for the file.
pub fn download(browser: &mut Browser, lab: &Lab, selector: &str, file: &str) -> String {
    browser.click(selector);
    let file = format!("downloads/{file}");
    eventually(&file, || lab.path(&file).exists());
    file
}

pub fn fill(browser: &mut Browser, selector: &str, value: &str) {
    let events = "for (const kind of ['input', 'change']) field.dispatchEvent(new Event(kind))";
    browser.eval(&format!(
        "{{ const field = document.querySelector({selector:?}); field.value = {value:?}; {events} }}"
    ));
}

fn choose(browser: &mut Browser, lab: &Lab, input: &str, files: &[&str]) {
    let found =
        browser.call("Runtime.evaluate", json!({"expression": format!("document.querySelector({input:?})")}));
    let files: Vec<_> = files.iter().map(|file| lab.path(file)).collect();
    browser.call("DOM.setFileInputFiles", json!({"objectId": found["result"]["objectId"], "files": files}));
    browser.shows("#chosen", "Ready to upload");
}

fn press_upload(browser: &mut Browser) {
    eventually("the button", || {
        browser.eval("document.querySelector('#upload button').ariaDisabled").is_null()
    });
    browser.click("#upload button");
}

pub fn upload(browser: &mut Browser, lab: &Lab, file: &str) {
    choose(browser, lab, if lab.path(file).is_dir() { "#folder" } else { "#file" }, &[file]);
    press_upload(browser);
}

pub fn sign_in(browser: &mut Browser, server: &Server, page: &str, token: &str) {
    browser.open(&server.url(page));
    fill(browser, "#token", token);
}

fn is_in_view(browser: &mut Browser, selector: &str) -> bool {
    let inside = "top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth";
    browser.eval(&format!("(({{top, left, bottom, right}}) => {inside})(document.querySelector({selector:?}).getBoundingClientRect())")) == true
}

/// Waits until the page has asked for this twice more.
fn polls_twice(browser: &mut Browser, path: &str) {
    let count = format!(
        "performance.getEntriesByType('resource').filter(({{name}}) => name.endsWith({path:?})).length"
    );
    browser.eval("performance.clearResourceTimings()");
    eventually("two polls", || browser.eval(&count).as_u64() >= Some(2));
}

#[test]
fn each_starter_is_downloaded_uploaded_unchanged_and_ranked() {
    needs!("chromium", "python3", "node", "cargo", "cc", "c++", "javac", "ghc", "go");
    needs_sandbox!();
    let languages = ["c", "cpp", "go", "haskell", "java", "javascript", "python", "rust"];
    let lab = Lab::new();
    let tokens = languages.map(|language| token(&lab, language));
    let (server, mut browser) =
        (Server::start(&lab, "--game chain-reaction --size 3 --qualify none"), browser(&lab));
    for (language, token) in languages.iter().zip(&tokens) {
        browser.open(&server.url("/start.html"));
        let zip = download(
            &mut browser,
            &lab,
            &format!("#starters [href$='/{language}.zip']"),
            &format!("mybot-{language}.zip"),
        );
        sign_in(&mut browser, &server, "/upload.html", token);
        upload(&mut browser, &lab, &zip);
        browser.shows("#answer", "Version 1 has qualified.");
    }
    let all = server.ranks(&languages);
    assert!(
        list(&all["groups"][0]["standings"]).iter().all(|bot| bot["games"] == 14 && bot["forfeits"] == 0)
    );
    browser.open(&server.url("/"));
    browser.shows("table", "haskell");
}

#[test]
fn the_tutorials_bot_is_entered_practises_goes_back_a_version_and_is_played_by_hand() {
    needs!("chromium", "python3");
    needs_sandbox!();
    let lab = Lab::new();
    let ada = token(&lab, "ada");
    let (server, mut browser) =
        (Server::start(&lab, "--game chain-reaction --close 2999-01-01T12:00Z"), browser(&lab));
    browser.call("Emulation.setTimezoneOverride", json!({"timezoneId": "Asia/Tokyo"}));
    browser.open(&server.url("/"));
    browser.shows(".empty", "To enter, get started here");
    browser.open(&server.url("/start.html"));
    for told in [
        "overflow",
        "9:00 PM Japan Standard Time",
        "1.00 s of CPU time",
        "is called credit",
        "A pair is two games",
        "A ply is one move",
        "beat @grandpa twice",
        "\"type\":\"turn\"",
    ] {
        browser.shows("main", told);
    }
    let zip = download(&mut browser, &lab, "#starters [href$='/python.zip']", "mybot-python.zip");
    lab.shell(&format!("python3 -m zipfile -e {zip} .")).exits(0);
    let tutorial = std::fs::read_to_string(repository("docs/guides/first-bot.md")).unwrap();
    crate::manual::replace_strategy(
        &lab,
        tutorial.split("```python\n").nth(1).unwrap().split("```").next().unwrap(),
    );
    ["mybot/.git/HEAD", "mybot/env/pyvenv.cfg", "mybot/env/big.py"]
        .iter()
        .for_each(|clutter| lab.write(clutter, "x"));

    sign_in(&mut browser, &server, "/upload.html", &ada);
    upload(&mut browser, &lab, "mybot");
    browser.shows("#answer", "Version 1 has qualified.");
    let sent = download(&mut browser, &lab, "#version-1 button", "mybot.zip");
    let names =
        lab.shell(&format!("python3 -m zipfile -t {sent}; python3 -m zipfile -l {sent}")).exits(0).out;
    assert!(
        names.contains("mybot/lookahead.py") && !names.contains("env") && !names.contains("HEAD"),
        "{names}"
    );

    let chatty = lab.read("mybot/bot.py").replace(
        "    return max(turn.legal",
        "    print('<b>choices', len(turn.legal))\n    return max(turn.legal",
    );
    lab.write("mybot/bot.py", chatty);
    let files = ["bot.py", "bot.toml", "protocol.py", "lookahead.py", "evaluation.py", "search.py"]
        .map(|file| lab.path("mybot").join(file));
    for kind in ["dragEnter", "dragOver", "drop"] {
        let data = json!({"items": [], "files": files, "dragOperationsMask": 1});
        browser.call("Input.dispatchDragEvent", json!({"type": kind, "x": 200, "y": 200, "data": data}));
    }
    browser.shows("#chosen", "and 3 more");
    press_upload(&mut browser);
    browser.shows("#version-2", "playing");

    fill(&mut browser, "#practise [name=against]", "@grandpa");
    browser.click("#practise button");
    browser.shows("#practice", "Watch it.");
    let replay = browser.eval("document.querySelector('#practice a').href");
    browser.open(&format!("{}#ply=6", replay.as_str().unwrap()));
    browser.shows("#own", "after 4 plies\n<b>choices ");
    browser.shows("#own .current", "after 6 plies");

    browser.open(&server.url("/upload.html"));
    browser.shows("#version-1", "Let this version play");
    browser.click("#version-1 button:last-of-type");
    browser.shows("#version-1 .status", "playing");
    browser.shows("#version-2 .status", "qualified");

    browser.open(&server.url("/play.html"));
    browser.shows("#lobby select", "ada");
    fill(&mut browser, "#lobby [name=against]", "ada");
    browser.click("#lobby button");
    let (may_act, has_ended) =
        ("document.querySelector('#hand-turn').matches(':not(.waiting), .ended')", "#hand-turn.ended");
    loop {
        browser.until(&format!(
            "{may_act} && document.querySelector('.target[aria-disabled=false], {has_ended}')"
        ));
        if !browser.text(has_ended).is_empty() {
            break;
        }
        let moves = browser.eval("document.querySelectorAll('#hand-moves li').length");
        browser.mouse_click(".target[aria-disabled=false]");
        browser.until(&format!("document.querySelectorAll('#hand-moves li').length > {moves}"));
    }
    browser.shows("#hand-status", "ada wins");
    assert!(!lab.path("contest/games.jsonl").exists());
}

#[test]
fn the_fate_of_an_upload_stays_in_view_on_a_phone() {
    needs!("chromium", "cc");
    needs_sandbox!();
    let lab = contest(&["bob"]);
    let ada = token(&lab, "ada");
    lab.write("good.sh", good(""));
    lab.write("broken.c", "int main(void) { return my_typo; }");
    lab.write("large.sh", vec![b'#'; 2 << 20]);
    let (server, mut browser) = (Server::start(&lab, ""), browser(&lab));
    browser.become_phone();
    sign_in(&mut browser, &server, "/upload.html", &ada);
    upload(&mut browser, &lab, "broken.c");
    browser.shows("#answer", "It failed to build.");
    browser.shows("#answer pre", "my_typo");
    eventually("the failure to be in view", || is_in_view(&mut browser, "#answer .status"));

    choose(&mut browser, &lab, "#file", &["good.sh"]);
    browser.eval("document.querySelector('#chosen').textContent = ''");
    lab.write("good.sh", good("edited"));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    std::fs::File::open(lab.path("good.sh")).unwrap().set_modified(later).unwrap();
    press_upload(&mut browser);
    browser.shows("#answer", "choose it again");

    choose(&mut browser, &lab, "#file", &["good.sh"]);
    eventually("the button", || {
        browser.eval("document.querySelector('#upload button').ariaDisabled").is_null()
    });
    let twice = "{ const button = document.querySelector('#upload button'); button.click(); button.click(); document.querySelector('#upload progress').checkVisibility() }";
    assert_eq!(browser.eval(twice), true);
    browser.shows("#answer", "Version 2 has qualified.");
    assert_eq!(list(&server.mine(&ada)["uploads"]).len(), 2);

    for (file, refusal) in
        [("large.sh", "a single file has at most 1 MiB"), ("good.sh", "10 uploads in 10 minutes")]
    {
        upload(&mut browser, &lab, file);
        browser.shows("#answer", refusal);
        // Other uploads change what the page polls for.
        (0..8).for_each(|_| drop(server.request("PUT", "/api/upload/a.sh", &ada, b"exit")));
        polls_twice(&mut browser, "/api/me");
        assert!(browser.text("#answer").contains(refusal));
    }
}

#[test]
fn an_open_page_says_when_its_entrant_has_gone_the_close_has_passed_or_the_server_has_stopped() {
    needs!("chromium");
    needs_sandbox!();
    let lab = contest(&["ada", "bob", "cy"]);
    let ada = token(&lab, "ada");
    let (server, mut browser) = (Server::start(&lab, ""), browser(&lab));
    server.ranks(&["ada", "bob", "cy"]);
    browser.open(&server.url("/entrant/cy/1.html"));
    std::fs::remove_file(lab.path("contest/bots/cy.sh")).unwrap();
    browser.shows("#notice", "This entrant has left the competition.");

    sign_in(&mut browser, &server, "/upload.html", &ada);
    lab.write("contest/competition.toml", "close = 2020-01-01T12:00:00+01:00\n");
    browser.shows("#notice", "The deadline has passed");
    assert_eq!(browser.eval("upload.checkVisibility()"), false);

    // Without this, the browser's own complaints would fail the test.
    browser.call("Log.disable", json!({}));
    drop(server);
    browser.shows("#notice", "The server does not answer");
}

#[test]
fn a_game_that_ends_on_live_leaves_its_result_and_a_link() {
    needs!("chromium");
    needs_sandbox!();
    let lab = contest(&["ada"]);
    lab.write("contest/bots/slow.sh", bot("sleep 1; step=1"));
    let (server, mut browser) = (Server::start(&lab, "--qualify none --jobs 1 --rounds 100"), browser(&lab));
    browser.open(&server.url("/live.html"));
    browser.shows("#ended", "ada wins. Watch the replay");
    let replay = browser.eval("document.querySelector('.table.over a').href");
    browser.open(replay.as_str().unwrap());
    browser.shows("#ending", "ada wins");
}

#[test]
fn the_focus_stays_while_games_are_added() {
    needs!("chromium");
    needs_sandbox!();
    let lab = contest(&["ada"]);
    lab.write("contest/bots/slow.sh", bot("sleep 0.01; step=1"));
    let (server, mut browser) = (Server::start(&lab, "--qualify none --rounds 5000"), browser(&lab));
    browser.open(&server.url("/games/1.html"));
    browser.shows("table", "slow");
    while browser.eval("document.activeElement.matches('tbody tr:nth-child(2) a')") == false {
        browser.call(
            "Input.dispatchKeyEvent",
            json!({"type": "keyDown", "key": "Tab", "windowsVirtualKeyCode": 9}),
        );
    }
    let before = browser.text("#sections");
    browser.eval("void (window.focused = document.activeElement)");
    polls_twice(&mut browser, "/games/1.html");
    assert_eq!(browser.eval("window.focused === document.activeElement"), true);
    browser.eval("focused.blur()");
    eventually("the list to go on", || browser.text("#sections") != before);
}

#[test]
fn long_names_are_told_apart_and_the_cross_tables_headers_stay_in_view() {
    needs!("chromium");
    let lab = Lab::new();
    let bots: Vec<_> =
        (10..50).map(|number| format!("a-team-with-a-rather-long-name-number-{number}")).collect();
    let game = |one: &String, other: &String| {
        let result = json!({"winner": 1, "reason": "won"});
        json!({"format": 1, "game": "count-to-ten", "rows": 1, "cols": 1, "bots": [{"name": one}, {"name": other}], "moves": [[1]], "result": result}).to_string() + "\n"
    };
    lab.write("games.jsonl", bots.windows(2).map(|pair| game(&pair[0], &pair[1])).collect::<String>());
    lab.run("report games.jsonl --html site").exits(0);
    let mut browser = browser(&lab);
    browser.become_phone();
    for page in ["index.html", "games/1.html", "cross/1.html"] {
        browser.open(&format!("file://{}/{page}", lab.path("site").display()));
        let is_cut = "[...document.querySelectorAll('td a, th span')].some((name) => name.scrollWidth > name.clientWidth + 1 && name.clientWidth > 0)";
        assert_eq!(browser.eval(is_cut), false, "{page}");
    }
    browser.eval(
        "{ const box = document.querySelector('.scroll'); box.scrollIntoView(); box.scrollTo(1e5, 1e5) }",
    );
    assert!(is_in_view(&mut browser, "th:last-child") && is_in_view(&mut browser, "tbody tr:last-child a"));
    assert!(browser.text("th:last-child").contains("long-name-number-"));
}
