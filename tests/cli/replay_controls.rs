//! The replay page under a finger, a mouse and a keyboard, and what it says of a game's end.

use crate::browser::Browser;
use crate::firefox::{Firefox, PHONE, Theme};
use crate::replay_page::{DRAWN, cells, link};
use crate::support::{Lab, list, needs};

/// Writes 300 lines of debug output, and crashes.
const CHATTY: &str = r#"read -r; echo '{"type":"ready"}'; read -r
seq -f 'debug %g' 300 >&2; echo 'IndexError: the cause' >&2; exit 1
"#;

fn page(lab: &Lab, arguments: &str) -> String {
    link(&lab.run(&format!("play {arguments}")).exits(0).out).into()
}

fn counter(browser: &mut Browser) -> usize {
    browser.text("#link").split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn a_finger_on_the_chart_scrolls_the_page_unless_it_taps_or_slides() {
    needs!("chromium");
    let lab = Lab::new();
    let mut browser = Browser::new(&lab);
    browser.become_phone();
    browser.open(&format!("{}#ply=3", page(&lab, "@random @random --seed 1")));
    let plies = list(&lab.records("games.jsonl")[0]["moves"]).len();

    let chart = browser.reach("#chart");
    browser.tap_at(chart.across(0.5));
    browser.until("!link.textContent.startsWith('3 ')");
    assert!(counter(&mut browser).abs_diff(plies / 2) <= 1);
    browser.touch((0..=5).map(|step| chart.across(0.5 + 0.05 * f64::from(step))));
    browser.until(&format!("Math.abs(slider.value - {plies} * 0.75) <= 1"));

    let (before, scrolled) = (counter(&mut browser), browser.eval("scrollY"));
    let [x, y] = chart.across(0.2);
    browser.touch((0..8).map(|step| [x + f64::from(step), y - 30.0 + 8.0 * f64::from(step)]));
    browser.until(&format!("scrollY < {scrolled}"));
    assert_eq!(counter(&mut browser), before);
}

#[test]
fn a_phone_has_the_result_in_view_with_the_board_and_controls_that_fit_a_finger() {
    needs!("chromium", "python3");
    let lab = Lab::new().bring("examples/trails");
    let mut browser = Browser::new(&lab);
    browser.become_phone();
    for game in ["--seed 1", "--game tic-tac-toe", "@random --game trails --seed 1"] {
        browser.open(&page(&lab, &format!("@random @random {game}")));
        assert_eq!(browser.small_controls(), serde_json::json!([]));
        browser.tap("#to-end");
        browser.shows("#ending.reached", "The game took");
        let [stage, why] = ["#stage", "#ending p"].map(|part| browser.bounds(part));
        assert!(why.bottom - stage.top <= Browser::PHONE_HEIGHT, "{game}: {stage:?} {why:?}");
        assert_eq!(browser.bounds("#speed").top, browser.bounds("#play").top);
    }
}

#[test]
fn the_evidence_of_a_crash_opens_at_its_traceback() {
    needs!("chromium");
    let lab = Lab::new();
    lab.write("chatty.sh", CHATTY);
    let mut browser = Browser::new(&lab);
    browser.open(&page(&lab, "chatty.sh @grandpa"));
    assert!(browser.text("#evidence pre").ends_with("IndexError: the cause"));
    let at_end = "(({ scrollTop, clientHeight, scrollHeight }) => scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1)";
    assert_eq!(browser.eval(&format!("{at_end}(document.querySelector('#evidence pre'))")), true);
}

#[test]
fn a_pause_holds_the_wave_and_steps_go_on_by_wave() {
    needs!("chromium");
    let lab = Lab::new();
    lab.write("chain.json", r#"{"board": [[1,2,-1],[2,0,0],[0,-1,1]], "player": 1}"#);
    lab.write(
        "first.sh",
        r#"read -r; echo '{"type":"ready"}'; read -r; echo '{"type":"move","move":[0,1]}'; read -r"#,
    );
    let mut browser = Browser::new(&lab);
    browser.open(&page(&lab, "first.sh @grandpa --position chain.json --max-plies 2"));
    let boards = [
        [1, 3, -1, 2, 0, 0, 0, -1, 1],
        [2, 0, 2, 2, 1, 0, 0, -1, 1],
        [0, 2, 0, 3, 1, 1, 0, -1, 1],
        [1, 2, 0, 0, 2, 1, 1, -1, 1],
    ];
    let rests_at = |browser: &mut Browser, wave: usize| {
        browser.until("!document.querySelector('.flier')");
        assert_eq!(browser.eval(DRAWN), serde_json::json!(boards[wave]));
        assert_eq!(browser.text("#move"), format!("After 1 ply: first played [0,1], wave {wave} of 3."));
    };

    // The page itself pauses in the first wave, so the test does not race with it.
    browser.eval(
        "new MutationObserver((_, watcher) => {
            if (document.querySelector('.flier')) { watcher.disconnect(); play.click(); window.isPaused = true; }
        }).observe(board, {childList: true, subtree: true})",
    );
    browser.mouse_click("#play");
    browser.until("window.isPaused");
    rests_at(&mut browser, 1);
    browser.until("location.hash === '#ply=1&wave=1'");
    browser.reload();
    rests_at(&mut browser, 1);
    for (key, wave) in [("Right", 2), ("Right", 3), ("Left", 2), ("Left", 1), ("Left", 0)] {
        browser.strike(&format!("Arrow{key}"));
        rests_at(&mut browser, wave);
    }
    browser.strike("ArrowLeft");
    assert_eq!(browser.text("#move"), "The start.");
    browser.strike("Shift+ArrowRight");
    rests_at(&mut browser, 0);
    browser.strike(" ");
    browser.shows("#ending.reached", "limit of 2 plies");
}

#[test]
fn a_reload_during_playback_keeps_the_ply_and_space_plays_after_a_click() {
    needs!("chromium");
    let lab = Lab::new();
    let mut browser = Browser::new(&lab);
    browser.open(&page(&lab, "@grandpa @grandpa --game count-to-ten --size 1x1000"));
    browser.mouse_click("#forward");
    browser.strike(" ");
    assert_eq!(browser.eval("play.ariaLabel"), "Pause");
    let playing =
        "location.hash === `#ply=${slider.value}` && slider.value > 3 && play.ariaLabel === 'Pause'";
    browser.until(playing);
    let before = counter(&mut browser);
    browser.reload();
    assert!(counter(&mut browser) + 1 >= before.max(4));

    // A button that was reached with Tab is still pressed with Space.
    browser.mouse_click("#to-start");
    browser.strike("Tab");
    browser.strike("Tab");
    browser.strike("Tab");
    assert_eq!(browser.eval("document.activeElement.id"), "forward");
    browser.strike(" ");
    assert_eq!((counter(&mut browser), browser.eval("play.ariaLabel")), (1, "Play".into()));
}

#[test]
fn the_counter_the_caption_the_link_and_play_from_have_one_number() {
    needs!("chromium", "python3");
    let lab = Lab::new().bring("examples/trails");
    let mut browser = Browser::new(&lab);
    browser.open(&format!("{}#ply=7", page(&lab, "@random @random --size 4x4 --seed 1")));
    let seventh = lab.records("games.jsonl")[0]["moves"][6].to_string();
    assert!(browser.text("#link").starts_with("7 / "));
    assert!(browser.text("#move").starts_with(&format!("After 7 plies: @random played {seventh}")));
    let going_on = "play @random @random --from games.jsonl --ply 7 --max-plies 8 --no-log --json";
    assert_eq!(lab.run(going_on).json()["opening"], 7);
    assert_eq!(browser.eval(DRAWN), cells(&lab.run("replay games.jsonl --json").json()["boards"][7]));

    browser.open(&format!("{}#ply=2", page(&lab, "@random @random @random --game trails --seed 1")));
    assert!(
        browser.text("#link").starts_with("2 / ") && browser.text("#move").starts_with("After 2 plies: ")
    );
}

#[test]
fn the_end_says_why_and_a_chart_is_shown_only_if_it_says_something() {
    needs!("chromium", "python3");
    let lab = Lab::new().bring("examples/othello");
    lab.run("new-game python four").exits(0);
    lab.write("stuck.json", r#"{"board": [[1,0,0],[0,0,1],[0,1,-1]], "player": 1}"#);
    lab.write("last.json", r#"{"board": [[0,0,1],[0,0,0],[0,-1,0]], "player": 1}"#);
    lab.write("full.json", r#"{"board": [[1,-1,1],[1,-1,-1],[-1,1,0]], "player": 1}"#);
    let mut browser = Browser::new(&lab);
    for (game, why, has_chart) in [
        ("chain-reaction --size 3x3", "has no orb left.", true),
        ("domineering --size 3x3", "b has no room for a horizontal domino.", true),
        ("tic-tac-toe", "a has three in a diagonal. The game took 7 plies.", false),
        ("tic-tac-toe --position full.json", "The board is full, and nobody has three in a line.", false),
        ("count-to-ten", "b has reached the target of 10.", false),
        ("dodgem --position stuck.json", "b is blocked, and a player who cannot move wins.", false),
        ("dodgem --position last.json", "a has driven every car off the board.", false),
        ("othello --size 4x4", " discs, and White has ", true),
        ("four", "a has ended the game with the move [3].", false),
    ] {
        browser.open(&page(&lab, &format!("a=@grandpa b=@grandpa --game {game}")));
        let ending = browser.text("#ending p");
        assert!(ending.contains(why), "{game}: {ending}");
        assert_eq!(browser.eval("chart.checkVisibility()"), has_chart, "{game}");
    }

    // In Domineering, whoever has just moved seems to lead, so the chart waits for the answer.
    browser.open(&page(&lab, "@grandpa @grandpa --game domineering"));
    let leads = browser.eval("JSON.parse(document.querySelector('.replay').textContent).leads");
    assert_eq!((&leads[1], &leads[3]), (&leads[0], &leads[2]));
}

#[test]
fn the_page_passes_axe_in_firefox() {
    needs!("python3");
    let lab = Lab::new().bring("examples/trails").bring("examples/poker");
    let Some(mut firefox) = Firefox::start(&lab) else { return };
    lab.write("chatty.sh", CHATTY);
    let mut pages =
        ["chatty.sh @grandpa", "@random @random @random --game trails", "@random @random --game poker"]
            .map(|arguments| page(&lab, arguments))
            .to_vec();
    pages.push(page(&lab, "@minimax:depth=1 @random --size 4x4 --log chain.jsonl"));
    lab.run("match @grandpa @random --game tic-tac-toe --games 2 --seed 1 --log small.jsonl").exits(0);
    pages.push(link(&lab.run("replay small.jsonl --all --analyse --html all.html").exits(0).out).into());
    for page in pages {
        firefox.open(&format!("{page}#ply=999"), PHONE, Theme::Light);
        firefox.audit();
    }
}
