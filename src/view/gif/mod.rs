//! A replay as an animated GIF. Each frame holds only the pixels that differ from the one before.

mod canvas;
mod scene;
mod shown;

use std::borrow::Cow;

use canvas::{Canvas, UNUSED};
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use referee_rules::Size;
use referee_rules::games::chain_reaction::neighbours;
use scene::{Moment, Scene};

use super::replay::{BoardReplay, Change, Replay, Wave};
use crate::error::{Error, Result};

/// A longer game shows only every so many plies, and has waves only in its last ones.
const MOST_PLIES: usize = 600;
const MOST_WAVES: usize = 400;
/// The frames with orbs in the air, at most in all and for one wave. They are most of the file.
const MOST_FLIGHTS: usize = 260;
const FLIGHTS_A_WAVE: usize = 3;

// In hundredths of a second.
const MOVE: u16 = 30;
const WAVE: u16 = 20;
const END: u16 = 300;

pub fn render(replay: &Replay) -> Result<Vec<u8>> {
    let encoded = match replay {
        Replay::Board(replay) => encode(replay),
        Replay::Shown(replay) => replay.require_text().map(|()| shown::encode(replay))?,
    };
    encoded.map_err(|error| Error::System(format!("cannot make the GIF: {error}")))
}

pub fn can_render(replay: &Replay) -> bool {
    !matches!(replay, Replay::Shown(replay) if replay.require_text().is_err())
}

fn encode(replay: &BoardReplay) -> Result<Vec<u8>, EncodingError> {
    let mut scene = Scene::new(replay);
    let mut reel = Reel::new(&scene.backdrop)?;
    let waves: usize = replay.plies.iter().map(|step| step.waves.len()).sum();
    let (mut unseen, flights) =
        (waves.saturating_sub(MOST_WAVES), (MOST_FLIGHTS / waves.max(1)).min(FLIGHTS_A_WAVE));
    let (stride, beat) = (replay.plies.len().div_ceil(MOST_PLIES), WAVE / (flights as u16 + 1));
    let (mut cells, mut material) = (replay.start.cells().to_vec(), replay.material);
    let apply =
        |cells: &mut [i8], changes: &[Change]| changes.iter().for_each(|&(at, value)| cells[at] = value);

    let caption = &format!("{} {}x{}", replay.game, replay.rows, replay.cols);
    reel.add(scene.draw(&Moment { cells: &cells, played: &[], fliers: &[], material, caption }), 3 * MOVE)?;
    for (ply, step) in replay.plies.iter().enumerate() {
        let (played, caption) = (&replay.plies[..=ply], &format!("{} / {}", ply + 1, replay.plies.len()));
        let mut shoot = |cells: &[i8], fliers: &[_], material, delay| {
            reel.add(scene.draw(&Moment { cells, played, fliers, material, caption }), delay)
        };
        apply(&mut cells, &step.changes);
        for wave in &step.waves {
            if unseen == 0 {
                shoot(&cells, &[], material, beat)?;
                for flight in 1..=flights {
                    let part = flight as f32 / (flights + 1) as f32;
                    let (left, fliers) = in_flight(Size::of(&replay.start), &cells, wave, part);
                    shoot(&left, &fliers, material, beat)?;
                }
            }
            unseen = unseen.saturating_sub(1);
            apply(&mut cells, &wave.changes);
        }
        material = step.material;
        if ply % stride == 0 {
            shoot(&cells, &[], material, MOVE)?;
        }
    }
    let last = Moment {
        cells: &cells,
        played: &replay.plies,
        fliers: &[],
        material,
        caption: &replay.ending.headline,
    };
    reel.add(scene.draw(&last), END)?;
    Ok(reel.encoder.into_inner()?)
}

/// The cells without the orbs that have left them, and those orbs at a `part` of their way.
fn in_flight(size: Size, cells: &[i8], wave: &Wave, part: f32) -> (Vec<i8>, Vec<scene::Flier>) {
    let (mut left, mut fliers) = (cells.to_vec(), Vec::new());
    let between = |from: usize, to: usize| from as f32 + part * (to as f32 - from as f32);
    for &at in &wave.full {
        let from = (at / size.cols, at % size.cols);
        for to in neighbours(size, from) {
            left[at] -= cells[at].signum();
            fliers.push([between(from.0, to.0), between(from.1, to.1)]);
        }
    }
    (left, fliers)
}

struct Reel {
    encoder: Encoder<Vec<u8>>,
    shown: Vec<u8>,
}

impl Reel {
    fn new(like: &Canvas) -> Result<Self, EncodingError> {
        let mut encoder =
            Encoder::new(Vec::new(), like.width as u16, like.height as u16, &canvas::palette())?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self { encoder, shown: vec![UNUSED; like.pixels.len()] })
    }

    fn add(&mut self, canvas: Canvas, delay: u16) -> Result<(), EncodingError> {
        let rows = || canvas.pixels.chunks(canvas.width).zip(self.shown.chunks(canvas.width));
        let differs = |(new, old): (&[u8], &[u8])| new != old;
        let top = rows().position(differs).unwrap_or(0);
        let height = rows().rposition(differs).unwrap_or(0) + 1 - top;
        let pixels = rows().skip(top).take(height).flat_map(|(new, old)| new.iter().zip(old));
        let frame = Frame {
            delay,
            dispose: DisposalMethod::Keep,
            transparent: Some(UNUSED),
            top: top as u16,
            width: canvas.width as u16,
            height: height as u16,
            buffer: Cow::Owned(pixels.map(|(&new, &old)| if new == old { UNUSED } else { new }).collect()),
            ..Frame::default()
        };
        self.shown = canvas.pixels;
        self.encoder.write_frame(&frame)
    }
}
