//! The replay page. By itself it is one file that needs no network; the site serves the same parts.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::analysis::Review;
use super::replay::Replay;
use crate::error::{Context, Result};
use crate::hash::Hash;
use crate::program::cache;

/// The player's elements, which the script fills from the [`data`] on the same page.
pub const PLAYER: &str = include_str!("player.html");
pub const STYLE: &str = concat!(
    include_str!("theme.css"),
    include_str!("board.css"),
    include_str!("player.css"),
    include_str!("review.css")
);
pub const SCRIPT: &str = concat!(
    include_str!("board.js"),
    include_str!("chart.js"),
    include_str!("games.js"),
    include_str!("review.js"),
    include_str!("shown.js"),
    include_str!("player.js")
);
/// The start of every page's head.
pub const HEAD: &str = include_str!("head.html");

/// A replay as an element that no text in it can close.
pub fn data(replay: &Replay) -> Result<String> {
    reviewed_data(replay, None)
}

/// The same with its analysis.
pub fn reviewed_data(replay: &Replay, review: Option<&Review>) -> Result<String> {
    #[derive(Serialize)]
    struct Reviewed<'a> {
        #[serde(flatten)]
        replay: &'a Replay,
        #[serde(skip_serializing_if = "Option::is_none")]
        review: Option<&'a Review>,
    }
    let json = serde_json::to_string(&Reviewed { replay, review })
        .system("cannot write JSON")?
        .replace('<', r"\u003c");
    Ok(format!("<script type=\"application/json\" class=\"replay\">{json}</script>\n"))
}

/// A whole page around the [`data`] of one game or more.
pub fn document(data: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n{HEAD}<title>Replay</title>\n<style>\n{STYLE}</style>\n\
         </head>\n<body>\n<main>\n{PLAYER}</main>\n{data}<script>\n{SCRIPT}</script>\n</body>\n</html>\n"
    )
}

/// Writes a game's page to the user's cache.
pub fn keep(replay: &Replay) -> Result<PathBuf> {
    let page = document(&data(replay)?);
    cache::keep("pages", &format!("{}.html", &Hash::new("page").field(&page).hex()[..12]), page.as_bytes())
}

/// The `file://` link to a file.
pub fn link(path: &Path) -> Result<String> {
    let path = std::path::absolute(path).context("cannot find the current folder")?;
    let escaped = path.as_os_str().as_bytes().iter().map(|&byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
        if is_plain { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    });
    Ok(format!("file://{}", escaped.collect::<String>()))
}
