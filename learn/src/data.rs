//! The data file: a line an example, with the position's planes and then the move's, each row by row.

use std::io::BufRead;

use referee_rules::{Size, cell_move};

use crate::{Encoding, Example};

/// Four times the longest line that `numpy.savetxt` writes for the largest board.
const MAX_LINE: usize = 1 << 20;

/// Adds the line of an example to `text`.
pub fn write_example(text: &mut Vec<u8>, encoding: Encoding, example: &Example) {
    text.extend(values(encoding, example).into_iter().flat_map(|one| [b'0' + u8::from(one), b',']));
    text.pop();
    text.push(b'\n');
}

fn values(encoding: Encoding, example: &Example) -> Vec<bool> {
    let cells = example.position.board.cells().len();
    let mut values = vec![false; (encoding.planes() + 1) * cells];
    encoding.encode(&example.position, |plane, cell| values[plane * cells + cell] = true);
    values[encoding.planes() * cells + example.target()] = true;
    values
}

/// All examples of a file, which are at least one. Without a `size`, the first of them decides it.
pub fn read_examples(
    text: impl BufRead,
    encoding: Encoding,
    size: Option<Size>,
) -> Result<Vec<Example>, String> {
    let mut reader = Reader { encoding, size, header: String::new(), examples: Vec::new() };
    let (mut line, mut number, mut previous) = (Vec::new(), 1, 0);
    for byte in text.bytes().chain([Ok(b'\n')]) {
        let byte = byte.map_err(|error| error.to_string())?;
        match byte {
            b'\n' if previous == b'\r' => {}
            b'\n' | b'\r' => {
                reader
                    .take(&String::from_utf8_lossy(&line))
                    .map_err(|why| format!("line {number}: {why}"))?;
                line.clear();
                number += 1;
            }
            _ if line.len() == MAX_LINE => return Err(format!("line {number} is longer than 1 MiB")),
            _ => line.push(byte),
        }
        previous = byte;
    }
    if reader.examples.is_empty() {
        return Err("it has no examples; an example is a line of 0s and 1s".into());
    }
    Ok(reader.examples)
}

struct Reader {
    encoding: Encoding,
    size: Option<Size>,
    /// The last line above the examples. Files joined with `cat` repeat it.
    header: String,
    examples: Vec<Example>,
}

impl Reader {
    fn take(&mut self, line: &str) -> Result<(), String> {
        let line = line.trim_start_matches('\u{feff}').trim();
        let fields = fields(line);
        if fields.is_empty() || line == self.header {
            return Ok(());
        }
        let values: Vec<bool> = fields.iter().filter_map(|field| bit(field)).collect();
        // A header may number its columns from 0, and a first example with a typing error is no header.
        let is_prose = values.len() * 2 < fields.len();
        // A comment, as NumPy has it. But an example may begin with a spreadsheet's `#N/A`.
        if line.strip_prefix('#').is_some_and(|rest| is_prose || !rest.starts_with(char::is_alphabetic)) {
            return Ok(());
        }
        if self.examples.is_empty() && is_prose {
            self.header = line.into();
            return Ok(());
        }
        if values.len() < fields.len() {
            let column = fields.iter().take_while(|field| bit(field).is_some()).count();
            let shown: String = fields[column].chars().take(24).collect();
            return Err(format!("value {} is {shown:?}, but every value is 0 or 1", column + 1));
        }
        let size = match self.size {
            Some(size) => size,
            None => *self.size.insert(size_of_line(self.encoding, values.len())?),
        };
        self.examples.push(example(self.encoding, size, &values)?);
        Ok(())
    }
}

/// The fields of a line, without the empty ones that a spreadsheet leaves at its end.
fn fields(line: &str) -> Vec<&str> {
    let mut fields: Vec<&str> = match [';', '\t', '|', ','].into_iter().find(|&mark| line.contains(mark)) {
        Some(mark) => line.split(mark).map(|field| field.trim().trim_matches('"')).collect(),
        None => line.split_whitespace().collect(),
    };
    while fields.pop_if(|field| field.is_empty()).is_some() {}
    fields
}

fn bit(field: &str) -> Option<bool> {
    match field {
        "0" => Some(false),
        "1" => Some(true),
        _ => match field.replace(',', ".").parse::<f64>() {
            Ok(0.0) => Some(false),
            Ok(1.0) => Some(true),
            _ => None,
        },
    }
}

/// The game's usual board if it fits a line of `length` values, or else a square one.
fn size_of_line(encoding: Encoding, length: usize) -> Result<Size, String> {
    let (planes, game) = (encoding.planes() + 1, encoding.game().name());
    let side = (length / planes).isqrt();
    let fits = |size: &Size| size.rows * size.cols * planes == length;
    [encoding.default_size(), Size::new(side, side)].into_iter().find(fits).ok_or_else(|| {
        let advice = if length.is_multiple_of(planes) {
            "give --size ROWSxCOLS, or --game if the file is of another game"
        } else {
            "is the line cut short, or does it have a column of row numbers?"
        };
        format!("its {length} values are not the {planes} planes of {game} on a square board: {advice}")
    })
}

fn example(encoding: Encoding, size: Size, line: &[bool]) -> Result<Example, String> {
    let game = encoding.game();
    game.checked_start(size)?;
    let (cells, name) = (size.rows * size.cols, game.name());
    let length = (encoding.planes() + 1) * cells;
    if line.len() != length {
        return Err(format!("it has {} values, but a line of {name} on {size} has {length}", line.len()));
    }
    let doubt = || format!("(read as {name} on {size}; if it is not, give --game or --size)");
    let (planes, move_plane) = line.split_at(length - cells);
    let marked: Vec<usize> = (0..cells).filter(|&cell| move_plane[cell]).collect();
    let [cell] = marked[..] else {
        return Err(format!("the move's plane marks {} cells instead of one {}", marked.len(), doubt()));
    };
    let chosen = cell_move(cell / size.cols, cell % size.cols);
    let example = Example { position: encoding.decode(size, planes), chosen };
    if let Some(at) = values(encoding, &example).iter().zip(line).position(|(due, found)| due != found) {
        let cell = cell_move(at % cells / size.cols, at % size.cols);
        return Err(format!("the planes disagree at cell {cell}, value {} {}", at + 1, doubt()));
    }
    if !game.legal(&example.position).contains(&chosen) {
        let why = game.why_illegal(&example.position, chosen);
        return Err(format!("the move {chosen} is illegal: {why} {}", doubt()));
    }
    Ok(example)
}
