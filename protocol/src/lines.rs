//! The one loop behind every `serve`: it reads a line, and writes the reply if there is one.

use std::io::{self, BufRead, Write};

use serde::Serialize;

/// Runs until `input` ends. `reply` gets each line that is not blank.
#[inline]
pub fn answer<R: Serialize>(
    mut input: impl BufRead,
    mut output: impl Write,
    mut reply: impl FnMut(&str) -> io::Result<Option<R>>,
) -> io::Result<()> {
    let (mut line, mut encoded) = (String::new(), Vec::new());
    loop {
        line.clear();
        if input.read_line(&mut line)? == 0 {
            return Ok(());
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        if let Some(message) = reply(&line)? {
            encoded.clear();
            serde_json::to_writer(&mut encoded, &message)?;
            encoded.push(b'\n');
            output.write_all(&encoded)?;
            output.flush()?;
        }
    }
}
