//! Draws one moment of a replay: the players above, the board, and a line of words below.

use std::collections::HashMap;
use std::f32::consts::TAU;

use referee_rules::Player;

use super::canvas::{Canvas, LETTER_WIDTH, Paint, Point, outside_box, turned};
use crate::view::replay::{BoardReplay, Step};
use referee_rules::Look;
use referee_rules::PLAYERS;

pub const MARGIN: usize = 16;
pub const LINE: usize = 24;
const ABOVE: usize = MARGIN + 2 * LINE + 6;
const BELOW: usize = LINE + MARGIN;
const LEAST_WIDTH: usize = 264;
/// The longer side of a board, unless its cells would be too small or too large.
const BOARD: usize = 396;

/// An orb in the air, by its row and column.
pub type Flier = [f32; 2];

pub struct Moment<'a> {
    pub cells: &'a [i8],
    /// The moves so far.
    pub played: &'a [Step],
    pub fliers: &'a [Flier],
    pub material: [u32; 2],
    pub caption: &'a str,
}

pub struct Scene<'a> {
    replay: &'a BoardReplay,
    /// The side of a cell.
    side: usize,
    left: usize,
    /// What never changes.
    pub backdrop: Canvas,
    tiles: HashMap<i8, Canvas>,
}

fn paint(player: Player) -> Paint {
    [Paint::First, Paint::Second][player.index()]
}

/// A circle for player 1, and a diamond for player -1.
fn token(canvas: &mut Canvas, centre: Point, radius: f32, player: Player, paint: Paint) {
    canvas.fill(centre, [radius * 1.3; 2], paint, |point| match player {
        Player::First => outside_box(point, [radius; 2], radius),
        Player::Second => outside_box(turned(point), [radius * 0.88; 2], radius / 4.0),
    });
}

pub fn shortened(text: &str, width: usize) -> String {
    let most = width / LETTER_WIDTH;
    if text.chars().count() <= most {
        text.into()
    } else {
        text.chars().take(most - 2).chain(['.'; 2]).collect()
    }
}

impl<'a> Scene<'a> {
    pub fn new(replay: &'a BoardReplay) -> Self {
        let down = replay.start.cells().len().div_ceil(replay.across);
        let side = (BOARD / down.max(replay.across)).clamp(16, 88);
        let inner = (replay.across * side).max(LEAST_WIDTH);
        let mut backdrop = Canvas::new(inner + 2 * MARGIN, ABOVE + down * side + BELOW);
        for player in PLAYERS {
            let top = MARGIN - 2 + player.index() * LINE;
            token(&mut backdrop, [MARGIN as f32 + 9.0, top as f32 + 10.0], 7.0, player, paint(player));
            let name = shortened(&replay.names[player.index()], inner - LINE - 5 * LETTER_WIDTH);
            backdrop.write([MARGIN + LINE, top], &name, Paint::Ink);
        }
        Self {
            replay,
            side,
            left: MARGIN + (inner - replay.across * side) / 2,
            backdrop,
            tiles: HashMap::new(),
        }
    }

    fn corner(&self, at: usize) -> [usize; 2] {
        [self.left + at % self.replay.across * self.side, ABOVE + at / self.replay.across * self.side]
    }

    fn centre(&self, at: usize) -> Point {
        self.corner(at).map(|part| part as f32 + self.side as f32 / 2.0)
    }

    /// The centre and half the size of the box around two cells.
    fn around(&self, first: usize, last: usize, inset: f32) -> (Point, Point) {
        let (from, to, side) = (self.centre(first), self.centre(last), self.side as f32);
        let half = [0, 1].map(|axis| (to[axis] - from[axis] + side) / 2.0 - inset);
        ([0, 1].map(|axis| (from[axis] + to[axis]) / 2.0), half)
    }

    pub fn draw(&mut self, moment: &Moment) -> Canvas {
        let (mut canvas, look, side) = (self.backdrop.clone(), self.replay.look, self.side as f32);
        for (at, &value) in moment.cells.iter().enumerate() {
            let corner = self.corner(at);
            canvas.paste(corner, self.tiles.entry(value).or_insert_with(|| tile(look, self.side, value)));
        }
        let ends = |step: &Step| Some((step.changes.first()?.0, step.changes.last()?.0));
        for step in moment.played.iter().filter(|_| look == Look::Dominoes) {
            let Some((first, last)) = ends(step) else { continue };
            let (centre, half) = self.around(first, last, side * 0.08);
            canvas.rounded(centre, half, side * 0.14, paint(step.player));
            for at in [first, last] {
                token(&mut canvas, self.centre(at), side * 0.12, step.player, Paint::Page);
            }
        }
        if let Some(step) = moment.played.last() {
            let marked: Vec<_> = match look {
                Look::Dominoes => ends(step).into_iter().collect(),
                _ => step.changes.iter().map(|&(at, _)| (at, at)).collect(),
            };
            for (centre, half) in marked.into_iter().map(|(first, last)| self.around(first, last, 2.0)) {
                let outline = |point| outside_box(point, half, side * 0.14).abs() - 1.0;
                canvas.fill(centre, half.map(|half| half + 1.0), Paint::Ink, outline);
            }
            let [left, top] = self.centre(0);
            for [row, col] in moment.fliers {
                let centre = [left + col * side, top + row * side].map(f32::round);
                token(&mut canvas, centre, side * 0.16, step.player, paint(step.player));
            }
        }
        for player in PLAYERS {
            let figure = moment.material[player.index()].to_string();
            let left = canvas.width - MARGIN - 2 - figure.len() * LETTER_WIDTH;
            canvas.write([left, MARGIN - 2 + player.index() * LINE], &figure, paint(player));
        }
        let caption = shortened(moment.caption, canvas.width - 2 * MARGIN);
        canvas.write([MARGIN + 2, canvas.height - BELOW + 8], &caption, Paint::Quiet);
        canvas
    }
}

/// A cell with all that is in it.
fn tile(look: Look, side: usize, value: i8) -> Canvas {
    let (mut canvas, side) = (Canvas::new(side, side), side as f32);
    let (middle, owner) = ([side / 2.0; 2], Player::try_from(value.signum()).ok());
    let tint = owner
        .filter(|_| look != Look::Dominoes)
        .map(|owner| [Paint::FirstCell, Paint::SecondCell][owner.index()]);
    canvas.rounded(middle, [side / 2.0 - 1.0; 2], side * 0.16, tint.unwrap_or(Paint::Cell));
    let Some(owner) = owner else { return canvas };
    let (ink, stroke) = (paint(owner), side * 0.055);
    match (look, owner) {
        (Look::Orbs, _) => {
            let count = usize::from(value.unsigned_abs());
            let sizes = [(0.22, 0.0), (0.16, 0.19), (0.14, 0.21), (0.13, 0.25)];
            let (radius, spread) = sizes.get(count - 1).copied().unwrap_or((0.09, 0.28));
            let (turn, drop) =
                (if count % 2 == 1 { -0.25 } else { 0.125 }, if count == 3 { 0.04 } else { 0.0 });
            for orb in 0..count {
                let (sine, cosine) = (TAU * (orb as f32 / count as f32 + turn)).sin_cos();
                let centre = [0.5 + spread * cosine, 0.5 + spread * sine + drop].map(|part| part * side);
                token(&mut canvas, centre, radius * side, owner, ink);
            }
        }
        (Look::Crosses, Player::First) => canvas.fill(middle, middle, ink, |point| {
            let arm = |half| outside_box(turned(point), half, stroke);
            arm([side * 0.36, stroke]).min(arm([stroke, side * 0.36]))
        }),
        (Look::Crosses, Player::Second) => {
            canvas.fill(middle, middle, ink, |[x, y]| (x.hypot(y) - side * 0.24).abs() - stroke)
        }
        (Look::Cars, _) => canvas.fill(middle, middle, ink, |[x, y]| {
            let [ahead, aside] = if owner == Player::First { [x, y.abs()] } else { [-y, x.abs()] };
            let nose = turned([ahead - side * 0.34, aside])[0];
            nose.max(outside_box([ahead, aside], [side * 0.32, side * 0.22], stroke))
        }),
        (Look::Discs, _) if value.unsigned_abs() > 1 => {
            let number = value.unsigned_abs().to_string();
            let corner =
                [number.len() * LETTER_WIDTH, 20].map(|length| canvas.width.saturating_sub(length) / 2);
            canvas.write(corner, &number, ink);
        }
        (Look::Discs, _) => token(&mut canvas, middle, side * 0.36, owner, ink),
        (Look::Dominoes | Look::Track, _) => token(&mut canvas, middle, side * 0.28, owner, ink),
    }
    canvas
}
