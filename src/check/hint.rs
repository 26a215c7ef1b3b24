//! Hints that follow from how a bot failed. Where there is none, the hint of the failed check applies.

use super::Check;
use super::trial::Trial;
use crate::game::{Forfeit, reason};
use crate::text::{listed, plain};

/// So many files that are left out are named.
const NAMED_FILES: usize = 5;

pub fn for_trial(check: Check, trial: &Trial) -> Option<String> {
    let forfeit = trial.forfeit()?;
    let hint = match forfeit.reason.as_str() {
        reason::CRASH => return Some(for_crash(check, trial, forfeit)),
        reason::TIMEOUT if !trial.seen.was_ready => {
            "Do less before `ready`, or allow more with --start-time."
        }
        reason::MEMORY if !trial.seen.was_ready => "Set up smaller tables, or allow more with --memory.",
        _ => return None,
    };
    Some(hint.into())
}

fn for_crash(check: Check, trial: &Trial, forfeit: &Forfeit) -> String {
    let stderr = forfeit.stderr();
    let left_out = trial.bot.left_out_files();
    let is_named = |file: &&String| file.rsplit('/').next().is_some_and(|name| stderr.contains(name));
    if let Some(file) = left_out.iter().find(is_named) {
        return format!("It names {}, but {}", plain(file), why_left_out("that file is"));
    }
    let status = forfeit.evidence.as_ref().and_then(|evidence| evidence.status.as_ref()?.as_str());
    let mut hint = match (stderr.trim().is_empty(), status) {
        (true, Some("exit code 0")) => "It must keep reading and answering lines until its stdin ends.",
        (true, _) => {
            "The bot ended without printing anything to stderr. Make it print its errors there, or run it \
             in a debugger."
        }
        (false, _) => "The bot has crashed, and its stderr should say where. Fix that error first.",
    }
    .to_owned();
    if !matches!(check, Check::StartUp | Check::Answers) {
        // Only this check's games make it crash, so what they change is the likely cause.
        hint += &format!(" {}", check.hint(trial.scenario.setup.has_board()));
    } else if !left_out.is_empty() && stderr.lines().count() <= 1 {
        let files: Vec<_> = left_out.iter().take(NAMED_FILES).map(|file| plain(file)).collect();
        hint += &format!(" If it needs {}: {}", listed(&files), why_left_out("such a file is"));
    }
    hint
}

fn why_left_out(subject: &str) -> String {
    format!(
        "{subject} not in the copy of its folder that it runs in. A file is left out if a .gitignore names \
         it, if `files` in bot.toml does not, or if its name starts with a dot or ends in .log. List every \
         file that the bot needs under `files`."
    )
}
