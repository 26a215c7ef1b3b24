//! The routes for the holder of an entrant's token. With `?name=NAME`, the organiser can read them too.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post, put};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::json;

use super::{Site, download, json_body, token};
use crate::site::Competition;
use crate::site::competition::tokens;
use crate::site::competition::upload::{MAX_ARCHIVE, MAX_SOURCE, size_limit};
use crate::site::http::{Refusal, aside};
use crate::sync::locked;

/// More than one, since a connection that has stalled may count for minutes.
const UPLOADS_AT_ONCE: usize = 3;

pub(super) fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/api/me", get(me))
        .route("/api/me/display-name", put(rename))
        .route("/api/me/entry/source", get(entry_source))
        .route("/api/me/versions/{number}/source", get(source))
        .route("/api/me/versions/{number}/forfeits", get(forfeits))
        .route("/api/me/versions/{number}/play", post(go_back))
        .route("/api/me/games/{id}", get(evidence))
        .route("/api/me/practice", post(practise))
        .route("/api/me/practice/{id}", get(practice_output))
        .route("/api/upload/{file}", put(upload).post(upload))
        .route("/api/upload", any(nameless))
        .route("/api/upload/", any(nameless))
}

/// The entrant that a request is about, and may be.
struct Holder {
    name: String,
    competition: Arc<Competition>,
}

impl FromRequestParts<Arc<Site>> for Holder {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, Refusal> {
        let (token, competition) = (token(&request.headers), site.competition.clone());
        let mut query = form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
        let named = query.find(|(key, _)| key == "name").map(|(_, name)| name.into_owned());
        let is_reading = request.method.is_safe();
        aside(move || {
            let name = match named {
                _ if !is_reading || !tokens::is_organiser(&competition.folder, &token)? => {
                    competition.holder(&token)?
                }
                Some(name) => name,
                None => {
                    return Err(Refusal::forbidden(
                        "this is the organiser's token, which belongs on organiser.html",
                    ));
                }
            };
            Ok(Self { name, competition })
        })
        .await
    }
}

impl Holder {
    async fn answer<T: IntoResponse>(
        self,
        work: impl FnOnce(&Competition, &str) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<Response, Refusal> {
        aside(move || work(&self.competition, &self.name).map(T::into_response)).await
    }
}

type Answer = Result<Response, Refusal>;

fn number(text: &str) -> Result<usize, Refusal> {
    text.parse().map_err(|_| Refusal::not_found())
}

async fn me(holder: Holder) -> Answer {
    holder.answer(|competition, name| Ok(Json(competition.private(name)?))).await
}

async fn rename(holder: Holder, body: Bytes) -> Answer {
    #[derive(Deserialize)]
    struct Chosen {
        display_name: String,
    }
    let Chosen { display_name } = json_body(&body)?;
    let rename = move |competition: &Competition, name: &str| {
        competition.choose_display_name(name, &display_name)?;
        Ok(Json(competition.private(name)?))
    };
    holder.answer(rename).await
}

async fn entry_source(holder: Holder) -> Answer {
    download_source(holder, None).await
}

async fn source(holder: Holder, Path(version): Path<String>) -> Answer {
    download_source(holder, Some(number(&version)?)).await
}

async fn download_source(holder: Holder, version: Option<usize>) -> Answer {
    holder
        .answer(move |competition, name| {
            competition.source(name, version).map(|(file, bytes)| download(&file, bytes))
        })
        .await
}

async fn forfeits(holder: Holder, Path(version): Path<String>) -> Answer {
    let version = number(&version)?;
    holder
        .answer(move |competition, name| Ok(Json(json!({"forfeits": competition.forfeits(name, version)?}))))
        .await
}

async fn go_back(holder: Holder, Path(version): Path<String>) -> Answer {
    let version = number(&version)?;
    holder
        .answer(move |competition, name| {
            Ok((StatusCode::ACCEPTED, Json(competition.go_back(name, version)?)))
        })
        .await
}

async fn evidence(holder: Holder, Path(id): Path<String>) -> Answer {
    holder
        .answer(move |competition, name| Ok(Json(json!({"detail": competition.evidence(name, &id)?}))))
        .await
}

async fn practise(holder: Holder, body: Bytes) -> Answer {
    let wish = json_body(&body)?;
    holder
        .answer(|competition, name| {
            Ok((StatusCode::ACCEPTED, Json(competition.ask_for_practice(name, wish)?)))
        })
        .await
}

async fn practice_output(holder: Holder, Path(id): Path<String>) -> Answer {
    holder.answer(move |competition, name| competition.practice_output(name, &id).map(Json)).await
}

/// Counts an upload while it is held in memory.
struct Uploading(Arc<Site>, String);

impl Uploading {
    fn begin(site: Arc<Site>, name: &str) -> Result<Self, Refusal> {
        let mut all = locked(&site.uploading);
        let count = all.entry(name.into()).or_default();
        if *count >= UPLOADS_AT_ONCE {
            return Err(Refusal::new(
                StatusCode::TOO_MANY_REQUESTS,
                "your other uploads have not finished yet",
            ));
        }
        *count += 1;
        drop(all);
        Ok(Self(site, name.into()))
    }
}

impl Drop for Uploading {
    fn drop(&mut self) {
        locked(&self.0.uploading).entry(self.1.clone()).and_modify(|count| *count -= 1);
    }
}

async fn upload(
    State(site): State<Arc<Site>>,
    holder: Holder,
    Path(file): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Answer {
    if headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
        return Err(Refusal::bad_request("send the file itself and not a form, as `curl -T FILE` does"));
    }
    let _uploading = Uploading::begin(site, &holder.name)?;
    let content = axum::body::to_bytes(body, size_limit(&file)).await.map_err(|_| {
        let why = format!(
            "a source file has at most {} MiB, and an archive {} MiB",
            MAX_SOURCE >> 20,
            MAX_ARCHIVE >> 20
        );
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, why)
    })?;
    holder
        .answer(move |competition, name| {
            Ok((StatusCode::ACCEPTED, Json(competition.upload(name, &file, &content)?)))
        })
        .await
}

async fn nameless() -> Refusal {
    Refusal::bad_request("put the file to /api/upload/FILE, as `curl -T FILE …/api/upload/` does")
}
