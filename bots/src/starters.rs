//! The files that `referee new` writes, and the adapters that wrap Haskell course submissions.

/// A working bot in one language, which plays as `@random` does.
pub struct Starter {
    pub language: &'static str,
    /// The file that the author edits.
    pub strategy: &'static str,
    /// The path to write, relative to the bot's folder, and the text.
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
    starter!("python", "bot.py", "protocol.py", "lookahead.py", ".gitignore"),
    starter!("javascript", "bot.js", "protocol.js", "package.json"),
    starter!("rust", "src/strategy.rs", "src/protocol.rs", "src/main.rs", ".gitignore"; RUST_MANIFEST),
    starter!("c", "strategy.c", "protocol.c", "protocol.h", ".gitignore"),
    starter!("cpp", "strategy.cpp", "protocol.hpp", ".gitignore"),
    starter!("java", "Strategy.java", "Protocol.java", ".gitignore"),
    starter!("haskell", "Main.hs", "RefereeProtocol.hs", ".gitignore"),
    starter!("go", "strategy.go", "protocol.go", "go.mod", ".gitignore"),
];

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
