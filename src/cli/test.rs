//! `referee test`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use serde::Serialize;

use super::Exit;
use super::flags::{BOT, LogFlags, SettingsFlags, Style, jobs};
use crate::arena::Pool;
use crate::destination::{check_writable, write_file};
use crate::error::{Context, Error, Result, Unfit};
use crate::output::{note, say, say_json};
use crate::program::{Entrant, Spec, path_argument};
use crate::settings::Settings;
use crate::suite::feedback::Feedback;
use crate::suite::mark::{self, Candidate, Mark};
use crate::suite::sheet::Sheet;
use crate::suite::submissions::Submissions;
use crate::suite::{self, Attempt, CaseResult, FAMILY, Options, Suite, junit, points};
use crate::text::{self, count, plain};
use crate::view;
use crate::{interrupt, units};

/// Run a file of tests on a bot, or grade a class
#[derive(Args)]
#[command(after_help = "Examples:
  referee test suite.toml --junit report.xml
  referee test @family --bot mybot
  referee test @family --bot submissions/*/Exercise08.hs --sandbox --csv grades.csv
  referee test suite.toml --submissions moodle.zip --sandbox --csv grades.csv --feedback pages

Flags override a suite's settings. The exit code is 1 if a case fails.")]
pub struct Test {
    /// A suite, which is a file of tests called cases. Give a TOML file, a folder with a suite.toml, or
    /// @family for four built-in games against @grandpa and @sister
    #[arg(value_name = "SUITE", required = true)]
    suites: Vec<String>,

    #[arg(long = "bot", value_name = "BOT", num_args = 1.., help = format!("Test these bots instead of the one that the suite names. {BOT}"))]
    bots: Vec<String>,

    /// Grade a class. PATH is a folder or an archive with each student's bot in it, such as an export from
    /// Moodle
    #[arg(long, value_name = "PATH", conflicts_with_all = ["bots", "bless", "set"])]
    submissions: Option<PathBuf>,

    /// Test only this student's submission
    #[arg(
        long,
        value_name = "NAME",
        requires = "submissions",
        conflicts_with = "bots",
        allow_hyphen_values = true
    )]
    student: Option<String>,

    /// Run only the case with this name. If there is none, run the cases whose names contain this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    filter: Option<String>,

    /// Update the cases that compare the bot with a saved game. If it now plays differently, save its new game
    #[arg(long)]
    bless: bool,

    /// How many games to play at the same time [default: one for each core, if there is enough memory]
    #[arg(long, short, value_name = "N", value_parser = jobs())]
    jobs: Option<usize>,

    /// Change a setting of the tested bot NAME, or of all tested bots if NAME is *. KEY=VALUE is
    /// move-time=TIME, args=WORDS or env.VARIABLE=VALUE
    #[arg(long, value_name = "NAME:KEY=VALUE")]
    set: Vec<String>,

    /// The seed from which all openings and random numbers are made [default: the suite's seed, or 0]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// How many games the tested bot may forfeit in a match case [default: the suite's setting, or 0]
    #[arg(long, value_name = "N")]
    max_forfeits: Option<usize>,

    /// Start a new process for every game, even if the bot could keep running
    #[arg(long)]
    fresh: bool,

    #[command(flatten)]
    settings: SettingsFlags,

    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,

    /// Write a CSV grade sheet with a row for each bot
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,

    /// Write a web page for each bot, with its results and replays of the games that it failed
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    feedback: Option<PathBuf>,

    #[command(flatten)]
    log: LogFlags,

    #[command(flatten)]
    style: Style,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TestJson {
    passed: usize,
    failed: usize,
    cases: Vec<Mark>,
}

/// A bot under test, and the places of its cases in the suite.
struct Tested {
    spec: Spec,
    bot: Candidate,
    cases: Vec<usize>,
}

impl Test {
    pub fn run(self) -> Result<Exit> {
        interrupt::catch()?;
        if self.bless && self.is_class() {
            return Err(Error::input("--bless records the games of one bot; give only one"));
        }
        let options = Options {
            settings: self.settings(),
            filter: self.filter.clone(),
            bless: self.bless,
            quiet: self.style.quiet,
        };
        let mut suites =
            self.suites.iter().map(|name| Suite::load(name, &options)).collect::<Result<Vec<_>>>()?;
        suites.retain(|suite| !suite.cases.is_empty());
        if let (Some(filter), []) = (&self.filter, &suites[..]) {
            return Err(Error::input(format!("no case has {filter:?} in its name")));
        }
        let submissions = self.submissions.as_deref().map(|path| self.open_submissions(path)).transpose()?;
        for suite in &mut suites {
            suite.builder.default_manifest =
                submissions.as_ref().and_then(|all| all.default_manifest.clone());
        }
        let tested = suites.iter().map(|suite| match &submissions {
            Some(submissions) => self.students(suite, submissions),
            None => self.named_bots(suite),
        });
        let tested = tested.collect::<Result<Vec<_>>>()?;
        let names = tested.iter().flatten().map(|one| one.bot.name.as_str());
        let mut feedback = self.feedback.as_ref().map(|folder| Feedback::new(folder, names)).transpose()?;
        self.junit.iter().chain(&self.csv).try_for_each(|path| check_writable(path))?;

        let mut marks = Vec::new();
        for (suite, tested) in suites.iter_mut().zip(&tested) {
            for Tested { bot, cases, .. } in tested.iter().filter(|_| self.bless) {
                cases.iter().try_for_each(|&case| suite.bless(case, &bot.entrant.clone()?))?;
            }
            self.run_suite(suite, tested, &mut marks, feedback.as_mut())?;
        }
        self.write_results(&marks, feedback)?;

        for (_, names) in mark::identical(&marks).iter().filter(|_| self.is_class() && self.style.is_chatty())
        {
            say!("These handed in exactly the same bot: {}", plain(&names.join("; ")))?;
        }
        let failed = marks.iter().filter(|mark| !mark.passed).count();
        if self.style.json {
            say_json(&TestJson { passed: marks.len() - failed, failed, cases: marks })?;
        } else {
            say!("{}: {} passed, {failed} failed.", count(marks.len() as u64, "case"), marks.len() - failed)?;
        }
        Ok(Exit::from_success(failed == 0))
    }

    fn is_class(&self) -> bool {
        self.bots.len() > 1 || self.submissions.is_some()
    }

    fn write_results(&self, marks: &[Mark], feedback: Option<Feedback>) -> Result<()> {
        if let Some(path) = &self.junit {
            write_file(path, &junit::xml(marks).system("cannot write the results")?)?;
        }
        if let Some(path) = &self.csv {
            let mut sheet = Sheet::of(marks);
            if feedback.is_some() {
                sheet.add_feedback();
            }
            write_file(path, &sheet.csv()?)?;
        }
        feedback.map_or(Ok(()), |feedback| feedback.write(marks))
    }

    fn settings(&self) -> Settings {
        Settings {
            seed: self.seed,
            max_forfeits: self.max_forfeits,
            fresh: self.fresh,
            quiet: self.style.quiet,
            ..self.settings.read()
        }
    }

    fn open_submissions(&self, path: &Path) -> Result<Submissions> {
        let mut submissions = Submissions::open(path)?;
        for file in &submissions.left_out {
            note!(
                "warning: {} is left out, because it is not a folder, an archive or a source file",
                plain(file)
            );
        }
        if let Some(name) = &self.student {
            let all: Vec<_> = submissions.students.iter().map(|student| student.name.clone()).collect();
            submissions.students.retain(|student| student.name == *name);
            if submissions.students.is_empty() {
                let all = text::quoted(&all.join("; "));
                return Err(Error::input(format!("no student is named {name:?}; there are {all}")));
            }
        }
        Ok(submissions)
    }

    /// The students' bots, built.
    fn students(&self, suite: &Suite, submissions: &Submissions) -> Result<Vec<Tested>> {
        if suite.builder.host.sandbox.is_none() {
            note!("warning: without --sandbox, every submission can read and change all your files");
        }
        let specs: Vec<_> = submissions.students.iter().map(|student| student.spec()).collect();
        let entrants = self.prepare(suite, &specs)?;
        let tested =
            specs.into_iter().zip(entrants).zip(&submissions.students).map(|((spec, entrant), student)| {
                let entrant =
                    entrant.map_err(|unfit| Unfit { detail: student.with_source(&unfit.detail), ..unfit });
                let bot = Candidate { name: spec.name.clone(), source: student.source.clone(), entrant };
                Tested { spec, bot, cases: Vec::from_iter(0..suite.cases.len()) }
            });
        Ok(tested.collect())
    }

    /// The bots of `--bot`, or else of the suite, built.
    fn named_bots(&self, suite: &Suite) -> Result<Vec<Tested>> {
        let (mut named, mut cases) =
            (self.bots.clone(), vec![Vec::from_iter(0..suite.cases.len()); self.bots.len()]);
        for (at, case) in suite.cases.iter().enumerate().filter(|_| self.bots.is_empty()) {
            let Some(bot) = &case.bot else {
                let advice = if suite.name == FAMILY { "" } else { r#", or write bot = "mybot" at its top"# };
                return Err(Error::input(format!(
                    "{} names no bot to test: give --bot BOT{advice}",
                    suite.name
                )));
            };
            match named.iter().position(|earlier| earlier == bot) {
                Some(earlier) => cases[earlier].push(at),
                None => {
                    named.push(bot.clone());
                    cases.push(vec![at]);
                }
            }
        }
        let base = if self.bots.is_empty() { &suite.base } else { Path::new(".") };
        let specs = Spec::parse_all_in(base, &named, &self.set)?;
        specs.iter().try_for_each(Spec::require_program)?;
        let entrants = self.prepare(suite, &specs)?;
        let tested =
            specs.into_iter().zip(entrants).zip(cases).map(|((spec, entrant), cases)| match entrant {
                Err(unfit) if !self.is_class() => Err(unfit.into()),
                entrant => {
                    let bot = Candidate { name: spec.name.clone(), source: spec.argument(), entrant };
                    Ok(Tested { spec, bot, cases })
                }
            });
        tested.collect()
    }

    fn prepare(&self, suite: &Suite, specs: &[Spec]) -> Result<Vec<Result<Arc<Entrant>, Unfit>>> {
        let entrants =
            Entrant::prepare_all(specs, &suite.builder, Pool::fitting(self.jobs, &suite.setup)?.jobs)?;
        Ok(entrants.into_iter().map(|entrant| entrant.map(Arc::new)).collect())
    }

    fn run_suite(
        &self,
        suite: &Suite,
        tested: &[Tested],
        marks: &mut Vec<Mark>,
        mut feedback: Option<&mut Feedback>,
    ) -> Result<()> {
        let mut appender = suite.setup.open_log(self.log.if_asked())?;
        let places: Vec<_> =
            tested.iter().flat_map(|one| (0..one.cases.len()).map(move |nth| (one, nth))).collect();
        let attempts: Vec<_> = places
            .iter()
            .map(|&(one, nth)| Attempt { case: &suite.cases[one.cases[nth]], bot: &one.bot.entrant })
            .collect();
        let mut warned = HashSet::new();
        suite::run_all(&attempts, Pool::fitting(self.jobs, &suite.setup)?, |at, outcome| {
            if let Some(unfit) = outcome.unfit.clone().filter(|_| !self.is_class()) {
                return Err(unfit.into());
            }
            let (Tested { spec, bot, cases }, nth) = places[at];
            if let Some(appender) = &mut appender {
                outcome.games.iter().try_for_each(|record| appender.append(record))?;
            }
            if let Some(fault) = &outcome.opponent_fault
                && warned.insert(outcome.case.clone())
            {
                note!(
                    "warning: the opponent in the case {:?} forfeits: {}",
                    outcome.case,
                    text::plain_lines(fault, "")
                );
            }
            let story = if outcome.passed { String::new() } else { self.story(suite, spec, &outcome) };
            let mut mark = Mark::new(suite, attempts[at].case, bot, &outcome);
            mark.story = anstream::adapter::strip_str(&story).to_string();
            if let Some(feedback) = &mut feedback {
                mark.failed_games = feedback.keep(&bot.name, attempts[at].case, &outcome)?;
            }
            marks.push(mark);
            self.tell(suite, &marks[marks.len() - nth - 1..], &story, nth + 1 == cases.len())
        })
    }

    /// What helps to mend a failure.
    fn story(&self, suite: &Suite, bot: &Spec, outcome: &CaseResult) -> String {
        let command = |words: &[&str], flags: Vec<String>| {
            let words = words.iter().map(|&word| word.to_owned()).chain(flags).chain(bot.set_flags());
            plain(&text::shell_line(&words.collect::<Vec<_>>()))
        };
        let (mut story, argument) = (outcome.story.clone(), bot.argument());
        // A submission may have been unpacked only for this run.
        if let Some((seat, mut bots, flags)) = outcome.watch.clone().filter(|_| self.submissions.is_none()) {
            bots.insert(seat, argument.clone());
            story += &format!("\nWatch that game: {}", command(&["referee", "play"], [bots, flags].concat()));
        }
        let mut words = vec!["referee", "test", &suite.name, "--filter", &outcome.case];
        words.extend(["--bot", &argument].into_iter().filter(|_| !self.bots.is_empty()));
        let submissions = self.submissions.as_deref().map(path_argument);
        words.extend(submissions.iter().flat_map(|path| ["--submissions", path, "--student", &bot.name]));
        format!("{story}\nRun the case again: {}", command(&words, suite::flags(&self.settings())))
    }

    /// Prints the last of a bot's marks so far. A class gets no boards.
    fn tell(&self, suite: &Suite, marks: &[Mark], story: &str, is_last: bool) -> Result<()> {
        let mark = &marks[marks.len() - 1];
        if self.style.json {
            return Ok(());
        }
        if marks.len() == 1 && !self.style.quiet {
            say!("{} in {}", plain(&mark.bot), plain(&mark.suite))?;
        }
        let is_news = mark.digest.is_some() || marks.len() == 1;
        if !self.style.quiet && is_news {
            say!("  {}  {}: {}", view::mark(Some(mark.passed)), plain(&mark.case), mark.summary)?;
            let is_brief = self.is_class() && self.student.is_none();
            let shown = match (&mark.fault, story.lines().last()) {
                (Some(fault), Some(again)) if is_brief => {
                    format!("{}\n{again}", text::plain_lines(fault, ""))
                }
                (None, Some(again)) if is_brief => again.into(),
                _ => story.into(),
            };
            shown.lines().try_for_each(|line| say!("        {line}"))?;
        }
        if is_last && mark.suite == FAMILY {
            let wins = marks.iter().filter(|mark| mark.passed).count();
            let stars = if wins == 0 { "no star".into() } else { "★".repeat(wins) };
            say!("{} earns {stars} ({wins} of {})", plain(&mark.bot), count(marks.len() as u64, "round"))?;
        } else if is_last && suite.has_points() {
            let (earned, most) = mark::total(marks);
            say!("{} earns {}", plain(&mark.bot), points::out_of(earned, most))?;
        }
        Ok(())
    }
}
