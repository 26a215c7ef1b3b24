//! `play --browser`: a person's moves come from a page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::firefox::{Firefox, PHONE, Theme};
use crate::own::secrets::cards;
use crate::own::with_game;
use crate::replay_page::{DRAWN, cells};
use crate::support::{Lab, Ran, eventually, list, needs};

/// A game that waits for its person.
struct Waiting {
    child: Child,
    stderr: BufReader<ChildStderr>,
    link: String,
}

impl Waiting {
    fn start(lab: &Lab, arguments: &str) -> Self {
        let mut command = lab.command(&format!("play {arguments} --browser --json"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut stderr, mut said) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !said.contains("Play it: ") {
            assert_ne!(stderr.read_line(&mut said).unwrap(), 0, "{said}");
        }
        Self { child, stderr, link: said.split_once("Play it: ").unwrap().1.trim().into() }
    }

    fn open(lab: &Lab, browser: &mut Browser, arguments: &str) -> Self {
        let waiting = Self::start(lab, arguments);
        browser.open(&waiting.link);
        browser.shows("#hand-status", "Your move");
        waiting
    }

    /// `rest` follows the game's address. With a body, it is a POST.
    fn request(&self, rest: &str, body: &str) -> (u16, Value) {
        let (address, id) = self.link["http://".len()..].split_once("/play.html#").unwrap();
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
        let (method, length) = (if body.is_empty() { "GET" } else { "POST" }, body.len());
        write!(stream, "{method} /api/play/{id}{rest} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{body}")
            .unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (
            answer[9..12].parse().unwrap(),
            serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap(),
        )
    }

    /// The state, once this field is set.
    fn once(&self, field: &str) -> Value {
        let mut state = Value::Null;
        eventually(field, || {
            state = self.request("", "").1;
            !state[field].is_null()
        });
        state
    }

    fn play(&self, json: &str) {
        let posted = json!({"turn": self.once("turn")["turn"]["number"], "json": json});
        assert_eq!(self.request("", &posted.to_string()).0, 202);
    }

    fn ended(&mut self) -> Ran {
        let (mut out, mut err) = (String::new(), String::new());
        self.child.stdout.take().unwrap().read_to_string(&mut out).unwrap();
        self.stderr.read_to_string(&mut err).unwrap();
        Ran { code: self.child.wait().unwrap().code(), out, err }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn cell(row: usize, col: usize) -> String {
    format!(".target[aria-label^='row {row}, column {col}:']")
}

/// Waits until the page shows so many plies, and has something for the person to do or to read.
#[track_caller]
fn after(browser: &mut Browser, plies: usize) {
    browser.until(&format!(
        "document.querySelectorAll('#hand-moves li').length === {plies}
            && document.querySelector('#hand-turn').matches(':not(.waiting), .ended')"
    ));
}

fn drawn(browser: &mut Browser) -> Value {
    browser.eval(&DRAWN.replace("#board", "#hand-board"))
}

#[test]
fn a_game_is_won_with_the_mouse_across_a_reload_and_is_logged() {
    needs!("chromium");
    let lab = Lab::new();
    let mut browser = Browser::new(&lab);
    let mut game = Waiting::open(&lab, &mut browser, "@human @grandpa --game tic-tac-toe");
    assert!(game.link.starts_with("http://127.0.0.1:"));
    browser.hover(&cell(2, 0));
    browser.until("document.querySelector('.preview .first .stroke')");
    browser.mouse_click(&cell(2, 0));
    after(&mut browser, 2);
    browser.mouse_click(&cell(0, 0));
    browser.reload();
    after(&mut browser, 2);
    assert_eq!(drawn(&mut browser), json!([-1, 0, 0, 0, 0, 0, 1, 0, 0]));
    browser.mouse_click(&cell(2, 1));
    after(&mut browser, 4);
    browser.mouse_click(&cell(2, 2));
    browser.shows("#hand-status", "You win");
    assert_eq!(browser.text("#hand-detail"), "@human has three in row 2. The game took 5 plies.");
    assert_eq!(game.ended().exits(0).json()["moves"], json!([[2, 0], [0, 0], [2, 1], [0, 1], [2, 2]]));
    lab.run("verify games.jsonl").exits(0).says("1 game");
}

#[test]
fn a_chain_is_animated_and_the_keyboard_plays_and_resigns() {
    needs!("chromium");
    let lab = Lab::new();
    lab.write("chain.json", r#"{"board": [[1,2,-1],[2,0,0],[0,-1,1]], "player": 1}"#);
    let mut browser = Browser::new(&lab);
    let mut game = Waiting::open(&lab, &mut browser, "@human @grandpa --position chain.json");
    browser.eval("new MutationObserver(() => window.flew ||= !!document.querySelector('.flier')).observe(hand, {childList: true, subtree: true})");
    ["Tab", "ArrowRight"].into_iter().for_each(|key| browser.strike(key));
    assert_eq!(browser.eval("document.querySelectorAll('.preview .orb').length"), 3);
    browser.strike("Enter");
    after(&mut browser, 2);
    assert_eq!(
        browser.eval("[window.flew, document.activeElement.ariaLabel]"),
        json!([true, "row 0, column 1: 2 of player 1"])
    );
    ["Tab", "Tab", "Tab", "Enter"].into_iter().for_each(|key| browser.strike(key));
    assert_eq!(browser.text("#hand-resign"), "Really resign?");
    browser.strike("Enter");
    browser.shows("#hand-status", "@grandpa wins");
    assert_eq!(browser.text("#hand-detail"), "@human resigned after 2 plies.");
    let record = game.ended().exits(0).json();
    assert_eq!((&record["moves"][0], drawn(&mut browser)), (&json!([0, 1]), cells(&record["board"])));
}

#[test]
fn a_finger_finds_the_moves_of_every_kind_of_board() {
    needs!("chromium", "python3");
    let lab = Lab::new().bring("examples/othello");
    lab.run("new-game python four").exits(0);
    lab.write("last.json", r#"{"board": [[0,0,1],[0,0,0],[0,-1,0]], "player": 1}"#);
    let mut browser = Browser::new(&lab);
    browser.become_phone();
    for (game, taps, chosen) in [
        ("dodgem", &[[0, 0], [1, 0], [1, 1]][..], json!([1, 0, 1, 1])),
        ("dodgem --position last.json", &[[0, 2], [0, 2]], json!([0, 2, 0, 3])),
        ("domineering --size 4x4", &[[3, 1]], json!([2, 1])),
        ("count-to-ten", &[[0, 1]], json!([2])),
        ("four", &[[1, 4]], json!([4])),
        ("othello --size 4x4", &[[0, 0], [0, 1]], json!([0, 1])),
    ] {
        let mut game =
            Waiting::open(&lab, &mut browser, &format!("@human @grandpa --max-plies 1 --game {game}"));
        assert_eq!(browser.small_controls(), json!([]));
        taps.iter().for_each(|&[row, col]| browser.tap(&cell(row, col)));
        after(&mut browser, 1);
        let record = game.ended().exits(0).json();
        assert_eq!(*record.pointer("/moves/0").or(record.pointer("/steps/0/0/move")).unwrap(), chosen);
    }
}

#[test]
fn a_move_is_chosen_from_the_list_and_a_pass_has_a_button() {
    needs!("chromium", "python3");
    let lab = Lab::new().bring("examples/othello");
    lab.write("pass.json", r#"{"board": [[-1,1,0,0],[0,0,0,0],[0,0,0,0],[0,0,0,0]], "player": 1}"#);
    let mut browser = Browser::new(&lab);
    let mut game =
        Waiting::open(&lab, &mut browser, "@human @grandpa --game othello --size 4x4 --position pass.json");
    assert_eq!(browser.text("#hand-buttons"), "Pass");
    browser.mouse_click("#hand-buttons button");
    browser.shows("#hand-detail", "Black has 0 discs, and White has 3.");
    game.ended().exits(0);

    let mut game = Waiting::open(&lab, &mut browser, "@grandpa @human --size 3x3 --max-plies 2");
    browser.eval("document.querySelector('#hand-list').value = '[2,1]'");
    browser.mouse_click("#hand-form button");
    assert_eq!(game.ended().exits(0).json()["moves"], json!([[0, 0], [2, 1]]));
}

#[test]
fn in_a_game_with_secrets_the_page_gets_only_its_seats_view_until_the_end() {
    needs!("chromium", "python3");
    let lab = Lab::new().bring("examples/poker");
    let mut browser = Browser::new(&lab);
    let mut game = Waiting::open(&lab, &mut browser, "@grandpa @human @grandpa --game poker");
    let (state, view) = (game.once("turn"), browser.text("#hand-view"));
    let sent = state.to_string();
    assert_eq!(
        (cards(&sent), cards(&view).len(), &state["revision"]),
        (cards(&view), 2, &json!(1)),
        "{sent}"
    );
    assert_eq!(browser.text("#hand-buttons button"), "call");
    browser.mouse_click("#hand-buttons button");
    browser.shows("#hand-detail", "The pot of 3 chips went to seat");
    assert_eq!(cards(&browser.text("#hand-shown")).len(), 6);
    let record = game.ended().exits(0).json();
    assert!(
        ["seed", "game_seed", "chance_seed"].iter().all(|seed| !sent.contains(&record[seed].to_string()))
    );
}

#[test]
fn moves_that_are_not_listed_are_typed_and_a_wrong_one_is_asked_again() {
    needs!("chromium", "python3");
    let lab = with_game("auction");
    lab.write("one.sh", crate::own::bot("play 1"));
    let mut browser = Browser::new(&lab);
    let mut game = Waiting::open(&lab, &mut browser, "a=one.sh @human b=one.sh --game game");
    for (typed, part, answer) in [
        ("nine", "#hand-objection", "That is not JSON"),
        ("null", "#hand-objection", "no player may play null"),
        ("12", "#hand-objection", "a bid is a digit"),
        ("9", "#hand-view", "totals: [1,9,1]"),
        ("0", "#hand-status", "You win"),
    ] {
        browser.eval(
            "document.querySelector('#hand-json').focus(); document.querySelector('#hand-json').select()",
        );
        browser.call("Input.insertText", json!({"text": typed}));
        browser.strike("Enter");
        browser.shows(part, answer);
    }
    assert_eq!(game.ended().exits(0).json()["result"]["scores"], json!([2.0, 9.0, 2.0]));
    lab.run("verify games.jsonl").exits(0);
}

#[test]
fn people_at_one_page_take_turns_in_a_game_of_simultaneous_moves() {
    needs!("chromium", "python3");
    let lab = Lab::new().bring("examples/trails");
    let mut browser = Browser::new(&lab);
    let mut game =
        Waiting::open(&lab, &mut browser, "ada=@human @random bob=@human --game trails --max-plies 1");
    assert_eq!(browser.eval("document.querySelector('#hand-shown img').checkVisibility()"), true);
    for name in ["ada", "bob"] {
        browser.shows("#hand-status", &format!("Your move, {name}"));
        browser.mouse_click("#hand-buttons button");
    }
    browser.shows("#hand-detail", "limit of 1 ply");
    assert_eq!(list(&game.ended().exits(0).json()["steps"][0]).len(), 3);
}

#[test]
fn the_routes_refuse_a_wrong_id_a_stale_turn_and_nonsense_and_keep_stderr_and_paths() {
    let lab = Lab::new();
    lab.run("play @random @random --browser").refuses("name @human");
    let script = r#"read -r; echo '{"type":"ready"}'; read -r
        echo '{"type":"move","move":[0,0],"info":"private"}'; read -r; echo "private $PWD" >&2; echo "private $PWD""#;
    lab.write("leaky.sh", script);
    let mut game = Waiting::start(&lab, "leaky.sh @human --size 3x3");
    game.once("turn");
    assert_eq!(game.request("0", "").0, 404);
    assert_eq!(game.request("?since", "").0, 400);
    assert_eq!(game.request("", "[1,1]").0, 400);
    assert_eq!(game.request("", r#"{"turn": 7, "json": "[1,1]"}"#).0, 409);
    game.play("[0,0]");
    assert_eq!(game.once("turn")["turn"]["objection"], "[0,0] is illegal: that cell is the opponent's.");
    game.play("[2,2]");
    let state = game.once("places").to_string();
    assert!(state.contains("forfeits after 2 plies (protocol)"), "{state}");
    assert!(!state.contains("private") && !state.contains("referee-test-"), "{state}");
    game.ended().exits(0).says("private");
}

#[test]
fn a_bot_does_not_pay_for_a_persons_time_but_cannot_spin_for_ever() {
    needs!("python3");
    let lab = Lab::new().bring("tests/bots/burner.py").bring("tests/bots/base.py");
    // It works for five times its budget while the person thinks.
    let mut game =
        Waiting::start(&lab, "'python3 burner.py pondering 500' @human --move-time 100ms --max-plies 4");
    eventually("the bot to ponder", || lab.path("pondered").exists());
    game.play("[5,5]");
    game.play("[6,5]");
    game.once("places");
    assert_eq!(game.ended().exits(0).json()["result"]["reason"], "ply-limit");
    lab.run("verify games.jsonl").exits(0);

    let mut game = Waiting::start(&lab, "'python3 burner.py pondering 60000' @human --move-time 50ms");
    game.once("turn");
    assert!(game.once("stopped")["stopped"].as_str().unwrap().contains("while a person was thinking"));
    game.ended().refuses("does not count");
    assert_eq!(lab.records("games.jsonl").len(), 1);
}

#[test]
fn the_page_is_played_in_firefox_and_passes_axe() {
    needs!("python3");
    let lab = with_game("auction").bring("examples/poker").bring("examples/trails");
    lab.write("one.sh", crate::own::bot("play 1"));
    let Some(mut firefox) = Firefox::start(&lab) else { return };
    for game in [
        "@random --game dodgem",
        "@random --game poker",
        "@random @random --game trails",
        "one.sh --game game",
    ] {
        let mut game = Waiting::start(&lab, &format!("@human {game}"));
        firefox.open(&game.link, PHONE, Theme::Light);
        firefox.shows("#hand-status", "Your move");
        firefox.audit();
        firefox.click("#hand-resign");
        firefox.click("#hand-resign");
        firefox.shows("#hand-detail", "@human resigned");
        firefox.audit();
        game.ended().exits(0);
    }
}
