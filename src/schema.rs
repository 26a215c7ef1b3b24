//! Generates `docs/schema.json` from the types. `BLESS=1 cargo test --lib` rewrites the file.

use schemars::generate::SchemaSettings;
use serde_json::json;

use crate::cli::{
    check, check_game, doctor, learn, r#match, openings, replay, report, solve, test, tournament, tune,
    verify,
};
use crate::site::{
    competition::{mine, practice, upload},
    pages, server, snapshot,
};

#[test]
fn the_published_schema_follows_the_types() {
    let mut generator = SchemaSettings::default().for_serialize().into_generator();
    macro_rules! outputs {
        ($($name:literal: $shape:ty,)*) => { json!({ $($name: generator.subschema_for::<$shape>()),* }) };
    }
    let outputs = outputs! {
        "play": crate::log::Record,
        "play, a user's game": crate::log::Format2,
        "match": r#match::MatchJson,
        "tournament": tournament::TournamentJson,
        "report": report::ReportJson,
        "replay": replay::json::ReplayJson,
        "replay, a game without a board": replay::json::StepsJson,
        "replay --list": replay::list::ListedJson,
        "openings": openings::OpeningsJson,
        "tune": tune::TuneJson,
        "verify": verify::MismatchJson,
        "test": test::TestJson,
        "check": check::CheckJson,
        "check, without a bot": check_game::CheckGameJson,
        "doctor": doctor::DoctorJson,
        "solve": solve::StrongJson,
        "solve --weak": solve::WeakJson,
        "learn data": learn::data::DataJson,
        "learn train": crate::learning::training::EpochJson,
        "learn compare": learn::compare::CompareJson,
        "/api/standings": pages::json::Overview,
        "/api/games/N": pages::json::Games,
        "/api/entrant/NAME/N": pages::json::EntrantGames,
        "/api/game/ID": crate::view::replay::Replay,
        "/api/final": snapshot::Final,
        "/api/records": snapshot::Records,
        "/api/live": server::public::LiveGames,
        "/api/opponents": server::public::Opponents,
        "/api/me": mine::Private,
        "/api/me/practice": practice::Practice,
        "/api/me/practice/ID": practice::Output,
        "/api/upload/FILE": upload::Receipt,
        "/api/play/ID": crate::site::hand::State,
        "/api, refused": crate::site::http::Refused,
    };
    let schema = json!({
        "$schema": generator.settings().meta_schema,
        "description": "Each property is the JSON that a command prints with --json, or that a route answers.",
        "properties": outputs,
        "$defs": generator.definitions(),
    });
    let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/schema.json");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "run with BLESS=1 to rewrite {path}");
}
