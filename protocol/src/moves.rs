use std::fmt;
use std::ops::Deref;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::whole::Whole;

const MAX_PARTS: usize = 4;

/// A short array of integers, such as `[row, col]`. It dereferences to a slice of them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move {
    parts: [i16; MAX_PARTS],
    len: u8,
}

impl Move {
    /// The move made of `parts`. An array longer than any game's moves does not compile.
    #[inline]
    pub fn new<const N: usize>(parts: [i16; N]) -> Self {
        const { assert!(N <= MAX_PARTS) };
        let mut all = [0; MAX_PARTS];
        all[..N].copy_from_slice(&parts);
        Self { parts: all, len: N as u8 }
    }

    /// `None` if it is full.
    #[inline]
    pub(crate) fn push(&mut self, part: i16) -> Option<()> {
        *self.parts.get_mut(usize::from(self.len))? = part;
        self.len += 1;
        Some(())
    }
}

impl Deref for Move {
    type Target = [i16];

    #[inline]
    fn deref(&self) -> &[i16] {
        &self.parts[..usize::from(self.len)]
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = self.iter().map(i16::to_string).collect();
        f.pad(&format!("[{}]", parts.join(",")))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Move {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.deref().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Move {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Parts)
    }
}

struct Parts;

impl<'de> Visitor<'de> for Parts {
    type Value = Move;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a move: an array of up to {MAX_PARTS} integers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Move, A::Error> {
        let mut read = Move::default();
        while let Some(part) = seq.next_element_seed(Whole::<i16>::new("a small whole number"))? {
            read.push(part).ok_or_else(|| A::Error::invalid_length(MAX_PARTS + 1, &self))?;
        }
        Ok(read)
    }
}
