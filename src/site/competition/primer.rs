//! What a newcomer is given: the first messages of a game, starters to download, and built-in opponents.

use std::path::Path;
use std::sync::Arc;

use referee_bots::Reach;
use referee_bots::starters::{self, STARTERS, Starter};
use referee_protocol::{Random, ToBot};

use crate::error::Result;
use crate::game::{Status, TurnHeader};
use crate::own::{self, Begin};
use crate::program::{Entrant, Manifest, Spec, archive};
use crate::settings::Setup;
use crate::text;

/// The built-in bots that are offered where they play the game, from the weakest up.
const OPPONENTS: [&str; 6] = ["random", "grandpa", "sister", "minimax", "mcts", "champion"];
/// The folder in a starter's zip.
const PROJECT: &str = "mybot";

pub struct Primer {
    pub setup: Arc<Setup>,
    /// The lines that a bot gets first, in a game with made-up seeds, and a legal answer to the turn.
    pub start: String,
    pub turn: String,
    pub answer: String,
    /// In the languages that this machine can build and run.
    pub starters: Vec<&'static Starter>,
    pub built_ins: Vec<Arc<Entrant>>,
}

impl Primer {
    pub fn new(setup: &Arc<Setup>) -> Result<Self> {
        let mut game = own::begin(setup.game, &setup.start, Begin::default())?;
        let (mut start, mut turn, mut answer) = (Vec::new(), Vec::new(), String::new());
        if let Status::Ask(&[seat, ..]) = game.status() {
            let mut stream = Random::new(7);
            let random = [(); 8].map(|()| stream.next_f64());
            let budget_ms = setup.limits.move_ms.unwrap_or_default();
            game.write_start(seat, setup.limits, &mut start)?;
            game.write_turn(
                seat,
                TurnHeader { ply: 0, own_plies: 0, budget_ms, seed: 7, random: &random },
                &mut turn,
            )?;
            answer = serde_json::json!({"type": "move", "move": game.legal(seat).get(0)}).to_string();
        }
        let built_in =
            |name| Entrant::prepare(&Spec::parse(&format!("@{name}"), Path::new(".")), &setup.builder(true));
        let built_ins = OPPONENTS.into_iter().filter(|name| plays(name, setup, &start)).map(built_in);
        let for_game = |starter: &'static Starter| match setup.own() {
            Some(_) => starters::for_own_game(starter.language, setup.has_board()),
            None => Some(starter),
        };
        let line = |bytes: &[u8]| text::excerpt(bytes.trim_ascii_end(), 2000);
        Ok(Self {
            setup: setup.clone(),
            built_ins: built_ins.map(|bot| bot.map(Arc::new)).collect::<Result<_>>()?,
            start: line(&start),
            turn: line(&turn),
            answer,
            starters: STARTERS.iter().filter_map(for_game).filter(|starter| is_installed(starter)).collect(),
        })
    }

    /// A starter with the game's rules. Its suite is left out, as only the `referee` command can run that.
    pub fn starter_zip(&self, language: &str) -> Result<Option<Vec<u8>>> {
        let Some(starter) = self.starters.iter().find(|starter| starter.language == language) else {
            return Ok(None);
        };
        let rules = self.rules().map(|rules| ("rules.md", rules));
        let files = starter.files.iter().copied().filter(|&(name, _)| name != "suite.toml").chain(rules);
        archive::zip(files.map(|(name, text)| Ok((format!("{PROJECT}/{name}"), text)))).map(Some)
    }

    /// Advice for a file that has failed, in case it was taken out of a starter.
    pub fn advice_on(&self, file: &str) -> Option<String> {
        let is_in =
            |starter: &&Starter| starter.files.iter().any(|(path, _)| Path::new(path).ends_with(file));
        self.starters
            .iter()
            .any(is_in)
            .then(|| format!("If {file} is from a starter, upload the whole folder."))
    }

    pub fn rules(&self) -> Option<&str> {
        self.setup.game.rules()
    }
}

/// `start` is the line that the bot would get.
fn plays(built_in: &str, setup: &Setup, start: &[u8]) -> bool {
    let Some(own) = setup.own() else {
        let Ok(ToBot::Start(start)) = serde_json::from_slice(start) else { return false };
        return referee_bots::configure(built_in).and_then(|mut factory| factory(&start)).is_ok();
    };
    referee_bots::built_in(built_in).is_ok_and(|bot| match bot.reach {
        Reach::BuiltInGames => false,
        Reach::Listed(_) => own.lists_moves,
        Reach::Searchable => own.is_searchable,
    })
}

/// Whether the programs that its bot.toml names are.
fn is_installed(starter: &Starter) -> bool {
    let text = starter.files.iter().find(|(name, _)| *name == "bot.toml").map_or("", |(_, text)| text);
    toml::from_str(text).is_ok_and(|Manifest { run, build, .. }| {
        let mut programs = build.iter().chain([&run]).filter_map(|command| command.split(' ').next());
        programs.all(|program| program.contains('/') || which::which(program).is_ok())
    })
}
