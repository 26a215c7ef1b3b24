//! Smooth shapes and text in few colours: a pixel is one of the paints, or a mix of two.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paint {
    Page,
    Cell,
    Ink,
    Quiet,
    First,
    Second,
    FirstCell,
    SecondCell,
}

/// In the order of [`Paint`]: the page's dark colours.
const COLOURS: [u32; 8] = [0x1a1f2b, 0x252c3c, 0xe9ecf3, 0x9aa3b8, 0xffb02e, 0x4cb8ff, 0x4a423a, 0x2c445d];
/// A mix has so many parts, so that 8 x 8 x 4 pixel values cover them all.
const PARTS: u8 = 4;
/// A mix of a paint with itself, which no drawing gives.
pub const UNUSED: u8 = 1;

const FONT: (FontWeight, RasterHeight) = (FontWeight::Bold, RasterHeight::Size20);
pub const LETTER_WIDTH: usize = get_raster_width(FONT.0, FONT.1);

/// `parts` of `over` on `under`.
fn pixel(under: u8, over: u8, parts: u8) -> u8 {
    match parts {
        _ if parts == 0 || under == over => under << 5 | under << 2,
        PARTS.. => over << 5 | over << 2,
        _ => under << 5 | over << 2 | parts,
    }
}

fn unmixed(pixel: u8) -> (u8, u8, u8) {
    (pixel >> 5, pixel >> 2 & 7, pixel & 3)
}

/// Red, green and blue for each value of a pixel.
pub fn palette() -> Vec<u8> {
    let mix = |(under, over, parts): (u8, u8, u8)| {
        [16, 8, 0].map(|shift| {
            let share =
                |paint: u8, parts: u8| (COLOURS[usize::from(paint)] >> shift & 0xff) * u32::from(parts);
            ((share(under, PARTS - parts) + share(over, parts)) / u32::from(PARTS)) as u8
        })
    };
    (0..=u8::MAX).map(unmixed).flat_map(mix).collect()
}

pub type Point = [f32; 2];

/// How far a point lies outside a rounded box around the origin.
pub fn outside_box([x, y]: Point, [half_width, half_height]: Point, radius: f32) -> f32 {
    let (x, y) = (x.abs() - half_width + radius, y.abs() - half_height + radius);
    (x.max(0.0).powi(2) + y.max(0.0).powi(2)).sqrt() + x.max(y).min(0.0) - radius
}

/// The point, turned by an eighth about the origin.
pub fn turned([x, y]: Point) -> Point {
    [x + y, y - x].map(|part| part * std::f32::consts::FRAC_1_SQRT_2)
}

#[derive(Clone)]
pub struct Canvas {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u8>,
}

impl Canvas {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, pixels: vec![0; width * height] }
    }

    fn cover(&mut self, x: usize, y: usize, paint: Paint, share: f32) {
        let parts = (share * f32::from(PARTS) + 0.5) as u8;
        if parts > 0 && x < self.width && y < self.height {
            let old = &mut self.pixels[y * self.width + x];
            let (under, over, had) = unmixed(*old);
            *old = pixel(if 2 * had > PARTS { over } else { under }, paint as u8, parts);
        }
    }

    /// Paints a shape, given by how far a point lies outside it. It ends within `reach` of its centre.
    pub fn fill(&mut self, centre: Point, reach: Point, paint: Paint, outside: impl Fn(Point) -> f32) {
        let span = |axis: usize| {
            (centre[axis] - reach[axis] - 1.0) as usize..(centre[axis] + reach[axis] + 1.0) as usize
        };
        for y in span(1) {
            for x in span(0) {
                let distance = outside([x as f32 + 0.5 - centre[0], y as f32 + 0.5 - centre[1]]);
                self.cover(x, y, paint, 0.5 - distance);
            }
        }
    }

    pub fn rounded(&mut self, centre: Point, half: Point, radius: f32, paint: Paint) {
        self.fill(centre, half, paint, |point| outside_box(point, half, radius));
    }

    /// Copies another canvas onto this one, where it must fit.
    pub fn paste(&mut self, [left, top]: [usize; 2], tile: &Self) {
        for (y, row) in tile.pixels.chunks(tile.width).enumerate() {
            self.pixels[(top + y) * self.width + left..][..tile.width].copy_from_slice(row);
        }
    }

    pub fn write(&mut self, [left, top]: [usize; 2], text: &str, paint: Paint) {
        let glyph = |letter| get_raster(letter, FONT.0, FONT.1);
        for (at, glyph) in text.chars().filter_map(|letter| glyph(letter).or_else(|| glyph('?'))).enumerate()
        {
            for (y, row) in glyph.raster().iter().enumerate() {
                for (x, &ink) in row.iter().enumerate() {
                    self.cover(left + at * LETTER_WIDTH + x, top + y, paint, f32::from(ink) / 220.0);
                }
            }
        }
    }
}
