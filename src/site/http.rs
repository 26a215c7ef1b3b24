//! An HTTP server for any routes: its connections, the headers of every answer, and its refusals.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, middleware};
use hyper::body::Incoming;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use serde::Serialize;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tracing::Instrument;

use crate::error::{Context, Error, Result};
use crate::{sync, text};

const THREADS: usize = 8;
const CONNECTIONS: usize = 512;
const HEADER_TIME: Duration = Duration::from_secs(10);
const CONNECTION_TIME: Duration = Duration::from_secs(300);
const PAUSE: Duration = Duration::from_millis(100);
/// Even if some text were to get past the templates, it could run no script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'self'";
/// Browsers log every answer of 400 and above as an error. With this header, a refusal comes with 200.
const FROM_PAGE: &str = "referee-page";

pub const HTML: &str = "text/html; charset=utf-8";
pub const JSON: &str = "application/json";

/// Who has sent a request. Every request has it as an extension.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Client(pub IpAddr);

impl Client {
    /// One computer usually has a whole /64 of IPv6 addresses.
    fn at(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(long) if !long.is_loopback() => Ipv6Addr::from_bits(long.to_bits() >> 64 << 64).into(),
            short => short,
        })
    }

    /// A proxy on this machine adds its own client's address to the end of `X-Forwarded-For`.
    fn behind_proxy(self, headers: &HeaderMap) -> Self {
        let last = headers.get_all("x-forwarded-for").iter().next_back().filter(|_| self.0.is_loopback());
        let address = last.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        address.map_or(self, Self::at)
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Refused {
    error: String,
}

#[derive(Debug)]
pub struct Refusal {
    pub status: StatusCode,
    /// For the client: in lower case, and without a full stop.
    pub why: String,
    retry_after: Option<Duration>,
}

impl Refusal {
    pub fn new(status: StatusCode, why: impl Into<String>) -> Self {
        Self { status, why: why.into(), retry_after: None }
    }

    pub fn bad_request(why: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, why)
    }

    pub fn forbidden(why: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, why)
    }

    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "there is no such thing")
    }

    /// `wait` is the time until the rule allows another.
    pub fn too_often(rule: &str, wait: Duration) -> Self {
        let minutes = text::count((wait.as_secs() + 1).div_ceil(60), "minute");
        let why = format!("the limit is {rule}; try again in {minutes}");
        Self { retry_after: Some(wait), ..Self::new(StatusCode::TOO_MANY_REQUESTS, why) }
    }
}

/// An error's words may hold a path, so only the server's log gets them.
impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        tracing::warn!("a request failed: {}", text::plain(&error.to_string()));
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the site had an error; try again later")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut headers = HeaderMap::new();
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        headers.extend(self.retry_after.map(|wait| (header::RETRY_AFTER, (wait.as_secs() + 1).into())));
        let mut response = (self.status, headers, Json(Refused { error: self.why.clone() })).into_response();
        response.extensions_mut().insert(Arc::new(self));
        response
    }
}

/// Answers until `check_running` fails.
pub fn serve(listener: TcpListener, router: Router, check_running: impl Fn() -> Result<()>) -> Result<()> {
    let what = "cannot serve the site";
    let router = router.layer(middleware::from_fn(guarded));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.system(what)?.block_on(async {
        listener.set_nonblocking(true).system(what)?;
        let accepting =
            tokio::spawn(accept(tokio::net::TcpListener::from_std(listener).system(what)?, router));
        loop {
            check_running()?;
            if accepting.is_finished() {
                return Err(sync::panicked());
            }
            tokio::time::sleep(PAUSE).await;
        }
    })
}

struct Connection {
    client: Client,
    has_asked: Arc<AtomicBool>,
    task: JoinHandle<()>,
}

/// Keeps only so many connections, each for one request and a limited time, so that clients cannot use up
/// the descriptors that the games need.
async fn accept(listener: tokio::net::TcpListener, router: Router) {
    let mut http = hyper::server::conn::http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIME).keep_alive(false);
    let mut open: Vec<Connection> = Vec::new();
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            tokio::time::sleep(PAUSE).await;
            continue;
        };
        open.retain(|connection| !connection.task.is_finished());
        if open.len() >= CONNECTIONS {
            let ended = open.remove(most_expendable(&open)).task;
            ended.abort();
            let _ = ended.await;
        }
        let (client, has_asked) = (Client::at(peer.ip()), Arc::new(AtomicBool::new(false)));
        let (routes, asking) = (TowerToHyperService::new(router.clone()), has_asked.clone());
        let answer = service_fn(move |mut request: Request<Incoming>| {
            asking.store(true, Ordering::Relaxed);
            let client = client.behind_proxy(request.headers());
            request.extensions_mut().insert(client);
            routes.call(request)
        });
        let connection = http.serve_connection(TokioIo::new(stream), answer);
        // A client that is too slow, or has gone, has only itself to tell.
        let task = tokio::spawn(async { drop(tokio::time::timeout(CONNECTION_TIME, connection).await) });
        open.push(Connection { client, has_asked, task });
    }
}

/// The oldest connection of the client that has the most. One that has asked nothing yet goes first.
fn most_expendable(open: &[Connection]) -> usize {
    let mut counts: HashMap<Client, usize> = HashMap::new();
    open.iter().for_each(|connection| *counts.entry(connection.client).or_default() += 1);
    let worth = |&at: &usize| (Reverse(counts[&open[at].client]), open[at].has_asked.load(Ordering::Relaxed));
    (0..open.len()).min_by_key(worth).unwrap_or(0)
}

/// Logs each request, and adds the headers that every answer has.
async fn guarded(request: Request, next: middleware::Next) -> Response {
    let span = tracing::info_span!("request", method = %request.method(), path = request.uri().path());
    let (is_reading, is_from_page) = (request.method().is_safe(), request.headers().contains_key(FROM_PAGE));
    let began = Instant::now();
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, took) = (response.status().as_u16(), text::duration(began.elapsed()));
    let refusal = response.extensions_mut().remove::<Arc<Refusal>>();
    let outcome = match &refusal {
        Some(refusal) => format!("refused: {}", text::plain(&refusal.why)),
        None => format!("answered in {took}"),
    };
    // Every open page polls, so reading is logged only with -v.
    if is_reading {
        tracing::debug!(parent: &span, status, "{outcome}");
    } else {
        tracing::info!(parent: &span, status, "{outcome}");
    }
    if is_from_page && status >= 400 {
        *response.status_mut() = StatusCode::OK;
    }
    let all = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, no-cache"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    response.headers_mut().extend(all.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// Does work that may take a while or wait for a lock, and leaves the server free to answer others.
pub async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    // A request waits here, and not in a thread's queue, so that it is dropped if its client goes away.
    static TURNS: Semaphore = Semaphore::const_new(THREADS);
    let (turn, span) = (TURNS.acquire().await, tracing::Span::current());
    let done = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        span.in_scope(work)
    });
    done.await.unwrap_or_else(|error| Err(Error::System(error.to_string()).into()))
}

/// Whether the client's copy has this entity tag. `If-None-Match` is a list, and compares weak tags as equal.
pub fn has_copy(headers: &HeaderMap, tag: &str) -> bool {
    let lists = headers.get_all(header::IF_NONE_MATCH).iter().filter_map(|list| list.to_str().ok());
    let mut known = lists.flat_map(|list| list.split(',')).map(str::trim);
    known.any(|known| known == "*" || known.strip_prefix("W/").unwrap_or(known) == tag)
}
