//! `referee learn data`.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use referee_learn::{Encoding, Example, write_example};
use referee_rules::Size;
use serde_json::json;

use super::teacher::{self, Teacher};
use super::{GAME_HELP, encoding_of};
use crate::arena::{Settings, draw_seed};
use crate::cli::flags::{BOT, Style};
use crate::error::{Context, Error, Exit, Result};
use crate::file::Replacement;
use crate::log::{Logged, Reader, Record, Replay, Seen};
use crate::output::is_same_file;
use crate::output::{self, note, say, say_json};
use crate::text::{count, plain};
use crate::{interrupt, units};

/// The flags that have no meaning for games that are already played.
const OF_SELF_PLAY: [&str; 6] = ["games", "teacher", "seed", "position", "opening_plies", "max_plies"];

/// Write the positions and moves of games as examples to learn from, a line each
#[derive(Args)]
#[command(after_help = "Examples:
  referee learn data --games 1000 --out games.csv
  referee learn data --game chain-reaction --teacher mybot.py --opening-plies 4 --out mine.csv
  referee learn data --from games.jsonl --out games.csv")]
#[command(mut_arg("game", |arg| arg.help(GAME_HELP)))]
#[command(mut_arg("size", |arg| arg.help("The board, such as 6x8 [default: 8x8; 9x6 in chain-reaction]")))]
#[command(mut_arg("opening_plies", |arg| arg.help("Random moves before each game, which are no examples [default: 0]")))]
pub struct Data {
    /// The CSV file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// How many games the teacher plays against itself
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    games: u32,

    #[arg(long, value_name = "BOT", default_value = teacher::DEFAULT, help = format!("Whose moves to learn, as {BOT}"))]
    teacher: String,

    /// Take the games of these logs instead of playing any
    #[arg(long, value_name = "LOG", num_args = 1.., action = clap::ArgAction::Append, conflicts_with_all = OF_SELF_PLAY)]
    from: Vec<PathBuf>,

    /// Decides every opening and random number [default: drawn, and printed]
    #[arg(long, value_name = "N", value_parser = units::seed)]
    seed: Option<u64>,

    /// Games at once [default: one for each core, if their bots' memory fits]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,

    #[command(flatten)]
    settings: Settings,

    #[command(flatten)]
    style: Style,
}

/// A game's name and a board.
type Kind = (&'static str, Size);

impl Data {
    pub fn run(self) -> Result<Exit> {
        if self.from.is_empty() { self.play() } else { self.convert() }
    }

    fn play(&self) -> Result<Exit> {
        interrupt::catch()?;
        let (mut settings, encoding) = (self.settings.clone(), encoding_of(self.settings.board.game)?);
        settings.board.game = Some(encoding.game());
        if settings.board.position.is_none() {
            settings.board.size.get_or_insert(encoding.default_size());
        }
        let (setup, seed) = (settings.setup(false)?, self.seed.map_or_else(draw_seed, Ok)?);
        let mut sheet = Sheet::new(&self.out, encoding, setup.start.size());
        let teacher = Teacher::prepare(&self.teacher, setup, seed, self.jobs, self.style.quiet)?;
        if teacher.bot.own_files.iter().any(|file| is_same_file(file, &self.out)) {
            return Err(Error::input(format!("{} is the teacher's; name another file", self.out.display())));
        }
        if !self.style.quiet {
            note!("Seed {seed}.");
        }
        // Games are written in the order of their numbers, so the file is the same at any `--jobs`.
        let (mut early, mut due) = (BTreeMap::new(), 0);
        let played = teacher.play_alone(self.games.into(), |number, record| {
            early.insert(number, record);
            while let Some(record) = early.remove(&due) {
                sheet.add(&record)?;
                due += 1;
            }
            Ok(())
        });
        if matches!(played, Err(Error::Interrupted)) {
            early.values().try_for_each(|record| sheet.add(record))?;
        }
        sheet.finish(played)?;
        self.conclude(&sheet, Some(seed))
    }

    fn convert(&self) -> Result<Exit> {
        if self.from.iter().any(|log| is_same_file(log, &self.out)) {
            return Err(Error::input(format!("{} is read from; name another file", self.out.display())));
        }
        let board = &self.settings.board;
        let preferred = encoding_of(board.game)?;
        let (mut kinds, mut seen, mut total) = (BTreeMap::<Kind, Vec<Record>>::new(), Seen::default(), 0);
        for log in &self.from {
            for logged in Reader::open(log)? {
                let Logged { line, record } = logged?;
                if !seen.is_new(&record) {
                    continue;
                }
                total += 1;
                let size = Size::new(record.rows, record.cols);
                let Ok(encoding) = Encoding::of(&record.game) else { continue };
                if (board.game.is_none() || encoding == preferred)
                    && board.size.is_none_or(|given| given == size)
                {
                    Replay::verify(&record)
                        .map_err(|mismatch| mismatch.in_log(&log.to_string_lossy(), line))?;
                    let Record { game, rows, cols, position, opening, moves, .. } = record;
                    let bare = Record { game, rows, cols, position, opening, moves, ..Record::default() };
                    kinds.entry((encoding.game().name(), size)).or_default().push(bare);
                }
            }
        }
        let usual = (preferred.game().name(), board.size.unwrap_or(preferred.default_size()));
        let kind @ (game, size) = choose(kinds.keys().copied().collect(), usual)?;
        let mut sheet = Sheet::new(&self.out, Encoding::of(game).map_err(Error::Input)?, size);
        interrupt::catch()?;
        let added =
            kinds[&kind].iter().try_for_each(|record| interrupt::check().and_then(|()| sheet.add(record)));
        sheet.finish(added)?;
        if sheet.games < total {
            note!("Left out {} of another game or size.", count(total - sheet.games, "game"));
        }
        self.conclude(&sheet, None)
    }

    fn conclude(&self, sheet: &Sheet, seed: Option<u64>) -> Result<Exit> {
        let (games, distinct) = (sheet.games, sheet.distinct.len() as u64);
        if sheet.examples == 0 {
            return Err(Error::input(format!(
                "no bot made a move in {}, so nothing is written",
                count(games, "game")
            )));
        }
        if distinct * 10 < games * 9 {
            note!(
                "warning: only {distinct} of the {games} games are distinct, so the test set may repeat what is \
                 trained on. A teacher that uses no random numbers needs --opening-plies."
            );
        }
        if self.style.json {
            say_json(&json!({
                "game": sheet.encoding.game().name(), "rows": sheet.size.rows, "cols": sheet.size.cols,
                "seed": seed, "games": games, "distinct": distinct, "examples": sheet.examples,
            }))?;
        } else if is_same_file(&self.out, "/dev/stdout".as_ref()) {
            note!("{}", sheet.summary());
        } else {
            say!("{}", sheet.summary())?;
        }
        Ok(Exit::Done)
    }
}

/// The one kind of game that the logs hold, or of several the `usual` one.
fn choose(found: Vec<Kind>, usual: Kind) -> Result<Kind> {
    match found[..] {
        [] => Err(Error::input(
            "the logs hold no game of domineering or chain-reaction that fits --game and --size",
        )),
        [only] => Ok(only),
        _ if found.contains(&usual) => Ok(usual),
        _ => {
            let kinds: Vec<_> = found.iter().map(|(game, size)| format!("{game} {size}")).collect();
            Err(Error::input(format!("the logs hold {}: choose with --game and --size", kinds.join(", "))))
        }
    }
}

/// The data file. It is not touched until [`Sheet::finish`], and never if there is no example.
struct Sheet<'a> {
    path: &'a Path,
    file: Option<Replacement>,
    /// The length of the games that are written whole.
    bytes: u64,
    encoding: Encoding,
    size: Size,
    games: u64,
    examples: u64,
    /// A hash of each game's lines.
    distinct: HashSet<u64, RandomState>,
}

impl<'a> Sheet<'a> {
    fn new(path: &'a Path, encoding: Encoding, size: Size) -> Self {
        Self { path, file: None, bytes: 0, encoding, size, games: 0, examples: 0, distinct: HashSet::new() }
    }

    /// Adds a game whose moves are known to be legal.
    fn add(&mut self, record: &Record) -> Result<()> {
        let unsound = |mismatch| Error::System(format!("a game cannot be replayed: {mismatch}"));
        let (mut replay, mut lines) = (Replay::new(record).map_err(unsound)?, Vec::new());
        let mut examples = 0;
        let mut position = replay.position.clone();
        while let Some(ply) = replay.step().map_err(unsound)? {
            let before = std::mem::replace(&mut position, ply.after.clone());
            if !ply.is_opening {
                write_example(&mut lines, self.encoding, &Example { position: before, chosen: ply.chosen });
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
            none => none.insert(output::replace_file(self.path)?).file(),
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
        let Some(file) = self.file.take() else { return outcome };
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

    fn summary(&self) -> String {
        let (examples, games) = (count(self.examples, "example"), count(self.games, "game"));
        let (game, path) = (self.encoding.game().name(), plain(&self.path.to_string_lossy()));
        format!("Wrote {examples} from {games} of {game} {} to {path}.", self.size)
    }
}
