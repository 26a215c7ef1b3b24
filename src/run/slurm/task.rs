//! One shard of a batch: what its task is told, and what it does on a node.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::files::{Tail, shard_file};
use crate::arena::Pool;
use crate::error::{Context, Error, Result, Unfit};
use crate::game::{Action, Opening};
use crate::hash::Hash;
use crate::log::{Appender, Record};
use crate::plan::{Fixture, Next, Planner, Shard};
use crate::program::{Entrant, Spec};
use crate::settings::{Settings, Setup};
use crate::{interrupt, text};

/// All that a node needs to play some games.
#[derive(Serialize, Deserialize)]
pub struct Task {
    settings: Settings,
    /// The [`setup_hash`] that the settings must give.
    setup: String,
    /// Each with the digest that it must have.
    bots: Vec<(Spec, String)>,
    games: Vec<Game>,
}

/// A [`Fixture`], with its bots as places in the task's list.
#[derive(Serialize, Deserialize)]
struct Game {
    bots: Vec<usize>,
    id: String,
    run: String,
    seed: u64,
    index: u64,
    game_seed: u64,
    chance_seed: u64,
    opening: StoredOpening,
}

/// An [`Opening`]. Only the game can say what kind of move a piece of JSON is.
#[derive(Serialize, Deserialize)]
enum StoredOpening {
    Random { plies: usize, seed: u64 },
    Moves(Vec<String>),
}

impl StoredOpening {
    fn of(opening: Opening) -> Self {
        match opening {
            Opening::Random { plies, seed } => Self::Random { plies, seed },
            Opening::Moves(moves) => Self::Moves(moves.iter().map(Action::to_json).collect()),
        }
    }

    fn read(self, has_board: bool) -> Result<Opening> {
        let action = |json| RawValue::from_string(json).map(|raw| Action::from_json(raw, has_board));
        Ok(match self {
            Self::Random { plies, seed } => Opening::Random { plies, seed },
            Self::Moves(moves) => Opening::Moves(
                moves.into_iter().map(action).collect::<Result<_, _>>().system("cannot read the task")?,
            ),
        })
    }
}

/// A game that ended without a record, and would again.
#[derive(Serialize, Deserialize)]
pub struct Failure {
    pub id: String,
    cause: Cause,
}

#[derive(Serialize, Deserialize)]
enum Cause {
    Unfit(Unfit),
    Game(String),
    /// The node does not have the bot that the submitter has, which is no fault of the bot's.
    Node(String),
}

impl Failure {
    pub fn into_error(self) -> Error {
        match self.cause {
            Cause::Unfit(unfit) => Error::Unfit(unfit),
            Cause::Game(why) => Error::Game(why),
            Cause::Node(why) => Error::System(why),
        }
    }
}

fn setup_hash(setup: &Setup) -> String {
    setup.describe(Hash::new("setup")).hex()
}

/// What names each bot on a node, by the bot's name and digest.
pub type Specs = HashMap<(String, String), Spec>;

impl Task {
    /// There must be a game, and a spec for each bot.
    pub fn new(settings: &Settings, fixtures: &[&Fixture], specs: &Specs) -> Self {
        let (mut bots, mut places, mut games) = (Vec::new(), HashMap::new(), Vec::new());
        for &fixture in fixtures {
            let place = |bot: &Arc<Entrant>| {
                *places.entry((bot.name.clone(), bot.digest.clone())).or_insert_with_key(|key| {
                    bots.push((specs[key].clone(), bot.digest.clone()));
                    bots.len() - 1
                })
            };
            let Fixture { bots: seated, id, run, seed, index, game_seed, chance_seed, opening, setup: _ } =
                fixture.clone();
            games.push(Game {
                bots: seated.iter().map(place).collect(),
                id,
                run,
                seed,
                index,
                game_seed,
                chance_seed,
                opening: StoredOpening::of(opening),
            });
        }
        let settings = Settings { quiet: true, ..settings.clone() };
        Self { settings, setup: setup_hash(&fixtures[0].setup), bots, games }
    }
}

/// On a node: plays the games of one shard that an earlier try has not played.
pub fn play_task(folder: &Path, shard: Shard) -> Result<()> {
    interrupt::catch()?;
    let file = |extension| shard_file(folder, shard.part, extension);
    let task: Task = serde_json::from_str(&text::read_file(&file("json"))?).system("cannot read the task")?;
    let setup = Arc::new(task.settings.paired()?.setup()?);
    if setup_hash(&setup) != task.setup {
        return Err(Error::System(
            "the game, its first position or the book of openings is not the same on this node".into(),
        ));
    }
    let pool = Pool::fitting(task.settings.jobs, &setup)?;
    let (specs, digests): (Vec<Spec>, Vec<String>) = task.bots.into_iter().unzip();
    let prepared = Entrant::prepare_all(&specs, &setup.builder(true), pool.jobs)?;
    let check = |(bot, digest): (Result<Entrant, Unfit>, String)| match bot {
        Ok(bot) if bot.digest == digest => Ok(Arc::new(bot)),
        Ok(bot) => Err(format!(
            "a node has another version of {}: its files have changed, or are not shared",
            bot.name
        )),
        Err(unfit) => Err(format!("a node cannot prepare {unfit}")),
    };
    let mut ended = HashSet::new();
    Tail::new(file("jsonl")).records(|logged| {
        ended.extend(logged.record.id);
        Ok(())
    })?;
    let failures = File::options().create(true).append(true).open(file("failed"));
    pool.play(&mut Node {
        list: file("json"),
        bots: prepared.into_iter().zip(digests).map(check).collect(),
        games: task
            .games
            .into_iter()
            .filter(|game| !ended.contains(&game.id))
            .collect::<Vec<_>>()
            .into_iter(),
        playing: 0,
        log: setup.open_log(Some(&file("jsonl")))?,
        failures: failures.system("cannot write the shard's failures")?,
        setup,
    })
}

struct Node {
    /// The task's own file. It is removed when nobody waits for these games any more.
    list: PathBuf,
    setup: Arc<Setup>,
    /// Or why this node cannot seat it.
    bots: Vec<Result<Arc<Entrant>, String>>,
    games: std::vec::IntoIter<Game>,
    playing: usize,
    log: Option<Appender>,
    failures: File,
}

impl Node {
    fn report(&mut self, id: String, cause: Cause) -> Result<()> {
        // The first newline closes a line that the death of an earlier try cut short.
        let mut line = vec![b'\n'];
        let written = crate::json::push_line(&mut line, &Failure { id, cause });
        written.system("cannot write JSON")?;
        self.failures.write_all(&line).system("cannot write the shard's failures")
    }
}

impl Planner for Node {
    fn next(&mut self) -> Result<Next> {
        if !self.list.exists() {
            return Ok(Next::Done);
        }
        while let Some(Game { bots, id, run, seed, index, game_seed, chance_seed, opening }) =
            self.games.next()
        {
            match bots.into_iter().map(|bot| self.bots[bot].clone()).collect() {
                Ok(bots) => {
                    self.playing += 1;
                    let setup = self.setup.clone();
                    return Ok(Next::Play(Fixture {
                        setup,
                        bots,
                        id,
                        run,
                        seed,
                        index,
                        game_seed,
                        chance_seed,
                        opening: opening.read(self.setup.has_board())?,
                    }));
                }
                Err(why) => self.report(id, Cause::Node(why))?,
            }
        }
        Ok(if self.playing == 0 { Next::Done } else { Next::Wait })
    }

    fn record(&mut self, record: Record) -> Result<()> {
        self.playing -= 1;
        self.log.as_mut().map_or(Ok(()), |log| log.append(&record))
    }

    fn fail(&mut self, fixture: &Fixture, error: Error) -> Result<()> {
        self.playing -= 1;
        let cause = match error {
            Error::Unfit(unfit) => Cause::Unfit(unfit),
            Error::Game(why) => Cause::Game(why),
            // Another node may have better luck.
            error => return Err(error),
        };
        self.report(fixture.id.clone(), cause)
    }
}
