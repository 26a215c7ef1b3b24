//! Generates `schema.json` from the types. `BLESS=1 cargo test -p referee-protocol` rewrites the file.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Board, FromBot, Move, Player, ToBot};

macro_rules! described {
    ($name:ident, $schema:tt) => {
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

described!(Player, { "enum": [1, -1] });
described!(Move, { "type": "array", "items": { "type": "integer" } });
described!(Board, { "type": "array", "items": { "type": "array", "items": { "type": "integer" } } });

/// One line of referee's protocol 1, in either direction.
#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Message {
    ToBot(ToBot),
    FromBot(FromBot),
}

#[test]
fn the_published_schema_follows_the_types() {
    let generated = serde_json::to_string_pretty(&schemars::schema_for!(Message)).unwrap() + "\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schema.json");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), generated, "run with BLESS=1 to rewrite it");
}
