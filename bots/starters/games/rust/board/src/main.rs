//! Joins the rules in game.rs to the wire. You should not need to change this file.

mod board;
mod game;
mod json;
mod stdout;
mod wire;

use std::io::{self, Write};

use board::{Board, Move, Position};
use json::Json;

fn main() -> io::Result<()> {
    wire::serve::<BoardGame>()
}

struct BoardGame {
    first: Position,
    now: Position,
}

impl wire::Table for BoardGame {
    fn set_up(options: Json, seats: Option<usize>) -> Result<(Self, wire::Fields), String> {
        if let Some(seats) = seats.filter(|&seats| seats != 2) {
            return Err(format!("a board game has 2 seats, not {seats}"));
        }
        let first = game::start(&options)?;
        let description = vec![("seats", 2.into()), ("board", true.into()), ("open", true.into())];
        Ok((Self { now: first.clone(), first }, description))
    }

    fn begin(&mut self, _seed: u64) -> Result<(), String> {
        self.now = self.first.clone();
        Ok(())
    }

    fn set_position(&mut self, position: &Json) -> Result<(), String> {
        let (rows, cols) = (self.first.board.rows(), self.first.board.cols());
        let board = read_board(&position["board"], rows, cols).ok_or_else(|| {
            format!("a position's board must be {rows} rows of {cols} whole numbers from -128 to 127")
        })?;
        let player = match position["player"].as_i64() {
            Some(1) => 1,
            Some(-1) => -1,
            _ => return Err("a position's player must be 1 or -1".into()),
        };
        let extra = position.get("extra").unwrap_or(&self.first.extra).clone();
        let position = Position { board, player, extra };
        game::check_position(&position)?;
        self.now = position;
        Ok(())
    }

    fn step(&mut self, moves: &[Json]) -> Result<Option<(usize, String)>, String> {
        let chosen = moves.first().and_then(|first| read_move(&first["move"]));
        game::play(&mut self.now, &chosen.ok_or("a step needs a move, which is a list of whole numbers")?);
        Ok(None)
    }

    fn write_state(&self, _show: bool, out: &mut Vec<u8>) -> io::Result<()> {
        let Position { board, player, extra } = &self.now;
        assert!(matches!(player, 1 | -1), "the player to move must be 1 or -1, not {player}");
        out.extend(br#"{"type":"state","#);
        match game::result(&self.now) {
            Some(1) => out.extend(br#""scores":[1,0]"#),
            Some(-1) => out.extend(br#""scores":[0,1]"#),
            Some(0) => out.extend(br#""scores":[0.5,0.5]"#),
            Some(other) => panic!("result must give 1, -1 or 0, not {other}"),
            None => {
                let legal = game::legal_moves(&self.now);
                assert!(!legal.is_empty(), "there is no result and no legal move in {:?}", self.now);
                out.extend(br#""ask":[{"seat":"#);
                write_number(out, i16::from(*player != 1));
                out.extend(br#","legal":"#);
                write_list(out, &legal, |out, one| {
                    write_list(out, one, |out, &part| write_number(out, part))
                });
                out.extend(b"}]");
            }
        }
        out.extend(br#","position":{"board":"#);
        write_list(out, 0..board.rows(), |out, row| {
            write_list(out, &board[row], |out, &cell| write_number(out, cell.into()));
        });
        out.extend(br#","player":"#);
        write_number(out, (*player).into());
        if !(extra.is_null() && self.first.extra.is_null()) {
            write!(out, r#","extra":{extra}"#)?;
        }
        out.extend(b"}}");
        Ok(())
    }
}

fn read_board(json: &Json, rows: usize, cols: usize) -> Option<Board> {
    let mut board = Board::new(rows, cols);
    for (row, cells) in json.as_list().filter(|list| list.len() == rows)?.iter().enumerate() {
        for (col, cell) in cells.as_list().filter(|list| list.len() == cols)?.iter().enumerate() {
            board[row][col] = cell.as_i64()?.try_into().ok()?;
        }
    }
    Some(board)
}

fn read_move(json: &Json) -> Option<Move> {
    json.as_list()?.iter().map(|part| part.as_i64()?.try_into().ok()).collect()
}

fn write_list<T>(out: &mut Vec<u8>, items: impl IntoIterator<Item = T>, write: impl Fn(&mut Vec<u8>, T)) {
    out.push(b'[');
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(out, item);
    }
    out.push(b']');
}

/// Most numbers are one digit, for which `write!` would take longer than the rules do.
fn write_number(out: &mut Vec<u8>, number: i16) {
    if number < 0 {
        out.push(b'-');
    }
    match number.unsigned_abs() {
        digit @ 0..=9 => out.push(b'0' + digit as u8),
        large => out.extend(large.to_string().bytes()),
    }
}
