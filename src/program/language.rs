//! Bots that are one file: how each language is built and run.

use std::path::Path;

use super::build::{Recipe, Source};
use super::files::Stamp;
use super::{Builder, Prepared, Program, command, course, folder, java, path_argument};
use crate::error::{Context, Error, Result, Unfit};
use crate::hash::Hash;
use crate::process::Launch;
use crate::text;

/// The extension of a script, and the program that runs it where it lies.
const INTERPRETERS: [(&str, &str); 3] = [("py", "python3"), ("js", "node"), ("sh", "bash")];

/// The extension of a source file, the name of its copy, and the command that makes `bot` of that.
const COMPILERS: [(&str, &str, &str); 5] = [
    ("rs", "bot.rs", "rustc --edition 2021 -C opt-level=3 -o bot bot.rs"),
    ("c", "bot.c", "cc -O2 -pthread -o bot bot.c -lm"),
    ("cpp", "bot.cpp", "c++ -std=gnu++20 -O2 -pthread -o bot bot.cpp"),
    ("hs", "Main.hs", "ghc -O2 -o bot Main.hs"),
    ("go", "bot.go", "go build -o bot bot.go"),
];

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The extensions of source files, for a message.
pub fn extensions() -> String {
    let known = INTERPRETERS.iter().map(|row| row.0).chain(COMPILERS.iter().map(|row| row.0)).chain(["java"]);
    known.map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(" ")
}

/// Whether a file is, by its name, one that can be a whole bot.
pub fn is_bot(path: &Path) -> bool {
    let extension = format!(".{}", extension(path));
    extensions().split(' ').any(|known| known == extension)
}

/// Whether a file that a command names is code that an interpreter runs.
pub fn is_script(path: &Path) -> bool {
    let extension = extension(path);
    INTERPRETERS.iter().any(|row| row.0 == extension)
        || ["jar", "java", "hs", "mjs", "cjs", "rb", "pl", "lua", "jl"].contains(&extension.as_str())
}

/// Whether a file is, by its name, one that people write: a bot's source, a bot.toml or a suite.
pub fn is_source(path: &Path) -> bool {
    let extension = extension(path);
    is_script(path)
        || COMPILERS.iter().any(|row| row.0 == extension)
        || ["h", "hpp", "toml"].contains(&&*extension)
}

pub fn prepare(path: &Path, builder: &Builder) -> Result<Prepared> {
    if !path.is_file() {
        return Err(Error::input(format!("{} is not a plain file", path.display())));
    }
    let file = std::path::absolute(path).context("cannot find the current folder")?;
    let (stamp, extension) = (Stamp::new(&file)?, extension(path));
    let digest = Hash::new("file").field(&extension).field(super::files::content_hash(&file)?);
    let interpreter = INTERPRETERS.iter().find(|row| row.0 == extension).map(|row| row.1);

    let program = if let Some(recipe) = recipe(&file, &extension)? {
        let build = builder.build(&recipe, &file).map_err(|error| match error {
            Error::Unfit(unfit) if unfit.detail.contains('\n') => {
                let advice = course::missing_packages(&unfit.detail).unwrap_or_else(|| advice(path, &recipe));
                Unfit { detail: format!("{}\n{advice}", unfit.detail), ..unfit }.into()
            }
            other => other,
        })?;
        let (folder, mut readable) = (build.files(), Vec::new());
        let word = |name: &str| folder.join(name).to_string_lossy().into_owned();
        let argv = match (interpreter, extension.as_str()) {
            (Some(interpreter), _) => vec![interpreter.into(), word(&recipe.files[0].0.to_string_lossy())],
            (_, "java") => {
                let class = java::classes(&text::read_file(&file)?)?.1;
                vec!["java".into(), "-XX:+UseSerialGC".into(), "-cp".into(), word(""), class]
            }
            _ => vec![word("bot")],
        };
        readable.extend(command::locate(&argv[0], &folder)?.into_iter().chain([folder, file.clone()]));
        Program {
            launch: Launch { argv, readable, ..Launch::default() },
            build: Some(build),
            ..Program::default()
        }
    } else {
        let mut readable = match interpreter {
            Some(interpreter) => command::locate(interpreter, path)?,
            None => command::require_executable(&file, &path.to_string_lossy()).map(|()| Vec::new())?,
        };
        readable.push(file.clone());
        let argv = interpreter.map(String::from).into_iter().chain([file.to_string_lossy().into()]).collect();
        Program {
            launch: Launch { argv, readable, ..Launch::default() },
            stamps: vec![stamp],
            ..Program::default()
        }
    };
    Ok(Prepared { program, digest, own_files: vec![file] })
}

/// For a file that needs others beside it.
pub fn folder_advice(file: &Path) -> String {
    match file.parent().filter(|folder| folder.join(folder::MANIFEST).is_file()) {
        Some(folder) => format!("To play the whole bot, name its folder: {}", path_argument(folder)),
        None => format!("A bot of several files is a folder with a {}", folder::MANIFEST),
    }
}

/// What a compiler's words do not tell.
fn advice(file: &Path, recipe: &Recipe) -> String {
    let copy = recipe.files[recipe.files.len() - 1].0.display();
    let is_alone = !file.with_file_name(folder::MANIFEST).is_file();
    let more = if is_alone && recipe.files.len() == 1 && extension(file) == "hs" {
        format!("It needs a `main`, unless it is a course submission in the module {}", course::modules())
    } else if recipe.files[0].0 == Path::new(java::COMPACT_CLASS).with_extension("java") {
        "A `main` outside a class needs JDK 25 or later; `javac -version` shows yours".into()
    } else {
        folder_advice(file)
    };
    format!("({} is built alone, as {copy}. {more})", path_argument(file))
}

/// How to build the file, or `None` if it runs as it is.
fn recipe(file: &Path, extension: &str) -> Result<Option<Recipe>> {
    let compiler = COMPILERS.iter().find(|row| row.0 == extension);
    if compiler.is_none() && !["java", "sh"].contains(&extension) {
        return Ok(None);
    }
    // Not every compiler takes a byte-order mark, and no shell takes CRLF.
    let source = text::read_file(file)?.replace("\r\n", "\n");
    let written = |name: &str, text: &str| (name.into(), Source::Text(text.into()));
    let (files, build) = match compiler {
        Some(&(_, name, build)) => match course::adapt(&source).filter(|_| extension == "hs") {
            Some(files) => (files.iter().map(|(name, text)| written(name, text)).collect(), build.into()),
            None => match course::module(&source).filter(|_| extension == "hs") {
                Some((module, _)) => (vec![written(name, &source)], format!("{build} -main-is \"{module}\"")),
                None => (vec![written(name, &source)], build.into()),
            },
        },
        None if extension == "java" => {
            let name = format!("{}.java", java::classes(&source)?.0);
            (vec![written(&name, &source)], format!("javac -encoding UTF-8 -d . {name}"))
        }
        None if std::fs::read(file).is_ok_and(|bytes| bytes == source.as_bytes()) => return Ok(None),
        None => return Ok(Some(Recipe { files: vec![written("bot.sh", &source)], build: None })),
    };
    Ok(Some(Recipe { files, build: Some(command::split(&build)?) }))
}
