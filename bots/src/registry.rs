//! The list of built-in bots, and the reading of `NAME:KEY=VALUE,…`.

use referee_protocol::{Bot, Start};
use referee_rules::games::{self, Domineering};
use referee_rules::{Game, Size};

use crate::champion::Champion;
use crate::flat::{Flat, Sharing};
use crate::mcts::Mcts;
use crate::minimax::Minimax;
use crate::model::{Consulted, Plain};
use crate::options::Options;
use crate::simple::Simple;
use crate::{net, perfect, sister, with_bitboard};

const MOST_PLAYOUTS: u64 = 1_000_000_000;
/// The version of `@net:model=FILE`, which a new built-in model does not change.
const VERSION_WITH_A_MODEL: u32 = 1;

/// Makes a bot for one game, or says why it declines.
pub type Factory = Box<dyn FnMut(&Start) -> Result<Box<dyn Bot>, String>>;

/// Which of the users' own games a bot plays.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    BuiltInGames,
    /// Those that list the legal moves.
    Listed(Simple),
    /// Open games of two seats that take turns and give a position.
    Searchable,
}

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    /// Part of the bot's digest. Raise it whenever the bot's play changes, and at no other time.
    version: u32,
    pub reach: Reach,
    /// One line for the list that `referee bot` prints.
    pub about: &'static str,
    options: &'static [&'static str],
    factory: fn(&Options) -> Result<Factory, String>,
}

/// A factory of `$bot`, which plays any game on its fastest `$model`.
macro_rules! for_any_game {
    ($options:ident, |$model:ident, $start:ident| $bot:expr) => {{
        let consulted = $options.consulted.clone();
        Box::new(move |$start| {
            if let Some($model) = consulted.clone() {
                return Ok(Box::new($bot));
            }
            let (game, size) = game_of($start)?;
            Ok(with_bitboard!(game, size, |$model| Box::new($bot), else {
                let $model = Plain(game);
                Box::new($bot)
            }))
        })
    }};
}

/// As a `const`, it would have every bot compiled again in each crate that reads it.
pub static BUILT_INS: &[BuiltIn] = &[
    BuiltIn {
        name: "random",
        version: 1,
        reach: Reach::Listed(Simple::Random),
        about: "plays a random legal move",
        options: &[],
        factory: |_| Ok(Box::new(|_| Ok(Box::new(Simple::Random)))),
    },
    BuiltIn {
        name: "grandpa",
        version: 1,
        reach: Reach::Listed(Simple::Grandpa),
        about: "plays the first legal move",
        options: &[],
        factory: |_| Ok(Box::new(|_| Ok(Box::new(Simple::Grandpa)))),
    },
    BuiltIn {
        name: "sister",
        version: 1,
        reach: Reach::BuiltInGames,
        about: "looks at each reply and keeps away from full cells (Chain Reaction only)",
        options: &[],
        factory: |_| Ok(Box::new(|start| Ok(Box::new(sister::Sister::new(start)?)))),
    },
    BuiltIn {
        name: "flat-mc",
        version: 1,
        reach: Reach::Searchable,
        about: "plays random games after each move, and takes the best average (playouts=100)",
        options: &["playouts"],
        factory: |options| flat(options, Sharing::Even),
    },
    BuiltIn {
        name: "ucb",
        version: 1,
        reach: Reach::Searchable,
        about: "like @flat-mc, but plays most of its random games after the promising moves (playouts=100, \
             c=0.5)",
        options: &["playouts", "c"],
        factory: |options| flat(options, Sharing::Ucb(options.number("c", 0.0..=100.0)?.unwrap_or(0.5))),
    },
    BuiltIn {
        name: "minimax",
        version: 1,
        reach: Reach::Searchable,
        about: "looks some moves ahead with alpha-beta search, and counts pieces (depth=3)",
        options: &["depth"],
        factory: |options| {
            let depth = options.number("depth", 1..=64)?.unwrap_or(3);
            Ok(for_any_game!(options, |model, start| Minimax::new(model, depth)))
        },
    },
    BuiltIn {
        name: "mcts",
        version: 2,
        reach: Reach::Searchable,
        about: "Monte Carlo tree search, limited by the clock or by playouts=N",
        options: &["playouts"],
        factory: |options| {
            let playouts = options.number("playouts", 1..=MOST_PLAYOUTS)?;
            Ok(for_any_game!(options, |model, start| Mcts::new(model, playouts, start)))
        },
    },
    BuiltIn {
        name: "champion",
        version: 3,
        reach: Reach::BuiltInGames,
        about: "the strongest bot, limited by the clock or by nodes=N (Chain Reaction and Domineering)",
        options: &["nodes"],
        factory: |options| {
            let nodes = options.number("nodes", 1..=1_000_000_000_000)?;
            Ok(Box::new(move |start| {
                let (game, size) = game_of(start)?;
                let hands_over = game.name() == Domineering.name();
                Ok(
                    with_bitboard!(game, size, |model| Box::new(Champion::new(model, nodes, hands_over, start)),
                    else return Err("it plays only chain-reaction and domineering".into())),
                )
            }))
        },
    },
    BuiltIn {
        name: "net",
        version: 2,
        reach: Reach::BuiltInGames,
        about: "a neural network, built in or from model=FILE; playouts=N adds a search (Chain Reaction and \
             Domineering)",
        options: &["model", "playouts"],
        factory: |options| {
            net::factory(options.text("model"), options.number("playouts", 1..=MOST_PLAYOUTS)?)
        },
    },
    BuiltIn {
        name: "perfect",
        version: 1,
        reach: Reach::Searchable,
        about: "plays perfectly, if it can solve the board while it starts or is given solution=FILE",
        options: &["solution"],
        factory: |options| {
            if let Some(path) = options.text("solution") {
                let mut file = perfect::SolutionFile::new(path);
                if let Some(consulted) = options.consulted.clone() {
                    return Ok(Box::new(move |start| Ok(Box::new(file.player_for(&consulted, start)?))));
                }
                return Ok(Box::new(move |start| Ok(Box::new(file.player(game_of(start)?.0, start)?))));
            }
            if let Some(consulted) = options.consulted.clone() {
                let mut bot = perfect::Tabulated::new(consulted);
                return Ok(Box::new(move |start| Ok(Box::new(bot.player(start)?))));
            }
            let mut library = perfect::Library::default();
            Ok(Box::new(move |start| Ok(Box::new(library.player(game_of(start)?.0, start)?))))
        },
    },
];

fn flat(options: &Options, sharing: Sharing) -> Result<Factory, String> {
    let playouts = options.number("playouts", 1..=MOST_PLAYOUTS)?.unwrap_or(100);
    Ok(for_any_game!(options, |model, start| Flat::new(model, playouts, sharing)))
}

fn game_of(start: &Start) -> Result<(&'static dyn Game, Size), String> {
    let (game, size) = (games::by_name(&start.game)?, Size::of(&start.board));
    game.checked_start(size).map(|_| (game, size))
}

/// The built-in that `text` names, without its `@`. Cheap: the referee calls it to check a name.
pub fn configure(text: &str) -> Result<Factory, String> {
    let (built_in, options) = find(text)?;
    (built_in.factory)(&options)
}

/// The same bot for a user's game, if its reach is [`Reach::Searchable`].
pub fn configure_for(text: &str, consulted: Consulted) -> Result<Factory, String> {
    let (built_in, mut options) = find(text)?;
    options.consulted = Some(consulted);
    (built_in.factory)(&options)
}

/// The entry in the list that `text` names.
pub fn built_in(text: &str) -> Result<&'static BuiltIn, String> {
    find(text).map(|(built_in, _)| built_in)
}

/// The version of the bot that `text` names, for its digest.
pub fn version(text: &str) -> Result<u32, String> {
    let (built_in, options) = find(text)?;
    Ok(if options.text("model").is_some() { VERSION_WITH_A_MODEL } else { built_in.version })
}

fn find(text: &str) -> Result<(&'static BuiltIn, Options<'_>), String> {
    let (name, options) = text.split_once(':').unwrap_or((text, ""));
    let built_in =
        BUILT_INS.iter().find(|built_in| built_in.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<_> = BUILT_INS.iter().map(|built_in| format!("@{}", built_in.name)).collect();
            format!("there is no built-in bot @{name}; there are {}. Your own bot has no @", known.join(", "))
        })?;
    Ok((built_in, Options::parse(built_in.name, built_in.options, options)?))
}
