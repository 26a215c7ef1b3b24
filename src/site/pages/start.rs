//! "Get started": all that a newcomer needs to know.

use std::time::Duration;

use askama::Template;
use bytesize::ByteSize;

use super::{markdown, render};
use crate::error::Result;
use crate::game::Limits;
use crate::process::sandbox::{MAX_TASKS, SCRATCH_BYTES};
use crate::program::source_extensions;
use crate::site::competition::Primer;
use crate::site::competition::practice::PRACTICE_QUOTA;
use crate::site::competition::upload::{MAX_ARCHIVE, MAX_SOURCE, UNPACKED, UPLOAD_QUOTAS};
use crate::site::snapshot::CompetitionState;
use crate::text::{self, count};

#[derive(Template)]
#[template(path = "start.html")]
struct Start<'a> {
    competition: &'a CompetitionState,
    primer: &'a Primer,
    rules: Option<String>,
    limits: Vec<String>,
    extensions: String,
}

fn language_name(language: &str) -> String {
    match language {
        "cpp" => "C++".into(),
        "javascript" => "JavaScript".into(),
        _ => language[..1].to_uppercase() + &language[1..],
    }
}

pub fn page(competition: &CompetitionState, primer: &Primer) -> Result<String> {
    let (rules, limits) = (primer.rules().map(markdown::html), limits(primer));
    render(&Start { competition, primer, rules, limits, extensions: source_extensions() })
}

fn limits(primer: &Primer) -> Vec<String> {
    let (setup, time) = (&primer.setup, |ms| text::duration(Duration::from_millis(ms)));
    let Limits { move_ms, start_ms, idle_ms, memory_bytes, max_plies, .. } = setup.limits;
    let credit = match setup.limits.has_credit() {
        true => {
            "Time that you do not use is called credit. You may spend it on later moves of the same game."
        }
        false => "Time that you do not use is lost.",
    };
    let opening = Some(setup.opening_plies as u64).filter(|&plies| plies > 0);
    let build_time = text::duration(setup.builder(true).build_time);
    let of_a_game = [
        move_ms.map(|ms| format!("Each move may take {} of CPU time. {credit}", time(ms))),
        Some("The clock counts the CPU time of all your threads, so a busy server costs you nothing.".into()),
        start_ms.map(|ms| format!("Starting your bot may take {} of CPU time.", time(ms))),
        idle_ms.map(|ms| format!("A bot that waits for {} without computing or answering loses.", time(ms))),
        memory_bytes.map(|bytes| format!("Your bot may use {} of memory.", ByteSize(bytes))),
        opening.map(|plies| {
            format!("The referee makes the first {} of each ranked game at random.", count(plies, "move"))
        }),
        setup.book.as_ref().map(|_| {
            "The referee makes the first moves of each ranked game, from a book of openings.".into()
        }),
        max_plies.map(|plies| {
            format!("A game that is not over after {} ends in a draw.", count(plies as u64, "ply"))
        }),
    ];
    let of_the_site = [
        "A bot that exceeds a limit, crashes or makes an illegal move forfeits: it loses that game.".into(),
        format!(
            "Your bot has no network, and sees only its own files and the system's. It may have {MAX_TASKS} threads \
             and processes, and write {} of temporary files.",
            ByteSize(SCRATCH_BYTES)
        ),
        format!("Building it may take {build_time} of CPU time. A build cannot download anything."),
        format!(
            "You can upload a single source file of up to {} MiB, or a folder of up to {} MiB when it is packed. \
             Unpacked, the folder can hold up to {} files and {} MiB.",
            MAX_SOURCE >> 20,
            MAX_ARCHIVE >> 20,
            UNPACKED.files,
            UNPACKED.bytes >> 20
        ),
        format!(
            "You are allowed {}, {} and {}.",
            UPLOAD_QUOTAS[0].words, UPLOAD_QUOTAS[1].words, PRACTICE_QUOTA.words
        ),
    ];
    of_a_game.into_iter().flatten().chain(of_the_site).collect()
}
