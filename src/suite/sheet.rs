//! The grade sheet: a row for each bot. A new column goes at the end, since scripts count on the places of the others.

use std::collections::{HashMap, HashSet};

use super::mark::{Mark, grouped, identical, total};
use super::{feedback, points};
use crate::error::{Context, Result};
use crate::text;

/// How many of the bots with the same digest a cell names.
const MOST_NAMES: usize = 10;

pub struct Sheet<'a> {
    rows: Vec<Row<'a>>,
    /// Each heading, and the cells below it.
    columns: Vec<(String, Vec<String>)>,
}

/// The marks of one bot.
struct Row<'a> {
    marks: Vec<&'a Mark>,
    by_case: HashMap<CaseKey<'a>, &'a Mark>,
}

type CaseKey<'a> = (&'a str, &'a str);

fn case_key(mark: &Mark) -> CaseKey<'_> {
    (&mark.suite, &mark.case)
}

impl<'a> Sheet<'a> {
    pub fn of(marks: &'a [Mark]) -> Self {
        let row = |(_, marks): (_, Vec<&'a Mark>)| Row {
            by_case: marks.iter().map(|&mark| (case_key(mark), mark)).collect(),
            marks,
        };
        let rows = grouped(marks, |mark| (&mark.bot, &mark.digest)).into_iter().map(row).collect();
        let mut sheet = Self { rows, columns: Vec::new() };
        let has_several_suites = marks.iter().any(|mark| mark.suite != marks[0].suite);
        let cases: Vec<_> = grouped(marks, case_key)
            .into_iter()
            .map(|(key, marks)| (key, marks[0].title(has_several_suites)))
            .collect();
        let copies: HashMap<_, _> = identical(marks).into_iter().collect();

        sheet.add("bot", |row| row.marks[0].bot.clone());
        sheet.add("digest", |row| row.marks[0].digest.clone().unwrap_or_default());
        sheet.add("passed", |row| row.marks.iter().filter(|mark| mark.passed).count().to_string());
        sheet.add("failed", |row| row.marks.iter().filter(|mark| !mark.passed).count().to_string());
        for (key, title) in &cases {
            let word = |mark: &&Mark| if mark.passed { "pass" } else { "fail" };
            sheet.add(title, |row| row.by_case.get(key).map_or("", word).into());
        }
        sheet.add("problem", Row::problem);
        sheet.add("source", |row| row.marks[0].source.clone());

        sheet.add_distinct("points", |row| points::shown(total(row.marks.iter().copied()).0));
        sheet.add_distinct("max points", |row| points::shown(total(row.marks.iter().copied()).1));
        sheet.add_distinct("identical to", |row| row.identical_to(&copies));
        sheet.add_distinct("reasons", |row| row.reasons(has_several_suites));
        for (key, title) in &cases {
            sheet.add_numbers(&format!("{title}: points"), *key, |mark| Some(mark.points));
            sheet.add_numbers(&format!("{title}: score"), *key, |mark| mark.score);
            sheet.add_numbers(&format!("{title}: mean score"), *key, |mark| mark.mean_score);
        }
        sheet
    }

    /// Adds the names of the pages of feedback.
    pub fn add_feedback(&mut self) {
        self.add_distinct("feedback", |row| feedback::file_name(&row.marks[0].bot));
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let header = self.columns.iter().map(|(heading, _)| heading.clone()).collect();
        let row = |row: usize| self.columns.iter().map(|(_, cells)| cells[row].clone()).collect();
        text::csv_bytes([header].into_iter().chain((0..self.rows.len()).map(row))).system("cannot write CSV")
    }

    fn add(&mut self, heading: &str, cell: impl Fn(&Row<'a>) -> String) {
        self.columns.push((heading.into(), self.rows.iter().map(cell).collect()));
    }

    /// A case may be named `points`, and then keeps that heading for itself.
    fn add_distinct(&mut self, heading: &str, cell: impl Fn(&Row<'a>) -> String) {
        let taken: HashSet<_> = self.columns.iter().map(|(heading, _)| heading).collect();
        let mut heading = heading.to_owned();
        while taken.contains(&heading) {
            heading.push('_');
        }
        self.add(&heading, cell);
    }

    /// Leaves the column out if no bot has such a number.
    fn add_numbers(&mut self, heading: &str, case: CaseKey<'a>, number: fn(&Mark) -> Option<f64>) {
        let number = |row: &Row| number(row.by_case.get(&case)?);
        if self.rows.iter().any(|row| number(row).is_some()) {
            self.add_distinct(heading, |row| number(row).map(points::shown).unwrap_or_default());
        }
    }
}

impl Row<'_> {
    fn problem(&self) -> String {
        let mut faults: Vec<_> =
            self.marks.iter().filter_map(|&mark| Some((mark, mark.fault.as_ref()?))).collect();
        faults.dedup_by_key(|(_, fault)| *fault);
        // A build fails for all cases alike.
        let told = |(mark, fault): (&Mark, &String)| match mark.digest {
            Some(_) => format!("{}: {fault}", mark.case),
            None => fault.clone(),
        };
        faults.into_iter().map(told).collect::<Vec<_>>().join("\n")
    }

    /// A line for each case that failed.
    fn reasons(&self, has_several_suites: bool) -> String {
        let reason = |mark: &&Mark| {
            let cause = mark.fault.as_ref().and_then(|fault| fault.lines().next());
            let cause = cause.map(|cause| format!("; {}", cause.trim_end_matches(':'))).unwrap_or_default();
            format!("{}: {}{cause}", mark.title(has_several_suites), mark.summary)
        };
        self.marks.iter().filter(|mark| !mark.passed).map(reason).collect::<Vec<_>>().join("\n")
    }

    fn identical_to(&self, copies: &HashMap<&str, Vec<&str>>) -> String {
        let Mark { bot, digest, .. } = self.marks[0];
        let Some(names) = digest.as_deref().and_then(|digest| copies.get(digest)) else {
            return String::new();
        };
        let others: Vec<_> = names.iter().copied().filter(|name| name != bot).take(MOST_NAMES).collect();
        match names.len() - 1 - others.len() {
            0 => others.join("; "),
            more => format!("{}; and {more} more", others.join("; ")),
        }
    }
}
