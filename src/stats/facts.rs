//! What can be told of each seat from one game.

use crate::error::Result;
use crate::log::{OwnFields, Record, Replayer};

/// What one bot did, in one game or summed over many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    pub games: u64,
    /// The length of those games.
    pub plies: u64,
    /// Its moves whose CPU time is known, and that time.
    pub timed_moves: u64,
    pub cpu_us: u64,
    pub longest_move_us: u64,
    /// The time that it was granted, and used, in games with a clock.
    pub granted_us: u64,
    pub used_us: u64,
    pub captured: u64,
    pub lost: u64,
    pub overflows: u64,
    /// In waves.
    pub longest_chain: u32,
    /// The share of the cells that it held after each ply, summed.
    pub held: f64,
    /// Games won after a capture had left it a single cell.
    pub comebacks: u64,
}

impl Activity {
    pub fn add(&mut self, other: &Self) {
        self.games += other.games;
        self.plies += other.plies;
        self.timed_moves += other.timed_moves;
        self.cpu_us = self.cpu_us.saturating_add(other.cpu_us);
        self.longest_move_us = self.longest_move_us.max(other.longest_move_us);
        self.granted_us = self.granted_us.saturating_add(other.granted_us);
        self.used_us = self.used_us.saturating_add(other.used_us);
        self.captured += other.captured;
        self.lost += other.lost;
        self.overflows += other.overflows;
        self.longest_chain = self.longest_chain.max(other.longest_chain);
        self.held += other.held;
        self.comebacks += other.comebacks;
    }

    fn add_move(&mut self, cpu_us: u64, move_ms: Option<u64>) {
        let granted_us = move_ms.map_or(0, |ms| ms.saturating_mul(1000));
        let used_us = if granted_us > 0 { cpu_us } else { 0 };
        self.add(&Self {
            timed_moves: 1,
            cpu_us,
            longest_move_us: cpu_us,
            granted_us,
            used_us,
            ..Self::default()
        });
    }
}

#[derive(Clone, Debug)]
pub struct Facts {
    /// By seat.
    pub activity: Vec<Activity>,
    pub has_chains: bool,
    /// In a game with chains: the most cells by which the winner was behind.
    pub deficit: u32,
}

/// By each player. Summing bytes lets the compiler count many cells at once.
fn cells_held(cells: &[i8]) -> [u32; 2] {
    let count = |is_held: fn(i8) -> bool| {
        let in_chunk = |chunk: &[i8]| chunk.iter().map(|&cell| u8::from(is_held(cell))).sum::<u8>();
        cells.chunks(128).map(|chunk| u32::from(in_chunk(chunk))).sum()
    };
    [count(i8::is_positive), count(i8::is_negative)]
}

impl Facts {
    /// A built-in game is replayed, and fails if it is not what it says. A user's game needs only its record.
    pub fn of(record: &Record) -> Result<Self> {
        let one_game = Activity { games: 1, plies: record.plies() as u64, ..Activity::default() };
        let activity = vec![one_game; record.bots.len()];
        match &record.own {
            Some(own) => Ok(Self::from_times(record, own, activity)),
            None => Self::from_replay(record, activity),
        }
    }

    fn from_times(record: &Record, own: &OwnFields, mut activity: Vec<Activity>) -> Self {
        for (turn, &cpu_us) in own.turns.iter().zip(record.cpu_us.iter().flatten()) {
            if turn.ply >= record.opening && !turn.is_forced {
                activity[turn.seat].add_move(cpu_us, record.move_ms(turn.seat));
            }
        }
        Self { activity, has_chains: false, deficit: 0 }
    }

    fn from_replay(record: &Record, mut activity: Vec<Activity>) -> Result<Self> {
        let mut replay = Replayer::new(record)?;
        let has_chains = replay.game.has_chains();
        let winner = record.result.winner();
        let mut deficit = 0;
        while let Some(ply) = replay.step()? {
            let (own, effect) = (&mut activity[ply.seat], replay.effect());
            if let Some(cpu_us) = ply.cpu_us.filter(|_| !ply.is_opening) {
                own.add_move(cpu_us, record.move_ms(ply.seat));
            }
            if !has_chains {
                continue;
            }
            own.captured += u64::from(effect.captured);
            own.overflows += u64::from(effect.overflows);
            own.longest_chain = own.longest_chain.max(effect.waves);
            activity[1 - ply.seat].lost += u64::from(effect.captured);
            let cells = replay.position().board.cells();
            let held = cells_held(cells);
            for (own, held) in activity.iter_mut().zip(held) {
                own.held += f64::from(held) / cells.len() as f64;
            }
            if let Some(winner) = winner {
                deficit = held[1 - winner].saturating_sub(held[winner]).max(deficit);
                let is_down_to_one = ply.seat != winner && effect.captured > 0 && held[winner] == 1;
                activity[winner].comebacks |= u64::from(is_down_to_one);
            }
        }
        replay.check_end().map(|()| Self { activity, has_chains, deficit })
    }
}
