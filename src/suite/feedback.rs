//! A page for each student: their results, and replays of the games that they failed.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use askama::Template;
use serde_json::Value;
use tempfile::TempDir;

use super::mark::{Mark, by_bot, total};
use super::{Case, CaseKind, CaseResult, points};
use crate::destination::{check_writable, write_file};
use crate::error::{Context, Mismatch, Result};
use crate::hash::Hash;
use crate::log::{Record, Replayer};
use crate::output::note;
use crate::text::{count, plain, plain_lines};
use crate::view::replay::{Replay, Viewer};
use crate::view::{page, public};

const MOST_GAMES_OF_A_CASE: usize = 5;
/// With the rest of a file's name, this many characters fit on any disk.
const LONGEST_STEM: usize = 48;

/// Collects failed games while a class is graded, and writes the pages at the end.
pub struct Feedback {
    folder: PathBuf,
    /// A file of replays for each student, since those of a class might not fit in memory.
    replays: TempDir,
    /// How many replays each student has.
    counts: HashMap<String, usize>,
}

/// The games in which a bot failed a case.
#[derive(Default)]
pub struct FailedGames {
    shown: Vec<Link>,
    left_out: usize,
}

struct Link {
    label: String,
    /// What the player reads behind the `#` of the page's address.
    address: String,
}

/// The name of a student's page. Its hash tells apart the names that differ only in letter case or in signs.
pub fn file_name(student: &str) -> String {
    let words: Vec<_> =
        student.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(LONGEST_STEM).collect();
    let hash = Hash::new("feedback").field(student).hex();
    format!("{}-{}.html", if stem.is_empty() { "student" } else { &stem }, &hash[..8])
}

impl Feedback {
    /// Fails at once if the students' pages cannot be written.
    pub fn new<'a>(folder: &Path, students: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let cannot = format!("cannot use {} as a folder for feedback", folder.display());
        fs::create_dir_all(folder).context(&cannot)?;
        students.into_iter().try_for_each(|student| check_writable(&folder.join(file_name(student))))?;
        let replays = TempDir::with_prefix_in(".referee-", folder).context(&cannot)?;
        Ok(Self { folder: folder.into(), replays, counts: HashMap::new() })
    }

    /// Keeps the first of a result's failed games for the student's page.
    pub fn keep(&mut self, student: &str, case: &Case, result: &CaseResult) -> Result<FailedGames> {
        let mut shown = Vec::new();
        for &game in result.failed_games.iter().take(MOST_GAMES_OF_A_CASE) {
            let record = &result.games[game];
            let replay = match Mismatch::apart(replay_for(case, game, record))? {
                Ok(replay) => page::data(&replay)?,
                Err(why) => {
                    note!(
                        "warning: a game of {} does not replay, so the page lacks it: {why}",
                        plain(student)
                    );
                    continue;
                }
            };
            let file = File::options().append(true).create(true).open(self.replays_of(student));
            file.and_then(|mut file| file.write_all(replay.as_bytes())).system("cannot keep a replay")?;
            let number = self.counts.entry(student.into()).or_default();
            *number += 1;
            let fate = record.result.forfeit_of(case.seat(game)).map(|own| format!(" ({})", own.reason));
            shown.push(Link {
                label: format!("game {number}{}", fate.unwrap_or_default()),
                address: format!("game={number}&ply={}", record.plies()),
            });
        }
        Ok(FailedGames { left_out: result.failed_games.len() - shown.len(), shown })
    }

    fn replays_of(&self, student: &str) -> PathBuf {
        self.replays.path().join(file_name(student))
    }

    pub fn write(self, marks: &[Mark]) -> Result<()> {
        let has_several_suites = marks.iter().any(|mark| mark.suite != marks[0].suite);
        for marks in by_bot(marks) {
            let student = &marks[0].bot;
            let replays = match self.counts.contains_key(student) {
                true => fs::read_to_string(self.replays_of(student)).system("cannot read a replay")?,
                false => String::new(),
            };
            let page = Page::new(&marks, replays, has_several_suites).render();
            let page = page.map_err(std::io::Error::other).system("cannot write a page")?;
            write_file(&self.folder.join(file_name(student)), page.as_bytes())?;
        }
        Ok(())
    }
}

/// The game as the student may see it: with all that their own bot wrote, and nothing that another one did.
fn replay_for(case: &Case, game: usize, played: &Record) -> Result<Replay> {
    let (mut record, seat) = (played.clone(), case.seat(game));
    for (_, other) in record.bots.iter_mut().enumerate().filter(|&(other, _)| other != seat) {
        other.name = match case.kind {
            CaseKind::Position(_) => "the opponent".into(),
            _ => public::name(&other.name),
        };
    }
    let result = &mut record.result;
    for out in result.forfeits.iter_mut().chain(&mut result.resignations).filter(|out| out.seat != seat) {
        (out.detail, out.evidence) = (public::forfeit(out), None);
    }
    if let Some(infos) = &mut record.info {
        let mut replayer = Replayer::new(played)?;
        for info in infos {
            if replayer.step()?.is_none_or(|ply| ply.seat != seat) {
                *info = Value::Null;
            }
        }
    }
    // Outside a match, the opponent only resigns to end the test, and the student has won nothing by that.
    if !matches!(case.kind, CaseKind::Match(_)) {
        record.result.resignations.retain(|out| out.seat == seat);
        record.is_unfinished = record.result.out().is_empty();
    }
    Replay::of(&record, Viewer::Owner)
}

#[derive(Template)]
#[template(path = "feedback.html")]
struct Page<'a> {
    student: String,
    total: String,
    /// Why the bot could not be built, which is the same in every case.
    unbuilt: Option<String>,
    cases: Vec<ShownCase<'a>>,
    replays: String,
}

struct ShownCase<'a> {
    title: String,
    points: String,
    fault: Option<String>,
    mark: &'a Mark,
}

impl<'a> Page<'a> {
    fn new(marks: &[&'a Mark], replays: String, has_several_suites: bool) -> Self {
        let fault = |mark: &Mark| mark.fault.as_ref().map(|fault| plain_lines(fault, ""));
        let case = |&mark: &&'a Mark| ShownCase {
            title: plain(&mark.title(has_several_suites)),
            points: points::out_of(mark.points, mark.max_points),
            fault: fault(mark).filter(|_| mark.digest.is_some()),
            mark,
        };
        let passed = marks.iter().filter(|mark| mark.passed).count();
        let (points, most) = total(marks.iter().copied());
        Self {
            student: plain(&marks[0].bot),
            total: format!(
                "You have {}. Your bot fully passed {passed} of {}.",
                points::out_of(points, most),
                count(marks.len() as u64, "case")
            ),
            unbuilt: fault(marks[0]).filter(|_| marks[0].digest.is_none()),
            cases: marks.iter().map(case).collect(),
            replays,
        }
    }
}
