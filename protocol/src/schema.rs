//! Generates the three schemas from the types. `BLESS=1 cargo test -p referee-protocol` rewrites the files.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use crate::{Board, FromBot, Move, Player, ToBot, game, v2};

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

/// One line of referee's protocol 2, in either direction.
#[derive(JsonSchema)]
#[schemars(untagged, rename = "Message")]
#[expect(dead_code, reason = "only its schema is used")]
enum Message2 {
    ToBot(v2::ToBot),
    FromBot(v2::FromBot),
}

/// One line between the referee and a game, in either direction.
#[derive(JsonSchema)]
#[schemars(untagged, rename = "Message")]
#[expect(dead_code, reason = "only its schema is used")]
enum GameMessage {
    ToGame(game::ToGame),
    FromGame(game::FromGame),
}

#[test]
fn the_published_schemas_follow_the_types() {
    for (file, schema) in [
        ("schema.json", schemars::schema_for!(Message)),
        ("schema-2.json", schemars::schema_for!(Message2)),
        ("schema-game.json", schemars::schema_for!(GameMessage)),
    ] {
        let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, &generated).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), generated, "run with BLESS=1 to rewrite {file}");
    }
}
