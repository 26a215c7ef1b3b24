//! Cargo stops if it finds a configuration file that it cannot read, and such a file may hold secrets.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

const SECRET_KEYS: [&str; 6] =
    ["token", "secret-key", "credential-provider", "credential-alias", "env", "proxy"];

const GIT_CONFIG: &str = "/etc/gitconfig";

#[derive(Serialize, Deserialize)]
pub struct Config {
    pub path: PathBuf,
    /// Its settings, without the secret ones.
    pub public: String,
    /// Whether the file itself shows more than those.
    pub has_secrets: bool,
}

/// The files that cargo reads when it runs in `folder`, but for the bot's own.
pub fn of_build(cargo_home: Option<&Path>, folder: &Path) -> Vec<Config> {
    let folders =
        folder.ancestors().skip(1).map(|above| above.join(".cargo")).chain(cargo_home.map(PathBuf::from));
    let paths = folders.flat_map(|folder| ["config", "config.toml"].map(|name| folder.join(name)));
    let read = |path: PathBuf| {
        let text = crate::text::read_file(&path).ok()?;
        let all: Table = text.parse().unwrap_or_default();
        let public = without_secrets(&all);
        // A comment can hold one too.
        let has_secrets = public != all || looks_secret(&text);
        Some(Config { path, public: public.to_string(), has_secrets })
    };
    // Cargo opens its git dependencies with this file's settings, and needs none of them.
    let git = crate::text::read_file(GIT_CONFIG.as_ref()).ok().map(|text| Config {
        path: GIT_CONFIG.into(),
        public: String::new(),
        has_secrets: looks_secret(&text),
    });
    paths.filter_map(read).chain(git).collect()
}

fn looks_secret(text: &str) -> bool {
    let has_login = text.split_whitespace().any(|word| without_login(word) != word);
    has_login
        || ["token", "secret", "password", "authorization"]
            .iter()
            .any(|word| text.to_lowercase().contains(word))
}

fn without_secrets(table: &Table) -> Table {
    let public = table.iter().filter(|(key, _)| !SECRET_KEYS.contains(&key.as_str())).map(|(key, value)| {
        let value = match value {
            Value::Table(inner) => without_secrets(inner).into(),
            Value::String(text) => without_login(text).into(),
            other => other.clone(),
        };
        (without_login(key), value)
    });
    public.collect()
}

/// A URL without its `user:password@`. The user of an `ssh://` URL is no secret.
fn without_login(text: &str) -> String {
    let Some((scheme, rest)) = text.split_once("://").filter(|(scheme, _)| !scheme.ends_with("ssh")) else {
        return text.into();
    };
    let host = rest.split('/').next().and_then(|authority| authority.rfind('@')).map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}
