//! Talks to the referee. You should not need to change this file.

use std::fs::File;
use std::io::{self, LineWriter, Write};
use std::os::fd::AsFd;
use std::str::FromStr;

use crate::strategy::Strategy;

/// `[row, col]` in the two main games.
pub type Move = Vec<i32>;

/// What a bot knows when it is to move.
#[derive(Debug)]
#[allow(dead_code)] // A strategy need not read every field.
pub struct Turn<'a> {
    /// "chain-reaction", "domineering", ...
    pub game: &'a str,
    /// `board[row][col]`: 0 is empty, and otherwise the sign is the owner.
    pub board: Vec<Vec<i32>>,
    /// You: 1 or -1.
    pub player: i32,
    /// The moves that you may make.
    pub legal: Vec<Move>,
    /// The CPU time that this move may take, if there is a clock.
    pub budget_ms: Option<u64>,
}

/// SplitMix64: the numbers that the referee would send, without asking for them.
pub struct Random(u64);

impl Random {
    /// A number in [0, 1). The same seed gives the same ones.
    pub fn next_f64(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((z ^ (z >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// Plays games until the referee closes stdin.
pub fn play() -> io::Result<()> {
    let mut referee = LineWriter::new(take_stdout()?);
    let mut game = String::new();
    let mut strategy = Strategy::default();
    for line in io::stdin().lines() {
        let line = line?;
        match text(field(&line, "type")) {
            "start" => {
                game = text(field(&line, "game")).to_owned();
                strategy = Strategy::default();
                writeln!(referee, r#"{{"type":"ready","reuse":true}}"#)?;
            }
            "turn" => {
                let turn = Turn {
                    game: &game,
                    board: matrix(field(&line, "board")),
                    player: number(field(&line, "player")).expect("a turn has a player"),
                    legal: matrix(field(&line, "legal")),
                    budget_ms: number(field(&line, "budget_ms")),
                };
                let seed = number(field(&line, "seed")).expect("a turn has a seed");
                let chosen = strategy.choose_move(&turn, &mut Random(seed));
                writeln!(referee, r#"{{"type":"move","move":{chosen:?}}}"#)?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Any other text on stdout would forfeit the game, so `println!` is sent to stderr.
fn take_stdout() -> io::Result<File> {
    extern "C" {
        fn dup2(from: i32, to: i32) -> i32;
    }
    let original = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: dup2 touches no memory, and leaves both descriptors open.
    if unsafe { dup2(2, 1) } < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(original.into())
}

/// The JSON text of the object's own field `name`; empty if there is none.
fn field<'a>(object: &'a str, name: &str) -> &'a str {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let (mut start, mut wanted) = (0, false);
    for (at, byte) in object.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b',' | b'}' if depth == 1 && wanted => return object[start..at].trim(),
            b':' if depth == 1 => (wanted, start) = (text(&object[start..at]) == name, at + 1),
            b',' if depth == 1 => start = at + 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    ""
}

/// What stands between the quotes of a string.
fn text(json: &str) -> &str {
    let inside = json.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
    inside.map_or("", |(inside, _)| inside)
}

fn number<T: FromStr>(json: &str) -> Option<T> {
    json.trim().parse().ok()
}

/// An array of arrays of integers.
fn matrix(json: &str) -> Vec<Vec<i32>> {
    let rows = json.split('[').skip(2);
    rows.map(|row| row.split([',', ']']).filter_map(number).collect()).collect()
}
