//! Games that users bring.

mod boards;
mod check;
mod faults;
mod logs;
mod openspiel;
mod seats;
pub mod secrets;
mod starters;

use serde_json::Value;

use crate::support::{Lab, list, repository};

/// A folder with one of `tests/games/` in `game`, on the kit that `new-game` writes.
pub fn with_game(name: &str) -> Lab {
    let lab = Lab::new();
    lab.run("new-game python game").exits(0);
    std::fs::copy(repository(&format!("tests/games/{name}/game.py")), lab.path("game/game.py")).unwrap();
    lab
}

/// A bot of protocol 2 in shell, which runs this at each turn.
pub fn bot(turn: &str) -> String {
    format!(
        r#"play() {{ echo "{{\"type\":\"move\",\"move\":$1}}"; }}
while read -r line; do case $line in
  *'"type":"start"'*) echo '{{"type":"ready","protocol":2}}' ;;
  *'"type":"turn"'*) {turn} ;;
esac; done
"#
    )
}

/// All moves of a record, with their seats and times.
fn turns(record: &Value) -> impl Iterator<Item = &Value> {
    list(&record["steps"]).iter().flat_map(list)
}

fn moves(record: &Value) -> Value {
    turns(record).map(|turn| turn["move"].clone()).collect()
}

#[test]
fn the_examples_have_the_kit_that_new_game_writes() {
    let lab = Lab::new();
    lab.run("new-game python game").exits(0);
    for example in ["othello", "poker", "trails"] {
        let kit = std::fs::read_to_string(repository(&format!("examples/{example}/wire.py"))).unwrap();
        assert!(kit == lab.read("game/wire.py"), "{example} has another wire.py");
    }
}
