//! `test` for a teacher: points, the sheet, a class's submissions, and the pages of feedback.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use crate::firefox::{Firefox, PHONE, Theme};
use crate::suites::WIN_IN_ONE;
use crate::support::{Lab, needs, needs_sandbox};

type Row = HashMap<String, String>;

/// Runs `turn`, and plays the first legal move with the word as its `info`. It also writes the word to stderr.
fn bot(word: &str, turn: &str) -> String {
    format!(
        r#"echo '{word}-stderr' >&2
while read -r line; do case $line in
  *'"type":"start"'*) echo '{{"type":"ready"}}' ;;
  *'"type":"turn"'*) turns=$((turns + 1)); {turn}
    legal=${{line#*\"legal\":[}}; echo "{{\"type\":\"move\",\"move\":${{legal%%]*}}],\"info\":\"{word}-info\"}}" ;;
esac; done
"#
    )
}

pub fn sheet(lab: &Lab) -> Vec<Row> {
    csv::Reader::from_path(lab.path("grades.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

pub fn column<'a>(rows: &'a [Row], heading: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[heading].as_str()).collect()
}

#[test]
fn points_are_summed_and_a_match_that_falls_short_earns_a_part() {
    let lab = Lab::new();
    lab.write("crash.sh", bot("crash", "exit 3"));
    // A bot that plays itself wins one game of each pair.
    let mirror = |name: &str, keys: &str| {
        format!("[[match]]\nname = '{name}'\nagainst = '@grandpa'\ngames = 2\nsize = 4\n{keys}\n")
    };
    let cases = [
        format!("{WIN_IN_ONE}best = [[0, 0]]\npoints = 0.1\n"),
        mirror("enough", "min-score = 0.5\npartial-from = 0\npoints = 0.2"),
        mirror("a third", "min-score = 1\npartial-from = 0.25\npoints = 5"),
        mirror("too low", "min-score = 1\npartial-from = 0.75\npoints = 3"),
        mirror("all or nothing", "min-score = 0.6"),
    ];
    lab.write("suite.toml", cases.concat());
    let class = "test suite.toml --bot ada=@grandpa bob=@grandpa crash.sh absent.py";
    lab.run(&format!("{class} --csv grades.csv"))
        .exits(1)
        .says("ada earns 1.96 of 9.3 points")
        .says("exactly the same bot: ada; bob\n");
    let rows = sheet(&lab);
    assert_eq!(column(&rows, "points"), ["1.96", "1.96", "0", "0"]);
    assert_eq!(column(&rows, "max points"), ["9.3"; 4]);
    assert_eq!(column(&rows, "a third"), ["fail"; 4]);
    assert_eq!(column(&rows, "a third: points"), ["1.66", "1.66", "0", "0"]);
    assert_eq!(column(&rows, "a third: score"), ["0.5", "0.5", "0", ""]);
    assert_eq!(column(&rows, "identical to"), ["bob", "ada", "", ""]);
    for row in &rows {
        assert_eq!(row["reasons"].lines().count().to_string(), row["failed"], "{row:?}");
    }
    let reasons = column(&rows, "reasons");
    assert!(reasons[0].starts_with("a third: scored 0.5 (+1 =0 -1), expected a score of at least 1\n"));
    assert!(reasons[2].contains("exit code 3") && reasons[3].contains("absent.py"), "{reasons:?}");
    let case = &lab.run(&format!("{class} --json")).json()["cases"][2];
    assert_eq!(json!([case["points"], case["max_points"], case["score"]]), json!([1.66, 5.0, 0.5]));
}

#[test]
fn too_many_forfeits_leave_no_partial_credit() {
    let lab = Lab::new();
    // Each crashes at its first turn, so whoever moves second wins.
    lab.write("crash.sh", bot("crash", "exit 3"));
    lab.write("suite.toml", "[[match]]\nagainst = 'crash.sh'\ngames = 2\nmin-score = 1\npartial-from = 0\n");
    lab.run("test suite.toml --bot crash.sh").exits(1).says("scored 0.5").says("earns 0 of 1 point\n");
    lab.run("test suite.toml --bot crash.sh --max-forfeits 1").exits(1).says("earns 0.5 of 1 point\n");
}

#[test]
fn a_game_that_is_ranked_by_score_gives_credit_for_the_mean() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    let case = "[[match]]\nname = 'm'\nagainst = '@random'\ngames = 6\npoints = 200\n";
    lab.write(
        "suite.toml",
        format!("game = 'poker'\nseats = 3\n{case}min-mean-score = 100\npartial-from = -100\n"),
    );
    lab.run("test suite.toml --bot ada=@random --csv grades.csv --log all.jsonl --feedback pages").exits(1);
    let own_score =
        |(game, record): (usize, &serde_json::Value)| record["result"]["scores"][game % 3].as_f64().unwrap();
    let mean = lab.records("all.jsonl").iter().enumerate().map(own_score).sum::<f64>() / 6.0;
    let row = &sheet(&lab)[0];
    let number = |heading: &str| row[heading].parse::<f64>().unwrap();
    assert!((number("m: mean score") - mean).abs() < 1e-6, "{mean} {row:?}");
    assert!((-1e-6..0.01).contains(&(100.0 + mean - number("points"))), "{mean} {row:?}");
    let page = lab.read(&format!("pages/{}", row["feedback"]));
    assert!(page.matches(r#"class="replay""#).count() == 5 && page.contains("1 more not shown"));
}

/// Writes a class as Moodle exports it, where `joint` stands between a student's prefix and a file's name.
fn export(lab: &Lab, folder: &str, joint: &str) {
    let write = |owner: &str, plugin: &str, file: &str, content: &str| {
        lab.write(&format!("{folder}/{owner}_assignsubmission_{plugin}{joint}{file}"), content);
    };
    write("Zoë O'Brien_11", "file", "my_bot.sh", &bot("same", ":"));
    write("Zoë O'Brien_11", "onlinetext", "onlinetext.html", "Have fun");
    write("Li Wei_12", "file", "copy.sh", &bot("same", ":"));
    write("Li Wei_13", "file", "bot.toml", "run = 'bash main.sh'");
    write("Li Wei_13", "file", "main.sh", &bot("project", ":"));
    write("Default group", "onlinetext", "onlinetext.html", "Sorry");
    write("Eve_14", "file", "bot.zip", "not a zip");
    write("Ada_15", "file", "work.tar.gz", "");
    lab.write("work/bot.toml", "run = 'bash main.sh'");
    lab.write("work/main.sh", bot("project", ":"));
    lab.shell(&format!("tar czf '{folder}/Ada_15_assignsubmission_file{joint}work.tar.gz' work")).exits(0);
    lab.write(&format!("{folder}/late.sh"), bot("late", "exit"));
    lab.write(&format!("{folder}/notes.txt"), "");
    lab.write(&format!("{folder}/__MACOSX/late.sh"), "");
}

#[test]
fn every_form_of_moodles_export_gives_the_same_grades() {
    needs!("python3");
    needs_sandbox!();
    let lab = Lab::new();
    lab.write("suite.toml", format!("{WIN_IN_ONE}best = [[0, 0]]\n"));
    let mut digests = HashSet::new();
    for (folder, joint) in [("new", "/"), ("old", "_/"), ("flat", "_")] {
        export(&lab, &format!("{folder}/CS1-Bots-7"), joint);
        let zip = "python3 -m zipfile -c";
        lab.shell(&format!("cd {folder}; {zip} ../{folder}.zip *; cd *; {zip} ../../{folder}-bare.zip *"))
            .exits(0);
        for path in ["", "/CS1-Bots-7", ".zip", "-bare.zip"].map(|end| format!("{folder}{end}")) {
            lab.run(&format!("test suite.toml --submissions {path} --sandbox --csv grades.csv"))
                .exits(1)
                .warns("notes.txt is left out");
            let rows = sheet(&lab);
            let names = ["Ada", "Default group", "Eve", "late", "Li Wei (12)", "Li Wei (13)", "Zoë O'Brien"];
            assert_eq!(column(&rows, "bot"), names, "{path}");
            assert_eq!(column(&rows, "points"), ["1", "0", "0", "0", "1", "1", "1"], "{rows:?}");
            assert_eq!(column(&rows, "identical to"), [names[5], "", "", "", names[6], names[0], names[4]]);
            assert!(rows[0]["source"].starts_with(&path) && rows[0]["source"].contains("/Ada_15_"));
            assert!(rows[2]["problem"].starts_with(&rows[2]["source"]), "{:?}", rows[2]);
            digests.insert(column(&rows, "digest").join(" "));
        }
    }
    assert_eq!(digests.len(), 1);
}

#[test]
fn one_student_is_graded_again_and_what_is_no_class_is_refused() {
    let lab = Lab::new();
    lab.write("suite.toml", format!("{WIN_IN_ONE}best = [[0, 0]]\n"));
    lab.write("my class/-it's/bot.sh", bot("odd", "exit"));
    lab.write("my class/ada.sh", bot("file", ":"));
    lab.write("my class/ada/bot.toml", "run = 'true'");
    let grade = |rest: &str| lab.run(&format!("test suite.toml --submissions {rest}"));
    let ran = grade("'my class' --csv grades.csv").exits(1).warns("without --sandbox");
    assert_eq!(column(&sheet(&lab), "bot"), ["'-it's", "ada", "ada.sh"]);
    let again = ran.out.lines().find_map(|line| line.trim().strip_prefix("Run the case again: ")).unwrap();
    lab.shell(again).exits(1).says("-it's in suite.toml").says("is to move").says("1 case: 0 passed");

    grade("'my class' --student Bob").refuses("there are -it's; ada; ada.sh");
    grade("'my class/ada'").refuses("name it with --bot");
    grade("'my class' --feedback suite.toml").refuses("as a folder for feedback");
    grade("suite.toml").refuses("is not a folder, a .zip or a .tar.gz");
    grade("absent").refuses("cannot read absent");
    lab.write("empty/.hidden", "");
    grade("empty").refuses("has no submissions");
    lab.write("broken.zip", "PK");
    grade("broken.zip").refuses("broken.zip: the archive cannot be read");
}

/// Grades a class with feedback, and gives the sheet. The teacher's bot crashes at its third turn.
fn give_feedback(lab: &Lab) -> Vec<Row> {
    lab.write("secret/teacher.sh", bot("teacher", "((turns < 3)) || { echo teacher-line; exit; }"));
    lab.write("class/Ada.sh", bot("upper", "((turns < 2)) || { echo '</script><b>oops' >&2; exit 3; }"));
    lab.write("class/ada.sh", bot("lower", ":"));
    lab.write(
        "class/<b>: CON?/bot.toml",
        "build = \"sh -c 'echo no such type|tr a-z A-Z; exit 1'\"\nrun = './bot'\n",
    );
    let cases = [
        format!("{WIN_IN_ONE}best = [[2, 2]]\npoints = 2\n"),
        "[[match]]\nname = 'beats the teacher'\nagainst = 'secret/teacher.sh'\ngames = 2\nmin-score = 1\n"
            .into(),
    ];
    lab.write("suite.toml", cases.concat());
    lab.run("test suite.toml --submissions class --csv grades.csv --feedback pages").exits(1);
    sheet(lab)
}

#[test]
fn a_page_has_a_safe_name_and_only_the_students_own_words() {
    let lab = Lab::new();
    let rows = give_feedback(&lab);
    let files = column(&rows, "feedback");
    assert_eq!(files.iter().map(|file| file.to_lowercase()).collect::<HashSet<_>>().len(), 3);
    assert!(files[0].starts_with("b-CON-") && files[1].starts_with("Ada-"), "{files:?}");
    assert_eq!(std::fs::read_dir(lab.path("pages")).unwrap().count(), 3);
    let pages: Vec<_> = files.iter().map(|file| lab.read(&format!("pages/{file}"))).collect();
    assert!(pages[0].matches("NO SUCH TYPE").count() == 1 && !pages[0].contains("<b>: CON"));
    assert!(
        pages[1].contains("upper-stderr") && pages[1].contains("upper-info") && !pages[1].contains("<b>oops")
    );
    assert!(pages[2].contains("lower-info") && !pages[2].contains("upper-"));
    assert!(pages.iter().all(|page| !page.contains("teacher-") && !page.contains("secret/")));
}

#[test]
fn an_opponent_that_forfeits_in_a_failed_game_keeps_its_words() {
    needs!("python3");
    let lab = Lab::new().bring("examples/poker");
    let ready = r#"read -r; echo '{"type":"ready","protocol":2}'; read -r"#;
    lab.write("teacher.sh", format!("{ready}; echo teacher-stderr >&2; echo teacher-line; read -r"));
    let case = "[[match]]\nagainst = 'teacher.sh'\ngames = 3\nmin-mean-score = 1000\n";
    lab.write("suite.toml", format!("game = 'poker'\nseats = 3\n{case}"));
    lab.run("test suite.toml --bot ada=@random --csv grades.csv --log all.jsonl --feedback pages").exits(1);
    assert!(["teacher-stderr", "teacher-line"].iter().all(|words| lab.read("all.jsonl").contains(words)));
    let page = lab.read(&format!("pages/{}", sheet(&lab)[0]["feedback"]));
    assert!(page.contains("teacher forfeits") && !page.contains("teacher-"));
}

#[test]
fn a_replay_case_shows_each_game_up_to_the_move_that_differs() {
    let lab = Lab::new();
    lab.run("match mine=@random @sister --games 2 --size 4 --seed 1").exits(0);
    lab.write("suite.toml", "[[replay]]\nlog = 'games.jsonl'\nas = 'mine'\npoints = 4\n");
    lab.run("test suite.toml --bot @random --feedback pages").exits(0).says("earns 4 of 4 points");
    lab.run("test suite.toml --bot @grandpa --csv grades.csv --feedback pages").exits(1).says("fails 2 of 2");
    let page = lab.read(&format!("pages/{}", sheet(&lab)[0]["feedback"]));
    assert_eq!(page.matches(r#""headline":"Unfinished""#).count(), 2);
    assert!(!page.contains("@sister resigned"));
}

#[test]
fn a_page_replays_the_failed_games_and_passes_axe_in_firefox() {
    let lab = Lab::new();
    let Some(mut firefox) = Firefox::start(&lab) else { return };
    let rows = give_feedback(&lab);
    let url = |row: &Row| format!("file://{}", lab.path("pages").join(&row["feedback"]).display());
    firefox.open(&url(&rows[0]), PHONE, Theme::Light);
    firefox.shows("h1", "Feedback for <b>: CON?");
    firefox.shows("#feedback pre", "NO SUCH TYPE");
    firefox.audit();

    firefox.open(&url(&rows[1]), PHONE, Theme::Dark);
    firefox.shows("#total", "You have 0 of 3 points. Your bot fully passed 0 of 2 cases.");
    firefox.shows("#ending", "Unfinished");
    firefox.click("#feedback a[href^='#game=3&']");
    firefox.shows("#evidence", "upper-stderr\n</script><b>oops");
    assert_eq!(
        firefox.eval("Math.abs(document.querySelector('#player').getBoundingClientRect().top) < 99"),
        true
    );
    firefox.click("#to-start");
    firefox.shows("#link", "0 / ");
    firefox.audit();
}
