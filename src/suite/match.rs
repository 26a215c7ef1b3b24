//! `[[match]]`: games against an opponent, for a least score.
//!
//! Each game is one that `play` gives from the set's seed. Its numbers do not depend on the bot's name,
//! so a whole class gets the same games, and each student gets them at home too.

use std::sync::Arc;

use super::keys::Keys;
use super::load::{Opponent, Shared};
use super::points::PartialCredit;
use super::{CaseResult, last_scene};
use crate::error::Result;
use crate::game::{Finish, Forfeit, RankBy};
use crate::hash::Hash;
use crate::log::Record;
use crate::plan::Fixture;
use crate::program::Entrant;
use crate::settings::{Settings, Setup};
use crate::stats::Score;
use crate::text::{count, figure};
use crate::units::SEED_LIMIT;

/// Their records are held until the case is judged.
const MAX_GAMES: usize = 100_000;

pub struct MatchCase {
    pub setup: Arc<Setup>,
    settings: Settings,
    /// Its copies take all other seats. A game of one seat needs none.
    opponent: Option<Opponent>,
    pub games: usize,
    /// The bot's seat in every game. Without it, the games come in sets.
    only_seat: Option<usize>,
    /// The least share of the points, and the least mean of the scores that the game gives.
    min_score: f64,
    min_mean_score: Option<f64>,
    /// By the mean score if there is a least one, and otherwise by the share.
    pub partial: Option<PartialCredit>,
}

impl MatchCase {
    pub fn read(keys: &Keys, settings: Settings, shared: &mut Shared) -> Result<Self> {
        let games = keys.count("games")?.unwrap_or(100);
        if !(1..=MAX_GAMES).contains(&games) {
            return Err(keys.wrong("games", format!("`games` is from 1 to {MAX_GAMES}")));
        }
        let share = |word: &str| {
            let share = word.parse().ok().filter(|share| (0.0..=1.0).contains(share));
            share.ok_or("it must be a share of the points from 0 to 1, such as 0.8")
        };
        let number = |word: &str| {
            word.parse().ok().filter(|score: &f64| score.is_finite()).ok_or("it must be a number")
        };
        let (min_score, min_mean_score) =
            (keys.flag("min-score", share)?, keys.flag("min-mean-score", number)?);
        let only_seat = keys.count("seat")?.or(keys.player()?.map(|player| player.index()));
        let case = Self::one_set(keys, settings, shared)?;
        let (seats, name) = (case.setup.seats(), case.setup.game.name());
        if only_seat.is_some_and(|seat| seat >= seats) {
            return Err(keys.wrong("seat", format!("the seats of {name} are 0 to {}", seats - 1)));
        } else if min_mean_score.is_some() && case.setup.ranking().by != RankBy::Score {
            return Err(keys.wrong("min-mean-score", format!("{name} is ranked by place; write `min-score`")));
        } else if min_score.is_some() && seats == 1 {
            return Err(
                keys.wrong("min-score", format!("{name} has no opponent to beat; write `min-mean-score`"))
            );
        }
        let partial = match (keys.flag("partial-from", number)?, min_score, min_mean_score) {
            (None, ..) => None,
            (Some(nothing_at), Some(all_at), None) if (0.0..all_at).contains(&nothing_at) => {
                Some(PartialCredit { nothing_at, all_at })
            }
            (Some(nothing_at), None, Some(all_at)) if nothing_at < all_at => {
                Some(PartialCredit { nothing_at, all_at })
            }
            _ => {
                let why = "`partial-from` is the score at which partial credit begins. It needs either `min-score` or \
                           `min-mean-score`, and must be a lower score than that";
                return Err(keys.wrong("partial-from", why));
            }
        };
        Ok(Self { games, only_seat, min_score: min_score.unwrap_or(0.0), min_mean_score, partial, ..case })
    }

    /// A game for each seat against the case's `against`.
    pub fn one_set(keys: &Keys, settings: Settings, shared: &mut Shared) -> Result<Self> {
        let key = if settings.position.is_some() { "position" } else { "size" };
        let start = keys.blame(key, settings.start())?;
        let setup = settings.paired()?.setup_from(shared.builder.host.clone(), settings.game()?, start);
        let setup =
            Arc::new(keys.blame(if settings.openings.is_some() { "openings" } else { "max-plies" }, setup)?);
        let opponent = shared.opponent(keys)?;
        if opponent.is_none() && setup.seats() > 1 {
            let example = if setup.own().is_some() { "@random" } else { "@sister" };
            return Err(
                keys.wrong("", format!(r#"this case needs an opponent, such as against = "{example}""#))
            );
        }
        let games = setup.seats();
        Ok(Self {
            setup,
            settings,
            opponent,
            games,
            only_seat: None,
            min_score: 0.0,
            min_mean_score: None,
            partial: None,
        })
    }

    pub fn seat(&self, game: usize) -> usize {
        self.only_seat.unwrap_or(game % self.setup.seats())
    }

    fn seed(&self, game: usize) -> u64 {
        let seed = self.settings.seed.unwrap_or(0);
        match if self.only_seat.is_some() { game } else { game / self.setup.seats() } {
            0 => seed,
            // Seeds that follow each other go through a book in its order.
            round if self.setup.book.is_some() => (seed + round as u64) % SEED_LIMIT,
            round => Hash::new("suite").number(seed).number(round as u64).seed(),
        }
    }

    pub fn fixture(&self, bot: &Arc<Entrant>, game: usize) -> Result<Fixture> {
        let opponent = self.opponent.as_ref().map_or(bot, |opponent| &opponent.entrant);
        Fixture::facing(&self.setup, bot, self.seat(game), opponent, self.seed(game))
    }

    /// The result by the scores alone, whatever the forfeits.
    fn scoring(&self, games: &[Record]) -> CaseResult {
        let results = || games.iter().enumerate().map(|(game, record)| (&record.result, self.seat(game)));
        let mut total = Score::default();
        results().for_each(|(result, seat)| total.add(result.finish(seat)));
        let Score { wins, draws, losses } = total;
        let half_points: usize = results().map(|(result, seat)| result.half_points(seat)).sum();
        let most = 2 * games.len() * (self.setup.seats() - 1);
        let score = (most > 0).then(|| half_points as f64 / most as f64);
        let has_points = score.is_none_or(|score| score >= self.min_score);
        let mut parts = Vec::new();
        if let ([game], 2) = (games, self.setup.seats()) {
            let done = ["lost", "drew", "won"][game.result.finish(self.seat(0)) as usize];
            parts.push(format!("{done} after {}", count(game.plies() as u64, "ply")));
            let expected = if self.min_score > 0.5 { "expected a win" } else { "expected at least a draw" };
            parts.extend((!has_points).then(|| expected.into()));
        } else if let Some(thousandths) = (1000 * half_points).checked_div(most) {
            // Rounded down, so that a score that falls short never reads as enough.
            parts.push(format!("scored {} (+{wins} ={draws} -{losses})", thousandths as f64 / 1e3));
            parts.extend((!has_points).then(|| format!("expected a score of at least {}", self.min_score)));
        }
        let scores = results().filter_map(|(result, seat)| Some(result.scores.as_ref()?[seat]));
        let mean = scores.sum::<f64>() / games.len() as f64;
        let missed_mean = self.min_mean_score.filter(|&least| mean < least);
        if self.setup.ranking().by == RankBy::Score {
            parts.push(format!("had a mean score of {}", figure(mean)));
            parts.extend(missed_mean.map(|least| format!("expected at least {least}")));
        }
        let credited = if self.min_mean_score.is_some() { Some(mean) } else { score };
        CaseResult {
            score,
            mean_score: (self.setup.ranking().by == RankBy::Score).then_some(mean),
            partial_credit: self
                .partial
                .as_ref()
                .zip(credited)
                .map_or(0.0, |(partial, score)| partial.share(score)),
            ..CaseResult::new(has_points && missed_mean.is_none(), parts.join(", "))
        }
    }

    /// The bot's forfeits, and then the games in which it fell short of a score that it missed, the worst first.
    fn failed_games(&self, games: &[Record], scored: &CaseResult) -> Vec<usize> {
        let lacks_share = scored.score.is_some_and(|score| score < self.min_score);
        let missed_mean = self.min_mean_score.filter(|&least| scored.mean_score < Some(least));
        let score =
            |game: usize| games[game].result.scores.as_ref().map_or(0.0, |scores| scores[self.seat(game)]);
        let half_points = |game: usize| games[game].result.half_points(self.seat(game));
        let (mut failed, mut others): (Vec<_>, Vec<_>) =
            (0..games.len()).partition(|&game| games[game].result.has_forfeited(self.seat(game)));
        others.retain(|&game| {
            let has_won = games[game].result.finish(self.seat(game)) == Finish::Win;
            (lacks_share && !has_won) || missed_mean.is_some_and(|least| score(game) < least)
        });
        others.sort_by(|&one, &other| {
            half_points(one).cmp(&half_points(other)).then(score(one).total_cmp(&score(other)))
        });
        failed.append(&mut others);
        failed
    }

    pub fn judge(&self, games: &[Record]) -> CaseResult {
        let forfeits = |is_own: bool| -> Vec<(usize, &Forfeit)> {
            let first_in = |game: usize| {
                games[game].result.forfeits.iter().find(|forfeit| (forfeit.seat == self.seat(game)) == is_own)
            };
            (0..games.len()).filter_map(|game| Some((game, first_in(game)?))).collect()
        };
        let (forfeited, gifts, allowed) =
            (forfeits(true), forfeits(false), self.settings.max_forfeits.unwrap_or(0));
        let mut result = self.scoring(games);
        if let Some((_, first)) = forfeited.first() {
            let forfeits = count(forfeited.len() as u64, "game");
            let limit = match allowed {
                0 => "no forfeit is allowed".into(),
                _ => format!("the limit is {}", count(allowed as u64, "forfeit")),
            };
            result.summary +=
                &format!("; it forfeited {forfeits} (first reason: {}), and {limit}", first.reason);
        }
        if let Some((_, first)) = gifts.first() {
            result.summary +=
                &format!("; the opponent forfeited {} ({})", count(gifts.len() as u64, "game"), first.reason);
        }
        let sets = games.len() / self.setup.seats();
        if let Some(book) = self.setup.book.as_ref().filter(|book| book.count() < sets) {
            result.summary += &format!("; its book has only {}", count(book.count() as u64, "opening"));
        }
        let shown = match forfeited.first() {
            Some(&(first, _)) if forfeited.len() > allowed => first,
            _ if result.passed => return result,
            _ => (0..games.len())
                .min_by_key(|&game| games[game].result.half_points(self.seat(game)))
                .unwrap_or(0),
        };
        let opponent = self.opponent.as_ref().map(|opponent| opponent.argument.clone());
        let opponents = vec![opponent.unwrap_or_default(); self.setup.seats() - 1];
        let opening_plies = Some(self.setup.opening_plies).filter(|&plies| plies > 0);
        let seed = Some(self.seed(shown));
        let watched =
            Settings { seed, opening_plies, max_forfeits: None, fresh: false, ..self.settings.clone() };
        CaseResult {
            story: format!("The end of game {}:\n{}", shown + 1, last_scene(&self.setup, &games[shown])),
            watch: Some((self.seat(shown), opponents, super::flags(&watched))),
            failed_games: self.failed_games(games, &result),
            partial_credit: if forfeited.len() > allowed { 0.0 } else { result.partial_credit },
            passed: false,
            ..result
        }
    }
}
