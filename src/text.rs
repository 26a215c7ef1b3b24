//! Reading the text files that users write, and showing text from users and bots as mere text.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::DeserializeOwned;

use crate::error::{Context, Error, Result};

/// The greatest size of a file that is read whole: a position, a bot.toml, a suite.
const MAX_FILE: u64 = 16 << 20;
/// How many characters of a user's line or word a message shows.
const QUOTED: usize = 120;

/// The bytes as UTF-8, going by a byte-order mark if there is one.
pub fn decoded<R: Read>(bytes: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn read_file(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| decoded(file).take(MAX_FILE + 1).read_to_end(&mut bytes))
        .context(format_args!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > MAX_FILE {
        return Err(Error::input(format!("{} is larger than {} MiB", path.display(), MAX_FILE >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// How every line of a log begins.
pub const RECORD_START: &[u8] = br#"{"format":"#;

/// Whether this file begins as a log does.
pub fn is_log(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = |file| decoded(file).take(64).read_to_end(&mut start);
    path.is_file()
        && File::open(path).and_then(read).is_ok()
        && start.trim_ascii_start().starts_with(RECORD_START)
}

/// Parses the text of the TOML file at `path`. An error points at its line.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let why = format!("{}{}", shortened(error.message(), 300), odd_space_hint(text));
        error_at(&path.to_string_lossy(), text, error.span().map_or(0, |span| span.start), why)
    })
}

/// An error at this offset in a file's text. It names the line, and quotes it.
pub fn error_at(file: &str, text: &str, offset: usize, why: impl Display) -> Error {
    let before = text.as_bytes()[..offset.min(text.len())].iter().filter(|&&byte| byte == b'\n').count();
    let line = quoted(text.lines().nth(before).unwrap_or_default());
    let quote = if line.trim().is_empty() { String::new() } else { format!("\n{:>5} | {line}", before + 1) };
    Error::input(format!("{file}, line {}: {why}{quote}", before + 1))
}

/// For an error about this text: the cause that nobody can see, if it has it.
pub fn odd_space_hint(text: &str) -> &'static str {
    let hint = " (it contains a no-break space, as copied text often does; type a plain space instead)";
    if text.contains('\u{a0}') { hint } else { "" }
}

/// One line that cannot steer a terminal: control characters appear as escapes.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (c.is_control() && c != '\t') || reorders {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Several [`plain`] lines, each behind `prefix`.
pub fn plain_lines(text: &str, prefix: &str) -> String {
    text.lines().map(|line| format!("{prefix}{}", plain(line))).collect::<Vec<_>>().join("\n")
}

/// The start of something that may be long, or not text at all.
pub fn excerpt(bytes: &[u8], most: usize) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(most)]);
    if bytes.len() > most { format!("{start}…") } else { start.into_owned() }
}

/// The text without its middle, if it has more than `most` characters. A message's cause is often its end.
pub fn shortened(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.into();
    }
    text.chars().take(most / 2).chain(['…']).chain(text.chars().skip(length - most / 2)).collect()
}

/// A user's line or word, short enough for a message.
pub fn quoted(text: &str) -> String {
    shortened(text, QUOTED)
}

/// A command as it can be pasted into a shell.
pub fn shell_line<S: AsRef<str>>(words: &[S]) -> String {
    let quoted = |word: &S| {
        let word = word.as_ref();
        let bare = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "@%+=:,./-_".contains(c));
        if bare { word.into() } else { shlex::try_quote(word).map_or_else(|_| plain(word), Into::into) }
    };
    words.iter().map(quoted).collect::<Vec<String>>().join(" ")
}

/// A cell that a spreadsheet would run as a formula gets an apostrophe in front.
pub fn csv_cell(text: &str) -> String {
    let cell = plain_lines(text, "");
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    if is_formula { format!("'{cell}") } else { cell }
}

/// Rows of [`csv_cell`]s.
pub fn csv_bytes(rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| csv_cell(cell)))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// A duration to about three figures: `35 µs`, `1.25 ms`, `2.00 s`.
pub fn duration(time: Duration) -> String {
    let (value, unit) = match time.as_micros() {
        micros @ 0..1000 => return format!("{micros} µs"),
        1000..1_000_000 => (time.as_secs_f64() * 1e3, "ms"),
        _ => (time.as_secs_f64(), "s"),
    };
    let decimals = usize::from(value < 100.0) + usize::from(value < 10.0);
    format!("{value:.decimals$} {unit}")
}

/// A [`duration`] given in microseconds, as logs have them.
pub fn micros(us: u64) -> String {
    duration(Duration::from_micros(us))
}

/// A score to four figures, or to a whole number if it has more: `-7`, `0.3333`, `12.5`, `20480`.
pub fn figure(value: f64) -> String {
    if value != 0.0 && !(1e-6..1e15).contains(&value.abs()) {
        return format!("{value:.3e}");
    }
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    let text = format!("{:.decimals$}", value + 0.0);
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}

/// An estimate, with as many decimals as give its margin two figures.
pub fn estimate(value: f64, margin: Option<f64>) -> String {
    match margin.filter(|margin| (1e-6..1e15).contains(margin) && value.abs() < 1e15) {
        Some(margin) => format!("{value:.0$}", (1.0 - margin.log10().floor()).max(0.0) as usize),
        None => figure(value),
    }
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[String]) -> String {
    match items {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} and {last}", earlier.join(", ")),
        _ => items.concat(),
    }
}

/// `1 game`, `2 games`.
pub fn count(number: u64, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "ply") => format!("{number} plies"),
        (_, "loss") => format!("{number} losses"),
        _ => format!("{number} {noun}s"),
    }
}
