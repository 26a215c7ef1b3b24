//! Seeded property tests of the reader of course links.

#[path = "../../protocol/src/mutate.rs"]
mod mutate;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use referee_protocol::Random;
use referee_rules::{Move, Size, cell_move, link};

fn code(size: Size, moves: &[Move]) -> String {
    let cells = moves.iter().flat_map(|mv| [mv[0] as u8, mv[1] as u8]);
    STANDARD.encode([1, size.rows as u8, size.cols as u8].into_iter().chain(cells).collect::<Vec<_>>())
}

#[test]
fn any_game_reads_back_however_its_link_was_pasted() {
    let mut random = Random::new(1);
    for plies in 0..300 {
        let size = Size::new(random.below(256), random.below(256));
        let moves: Vec<_> = (0..plies).map(|_| cell_move(random.below(256), random.below(256))).collect();
        let code = code(size, &moves);
        let bare = code.trim_end_matches('=');
        for text in
            [format!("https://example.org/#index#i{code}"), format!("#i{bare}"), format!(" #i{code}\r\n")]
        {
            assert_eq!(link::decode(&text), Ok((size, moves.clone())), "{text}");
        }
    }
}

#[test]
fn a_damaged_link_is_refused_or_read_as_just_what_it_says() {
    let samples = ["https://example.org/#iAQkGAAAAAQAA", "#iAQkGAAA=", "#iAQMDAQEAAgIAAQE=", "#iAQIC"];
    let mut accepted = 0;
    for bytes in mutate::mutants(&samples).take(50_000) {
        let text = String::from_utf8_lossy(&bytes);
        if let Ok((size, moves)) = link::decode(&text) {
            let written = text.rsplit("#i").next().unwrap().trim();
            assert_eq!(code(size, &moves).trim_end_matches('='), written.trim_end_matches('='), "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 1000, "{accepted}");
}
