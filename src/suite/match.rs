//! `[[match]]`: games against an opponent, for a least score.
//!
//! Each game is one that `play` gives from the pair's seed. Its numbers do not depend on the bot's name,
//! so a whole class gets the same games, and each student gets them at home too.

use std::sync::Arc;

use super::keys::Keys;
use super::load::{Opponent, Shared};
use super::{CaseResult, last_scene};
use crate::error::Result;
use crate::hash::Hash;
use crate::log::Record;
use crate::plan::Fixture;
use crate::program::Entrant;
use crate::settings::{Settings, Setup};
use crate::stats::Score;
use crate::text::count;

/// Their records are held until the case is judged.
const MAX_GAMES: usize = 100_000;

pub struct MatchCase {
    pub setup: Arc<Setup>,
    settings: Settings,
    opponent: Opponent,
    pub games: usize,
    /// The bot's seat in every game. Without it, the games come in pairs.
    only_seat: Option<usize>,
    min_score: f64,
}

impl MatchCase {
    pub fn read(keys: &Keys, settings: Settings, shared: &mut Shared) -> Result<Self> {
        let games = keys.count("games")?.unwrap_or(100);
        if !(1..=MAX_GAMES).contains(&games) {
            return Err(keys.wrong("games", format!("`games` is from 1 to {MAX_GAMES}")));
        }
        let share = |word: &str| {
            let share = word.parse().ok().filter(|share| (0.0..=1.0).contains(share));
            share.ok_or("it is a share of the points from 0 to 1, such as 0.8")
        };
        let (min_score, only_seat) =
            (keys.flag("min-score", share)?.unwrap_or(0.0), keys.player()?.map(|player| player.index()));
        Ok(Self { games, only_seat, min_score, ..Self::pair(keys, settings, shared)? })
    }

    /// One pair of games against the case's `against`.
    pub fn pair(keys: &Keys, settings: Settings, shared: &mut Shared) -> Result<Self> {
        let key = if settings.position.is_some() { "position" } else { "size" };
        let start = keys.blame(key, settings.start())?;
        let setup = settings.paired()?.setup_from(shared.builder.host.clone(), settings.game()?, start);
        let setup = Arc::new(keys.blame("max-plies", setup)?);
        let opponent = shared.opponent(keys)?;
        let opponent = opponent
            .ok_or_else(|| keys.wrong("", r#"this case needs an opponent, such as against = "@sister""#))?;
        Ok(Self { setup, settings, opponent, games: 2, only_seat: None, min_score: 0.0 })
    }

    pub fn seat(&self, game: usize) -> usize {
        self.only_seat.unwrap_or(game % 2)
    }

    fn seed(&self, game: usize) -> u64 {
        let seed = self.settings.seed.unwrap_or(0);
        match if self.only_seat.is_some() { game } else { game / 2 } {
            0 => seed,
            round => Hash::new("suite").number(seed).number(round as u64).seed(),
        }
    }

    pub fn fixture(&self, bot: &Arc<Entrant>, game: usize) -> Result<Fixture> {
        Fixture::facing(&self.setup, bot, self.seat(game), &self.opponent.entrant, self.seed(game))
    }

    pub fn judge(&self, games: &[Record]) -> CaseResult {
        let finish = |game: usize| games[game].result.finish(self.seat(game));
        let mut total = Score::default();
        (0..games.len()).for_each(|game| total.add(finish(game)));
        let Score { wins, draws, losses } = total;
        let score = total.points() / games.len() as f64;
        let (forfeited, gifts): (Vec<_>, Vec<_>) = (0..games.len())
            .filter(|&at| games[at].result.forfeiter().is_some())
            .partition(|&at| games[at].result.forfeiter() == Some(self.seat(at)));
        let allowed = self.settings.max_forfeits.unwrap_or(0);

        let mut summary = match games {
            [game] => {
                format!(
                    "{} after {}",
                    ["lost", "drew", "won"][finish(0) as usize],
                    count(game.moves.len() as u64, "ply")
                )
            }
            // Rounded down, so that a score that falls short never reads as enough.
            _ => format!(
                "scored {} (+{wins} ={draws} -{losses})",
                (500 * (2 * wins + draws) / total.games()) as f64 / 1e3
            ),
        };
        if score < self.min_score && games.len() == 1 {
            summary += if self.min_score > 0.5 { ", expected a win" } else { ", expected at least a draw" };
        } else if score < self.min_score {
            summary += &format!(", expected a score of at least {}", self.min_score);
        }
        if let Some(&first) = forfeited.first() {
            let forfeits = count(forfeited.len() as u64, "forfeit");
            summary += &format!(
                "; {forfeits} of {allowed} allowed, the first its own ({})",
                games[first].result.reason
            );
        }
        if let Some(&first) = gifts.first() {
            let gifts = count(gifts.len() as u64, "game");
            summary += &format!("; the opponent forfeited {gifts} ({})", games[first].result.reason);
        }
        let shown = match forfeited.first() {
            Some(&first) if forfeited.len() > allowed => first,
            _ if score >= self.min_score => return CaseResult::new(true, summary),
            _ => (0..games.len()).min_by_key(|&game| finish(game)).unwrap_or(0),
        };
        let opening_plies = Some(self.setup.opening_plies).filter(|&plies| plies > 0);
        let seed = Some(self.seed(shown));
        let watched =
            Settings { seed, opening_plies, max_forfeits: None, fresh: false, ..self.settings.clone() };
        CaseResult {
            story: format!("The end of game {}:\n{}", shown + 1, last_scene(&self.setup, &games[shown])),
            watch: Some((self.seat(shown), self.opponent.argument.clone(), super::flags(&watched))),
            ..CaseResult::new(false, summary)
        }
    }
}
