//! The results of a run of suites as JUnit XML.

use std::io;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::mark::Mark;
use crate::text;

/// A test suite for each suite and bot. Their marks must stand together.
pub fn xml(marks: &[Mark]) -> io::Result<Vec<u8>> {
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
