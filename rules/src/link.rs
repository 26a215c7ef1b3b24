//! Course links: a Chain Reaction game in the fragment of a URL. A link is decoded, never fetched.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::{Move, Size, cell_move};

const MARK: &str = "#i";

/// Whether `text` is meant as a link.
pub fn is_link(text: &str) -> bool {
    text.contains(MARK)
}

/// The size and moves in a link: `#i`, then base64 of the bytes `1, rows, cols` and `row, col` for each
/// move. Neither is checked against the rules here.
pub fn decode(link: &str) -> Result<(Size, Vec<Move>), String> {
    let (_, code) = link.rsplit_once(MARK).ok_or("a course link ends in #i and a code")?;
    let bytes = STANDARD_NO_PAD
        .decode(code.trim().trim_end_matches('='))
        .map_err(|error| format!("the link's code is not base64 ({error}); copy the whole link"))?;
    match *bytes {
        [1, rows, cols, ref moves @ ..] if moves.len() % 2 == 0 => {
            let moves = moves.chunks(2).map(|pair| cell_move(pair[0].into(), pair[1].into()));
            Ok((Size::new(rows.into(), cols.into()), moves.collect()))
        }
        [] | [1, ..] => Err("the link's code is cut short; copy the whole link".into()),
        [version, ..] => Err(format!("the link has version {version}, and only version 1 is known")),
    }
}
