//! The replay of a game without a board, which draws itself: see [`Show`].

use serde::Serialize;

use super::{Effort, Ending, Viewer};
use crate::error::{Error, Result};
use crate::game::{Ply, Show};
use crate::log::{Record, Replayer};
use crate::text::{plain, plain_lines};

/// Pictures past this many bytes in all are left out, but for the last.
const MAX_SHOWN: usize = 32 << 20;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShownReplay {
    pub id: Option<String>,
    pub game: String,
    /// Always `shown`.
    pub look: &'static str,
    pub names: Vec<String>,
    pub move_ms: Vec<Option<u64>>,
    pub start: Show,
    pub plies: Vec<ShownStep>,
    /// Both by seat.
    pub scores: Option<Vec<f64>>,
    pub places: Vec<usize>,
    /// The seats that forfeited or resigned.
    pub out: Vec<usize>,
    pub ending: Ending,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShownStep {
    pub moves: Vec<ShownMove>,
    pub show: Show,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShownMove {
    pub seat: usize,
    /// Its JSON, shortened for people.
    pub text: String,
    #[serde(flatten)]
    pub effort: Effort,
}

impl ShownReplay {
    pub(super) fn of(record: &Record, viewer: Viewer) -> Result<Self> {
        let mut replayer = Replayer::for_spectator(record)?;
        let mut replay = Self::at_start(record, replayer.state.show(), viewer);
        let mut bytes = 0;
        while let Some(ply) = replayer.step()? {
            let show = replay.add(&ply, replayer.state.show(), viewer.effort(&ply, record));
            bytes += [&show.text, &show.svg].into_iter().flatten().map(String::len).sum::<usize>();
            if bytes > MAX_SHOWN && ply.number + 1 < record.plies() {
                let why = format!(
                    "A replay has at most {} MiB of pictures. The last ply has one.",
                    MAX_SHOWN >> 20
                );
                *show = Show { text: Some(why), svg: None };
            }
        }
        replayer.check_end()?;
        replay.end(record, viewer);
        Ok(replay)
    }

    pub(super) fn at_start(record: &Record, show: Option<&Show>, viewer: Viewer) -> Self {
        Self { start: picture(show), ..Self::without_play(record, viewer) }
    }

    /// Gives the picture of its step, which is empty until the step's last move.
    pub(super) fn add(&mut self, ply: &Ply, show: Option<&Show>, effort: Effort) -> &mut Show {
        self.plies.resize_with(ply.number + 1, ShownStep::default);
        let step = &mut self.plies[ply.number];
        step.moves.push(ShownMove { seat: ply.seat, text: ply.chosen.to_string(), effort });
        step.show = picture(show.filter(|_| ply.is_last));
        &mut step.show
    }

    pub(super) fn end(&mut self, record: &Record, viewer: Viewer) {
        self.scores.clone_from(&record.result.scores);
        self.places.clone_from(&record.result.places);
        self.out = record.result.out().iter().map(|out| out.seat).collect();
        self.ending = Ending::of(record, &self.names, None, viewer);
    }

    /// Says who plays, and why nothing else may be seen yet.
    pub fn withheld(record: &Record, why: &str) -> Self {
        Self {
            start: Show { text: Some(why.into()), svg: None },
            ending: Ending {
                headline: "Not shown yet".into(),
                detail: why.into(),
                explanation: why.into(),
                ..Ending::default()
            },
            ..Self::without_play(record, Viewer::Public)
        }
    }

    fn without_play(record: &Record, viewer: Viewer) -> Self {
        Self {
            id: record.id.clone(),
            game: plain(&record.game),
            look: "shown",
            names: viewer.names(record),
            move_ms: (0..record.bots.len()).map(|seat| record.move_ms(seat)).collect(),
            start: Show::default(),
            plies: Vec::new(),
            scores: None,
            places: Vec::new(),
            out: Vec::new(),
            ending: Ending::default(),
        }
    }

    /// Before the first ply, and after each.
    pub fn shows(&self) -> impl Iterator<Item = &Show> {
        std::iter::once(&self.start).chain(self.plies.iter().map(|step| &step.show))
    }

    /// Fails for a game that draws itself only as SVG.
    pub fn require_text(&self) -> Result<()> {
        if self.shows().any(|show| show.svg.is_some() && show.text.is_none()) {
            let why = "a GIF is drawn from the `text` of a game's `show`";
            return Err(Error::input(format!("{why}, and {} gives only SVG; --html shows that", self.game)));
        }
        Ok(())
    }
}

fn picture(show: Option<&Show>) -> Show {
    let Show { text, svg } = show.cloned().unwrap_or_default();
    Show { text: text.map(|text| plain_lines(&text, "")), svg }
}
