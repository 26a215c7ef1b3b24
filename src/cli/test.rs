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
use crate::program::{Entrant, Spec};
use crate::settings::Settings;
use crate::suite::sheet::{self, Mark};
use crate::suite::{self, Attempt, CaseResult, FAMILY, Options, Suite};
use crate::text::{self, count, plain};
use crate::view;
use crate::{interrupt, units};

/// Run regression suites, or grade a class
#[derive(Args)]
#[command(after_help = "Examples:
  referee test suite.toml --junit report.xml
  referee test @family --bot mybot.py
  referee test @family --bot submissions/*/Exercise08.hs --sandbox --csv grades.csv

Flags override a suite's settings. The exit code is 1 if a case fails.")]
pub struct Test {
    /// A suite's TOML file, a folder with a suite.toml, or @family for the course's four rounds
    #[arg(value_name = "SUITE", required = true)]
    suites: Vec<String>,

    #[arg(long = "bot", value_name = "BOT", num_args = 1.., help = format!("Test these instead of the suite's bot, each as {BOT}"))]
    bots: Vec<String>,

    /// Run only the case of this name, or else those whose names contain it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    filter: Option<String>,

    /// Record anew the games of replay cases that the bot no longer plays as logged
    #[arg(long)]
    bless: bool,

    /// Games at once [default: one for each core, if their bots' memory fits]
    #[arg(long, short, value_name = "N", value_parser = jobs())]
    jobs: Option<usize>,

    /// For one bot under test: move-time=TIME, args=WORDS or env.VARIABLE=VALUE
    #[arg(long, value_name = "NAME:KEY=VALUE")]
    set: Vec<String>,

    /// Decides every opening and random number [default: the suite's, or 0]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// The forfeits that a match case allows the bot under test [default: the suite's, or 0]
    #[arg(long, value_name = "N")]
    max_forfeits: Option<usize>,

    /// Start a new process for every game, even of a bot that offers `reuse`
    #[arg(long)]
    fresh: bool,

    #[command(flatten)]
    settings: SettingsFlags,

    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit: Option<PathBuf>,

    /// Write a grade sheet: a row for each bot
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,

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
struct Candidate {
    spec: Spec,
    entrant: Result<Arc<Entrant>, Unfit>,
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
        let candidates = suites.iter().map(|suite| self.candidates(suite)).collect::<Result<Vec<_>>>()?;
        self.junit.iter().chain(&self.csv).try_for_each(|path| check_writable(path))?;

        let mut marks = Vec::new();
        for (suite, candidates) in suites.iter_mut().zip(&candidates) {
            for Candidate { entrant, cases, .. } in candidates.iter().filter(|_| self.bless) {
                cases.iter().try_for_each(|&case| suite.bless(case, &entrant.clone()?))?;
            }
            self.run_suite(suite, candidates, &mut marks)?;
        }

        for (path, format) in [&self.junit, &self.csv].into_iter().zip([sheet::junit, sheet::csv]) {
            let Some(path) = path else { continue };
            write_file(path, &format(&marks).system("cannot write the results")?)?;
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
        self.bots.len() > 1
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

    /// The bots that a suite is run on, built.
    fn candidates(&self, suite: &Suite) -> Result<Vec<Candidate>> {
        let (mut named, mut cases) =
            (self.bots.clone(), vec![Vec::from_iter(0..suite.cases.len()); self.bots.len()]);
        for (at, case) in suite.cases.iter().enumerate().filter(|_| self.bots.is_empty()) {
            let Some(bot) = &case.bot else {
                let advice =
                    if suite.name == FAMILY { "" } else { r#", or write bot = "mybot.py" at its top"# };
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
        let entrants =
            Entrant::prepare_all(&specs, &suite.builder, Pool::fitting(self.jobs, &suite.setup)?.jobs)?;
        let candidate = |((spec, entrant), cases): ((Spec, Result<Entrant, Unfit>), _)| match entrant {
            Err(unfit) if !self.is_class() => Err(unfit.into()),
            entrant => Ok(Candidate { spec, entrant: entrant.map(Arc::new), cases }),
        };
        specs.into_iter().zip(entrants).zip(cases).map(candidate).collect()
    }

    fn run_suite(&self, suite: &Suite, candidates: &[Candidate], marks: &mut Vec<Mark>) -> Result<()> {
        let mut appender = suite.setup.open_log(self.log.if_asked())?;
        let places: Vec<_> =
            candidates.iter().flat_map(|bot| (0..bot.cases.len()).map(move |nth| (bot, nth))).collect();
        let attempts: Vec<_> = places
            .iter()
            .map(|&(bot, nth)| Attempt { case: &suite.cases[bot.cases[nth]], bot: &bot.entrant })
            .collect();
        let mut warned = HashSet::new();
        suite::run_all(&attempts, Pool::fitting(self.jobs, &suite.setup)?, |at, outcome| {
            if let Some(unfit) = outcome.unfit.clone().filter(|_| !self.is_class()) {
                return Err(unfit.into());
            }
            let (bot, nth) = places[at];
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
            let story = if outcome.passed { String::new() } else { self.story(suite, &bot.spec, &outcome) };
            marks.push(Mark {
                suite: suite.name.clone(),
                case: outcome.case,
                bot: bot.spec.name.clone(),
                source: bot.spec.argument(),
                digest: bot.entrant.as_ref().ok().map(|entrant| entrant.digest.clone()),
                passed: outcome.passed,
                summary: outcome.summary,
                fault: outcome.fault,
                story: anstream::adapter::strip_str(&story).to_string(),
            });
            self.tell(&marks[marks.len() - nth - 1..], &story, nth + 1 == bot.cases.len())
        })
    }

    /// What helps to mend a failure.
    fn story(&self, suite: &Suite, bot: &Spec, outcome: &CaseResult) -> String {
        let command = |words: &[&str], flags: Vec<String>| {
            let words = words.iter().map(|&word| word.to_owned()).chain(flags).chain(bot.set_flags());
            plain(&text::shell_line(&words.collect::<Vec<_>>()))
        };
        let (mut story, argument) = (outcome.story.clone(), bot.argument());
        if let Some((seat, mut bots, flags)) = outcome.watch.clone() {
            bots.insert(seat, argument.clone());
            story += &format!("\nWatch that game: {}", command(&["referee", "play"], [bots, flags].concat()));
        }
        let mut words = vec!["referee", "test", &suite.name, "--filter", &outcome.case];
        words.extend(["--bot", &argument].into_iter().filter(|_| !self.bots.is_empty()));
        format!("{story}\nRun the case again: {}", command(&words, suite::flags(&self.settings())))
    }

    /// Prints the last of a bot's marks so far. A class gets no boards.
    fn tell(&self, marks: &[Mark], story: &str, is_last: bool) -> Result<()> {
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
            let shown = match (&mark.fault, story.lines().last()) {
                (Some(fault), Some(again)) if self.is_class() => {
                    format!("{}\n{again}", text::plain_lines(fault, ""))
                }
                (None, Some(again)) if self.is_class() => again.into(),
                _ => story.into(),
            };
            shown.lines().try_for_each(|line| say!("        {line}"))?;
        }
        if is_last && mark.suite == FAMILY {
            let wins = marks.iter().filter(|mark| mark.passed).count();
            let stars = if wins == 0 { "no star".into() } else { "★".repeat(wins) };
            say!("{} earns {stars} ({wins} of {})", plain(&mark.bot), count(marks.len() as u64, "round"))?;
        }
        Ok(())
    }
}
