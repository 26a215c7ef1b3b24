//! Each entrant's rating over time. It only feeds a chart, so a kill may lose its last minute.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};

use super::folder::{self, Folder};
use super::warn;
use crate::site::snapshot::RatingAt;
use crate::stats::Standings;

const FILE: &str = "state/ratings.json";
const MOST_POINTS: usize = 60;
const BETWEEN_SAVES: Duration = Duration::from_secs(60);

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    /// A hash of the settings, since ratings under others are another matter.
    run: String,
    entrants: HashMap<String, Arc<[RatingAt]>>,
    #[serde(skip)]
    unsaved_since: Option<Instant>,
}

impl History {
    pub fn load(folder: &Folder, run: &str) -> Self {
        let stored = folder::load::<Self>(&folder.join(FILE)).ok().filter(|stored| stored.run == run);
        stored.unwrap_or_else(|| Self { run: run.into(), ..Self::default() })
    }

    pub fn of(&self, name: &str) -> Arc<[RatingAt]> {
        self.entrants.get(name).cloned().unwrap_or_default()
    }

    pub fn add(&mut self, groups: &[Standings]) {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        for bot in groups.iter().flat_map(|group| &group.standings) {
            let rating = bot.mean_score.map_or(bot.elo, |mean| mean.mean_score);
            let mut points = self.of(&bot.bot.name).to_vec();
            if points.last().is_some_and(|last| last.rating == rating) {
                continue;
            }
            points.push(RatingAt { time, rating });
            if points.len() > MOST_POINTS {
                let gap = |&at: &usize| points[at + 1].time.saturating_sub(points[at - 1].time);
                let most_crowded = (1..points.len() - 1).min_by_key(gap).unwrap_or(1);
                points.remove(most_crowded);
            }
            self.entrants.insert(bot.bot.name.clone(), points.into());
            self.unsaved_since.get_or_insert_with(Instant::now);
        }
    }

    pub fn save_if_due(&mut self, folder: &Folder) {
        if self.unsaved_since.is_some_and(|since| since.elapsed() > BETWEEN_SAVES) {
            self.save(folder);
        }
    }

    pub fn save(&mut self, folder: &Folder) {
        if self.unsaved_since.take().is_some() {
            folder::store(&folder.join(FILE), self)
                .unwrap_or_else(|error| warn("the ratings' history", &error));
        }
    }
}
