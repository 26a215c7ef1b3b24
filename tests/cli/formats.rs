//! `tournament --format swiss` and `knockout`.

use std::collections::BTreeSet;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::browser::Browser;
use crate::machine::Started;
use crate::support::{Lab, REFEREE, eventually, list, needs};

const BOTS: &str = "a=@random b=@random c=@grandpa d=@random e=@random --size 4";

fn names(bots: &Value) -> Vec<&str> {
    list(bots).iter().map(|bot| bot["name"].as_str().unwrap()).collect()
}

fn ties(result: &Value) -> impl Iterator<Item = &Value> {
    list(&result["bracket"]["rounds"]).iter().flat_map(|round| list(&round["ties"]))
}

/// The ids of a log's whole lines, none of which may come twice.
fn logged(lab: &Lab) -> BTreeSet<String> {
    let log = std::fs::read_to_string(lab.path("games.jsonl")).unwrap_or_default();
    let ids: Vec<_> =
        log.lines().flat_map(serde_json::from_str::<Value>).map(|game| game["id"].to_string()).collect();
    let distinct = BTreeSet::from_iter(ids.clone());
    assert_eq!(distinct.len(), ids.len());
    distinct
}

#[test]
fn the_standings_follow_the_bracket_and_the_bracket_the_log() {
    for (format, heading) in [("swiss", "Buchholz"), ("knockout", "Semi-finals")] {
        let (lab, run) = (Lab::new(), format!("tournament {BOTS} --format {format} --seed 4"));
        let result = lab.run(&format!("{run} --json")).exits(0).json();
        let (group, places) = (&result["groups"][0], &result["bracket"]["places"]);
        assert_eq!(names(&group["standings"]), names(places));
        assert!(
            list(&group["standings"])
                .iter()
                .zip(list(places))
                .all(|(bot, place)| bot["rank"] == place["place"])
        );
        let games = ties(&result).flat_map(|tie| list(&tie["games"])).map(Value::to_string);
        assert_eq!(
            (games.collect::<BTreeSet<_>>(), &group["games"]),
            (logged(&lab), &json!(logged(&lab).len()))
        );
        for pairing in list(&group["pairings"]) {
            let [one, other] = [0, 1].map(|at| names(places)[pairing["bots"][at].as_u64().unwrap() as usize]);
            let tie =
                ties(&result).find(|tie| [one, other].iter().all(|name| names(&tie["sides"]).contains(name)));
            let side = list(&tie.unwrap()["sides"]).iter().find(|side| side["name"] == one).unwrap();
            assert_eq!(side["points"].as_f64(), pairing["wins"].as_f64());
        }
        lab.run(&run).exits(0).warns("Skipping").says("of 5 bots").says("bye").says(heading);
        lab.run("verify games.jsonl").exits(0);
    }
}

#[test]
fn a_tournament_that_is_killed_again_and_again_ends_as_an_unbroken_one() {
    for format in ["swiss", "knockout"] {
        let lab = Lab::new();
        // Each start of the bot takes one of the permits that the test hands out, so that the kills come in mid-run.
        let waits = r#"for ((n = 0; n < 3000; n++)); do
            [[ -e free ]] && break
            for permit in "$PERMITS"/*; do rmdir "$permit" 2>/dev/null && break 2; done
            sleep 0.05
        done"#;
        lab.write("bot.sh", format!("{waits}\nexec '{REFEREE}' bot random\n"));
        let bots = Vec::from_iter((1..=7).map(|bot| format!("b{bot}='bash bot.sh'"))).join(" ");
        let run = format!(
            "tournament {bots} --format {format} --size 3 --fresh --idle-time 5m --start-time 1m --json"
        );
        let mut kept = BTreeSet::new();
        for (start, signal) in [Signal::SIGKILL, Signal::SIGINT, Signal::SIGKILL].into_iter().enumerate() {
            let permits = format!("permits-{start}");
            lab.shell(&format!("mkdir -p {permits}/{{1..6}}")).exits(0);
            let resume = if start == 0 { "--seed 2" } else { "--resume" };
            let referee =
                Started::new(lab.command(&format!("{run} --jobs 1 {resume}")).env("PERMITS", permits));
            eventually("three more games", || logged(&lab).len() >= kept.len() + 3);
            referee.signal(signal);
            let ran = referee.wait();
            if signal == Signal::SIGINT {
                assert_eq!(
                    json!([ran.json()["interrupted"], ran.json()["bracket"]["finished"]]),
                    json!([true, false])
                );
            }
            assert!(logged(&lab).is_superset(&kept));
            kept = logged(&lab);
        }
        lab.write("free", "");
        let resumed = lab.run(&format!("{run} --resume")).exits(0).json();
        let whole = lab.run(&format!("{run} --seed 2 --jobs 4 --no-log")).exits(0).json();
        assert_eq!(resumed["bracket"], whole["bracket"]);
        assert_eq!(json!(logged(&lab).len()), whole["groups"][0]["games"]);

        lab.write("bot.sh", lab.read("bot.sh") + "# edited\n");
        lab.run(&format!("{run} --resume")).refuses("cannot be resumed").warns("b1 has changed");
    }
}

#[test]
fn bots_that_fail_are_listed_and_stay_out_when_they_would_start_later() {
    let lab = Lab::new();
    lab.write("bot.sh", format!("[ -e repaired ] && exec '{REFEREE}' bot random\n"));
    lab.write("broken/bot.toml", "not toml");
    let bots = "x='sh bot.sh' broken @grandpa @sister y='sh bot.sh'";
    let run = format!("tournament {bots} @random --game domineering --size 3 --format knockout --seed 1");
    // The seeds are x, @grandpa, @sister, y and @random, so y meets @random first.
    let result = lab.run(&format!("{run} --json")).exits(0).json();
    assert_eq!(names(&result["failed"]), ["broken", "@sister"]);
    let deciders = Vec::from_iter(ties(&result).map(|tie| tie["decided_by"].clone()));
    assert_eq!(json!(deciders[..6]), json!([null, "points", null, null, "points", "walkover"]));

    let run = "tournament x='sh bot.sh' @grandpa @random y='sh bot.sh' --size 3 --format knockout --seed 1";
    let result = lab.run(&format!("{run} --json")).exits(0).json();
    assert_eq!(
        (names(&result["failed"]), &result["bracket"]["rounds"][1]["ties"][0]["bye"]),
        (vec!["x", "y"], &json!(true))
    );
    lab.write("repaired", "");
    assert_eq!(lab.run(&format!("{run} --json")).warns("x and y failed earlier").json(), result);
    lab.run(run).exits(0).says("both failed").says("x (failed)").says("it does not start");
    lab.shell("rm games.jsonl.failed-*").exits(0);
    assert_eq!(lab.run(&format!("{run} --json")).json()["failed"], json!([]));
}

#[test]
fn what_makes_no_sense_is_refused() {
    let lab = Lab::new();
    for (flags, cause) in [
        ("--format swiss --gauntlet", "--gauntlet fixes"),
        ("--format knockout --shard 1/2 --seed 1", "has no --shard"),
        ("--format knockout --swiss-rounds 2", "needs --format swiss"),
        ("--format swiss --swiss-rounds 6", "have all met after 5 rounds"),
        ("--format knockout --rounds 10001", "at most 10000 pairs"),
        ("--html page.html", "referee report"),
        ("--format swiss --html games.jsonl", "the same file"),
        ("--format swiss --html missing/page.html", "cannot write"),
    ] {
        lab.run(&format!("tournament {BOTS} {flags}")).refuses(cause);
    }
    assert!(!lab.path("games.jsonl").exists());
    needs!("python3");
    let lab = lab.bring("examples/poker");
    let run = "tournament a=@random b=@random c=@random --game poker --format knockout --seed 1";
    lab.run(&format!("{run} --seats 3")).refuses("needs a game of two seats, and this one has 3");
    let result = lab.run(&format!("{run} --seats 2 --json")).exits(0).json();
    assert_eq!(names(&result["groups"][0]["standings"]), names(&result["bracket"]["places"]));
}

#[test]
fn the_page_shows_names_as_text_and_fits_a_phone() {
    needs!("chromium");
    let lab = Lab::new();
    let name = format!("<img src=x onerror=alert(1)>{}", "w".repeat(60));
    lab.write(&format!("{name}.sh"), format!("exec '{REFEREE}' bot random\n"));
    let run = format!("tournament './{name}.sh' {BOTS} --format knockout --seed 1 --html page.html --json");
    let result = lab.run(&run).exits(0).warns("file://").json();
    let mut browser = Browser::new(&lab);
    let phone = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    browser.open(&format!("file://{}", lab.path("page.html").display()));
    browser.shows(".entrant", &name);
    browser.shows(".champion", names(&result["bracket"]["places"])[0]);
    let page = "[document.querySelectorAll('.tie').length, document.documentElement.scrollWidth <= 360]";
    assert_eq!(browser.eval(page), json!([7, true]));
}
