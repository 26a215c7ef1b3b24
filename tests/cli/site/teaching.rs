//! The manual's guides for teachers and organisers, followed block by block.

use super::*;
use crate::grades::{column, sheet};
use crate::manual::follow;
use crate::support::{needs, needs_sandbox};

const RANKED: [&str; 3] = ["@mcts", "@random", "Li Wei"];

fn serve(lab: &Lab) -> Server {
    Server::of(lab, &mut lab.command("serve contest --listen 127.0.0.1:0"))
}

fn token_of_li_wei(lab: &Lab) -> String {
    let tokens = lab.read("tokens.csv");
    tokens.lines().find_map(|line| line.strip_prefix("Li Wei,,")).unwrap().trim_end_matches(',').into()
}

/// Li Wei enters the starter, and the teacher downloads all sources. Gives the standings.
fn hold_term(lab: &Lab) -> Value {
    let server = serve(lab);
    let (site, student) = (server.url(""), token_of_li_wei(lab));
    lab.shell(&format!(
        "curl -fO {site}/starter/python.zip && curl -fH 'Authorization: Bearer {student}' -T python.zip {site}/api/upload/"
    ))
    .exits(0);
    let standings = server.ranks(&RANKED);
    server.download_sources(lab);
    standings
}

#[test]
fn the_teachers_page_leads_to_standings_grades_and_a_backup_that_restores() {
    needs!("python3", "curl");
    needs_sandbox!();
    let (lab, mut standings) = (Lab::new(), Value::Null);
    follow(&lab, "docs/guides/teaching.md", |language, text| {
        match (language, text.strip_prefix("referee ").unwrap_or(text)) {
            ("sh", serve) if serve.starts_with("serve") => {
                drop(Server::of(&lab, &mut lab.command(&serve.replace(":8080", ":0"))))
            }
            // The starter does not earn all points.
            ("sh", test) if test.starts_with("test") => drop(lab.shell(text).exits(1)),
            ("toml", _) if text.contains("[[match]]") => {
                standings = hold_term(&lab);
                lab.write("suite.toml", text);
            }
            ("toml", _) => lab.write("contest/competition.toml", text),
            ("csv", _) => lab.write("class.csv", text),
            _ => return false,
        }
        true
    });
    assert_eq!(standings["competition"]["title"], "Games 101");
    assert!(lab.read("grades.csv").lines().nth(1).unwrap().starts_with("Li Wei,"));

    follow(&lab, "docs/guides/host-the-site.md", |language, _| matches!(language, "ini" | "nginx"));
    lab.shell("rm -r contest mygame && cp -a backup/* .").exits(0);
    let server = serve(&lab);
    assert_eq!(server.ranks(&RANKED)["groups"], standings["groups"]);
    assert_eq!(server.mine(&token_of_li_wei(&lab))["entry"]["status"], "qualified");
    assert_eq!(lab.read("contest/games.jsonl"), lab.read("backup/contest/games.jsonl"));
}

#[test]
fn the_guide_to_a_first_competition_leads_to_an_upload_and_saved_results() {
    needs!("python3", "curl");
    needs_sandbox!();
    let (lab, mut site) = (Lab::new(), None);
    follow(&lab, "docs/guides/run-a-competition.md", |language, text| {
        match (language, &site) {
            ("sh", None) if text.starts_with("referee serve") => {
                site =
                    Some(Server::of(&lab, &mut lab.command(&text["referee".len()..].replace(":8080", ":0"))));
            }
            ("sh", Some(site)) if text.contains("curl") => {
                lab.shell(&text.replace("127.0.0.1:8080", &site.address)).exits(0).says("waiting");
                site.ranks(&["ada", "alan", "grace"]);
            }
            ("sh", Some(site)) if text.contains("contest/bots/alan") => {
                lab.shell(text).exits(0);
                site.ranks(&["ada", "alan"]);
            }
            ("toml", Some(site)) => {
                lab.write("contest/competition.toml", [text, &lab.read("contest/competition.toml")].concat());
                eventually("the title", || site.get("/").contains("My first competition"));
            }
            _ => return false,
        }
        true
    });
    assert_eq!(lab.read("results.csv").lines().count(), 4);
}

#[test]
fn the_guide_to_grading_leads_to_a_grade_sheet() {
    needs!("python3");
    needs_sandbox!();
    let (lab, mut printed) = (Lab::new(), String::new());
    follow(&lab, "docs/guides/grade-a-class.md", |language, text| {
        match language {
            "toml" => lab.write("suite.toml", text),
            "sh" if text.starts_with("referee test") => printed = lab.shell(text).exits(1).out,
            "text" => text.lines().for_each(|line| assert!(printed.contains(line), "{line}\n{printed}")),
            _ => return false,
        }
        true
    });
    assert_eq!(column(&sheet(&lab), "points"), ["3", "3", "0"]);
}
