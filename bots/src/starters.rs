//! The files that `referee new` and `referee new-game` write, the bridge to OpenSpiel, and the adapters that wrap
//! Haskell course submissions.

use std::sync::LazyLock;

/// A working bot in one language, which plays as `@random` does.
pub struct Starter {
    pub language: &'static str,
    /// The file that the author edits.
    pub strategy: &'static str,
    /// The path to write, relative to the bot's folder, and the text.
    pub files: &'static [(&'static str, &'static str)],
}

/// A working game in one language, which its author turns into their own.
pub struct GameStarter {
    pub language: &'static str,
    /// Whether it is a board game, whose bots speak protocol 1.
    pub is_board: bool,
    /// The file that the author edits.
    pub edit: &'static str,
    /// The path to write, relative to the game's folder, and the text.
    pub files: &'static [(&'static str, &'static str)],
}

/// What turns a course submission, saved beside these files as `MODULE.hs`, into a bot.
pub struct CourseAdapter {
    /// The module that the submission declares.
    pub module: &'static str,
    /// The path to write and the text. `Main.hs` is the one to compile.
    pub files: &'static [(&'static str, &'static str)],
}

/// A path to write, with the text of a file under `starters/`.
macro_rules! embed {
    ($path:literal, $($source:literal),+) => {
        ($path, include_str!(concat!("../starters", $("/", $source),+)))
    };
}

/// A starter from its folder's files. After `;` come those that are stored under another name.
macro_rules! starter {
    ($language:literal, $strategy:literal, $($path:literal),+ $(; $extra:expr)?) => {
        Starter {
            language: $language,
            strategy: $strategy,
            files: &[
                embed!($strategy, $language, $strategy),
                $(embed!($path, $language, $path),)+
                $($extra,)?
                embed!("bot.toml", $language, "bot.toml"),
                SUITE,
            ],
        }
    };
}

const SUITE: (&str, &str) = embed!("suite.toml", "suite.toml");

/// Under its real name, cargo would take the folder for a package of its own and leave it out of this one.
const RUST_MANIFEST: (&str, &str) = embed!("Cargo.toml", "rust/Cargo.toml.in");

const HASKELL_PROTOCOL: (&str, &str) = embed!("RefereeProtocol.hs", "haskell/RefereeProtocol.hs");

pub const STARTERS: &[Starter] = &[
    starter!("python", "bot.py", "protocol.py", "lookahead.py", "evaluation.py", "search.py", ".gitignore"),
    starter!("javascript", "bot.js", "protocol.js", "package.json"),
    starter!(
        "rust", "src/strategy.rs", "src/protocol.rs", "src/clock.rs", "src/rules.rs", "src/evaluation.rs",
        "src/search.rs", "src/main.rs", ".gitignore"; RUST_MANIFEST
    ),
    starter!("c", "strategy.c", "protocol.c", "protocol.h", ".gitignore"),
    starter!(
        "cpp",
        "strategy.cpp",
        "protocol.hpp",
        "process.hpp",
        "rules.hpp",
        "evaluation.hpp",
        "search.hpp",
        ".gitignore"
    ),
    starter!(
        "java",
        "Strategy.java",
        "Protocol.java",
        "Clock.java",
        "Rules.java",
        "Evaluation.java",
        "Search.java",
        ".gitignore"
    ),
    starter!("haskell", "Main.hs", "RefereeProtocol.hs", "Start.hs", ".gitignore"),
    starter!("go", "strategy.go", "protocol.go", "stdout/stdout.go", "go.mod", ".gitignore"),
];

/// The starter for a user's game, or `None` if the language has none for that kind of game.
///
/// It has no `suite.toml`, because a suite must name the game.
pub fn for_own_game(language: &str, is_board: bool) -> Option<&'static Starter> {
    let starters = if is_board { BOARD_STARTERS.as_slice() } else { PROTOCOL_2_STARTERS };
    starters.iter().find(|starter| starter.language == language)
}

/// [`STARTERS`] without the files that know the built-in games.
static BOARD_STARTERS: LazyLock<Vec<Starter>> = LazyLock::new(|| {
    let for_any_board = |&(path, text): &(&'static str, &'static str)| match path {
        "suite.toml" => None,
        "lookahead.py" | "evaluation.py" | "search.py" => None,
        "src/rules.rs" | "src/evaluation.rs" | "src/search.rs" => None,
        "rules.hpp" | "evaluation.hpp" | "search.hpp" => None,
        "Rules.java" | "Evaluation.java" | "Search.java" => None,
        "bot.py" => Some(embed!("bot.py", "board/bot.py")),
        "src/main.rs" => Some(embed!("src/main.rs", "board/src/main.rs")),
        "src/strategy.rs" => Some(embed!("src/strategy.rs", "board/src/strategy.rs")),
        "strategy.cpp" => Some(embed!("strategy.cpp", "board/strategy.cpp")),
        "Strategy.java" => Some(embed!("Strategy.java", "board/Strategy.java")),
        _ => Some((path, text)),
    };
    let adapt = |starter: &Starter| {
        let files: Vec<_> = starter.files.iter().filter_map(for_any_board).collect();
        Starter { files: files.leak(), ..*starter }
    };
    STARTERS.iter().map(adapt).collect()
});

/// A starter from files under `v2/`. After `;` come those that it shares with protocol 1's, and then any other.
macro_rules! protocol_2_starter {
    ($language:literal, $strategy:literal, $($path:literal),+; $($shared:literal),+ $(; $extra:expr)?) => {
        Starter {
            language: $language,
            strategy: $strategy,
            files: &[
                embed!($strategy, "v2", $language, $strategy),
                $(embed!($path, "v2", $language, $path),)+
                $(embed!($shared, $language, $shared),)+
                $($extra,)?
            ],
        }
    };
}

static PROTOCOL_2_STARTERS: &[Starter] = &[
    protocol_2_starter!("python", "bot.py", "protocol.py"; "bot.toml", ".gitignore"),
    protocol_2_starter!("javascript", "bot.js", "protocol.js", "json.js"; "bot.toml", "package.json"),
    protocol_2_starter!(
        "rust", "src/strategy.rs", "src/protocol.rs", "src/json.rs", "src/random.rs", "src/stdout.rs",
        "src/main.rs"; "src/clock.rs", "bot.toml", ".gitignore"; RUST_MANIFEST
    ),
    protocol_2_starter!("cpp", "strategy.cpp", "protocol.hpp", "json.hpp"; "process.hpp", "bot.toml", ".gitignore"),
    protocol_2_starter!("java", "Strategy.java", "Protocol.java", "Json.java", "bot.toml"; "Clock.java", ".gitignore"),
];

macro_rules! python_game {
    ($kind:literal, is_board: $is_board:literal) => {
        GameStarter {
            language: "python",
            is_board: $is_board,
            edit: "game.py",
            files: &[
                embed!("game.py", "games/python", $kind, "game.py"),
                embed!("rules.md", "games/python", $kind, "rules.md"),
                embed!("wire.py", "games/python/wire.py"),
                embed!("game.toml", "games/python/game.toml"),
                embed!(".gitignore", "games/python/.gitignore"),
            ],
        }
    };
}

macro_rules! rust_game {
    ($kind:literal, is_board: $is_board:literal, $extra:expr) => {
        GameStarter {
            language: "rust",
            is_board: $is_board,
            edit: "src/game.rs",
            files: &[
                embed!("src/game.rs", "games/rust", $kind, "src/game.rs"),
                embed!("rules.md", "games/rust", $kind, "rules.md"),
                embed!("src/main.rs", "games/rust", $kind, "src/main.rs"),
                $extra,
                embed!("src/wire.rs", "games/rust/src/wire.rs"),
                embed!("src/json.rs", "v2/rust/src/json.rs"),
                embed!("src/stdout.rs", "v2/rust/src/stdout.rs"),
                embed!("Cargo.toml", "games/rust/Cargo.toml.in"),
                embed!("game.toml", "games/rust/game.toml"),
                embed!(".gitignore", "rust/.gitignore"),
            ],
        }
    };
}

pub static GAME_STARTERS: &[GameStarter] = &[
    python_game!("board", is_board: true),
    python_game!("general", is_board: false),
    rust_game!("board", is_board: true, embed!("src/board.rs", "games/rust/board/src/board.rs")),
    rust_game!("general", is_board: false, embed!("src/random.rs", "v2/rust/src/random.rs")),
];

/// The Python program that serves `--game openspiel:NAME`.
pub const OPENSPIEL_BRIDGE: &str = include_str!("../starters/games/openspiel.py");

pub const COURSE_ADAPTERS: &[CourseAdapter] = &[
    CourseAdapter {
        module: "Exercise08",
        files: &[embed!("Main.hs", "course/ChainReaction.hs"), HASKELL_PROTOCOL],
    },
    CourseAdapter {
        module: "Exercise_10",
        files: &[embed!("Main.hs", "course/Domineering.hs"), HASKELL_PROTOCOL],
    },
];
