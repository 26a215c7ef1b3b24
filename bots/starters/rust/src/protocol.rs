//! Talks to the referee. You should not need to change this file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, LineWriter, Write};
use std::os::fd::AsFd;
use std::str::FromStr;

use crate::clock::cpu_ms;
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
    answered_at_ms: f64,
    info: RefCell<BTreeMap<String, String>>,
}

#[allow(dead_code)] // A strategy need not call these.
impl Turn<'_> {
    /// The budget, less the CPU time that the whole bot has used since its previous answer.
    pub fn time_left_ms(&self) -> f64 {
        self.budget_ms.map_or(f64::INFINITY, |budget| budget as f64) - (cpu_ms() - self.answered_at_ms)
    }

    /// Notes a number or a text about this move, for the log and the replay.
    pub fn set_info(&self, name: &str, value: impl Info) {
        self.info.borrow_mut().insert(name.to_owned(), value.json());
    }
}

/// A number or a text.
pub trait Info {
    fn json(&self) -> String;
}

macro_rules! numbers_are_info {
    ($($number:ty),+) => {$(
        impl Info for $number {
            /// JSON has no NaN and no infinity, so they become null.
            fn json(&self) -> String {
                if (*self as f64).is_finite() { self.to_string() } else { "null".to_owned() }
            }
        }
    )+};
}

numbers_are_info!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f32, f64);

impl Info for &str {
    fn json(&self) -> String {
        let escape = |c: char| match c {
            '\0'..='\x1f' | '"' | '\\' => format!("\\u{:04x}", u32::from(c)),
            _ => c.to_string(),
        };
        format!("\"{}\"", self.chars().map(escape).collect::<String>())
    }
}

impl Info for String {
    fn json(&self) -> String {
        self.as_str().json()
    }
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
    let mut answered_at_ms = 0.0;
    for line in io::stdin().lines() {
        let line = line?;
        let reply = match text(field(&line, "type")) {
            "start" => {
                game = text(field(&line, "game")).to_owned();
                let size = |name| number(field(&line, name)).unwrap_or(0);
                if let Some(reason) = Strategy::decline(&game, size("rows"), size("cols")) {
                    format!(r#"{{"type":"unsupported","detail":{}}}"#, reason.json())
                } else {
                    strategy = Strategy::default();
                    r#"{"type":"ready","reuse":true}"#.to_owned()
                }
            }
            "turn" => {
                let turn = Turn {
                    game: &game,
                    board: matrix(field(&line, "board")),
                    player: number(field(&line, "player")).expect("a turn has a player"),
                    legal: matrix(field(&line, "legal")),
                    budget_ms: number(field(&line, "budget_ms")),
                    answered_at_ms,
                    info: RefCell::default(),
                };
                let seed = number(field(&line, "seed")).expect("a turn has a seed");
                let chosen = strategy.choose_move(&turn, &mut Random(seed));
                answer(&chosen, &turn.info.take())
            }
            _ => continue,
        };
        answered_at_ms = cpu_ms();
        writeln!(referee, "{reply}")?;
    }
    Ok(())
}

fn answer(chosen: &Move, info: &BTreeMap<String, String>) -> String {
    if info.is_empty() {
        return format!(r#"{{"type":"move","move":{chosen:?}}}"#);
    }
    let fields: Vec<_> = info.iter().map(|(name, value)| format!("{}:{value}", name.json())).collect();
    format!(r#"{{"type":"move","move":{chosen:?},"info":{{{}}}}}"#, fields.join(","))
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
