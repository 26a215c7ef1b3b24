//! What can be told of each player from replaying one game.

use crate::log::{Mismatch, Record, Replayer};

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
}

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// By seat.
    pub activity: [Activity; 2],
    pub has_chains: bool,
    /// In a game with chains: the most cells by which the winner was behind.
    pub deficit: u32,
}

impl Facts {
    /// Fails for a record that is not what it says.
    pub fn of(record: &Record) -> Result<Self, Mismatch> {
        let mut replay = Replayer::new(record)?;
        let has_chains = replay.game.has_chains();
        let mut activity =
            [Activity { games: 1, plies: record.moves.len() as u64, ..Activity::default() }; 2];
        let winner = record.result.winner();
        let mut deficit = 0;
        while let Some(ply) = replay.step()? {
            let own = &mut activity[ply.seat];
            if let Some(cpu_us) = ply.cpu_us.filter(|_| !ply.is_opening) {
                let granted_us = record.move_ms(ply.seat).map_or(0, |ms| ms.saturating_mul(1000));
                let used_us = if granted_us > 0 { cpu_us } else { 0 };
                own.add(&Activity {
                    timed_moves: 1,
                    cpu_us,
                    longest_move_us: cpu_us,
                    granted_us,
                    used_us,
                    ..Activity::default()
                });
            }
            if !has_chains {
                continue;
            }
            own.captured += u64::from(replay.effect.captured);
            own.overflows += u64::from(replay.effect.overflows);
            own.longest_chain = own.longest_chain.max(replay.effect.waves);
            activity[1 - ply.seat].lost += u64::from(replay.effect.captured);
            let cells = replay.position.board.cells();
            let held = [1, -1].map(|sign| cells.iter().filter(|cell| cell.signum() == sign).count() as u32);
            for (own, held) in activity.iter_mut().zip(held) {
                own.held += f64::from(held) / cells.len() as f64;
            }
            if let Some(winner) = winner {
                deficit = held[1 - winner].saturating_sub(held[winner]).max(deficit);
                let is_down_to_one = ply.seat != winner && replay.effect.captured > 0 && held[winner] == 1;
                activity[winner].comebacks |= u64::from(is_down_to_one);
            }
        }
        replay.check_end().map(|()| Self { activity, has_chains, deficit })
    }
}
