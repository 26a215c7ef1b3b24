//! `/api/play/ID`: GET gives a game's state, and POST takes the person's answer.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;

use super::Games;
use crate::game::MAX_MOVE_BYTES;
use crate::site::http::{self, Refusal};

/// How long a request waits for a change. An open page thus asks well within [`super::ABANDONED_TIME`].
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// The longest move fits even if each of its characters is escaped.
const MAX_BODY: usize = 8 * MAX_MOVE_BYTES;

#[derive(Deserialize)]
#[serde(untagged)]
enum Posted {
    Move { turn: u64, json: String },
    Resign { resign: bool },
}

pub fn routes(games: Arc<Games>) -> Router {
    Router::new().route("/api/play/{id}", get(state).post(answer)).with_state(games)
}

/// With `?after=REVISION`, it first waits a while for another revision.
async fn state(
    State(games): State<Arc<Games>>,
    Path(id): Path<String>,
    uri: Uri,
) -> Result<impl IntoResponse, Refusal> {
    let game = games.find(&id)?;
    if let Some(query) = uri.query() {
        let known = query.strip_prefix("after=").and_then(|revision| revision.parse().ok());
        let known = known.ok_or_else(|| Refusal::bad_request("the only query is ?after=REVISION"))?;
        // Without a change, the answer is the same state again.
        let _ = tokio::time::timeout(LONGEST_WAIT, game.changed(known)).await;
    }
    Ok(([(header::CONTENT_TYPE, http::JSON)], game.state()?))
}

/// The game loop judges the move. If it objects, the next turn says why.
async fn answer(
    State(games): State<Arc<Games>>,
    Path(id): Path<String>,
    body: Body,
) -> Result<impl IntoResponse, Refusal> {
    let game = games.find(&id)?;
    let too_long = format!("a move has at most {} KiB", MAX_MOVE_BYTES >> 10);
    let body = axum::body::to_bytes(body, MAX_BODY).await;
    match serde_json::from_slice(&body.map_err(|_| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, too_long))?) {
        Ok(Posted::Move { turn, json }) => game.play(turn, json)?,
        Ok(Posted::Resign { resign: true }) => game.resign()?,
        _ => return Err(Refusal::bad_request(r#"send {"turn": 1, "json": "[0,0]"} or {"resign": true}"#)),
    }
    Ok((StatusCode::ACCEPTED, Json(serde_json::Map::new())))
}
