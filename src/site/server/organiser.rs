//! The routes behind the organiser's page. They are for that page alone, and may change in any release.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Site, download, json_body, token};
use crate::site::Competition;
use crate::site::competition::organiser::Overview;
use crate::site::competition::tokens;
use crate::site::http::{Refusal, aside};
use crate::view::replay::Replay;

pub(super) fn routes() -> Router<Arc<Site>> {
    Router::new()
        .route("/api/organiser", get(overview).post(command))
        .route("/api/organiser/final", get(final_rounds))
        .route("/api/organiser/final/{id}", get(final_game))
        .route("/api/organiser/export/{file}", get(export))
}

/// The competition, for a request that has the organiser's token.
struct Organiser(Arc<Competition>);

impl FromRequestParts<Arc<Site>> for Organiser {
    type Rejection = Refusal;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Result<Self, Refusal> {
        let (token, competition) = (token(&request.headers), site.competition.clone());
        let why = "this is not the organiser's token; to make one, run: referee token FOLDER --organiser";
        aside(move || match tokens::is_organiser(&competition.folder, &token)? {
            true => Ok(Self(competition)),
            false => Err(Refusal::new(StatusCode::UNAUTHORIZED, why)),
        })
        .await
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Command {
    Pause(bool),
    Close(String),
    Disqualify(String),
    Restore(String),
    ResetName(String),
    Reveal(usize),
}

async fn overview(Organiser(competition): Organiser) -> Result<Json<Overview>, Refusal> {
    aside(move || Ok(Json(competition.overview()?))).await
}

async fn command(Organiser(competition): Organiser, body: Bytes) -> Result<Json<Overview>, Refusal> {
    let command = json_body(&body)?;
    aside(move || {
        match command {
            Command::Pause(is_paused) => competition.set_paused(is_paused)?,
            Command::Reveal(round) => competition.reveal(round)?,
            Command::Close(time) => competition.set_close(&time)?,
            Command::Disqualify(name) => {
                competition.amend(&name, "disqualified", |one| one.is_disqualified = true)?
            }
            Command::Restore(name) => {
                competition.amend(&name, "restored", |one| one.is_disqualified = false)?
            }
            Command::ResetName(name) => {
                competition.amend(&name, "reset the name of", |one| one.display_name = None)?
            }
        }
        Ok(Json(competition.overview()?))
    })
    .await
}

async fn final_rounds(Organiser(competition): Organiser) -> Result<Json<Value>, Refusal> {
    aside(move || Ok(Json(json!({"rounds": competition.final_rounds()})))).await
}

async fn final_game(
    Organiser(competition): Organiser,
    Path(id): Path<String>,
) -> Result<Json<Replay>, Refusal> {
    aside(move || Ok(Json(competition.final_replay(&id)?.ok_or_else(Refusal::not_found)?.replay))).await
}

async fn export(Organiser(competition): Organiser, Path(file): Path<String>) -> Result<Response, Refusal> {
    aside(move || {
        let bytes = match file.as_str() {
            "standings.csv" => competition.standings_csv()?,
            "entrants.csv" => competition.entrants_csv()?,
            "sources.zip" => competition.sources_zip()?,
            _ => return Err(Refusal::not_found()),
        };
        Ok(download(&file, bytes))
    })
    .await
}
