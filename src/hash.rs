//! The hash behind seeds, ids and digests. Logs depend on its results, so it never changes.

/// BLAKE3 of a purpose and a list of fields, each behind its length as eight little-endian bytes.
#[derive(Clone)]
pub struct Hash(blake3::Hasher);

impl Hash {
    pub fn new(purpose: &str) -> Self {
        Self(blake3::Hasher::new()).field(purpose)
    }

    pub fn field(mut self, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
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
        let hash = self.0.finalize();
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
