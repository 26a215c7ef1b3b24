//! The hash behind seeds, ids and digests. Logs depend on its results, so it never changes.

use smallvec::SmallVec;

/// BLAKE3 of a purpose and a list of fields, each behind its length as eight little-endian bytes.
///
/// It keeps the bytes, since most are few, and a `blake3::Hasher` would be 2 kB to move at each call.
#[derive(Clone, Debug)]
pub struct Hash(SmallVec<[u8; 128]>);

impl Hash {
    pub fn new(purpose: &str) -> Self {
        Self(SmallVec::new()).field(purpose)
    }

    pub fn field(mut self, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        self.0.extend_from_slice(&(bytes.len() as u64).to_le_bytes());
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn fields<B: AsRef<[u8]>>(self, all: impl IntoIterator<Item = B>) -> Self {
        all.into_iter().fold(self, Self::field)
    }

    pub fn number(self, number: u64) -> Self {
        self.field(number.to_le_bytes())
    }

    /// The first 128 bits.
    pub fn wide(&self) -> u128 {
        let hash = blake3::hash(&self.0);
        u128::from_be_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
    }

    /// The first 128 bits, as hexadecimal digits.
    pub fn hex(&self) -> String {
        format!("{:032x}", self.wide())
    }

    /// The first 53 bits, which every JSON reader keeps exactly.
    pub fn seed(&self) -> u64 {
        (self.wide() >> 75) as u64
    }
}
