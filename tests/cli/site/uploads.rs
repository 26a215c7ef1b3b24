//! Tokens and uploads.

use super::student::{sign_in, upload};
use super::*;
use crate::browser::Browser;
use crate::support::{needs, needs_sandbox};

#[test]
fn a_token_replaces_only_its_own_entry_and_only_by_a_good_one() {
    needs!("curl", "cc");
    needs_sandbox!();
    let lab = contest(&["bob"]);
    lab.write("contest/bots/ada/bot.toml", "run = \"bash main.sh\"");
    lab.write("contest/bots/ada/main.sh", good("by hand"));
    let server = Server::start(&lab, "");
    let put = |token: &str, file: &str, source: &str| {
        server.request("PUT", &format!("/api/upload/{file}"), token, source.as_bytes())
    };
    let (status, refusal) = put("any", "ada.sh", "exit");
    assert!(status == 403 && refusal.contains("uploads are off"), "{refusal}");
    let (ended, ada, bob) = (token(&lab, "ada"), token(&lab, "ada"), token(&lab, "bob"));
    for wrong in ["", &ended, &ada.replace("ada.", "bob."), &format!("../tokens/{ada}")] {
        assert_eq!(put(wrong, "ada.sh", "exit").0, 401);
    }
    server.ranks(&["ada", "bob"]);

    lab.write("bob.sh", good("uploaded"));
    let curl = format!(
        "curl -sS --noproxy '*' -H 'Authorization: Bearer {ada}' -T bob.sh {}",
        server.url("/api/upload/")
    );
    assert_eq!(lab.shell(&curl).json()["name"], "ada");
    assert_eq!(put(&ada, "..%2Fbob.C", "int main(void) { return my_secret; }").0, 202);
    eventually("the last upload", || server.mine(&ada)["uploads"][0]["status"] == "failed");
    assert_eq!(server.reaches("ada", "upload", "failed")["why"], "It failed to build.");
    has(&server.mine(&ada)["uploads"][0]["detail"], "my_secret");
    assert!(
        !(server.mine(&bob).to_string() + &server.get("/entrant/ada") + &server.get("/api/standings"))
            .contains("my_secret")
    );

    assert_eq!(put(&ada, "weak.sh", &bot("step=1")).0, 202);
    eventually("the weak upload", || server.mine(&ada)["uploads"][0]["lost_game"].is_string());
    eventually("the good upload's games", || lab.read("contest/games.jsonl").lines().count() == 4);
    server.ranks(&["ada", "bob"]);
    assert_eq!(
        [lab.read("contest/bots/ada.sh"), lab.read("contest/bots/bob.sh")],
        [good("uploaded"), good("")]
    );
    let kept = lab.shell("cd contest/uploads/ada; ls -d 2*Z-[123]/ada.* replaced/*/ada/main.sh").exits(0);
    assert_eq!(kept.out.lines().count(), 4);
}

#[test]
fn uploads_are_limited_in_kind_size_and_rate_across_restarts() {
    needs_sandbox!();
    let lab = Lab::new();
    let (ada, bob) = (token(&lab, "ada"), token(&lab, "bö.b"));
    lab.run("token contest ../up").refuses("a name is");
    assert!(!lab.shell("cat contest/state/tokens/*").out.contains(&ada[4..]));
    let server = Server::start(&lab, "");
    for (file, source, status) in
        [("", 1, 400), ("a.exe", 1, 400), ("a", 1, 400), ("a.sh", 0, 400), ("a.sh", (1 << 20) + 1, 413)]
    {
        assert_eq!(
            server.request("PUT", &format!("/api/upload/{file}"), &ada, &vec![b'#'; source]).0,
            status
        );
    }
    (0..10).for_each(|_| assert_eq!(server.request("POST", "/api/upload/a.sh", &ada, b"exit").0, 202));
    drop(server);

    let server = Server::start(&lab, "");
    let (status, refusal) = server.request("PUT", "/api/upload/a.sh", &ada, b"exit");
    assert!(status == 429 && refusal.contains("10 uploads in 10 minutes"), "{refusal}");
    assert_eq!(
        server.request("PUT", "/api/upload/b.sh", &bob, good("").replace('\n', "\r\n").as_bytes()).0,
        202
    );
    server.reaches("bö.b", "entry", "qualified");
    eventually("all to be judged", || server.mine(&ada)["uploads"][0]["status"] == "failed");
}

#[test]
fn the_upload_page_takes_a_right_token_and_shows_stderr_as_text() {
    needs!("chromium");
    needs_sandbox!();
    let lab = contest(&["bob"]);
    let ada = token(&lab, "ada");
    lab.write("good.sh", good(""));
    lab.write("bad.sh", "echo '<script>alert(1)</script><img src=x onerror=alert(2)>' >&2");
    let (server, mut browser) = (Server::start(&lab, ""), Browser::new(&lab));
    sign_in(&mut browser, &server, "/upload.html", "ada.0123");
    upload(&mut browser, &lab, "good.sh");
    browser.shows("#answer", "The token is missing or wrong.");
    assert_eq!(list(&server.mine(&ada)["uploads"]).len(), 0);

    sign_in(&mut browser, &server, "/upload.html", &ada);
    upload(&mut browser, &lab, "good.sh");
    browser.shows("#answer", "Version 1 has qualified.");
    server.ranks(&["ada", "bob"]);
    upload(&mut browser, &lab, "bad.sh");
    browser.shows("#mine", "<script>alert(1)</script><img src=x onerror=alert(2)>");

    browser.open(&server.url("/entrant/ada/1.html"));
    browser.shows("#mine", "<script>alert(1)</script>");
    browser.shows("#fresh", "It crashed.");
    assert!(!browser.text("#fresh").contains("alert"));
}

#[test]
fn the_servers_log_has_times_and_no_token() {
    needs_sandbox!();
    let lab = contest(&["bob"]);
    let ada = token(&lab, "ada");
    let server = Server::start(&lab, "-v");
    assert_eq!(server.request("PUT", "/api/upload/ada.sh", &ada, good("").as_bytes()).0, 202);
    server.ranks(&["ada", "bob"]);
    eventually("the verdict in the log", || lab.read("serve.err").contains("ada has qualified"));
    let log = lab.read("serve.err");
    for parts in [["method=PUT", "ada has uploaded"], ["judge", "ada has qualified"], ["game{id=", "ended"]] {
        let line = log.lines().find(|line| parts.iter().all(|part| line.contains(part)));
        let time = line.and_then(|line| humantime::parse_rfc3339(line.split(' ').next()?).ok());
        assert!(time.is_some(), "no line with a time and {parts:?} in {log}");
    }
    assert!(!log.contains(&ada), "{log}");
}
