//! The site as static files, from logs alone.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use super::competition::Watched;
use super::pages::Pages;
use super::route::{self, ASSETS, Page};
use super::snapshot::{Participant, Snapshot};
use super::summary::GameSummary;
use crate::error::{Context, Result};
use crate::file::Replacement;
use crate::log::{Reader, Record};
use crate::stats::{Facts, Tally};
use crate::text::plain;
use crate::view::replay::{Replay, Viewer};
use crate::view::{gif, public};

/// A GIF is ten times the size of a page, so only the latest games and the records get one.
const LATEST_GIFS: usize = 50;
const CANNOT_SPOOL: &str = "cannot keep the games in a temporary file";

pub struct Export {
    tally: Tally,
    games: Vec<Arc<GameSummary>>,
    /// The records, until it is known which of them hold a record.
    spool: BufWriter<File>,
}

impl Export {
    pub fn new() -> Result<Self> {
        let spool = BufWriter::new(tempfile::tempfile().system(CANNOT_SPOOL)?);
        Ok(Self { tally: Tally::default(), games: Vec::new(), spool })
    }

    pub fn add(&mut self, mut record: Record, facts: &Facts) -> Result<()> {
        record.id.get_or_insert_with(|| format!("no-id-{}", self.games.len() + 1));
        record.bots.iter_mut().for_each(|bot| bot.name = plain(&public::name(&bot.name)));
        self.tally.add(&record, Some(facts));
        self.games.push(Arc::new(GameSummary::of(&record, facts)));
        serde_json::to_writer(&mut self.spool, &record).system(CANNOT_SPOOL)?;
        self.spool.write_all(b"\n").system(CANNOT_SPOOL)
    }

    /// Adds the site to the folder. Other files there are left alone.
    pub fn write(mut self, folder: &Path, known: Vec<Participant>) -> Result<()> {
        let write = |path: &str, bytes: &[u8]| {
            let path = folder.join(path);
            let around = path.parent().unwrap_or(folder);
            fs::create_dir_all(around)
                .context(format_args!("cannot make the folder {}", around.display()))?;
            // A page of an earlier export is replaced, even a script.
            Replacement::new(&path)
                .and_then(|file| file.finish_with(bytes))
                .context(format_args!("cannot write {}", path.display()))
        };
        self.games.sort_by(|one, other| one.played.cmp(&other.played));
        self.games.reverse();
        let snapshot = Snapshot::new(self.tally.standings(|_| true), self.games, known, None);
        for (path, _, parts) in &ASSETS {
            write(path, parts.concat().as_bytes())?;
        }
        let show = |page: Page| -> Result<bool> {
            let html = Pages::new(&snapshot, &page.path()).html(&page)?;
            html.map_or(Ok(false), |html| write(&page.path(), html.as_bytes()).map(|()| true))
        };
        let show_all = |page: &dyn Fn(usize) -> Page| {
            (1..)
                .map(|number| show(page(number)))
                .find(|shown| !matches!(shown, Ok(true)))
                .transpose()
                .map(drop)
        };
        show(Page::Records)?;
        [Page::Standings, Page::Cross, Page::Games].iter().try_for_each(|list| show_all(list))?;
        for name in snapshot.participants.keys() {
            show_all(&|number| Page::Entrant(name.clone(), number))?;
        }

        let records = &snapshot.records;
        let notable =
            records.longest_games.iter().chain(&records.longest_chains).chain(&records.best_comebacks);
        let animated: HashSet<_> = notable
            .chain(snapshot.games.iter().take(LATEST_GIFS).map(Arc::as_ref))
            .map(|game| &*game.id)
            .collect();
        let mut spool = self.spool.into_inner().map_err(|error| error.into_error()).system(CANNOT_SPOOL)?;
        spool.rewind().system(CANNOT_SPOOL)?;
        for logged in Reader::new("the games", spool) {
            let mut record = logged?.record;
            let (id, bots) = (record.id.clone().unwrap_or_default(), record.names());
            snapshot.display(&mut record);
            let replay = Replay::of(&record, Viewer::Public)?;
            let (path, has_gif) =
                (Page::game(&id).path(), animated.contains(id.as_str()) && gif::can_render(&replay));
            if has_gif {
                write(&route::gif_path(&id), &gif::render(&replay)?)?;
            }
            write(
                &path,
                Pages::new(&snapshot, &path).game(&Watched { id, replay, bots }, has_gif)?.as_bytes(),
            )?;
        }
        Ok(())
    }
}
