use crate::{Score, Value};

/// What is known of a position, in one word. The table keeps 0 and 3 for itself.
///
/// The top three bits are a tag. With the tag of a value, the rest is the remoteness, negated for a win
/// or tie, so that the greater of two scores is the greater word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry(pub u32);

const TAG_SHIFT: u32 = 29;
const VALUES: [Value; 4] = [Value::Lose, Value::Draw, Value::Tie, Value::Win];
const FIRST_VALUE_TAG: u32 = 4;
const WAITING_TAG: u32 = 1;

impl Entry {
    /// The greatest remoteness or number of a waiting position.
    pub const MAX: u32 = (1 << TAG_SHIFT) - 1;
    /// No move has a score yet. Less than every score.
    pub const UNSCORED: Self = Self(1);
    /// The position is on the path of a thread.
    pub const OPEN: Self = Self(2);
    pub const DRAW: Self = Self::new(Value::Draw, 0);

    pub const fn new(value: Value, remoteness: u32) -> Self {
        let rest = if matches!(value, Value::Lose) { remoteness } else { Self::MAX - remoteness };
        Self((FIRST_VALUE_TAG + value as u32) << TAG_SHIFT | rest)
    }

    /// A position that waits on a cycle, under this number.
    pub fn waiting(id: u32) -> Self {
        Self(WAITING_TAG << TAG_SHIFT | id)
    }

    pub fn waiting_id(self) -> Option<u32> {
        (self.0 >> TAG_SHIFT == WAITING_TAG).then_some(self.0 & Self::MAX)
    }

    pub fn value(self) -> Option<Value> {
        VALUES.get((self.0 >> TAG_SHIFT).wrapping_sub(FIRST_VALUE_TAG) as usize).copied()
    }

    pub fn remoteness(self) -> u32 {
        if self.value() == Some(Value::Lose) { self.0 & Self::MAX } else { !self.0 & Self::MAX }
    }

    /// The score of a move that leads to this one. `passes` says whether it gives the turn away.
    #[inline(always)]
    pub fn before(self, passes: bool) -> Option<Self> {
        // Without branches, since the value cannot be guessed.
        let is = |value: Value| self.0 >> TAG_SHIFT == FIRST_VALUE_TAG + value as u32;
        let further = self.0 - 1 + 2 * u32::from(is(Value::Lose));
        // A win and a loss of the same remoteness differ in all bits but the top one.
        let flips = passes & (is(Value::Win) | is(Value::Lose));
        (self.0 >> TAG_SHIFT >= FIRST_VALUE_TAG)
            .then_some(Self(further ^ (u32::from(flips) * (u32::MAX >> 1))))
    }

    pub fn score(self) -> Option<Score> {
        let value = self.value()?;
        Some(Score { value, remoteness: (value != Value::Draw).then(|| self.remoteness()) })
    }
}
