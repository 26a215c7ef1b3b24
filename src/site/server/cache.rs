//! Answers that many clients ask for, or that take long to make.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use axum::body::Bytes;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::Mutex as Turn;

use crate::hash::Hash;
use crate::site::http::{self, Refusal, aside};
use crate::sync::locked;
use crate::view::gif;
use crate::view::replay::Replay;

const CACHED_BYTES: usize = 12 << 20;
/// The GIFs that may wait to be drawn.
const WAITING_GIFS: usize = 4;

#[derive(Clone)]
pub struct Content {
    kind: &'static str,
    bytes: Bytes,
    tag: String,
}

impl Content {
    pub fn new(kind: &'static str, bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self { kind, tag: format!("\"{}\"", &blake3::hash(&bytes).to_hex()[..32]), bytes }
    }

    pub fn answer(self, request: &HeaderMap) -> Response {
        if http::has_copy(request, &self.tag) {
            return (StatusCode::NOT_MODIFIED, [(header::ETAG, self.tag)]).into_response();
        }
        ([(header::CONTENT_TYPE, self.kind.into()), (header::ETAG, self.tag)], self.bytes).into_response()
    }
}

/// The contents by their keys, and their size. It begins afresh when it is full.
#[derive(Default)]
pub struct Cache(Mutex<(HashMap<String, Content>, usize)>);

impl Cache {
    pub fn get(&self, key: &str) -> Option<Content> {
        locked(&self.0).0.get(key).cloned()
    }

    pub fn put(&self, key: String, content: &Content) {
        let ((contents, bytes), size) = (&mut *locked(&self.0), key.len() + content.bytes.len());
        if *bytes + size > CACHED_BYTES {
            (*contents, *bytes) = Default::default();
        }
        *bytes += size;
        contents.insert(key, content.clone());
    }
}

/// A GIF takes far longer than a page, so each is drawn once, and one at a time.
#[derive(Default)]
pub struct Gifs {
    cache: Arc<Cache>,
    /// All who want the same GIF wait for one turn.
    wanted: Mutex<HashMap<String, Weak<Turn<()>>>>,
    drawing: Arc<Turn<()>>,
}

impl Gifs {
    /// By content, since a replay may be withheld at first, and names may change.
    pub fn key(replay: &Replay) -> String {
        Hash::new("gif").field(serde_json::to_vec(replay).unwrap_or_default()).hex()
    }

    pub async fn get(&self, key: String, replay: Replay) -> Result<Content, Refusal> {
        if let Some(gif) = self.cache.get(&key) {
            return Ok(gif);
        }
        let own_turn = self.turn_for(&key)?.lock_owned().await;
        if let Some(gif) = self.cache.get(&key) {
            return Ok(gif);
        }
        let (drawing, cache) = (self.drawing.clone().lock_owned().await, self.cache.clone());
        aside(move || {
            // Held until the work is done, even if the client has gone.
            let _turns = (own_turn, drawing);
            let gif = Content::new("image/gif", gif::render(&replay)?);
            cache.put(key, &gif);
            Ok(gif)
        })
        .await
    }

    fn turn_for(&self, key: &str) -> Result<Arc<Turn<()>>, Refusal> {
        let mut wanted = locked(&self.wanted);
        wanted.retain(|_, turn| turn.strong_count() > 0);
        if let Some(turn) = wanted.get(key).and_then(Weak::upgrade) {
            return Ok(turn);
        } else if wanted.len() >= WAITING_GIFS {
            let why = "other GIFs are being drawn; try again in a moment";
            return Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, why));
        }
        let turn = Arc::default();
        wanted.insert(key.into(), Arc::downgrade(&turn));
        Ok(turn)
    }
}
