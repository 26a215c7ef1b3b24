//! Finds openings after which a judge thinks that both players have about the same chance.

use std::collections::HashSet;

use super::{Judge, Request};
use crate::book::{self, Book, Header};
use crate::error::{Error, Result};
use crate::game::{Action, Opening, Status};
use crate::hash::Hash;
use crate::own::{self, Begin};
use crate::plan::Fixture;
use crate::settings::Settings;
use crate::text::count;

/// What the default judge searches in each position.
const CHAMPION_NODES: u64 = 100_000;
/// So many random openings are judged for each one that is kept.
const CANDIDATES: usize = 5;
/// No opening is kept whose chance is further from a half.
const MOST_IMBALANCE: f64 = 0.2;
/// After so many known positions in a row, there are taken to be no others.
const MOST_REPEATS: usize = 1000;
const FEWEST_DEFAULT_PLIES: usize = 2;

pub struct Balanced {
    pub book: Book,
    pub header: Header,
    pub judge: String,
    pub plies: usize,
    /// How many openings were judged.
    pub candidates: usize,
    /// The largest distance of a kept opening's chance from a half.
    pub imbalance: f64,
}

/// An opening, and the seat that moves after it.
type Candidate = (Vec<Action>, usize);

/// The book has fewer openings than are `wanted` if there are no more.
pub fn balanced_openings(
    settings: &Settings,
    request: &Request,
    wanted: usize,
    seed: u64,
) -> Result<Balanced> {
    let (game, start) = (settings.game()?, settings.start()?);
    book::require_no_chance(game)?;
    let mut request = request.or_champion(game, CHAMPION_NODES);
    request.judge.get_or_insert_with(|| "@mcts".into());
    let judge = Judge::prepare(&request, game, &start, None)?
        .ok_or_else(|| Error::input("a book needs a judge; leave out --judge none"))?;
    let plies = settings.opening_plies.unwrap_or(game.default_opening_plies().max(FEWEST_DEFAULT_PLIES));
    let candidates = draw(&judge, plies, wanted * CANDIDATES, seed)?;

    let opinions = judge.ask(candidates.iter().map(|(moves, seat)| {
        judge.question(*seat).map(|question| Fixture { opening: Opening::Moves(moves.clone()), ..question })
    }))?;
    let chances = judge.chances(&opinions).into_iter().enumerate();
    let mut kept: Vec<_> = chances.filter_map(|(at, chance)| Some(((chance? - 0.5).abs(), at))).collect();
    kept.retain(|&(imbalance, _)| imbalance <= MOST_IMBALANCE);
    kept.sort_by(|one, other| one.0.total_cmp(&other.0));
    kept.truncate(wanted);
    let Some(&(imbalance, _)) = kept.last() else {
        let weaker = match judge.bot.built_in() {
            Some(built_in) if built_in.name == "champion" => "--judge @champion:nodes=100",
            _ => "a shorter --judge-time",
        };
        return Err(Error::input(format!(
            "{} finds none of {} of {} balanced. On a small board, a strong judge already sees who wins; \
             try {weaker}, or a different --opening-plies",
            judge.bot.name,
            count(candidates.len() as u64, "opening"),
            count(plies as u64, "ply"),
        )));
    };
    // In the order in which they were drawn, so that any part of the book is like the whole.
    kept.sort_by_key(|&(_, at)| at);
    Ok(Balanced {
        book: Book::new(kept.iter().map(|&(_, at)| candidates[at].0.clone()).collect()),
        header: Header::new(game, &start, &judge.bot.name, seed),
        judge: judge.bot.name.clone(),
        plies,
        candidates: candidates.len(),
        imbalance,
    })
}

/// Random openings that lead to different positions.
fn draw(judge: &Judge, plies: usize, wanted: usize, seed: u64) -> Result<Vec<Candidate>> {
    let game = judge.setup.game;
    if judge.setup.limits.max_plies.is_some_and(|most| plies >= most) {
        return Err(Error::input("--opening-plies leaves no move before the game's limit of plies"));
    }
    let mut state = own::begin(game, &judge.setup.start, Begin::default())?;
    let (mut candidates, mut known, mut repeats) = (Vec::new(), HashSet::new(), 0);
    for attempt in 0.. {
        let seed = Hash::new("book").number(seed).number(attempt).seed();
        let moves = Opening::Random { plies, seed }.play(&mut *state)?;
        let seat = match state.status() {
            Status::Ask(&[seat]) if moves.len() <= plies => seat,
            Status::Ask(_) => return Err(Judge::cannot_take(game)),
            Status::Over(_) => {
                return Err(Error::input("on this board nobody can move, so there is no opening"));
            }
        };
        let mut key = Vec::new();
        state.position().inspect(|position| game.push_key(position, &mut key));
        state.rewind()?;
        if moves.len() == plies && known.insert(key) {
            candidates.push((moves, seat));
            repeats = 0;
        } else {
            repeats += 1;
        }
        if candidates.len() == wanted || repeats == MOST_REPEATS {
            break;
        }
    }
    Ok(candidates)
}
