//! The results of a run of suites, for other programs: JUnit XML, a grade sheet, JSON.

use std::collections::HashMap;
use std::io;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::Serialize;

use crate::text;

/// One bot's result in one case.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Mark {
    pub suite: String,
    #[serde(rename = "name")]
    pub case: String,
    pub bot: String,
    /// The bot as it was named.
    #[serde(skip)]
    pub source: String,
    /// `None` if it could not be built.
    pub digest: Option<String>,
    pub passed: bool,
    pub summary: String,
    /// Why the bot could not play, or its first forfeit.
    pub fault: Option<String>,
    /// All that a terminal shows of a failure, without colour.
    #[serde(skip)]
    pub story: String,
}

/// A test suite for each suite and bot. Their marks must stand together.
pub fn junit(marks: &[Mark]) -> io::Result<Vec<u8>> {
    let mut report = Report::new("referee");
    for group in marks.chunk_by(|one, other| (&one.suite, &one.bot) == (&other.suite, &other.bot)) {
        let title = text::plain(&format!("{}: {}", group[0].suite, group[0].bot));
        let mut suite = TestSuite::new(&title);
        for mark in group {
            let mut status = TestCaseStatus::success();
            if !mark.passed {
                status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                // XML has no way to write these two, and the library lets them through.
                let story = mark.story.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
                status.set_message(&mark.summary).set_description(story);
            }
            let mut case = TestCase::new(text::plain(&mark.case), status);
            case.set_classname(&title);
            suite.add_test_case(case);
        }
        report.add_test_suite(suite);
    }
    report.to_string().map(String::into_bytes).map_err(io::Error::other)
}

/// The distinct values of `key`, in order, each with its marks.
fn grouped<'a, K: Copy + Eq + std::hash::Hash>(
    marks: &'a [Mark],
    key: impl Fn(&'a Mark) -> K,
) -> Vec<(K, Vec<&'a Mark>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<_>)>::new(), HashMap::new());
    for mark in marks {
        let place = *places.entry(key(mark)).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key(mark), Vec::new()));
        }
        groups[place].1.push(mark);
    }
    groups
}

/// A row for each bot, and a column for each case.
pub fn csv(marks: &[Mark]) -> io::Result<Vec<u8>> {
    let cases: Vec<_> =
        grouped(marks, |mark| (&mark.suite, &mark.case)).into_iter().map(|group| group.0).collect();
    let is_one_suite = cases.iter().all(|(suite, _)| *suite == cases[0].0);
    let titles = cases
        .iter()
        .map(|&(suite, case)| if is_one_suite { case.clone() } else { format!("{suite}: {case}") });
    let header = ["bot", "digest", "passed", "failed"].map(String::from).into_iter().chain(titles);

    let row = |((bot, digest), marks): ((&String, &Option<String>), Vec<&Mark>)| {
        let results: HashMap<_, _> =
            marks.iter().map(|mark| ((&mark.suite, &mark.case), mark.passed)).collect();
        let passed = marks.iter().filter(|mark| mark.passed).count();
        let mut row = vec![bot.clone(), digest.clone().unwrap_or_default()];
        row.extend([passed, marks.len() - passed].map(|number| number.to_string()));
        let word = |&passed: &bool| if passed { "pass" } else { "fail" };
        row.extend(cases.iter().map(|case| results.get(case).map_or("", word).into()));
        let mut faults: Vec<_> =
            marks.iter().filter_map(|mark| Some((&mark.case, mark.fault.as_ref()?))).collect();
        faults.dedup_by_key(|(_, fault)| *fault);
        // A build fails for all cases alike.
        let told = |(case, fault): (&String, &String)| match digest {
            Some(_) => format!("{case}: {fault}"),
            None => fault.clone(),
        };
        row.push(faults.into_iter().map(told).collect::<Vec<_>>().join("\n"));
        row.push(marks[0].source.clone());
        row
    };
    let rows = grouped(marks, |mark| (&mark.bot, &mark.digest)).into_iter().map(row);
    text::csv_bytes([header.chain(["problem".into(), "source".into()]).collect()].into_iter().chain(rows))
}
