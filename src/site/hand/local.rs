//! The page of `referee play --browser`: one game, served on loopback.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

use super::{ABANDONED_TIME, Games, HandGame, routes};
use crate::error::{Context, Error, Result};
use crate::interrupt;
use crate::log::Record;
use crate::output::note;
use crate::plan::Fixture;
use crate::site::http;
use crate::view::page;

const PAUSE: Duration = Duration::from_millis(20);

/// It is served until it is closed.
pub struct LocalPage {
    pub link: String,
    pub game: Arc<HandGame>,
    is_closed: Arc<AtomicBool>,
    server: JoinHandle<Result<()>>,
}

impl LocalPage {
    pub fn open(fixture: &Fixture) -> Result<Self> {
        let what = "cannot serve the page";
        let (games, game) = (Arc::new(Games::default()), Arc::new(HandGame::new(fixture, str::to_owned)));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).system(what)?;
        let address = listener.local_addr().system(what)?;
        let link = format!("http://{address}/play.html#{}", games.add(game.clone())?);
        let file = |kind: &'static str, content: String| get(async move || ([(CONTENT_TYPE, kind)], content));
        let router = routes(games)
            .route("/play.html", file(http::HTML, document()))
            .route("/play.js", file("text/javascript; charset=utf-8", [page::SCRIPT, super::SCRIPT].concat()))
            .route("/play.css", file("text/css; charset=utf-8", [page::STYLE, super::STYLE].concat()));
        let is_closed = Arc::new(AtomicBool::new(false));
        let is_stopped = is_closed.clone();
        let check = move || if is_stopped.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) };
        let server =
            std::thread::Builder::new().spawn(|| http::serve(listener, router, check)).system(what)?;
        Ok(Self { link, game, is_closed, server })
    }

    /// Waits until the page has had what came of the game, or seems to be closed.
    pub fn close(self, played: &Result<Record>) {
        self.game.finish(played);
        if played.is_ok() && !self.game.was_opened() {
            note!("The game is over already. Open the link within a minute to see it, or press Ctrl-C.");
        }
        // An error is not kept from the terminal for the sake of a page that nobody has opened.
        let is_wanted = played.is_ok() || self.game.was_opened();
        while is_wanted
            && !self.game.is_end_seen()
            && self.game.time_unseen() < ABANDONED_TIME
            && interrupt::check().is_ok()
        {
            std::thread::sleep(PAUSE);
        }
        self.is_closed.store(true, Ordering::Relaxed);
        // The game has been played, whatever became of the server.
        drop(self.server.join());
    }
}

fn document() -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n{}<title>Play</title>\n\
         <link rel=\"stylesheet\" href=\"play.css\">\n</head>\n<body>\n<main>\n{}</main>\n\
         <script src=\"play.js\"></script>\n</body>\n</html>\n",
        page::HEAD,
        super::PAGE
    )
}
