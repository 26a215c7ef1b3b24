//! The frame of a saved solution or a checkpoint: two lines of text, little-endian numbers, and a checksum.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take, Write};
use std::path::Path;

use crate::Error;

const FORMAT: u32 = 1;
const BUFFER_BYTES: usize = 1 << 16;
/// More than a first line has, so that any other file is refused without being read.
const FIRST_LINE_BYTES: u64 = 64;

/// What a file holds.
#[derive(Clone, Copy)]
pub enum Kind {
    Solution,
    Checkpoint,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Solution => "solution",
            Self::Checkpoint => "checkpoint",
        }
    }
}

/// Writes what lies between the two lines and the checksum.
pub type Contents<'a> = &'a dyn Fn(&mut Writer) -> io::Result<()>;

/// Writes a whole file. `subject` is one line that says what was solved.
pub fn write(out: &mut dyn Write, kind: Kind, subject: &str, contents: Contents) -> io::Result<()> {
    let buffer = format!("referee {} {FORMAT}\n{subject}\n", kind.name()).into_bytes();
    let mut writer = Writer { out, buffer, checksum: blake3::Hasher::new() };
    contents(&mut writer)?;
    writer.flush()?;
    writer.out.write_all(writer.checksum.finalize().as_bytes())
}

pub struct Writer<'a> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    checksum: blake3::Hasher,
}

impl Writer<'_> {
    #[inline]
    pub fn word(&mut self, word: u32) -> io::Result<()> {
        self.push(&word.to_le_bytes())
    }

    #[inline]
    pub fn number(&mut self, number: u64) -> io::Result<()> {
        self.push(&number.to_le_bytes())
    }

    /// Writes the length too.
    pub fn bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.number(bytes.len() as u64)?;
        self.push(bytes)
    }

    #[inline(always)]
    fn push(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    #[cold]
    fn flush(&mut self) -> io::Result<()> {
        self.checksum.update(&self.buffer);
        self.out.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

/// The contents of a file whose checksum is right.
pub struct Reader {
    input: Take<BufReader<Box<dyn Read>>>,
    pub subject: String,
}

/// For contents that no solver writes.
pub fn damaged() -> Error {
    Error::File("it is cut short or damaged".into())
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { damaged() } else { Self::File(error.to_string()) }
    }
}

impl Reader {
    /// Reads the whole file once to check it, so that nothing of a damaged one is ever used.
    pub fn new(mut file: impl Read + Seek + 'static, kind: Kind) -> Result<Self, Error> {
        let first_line = check_first_line(&mut file, kind)?;
        let end = file.seek(SeekFrom::End(0))?;
        let length = end.checked_sub(blake3::OUT_LEN as u64).filter(|&length| length > first_line);
        let length = length.ok_or_else(damaged)?;
        file.rewind()?;
        let found = blake3::Hasher::new().update_reader(file.by_ref().take(length))?.finalize();
        let mut expected = [0; blake3::OUT_LEN];
        file.read_exact(&mut expected)?;
        if found != expected {
            return Err(damaged());
        }

        file.seek(SeekFrom::Start(first_line))?;
        let file = BufReader::with_capacity(BUFFER_BYTES, Box::new(file) as Box<dyn Read>);
        let (mut input, mut subject) = (file.take(length - first_line), String::new());
        input.read_line(&mut subject)?;
        subject.pop();
        Ok(Self { input, subject })
    }

    #[inline]
    pub fn word(&mut self) -> Result<u32, Error> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64, Error> {
        self.array().map(u64::from_le_bytes)
    }

    /// A number of items that follow, of which each takes at least a byte.
    pub fn count(&mut self) -> Result<usize, Error> {
        let count = self.number()?;
        usize::try_from(count).ok().filter(|_| count <= self.input.limit()).ok_or_else(damaged)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>, Error> {
        let mut bytes = vec![0; self.count()?];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    pub fn is_at_end(&self) -> bool {
        self.input.limit() == 0
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// Whether a plain file begins as a solution of any format does.
pub fn is_solution(path: &Path) -> bool {
    let expected = format!("referee {} ", Kind::Solution.name());
    let mut start = vec![0; expected.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == expected.as_bytes()
}

/// Gives the line's length.
fn check_first_line(file: impl Read, kind: Kind) -> Result<u64, Error> {
    let mut line = Vec::new();
    BufReader::new(file.take(FIRST_LINE_BYTES)).read_until(b'\n', &mut line)?;
    let (text, start) = (String::from_utf8_lossy(&line), format!("referee {} ", kind.name()));
    match text.strip_prefix(&start).and_then(|format| format.trim_end().parse::<u32>().ok()) {
        Some(FORMAT) => Ok(line.len() as u64),
        Some(other) => Err(Error::File(format!(
            "it has format {other}, and this referee reads only format {FORMAT}; a later release may read it"
        ))),
        None => Err(Error::File(format!("it is not a {} that `referee solve` wrote", kind.name()))),
    }
}
