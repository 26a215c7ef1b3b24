//! Bots that are an executable or a command line.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use nix::unistd::{AccessFlags, access};

use super::files::{Stamp, content_hash};
use super::{Prepared, Program, language};
use crate::error::{Context, Error, Result};
use crate::hash::Hash;
use crate::process::Launch;
use crate::text::{odd_space_hint, quoted};

pub fn split(text: &str) -> Result<Vec<String>> {
    match shlex::split(text) {
        None => Err(Error::input(format!("a quote is not closed in the command {:?}", quoted(text)))),
        Some(words) if words.is_empty() => Err(Error::input("the command is empty")),
        Some(words) => Ok(words),
    }
}

pub fn prepare(text: &str, base: &Path) -> Result<Prepared> {
    let argv = split(text)?;
    if argv.len() == 1 && (argv[0].contains('/') || which::which(&argv[0]).is_err()) {
        return Err(Error::input(format!(
            "there is no file, folder or program {}. For your own bot, give the path of its folder, which is `.` if \
             you are in it. A built-in bot begins with @, and `referee bot` lists those",
            quoted(text)
        )));
    }
    let mut readable = locate(&argv[0], base)?;
    let (digest, own_files) = digest_words(Hash::new("command"), &argv, base)?;
    // Other files that a command names may be the bot's to write.
    let is_run = |file: &&PathBuf| language::is_script(file) || access(*file, AccessFlags::X_OK).is_ok();
    let stamps = own_files.iter().filter(is_run).map(|file| Stamp::new(file)).collect::<Result<_>>()?;
    readable.extend(own_files.iter().cloned());
    let launch = Launch { argv, readable, ..Launch::default() };
    // An interpreter that is named by its path is part of the system, not of the bot.
    let own_files = own_files.into_iter().filter(|file| !is_on_path(file)).collect();
    Ok(Prepared { program: Program { launch, stamps, ..Program::default() }, digest, own_files })
}

fn is_on_path(file: &Path) -> bool {
    let found = file.file_name().and_then(|name| which::which_all(name).ok());
    found.into_iter().flatten().any(|program| program == file)
}

/// Adds the words to the digest, each that names a file by the file's content, and lists those files.
pub fn digest_words(mut digest: Hash, words: &[String], base: &Path) -> Result<(Hash, Vec<PathBuf>)> {
    let mut files = Vec::new();
    for word in words {
        let option = word.split_once('=').filter(|_| !base.join(word).is_file());
        let (key, value) = option.unwrap_or(("", word));
        let path = base.join(value);
        if path.is_file() {
            digest = digest.field("file").field(key).field(content_hash(&path)?);
            files.push(std::path::absolute(&path).context("cannot find the current folder")?);
        } else if let Some(inner) = shlex::split(word).filter(|inner| inner.len() > 1) {
            // A command within the command, as after `sh -c`.
            let (inner_digest, named) = digest_words(Hash::new("inner"), &inner, base)?;
            digest = digest.field("words").field(inner_digest.hex());
            files.extend(named);
        } else {
            digest = digest.field("word").field(word);
        }
    }
    Ok((digest, files))
}

/// Checks that a command's first word can be run from `folder`, and gives what the sandbox must let it
/// read for that, if it comes from `PATH`: the program and its installation's libraries.
pub fn locate(program: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    if program.contains('/') {
        return require_executable(&folder.join(program), &quoted(program)).map(|()| Vec::new());
    }
    let Ok(found) = which::which(program) else {
        let hint = if folder.join(program).is_file() {
            format!("; for the file here, write ./{program}")
        } else {
            odd_space_hint(program).into()
        };
        return Err(Error::input(format!("{} is not installed, or not on the PATH{hint}", quoted(program))));
    };
    let real = found.canonicalize().context(format_args!("cannot find {}", found.display()))?;
    let roots =
        [&found, &real].map(|path| path.parent().filter(|bin| bin.ends_with("bin")).and_then(Path::parent));
    let parts =
        roots.into_iter().flatten().flat_map(|root| ["lib", "pyvenv.cfg"].map(|part| root.join(part)));
    Ok(parts.filter(|part| part.exists()).chain([real.clone()]).collect())
}

/// Names the usual reasons for which the kernel refuses to run a file, and explains badly.
pub fn require_executable(path: &Path, shown: &str) -> Result<()> {
    // Opening a pipe would wait for ever.
    if path.exists() && !path.is_file() {
        return Err(Error::input(format!("cannot run {shown}: it is not a plain file")));
    }
    let mut start = Vec::new();
    File::open(path)
        .and_then(|file| file.take(256).read_to_end(&mut start))
        .context(format_args!("cannot run {shown}"))?;
    let refuse = |why: &str| Err(Error::input(format!("cannot run {shown}: {why}")));
    let first_line = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    if path.extension().is_some_and(|extension| extension == "safetensors") {
        return refuse(&format!("a model plays as @net:model={shown}"));
    }
    if access(path, AccessFlags::X_OK).is_err() {
        return refuse(&format!(
            "it is not executable (chmod +x makes it so), and only {} files are run as source",
            language::extensions()
        ));
    }
    if first_line.starts_with(b"\xef\xbb\xbf#!") {
        return refuse("there is a byte-order mark before its #! line; save it as UTF-8 without one");
    }
    let Some(line) = first_line.strip_prefix(b"#!") else {
        return if start.starts_with(b"\x7fELF") {
            Ok(())
        } else {
            refuse("it is not a Linux program, and has no #! line")
        };
    };
    if line.ends_with(b"\r") {
        return refuse("its #! line ends in CRLF; save it with Unix line endings");
    }
    let line = String::from_utf8_lossy(line);
    let mut words = line.split_whitespace();
    let interpreter = match (words.next().unwrap_or_default(), words.next()) {
        (env, Some(name)) if env.ends_with("/env") && !name.starts_with('-') => name,
        (interpreter, _) => interpreter,
    };
    which::which(interpreter)
        .map(drop)
        .or_else(|_| refuse(&format!("its #! line needs {interpreter}, which is not installed")))
}
