//! A token is the slug of a name, a dot and a secret. The folder keeps only its hash, in a file for each name.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::folder::{self, Folder, TOKENS};
use crate::error::{Error, Result};
use crate::hash::Hash;
use crate::site::route::slug;
use crate::text;

const ORGANISER: &str = "state/organiser.json";
/// At four bytes each, these and an extension still fit in the name of a file.
const LONGEST_NAME: usize = 60;
/// Some system refuses each of these in the name of a file, and `~` marks an editor's backup.
const NOT_IN_NAMES: &str = r#"/\:*?"<>|~"#;
/// With these, two names could look the same and differ.
const INVISIBLE: [char; 6] = ['\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}', '\u{feff}'];

#[derive(Serialize, Deserialize)]
struct Organiser {
    hash: String,
}

#[derive(Serialize, Deserialize)]
struct Holder {
    name: String,
    hash: String,
}

fn file(folder: &Folder, slug: &str) -> PathBuf {
    folder.join(TOKENS).join(format!("{slug}.json"))
}

fn hash(token: &str) -> String {
    Hash::new("token").field(token).hex()
}

/// The name as an entrant has it. It must do as the name of a file on any system.
pub fn parse_name(name: &str) -> Result<String, String> {
    let (written, name) = (name.trim(), normalised(name));
    let is_unusable = |c: &char| NOT_IN_NAMES.contains(*c) || INVISIBLE.contains(c) || c.is_control();
    let flaw = if let Some(c) = written.chars().find(is_unusable) {
        format!("contains {c:?}")
    } else if text::plain(&name) != name {
        "contains a mark that changes the direction of writing".into()
    } else if name.starts_with(['.', '@']) {
        format!("begins with `{}`", &name[..1])
    } else if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
        format!("has {}", text::count(name.chars().count() as u64, "character"))
    } else {
        return Ok(name);
    };
    Err(format!(
        "a name is 1 to {LONGEST_NAME} visible characters, has none of {NOT_IN_NAMES} and begins with neither \
         `.` nor `@`, but this one {flaw}"
    ))
}

/// The words of a name, with one plain space between each two, and with `ü` as one character however it was typed.
pub(super) fn normalised(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

fn secret() -> Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret)
        .map_err(|error| Error::System(format!("cannot make a random token: {error}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(secret)))
}

/// Makes a token, which ends any earlier one of that name.
pub fn make(folder: &Folder, name: &str) -> Result<String> {
    let token = format!("{}.{}", slug(name), secret()?);
    folder::store(&file(folder, &slug(name)), &Holder { name: name.into(), hash: hash(&token) })?;
    Ok(token)
}

/// Makes the organiser's token, which ends any earlier one. It has no dot, so it is never an entrant's.
pub fn make_organisers(folder: &Folder) -> Result<String> {
    let token = format!("organiser-{}", secret()?);
    folder::store(&folder.join(ORGANISER), &Organiser { hash: hash(&token) })?;
    Ok(token)
}

pub fn has_organiser(folder: &Folder) -> bool {
    folder.join(ORGANISER).exists()
}

pub fn is_organiser(folder: &Folder, token: &str) -> Result<bool> {
    Ok(has_organiser(folder) && folder::load::<Organiser>(&folder.join(ORGANISER))?.hash == hash(token))
}

/// The entrants that have a token, in order.
pub fn names(folder: &Folder) -> Result<Vec<String>> {
    let mut files = folder::list(&folder.join(TOKENS))?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    let name = |file: &PathBuf| folder::load(file).map(|holder: Holder| holder.name);
    let mut names = files.iter().map(name).collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// Whether any entrant has a token.
pub fn exist(folder: &Folder) -> bool {
    folder::list(&folder.join(TOKENS)).is_ok_and(|files| !files.is_empty())
}

/// The name whose token this is.
pub fn holder(folder: &Folder, token: &str) -> Result<Option<String>> {
    let Some((slug, _)) = token.rsplit_once('.').filter(|_| !token.contains('/')) else { return Ok(None) };
    match folder::load::<Holder>(&file(folder, slug)) {
        // Hashes are compared, so the time that it takes tells nothing of the secret.
        Ok(holder) => Ok((holder.hash == hash(token)).then_some(holder.name)),
        Err(Error::Input(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_organisers_token_and_an_entrants_never_stand_for_each_other() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder::make(scratch.path()).unwrap();
        assert!(!is_organiser(&folder, "").unwrap());
        let (ended, organisers) = (make_organisers(&folder).unwrap(), make_organisers(&folder).unwrap());
        assert!(!exist(&folder));
        let entrants = make(&folder, "organiser").unwrap();
        let tokens = [&organisers, &ended, &entrants];
        assert_eq!(tokens.map(|token| is_organiser(&folder, token).unwrap()), [true, false, false]);
        assert_eq!(
            tokens.map(|token| holder(&folder, token).unwrap()),
            [None, None, Some("organiser".into())]
        );
        assert_eq!(names(&folder).unwrap(), ["organiser"]);
    }
}
