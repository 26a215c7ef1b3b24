//! `referee check`.

use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use referee_rules::Game;
use referee_rules::games::{ChainReaction, Domineering};
use serde::Serialize;

use super::flags::{BOT, LogFlags, SettingsFlags, Style};
use super::{Exit, check_game};
use crate::check::{self, Check, Checker, Finding, Findings};
use crate::error::{Error, Result};
use crate::output::{note, say, say_json};
use crate::program::{Entrant, Spec};
use crate::settings::{Settings, Setup};
use crate::text::{self, count, plain};
use crate::{interrupt, units, view};

const SHOWN_FILES: usize = 20;

/// Check that a bot follows the protocol, or that your own game works
#[derive(Args)]
#[command(mut_arg("opening_plies", |flag| flag.hide(true)), mut_arg("openings", |flag| flag.hide(true)))]
#[command(after_help = "Examples:
  referee check mybot
  referee check mybot --game domineering --move-time 100ms --sandbox
  referee check --game mygame

Without --game, the bot is checked in both chain-reaction and domineering. Without a bot, the game itself is \
checked by playing random moves. The exit code is 1 if a check fails.")]
pub struct CheckCommand {
    #[arg(value_name = "BOT", required_unless_present = "game", help = format!("Your bot. {BOT}"))]
    bot: Option<String>,

    /// The number of random games to play when you check a game [default: 200, or as many as fit in 5
    /// seconds]
    #[arg(long, value_name = "N", conflicts_with = "bot", value_parser = clap::value_parser!(u32).range(1..))]
    games: Option<u32>,

    /// The seed from which the test positions and all random numbers are made
    #[arg(long, value_name = "N", value_parser = units::seed, default_value = "0")]
    seed: u64,

    /// Change a setting of the bot NAME, as in mybot:move-time=50ms. KEY is move-time, args or env.VARIABLE
    #[arg(long, value_name = "NAME:KEY=VALUE", requires = "bot")]
    set: Vec<String>,

    #[command(flatten)]
    settings: SettingsFlags,

    #[command(flatten)]
    log: LogFlags,

    #[command(flatten)]
    style: Style,
}

impl CheckCommand {
    pub fn run(self) -> Result<Exit> {
        interrupt::catch()?;
        let settings = Settings { quiet: self.style.quiet, ..self.settings.read() };
        if settings.opening_plies.is_some() || settings.openings.is_some() {
            return Err(Error::input(
                "`check` chooses its own openings; leave out --opening-plies and --openings",
            ));
        }
        let Some(bot) = &self.bot else {
            return check_game::run(&settings, self.seed, self.games, self.style);
        };
        let spec = &Spec::parse_all(std::slice::from_ref(bot), &self.set)?[0];
        spec.require_program()?;
        let games = games(settings)?;
        let has_board = games[0].has_board();
        let appender = games[0].open_log(self.log.if_asked())?;
        let builder = games[0].builder(self.style.quiet);
        let bot = Arc::new(Entrant::prepare(spec, &builder)?);
        if self.style.is_chatty() {
            note!("Checking {} ...", plain(&bot.name));
        }
        let findings = check::run(&mut Checker::new(bot.clone(), &builder, self.seed, appender)?, &games)?;

        if let Some(used) = findings.pondered {
            let (used, pause) = (text::duration(used), text::duration(check::PAUSE));
            note!(
                "warning: it keeps computing on its opponent's turn: {used} of CPU time while it waited \
                 for {pause}. That time comes out of its next move's budget, so it can lose on time against \
                 a slow opponent. Wait with a blocking read of stdin, and stop all threads after each move."
            );
        }
        let is_worth_trying = findings.passed() && games[0].host.sandbox.is_none();
        let sandbox = if is_worth_trying { check::in_sandbox(spec, &games, self.seed)? } else { None };
        if let Some(Err(why)) = &sandbox {
            let why = text::plain_lines(why, "  ");
            note!("warning: it fails with --sandbox, as a competition or a teacher would run it:\n{why}");
        }

        let move_ms = bot.move_ms.or(games[0].limits.move_ms).unwrap_or(1);
        if self.style.json {
            say_json(&as_json(&bot, &findings, move_ms, sandbox, has_board))?;
        } else {
            if !self.style.quiet {
                say!("{}", checks(&findings, has_board))?;
                facts(&bot, &findings, move_ms).iter().try_for_each(|fact| say!("{fact}"))?;
                if sandbox == Some(Ok(())) {
                    say!("It also starts and moves in the sandbox.")?;
                }
            }
            match findings.checks.values().filter(|finding| !finding.passed).count() {
                0 => say!("{} follows the protocol.", plain(&bot.name))?,
                failed => say!("{} fails {}.", plain(&bot.name), count(failed as u64, "check"))?,
            }
        }
        Ok(Exit::from_success(findings.passed()))
    }
}

fn games(settings: Settings) -> Result<Vec<Setup>> {
    let is_chosen = settings.game.is_some() || settings.position.is_some();
    let usual = [ChainReaction.name(), Domineering.name()].map(|name| Some(name.into()));
    let setup = |game| {
        let setup = Settings { game, ..settings.clone() }.setup()?;
        match setup.game.outcome(&setup.start) {
            None => Ok(setup),
            Some(_) => Err(Error::input("on this board nobody can move, so there is nothing to check")),
        }
    };
    if is_chosen { Ok(vec![setup(settings.game.clone())?]) } else { usual.into_iter().map(setup).collect() }
}

fn checks(findings: &Findings, has_board: bool) -> String {
    let untried = if findings.checks.contains_key(&Check::LatePositions) { "not offered" } else { "" };
    let lines = |check: Check| {
        finding_lines(check.name(), findings.checks.get(&check), untried, check.hint(has_board))
    };
    Check::ALL.map(lines).join("\n")
}

/// `untried` stands in for the detail of a check without a finding.
pub(super) fn finding_lines(name: &str, finding: Option<&Finding>, untried: &str, hint: &str) -> String {
    let detail = finding.map_or(untried, |finding| &finding.detail);
    let (mark, colon) =
        (view::mark(finding.map(|finding| finding.passed)), if detail.is_empty() { "" } else { ": " });
    let mut lines = vec![format!("{mark}  {name}{colon}{detail}")];
    if let Some(finding) = finding.filter(|finding| !finding.passed) {
        lines.extend(finding.story.lines().map(|line| format!("      {line}")));
        lines.push(format!("      Hint: {}", finding.hint.as_deref().unwrap_or(hint)));
    }
    lines.join("\n")
}

/// The mean and the greatest time of a move, in microseconds and as a share of the time for one.
fn times(findings: &Findings, move_ms: u64) -> Option<[(u64, f64); 2]> {
    let most = *findings.cpu_us.iter().max()?;
    Some([findings.mean_us(), most].map(|us| (us, us as f64 / 1e3 / move_ms as f64)))
}

fn facts(bot: &Entrant, findings: &Findings, move_ms: u64) -> Vec<String> {
    let mut facts = vec![String::new()];
    if let Some(times) = times(findings, move_ms) {
        let [mean, most] = times.map(|(us, share)| format!("{:.1}% ({})", share * 100.0, text::micros(us)));
        let budget = text::duration(Duration::from_millis(move_ms));
        facts.push(format!(
            "Its move time is {budget}. It uses {mean} of that on average, and {most} at most."
        ));
    }
    if findings.cpu_us.iter().any(|&us| us > move_ms * 1000) {
        facts.push(
            "More than 100% is allowed, because a bot may spend its credit, which is the time that it did \
             not use on earlier moves. With --no-credit, such a move loses."
                .into(),
        );
    }
    facts.extend(findings.repeated.map(|(is_same, moves)| {
        match is_same {
            true => format!(
                "It is deterministic: when it got the same random numbers again, it made the same {}.",
                count(moves as u64, "move")
            ),
            false => {
                "It is not deterministic: with the same random numbers it plays different moves, so the same \
             seed will not repeat its games."
                    .into()
            }
        }
    }));
    if findings.remembers {
        facts.push(
            "A reused process plays differently from a new one, so only --fresh repeats its games.".into(),
        );
    }
    let here = std::env::current_dir().unwrap_or_default();
    let shown = bot.own_files.iter().take(SHOWN_FILES).map(|file| file.strip_prefix(&here).unwrap_or(file));
    let mut files: Vec<_> = shown.map(|file| plain(&file.to_string_lossy())).collect();
    files.extend(
        bot.own_files.get(SHOWN_FILES).map(|_| format!("and {} more", bot.own_files.len() - SHOWN_FILES)),
    );
    if !files.is_empty() {
        facts.push(format!(
            "Its own files: {}\nIt may read these in the sandbox. Changing one makes a new version of the bot.",
            files.join(", ")
        ));
    }
    facts
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckJson<'a> {
    name: &'a str,
    digest: &'a str,
    passed: bool,
    checks: Vec<FindingJson<'a>>,
    budget_share: Option<ShareJson>,
    deterministic: Option<bool>,
    /// Whether it keeps computing on its opponent's turn.
    ponders: bool,
    files: Vec<String>,
    sandbox: Option<SandboxJson>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct FindingJson<'a> {
    name: &'a str,
    passed: Option<bool>,
    detail: Option<&'a str>,
    hint: Option<&'a str>,
}

impl<'a> FindingJson<'a> {
    pub(super) fn new(name: &'a str, finding: Option<&'a Finding>, hint: &'a str) -> Self {
        let (passed, detail) = finding.map(|finding| (finding.passed, &*finding.detail)).unzip();
        let hint = finding.and_then(|finding| finding.hint.as_deref()).unwrap_or(hint);
        Self { name, passed, detail, hint: (passed == Some(false)).then_some(hint) }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct ShareJson {
    mean: f64,
    max: f64,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct SandboxJson {
    passed: bool,
    detail: Option<String>,
}

fn as_json<'a>(
    bot: &'a Entrant,
    findings: &'a Findings,
    move_ms: u64,
    sandbox: Option<Result<(), String>>,
    has_board: bool,
) -> CheckJson<'a> {
    let checks = Check::ALL
        .map(|check| FindingJson::new(check.name(), findings.checks.get(&check), check.hint(has_board)));
    CheckJson {
        name: &bot.name,
        digest: &bot.digest,
        passed: findings.passed(),
        checks: checks.into(),
        budget_share: times(findings, move_ms).map(|[(_, mean), (_, max)]| ShareJson { mean, max }),
        deterministic: findings.repeated.map(|(is_same, _)| is_same),
        ponders: findings.pondered.is_some(),
        files: bot.own_files.iter().map(|file| file.to_string_lossy().into()).collect(),
        sandbox: sandbox.map(|tried| SandboxJson { passed: tried.is_ok(), detail: tried.err() }),
    }
}
