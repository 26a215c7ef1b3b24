//! `--bless`: records anew the games of a replay case that the bot no longer plays as logged.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use referee_rules::Player;

use super::replay::Golden;
use super::{Kind, Suite};
use crate::arena::{Fixture, Table};
use crate::entrant::{Entrant, Spec};
use crate::error::{Context, Error, Result};
use crate::log::{BotEntry, Reader, Record};
use crate::output::note;
use crate::text::{self, count, plain};

impl Suite {
    /// Blesses the case at this place, if it is a replay. A game with a forfeit is never recorded.
    pub fn bless(&mut self, case: usize, bot: &Arc<Entrant>) -> Result<()> {
        let Kind::Replay(golden) = &self.cases[case].kind else { return Ok(()) };
        let (records, changed) = self.record_anew(golden, bot)?;
        if changed == 0 {
            return Ok(());
        }
        replace(&golden.log, &records).context(format_args!("cannot write {}", golden.log.display()))?;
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

    /// All that the log is to hold, and how many of those games are new.
    fn record_anew(&self, golden: &Golden, bot: &Arc<Entrant>) -> Result<(Vec<Record>, u64)> {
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
        let mut records = Vec::new();
        if golden.log.exists() {
            records = Reader::open(&golden.log)?.map(|logged| Ok(logged?.record)).collect::<Result<_>>()?;
        }
        let mut changed = 0;
        if let Some(duel) = golden.first_games.as_ref().filter(|_| golden.games.is_empty()) {
            for game in 0..duel.games {
                records.push(fit_to_keep(play(duel.fixture(bot, game)?)?, duel.side(game))?);
                changed += 1;
            }
        }
        for old in &golden.games {
            if old.compare(&play(old.fixture(bot, None)?)?, &golden.log).is_none() {
                continue;
            }
            let logged = &old.record.bots[old.side.opponent().index()];
            let opponent = golden.opponent.clone().map_or_else(|| self.find_again(logged), Ok)?;
            let new = fit_to_keep(play(old.fixture(bot, Some(&opponent))?)?, old.side)?;
            let is_old =
                |record: &&mut Record| record.id == old.record.id && record.moves == old.record.moves;
            if let Some(record) = records.iter_mut().find(is_old) {
                *record = new;
                changed += 1;
            }
        }
        Ok((records, changed))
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
        let mut found = guesses.iter().flatten().filter_map(|text| prepare(text).ok());
        found.find(|bot| logged.digest.as_ref() == Some(&bot.digest)).ok_or_else(|| {
            Error::input(format!(
                "{}: the logged opponent {} is not to be found; name it with `against` in the replay case",
                self.name, logged.name
            ))
        })
    }
}

/// In one step, so that an interruption leaves the old log whole.
fn replace(log: &Path, records: &[Record]) -> std::io::Result<()> {
    let log = log.canonicalize().or_else(|_| std::path::absolute(log))?;
    let permissions =
        log.metadata().map_or(std::os::unix::fs::PermissionsExt::from_mode(0o666), |old| old.permissions());
    let file = tempfile::Builder::new().permissions(permissions).tempfile_in(log.parent().unwrap_or(&log))?;
    let mut writer = BufWriter::new(file);
    for record in records {
        serde_json::to_writer(&mut writer, record)?;
        writer.write_all(b"\n")?;
    }
    writer.into_inner()?.persist(log).map(drop).map_err(|error| error.error)
}
