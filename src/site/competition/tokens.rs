//! A token is the slug of a name, a dot and a secret. The folder keeps only its hash, in a file for each name.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::folder::{self, Folder, TOKENS};
use crate::error::{Error, Result};
use crate::hash::Hash;
use crate::site::route::slug;

const LONGEST_NAME: usize = 40;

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

/// The name must do as the stem of an entry.
pub fn parse_name(name: &str) -> Result<String, String> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    if is_plain && !name.starts_with('.') && (1..=LONGEST_NAME).contains(&name.chars().count()) {
        return Ok(name.into());
    }
    Err(format!(
        "a name is up to {LONGEST_NAME} letters, digits, `.`, `_` and `-`, and does not begin with a dot"
    ))
}

/// Makes a token, which ends any earlier one of that name.
pub fn make(folder: &Folder, name: &str) -> Result<String> {
    let mut secret = [0; 16];
    getrandom::fill(&mut secret).map_err(|error| Error::System(format!("cannot draw a token: {error}")))?;
    let token = format!("{}.{:032x}", slug(name), u128::from_le_bytes(secret));
    folder::store(&file(folder, &slug(name)), &Holder { name: name.into(), hash: hash(&token) })?;
    Ok(token)
}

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
