//! `referee check --game WHAT`, without a bot.

use serde::Serialize;

use super::Exit;
use super::check::{FindingJson, finding_lines};
use super::flags::Style;
use crate::check::game::{self, Figures, GameCheck, Report};
use crate::error::Result;
use crate::game::RankBy;
use crate::log::seat_name;
use crate::output::{say, say_json};
use crate::settings::{Settings, Setup};
use crate::text::{count, figure, listed};
use crate::view::standings::percent;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckGameJson<'a> {
    game: Option<&'a str>,
    seats: Option<usize>,
    passed: bool,
    checks: Vec<FindingJson<'a>>,
    random_play: Option<&'a Figures>,
}

pub fn run(settings: &Settings, seed: u64, games: Option<u32>, style: Style) -> Result<Exit> {
    let report = game::run(settings, seed, games)?;
    let (name, failures) = (report.setup.as_ref().map(|setup| setup.game.name()), report.failures());
    if style.json {
        let finding =
            |check: GameCheck| FindingJson::new(check.name(), report.checks.get(&check), check.hint());
        say_json(&CheckGameJson {
            game: name,
            seats: report.setup.as_ref().map(Setup::seats),
            passed: failures == 0,
            checks: GameCheck::ALL.map(finding).into(),
            random_play: report.figures.as_ref(),
        })?;
    } else {
        if !style.quiet {
            say!("{}\n", checks(&report))?;
            report
                .setup
                .iter()
                .zip(&report.figures)
                .try_for_each(|(setup, figures)| say!("{}", facts(setup, figures)))?;
        }
        match (name.unwrap_or("The game"), failures) {
            (name, 0) => say!("{name} passes all checks.")?,
            (name, _) => say!("{name} fails {}.", count(failures as u64, "check"))?,
        }
    }
    Ok(Exit::from_success(failures == 0))
}

fn checks(report: &Report) -> String {
    let lines = |check: GameCheck| {
        let untried = if report.failures() == 0 { check.why_untried() } else { "" };
        finding_lines(check.name(), report.checks.get(&check), untried, check.hint())
    };
    GameCheck::ALL.map(lines).join("\n")
}

fn facts(
    setup: &Setup,
    Figures { plies, branching, first_seat, mean_scores, plies_a_second, seats_asked, .. }: &Figures,
) -> String {
    let mut facts = vec![format!(
        "A random game lasts {:.1} plies (turns) on average, from {} to {}.",
        plies.mean, plies.min, plies.max
    )];
    facts.extend(branching.iter().map(|moves| {
        format!("A turn has {:.1} legal moves on average, from {} to {}.", moves.mean, moves.min, moves.max)
    }));
    facts.extend(first_seat.iter().map(|first| {
        let [share, low, high] = [first.share, first.low, first.high].map(percent);
        format!(
            "The first seat scores {share} against the others (95% interval: {low} to {high}). In a fair \
             game, it scores 50%."
        )
    }));
    if setup.ranking().by == RankBy::Score && !mean_scores.is_empty() {
        let scores: Vec<_> = mean_scores.iter().map(|&score| figure(score)).collect();
        facts.push(format!("The mean score, seat by seat, is {}.", listed(&scores)));
    }
    facts.push(format!("The rules ran at {plies_a_second} plies a second."));
    facts.extend((0..setup.seats()).filter(|seat| !seats_asked.contains(seat)).map(|seat| {
        let player = seat_name(setup.has_board(), seat);
        format!("Warning: {player} never had a turn. Check that a move passes the turn on.")
    }));
    facts.join("\n")
}
