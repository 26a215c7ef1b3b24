//! `--bless`: records anew the games of a replay case that the bot no longer plays as logged.

use std::sync::Arc;

use super::replay::ReplayCase;
use super::{CaseKind, Suite};
use crate::arena::Table;
use crate::error::{Error, Result, Unfit};
use crate::log::{BotEntry, Edit, Record};
use crate::output::note;
use crate::plan::Fixture;
use crate::program::{Entrant, Spec};
use crate::text::{self, count, plain};

impl Suite {
    /// Blesses the case at this place, if it is a replay. A game with a forfeit is never recorded.
    pub fn bless(&mut self, place: usize, bot: &Arc<Entrant>) -> Result<()> {
        let CaseKind::Replay(case) = &self.cases[place].kind else { return Ok(()) };
        let changed = self.record_anew(case, bot)?.apply(&case.log)?;
        if changed == 0 {
            return Ok(());
        }
        note!("Recorded {} in {}.", count(changed, "game"), plain(&case.log.to_string_lossy()));
        // Other cases may read the same log.
        for case in &mut self.cases {
            if let CaseKind::Replay(case) = &mut case.kind
                && case.log.exists()
            {
                case.games = case.read_games(&self.builder.host)?.0;
            }
        }
        Ok(())
    }

    /// Plays the games that the log lacks or that differ. The log is not locked meanwhile.
    fn record_anew(&self, case: &ReplayCase, bot: &Arc<Entrant>) -> Result<Edit> {
        let mut table = Table::default();
        let mut play = |fixture: Fixture| table.play(&fixture, &mut |_| Ok(()));
        let fit_to_keep = |mut record: Record, seat: usize| {
            if let Some(forfeit) = record.result.forfeits.first() {
                let (log, loser, why) = (case.log.display(), record.name(forfeit.seat), &forfeit.detail);
                return Err(Error::input(format!("{log} is left as it was, since {loser} forfeits. {why}")));
            }
            record.bots[seat].name = case.name.clone();
            super::run::tell_apart(&mut record, seat);
            Ok(record)
        };
        let mut edit = Edit::default();
        if let Some(case) = case.first_games.as_ref().filter(|_| case.games.is_empty()) {
            for game in 0..case.games {
                edit.add(&fit_to_keep(play(case.fixture(bot, game)?)?, case.seat(game))?)?;
            }
        }
        for old in &case.games {
            if old.compare(&play(old.scripted(bot)?)?, &case.log).is_none() {
                continue;
            }
            let opponent = |seat: usize| {
                case.opponent.clone().map_or_else(|| self.find_again(&old.record.bots[seat]), Ok)
            };
            let new = fit_to_keep(play(old.fixture(bot, opponent)?)?, old.seat)?;
            edit.replace(&old.record, &new)?;
        }
        Ok(edit)
    }

    /// A log's opponent: a built-in, or a file or folder that still has the logged digest.
    fn find_again(&self, logged: &BotEntry) -> Result<Arc<Entrant>> {
        let prepare = |text: &str| {
            let mut spec = Spec::parse(text, &self.base);
            (spec.name, spec.move_ms) = (logged.name.clone(), logged.move_ms);
            Entrant::prepare(&spec, &self.builder).map(Arc::new)
        };
        if let [referee, bot, name] = &logged.command[..]
            && [referee, bot] == ["referee", "bot"]
        {
            return prepare(&format!("@{name}"));
        }
        let guesses = [
            logged.command.last().cloned(),
            Some(logged.name.clone()),
            Some(text::shell_line(&logged.command)),
        ];
        for text in guesses.iter().flatten() {
            if let Ok(bot) = Unfit::apart(prepare(text))?
                && logged.digest.as_ref() == Some(&bot.digest)
            {
                return Ok(bot);
            }
        }
        Err(Error::input(format!(
            "{}: the logged opponent {} cannot be found; name it with `against` in the replay case",
            self.name, logged.name
        )))
    }
}
