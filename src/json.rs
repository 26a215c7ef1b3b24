//! Compares JSON by what it means, and writes it quickly: turns and records are mainly numbers of one digit.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};
use serde_json::value::RawValue;

/// One value for all that mean the same: keys are sorted, and `1.0` is `1`.
pub fn canonical(raw: &RawValue) -> Option<Value> {
    serde_json::from_str(raw.get()).ok().map(normalised)
}

pub fn normalised(mut value: Value) -> Value {
    normalise(&mut value);
    value
}

fn normalise(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|real| real.fract() == 0.0 && real.abs() < 9e18) {
                *number = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(normalise),
        Value::Object(fields) => {
            fields.sort_keys();
            fields.values_mut().for_each(normalise);
        }
        _ => {}
    }
}

pub fn is_same(one: &RawValue, other: &RawValue) -> bool {
    one.get() == other.get() || canonical(one).is_some_and(|one| Some(one) == canonical(other))
}

/// How many arrays and objects lie within each other.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// The line without a byte-order mark or white space around it. It may be empty.
pub fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii()
}

/// Appends a value and a newline.
pub fn push_line(line: &mut Vec<u8>, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *line, SmallNumbers))?;
    line.push(b'\n');
    Ok(())
}

/// The compact form, without a call to copy each digit.
struct SmallNumbers;

impl Formatter for SmallNumbers {
    #[inline]
    fn write_i8<W: Write + ?Sized>(&mut self, writer: &mut W, value: i8) -> io::Result<()> {
        self.write_i16(writer, value.into())
    }

    #[inline]
    fn write_i16<W: Write + ?Sized>(&mut self, writer: &mut W, value: i16) -> io::Result<()> {
        match value {
            0..=9 => writer.write_all(&[b'0' + value as u8]),
            -9..0 => writer.write_all(&[b'-', b'0' + value.unsigned_abs() as u8]),
            _ => CompactFormatter.write_i16(writer, value),
        }
    }
}
