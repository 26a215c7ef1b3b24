//! What can be told of each player from replaying one game.

use referee_rules::Player;

use crate::log::{Mismatch, Record, Replay};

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
    /// By player.
    pub activity: [Activity; 2],
    pub has_chains: bool,
    /// In a game with chains: the most cells by which the winner was behind.
    pub deficit: u32,
}

impl Facts {
    /// Fails for a record that is not what it says.
    pub fn of(record: &Record) -> Result<Self, Mismatch> {
        let mut replay = Replay::new(record)?;
        let (has_chains, winner) = (replay.game.has_chains(), record.result.winning_player());
        let mut activity =
            [Activity { games: 1, plies: record.moves.len() as u64, ..Activity::default() }; 2];
        let mut deficit = 0;
        while let Some(ply) = replay.step()? {
            let own = &mut activity[ply.player.index()];
            if let Some(cpu_us) = ply.cpu_us.filter(|_| !ply.is_opening) {
                let granted_us = record.move_ms(ply.player).map_or(0, |ms| ms.saturating_mul(1000));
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
            own.captured += u64::from(ply.effect.captured);
            own.overflows += u64::from(ply.effect.overflows);
            own.longest_chain = own.longest_chain.max(ply.effect.waves);
            activity[ply.player.opponent().index()].lost += u64::from(ply.effect.captured);
            let cells = ply.after.board.cells();
            let held = [1, -1].map(|sign| cells.iter().filter(|cell| cell.signum() == sign).count() as u32);
            for player in [Player::First, Player::Second] {
                let (own, mine) = (&mut activity[player.index()], held[player.index()]);
                own.held += f64::from(mine) / cells.len() as f64;
                if winner == Some(player) {
                    deficit = held[player.opponent().index()].saturating_sub(mine).max(deficit);
                    own.comebacks |= u64::from(ply.player != player && ply.effect.captured > 0 && mine == 1);
                }
            }
        }
        replay.check_end().map(|()| Self { activity, has_chains, deficit })
    }
}
