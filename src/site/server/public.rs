//! The routes that need no token.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};

use super::cache::{Content, Gifs};
use super::{Site, download, json_body};
use crate::error::{Context, Result};
use crate::site::competition::Names;
use crate::site::filter::Filter;
use crate::site::http::{Client, HTML, JSON, Refusal, aside};
use crate::site::pages::{self, Pages};
use crate::site::route::{Page, Route};
use crate::site::snapshot::Status;
use crate::view::gif;
use crate::view::replay::Replay;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LiveGames {
    games: Vec<Replay>,
}

/// Whom one can play outside the ranking.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Opponents {
    built_in: Vec<String>,
    entrants: Vec<Opponent>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Opponent {
    name: String,
    display_name: Option<String>,
}

pub(super) fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/api/opponents", get(opponents))
        .route("/api/play", post(begin_by_hand))
        .route("/starter/{file}", get(starter))
        .fallback(get(page))
}

async fn opponents(State(site): State<Arc<Site>>) -> Json<Opponents> {
    let snapshot = site.competition.snapshot();
    let built_in: Vec<_> = site.competition.primer.built_ins.iter().map(|bot| bot.name.clone()).collect();
    let playing = snapshot.participants.values().filter(|one| {
        let is_in = one.house || one.entry.as_ref().is_some_and(|entry| entry.status == Status::Qualified);
        is_in && !built_in.contains(&one.name)
    });
    let entrants =
        playing.map(|one| Opponent { name: one.name.clone(), display_name: one.display_name.clone() });
    Json(Opponents { entrants: entrants.collect(), built_in })
}

async fn begin_by_hand(
    State(site): State<Arc<Site>>,
    Extension(Client(address)): Extension<Client>,
    body: Bytes,
) -> Result<impl IntoResponse, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Wish {
        #[serde(default)]
        against: String,
        #[serde(default)]
        seat: usize,
    }
    let Wish { against, seat } = json_body(&body)?;
    aside(move || {
        let (competition, snapshot) = (&site.competition, site.competition.snapshot());
        let (opponent, shown) =
            (competition.opponent(&against, seat)?, |name: &str| snapshot.display_name(name).into());
        let id = site.by_hand.start(&competition.primer.setup, &opponent, seat, address, shown)?;
        Ok((StatusCode::CREATED, Json(serde_json::json!({"id": id}))))
    })
    .await
}

async fn starter(State(site): State<Arc<Site>>, Path(file): Path<String>) -> Result<Response, Refusal> {
    aside(move || {
        let language = file.strip_suffix(".zip").ok_or_else(Refusal::not_found)?;
        let zip = site.competition.primer.starter_zip(language)?.ok_or_else(Refusal::not_found)?;
        Ok(download(&format!("mybot-{language}.zip"), zip))
    })
    .await
}

async fn page(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Result<Response, Refusal> {
    let path = uri.path().strip_prefix('/').unwrap_or_default().to_owned();
    let filter = Filter::parse(uri.query().unwrap_or_default()).map_err(Refusal::bad_request)?;
    let (own_site, own_path) = (site.clone(), path.clone());
    let found = match Route::parse(&path) {
        None => None,
        Some(Route::Gif(id)) => animation(&site, id).await?,
        Some(Route::Asset((_, kind, parts))) => Some(Content::new(kind, parts.concat())),
        Some(Route::Html(page)) => aside(move || Ok(html(&own_site, &own_path, &page, &filter)?)).await?,
        Some(Route::Json(page)) => aside(move || Ok(json(&own_site, &own_path, &page, &filter)?)).await?,
    };
    match found {
        Some(content) => Ok(content.answer(&headers)),
        None if path.starts_with("api/") => Err(Refusal::not_found()),
        None => {
            let page = Pages::new(&site.competition.snapshot(), &path).not_found()?;
            Ok((StatusCode::NOT_FOUND, [(header::CONTENT_TYPE, HTML)], page).into_response())
        }
    }
}

async fn animation(site: &Arc<Site>, id: String) -> Result<Option<Content>, Refusal> {
    let competition = site.competition.clone();
    let found = aside(move || {
        let replay =
            competition.replay(&id, Names::Displayed)?.map(|game| game.replay).filter(gif::can_render);
        Ok(replay.map(|replay| (Gifs::key(&replay), replay)))
    });
    let Some((key, replay)) = found.await? else { return Ok(None) };
    site.gifs.get(key, replay).await.map(Some)
}

/// For what depends on nothing but the snapshot with this number and the address.
fn cached(
    site: &Site,
    (snapshot, path, filter): (u64, &str, &Filter),
    make: impl FnOnce() -> Result<Option<Content>>,
) -> Result<Option<Content>> {
    let key = format!("{snapshot} {path}{}", filter.query());
    site.pages.get(&key).map_or_else(
        || Ok(make()?.inspect(|content| site.pages.put(key, content))),
        |content| Ok(Some(content)),
    )
}

fn html(site: &Site, path: &str, page: &Page, filter: &Filter) -> Result<Option<Content>> {
    let (competition, snapshot) = (&site.competition, site.competition.snapshot());
    let pages = Pages::new(&snapshot, path).filtered(filter);
    let content = |html: String| Content::new(HTML, html);
    let html = match page {
        Page::Game(id) => competition
            .replay(id, Names::Displayed)?
            .map(|game| pages.game(&game, gif::can_render(&game.replay))),
        Page::Practice(id) => competition.practice_replay(id)?.map(|game| pages.practice(&game)),
        Page::Live => Some(pages.live(&competition.live(Names::Displayed))),
        _ => return cached(site, (snapshot.number, path, filter), || Ok(pages.html(page)?.map(content))),
    };
    Ok(html.transpose()?.map(content))
}

fn json(site: &Site, path: &str, page: &Page, filter: &Filter) -> Result<Option<Content>> {
    let (competition, snapshot) = (&site.competition, site.competition.snapshot());
    let content = |json: Vec<u8>| Content::new(JSON, json);
    let json = match page {
        Page::Game(id) => competition.replay(id, Names::Own)?.map(|game| serde_json::to_vec(&game.replay)),
        Page::Practice(id) => competition.practice_replay(id)?.map(|game| serde_json::to_vec(&game.replay)),
        Page::Live => {
            let games = competition.live(Names::Own).into_iter().map(|game| game.replay).collect();
            Some(serde_json::to_vec(&LiveGames { games }))
        }
        _ => {
            let make = || Ok(pages::json::json(&snapshot, page, filter)?.map(content));
            return cached(site, (snapshot.number, path, filter), make);
        }
    };
    Ok(json.transpose().system("cannot write JSON")?.map(content))
}
