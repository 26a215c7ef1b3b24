//! `--bless`: records anew the games of a replay case that the bot no longer plays as logged.

use std::sync::Arc;

use referee_rules::Player;

use super::replay::Golden;
use super::{Kind, Suite};
use crate::arena::{Fixture, Table};
use crate::entrant::{Entrant, Spec};
use crate::error::{Error, Result, Unfit};
use crate::log::{BotEntry, Edit, Record};
use crate::output::note;
use crate::text::{self, count, plain};

impl Suite {
    /// Blesses the case at this place, if it is a replay. A game with a forfeit is never recorded.
    pub fn bless(&mut self, case: usize, bot: &Arc<Entrant>) -> Result<()> {
        let Kind::Replay(golden) = &self.cases[case].kind else { return Ok(()) };
        let changed = self.record_anew(golden, bot)?.apply(&golden.log)?;
        if changed == 0 {
            return Ok(());
        }
        note!("Recorded {} in {}.", count(changed, "game"), plain(&golden.log.to_string_lossy()));
        // Other cases may read the same log.
        for case in &mut self.cases {
            if let Kind::Replay(golden) = &mut case.kind
                && golden.log.exists()
            {
                golden.games = golden.read_games(&self.workshop.host)?.0;
            }
        }
        Ok(())
    }

    /// Plays the games that the log lacks or that differ. The log is not locked meanwhile.
    fn record_anew(&self, golden: &Golden, bot: &Arc<Entrant>) -> Result<Edit> {
        let mut table = Table::default();
        let mut play = |fixture: Fixture| table.play(&fixture, &mut |_| Ok(()));
        let fit_to_keep = |mut record: Record, side: Player| {
            if let Some(loser) = record.result.forfeiter() {
                let (log, loser, why) = (golden.log.display(), record.name(loser), &record.result.detail);
                return Err(Error::input(format!("{log} is left as it was, since {loser} forfeits. {why}")));
            }
            record.bots[side.index()].name = golden.name.clone();
            super::run::tell_apart(&mut record, side);
            Ok(record)
        };
        let mut edit = Edit::default();
        if let Some(duel) = golden.first_games.as_ref().filter(|_| golden.games.is_empty()) {
            for game in 0..duel.games {
                edit.add(&fit_to_keep(play(duel.fixture(bot, game)?)?, duel.side(game))?)?;
            }
        }
        for old in &golden.games {
            if old.compare(&play(old.fixture(bot, None)?)?, &golden.log).is_none() {
                continue;
            }
            let logged = &old.record.bots[old.side.opponent().index()];
            let opponent = golden.opponent.clone().map_or_else(|| self.find_again(logged), Ok)?;
            let new = fit_to_keep(play(old.fixture(bot, Some(&opponent))?)?, old.side)?;
            edit.replace(&old.record, &new)?;
        }
        Ok(edit)
    }

    /// A log's opponent: a built-in, or a file or folder that still has the logged digest.
    fn find_again(&self, logged: &BotEntry) -> Result<Arc<Entrant>> {
        let prepare = |text: &str| {
            let mut spec = Spec::parse(text, &self.base);
            (spec.name, spec.move_ms) = (logged.name.clone(), logged.move_ms);
            Entrant::prepare(&spec, &self.workshop).map(Arc::new)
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
            "{}: the logged opponent {} is not to be found; name it with `against` in the replay case",
            self.name, logged.name
        )))
    }
}
