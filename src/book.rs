//! A book of openings, as a file and once it has been checked. `docs/reference/openings.md` describes the format.

use std::path::Path;

use referee_rules::{Game, Position, Size};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::error::{Context, Error, Result};
use crate::game::{Action, GameState, Status};
use crate::hash::Hash;
use crate::own::{self, Begin, OwnGame};
use crate::{interrupt, json, text};

const FORMAT: u32 = 1;
pub const MOST_OPENINGS: usize = 100_000;

/// The first line of a book that the referee has made. A book may lack it.
#[derive(Serialize, Deserialize)]
pub struct Header {
    book: u32,
    game: String,
    #[serde(flatten)]
    size: Option<Size>,
    /// How it was made, for people to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    judge: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
}

impl Header {
    pub fn new(game: &dyn Game, start: &Position, judge: &str, seed: u64) -> Self {
        let size = Some(start.size()).filter(|size| size.rows > 0);
        Self { book: FORMAT, game: game.name().into(), size, judge: Some(judge.into()), seed: Some(seed) }
    }

    fn require_fit(&self, game: &dyn Game, start: &Position) -> Result<(), String> {
        if self.book != FORMAT {
            Err(format!(
                "the book has format {}, and this referee reads format {FORMAT}; use a newer one",
                self.book
            ))
        } else if self.game != game.name() {
            Err(format!(
                "the book is for {0}, not {1}; add --game {0}",
                text::quoted(&self.game),
                game.name()
            ))
        } else if let Some(size) = self.size.filter(|&size| size != start.size()) {
            Err(format!("the book is for a board of {size}, not {}; add --size {size}", start.size()))
        } else {
            Ok(())
        }
    }
}

/// Openings that are legal, and leave the game unfinished. There is at least one.
#[derive(Debug)]
pub struct Book {
    openings: Vec<Vec<Action>>,
    /// Stands for its moves, however the file was saved.
    pub digest: String,
}

/// Where moves depend on a deal, the same ones cannot be played in every game.
pub fn require_no_chance(game: &'static dyn Game) -> Result<()> {
    match OwnGame::of(game).filter(|own| !own.gives_position()) {
        None => Ok(()),
        Some(_) => Err(Error::input(format!(
            "a book of openings needs a game that gives its `position`, and so has no chance and no hidden \
             information; {} does not",
            game.name()
        ))),
    }
}

impl Book {
    pub fn new(openings: Vec<Vec<Action>>) -> Self {
        let add = |hash: Hash, moves: &Vec<Action>| {
            hash.number(moves.len() as u64).fields(moves.iter().map(Action::to_json))
        };
        Self { digest: openings.iter().fold(Hash::new("book"), add).hex(), openings }
    }

    /// A game of at most `max_plies` must have a ply left after each opening.
    pub fn read(
        path: &Path,
        game: &'static dyn Game,
        start: &Position,
        max_plies: Option<usize>,
    ) -> Result<Self> {
        require_no_chance(game)?;
        if text::is_log(path) {
            let log = path.display();
            return Err(Error::input(format!("{log} is a log, not a book; `referee openings` makes one")));
        }
        let (file, content) = (path.to_string_lossy(), text::read_file(path)?);
        let mut state = own::begin(game, start, Begin::default())?;
        let mut openings = Vec::new();
        for line in content.lines().map(|line| line.trim_start_matches('\u{feff}').trim()) {
            let offset = line.as_ptr().addr() - content.as_ptr().addr();
            let wrong = |why: String| text::error_at(&file, &content, offset, why);
            let unreadable = |error: serde_json::Error| {
                let why = error.to_string().replace("at line 1 column", "at column");
                wrong(format!(
                    "{why}{}; each line is a list of moves, such as [[0,1],[3,4]]",
                    text::odd_space_hint(line)
                ))
            };
            if line.starts_with('{') {
                let header: Header = serde_json::from_str(line).map_err(unreadable)?;
                header.require_fit(game, start).map_err(wrong)?;
            } else if !line.is_empty() && !line.starts_with('#') {
                if openings.len() == MOST_OPENINGS {
                    return Err(wrong(format!("a book has at most {MOST_OPENINGS} openings")));
                }
                let written = serde_json::from_str(line).map_err(unreadable)?;
                openings.push(play(&mut *state, written, max_plies)?.map_err(wrong)?);
                state.rewind()?;
            }
        }
        if openings.is_empty() {
            return Err(Error::input(format!("{file} has no openings; `referee openings` makes a book")));
        }
        Ok(Self::new(openings))
    }

    pub fn to_bytes(&self, header: &Header) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        json::push_line(&mut bytes, header)
            .and_then(|()| self.openings.iter().try_for_each(|moves| json::push_line(&mut bytes, moves)))
            .system("cannot write JSON")?;
        Ok(bytes)
    }

    pub fn count(&self) -> usize {
        self.openings.len()
    }

    /// After its last opening, a book begins again.
    pub fn opening(&self, number: u64) -> &[Action] {
        &self.openings[(number % self.count() as u64) as usize]
    }

    /// Two books that share no opening. The second has as many as are wanted, but at most half.
    pub fn split(&self, wanted: usize) -> Option<[Self; 2]> {
        let (rest, taken) = self.openings.split_at(self.count() - wanted.min(self.count() / 2));
        (!taken.is_empty()).then(|| [rest, taken].map(|part| Self::new(part.into())))
    }
}

/// The moves as the game spells them, or why they are no opening.
fn play(
    state: &mut dyn GameState,
    written: Vec<Box<RawValue>>,
    max_plies: Option<usize>,
) -> Result<Result<Vec<Action>, String>> {
    let has_board = state.board().is_some();
    let mut written = written.into_iter().map(|raw| Action::from_json(raw, has_board)).peekable();
    let (mut moves, mut plies) = (Vec::new(), 0);
    loop {
        interrupt::check()?;
        let Status::Ask(asked) = state.status() else { return Ok(Err("this opening ends the game".into())) };
        if max_plies == Some(plies) {
            return Ok(Err(format!("this opening leaves no move, since a game has at most {plies} plies")));
        } else if written.peek().is_none() {
            return Ok(Ok(moves));
        }
        let first = moves.len();
        for &seat in asked {
            let Some(chosen) = written.next() else {
                return Ok(Err(format!("ply {plies} needs a move of each of the seats {asked:?}")));
            };
            match state.legal(seat).find(&chosen) {
                Some(legal) => moves.push(legal),
                None if has_board && chosen.on_board().is_none() => {
                    return Ok(Err(format!(
                        "{chosen} is not a move; each line is a list of moves, such as [[0,1],[3,4]]"
                    )));
                }
                None => {
                    return Ok(Err(format!(
                        "{chosen} is illegal at ply {plies}: {}",
                        state.why_illegal(seat, &chosen)
                    )));
                }
            }
        }
        if let Some(refusal) = state.step(&moves[first..], &mut interrupt::check)? {
            return Ok(Err(format!("ply {plies} is illegal: {}", refusal.detail)));
        }
        plies += 1;
    }
}
