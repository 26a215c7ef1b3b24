//! The one reader of logs. It holds a line at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::format1::Format1;
use super::{FORMAT, Format2, Record};
use crate::error::{Context, Error, Result};
use crate::output::note;
use crate::text::{self, RECORD_START};

/// More than the longest game with the largest `info` on every move.
const MAX_LINE: u64 = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// A record, and the number of the line on which it stands.
pub struct Logged {
    pub line: u64,
    pub record: Record,
}

/// Gives each record in turn. After an error about one line, it can go on with the next.
pub struct Reader {
    name: String,
    input: Box<dyn BufRead + Send>,
    number: u64,
    line: Vec<u8>,
    /// Where the unread part of the line begins. `cat` can leave several records on one.
    at: usize,
    /// Where the line begins in the text, and where the last record begins in the line.
    line_start: usize,
    record_start: usize,
    warns: bool,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        if path.is_dir() {
            let (folder, usual) = (path.display(), path.join("games.jsonl"));
            return Err(Error::input(format!(
                "{folder} is a folder; name a log, such as {}",
                usual.display()
            )));
        }
        let file = File::open(path).context(format_args!("cannot read the log {}", path.display()))?;
        Ok(Self::new(&path.to_string_lossy(), file))
    }

    pub fn new(name: &str, bytes: impl Read + Send + 'static) -> Self {
        Self::of_utf8(name, BufReader::with_capacity(1 << 16, text::decoded(bytes)))
    }

    pub(super) fn of_utf8(name: &str, input: impl BufRead + Send + 'static) -> Self {
        let (name, input) = (text::plain(name), Box::new(input));
        Self { name, input, number: 0, line: Vec::new(), at: 0, line_start: 0, record_start: 0, warns: true }
    }

    /// The bytes of the text from which the last record was read.
    pub(super) fn last_span(&self) -> Range<usize> {
        self.line_start + self.record_start..self.line_start + self.at
    }

    /// Skips lines that are cut short without saying so.
    pub fn silently(self) -> Self {
        Self { warns: false, ..self }
    }

    /// False at the end.
    fn next_line(&mut self) -> Result<bool> {
        self.line_start += self.line.len();
        self.line.clear();
        (self.at, self.number) = (0, self.number + 1);
        let read = match self.input.by_ref().take(MAX_LINE).read_until(b'\n', &mut self.line) {
            Ok(read) if read as u64 == MAX_LINE => {
                Err(self.error(format!("it is longer than {} MiB", MAX_LINE >> 20)))
            }
            read => read.context(format_args!("cannot read the log {}", self.name)),
        };
        if read.is_err() {
            self.line.clear();
            self.input = Box::new(std::io::empty());
        }
        Ok(read? > 0)
    }

    fn error(&self, why: String) -> Error {
        Error::input(format!("{}, line {}: {why}", self.name, self.number))
    }

    /// The next record on this line, or `None` for a part that holds none.
    fn next_on_line(&mut self) -> Result<Option<Record>> {
        let rest = trimmed(&self.line[self.at..]);
        if rest.is_empty() {
            self.at = self.line.len();
            return Ok(None);
        }
        let start = rest.as_ptr().addr() - self.line.as_ptr().addr();
        let (mut parsed, mut length) = first_record(rest);
        // A record may follow one that was cut short. `info` may hold the same bytes, hence the second try.
        if parsed.is_err()
            && let Some(glued) = memchr::memmem::rfind(rest, RECORD_START).filter(|&glued| glued > 0)
            && let (Ok(_), whole) = first_record(&rest[glued..])
            && glued + whole == rest.len()
        {
            (parsed, length) = first_record(&rest[..glued]);
        }
        self.record_start = start;
        self.at = start + length;
        let part = &rest[..length];
        let format = match &parsed {
            Ok(record) => Some(record.format.into()),
            Err(_) => serde_json::from_slice(part).ok().map(|header: Header| header.format),
        };
        if let Some(format) = format.filter(|&format| !(1..=FORMAT.into()).contains(&format)) {
            let why = format!(
                "it has format {format}, and this referee reads formats up to {FORMAT}; use a newer one"
            );
            return Err(self.error(why));
        }
        match parsed {
            Ok(record) => Ok(Some(record)),
            Err(error) if error.is_eof() && part.starts_with(b"{") => {
                if self.warns {
                    note!("warning: {}, line {}: skipped a game that is cut short", self.name, self.number);
                }
                Ok(None)
            }
            Err(error) => {
                let start = text::plain(&text::excerpt(part, 40));
                let why = text::plain(&text::shortened(&error.to_string(), 300))
                    .replace("at line 1 column", "at column");
                Err(self.error(format!(
                    "`{start}` is not a game record ({why}); a log has one JSON object on each line"
                )))
            }
        }
    }
}

/// Without what editors, `cat` and a power cut leave around a record.
fn trimmed(part: &[u8]) -> &[u8] {
    let part = part.trim_ascii();
    let part = part.strip_prefix(BYTE_ORDER_MARK).unwrap_or(part).trim_ascii();
    let part = part.strip_suffix(BYTE_ORDER_MARK).unwrap_or(part);
    &part[..part.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

#[derive(Deserialize)]
struct Header {
    format: u64,
}

/// The record with which these bytes begin, and how many of them to pass over.
fn first_record(bytes: &[u8]) -> (serde_json::Result<Record>, usize) {
    // A line as we write it is parsed only once.
    let is_format_2 = match bytes.strip_prefix(RECORD_START) {
        Some([digit, b',', ..]) => *digit == b'2',
        _ => first::<Header>(bytes).0.is_ok_and(|header| header.format == 2),
    };
    if is_format_2 {
        let (stored, length) = first::<Format2>(bytes);
        (stored.and_then(|stored| stored.into_record().map_err(serde::de::Error::custom)), length)
    } else {
        let (stored, length) = first::<Format1>(bytes);
        (stored.map(|Format1(record)| record), length)
    }
}

fn first<T: DeserializeOwned>(bytes: &[u8]) -> (serde_json::Result<T>, usize) {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    match values.next() {
        Some(Ok(value)) => (Ok(value), values.byte_offset()),
        _ => (serde_json::from_slice(trimmed(bytes)), bytes.len()),
    }
}

impl Iterator for Reader {
    type Item = Result<Logged>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if self.at == self.line.len() {
                match self.next_line() {
                    Ok(true) => {}
                    Ok(false) => return None,
                    Err(error) => return Some(Err(error)),
                }
            }
            if let Some(record) = self.next_on_line().transpose() {
                return Some(record.map(|record| Logged { line: self.number, record }));
            }
        }
    }
}
