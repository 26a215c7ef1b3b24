//! What strangers may see of a game: no seed, command, path or stderr, even where a bot has quoted one.

use crate::game::{Forfeit, reason};

/// A number this long is a seed, rather than a score or a count of nodes.
const SEED_DIGITS: usize = 12;
const HIDDEN: &str = "[hidden]";

/// A bot's name, without the folders of any file that a built-in's option names.
pub fn name(name: &str) -> String {
    let Some((bot, options)) = name.split_once(':').filter(|_| name.starts_with('@')) else {
        return name.into();
    };
    let shortened = |option: &str| match option.rsplit_once('/') {
        Some((start, file)) => format!("{}{file}", &start[..start.find('=').map_or(0, |at| at + 1)]),
        None => option.into(),
    };
    format!("{bot}:{}", options.split(',').map(shortened).collect::<Vec<_>>().join(","))
}

/// A bot's own words, without absolute paths and seeds.
pub fn text(mut rest: &str) -> String {
    let mut shown = String::with_capacity(rest.len());
    while let Some(first) = rest.chars().next() {
        let before = shown.chars().next_back().unwrap_or(' ');
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let (length, is_secret) = if first == '/' && !before.is_alphanumeric() && before != '<' {
            let length = until(|c| c.is_whitespace() || "\"'`<>".contains(c));
            (length, rest[1..length].contains('/'))
        } else if first.is_ascii_digit() {
            let length = until(|c| !c.is_ascii_digit());
            (length, length >= SEED_DIGITS && before != '.')
        } else {
            (first.len_utf8(), false)
        };
        shown += if is_secret { HIDDEN } else { &rest[..length] };
        rest = &rest[length..];
    }
    shown
}

/// Why a bot forfeited. What it printed by mistake may be anything, a line of its source too.
pub fn forfeit(forfeit: &Forfeit) -> String {
    match forfeit.reason.as_str() {
        reason::ILLEGAL_MOVE | reason::TIMEOUT | reason::STALLED | reason::MEMORY | reason::CRASH => {
            text(&forfeit.detail)
        }
        reason::PROTOCOL => "It wrote a line that was not the expected message.".into(),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_and_paths_are_hidden_and_figures_stay() {
        let info = r#"{"seed":5128000111222333,"file":"/srv/bots/a.py","p":0.3898297483912715,"n":12345678}"#;
        assert_eq!(text(info), r#"{"seed":[hidden],"file":"[hidden]","p":0.3898297483912715,"n":12345678}"#);
        for harmless in ["won 3/4/5", "</b></i>", "a / b", "é/"] {
            assert_eq!(text(harmless), harmless);
        }
    }

    #[test]
    fn a_built_in_keeps_only_the_name_of_its_file() {
        assert_eq!(name("@policy:model=/home/me/net.bin,depth=2"), "@policy:model=net.bin,depth=2");
        assert_eq!(name("alice/Exercise08"), "alice/Exercise08");
    }
}
