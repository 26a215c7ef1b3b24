//! The replay page. By itself it is one file that needs no network; the site serves the same parts.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::replay::Replay;
use crate::destination;
use crate::error::{Context, Result};
use crate::hash::Hash;
use crate::program::cache;

/// The player's elements, which the script fills from the [`data`] on the same page.
pub const PLAYER: &str = include_str!("player.html");
pub const STYLE: &str =
    concat!(include_str!("theme.css"), include_str!("board.css"), include_str!("player.css"));
pub const SCRIPT: &str =
    concat!(include_str!("board.js"), include_str!("chart.js"), include_str!("player.js"));
/// The start of every page's head.
pub const HEAD: &str = include_str!("head.html");

/// The cache keeps the newest pages, as many as fit in both limits.
const KEPT_PAGES: usize = 200;
const KEPT_BYTES: u64 = 64 << 20;

/// A replay as an element that no text in it can close.
pub fn data(replay: &Replay) -> Result<String> {
    let json = serde_json::to_string(replay).system("cannot write JSON")?.replace('<', r"\u003c");
    Ok(format!("<script type=\"application/json\" class=\"replay\">{json}</script>\n"))
}

/// A whole page around the [`data`] of one game or more.
pub fn document(data: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n{HEAD}<title>Replay</title>\n<style>\n{STYLE}</style>\n\
         </head>\n<body>\n<main>\n{PLAYER}</main>\n{data}<script>\n{SCRIPT}</script>\n</body>\n</html>\n"
    )
}

/// Writes a game's page to the user's cache, and makes room for it.
pub fn keep(replay: &Replay) -> Result<PathBuf> {
    let (folder, page) = (cache::folder("pages")?, document(&data(replay)?));
    let path = folder.join(format!("{}.html", &Hash::new("page").field(&page).hex()[..12]));
    destination::write_file(&path, page.as_bytes())?;
    let files = fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut pages: Vec<_> = files.filter_map(|file| Some((file.metadata().ok()?, file.path()))).collect();
    pages.sort_by_key(|(file, other)| std::cmp::Reverse((*other == path, file.modified().ok())));
    let mut bytes = 0;
    for (newer, (file, other)) in pages.iter().enumerate() {
        bytes += file.len();
        if newer >= KEPT_PAGES || (newer > 0 && bytes > KEPT_BYTES) {
            // Another referee may have been quicker.
            let _ = fs::remove_file(other);
        }
    }
    Ok(path)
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
