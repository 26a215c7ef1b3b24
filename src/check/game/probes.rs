//! The checks that play kept random games again, each with one thing changed.
//!
//! Each gives what it has tried, or `None` if this game has no need of it. A failure is an [`Error::Game`].

use std::time::{Duration, Instant};

use referee_protocol::Random;
use serde_json::value::RawValue;

use super::playout::Playout;
use crate::check::random_game;
use crate::error::{Context, Error, Result};
use crate::game::{Action, GameState, Status};
use crate::interrupt;
use crate::own::{self, Begin};
use crate::settings::Setup;
use crate::text::count;

/// A check begins nothing new after this time.
const TIME: Duration = Duration::from_secs(2);
/// The most states in which a check tries something.
const SAMPLES: usize = 100;
/// Each of these is started anew, since a language may order its sets differently in each process.
const NEW_PROCESSES: usize = 3;
const ODD_MOVES: [&str; 12] = [
    "0",
    "-1",
    "1.5",
    "1e300",
    "true",
    r#""""#,
    r#""é""#,
    "[]",
    "[-1,-1]",
    "[null,[]]",
    "{}",
    r#"{"":null}"#,
];
const AGAIN: &str = "with the same seed";

pub struct Probes<'a> {
    pub setup: &'a Setup,
    /// There is at least one.
    pub playouts: &'a [Playout],
    pub random: Random,
}

/// The first item, and those that are reached within the [`TIME`].
fn in_time<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    let began = Instant::now();
    items
        .into_iter()
        .enumerate()
        .take_while(move |(at, _)| *at == 0 || began.elapsed() < TIME)
        .map(|(_, item)| item)
}

fn asked(game: &dyn GameState) -> Vec<usize> {
    if let Status::Ask(asked) = game.status() { asked.into() } else { Vec::new() }
}

impl<'a> Probes<'a> {
    fn replay(&self, playout: &Playout, until: usize, how: &str) -> Result<Box<dyn GameState>> {
        let mut game = random_game::begin(self.setup, &self.setup.start, playout.chance_seed)?;
        playout.follow(&mut *game, 0, until, how).map(|()| game)
    }

    /// Plies of the playouts, in random order.
    fn samples(&mut self) -> Vec<(&'a Playout, usize)> {
        let plies =
            self.playouts.iter().flat_map(|playout| (0..playout.steps.len()).map(move |ply| (playout, ply)));
        let mut plies = Vec::from_iter(plies);
        (0..SAMPLES.min(plies.len())).map(|_| plies.swap_remove(self.random.below(plies.len()))).collect()
    }

    pub fn repeats(&mut self) -> Result<Option<String>> {
        let mut games = 0;
        for playout in in_time(self.playouts.iter().rev()) {
            self.replay(playout, playout.steps.len(), AGAIN)?;
            games += 1;
        }
        if let Some(own) = self.setup.own() {
            for playout in in_time(self.playouts.iter().cycle().take(NEW_PROCESSES)) {
                own.end_processes();
                self.replay(playout, playout.steps.len(), "with the same seed in a new process")?;
            }
        }
        Ok(Some(count(games, "game")))
    }

    pub fn positions(&mut self) -> Result<Option<String>> {
        let mut tried = 0;
        for (playout, ply) in in_time(self.samples()) {
            let mut game = self.replay(playout, ply, AGAIN)?;
            let Some(position) = game.position() else { continue };
            if playout.states[0] != self.playouts[0].states[0] {
                return Err(Error::Game("it gives positions, but another seed gives another start".into()));
            }
            let mut twin = random_game::begin(self.setup, &position, playout.chance_seed ^ 1)?;
            playout.follow(
                &mut *twin,
                ply,
                playout.steps.len(),
                &format!("begun at its own position of ply {ply}"),
            )?;
            drop(twin);
            self.step_as_a_search(&mut *game, playout, ply)?;
            tried += 1;
        }
        Ok((tried > 0).then(|| count(tried, "position")))
    }

    /// Searches send the position with each step, to a process that was busy with another.
    fn step_as_a_search(&self, game: &mut dyn GameState, playout: &Playout, ply: usize) -> Result<()> {
        let searchable = |game: &dyn GameState| match asked(game)[..] {
            [seat] if self.setup.seats() == 2 && !game.legal(seat).is_unlisted() => {
                Some((seat, game.position()?))
            }
            _ => None,
        };
        let Some((seat, mut position)) = searchable(game) else { return Ok(()) };
        let (legal, rules) = (game.legal(seat), self.setup.game);
        let index =
            (0..legal.count()).position(|index| legal.get(index) == playout.steps[ply][0]).unwrap_or(0);
        playout.step(game, ply, AGAIN)?;
        let Some((_, expected)) = searchable(game) else { return Ok(()) };
        let chosen = rules.legal(&position)[index];
        rules.play(&mut position, chosen)?;
        if position != expected {
            return Err(Error::Game(format!(
                "a `step` that names the position of ply {ply} does not continue from that position"
            )));
        }
        Ok(())
    }

    pub fn legal_moves(&mut self) -> Result<Option<String>> {
        let (began, mut tried, mut states) = (Instant::now(), 0, 0);
        for (playout, ply) in in_time(self.samples()) {
            let game = self.replay(playout, ply, AGAIN)?;
            let position = game.position();
            for (at, seat) in asked(&*game).into_iter().enumerate() {
                let legal = game.legal(seat);
                // From anywhere in the list, since a long one may take more time than there is.
                let first = self.random.below(legal.count());
                for index in (first..legal.count()).chain(0..first).filter(|_| !legal.is_unlisted()) {
                    if tried > 0 && began.elapsed() > 2 * TIME {
                        break;
                    }
                    let mut twin = match &position {
                        Some(position) => random_game::begin(self.setup, position, playout.chance_seed)?,
                        None => self.replay(playout, ply, AGAIN)?,
                    };
                    let mut moves = playout.steps[ply].clone();
                    moves[at] = legal.get(index);
                    twin.step(&moves, &mut interrupt::check)?;
                    tried += 1;
                }
            }
            states += 1;
        }
        Ok((tried > 0).then(|| format!("{} in {}", count(tried, "move"), count(states, "state"))))
    }

    pub fn odd_moves(&mut self) -> Result<Option<String>> {
        let mut tried = 0;
        let has_null = |(playout, ply): &(&Playout, usize)| playout.steps[*ply].iter().any(Action::is_null);
        for (playout, ply) in in_time(self.samples().into_iter().filter(has_null)) {
            for odd in ODD_MOVES {
                let odd = Action::Json(RawValue::from_string(odd.into()).system("cannot write JSON")?);
                let or_odd = |chosen: &Action| if chosen.is_null() { odd.clone() } else { chosen.clone() };
                let moves: Vec<_> = playout.steps[ply].iter().map(or_odd).collect();
                let mut game = self.replay(playout, ply, AGAIN)?;
                if game.step(&moves, &mut interrupt::check)?.is_some() {
                    playout.step(&mut *game, ply, &format!("after it had refused the move {odd}"))?;
                }
                tried += 1;
            }
        }
        Ok((tried > 0).then(|| count(tried, "move")))
    }

    pub fn pictures(&mut self) -> Result<Option<String>> {
        let (mut has_text, mut has_svg) = (false, false);
        for playout in in_time(self.playouts) {
            let begin = Begin { seed: playout.chance_seed, shows: true, ..Begin::default() };
            let mut game = own::begin(self.setup.game, &self.setup.start, begin)?;
            playout.compare(&*game, 0, "asked to `show`")?;
            for ply in 0..playout.steps.len() {
                playout.step(&mut *game, ply, "asked to `show` each state")?;
                let Some(show) = game.show() else { continue };
                if show.svg.as_ref().is_some_and(|svg| !svg.contains("http://www.w3.org/2000/svg")) {
                    return Err(Error::Game("its SVG has no `xmlns`, so browsers will not draw it".into()));
                }
                (has_text, has_svg) = (has_text || show.text.is_some(), has_svg || show.svg.is_some());
            }
        }
        let kinds = [has_text.then_some("text"), has_svg.then_some("SVG")];
        Ok(Some(kinds.into_iter().flatten().collect::<Vec<_>>().join(" and "))
            .filter(|kinds| !kinds.is_empty()))
    }
}
