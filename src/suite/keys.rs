//! A TOML table whose every mistake is told with its line.

use std::fmt::Display;

use referee_rules::Player;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::{Error, Result};
use crate::text::{self, error_at};

#[derive(Clone, Copy)]
pub struct Keys<'a> {
    file: &'a str,
    text: &'a str,
    table: &'a DeTable<'a>,
    /// Where the table begins in the text.
    pub start: usize,
}

pub fn parse<'a>(file: &str, text: &'a str) -> Result<DeTable<'a>> {
    DeTable::parse(text).map(Spanned::into_inner).map_err(|error| {
        let why = format!("this is not TOML: {}{}", error.message(), text::odd_space_hint(text));
        error_at(file, text, error.span().map_or(0, |span| span.start), why)
    })
}

impl<'a> Keys<'a> {
    pub fn top(file: &'a str, text: &'a str, table: &'a DeTable<'a>) -> Self {
        Self { file, text, table, start: 0 }
    }

    pub fn value(&self, key: &str) -> Option<&'a DeValue<'a>> {
        self.table.get(key).map(Spanned::get_ref)
    }

    /// An error at the key's line or, if the table lacks it, at the table's.
    pub fn wrong(&self, key: &str, why: impl Display) -> Error {
        let offset = self.table.get(key).map_or(self.start, |value| value.span().start);
        error_at(self.file, self.text, offset, why)
    }

    /// Places an error from elsewhere at the key's line, if it is the user's mistake.
    pub fn blame<T>(&self, key: &str, result: Result<T>) -> Result<T> {
        result.map_err(|error| match error {
            Error::Input(_) | Error::Unfit(_) => self.wrong(key, error),
            other => other,
        })
    }

    /// `place` goes on from "keys".
    pub fn allow_only(&self, known: &[&str], place: &str) -> Result<()> {
        let unknown = self.table.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        let Some(key) = unknown.min_by_key(|key| key.span().start) else { return Ok(()) };
        let name = text::quoted(key.get_ref());
        let why = format!("unknown key `{name}`; the keys {place} are {}", known.join(", "));
        Err(error_at(self.file, self.text, key.span().start, why))
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let Some(value) = self.table.get(key) else { return Ok(None) };
        T::deserialize(value.clone().into_deserializer()).map(Some).map_err(|error| {
            let offset = error.span().unwrap_or(value.span()).start;
            error_at(self.file, self.text, offset, format!("`{key}`: {}", error.message()))
        })
    }

    /// A value that is read as its flag is. A number needs no quotes.
    pub fn flag<T, E: Display>(&self, key: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<Option<T>> {
        let word = match self.value(key) {
            Some(DeValue::Integer(_)) => self.get::<i64>(key)?.map(|number| number.to_string()),
            Some(DeValue::Float(number)) => Some(number.as_str().into()),
            _ => self.get::<String>(key)?,
        };
        word.map(|word| parse(&word).map_err(|why| self.wrong(key, format!("`{key}`: {why}")))).transpose()
    }

    /// A whole number that is not negative.
    pub fn count(&self, key: &str) -> Result<Option<usize>> {
        self.flag(key, |word| {
            word.parse().map_err(|_| format!("{word:?} is not a whole number of 0 or more"))
        })
    }

    pub fn player(&self) -> Result<Option<Player>> {
        self.flag("player", |word| {
            serde_json::from_str(word.trim_start_matches('+')).map_err(|_| "a player is 1 or -1")
        })
    }

    /// The table under `[key]`.
    pub fn table(&self, key: &str) -> Result<Option<Self>> {
        let Some(value) = self.table.get(key) else { return Ok(None) };
        let table = value.get_ref().as_table();
        let table =
            table.ok_or_else(|| self.wrong(key, format!("write [{key}] on a line, and its keys below")))?;
        Ok(Some(Self { table, start: value.span().start, ..*self }))
    }

    /// The tables under `[[key]]`.
    pub fn tables(&self, key: &str) -> Result<Vec<Self>> {
        let wrong = || self.wrong(key, format!("a case begins with [[{key}]], in double brackets"));
        let Some(value) = self.value(key) else { return Ok(Vec::new()) };
        let keys = |item: &'a Spanned<DeValue<'a>>| {
            Ok(Self {
                table: item.get_ref().as_table().ok_or_else(wrong)?,
                start: item.span().start,
                ..*self
            })
        };
        value.as_array().ok_or_else(wrong)?.iter().map(keys).collect()
    }
}
