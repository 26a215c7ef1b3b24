//! An author's loop: why a bot loses, tuning it, and proving a change.

mod analysis;
mod books;
mod finding;
mod git;
mod hints;
mod stderr;
mod tables;
mod tuning;

use serde_json::Value;

use crate::support::{Lab, list};

/// A bot of a board game in shell. At each turn it runs `turn`, and then plays its first legal move with `$info`.
fn shell_bot(turn: &str) -> String {
    format!(
        r#"info=null
while read -r line; do case $line in
  *'"type":"start"'*) echo '{{"type":"ready","reuse":true}}' ;;
  *'"type":"turn"'*) {turn}
    legal=${{line#*\"legal\":\[}}
    echo "{{\"type\":\"move\",\"move\":${{legal%%]*}}],\"info\":$info}}" ;;
esac; done
"#
    )
}

/// The moves that the referee made in a game of a built-in game.
fn opening(record: &Value) -> Value {
    list(&record["moves"])[..record["opening"].as_u64().unwrap() as usize].into()
}

/// The rows of a CSV file, as objects of text.
fn rows(lab: &Lab, file: &str) -> Vec<Value> {
    let mut reader = csv::Reader::from_path(lab.path(file)).unwrap();
    let titles = reader.headers().unwrap().clone();
    reader.records().map(|row| titles.iter().zip(&row.unwrap()).collect()).collect()
}
