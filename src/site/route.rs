//! The site's addresses. They are the same served and as files, and none is ever used to open a file.

use super::hand;
use crate::hash::Hash;
use crate::view::{bracket, page};

/// Well within what a file's name may have.
const LONGEST_SLUG: usize = 120;

/// The path, the media type and the parts of the content.
pub type Asset = (&'static str, &'static str, &'static [&'static str]);

pub static ASSETS: [Asset; 2] = [
    (
        "site.css",
        "text/css; charset=utf-8",
        &[
            page::STYLE,
            hand::STYLE,
            include_str!("pages/site.css"),
            include_str!("pages/forms.css"),
            bracket::html::STYLE,
            include_str!("pages/projector.css"),
        ],
    ),
    (
        "site.js",
        "text/javascript; charset=utf-8",
        &[
            page::SCRIPT,
            hand::SCRIPT,
            include_str!("pages/scripts/common.js"),
            include_str!("pages/scripts/live.js"),
            include_str!("pages/scripts/refresh.js"),
            include_str!("pages/scripts/game.js"),
            include_str!("pages/scripts/lobby.js"),
            include_str!("pages/scripts/pack.js"),
            include_str!("pages/scripts/upload.js"),
            include_str!("pages/scripts/mine.js"),
            include_str!("pages/scripts/organiser.js"),
            include_str!("pages/scripts/projector.js"),
        ],
    ),
];

/// A number is that of a page of a long list, from 1. A string is a [`slug`].
#[derive(Clone, PartialEq, Eq)]
pub enum Page {
    Standings(usize),
    Cross(usize),
    Games(usize),
    Entrant(String, usize),
    Game(String),
    Practice(String),
    Records,
    Live,
    Start,
    Play,
    Upload,
    Organiser,
    /// As it stood after so many rounds, or else as it stands.
    Final(Option<usize>),
    Projector,
}

pub enum Route {
    Html(Page),
    Json(Page),
    Gif(String),
    Asset(&'static Asset),
}

/// Any name or id as one part of an address or a path.
pub fn slug(name: &str) -> String {
    escaped(name, u8::is_ascii_alphanumeric)
}

/// A slug that differs from every other even on a disk that ignores case.
pub fn lower_case_slug(name: &str) -> String {
    escaped(name, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

fn escaped(name: &str, is_plain: fn(&u8) -> bool) -> String {
    let mut slug = String::with_capacity(name.len());
    for byte in name.bytes() {
        if is_plain(&byte) || b"-_@".contains(&byte) || (byte == b'.' && !slug.is_empty()) {
            slug.push(byte.into());
        } else {
            slug += &format!("~{byte:02x}");
        }
    }
    if (1..=LONGEST_SLUG).contains(&slug.len()) {
        slug
    } else {
        format!("~~{}", Hash::new("slug").field(name).hex())
    }
}

impl Page {
    pub fn game(id: &str) -> Self {
        Self::Game(lower_case_slug(id))
    }

    /// From the site's top.
    pub fn path(&self) -> String {
        match self {
            Self::Standings(1) => "index.html".into(),
            Self::Standings(number) => format!("standings/{number}.html"),
            Self::Cross(number) => format!("cross/{number}.html"),
            Self::Games(number) => format!("games/{number}.html"),
            Self::Entrant(name, number) => format!("entrant/{name}/{number}.html"),
            Self::Game(id) => format!("game/{id}.html"),
            Self::Practice(id) => format!("practice/{id}.html"),
            Self::Play => "play.html".into(),
            Self::Final(None) => "final.html".into(),
            Self::Final(Some(rounds)) => format!("final/{rounds}.html"),
            Self::Projector => "projector.html".into(),
            Self::Start => "start.html".into(),
            Self::Organiser => "organiser.html".into(),
            Self::Records => "records.html".into(),
            Self::Live => "live.html".into(),
            Self::Upload => "upload.html".into(),
        }
    }

    fn parse(path: &str) -> Option<Self> {
        let number = |rest: &[&str]| match rest {
            [] => Some(1),
            [number] => number.parse().ok().filter(|&number| number > 0),
            _ => None,
        };
        match path.split('/').collect::<Vec<_>>().as_slice() {
            [""] | ["index"] => Some(Self::Standings(1)),
            ["standings", rest @ ..] => number(rest).map(Self::Standings),
            ["cross", rest @ ..] => number(rest).map(Self::Cross),
            ["games", rest @ ..] => number(rest).map(Self::Games),
            ["entrant", name, rest @ ..] => number(rest).map(|number| Self::Entrant((*name).into(), number)),
            ["game", id] => Some(Self::Game((*id).into())),
            ["practice", id] => Some(Self::Practice((*id).into())),
            ["play"] => Some(Self::Play),
            ["final"] => Some(Self::Final(None)),
            ["final", rounds] => rounds.parse().ok().map(|rounds| Self::Final(Some(rounds))),
            ["projector"] => Some(Self::Projector),
            ["start"] => Some(Self::Start),
            ["organiser"] => Some(Self::Organiser),
            ["records"] => Some(Self::Records),
            ["live"] => Some(Self::Live),
            ["upload"] => Some(Self::Upload),
            _ => None,
        }
    }
}

pub fn gif_path(id: &str) -> String {
    format!("game/{}.gif", lower_case_slug(id))
}

/// The way up to the site's top from the page at this path. Links are relative, so the site can lie anywhere.
pub fn root(path: &str) -> String {
    "../".repeat(path.matches('/').count())
}

impl Route {
    /// `path` is from the site's top.
    pub fn parse(path: &str) -> Option<Self> {
        if let Some(asset) = ASSETS.iter().find(|asset| asset.0 == path) {
            Some(Self::Asset(asset))
        } else if let Some(path) = path.strip_prefix("api/") {
            Page::parse(path).map(Self::Json)
        } else if let Some(id) = path.strip_prefix("game/").and_then(|file| file.strip_suffix(".gif")) {
            Some(Self::Gif(id.into()))
        } else {
            Page::parse(path.strip_suffix(".html").unwrap_or(path)).map(Self::Html)
        }
    }
}
