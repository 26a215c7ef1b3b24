//! Does a bot follow the protocol? It plays short games first. Each later check changes one thing about
//! the games that went well, so that one fault fails one check.

pub mod game;
mod hint;
mod list;
mod random_game;
mod scenario;
mod trial;

use std::collections::BTreeMap;
use std::time::Duration;

pub use list::Check;
use scenario::Scenario;
pub use trial::Checker;
use trial::Trial;

use crate::arena::Table;
use crate::error::{Error, Result, Unfit};
use crate::game::reason;
use crate::program::{Entrant, Spec};
use crate::settings::Setup;
use crate::text::count;

/// A bot that takes longer for a move, on average, is spared whole games.
const SLOW_US: u64 = 50_000;
/// The bot gets so many slow replies, each of this length. It is busy if it uses the last time during most of them.
const PAUSES: usize = 3;
pub const PAUSE: Duration = Duration::from_millis(80);
const BUSY: Duration = Duration::from_millis(5);

/// What came of one check. One that was not tried has none.
pub struct Finding {
    pub passed: bool,
    pub detail: String,
    /// After a forfeit: the board and the evidence, for a terminal.
    pub story: String,
    /// Takes the place of the check's usual hint.
    pub hint: Option<String>,
}

impl Finding {
    pub fn new(passed: bool, detail: impl Into<String>) -> Self {
        Self { passed, detail: detail.into(), story: String::new(), hint: None }
    }
}

#[derive(Default)]
pub struct Findings {
    pub checks: BTreeMap<Check, Finding>,
    /// The CPU time of every move that the bot made.
    pub cpu_us: Vec<u64>,
    /// Whether it chose the same moves when it got the same games again, and how many those were.
    pub repeated: Option<(bool, usize)>,
    /// Whether it is deterministic in a new process, but plays otherwise in a reused one.
    pub remembers: bool,
    /// If it goes on computing while its opponent thinks: the CPU time that it usually takes in a [`PAUSE`].
    pub pondered: Option<Duration>,
}

impl Findings {
    pub fn passed(&self) -> bool {
        self.checks.values().all(|finding| finding.passed)
    }

    fn pass(&mut self, check: Check, detail: impl Into<String>) {
        self.checks.entry(check).or_insert(Finding::new(true, detail));
    }

    /// The first failure of a check is the one that is told.
    fn fail(&mut self, check: Check, failure: Finding) {
        if self.checks.get(&check).is_none_or(|finding| finding.passed) {
            self.checks.insert(check, failure);
        }
    }

    /// Counts a trial towards `check`, and says whether it went well.
    fn judge(&mut self, check: Check, trial: &Trial) -> bool {
        self.cpu_us.extend(&trial.seen.cpu_us);
        if let Some(fault) = trial.fault() {
            let check = if trial.has_passed_a_limit() { Check::Limits } else { check };
            let failure = Finding::new(false, format!("{fault} {}", trial.place()));
            self.fail(
                check,
                Finding { story: trial.story(), hint: hint::for_trial(check, trial), ..failure },
            );
        }
        !trial.has_forfeited()
    }

    pub fn mean_us(&self) -> u64 {
        self.cpu_us.iter().sum::<u64>() / self.cpu_us.len().max(1) as u64
    }
}

/// Runs all checks in each of these games. A bot may decline some of them, but is unfit if it declines all.
pub fn run(checker: &mut Checker, games: &[Setup]) -> Result<Findings> {
    let mut findings = Findings::default();
    let mut good = first_moves(checker, games, &mut findings)?;
    if good.is_empty() {
        return Ok(findings);
    }
    let is_slow = findings.mean_us() > SLOW_US;
    let whole_games = late_positions(checker, games, &good, is_slow, &mut findings)?;
    if !whole_games.is_empty() {
        good = whole_games;
    }

    for trial in &good {
        let odd = checker.play(&trial.scenario.with(|setup| setup.odd_messages = true))?;
        if !findings.judge(Check::UnknownMessages, &odd) {
            break;
        }
        findings.pass(Check::UnknownMessages, "");
    }

    let (mut is_same, mut moves) = (true, 0);
    for trial in good.iter().step_by(if is_slow { 2 } else { 1 }) {
        let again = checker.play(&trial.scenario)?;
        findings.judge(Check::Answers, &again);
        is_same &= again.record.moves == trial.record.moves;
        moves += again.seen.cpu_us.len();
    }
    findings.repeated = Some((is_same, moves)).filter(|_| moves > 0);

    if good.iter().any(|trial| trial.seen.offers_reuse) {
        findings.remembers = !plays_alike_when_reused(checker, &good, &mut findings)? && is_same;
    }
    findings.pondered = pondering(checker, games, &good[0])?;
    findings.pass(Check::Limits, "");
    Ok(findings)
}

/// Tries a bot against an opponent that is slow, as real ones are.
fn pondering(checker: &mut Checker, games: &[Setup], good: &Trial) -> Result<Option<Duration>> {
    let whole = good.scenario.with_limits_of(games);
    let mut pondered = checker.play(&Scenario { pause: PAUSE, ..whole.of_turns(PAUSES + 1) })?.seen.pondered;
    pondered.sort_unstable();
    Ok(pondered.get(pondered.len() / 2).copied().filter(|&median| median >= BUSY))
}

/// Whether a bot builds and plays short games in the sandbox too, or why not. `None` if there is no sandbox.
pub fn in_sandbox(spec: &Spec, games: &[Setup], seed: u64) -> Result<Option<Result<(), String>>> {
    let host = match games[0].host.clone().sandboxed() {
        Err(Error::Input(_)) => return Ok(None),
        host => host?,
    };
    let mut games = games.to_vec();
    games.iter_mut().for_each(|setup| setup.host = host.clone());
    let (builder, mut findings) = (games[0].builder(true), Findings::default());
    let tried = Entrant::prepare(spec, &builder).and_then(|bot| {
        first_moves(&mut Checker::new(bot.into(), &builder, seed, None)?, &games, &mut findings)
    });
    if let Err(unfit) = Unfit::apart(tried)? {
        return Ok(Some(Err(unfit.detail)));
    }
    let failure = findings.checks.into_values().find(|finding| !finding.passed);
    Ok(Some(
        failure.map_or(Ok(()), |failure| {
            Err(format!("{}\n{}", failure.detail, failure.story).trim_end().into())
        }),
    ))
}

/// A short game as each player of each game. Gives those that went well.
fn first_moves(checker: &mut Checker, games: &[Setup], findings: &mut Findings) -> Result<Vec<Trial>> {
    let (mut pairs, mut told, mut declined) = (Vec::new(), Vec::new(), Vec::new());
    for setup in games {
        let sides = Scenario::whole_games(setup, checker.seed);
        match Unfit::apart(
            sides.iter().map(|scenario| checker.play(&scenario.short())).collect::<Result<Vec<_>>>(),
        )? {
            Ok(pair) => {
                pairs.push(pair);
                told.push(format!("plays {}", setup.title()));
            }
            Err(unfit) => {
                declined.push(unfit);
                told.push(format!("declines {}", setup.game.name()));
            }
        }
    }
    declined.dedup_by(|one, other| one.detail == other.detail);
    let in_all_games =
        |one: Unfit, next: Unfit| Unfit { detail: format!("{}\nAlso, {}", one.detail, next.detail), ..one };
    if let Some(unfit) = declined.into_iter().reduce(in_all_games).filter(|_| pairs.is_empty()) {
        return Err(unfit.into());
    }

    if pairs.iter().flatten().all(Trial::has_forfeited) {
        let trial = &pairs[0][0];
        let check = match (trial.fault() == Some(reason::STALLED), trial.seen.was_ready) {
            (true, was_ready) if was_ready || checker.answers_at_last(trial)? => Check::Flushing,
            (_, false) => Check::StartUp,
            (_, true) => Check::Answers,
        };
        if trial.seen.was_ready {
            findings.pass(Check::StartUp, "");
        }
        findings.judge(check, trial);
        return Ok(Vec::new());
    }

    for check in [Check::StartUp, Check::Flushing, Check::Answers, Check::BothPlayers, Check::EndOfInput] {
        findings.pass(check, "");
    }
    findings.pass(Check::Games, told.join(", "));
    let mut good = Vec::new();
    for pair in pairs {
        let check = if pair.iter().all(Trial::has_forfeited) { Check::Games } else { Check::BothPlayers };
        good.extend(pair.into_iter().filter(|trial| findings.judge(check, trial)));
    }
    if good.iter().any(|trial| trial.seen.lingered) {
        findings.fail(Check::EndOfInput, Finding::new(false, "it keeps running after its stdin is closed"));
    }
    Ok(good)
}

/// Gives the whole games among them that went well.
fn late_positions(
    checker: &mut Checker,
    games: &[Setup],
    good: &[Trial],
    is_slow: bool,
    findings: &mut Findings,
) -> Result<Vec<Trial>> {
    let (mut whole_games, mut positions) = (Vec::new(), 0);
    for Trial { scenario: short, .. } in good {
        let whole = short.with_limits_of(games);
        for scenario in whole.late()? {
            findings.judge(
                Check::LatePositions,
                &checker.play(&if is_slow { scenario.short() } else { scenario })?,
            );
            positions += 1;
        }
        if !is_slow {
            let trial = checker.play(&whole)?;
            whole_games.extend(findings.judge(Check::LatePositions, &trial).then_some(trial));
        }
    }
    let games =
        if is_slow { String::new() } else { format!(", and {}", count(good.len() as u64, "whole game")) };
    findings.pass(Check::LatePositions, format!("{positions} crowded or nearly finished{games}"));
    Ok(whole_games)
}

/// Plays the games again, all with one process.
fn plays_alike_when_reused(checker: &mut Checker, good: &[Trial], findings: &mut Findings) -> Result<bool> {
    let (mut table, mut is_alike) = (Table::default(), true);
    // Even a single game is played twice.
    for trial in good.iter().cycle().take(good.len().max(2)) {
        let again = checker.play_at(&mut table, &trial.scenario)?;
        if again.seen.was_replaced {
            let detail = format!("its process did not answer the next `start`, {}", again.place());
            findings.fail(Check::Reuse, Finding::new(false, detail));
        }
        is_alike &= !findings.judge(Check::Reuse, &again) || again.record.moves == trial.record.moves;
    }
    findings.pass(Check::Reuse, "");
    table.close(&mut |_| Ok(())).map(|()| is_alike)
}
