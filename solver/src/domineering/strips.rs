//! A sure lead from cutting the board into strips.
//!
//! If we promise never to cross certain lines, that can only harm us, and the opponent cannot cross lines that run
//! along their dominoes. So cut the board into strips, each one or two cells deep. Each strip is then a game of its
//! own, whose [thermograph](super::thermograph) is in a table. At any one tax, we are sure of the sum of the
//! opponent's walls: less the tax if we move second, and with one wall exchanged for ours if we move first.
//!
//! Here our dominoes lie across the rows, and the opponent's along them.

use std::collections::HashMap;
use std::sync::OnceLock;

use wide::i16x8;

use super::bits::Bits;
use super::thermograph::{TAX_STEP, Thermograph};

/// A table has four times as many entries with each cell of length.
const LONGEST: usize = 10;
const MOST_ROWS: usize = 16;
/// The taxes that are tried, in steps. Few strips are worth a move at the last one.
const TRIED: [usize; 8] = [0, 8, 16, 24, 28, 32, 36, 44];

/// The walls of a strip, or what we are sure of in several together, at each tax that is tried.
#[derive(Clone, Copy, Default)]
pub struct Walls {
    ours: i16x8,
    theirs: i16x8,
}

impl Walls {
    fn new(thermograph: &Thermograph) -> Self {
        let [mut ours, mut theirs] =
            [thermograph.ours, thermograph.theirs].map(|wall| TRIED.map(|step| wall[step]));
        // Without a tax, the last move decides a level game.
        (ours[0], theirs[0]) = (thermograph.stops[0], thermograph.stops[1] - 1);
        Self { ours: ours.into(), theirs: theirs.into() }
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        Self {
            ours: (self.ours + other.theirs).max(self.theirs + other.ours),
            theirs: self.theirs + other.theirs,
        }
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self { ours: self.ours.max(other.ours), theirs: self.theirs.max(other.theirs) }
    }

    /// Our sure lead with the first move, in [parts of a move](super::thermograph::MOVE). A lead above 0 wins.
    #[inline(always)]
    pub fn moving_first(&self) -> i32 {
        self.ours.reduce_max().into()
    }

    /// The same with the second move, where 0 is enough.
    #[inline(always)]
    pub fn moving_second(&self) -> i32 {
        // Under a tax, a level game is not sure to be won.
        let taxes = i16x8::new(TRIED.map(|step| step as i16 * TAX_STEP + i16::from(step > 0)));
        (self.theirs - taxes).reduce_max().into()
    }
}

/// All strips of one length.
pub struct Strips {
    length: u32,
    /// By the empty cells of a strip, one row after the other: the index of its walls.
    kinds: Vec<u16>,
    walls: Vec<Walls>,
}

impl Strips {
    /// The table, which is made on the first call. `None` if it would be too large.
    pub fn of_length(length: usize) -> Option<&'static Self> {
        static TABLES: [OnceLock<Strips>; LONGEST + 1] = [const { OnceLock::new() }; LONGEST + 1];
        Some(TABLES.get(length)?.get_or_init(|| Self::new(length as u32)))
    }

    fn new(length: u32) -> Self {
        let (mut kinds, mut thermographs) = (Vec::<u16>::with_capacity(1 << (2 * length)), Vec::new());
        let mut known = HashMap::new();
        let reversed = |row: u32| row.reverse_bits() >> (u32::BITS - length);
        // A move leads to a smaller number, so its strip is already known.
        for empty in 0..1u32 << (2 * length) {
            let (upper, lower) = (empty % (1 << length), empty >> length);
            let images =
                [(lower, upper), (reversed(upper), reversed(lower)), (reversed(lower), reversed(upper))];
            if let Some(&kind) =
                images.iter().find_map(|(upper, lower)| kinds.get((upper | lower << length) as usize))
            {
                kinds.push(kind);
                continue;
            }
            let options = |dominoes: u32, step: u32| {
                let after = move |at: u32| (empty & !((1 | 1 << step) << at)) as usize;
                u128::from(dominoes).places().map(after).map(|strip| &thermographs[usize::from(kinds[strip])])
            };
            let along = upper & upper >> 1 | (lower & lower >> 1) << length;
            let thermograph = Thermograph::new(options(upper & lower, length), options(along, 1));
            kinds.push(*known.entry(thermograph).or_insert_with_key(|new| {
                thermographs.push(new.clone());
                u16::try_from(thermographs.len() - 1).expect("few strips differ")
            }));
        }
        Self { length, kinds, walls: thermographs.iter().map(Walls::new).collect() }
    }

    #[inline(always)]
    fn walls(&self, upper: u32, lower: u32) -> &Walls {
        &self.walls[usize::from(self.kinds[(upper | lower << self.length) as usize])]
    }

    /// What the best cuts make sure of.
    #[inline(always)]
    pub fn best_cuts<B: Bits>(&self, mut empty: B, rows: usize) -> Walls {
        let (mut best, mut above) = ([Walls::default(); 2], 0);
        for _ in 0..rows {
            let row = empty.first_row();
            empty = empty >> B::STRIDE;
            (best, above) = ([best[1], self.extend(best, [above, row])], row);
        }
        best[1]
    }

    /// The best cuts up to the second of two `rows`, given the `best` ones before each.
    #[inline(always)]
    fn extend(&self, best: [Walls; 2], rows: [u32; 2]) -> Walls {
        best[0].plus(self.walls(rows[0], rows[1])).or(best[1].plus(self.walls(rows[1], 0)))
    }
}

/// The best cuts around each strip of a board. They show what any move of the opponent leaves us.
pub struct Outlook {
    strips: &'static Strips,
    /// With a blank row before the first and after the last.
    rows: [u32; MOST_ROWS + 2],
    /// For each of those rows, the walls of all but itself and the next.
    rest: [Walls; MOST_ROWS + 2],
}

impl Outlook {
    #[inline(always)]
    pub fn new<B: Bits>(strips: &'static Strips, mut empty: B, count: usize) -> Self {
        let (mut rows, mut rest) = ([0; MOST_ROWS + 2], [Walls::default(); MOST_ROWS + 2]);
        for at in 1..=count {
            (rows[at], empty) = (empty.first_row(), empty >> B::STRIDE);
            rest[at + 1] = strips.extend([rest[at - 1], rest[at]], [rows[at - 1], rows[at]]);
        }
        let mut below = [Walls::default(); 2];
        for at in (2..=count).rev() {
            below = [below[1], strips.extend(below, [rows[at + 1], rows[at]])];
            rest[at - 2] = rest[at - 2].plus(&below[1]);
        }
        Self { strips, rows, rest }
    }

    /// Our sure lead, moving first, after the opponent has covered the cell in this row and column and the next one.
    #[inline(always)]
    pub fn lead_after(&self, row: usize, col: usize) -> i32 {
        let left = self.rows[row + 1] & !(0b11 << col);
        let with_above = self.rest[row].plus(self.strips.walls(self.rows[row], left));
        with_above.or(self.rest[row + 1].plus(self.strips.walls(left, self.rows[row + 2]))).moving_first()
    }
}
