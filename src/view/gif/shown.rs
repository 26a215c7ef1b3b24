//! Draws a game without a board: each seat with its last move, the game's own text, and a line of words.

use gif::EncodingError;

use super::canvas::{Canvas, LETTER_WIDTH, Paint};
use super::scene::{LINE, MARGIN, shortened};
use super::{END, MOST_PLIES, MOVE, Reel};
use crate::view::replay::ShownReplay;

/// In letters and lines. A larger text is cut off.
const LEAST_COLUMNS: usize = 36;
const MOST_COLUMNS: usize = 100;
const MOST_LINES: usize = 40;
/// Text takes longer to read than a board.
const STEP: u16 = 3 * MOVE;

pub fn encode(replay: &ShownReplay) -> Result<Vec<u8>, EncodingError> {
    let texts: Vec<&str> = replay.shows().map(|show| show.text.as_deref().unwrap_or_default()).collect();
    let longest_line = texts.iter().flat_map(|text| text.lines()).map(|line| line.chars().count()).max();
    let width = longest_line.unwrap_or(0).clamp(LEAST_COLUMNS, MOST_COLUMNS) * LETTER_WIDTH;
    let lines = texts.iter().map(|text| text.lines().count()).max().unwrap_or(0).min(MOST_LINES);
    let text_top = MARGIN + replay.names.len() * LINE + LINE / 2;
    let backdrop = Canvas::new(width + 2 * MARGIN, text_top + lines * LINE + LINE / 2 + LINE + MARGIN);
    let mut reel = Reel::new(&backdrop)?;
    let stride = replay.plies.len().div_ceil(MOST_PLIES).max(1);
    for (plies, text) in texts.into_iter().enumerate() {
        let is_last = plies == replay.plies.len();
        if plies % stride != 0 && !is_last {
            continue;
        }
        let mut canvas = backdrop.clone();
        let mut write =
            |top: usize, line: &str, paint| canvas.write([MARGIN, top], &shortened(line, width), paint);
        let moves = plies.checked_sub(1).map_or(&[][..], |ply| &replay.plies[ply].moves);
        for (seat, name) in replay.names.iter().enumerate() {
            let chosen = moves.iter().find(|one| one.seat == seat);
            let line =
                format!("{seat} {name}{}", chosen.map(|one| format!(": {}", one.text)).unwrap_or_default());
            write(MARGIN + seat * LINE, &line, if chosen.is_some() { Paint::First } else { Paint::Quiet });
        }
        for (number, line) in text.lines().take(lines).enumerate() {
            write(text_top + number * LINE, &drawable(line), Paint::Ink);
        }
        let caption = match plies {
            _ if is_last => replay.ending.headline.clone(),
            0 => replay.game.clone(),
            _ => format!("{plies} / {}", replay.plies.len()),
        };
        write(text_top + lines * LINE + LINE / 2, &caption, Paint::Quiet);
        reel.add(canvas, if is_last { END } else { STEP })?;
    }
    Ok(reel.encoder.into_inner()?)
}

/// The font has only Latin letters, and games often draw with these.
fn drawable(line: &str) -> String {
    let nearest = |letter| match letter {
        '\t' => ' ',
        '─' | '━' | '═' => '-',
        '│' | '┃' | '║' => '|',
        '\u{2500}'..='\u{257f}' => '+',
        '\u{2580}'..='\u{259f}' | '■' => '#',
        '●' | '◉' => '@',
        '○' | '◯' => 'o',
        '♠' => 's',
        '♥' => 'h',
        '♦' => 'd',
        '♣' => 'c',
        other => other,
    };
    line.chars().map(nearest).collect()
}
