//! A built-in bot that searches a user's game. It runs the game's program as its own child, and so on its own clock.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use nix::time::{ClockId, clock_getcpuclockid};
use nix::unistd::Pid;
use referee_bots::effort::{count_also, cpu_time};
use referee_bots::model::Consulted;
use referee_protocol::{Bot, FromBot, Start, Turn, v2};
use referee_rules::{Game, Position};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::channel::{CANNOT_TALK, Channel, Launcher, ended_early};
use super::search::{described, index_of};
use super::{Graph, OwnGame, Request};
use crate::error::{Context, Error, Result};
use crate::game::Meanwhile;
use crate::json;
use crate::output::note;
use crate::process::Launch;

/// Tells the bot's process which game it is to consult.
const VARIABLE: &str = "REFEREE_RULES";
/// The share of its budget in which a bot may ask the rules. The rest is for the last question.
const BUDGET_SHARE: f64 = 0.6;

/// A bot for one game, or why it declines.
type NewBot = Result<Box<dyn v2::Bot>, String>;

#[derive(Serialize, Deserialize)]
struct Orders {
    launch: Launch,
    digest: String,
    request: Request,
}

/// The launch of a bot, with what it needs to run this game.
pub fn launch(bot: &Launch, game: &OwnGame) -> Result<Launch> {
    let mut launch = bot.clone();
    if let Some(program) = game.program() {
        let orders = Orders {
            launch: program.launch()?.clone(),
            digest: game.digest.clone(),
            request: game.request.clone(),
        };
        launch.env.push((VARIABLE.into(), serde_json::to_string(&orders).system("cannot write JSON")?));
        launch.readable.extend(orders.launch.readable);
    }
    Ok(launch)
}

/// Makes the bot of this name for each game, if the referee has given it a game to consult.
pub fn factory(name: &str) -> Result<Option<impl FnMut(&v2::Start) -> NewBot + use<>>> {
    let Ok(orders) = std::env::var(VARIABLE) else { return Ok(None) };
    let Orders { launch, digest, request } =
        serde_json::from_str(&orders).system("cannot read which game to play")?;
    let game = OwnGame::open(Launcher::Unmetered(launch), &digest, request)?;
    let explore = move |root: &Position, limits: &mut referee_solver::Limits| {
        let graph = Graph::explore(game, root, limits).unwrap_or_else(|error| fail(error.to_string()))?;
        Ok(Box::new(graph) as Box<dyn Game>)
    };
    let rules = Consulted::new(game, game.subject(), game.start.clone(), Box::new(explore), fail);
    let mut new_bot = referee_bots::configure_for(name, rules.clone()).map_err(Error::Input)?;
    Ok(Some(move |start: &v2::Start| {
        rules.set(position(game, start.position.as_ref()), Duration::MAX);
        let mut old = Start::default();
        old.game.clone_from(&start.game);
        (old.move_ms, old.credit) = (start.move_ms, start.credit);
        (old.start_ms, old.memory_bytes) = (start.start_ms, start.memory_bytes);
        Ok(Box::new(Searcher { game, rules: rules.clone(), bot: new_bot(&old)? }) as Box<dyn v2::Bot>)
    }))
}

/// The referee takes any crash of such a bot for the game's.
fn fail(why: String) -> ! {
    note!("{why}");
    std::process::exit(4)
}

fn position(game: &OwnGame, json: Option<&Value>) -> Position {
    let json = serde_json::value::to_raw_value(&json).system("cannot write JSON");
    let position =
        json.and_then(|json| game.position_from(&json)).unwrap_or_else(|error| fail(error.to_string()));
    if position.described.as_ref().is_none_or(|described| described.legal.is_empty()) {
        fail("a search needs a `position` and `legal` in every state".into());
    }
    position
}

/// Lets a bot of protocol 1 speak protocol 2.
struct Searcher {
    game: &'static OwnGame,
    rules: Consulted,
    bot: Box<dyn Bot>,
}

impl v2::Bot for Searcher {
    fn answer(&mut self, turn: &v2::Turn) -> v2::Answer {
        let deadline = cpu_time() + Duration::from_millis(turn.budget_ms).mul_f64(BUDGET_SHARE);
        let position = position(self.game, turn.position.as_ref());
        let mut old = Turn::default();
        (old.player, old.budget_ms, old.seed) = (position.player, turn.budget_ms, turn.seed);
        old.legal.clone_from(&described(&position).legal);
        self.rules.set(position.clone(), deadline);
        let FromBot::Move { chosen, info, .. } = self.bot.answer(&old).into() else {
            fail("it gave a position in play that it does not give in a search".into())
        };
        let spelled = described(&position).legal_json.get(index_of(&position, chosen));
        let chosen = spelled.map_or_else(|| serde_json::to_value(chosen), |json| serde_json::from_str(json));
        let chosen = json::normalised(chosen.unwrap_or_default());
        if !turn.legal.iter().flatten().any(|legal| json::normalised(legal.clone()) == chosen) {
            fail(
                "when it starts from one of its own positions, it lists different moves than it did there \
                 during play"
                    .into(),
            );
        }
        v2::Answer::play_with_info(chosen, info)
    }
}

/// Its stderr is the bot's, and the referee ends it together with the bot.
pub struct Unmetered {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    is_counted: bool,
}

impl Unmetered {
    pub fn new(launch: &Launch) -> Result<Self> {
        let mut command = Command::new(&launch.argv[0]);
        command.args(&launch.argv[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        if let Some(folder) = launch.folder.as_ref().filter(|folder| folder.is_dir()) {
            command.current_dir(folder);
        }
        let mut child = command.spawn().system("cannot start the game")?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are pipes");
        Ok(Self { child, input, output: BufReader::new(output), is_counted: false })
    }

    /// Behind a wrapper, the game is no child whose CPU clock can be read. The time of day is never behind that.
    fn clock(&self) -> ClockId {
        let id = self.child.id();
        let children = std::fs::read(format!("/proc/{id}/task/{id}/children")).unwrap_or_default();
        let own = clock_getcpuclockid(Pid::from_raw(id as i32)).ok().filter(|_| children.is_empty());
        own.unwrap_or(ClockId::CLOCK_MONOTONIC)
    }
}

impl Channel for Unmetered {
    fn send(&mut self, lines: &[u8]) -> Result<()> {
        // If it has ended, the next line from it shows that.
        let _ = self.input.write_all(lines);
        Ok(())
    }

    fn receive(&mut self, line: &mut Vec<u8>, _meanwhile: Meanwhile) -> Result<()> {
        line.clear();
        while line.is_empty() {
            if self.output.read_until(b'\n', line).system(CANNOT_TALK)? == 0 {
                // It may still be writing to stderr, and would be killed as soon as the bot ends.
                let status = self.child.wait().system(CANNOT_TALK)?;
                return Err(ended_early(status.into()));
            }
            *line = json::content(line).into();
        }
        if !std::mem::replace(&mut self.is_counted, true) {
            count_also(self.clock());
        }
        Ok(())
    }
}
