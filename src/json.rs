//! Writes the JSON that there is most of: turns and records, which are mainly numbers of one digit.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{CompactFormatter, Formatter, Serializer};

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
