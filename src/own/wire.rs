//! Reads a game's lines, and trusts nothing in them. An error goes on from "which".

use std::borrow::Cow;
use std::sync::Arc;

use referee_rules::{Board, Described, Move, Outcome, PLAYERS, Player, Position, games};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::game::{Ending, Legal, MAX_MOVE_BYTES, MAX_SEATS, RankBy, Ranking, Refusal, Show};
use crate::hash::Hash;
use crate::{json, text};

const LONGEST_NAME: usize = 100;
const LONGEST_DETAIL: usize = 1000;
const LONGEST_SIDE: usize = 128;

/// What a game says of itself.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Facts {
    pub name: String,
    pub seats: usize,
    #[serde(default)]
    pub board: bool,
    #[serde(default)]
    pub open: bool,
    rank_by: Option<RankBy>,
    min_score: Option<f64>,
    pub max_plies: Option<usize>,
    pub opening_plies: Option<usize>,
    /// Markdown.
    pub rules: Option<String>,
}

impl Facts {
    pub fn ranking(&self) -> Ranking {
        let by = if self.seats == 1 { RankBy::Score } else { self.rank_by.unwrap_or_default() };
        Ranking { by, min_score: self.min_score }
    }

    fn checked(mut self, asked_seats: Option<usize>) -> Result<Self, String> {
        self.open |= self.board;
        self.rules = self.rules.map(|rules| rules.trim_start_matches('\u{feff}').into());
        let Self { name, seats, .. } = &self;
        Err(if name.trim().is_empty() || name.chars().count() > LONGEST_NAME || *name != text::plain(name) {
            format!("needs a `name` of 1 to {LONGEST_NAME} printable characters")
        } else if games::by_name(name).is_ok() {
            "has the name of a built-in game. Give it another, so that logs and bots can tell them apart"
                .into()
        } else if !(1..=MAX_SEATS).contains(seats) {
            format!("has {seats} seats, but a game has 1 to {MAX_SEATS}")
        } else if let Some(asked) = asked_seats.filter(|asked| asked != seats) {
            format!(
                "has {seats} seats, but {asked} were asked for. To refuse a number, answer with an `error`"
            )
        } else if self.board && *seats != 2 {
            format!("has {seats} seats, but a board game has 2")
        } else if self.ranking().by == RankBy::Score && self.min_score.is_none() {
            "lacks the `min_score` that a game needs if it has one seat or is ranked by score".into()
        } else if self.max_plies == Some(0) {
            "has a `max_plies` of 0".into()
        } else {
            return Ok(self);
        })
    }
}

pub enum Answer {
    Game(Facts),
    State(State),
    Illegal(Refusal),
    Error(String),
}

pub struct State {
    /// In ascending order of seats, and empty at the end.
    pub asks: Vec<Ask>,
    pub ending: Option<Ending>,
    pub position: Option<Box<RawValue>>,
    /// In a board game: the part of the position that bots see.
    pub board: Option<Position>,
    pub show: Option<Show>,
}

pub struct Ask {
    pub seat: usize,
    pub view: Option<Box<RawValue>>,
    moves: Moves,
}

enum Moves {
    Board(Vec<Move>),
    Json(Vec<Box<RawValue>>),
    Unlisted,
}

impl Ask {
    pub fn legal(&self) -> Legal<'_> {
        match &self.moves {
            Moves::Board(moves) => Legal::Board(moves),
            Moves::Json(moves) => Legal::Json(moves),
            Moves::Unlisted => Legal::Unlisted,
        }
    }

    pub fn has_list(&self) -> bool {
        !matches!(self.moves, Moves::Unlisted)
    }
}

#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    ask: Option<Vec<AskFields<'a>>>,
    scores: Option<Vec<Option<f64>>>,
    detail: Option<String>,
    position: Option<Box<RawValue>>,
    show: Option<Show>,
    seat: Option<usize>,
}

#[derive(Deserialize)]
struct AskFields<'a> {
    seat: usize,
    view: Option<Box<RawValue>>,
    #[serde(borrow)]
    legal: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct BoardFields {
    board: Board,
    player: Player,
}

/// What a line is read against: the `setup` that it answers, or the game that it comes from.
#[derive(Clone, Copy)]
pub enum Expecting<'a> {
    Game { seats: Option<usize> },
    State(&'a Facts),
}

pub fn parse(line: &[u8], expecting: Expecting) -> Result<Answer, String> {
    let line = std::str::from_utf8(line).map_err(|_| "is not UTF-8")?;
    if !line.starts_with('{') {
        return Err("is not a JSON object. Was it meant for stderr? Only answers may go to stdout".into());
    }
    let fields: Fields = serde_json::from_str(line).map_err(|error| unreadable(line, &error))?;
    let detail = text::shortened(fields.detail.as_deref().unwrap_or_default(), LONGEST_DETAIL);
    match (&*fields.kind, expecting) {
        ("error", _) => Ok(Answer::Error(detail)),
        ("game", Expecting::Game { seats }) => {
            let facts: Facts = serde_json::from_str(line).map_err(|error| unreadable(line, &error))?;
            facts.checked(seats).map(Answer::Game)
        }
        ("state", Expecting::State(facts)) => State::read(fields, detail, facts).map(Answer::State),
        ("illegal", Expecting::State(_)) => {
            Ok(Answer::Illegal(Refusal { seat: fields.seat.ok_or("names no `seat`")?, detail }))
        }
        (_, Expecting::Game { .. }) => {
            Err(r#"is not an answer to `setup`. The answer must be {"type":"game",…}"#.into())
        }
        (_, Expecting::State(_)) => Err(r#"is not the {"type":"state",…} that was expected"#.into()),
    }
}

fn unreadable(line: &str, error: &serde_json::Error) -> String {
    let why = error.to_string().replace("line 1 column", "column");
    let there = line.get(error.column().saturating_sub(1)..).unwrap_or_default().to_lowercase();
    if ["nan", "an", "inf", "-inf"].iter().any(|word| there.starts_with(word)) || why.contains("out of range")
    {
        return format!("has NaN or an infinite number ({why}). Every number must be finite");
    }
    format!("cannot be read ({})", text::shortened(&why, 300))
}

impl State {
    fn read(fields: Fields, detail: String, facts: &Facts) -> Result<Self, String> {
        let ask = |ask| Ask::read(ask, facts);
        let mut asks = fields.ask.into_iter().flatten().map(ask).collect::<Result<Vec<_>, _>>()?;
        asks.sort_by_key(|ask| ask.seat);
        if let Some(twice) = asks.windows(2).find(|two| two[0].seat == two[1].seat) {
            return Err(format!("asks seat {} twice", twice[0].seat));
        }
        let ending = match (fields.scores, asks.is_empty()) {
            (None, false) => None,
            (None, true) => return Err("neither asks a seat nor gives `scores`".into()),
            (Some(_), false) => return Err("has both `ask` and `scores`".into()),
            (Some(scores), true) if scores.len() != facts.seats => {
                return Err(format!(
                    "has {} for {} seats",
                    text::count(scores.len() as u64, "score"),
                    facts.seats
                ));
            }
            (Some(scores), true) => {
                let scores = scores.into_iter().collect::<Option<_>>();
                Some(Ending::Rules {
                    scores: scores.ok_or(
                        "has a null score, which may have been NaN. A score must be a finite number",
                    )?,
                    detail,
                })
            }
        };
        if fields.position.is_some() && !facts.open {
            return Err("gives a `position`, which every bot would see, though the game is not `open`".into());
        }
        let board = facts.board.then(|| read_board(fields.position.as_deref(), &asks)).transpose()?;
        Ok(Self { asks, ending, position: fields.position, board, show: fields.show })
    }

    /// Whether a search can go on from here, in a game of two seats.
    pub fn is_searchable(&self) -> bool {
        match &self.asks[..] {
            [] => true,
            [ask] => ask.has_list() && self.position.is_some(),
            _ => false,
        }
    }

    /// The same for all spellings of a position.
    fn meaning(&self, text: &RawValue) -> Hash {
        // Each field has a colon. With only `board` and `player`, all has been read already.
        match self.board.as_ref().filter(|_| text.get().matches(':').count() == 2) {
            Some(Position { board, player, .. }) => {
                let cells: Vec<u8> = board.cells().iter().map(|cell| cell.cast_unsigned()).collect();
                Hash::new("board").field(cells).number(board.cols() as u64).number(player.index() as u64)
            }
            None => Hash::new("position")
                .field(json::canonical(text).map_or_else(|| text.get().into(), |value| value.to_string())),
        }
    }

    pub fn to_position(&self) -> Position {
        let mover = self.asks.first().and_then(|ask| PLAYERS.get(ask.seat).copied()).unwrap_or_default();
        let mut position = self.board.clone().unwrap_or_else(|| Position::new(Board::default(), mover));
        let outcome = match &self.ending {
            Some(Ending::Rules { scores, .. }) => Some(match scores[..] {
                [first, second] if first > second => Outcome::Won(Player::First),
                [first, second] if first < second => Outcome::Won(Player::Second),
                _ => Outcome::Tie,
            }),
            _ => None,
        };
        if self.position.is_none() && outcome.is_none() {
            return position;
        }
        let text = self.position.as_deref().unwrap_or(RawValue::NULL);
        // A finished game may keep the position that it had before its last move.
        let end = outcome
            .map_or(0, |outcome| if let Outcome::Won(winner) = outcome { 2 + winner.index() } else { 1 });
        let key = self.meaning(text).number(end as u64).wide();
        let (legal, legal_json) = match self.asks.first().map(|ask| &ask.moves) {
            Some(Moves::Board(moves)) => (moves.clone(), Vec::new()),
            Some(Moves::Json(moves)) => {
                ((0..moves.len()).map(numbered).collect(), moves.iter().map(|raw| raw.get().into()).collect())
            }
            _ => Default::default(),
        };
        position.described =
            Some(Arc::new(Described { text: text.get().into(), key, legal, legal_json, outcome }));
        position
    }
}

/// What stands in a search for the move at this index of `legal`. The order is kept.
fn numbered(index: usize) -> Move {
    Move::new([(index >> 15) as i16, (index & 0x7fff) as i16])
}

impl Ask {
    fn read(AskFields { seat, view, legal }: AskFields, facts: &Facts) -> Result<Self, String> {
        if seat >= facts.seats {
            return Err(format!("asks seat {seat}, but the game's {} seats count from 0", facts.seats));
        }
        let moves = match legal {
            None if facts.board => return Err("lacks `legal`, which a board game must give".into()),
            None => Moves::Unlisted,
            Some(legal) if facts.board => {
                let mut moves: Vec<Move> = serde_json::from_str(legal.get())
                    .map_err(|_| "has a `legal` that is not a list of moves, each a list of up to four 16-bit integers")?;
                moves.sort_unstable_by(|one, other| one[..].cmp(other));
                moves.dedup();
                Moves::Board(moves)
            }
            Some(legal) => {
                let moves: Vec<Box<RawValue>> =
                    serde_json::from_str(legal.get()).map_err(|_| "has a `legal` that is not a list")?;
                if moves.iter().any(|listed| listed.get() == "null" || listed.get().len() > MAX_MOVE_BYTES) {
                    let most = MAX_MOVE_BYTES >> 10;
                    return Err(format!(
                        "lists a move that no bot may make: null, or one of over {most} KiB"
                    ));
                }
                Moves::Json(moves)
            }
        };
        let ask = Self { seat, view, moves };
        if ask.legal().count() == 0 {
            return Err(format!(
                "gives seat {seat} no legal move. End the game, give it a pass, or ask another seat"
            ));
        }
        Ok(ask)
    }
}

fn read_board(position: Option<&RawValue>, asks: &[Ask]) -> Result<Position, String> {
    let position = position.ok_or("lacks the `position` that a board game must give")?;
    let BoardFields { board, player } = serde_json::from_str(position.get())
        .map_err(|error| format!("has a `position` without a proper `board` and `player` ({error})"))?;
    if ![board.rows(), board.cols()].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Err(format!("has a board that is empty, or has more than {LONGEST_SIDE} rows or columns"));
    }
    match asks {
        [_, _, ..] => Err("asks both seats, but a board game is played in turn".into()),
        [ask] if ask.seat != player.index() => {
            Err(format!("asks seat {}, but its `player` is {player}. Seat 0 is player 1", ask.seat))
        }
        _ => Ok(Position::new(board, player)),
    }
}
