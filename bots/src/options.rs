//! The `KEY=VALUE,…` after a built-in's name.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::model::Consulted;

/// The options of one bot, each of which it knows.
pub struct Options<'a> {
    bot: &'a str,
    given: Vec<(&'static str, &'a str)>,
    /// The rules, if it is to play a user's game.
    pub consulted: Option<Consulted>,
}

impl<'a> Options<'a> {
    pub fn parse(bot: &'a str, known: &[&'static str], text: &'a str) -> Result<Self, String> {
        let mut given = Vec::new();
        for option in text.split(',').map(str::trim).filter(|option| !option.is_empty()) {
            let (key, value) = option.split_once('=').unwrap_or((option, ""));
            let Some(&key) = known.iter().find(|known| known.eq_ignore_ascii_case(key.trim())) else {
                return Err(match known {
                    [] => format!("@{bot} takes no options"),
                    _ => format!("@{bot} has no option {key:?}; it takes {}", known.join(", ")),
                });
            };
            if given.iter().any(|&(earlier, _)| earlier == key) {
                return Err(format!("@{bot} is given {key} twice"));
            }
            given.push((key, value.trim()));
        }
        Ok(Self { bot, given, consulted: None })
    }

    /// The value of `key`, if it is given.
    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.given.iter().find(|&&(given, _)| given == key).map(|&(_, text)| text)
    }

    /// The value of `key` as a number, if it is given.
    pub fn number<T>(&self, key: &str, range: RangeInclusive<T>) -> Result<Option<T>, String>
    where
        T: FromStr + PartialOrd + Display,
    {
        let Some(text) = self.text(key) else { return Ok(None) };
        let value = text.parse().ok().filter(|value| range.contains(value));
        let (bot, least, most) = (self.bot, range.start(), range.end());
        value
            .map(Some)
            .ok_or_else(|| format!("@{bot}: write {key}=N with N from {least} to {most}, not {text:?}"))
    }
}
