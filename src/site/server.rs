//! The site's routes.

use std::net::TcpListener;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, put};
use axum::{Json, Router};
use serde::Serialize;
use tokio::sync::Semaphore;

use super::Competition;
use super::competition::MAX_UPLOAD;
use super::http::{self, HTML, JSON, Refusal, aside};
use super::pages::{self, Pages};
use super::route::{Page, Route};
use crate::error::{Context, Result};
use crate::hash::Hash;
use crate::view::gif;
use crate::view::replay::Replay;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LiveGames {
    games: Vec<Replay>,
}

struct Site {
    competition: Arc<Competition>,
    gif_turn: Arc<Semaphore>,
}

/// Answers until the competition stops.
pub fn serve(listener: TcpListener, competition: Arc<Competition>) -> Result<()> {
    let router = Router::new()
        .route("/api/me", get(me))
        .route("/api/upload/{file}", put(upload).post(upload))
        .route("/api/upload", any(nameless))
        .route("/api/upload/", any(nameless))
        .fallback(get(public))
        .with_state(Arc::new(Site {
            competition: competition.clone(),
            gif_turn: Arc::new(Semaphore::new(1)),
        }));
    http::serve(listener, router, || competition.check_running())
}

async fn public(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Result<Response, Refusal> {
    let path = uri.path().strip_prefix('/').unwrap_or_default().to_owned();
    let turn = if path.ends_with(".gif") { site.gif_turn.clone().acquire_owned().await.ok() } else { None };
    aside(move || {
        // Held until the work is done, even if the client has gone.
        let (_turn, competition) = (turn, &site.competition);
        let found = Route::parse(&path).map(|route| content(competition, &path, route)).transpose()?;
        let Some((kind, bytes)) = found.flatten() else { return Ok(not_found(competition, &path)?) };
        let tag = format!("\"{}\"", Hash::new("content").field(&bytes).hex());
        Ok(if http::has_copy(&headers, &tag) {
            (StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response()
        } else {
            ([(header::CONTENT_TYPE, kind.into()), (header::ETAG, tag)], bytes).into_response()
        })
    })
    .await
}

/// The media type and the bytes, if there is such a thing.
fn content(competition: &Competition, path: &str, route: Route) -> Result<Option<(&'static str, Vec<u8>)>> {
    let snapshot = competition.snapshot();
    let pages = Pages::new(&snapshot, path);
    let html = |html: String| (HTML, html.into_bytes());
    let json =
        |bytes: serde_json::Result<Vec<u8>>| bytes.map(|bytes| (JSON, bytes)).system("cannot write JSON");
    match route {
        Route::Asset((_, kind, parts)) => Ok(Some((kind, parts.concat().into_bytes()))),
        Route::Gif(id) => {
            let replay = competition.replay(&id)?.filter(gif::can_render);
            replay.map(|replay| Ok(("image/gif", gif::render(&replay)?))).transpose()
        }
        Route::Html(Page::Game(id)) => competition
            .replay(&id)?
            .map(|replay| pages.game(&replay, gif::can_render(&replay)).map(html))
            .transpose(),
        Route::Json(Page::Game(id)) => {
            competition.replay(&id)?.map(|replay| json(serde_json::to_vec(&replay))).transpose()
        }
        Route::Html(Page::Live) => pages.live(&competition.live()).map(html).map(Some),
        Route::Json(Page::Live) => {
            json(serde_json::to_vec(&LiveGames { games: competition.live() })).map(Some)
        }
        Route::Html(page) => Ok(pages.html(&page)?.map(html)),
        Route::Json(page) => Ok(pages::json::json(&snapshot, &page)?.map(|bytes| (JSON, bytes))),
    }
}

fn not_found(competition: &Competition, path: &str) -> Result<Response> {
    if path.starts_with("api/") {
        return Ok(Refusal::not_found().into_response());
    }
    let page = Pages::new(&competition.snapshot(), path).not_found()?;
    Ok((StatusCode::NOT_FOUND, [(header::CONTENT_TYPE, HTML)], page).into_response())
}

async fn holder(site: &Arc<Site>, headers: &HeaderMap) -> Result<String, Refusal> {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).unwrap_or_default().1;
    let (site, token) = (site.clone(), token.trim().to_owned());
    aside(move || site.competition.holder(&token)).await
}

async fn me(State(site): State<Arc<Site>>, headers: HeaderMap) -> Result<impl IntoResponse, Refusal> {
    let name = holder(&site, &headers).await?;
    aside(move || Ok(Json(site.competition.private(&name)?))).await
}

async fn upload(
    State(site): State<Arc<Site>>,
    Path(file): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, Refusal> {
    let name = holder(&site, &headers).await?;
    if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
        return Err(Refusal::bad_request("send the file itself and not a form, as `curl -T FILE` does"));
    }
    let too_large = format!("a file has at most {} MiB", MAX_UPLOAD >> 20);
    let source = axum::body::to_bytes(body, MAX_UPLOAD).await;
    let source = source.map_err(|_| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, too_large))?;
    aside(move || Ok((StatusCode::ACCEPTED, Json(site.competition.upload(&name, &file, &source)?)))).await
}

async fn nameless() -> Refusal {
    Refusal::bad_request("put the file to /api/upload/FILE, as `curl -T FILE …/api/upload/` does")
}
