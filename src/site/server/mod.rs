//! The site's routes: those for everybody, for the holder of a token, and for the organiser.

mod cache;
mod entrant;
mod organiser;
pub mod public;

use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use cache::{Cache, Gifs};
use serde::de::DeserializeOwned;

use super::Competition;
use super::hand;
use super::http::{self, Refusal};
use crate::error::Result;

struct Site {
    competition: Arc<Competition>,
    by_hand: Arc<hand::Games>,
    pages: Cache,
    gifs: Gifs,
    /// How many uploads each entrant is sending just now.
    uploading: Mutex<HashMap<String, usize>>,
}

/// Answers until the competition stops.
pub fn serve(listener: TcpListener, competition: Arc<Competition>) -> Result<()> {
    let (pages, gifs, uploading) = Default::default();
    let by_hand = Arc::new(hand::Games::default());
    let site =
        Arc::new(Site { competition: competition.clone(), by_hand: by_hand.clone(), pages, gifs, uploading });
    let router = Router::new().merge(entrant::routes()).merge(organiser::routes()).merge(public::routes());
    let router = router.with_state(site).merge(hand::routes(by_hand.clone()));
    let served = http::serve(listener, router, || competition.check_running());
    by_hand.stop();
    served
}

/// The token in `Authorization: Bearer TOKEN`, or an empty one.
fn token(headers: &HeaderMap) -> String {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).unwrap_or_default().1.trim().into()
}

/// A request's JSON, whatever its `Content-Type`, since `curl -d` sets another.
fn json_body<T: DeserializeOwned>(body: &Bytes) -> Result<T, Refusal> {
    serde_json::from_slice(body)
        .map_err(|why| Refusal::bad_request(format!("the request's JSON is wrong: {why}")))
}

/// Bytes that a browser saves and never shows.
fn download(file: &str, bytes: Vec<u8>) -> Response {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
    let escaped =
        |byte: u8| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let disposition =
        format!("attachment; filename*=UTF-8''{}", file.bytes().map(escaped).collect::<String>());
    let kind = "application/octet-stream".to_owned();
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, disposition)], bytes).into_response()
}
