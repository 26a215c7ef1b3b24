//! Which entries of a weak solver's table go into a checkpoint. The others are soon found again.

const MOST_ENTRIES: u64 = 1 << 22;

/// The least work that is worth keeping, and how many entries took that much. `works` has the work of each slot, which
/// is zero for a free one.
pub fn select(works: impl Iterator<Item = u8>) -> (u8, u64) {
    let mut entries = [0; 256];
    works.for_each(|work| entries[usize::from(work)] += 1);
    let (mut least, mut kept) = (u8::MAX, 0);
    for work in (1..=u8::MAX).rev() {
        let more = kept + entries[usize::from(work)];
        if more > MOST_ENTRIES {
            break;
        }
        (least, kept) = (work, more);
    }
    (least, kept)
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    #[test]
    fn the_cheapest_entries_go_when_there_are_too_many() {
        assert_eq!(select([0, 1, 9, 0].into_iter()), (1, 2));
        assert_eq!(select(repeat_n(3, MOST_ENTRIES as usize).chain([2, 4, 9])), (4, 2));
    }
}
