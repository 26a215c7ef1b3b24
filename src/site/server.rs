//! The site over HTTP.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, put};
use axum::{Json, Router, middleware};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde::Serialize;
use tokio::sync::Semaphore;
use tracing::Instrument;

use super::Competition;
use super::competition::{MAX_UPLOAD, Refusal};
use super::pages::{self, Pages};
use super::route::{Page, Route};
use crate::error::{Context, Error, Result};
use crate::hash::Hash;
use crate::view::gif;
use crate::view::replay::Replay;
use crate::{sync, text};

const THREADS: usize = 8;
const CONNECTIONS: usize = 512;
const HEADER_TIME: Duration = Duration::from_secs(10);
const CONNECTION_TIME: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(100);
/// Even if some text were to get past the templates, it could run no script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'";
/// Browsers log every answer of 400 and above as an error. With this header, a refusal comes with 200.
const FROM_PAGE: &str = "referee-page";

const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LiveGames {
    games: Vec<Replay>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Refused {
    error: String,
}

struct Site {
    competition: Arc<Competition>,
    /// A GIF takes far longer than a page, so they are made one at a time.
    gif_turn: Arc<Semaphore>,
}

/// Answers until the competition stops.
pub fn serve(listener: TcpListener, competition: Arc<Competition>) -> Result<()> {
    let what = "cannot serve the site";
    let router = Router::new()
        .route("/api/me", get(me))
        .route("/api/upload/{file}", put(upload).post(upload))
        .route("/api/upload", any(nameless))
        .route("/api/upload/", any(nameless))
        .fallback(get(public))
        .layer(middleware::from_fn(guarded))
        .with_state(Arc::new(Site {
            competition: competition.clone(),
            gif_turn: Arc::new(Semaphore::new(1)),
        }));
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(THREADS).build();
    runtime.system(what)?.block_on(async {
        listener.set_nonblocking(true).system(what)?;
        let accepting =
            tokio::spawn(accept(tokio::net::TcpListener::from_std(listener).system(what)?, router));
        loop {
            competition.check_running()?;
            if accepting.is_finished() {
                return Err(sync::panicked());
            }
            tokio::time::sleep(PAUSE).await;
        }
    })
}

/// Takes only so many connections, each for one request and a limited time, so that clients cannot use up
/// the descriptors that the games need.
async fn accept(listener: tokio::net::TcpListener, router: Router) {
    let room = Arc::new(Semaphore::new(CONNECTIONS));
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME).keep_alive(false);
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(PAUSE).await;
            continue;
        };
        let connection =
            http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        tokio::spawn(async move {
            // A client that is too slow, or has gone, has only itself to tell.
            let _ = tokio::time::timeout(CONNECTION_TIME, connection).await;
            drop(place);
        });
    }
}

/// Logs each request, and adds the headers that every answer has.
async fn guarded(request: Request, next: middleware::Next) -> Response {
    let span = tracing::info_span!("request", method = %request.method(), path = request.uri().path());
    let is_reading = request.method().is_safe();
    let began = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, took) = (response.status().as_u16(), text::duration(began.elapsed()));
    // Every open page polls, so reading is logged only with -v.
    if is_reading {
        tracing::debug!(parent: &span, status, "answered in {took}");
    } else {
        tracing::info!(parent: &span, status, "answered in {took}");
    }
    let all = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, no-cache"),
    ];
    response.headers_mut().extend(all.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Does work that may take a while or wait for a lock, and leaves the server free to answer others.
async fn aside<T: Send + 'static, E: From<Error> + Send + 'static>(
    site: &Site,
    work: impl FnOnce(&Competition) -> Result<T, E> + Send + 'static,
) -> Result<T, E> {
    let competition = site.competition.clone();
    let span = tracing::Span::current();
    let done = tokio::task::spawn_blocking(move || span.in_scope(|| work(&competition))).await;
    done.unwrap_or_else(|error| Err(Error::System(error.to_string()).into()))
}

async fn public(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Response {
    let path = uri.path().strip_prefix('/').unwrap_or_default().to_owned();
    let turn = if path.ends_with(".gif") { site.gif_turn.clone().acquire_owned().await.ok() } else { None };
    let answer = aside(&site, move |competition| {
        // Held until the work is done, even if the client has gone.
        let _turn = turn;
        let found = Route::parse(&path).map(|route| content(competition, &path, route)).transpose()?;
        let Some((kind, bytes)) = found.flatten() else { return not_found(competition, &path) };
        let tag = format!("\"{}\"", Hash::new("content").field(&bytes).hex());
        Ok(if headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
            (StatusCode::NOT_MODIFIED, [(header::ETAG, tag)]).into_response()
        } else {
            ([(header::CONTENT_TYPE, kind.into()), (header::ETAG, tag)], bytes).into_response()
        })
    });
    answer.await.unwrap_or_else(|error: Error| refuse(error.into()))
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
        return Ok(
            (StatusCode::NOT_FOUND, Json(Refused { error: "there is no such thing".into() })).into_response()
        );
    }
    let page = Pages::new(&competition.snapshot(), path).not_found()?;
    Ok((StatusCode::NOT_FOUND, [(header::CONTENT_TYPE, HTML)], page).into_response())
}

async fn holder(site: &Site, headers: &HeaderMap) -> Result<String, Refusal> {
    let given = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = given
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .unwrap_or_default()
        .1
        .trim()
        .to_owned();
    aside(site, move |competition| competition.holder(&token)).await
}

async fn me(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    let mine = async {
        let name = holder(&site, &headers).await?;
        aside(&site, move |competition| Ok(competition.private(&name)?)).await
    };
    reply(&headers, StatusCode::OK, mine.await)
}

async fn upload(
    State(site): State<Arc<Site>>,
    Path(file): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let taken = async {
        let name = holder(&site, &headers).await?;
        if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            return Err(Refusal::NoSource(
                "send the file itself and not a form, as `curl -T FILE` does".into(),
            ));
        }
        let source = axum::body::to_bytes(body, MAX_UPLOAD).await.map_err(|_| Refusal::TooLarge)?;
        aside(&site, move |competition| competition.upload(&name, &file, &source)).await
    };
    reply(&headers, StatusCode::ACCEPTED, taken.await)
}

async fn nameless() -> Response {
    refuse(Refusal::NoSource("put the file to /api/upload/FILE, as `curl -T FILE …/api/upload/` does".into()))
}

fn reply(headers: &HeaderMap, status: StatusCode, answer: Result<impl Serialize, Refusal>) -> Response {
    let mut response = answer.map_or_else(refuse, |answer| (status, Json(answer)).into_response());
    if headers.contains_key(FROM_PAGE) {
        *response.status_mut() = StatusCode::OK;
    }
    response
}

fn refuse(refusal: Refusal) -> Response {
    let mut headers = HeaderMap::new();
    let (status, why) = match refusal {
        Refusal::Off => (StatusCode::FORBIDDEN, "uploads are off, since no token has been made".into()),
        Refusal::Closed => (StatusCode::FORBIDDEN, "entries are closed".into()),
        Refusal::WrongToken => {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            (StatusCode::UNAUTHORIZED, "the token is missing or wrong".into())
        }
        Refusal::TooLarge => {
            (StatusCode::PAYLOAD_TOO_LARGE, format!("a file has at most {} MiB", MAX_UPLOAD >> 20))
        }
        Refusal::NoSource(why) => (StatusCode::BAD_REQUEST, why),
        Refusal::TooOften(rule, wait) => {
            let seconds = wait.as_secs() + 1;
            headers.insert(header::RETRY_AFTER, seconds.into());
            let wait = text::count(seconds.div_ceil(60), "minute");
            (StatusCode::TOO_MANY_REQUESTS, format!("the limit is {rule}; try again in {wait}"))
        }
        // Its words may hold a path.
        Refusal::Trouble(error) => {
            tracing::warn!("a request failed: {}", text::plain(&error.to_string()));
            (StatusCode::INTERNAL_SERVER_ERROR, "the site is in trouble; try again later".into())
        }
    };
    tracing::info!("refused: {}", text::plain(&why));
    (status, headers, Json(Refused { error: why })).into_response()
}
