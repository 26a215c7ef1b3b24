//! Searching and filtering, and answers that are cached.

use super::*;
use crate::support::needs_sandbox;

/// `ada` and `Bob` are perfect, and `cy` always crashes.
fn played() -> (Lab, Server) {
    let lab = contest(&["ada", "Bob"]);
    lab.write("contest/bots/cy.sh", bot("exit 3"));
    let server = Server::start(&lab, "--qualify none --rounds 27");
    server.ranks(&["Bob", "ada", "cy"]);
    (lab, server)
}

#[test]
fn games_are_filtered_and_entrants_found() {
    needs_sandbox!();
    let (_lab, server) = played();
    let count = |path: &str, query: &str| {
        let pages = server.json(&format!("/api/{path}?{query}"))["pages"].as_u64().unwrap();
        (1..=pages)
            .map(|page| list(&server.json(&format!("/api/{path}/{page}?{query}"))["games"]).len())
            .sum::<usize>()
    };
    for (query, games) in [
        ("", 108),
        ("against=Bob", 54),
        ("against=Bob&result=lost", 27),
        ("result=won", 81),
        ("result=drawn", 0),
        ("forfeit=1&result=&against=", 54),
        ("against=Bob&forfeit=1", 0),
    ] {
        assert_eq!(count("entrant/ada", query), games, "{query}");
    }
    let id = server.json("/api/games")["games"][7]["id"].as_str().unwrap()[..10].to_owned();
    assert_eq!(
        [count("games", "forfeit=1"), count("games", "search=bOB"), count("games", &format!("search={id}"))],
        [108, 108, 1]
    );
    assert_eq!(server.request("GET", "/games/1.html?result=maybe", "", b"").0, 400);

    assert!(server.get("/cross/1.html").contains(r#"href="../entrant/ada/1.html?against=Bob">27/54<"#));
    assert!(server.get("/entrant/ada/1.html?against=Bob").contains("entrant/ada/2.html?against=Bob"));
    let found = server.get("/?search=+CY");
    assert!(
        found.contains("entrant/cy/") && !found.contains("entrant/ada/") && found.contains("<span>3</span>")
    );
    assert!(
        server.get("/?search=%22%3E%3Cb%3E").contains("Nothing matches.")
            && !server.get("/?search=%22%3E%3Cb%3E").contains("\"><b>\"")
    );
}

#[test]
fn the_rating_over_time_outlasts_a_restart() {
    needs_sandbox!();
    let lab = contest(&["ada", "bob"]);
    let mut server = Server::start(&lab, "--qualify none");
    server.ranks(&["ada", "bob"]);
    lab.write("contest/bots/cy.sh", bot("exit 3"));
    let elo = server.ranks(&["ada", "bob", "cy"])["groups"][0]["standings"][0]["elo"].as_f64().unwrap();
    let chart = |server: &Server| {
        server
            .get("/entrant/ada/1.html")
            .lines()
            .find(|line| line.contains("aria-label=\"From "))
            .unwrap()
            .to_owned()
    };
    let before = chart(&server);
    assert!(elo > 0.0 && before.contains(&format!(" to {elo}, between")), "{before}");
    assert_eq!(server.terminate(), Some(143));
    assert_eq!(chart(&Server::start(&lab, "")), before);
}

#[test]
fn a_weak_tag_or_a_list_of_tags_is_known() {
    needs_sandbox!();
    let server = Server::start(&Lab::new(), "");
    let head = |known: &str| {
        server.exchange(format!("GET /site.css HTTP/1.0\r\nIf-None-Match: {known}\r\n\r\n").as_bytes())
    };
    let tag = head("\"old\"").lines().find_map(|line| line.strip_prefix("etag: ")).unwrap().to_owned();
    for (known, status) in [
        ("\"old\"", 200),
        (&tag, 304),
        (&format!("W/{tag}"), 304),
        (&format!("\"a\", {tag}"), 304),
        ("*", 304),
    ] {
        assert_eq!(&head(known)[9..12], status.to_string(), "{known}");
    }
}

#[test]
fn many_requests_for_a_few_gifs_are_all_answered() {
    needs_sandbox!();
    let (_lab, server) = played();
    let games = server.json("/api/games")["games"].take();
    let statuses = |distinct: usize| {
        let ask = |at: usize| {
            server
                .request(
                    "GET",
                    &format!("/game/{}.gif", games[at % distinct]["id"].as_str().unwrap()),
                    "",
                    b"",
                )
                .0
        };
        let all = std::thread::scope(|scope| {
            let asking: Vec<_> = (0..100).map(|at| scope.spawn(move || ask(at))).collect();
            asking.into_iter().map(|thread| thread.join().unwrap()).collect::<std::collections::BTreeSet<_>>()
        });
        Vec::from_iter(all)
    };
    assert_eq!(statuses(4), [200]);
    assert!(statuses(50).iter().all(|status| [200, 503].contains(status)));
}

#[test]
fn one_client_cannot_use_up_the_connections() {
    needs_sandbox!();
    let lab = Lab::new();
    let server = Server::start(&lab, "");
    let mut silent: Vec<_> = (0..560).map(|_| TcpStream::connect(&server.address).unwrap()).collect();
    assert!(server.get("/").contains("get started here"));
    // It was answered by dropping the oldest connections, and not by waiting until they had all run out of time.
    let mut is_open = |at: usize| {
        silent[at].set_nonblocking(true).unwrap();
        silent[at].read(&mut [0]).is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)
    };
    assert_eq!([is_open(0), is_open(559)], [false, true]);
}

#[test]
fn an_export_has_no_two_paths_that_differ_only_in_case() {
    let lab = Lab::new();
    lab.run("tournament Ada=@random ada=@grandpa ADA=@sister Bob=@random --size 2 --quiet").exits(0);
    lab.run("report games.jsonl --html site").exits(0);
    assert_eq!(lab.shell("find site | tr A-Z a-z | sort | uniq -d").out, "");
    for (name, folder) in [("ada", "ada"), ("Ada", "~41da"), ("Bob", "Bob")] {
        assert!(lab.read(&format!("site/entrant/{folder}/1.html")).contains(&format!("<h1>{name}</h1>")));
        assert!(lab.read("site/index.html").contains(&format!("entrant/{folder}/1.html\">{name}<")));
    }
}
