//! Makes a data set from a teacher's games against itself, or from logs.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};

use referee_learn::{Encoding, Example, write_example};
use referee_rules::Size;

use super::encoding_of;
use super::teacher::Teacher;
use crate::destination::{self, is_same_file};
use crate::error::{Context, Error, Result};
use crate::file::Replacement;
use crate::interrupt;
use crate::log::{BotEntry, Logged, Reader, Record, Replayer, Seen};
use crate::output::note;
use crate::plan::draw_seed;
use crate::settings::Settings;
use crate::text::{count, plain};

/// A game's name and a board.
type Variant = (&'static str, Size);

pub fn from_self_play<'a>(
    out: &'a Path,
    teacher: &str,
    games: u64,
    settings: &Settings,
    quiet: bool,
) -> Result<DataSet<'a>> {
    interrupt::catch()?;
    let encoding = encoding_of(settings.game.as_deref())?;
    let size = settings.size.or(settings.position.is_none().then(|| encoding.default_size()));
    let settings = Settings { game: Some(encoding.game().name().into()), size, ..settings.clone() };
    let seed = settings.seed.map_or_else(draw_seed, Ok)?;
    let teacher = Teacher::prepare(teacher, &settings, seed, quiet)?;
    if teacher.bot.own_files.iter().any(|file| is_same_file(file, out)) {
        return Err(Error::input(format!(
            "{} is one of the teacher's files; name another file",
            out.display()
        )));
    }
    if !quiet {
        note!("Seed {seed}.");
    }
    let mut data = DataSet { seed: Some(seed), ..DataSet::new(out, encoding, teacher.size()) };
    let played = teacher.play_alone(games, |record| data.add(&record));
    data.finish(played).map(|()| data)
}

pub fn from_logs<'a>(out: &'a Path, logs: &[PathBuf], settings: &Settings) -> Result<DataSet<'a>> {
    if logs.iter().any(|log| is_same_file(log, out)) {
        return Err(Error::input(format!("{} is an input file; name another file", out.display())));
    }
    let preferred = encoding_of(settings.game.as_deref())?;
    let (mut variants, mut seen, mut total) = (BTreeMap::<Variant, Vec<Record>>::new(), Seen::default(), 0);
    for log in logs {
        for logged in Reader::open(log)? {
            let Logged { line, record } = logged?;
            if !seen.is_new(&record) {
                continue;
            }
            total += 1;
            let size = record.size();
            let Ok(encoding) = Encoding::of(&record.game) else { continue };
            if (settings.game.is_none() || encoding == preferred)
                && settings.size.is_none_or(|given| given == size)
            {
                Replayer::verify(&record).map_err(|error| error.in_log(log, line))?;
                let Record { game, rows, cols, position, opening, moves, .. } = record;
                let bots = vec![BotEntry::default(); 2];
                let bare = Record { game, rows, cols, bots, position, opening, moves, ..Record::default() };
                variants.entry((encoding.game().name(), size)).or_default().push(bare);
            }
        }
    }
    let usual = (preferred.game().name(), settings.size.unwrap_or(preferred.default_size()));
    let chosen @ (game, size) = choose(variants.keys().copied().collect(), usual)?;
    let mut data = DataSet::new(out, encoding_of(Some(game))?, size);
    interrupt::catch()?;
    let added =
        variants[&chosen].iter().try_for_each(|record| interrupt::check().and_then(|()| data.add(record)));
    data.finish(added)?;
    if data.games < total {
        note!("Left out {} of another game or size.", count(total - data.games, "game"));
    }
    Ok(data)
}

/// The one variant that the logs hold, or of several the `usual` one.
fn choose(found: Vec<Variant>, usual: Variant) -> Result<Variant> {
    match found[..] {
        [] => Err(Error::input(
            "the logs have no game of domineering or chain-reaction that fits --game and --size",
        )),
        [only] => Ok(only),
        _ if found.contains(&usual) => Ok(usual),
        _ => {
            let variants: Vec<_> = found.iter().map(|(game, size)| format!("{game} {size}")).collect();
            Err(Error::input(format!("the logs have {}: choose with --game and --size", variants.join(", "))))
        }
    }
}

/// The data file. It is not touched until [`DataSet::finish`], and never if there is no example.
pub struct DataSet<'a> {
    path: &'a Path,
    file: Option<Replacement>,
    /// The length of the games that are written whole.
    bytes: u64,
    pub encoding: Encoding,
    pub size: Size,
    /// That of self-play.
    pub seed: Option<u64>,
    pub games: u64,
    pub examples: u64,
    /// A hash of each game's lines.
    pub distinct: HashSet<u64, RandomState>,
}

impl<'a> DataSet<'a> {
    fn new(path: &'a Path, encoding: Encoding, size: Size) -> Self {
        Self {
            path,
            file: None,
            bytes: 0,
            encoding,
            size,
            seed: None,
            games: 0,
            examples: 0,
            distinct: HashSet::new(),
        }
    }

    /// Adds a game whose moves are known to be legal.
    fn add(&mut self, record: &Record) -> Result<()> {
        let mut replay = Replayer::new(record)?;
        let mut lines = Vec::new();
        let mut examples = 0;
        let mut position = replay.start.clone();
        while let Some(ply) = replay.step()? {
            let before = std::mem::replace(&mut position, replay.position().clone());
            if let Some(chosen) = ply.chosen.on_board().filter(|_| !ply.is_opening) {
                write_example(&mut lines, self.encoding, &Example { position: before, chosen });
                examples += 1;
            }
        }
        if examples > 0 {
            self.write(&lines)?;
        }
        self.examples += examples;
        self.games += 1;
        self.distinct.insert(self.distinct.hasher().hash_one(&lines));
        Ok(())
    }

    fn write(&mut self, lines: &[u8]) -> Result<()> {
        let mut file = match &mut self.file {
            Some(file) => file.file(),
            none => none.insert(destination::replace_file(self.path)?).file(),
        };
        let written = file.write_all(lines);
        match written {
            Ok(()) => self.bytes += lines.len() as u64,
            // A full disk takes part of a game.
            Err(_) if file.set_len(self.bytes).is_ok() => {}
            Err(_) => self.file = None,
        }
        written.context(format_args!("cannot write {}", self.path.display()))
    }

    /// Puts the file in place. After a failure, the games so far are kept only if that destroys no older file.
    fn finish(&mut self, outcome: Result<()>) -> Result<()> {
        let Some(file) = self.file.take() else {
            let games = count(self.games, "game");
            return outcome
                .and(Err(Error::input(format!("no bot made a move in {games}, so nothing is written"))));
        };
        let has_failed = !matches!(outcome, Ok(()) | Err(Error::Interrupted));
        if has_failed && (self.path.exists() || self.examples == 0) {
            return outcome;
        }
        file.finish().context(format_args!("cannot write {}", self.path.display()))?;
        if outcome.is_err() {
            note!("Stopped. {}", self.summary());
        }
        outcome
    }

    pub fn summary(&self) -> String {
        let (examples, games) = (count(self.examples, "example"), count(self.games, "game"));
        let (game, path) = (self.encoding.game().name(), plain(&self.path.to_string_lossy()));
        format!("Wrote {examples} from {games} of {game} {} to {path}.", self.size)
    }
}
