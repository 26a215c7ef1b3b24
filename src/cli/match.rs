//! `referee match`.

use std::ops::ControlFlow;

use clap::Args;
use serde_json::json;

use super::flags::{BOT, Style};
use crate::error::{Error, Exit, Result};
use crate::log::Record;
use crate::output::{note, say, say_json};
use crate::run::{self, Plan, Run, RunFlags, Scorer};
use crate::stats::{Decision, Duel, Estimate, Sprt, Stops, Totals};
use crate::text::{self, count, plain};
use crate::view;

/// An SPRT without `--games` gives up after so many pairs in a row that repeat earlier ones.
const MOST_REPEATS: u64 = 50;

/// Play pairs of games between two bots, and tell which is stronger
#[derive(Args)]
#[command(after_help = "Examples:
  referee match mybot.py @sister --games 200 --move-time 50ms
  referee match new=./bot old=./bot-v1 --sprt 0,20

Exit codes with --sprt: 0 if ELO1 is accepted, 1 if ELO0 is, 3 if --games is reached first or the games only repeat.")]
pub struct Match {
    #[arg(value_name = "A", help = format!("The bot from whose side the result is told, as {BOT}"))]
    first: String,

    /// Its opponent
    #[arg(value_name = "B")]
    second: String,

    /// How many games, in pairs with sides swapped [default: 100; no limit with --sprt]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000_000))]
    games: Option<u32>,

    /// Play until it is clear whether A is ELO0 or ELO1 stronger
    #[arg(long, value_name = "ELO0,ELO1", value_parser = hypotheses, allow_hyphen_values = true)]
    sprt: Option<(f64, f64)>,

    /// The risk of accepting ELO1 where ELO0 is true [default: 0.05]
    #[arg(long, value_name = "P", value_parser = risk, requires = "sprt")]
    alpha: Option<f64>,

    /// The risk of accepting ELO0 where ELO1 is true [default: 0.05]
    #[arg(long, value_name = "P", value_parser = risk, requires = "sprt")]
    beta: Option<f64>,

    /// Stop with code 1 at one forfeit more than this [default: none; 10 with --sprt]
    #[arg(long, value_name = "N")]
    max_forfeits: Option<u64>,

    #[command(flatten)]
    flags: RunFlags,

    #[command(flatten)]
    style: Style,
}

fn hypotheses(text: &str) -> Result<(f64, f64), &'static str> {
    let elo = |text: &str| text.trim().parse().ok().filter(|elo: &f64| elo.abs() <= 1000.0);
    let both = text.split_once(',').and_then(|(elo0, elo1)| elo(elo0).zip(elo(elo1)));
    both.filter(|(elo0, elo1)| elo0 < elo1)
        .ok_or("write two Elo differences within ±1000, the lower first, such as 0,10")
}

fn risk(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&risk| risk > 0.0 && risk < 0.5)
        .ok_or("a risk lies between 0 and 0.5, such as 0.05")
}

/// A duel, and what its progress bar tells.
struct Running<I: Iterator<Item = u64>> {
    duel: Duel<I>,
    sprt: Option<Sprt>,
}

impl<I: Iterator<Item = u64> + Send> Scorer for Running<I> {
    fn add(&mut self, record: &Record) -> Result<ControlFlow<()>> {
        self.duel.add(record);
        Ok(if self.duel.is_settled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn status(&self) -> String {
        let (score, pairs) = (self.duel.totals.score(), &self.duel.totals.evidence());
        let llr = self.sprt.map(|sprt| format!("  LLR {:.2}", sprt.llr(pairs))).unwrap_or_default();
        format!(
            "+{} ={} -{}  Elo {}{llr}",
            score.wins,
            score.draws,
            score.losses,
            view::duel::elo(Estimate::of(pairs))
        )
    }
}

impl Match {
    pub fn run(self) -> Result<Exit> {
        let (alpha, beta) = (self.alpha.unwrap_or(0.05), self.beta.unwrap_or(0.05));
        let sprt = self.sprt.map(|(elo0, elo1)| Sprt { elo0, elo1, alpha, beta });
        let games = self.games.map(u64::from).or(sprt.is_none().then_some(100));
        let is_shard = self.flags.shard.is_some();
        if is_shard && games.is_none() {
            return Err(Error::input("a shard gives no SPRT verdict, so it needs --games"));
        }
        let plan = Plan { games, gauntlet: false, goes_on: false, quiet: self.style.quiet };
        let run = Run::prepare(&self.flags, &[self.first.clone(), self.second.clone()], plan)?;
        let max_forfeits = self.max_forfeits.or(sprt.map(|_| 10)).filter(|_| !self.flags.cluster.is_task());
        let indexes = run.schedule.slots().map(|slot| slot.index);
        let repeats = games.is_none().then_some(MOST_REPEATS);
        let stops = Stops { sprt: sprt.filter(|_| !is_shard), max_forfeits, repeats };
        let mut running = Running { duel: Duel::new(&run.names[0], indexes, stops), sprt };
        let played = run.play(&mut running);

        let duel = running.duel;
        run::conclude(played, |is_interrupted| {
            if self.style.json {
                return say_json(&as_json(&run, &duel.totals, sprt, duel.decision, is_interrupted));
            }
            self.tell(&run, &duel.totals)?;
            let Some(sprt) = sprt else { return Ok(()) };
            say!("{}", view::duel::sprt(&run.names[0], sprt, &duel.totals.evidence(), duel.decision))
        })?;
        if duel.only_repeats() {
            note!(
                "Stopped, since {MOST_REPEATS} pairs in a row repeated earlier ones. Raise --opening-plies."
            );
        }
        if duel.has_too_many_forfeits() {
            note!(
                "Stopped after {}; --max-forfeits allows more.",
                count(duel.totals.forfeit_count(), "forfeit")
            );
            return Ok(Exit::Wrong);
        }
        Ok(match duel.decision {
            Some(Decision::H0) => Exit::Wrong,
            None if sprt.is_some() && !is_shard => Exit::Undecided,
            _ => Exit::Done,
        })
    }

    fn tell(&self, run: &Run, totals: &Totals) -> Result<()> {
        let (names, setup) = ([plain(&run.names[0]), plain(&run.names[1])], &run.schedule.setup);
        let (game, size, seed) = (setup.game.name(), setup.start.size(), run.schedule.seed);
        say!("{} against {}: {game} {size}, seed {seed}", names[0], names[1])?;
        say!("{}", view::duel::summary(&names, totals))?;
        if let (Some(id), Some(log)) = (&totals.first_forfeit, self.flags.log.path()) {
            let command = ["referee", "replay", &log.to_string_lossy(), "--id", id].map(String::from);
            say!("See the first forfeit: {}", text::shell_line(&command))?;
        }
        Ok(())
    }
}

fn as_json(
    run: &Run,
    totals: &Totals,
    sprt: Option<Sprt>,
    verdict: Option<Decision>,
    is_interrupted: bool,
) -> serde_json::Value {
    let (score, evidence) = (totals.score(), totals.evidence());
    let Estimate { elo, elo_low, elo_high, los } = Estimate::of(&evidence);
    let sprt = sprt.map(|sprt| {
        let [lower, upper] = sprt.bounds();
        json!({"llr": sprt.llr(&evidence), "lower": lower, "upper": upper, "verdict": verdict})
    });
    json!({
        "bots": run.names, "seed": run.schedule.seed, "games": score.games(), "distinct": totals.distinct(),
        "wins": score.wins, "losses": score.losses, "draws": score.draws, "sides": totals.sides,
        "forfeits": totals.forfeits, "pairs": totals.pairs, "distinct_pairs": totals.distinct_pairs(),
        "elo": elo, "elo_low": elo_low, "elo_high": elo_high, "los": los, "sprt": sprt,
        "interrupted": is_interrupted,
    })
}
