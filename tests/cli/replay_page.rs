//! The replay page in a browser, and the GIF.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::support::{Lab, eventually, needs};

/// The board as it is drawn: orbs are counted, and any other piece is one.
pub const DRAWN: &str = "[...document.querySelectorAll('#board .cell')].map((cell) =>
    (cell.matches('.first') - cell.matches('.second')) * (cell.querySelectorAll('.orb').length || cell.querySelectorAll('.solid, .stroke').length) + 0)";

/// Sends markup in its `info`, then to stderr, then to stdout.
pub const HOSTILE: &str = r#"read -r; echo '{"type":"ready"}'; read -r
echo '{"type":"move","move":[8,5],"info":"</script><script>alert(1)</script>"}'; read -r
echo '<img src=x onerror=alert(2)>' >&2; echo '<script>alert(3)</script>'; read -r
"#;

pub fn cells(board: &Value) -> Value {
    board.as_array().unwrap().iter().flat_map(|row| row.as_array().unwrap().clone()).collect()
}

pub fn link(said: &str) -> &str {
    &said.trim_end()[said.rfind("file://").unwrap()..]
}

#[test]
fn every_game_is_drawn_as_the_rules_replay_it() {
    needs!("chromium");
    let lab = Lab::new();
    let mut browser = Browser::new(&lab);
    for game in
        ["chain-reaction --size 4x3", "domineering --size 5x6", "tic-tac-toe", "count-to-ten", "dodgem"]
    {
        let played = lab.run(&format!("play @random @random --seed 3 --max-plies 60 --game {game}")).exits(0);
        let frames = lab.run("replay games.jsonl --json").json();
        browser.open(link(&played.out));
        for (plies, board) in frames["boards"].as_array().unwrap().iter().enumerate() {
            eventually("the waves to end", || {
                browser.eval("document.querySelector('.flier')").is_null()
                    && browser.eval(DRAWN) == cells(board)
            });
            assert!(browser.text("#link").starts_with(&format!("{plies} / ")));
            assert_eq!(browser.eval("!!document.querySelector('#board .last')"), plies > 0);
            let dominoes = if game.starts_with("domineering") { plies } else { 0 };
            assert_eq!(browser.eval("document.querySelectorAll('.domino').length"), dominoes);
            browser.press("ArrowRight");
        }
    }
}

#[test]
fn the_controls_and_links_lead_to_any_ply_of_any_game() {
    needs!("chromium");
    let lab = Lab::new();
    lab.run("match @random @grandpa --games 2 --size 4x4 --seed 1 --jobs 1").exits(0);
    let page = link(&lab.run("replay games.jsonl --all --html 'two #games.html'").exits(0).out).to_owned();
    let frames = lab.run("replay games.jsonl --json").json();
    let (boards, last) = (&frames["boards"], frames["moves"].as_array().unwrap().len());
    let mut browser = Browser::new(&lab);

    browser.open(&format!("{page}#game=2&ply=7"));
    assert_eq!(browser.eval(DRAWN), cells(&boards[7]));
    assert_eq!(browser.eval("document.querySelector('#link').hash"), "#game=2&ply=7");
    assert!(browser.text(".side .credit").ends_with(" s"));
    for (key, plies) in [("ArrowLeft", 6), ("End", last), ("ArrowRight", last), ("Home", 0)] {
        browser.press(key);
        assert_eq!(browser.eval(DRAWN), cells(&boards[plies]));
    }
    browser.eval("slider.value = 9; slider.dispatchEvent(new Event('input'))");
    assert_eq!(browser.eval(DRAWN), cells(&boards[9]));

    browser.eval("new MutationObserver(() => window.flew ||= !!document.querySelector('.flier')).observe(board, {childList: true, subtree: true}); speed.value = 16");
    browser.click("#play");
    browser.shows("#ending.reached", " wins");
    eventually("the last board", || browser.eval(DRAWN) == cells(&boards[last]));
    assert_eq!(browser.eval("window.flew"), json!(true));

    browser.eval("games.value = 1; games.dispatchEvent(new Event('change'))");
    browser.shows("#title", "@grandpa vs @random");
}

#[test]
fn the_list_of_games_has_forfeits_and_ids_and_can_be_filtered() {
    needs!("chromium");
    let lab = Lab::new();
    lab.run("match @random @grandpa --games 2 --size 3").exits(0);
    let id = lab.run("play @grandpa false --size 3 --json").json()["id"].as_str().unwrap()[..10].to_owned();
    let mut browser = Browser::new(&lab);
    browser.open(link(&lab.run("replay games.jsonl --all --html games.html").exits(0).out));
    browser.mouse_click("#games-filter");
    browser.call("Input.insertText", json!({"text": "Forfeit"}));
    browser.shows("#title", "@grandpa vs false");
    let listed = format!("3. @grandpa vs false: @grandpa wins, forfeit (crash), 0 plies, id {id}");
    assert_eq!((browser.text("#games"), browser.text("#games-found")), (listed, "1 of 3".into()));
}

#[test]
fn the_analysis_marks_each_mistake() {
    needs!("chromium");
    let lab = Lab::new();
    lab.run("play @grandpa @grandpa --game tic-tac-toe").exits(0);
    let frames = lab.run("replay games.jsonl --analyse --json --html game.html").exits(0).json();
    let mistakes = frames["analysis"]["mistakes"].as_array().unwrap();
    let mut browser = Browser::new(&lab);
    browser.open(&format!("file://{}#ply=2", lab.path("game.html").display()));
    assert!(browser.text("#note").starts_with("That turns a draw into a loss"));
    assert_eq!(browser.eval("document.querySelectorAll('#scores .mark').length"), mistakes.len());
}

#[test]
fn markup_from_a_bot_stays_text() {
    needs!("chromium");
    let lab = Lab::new();
    lab.write("<script>alert(0).sh", HOSTILE);
    let played = lab.run("play '<script>alert(0).sh' @grandpa --html game.html").exits(0);
    let mut browser = Browser::new(&lab);
    browser.open(&format!("{}#ply=1", link(&played.out)));
    assert_eq!(browser.text("#title"), "<script>alert(0) vs @grandpa");
    assert_eq!(browser.text(".info"), "</script><script>alert(1)</script>");
    let ending = browser.text("#ending");
    for shown in
        ["forfeits after 2 plies (protocol)", "<img src=x onerror=alert(2)>", "<script>alert(3)</script>"]
    {
        assert!(ending.contains(shown), "{ending}");
    }
}

#[test]
fn play_links_to_a_page_in_a_cache_of_bounded_size() {
    let lab = Lab::new();
    for style in ["--json", "--quiet"] {
        assert!(
            !lab.run(&format!("play @grandpa @grandpa --size 2 {style}")).exits(0).out.contains("file://")
        );
    }
    (0..300).for_each(|old| lab.write(&format!(".cache/referee/pages/{old}.html"), ""));
    let played = lab.run("play @grandpa @grandpa --size 2").exits(0);
    assert!(std::fs::read_to_string(&link(&played.out)["file://".len()..]).unwrap().contains("@grandpa"));
    assert_eq!(std::fs::read_dir(lab.path(".cache/referee/pages")).unwrap().count(), 200);
}

#[test]
fn a_picture_replaces_no_log_and_shows_no_untrue_game() {
    let lab = Lab::new();
    lab.run("play @grandpa @grandpa --size 2 --html games.jsonl").refuses("is a log");
    lab.run("replay games.jsonl --gif games.jsonl").refuses("is a log");
    lab.run("replay games.jsonl --gif all.gif --all").refuses("--all");
    lab.write("untrue.jsonl", lab.read("games.jsonl").replace(r#""moves":["#, r#""moves":[[7,7],"#));
    lab.run("replay untrue.jsonl --html untrue.html").exits(1).warns("illegal");
    assert!(!lab.path("untrue.html").exists());
}

#[test]
fn the_gif_has_every_wave_and_ends_on_the_last_board() {
    let lab = Lab::new();
    lab.run("play @random @random --seed 1 --quiet").exits(0);
    let frames = lab.run("replay games.jsonl --gif game.gif --json").exits(0).json();
    let bytes = std::fs::read(lab.path("game.gif")).unwrap();
    assert!(bytes.len() < 1_000_000, "{} bytes", bytes.len());

    let mut decoder = gif::Decoder::new(&bytes[..]).unwrap();
    let (width, palette) = (usize::from(decoder.width()), decoder.global_palette().unwrap().to_vec());
    let (mut screen, mut shown) = (vec![0; width * usize::from(decoder.height())], 0);
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let pixels = frame.buffer.iter().zip(&mut screen[usize::from(frame.top) * width..]);
        pixels
            .filter(|(new, _)| Some(**new) != frame.transparent)
            .for_each(|(new, old)| *old = usize::from(*new));
        shown += 1;
    }
    let waves = frames["waves"].as_array().unwrap();
    assert!(shown > waves.iter().map(|waves| 1 + waves.as_u64().unwrap()).sum::<u64>());

    // The tint at the left edge of each cell: warm for player 1, cold for player -1, dark for nobody.
    let last = cells(frames["boards"].as_array().unwrap().last().unwrap());
    for (at, cell) in last.as_array().unwrap().iter().enumerate() {
        let colour = &palette[3 * screen[(70 + at / 6 * 44 + 22) * width + 16 + at % 6 * 44 + 3]..];
        let owner = if colour[0] > colour[2] { 1 } else { -i64::from(colour[2] > 0x50) };
        assert_eq!(owner, cell.as_i64().unwrap().signum(), "cell {at}");
    }
}
