//! The site with 1,000 entrants and 200,000 games: its start, its pages while 300 browsers poll, and its memory.
//!
//! `cargo bench --bench site` needs `cc` and the sandbox. The first run has the site play those games, which
//! takes about half an hour; the folder is kept under `target/tmp/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const ENTRANTS: u64 = 1000;
const GAMES: u64 = 200_000;
const BROWSERS: usize = 300;
const POLLING_TIME: Duration = Duration::from_secs(60);

struct Server {
    child: Child,
    address: String,
    _output: BufReader<ChildStdout>,
}

fn referee(command: &str, folder: &Path) -> Command {
    let mut referee = Command::new(std::env::var("REFEREE").unwrap_or(env!("CARGO_BIN_EXE_referee").into()));
    referee.arg(command).arg(folder).stdout(Stdio::piped()).stderr(Stdio::null());
    referee
}

impl Server {
    /// As a ladder of so many games.
    fn start(folder: &Path, games: u64) -> Self {
        let settings =
            format!("qualify = 'none'\nschedule = 'ladder'\nladder-games = {}", 2 * games / ENTRANTS);
        std::fs::write(folder.join("competition.toml"), settings).unwrap();
        let mut child = referee("serve", folder).args(["--listen", "127.0.0.1:0"]).spawn().unwrap();
        let (mut output, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut line).unwrap();
        Self { child, address: line.split('/').nth(2).expect("serve did not start").into(), _output: output }
    }

    fn get(&self, path: &str, token: &str) -> Vec<u8> {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        stream
            .write_all(format!("GET {path} HTTP/1.0\r\nAuthorization: Bearer {token}\r\n\r\n").as_bytes())
            .unwrap();
        stream.read_to_end(&mut answer).unwrap();
        assert_eq!(&answer[9..12], b"200", "{path}");
        answer.split_off(memchr::memmem::find(&answer, b"\r\n\r\n").unwrap() + 4)
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path, "")).unwrap()
    }

    fn played(&self) -> u64 {
        self.json("/api/standings")["competition"]["played"].as_u64().unwrap()
    }

    fn peak_megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let kibibytes = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        kibibytes.parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn name(number: u64) -> String {
    format!("student{number:04}")
}

/// Enters copies of the C starter, which plays at random, and has the games played.
fn fill(folder: &Path) {
    let (bot, bots) = (folder.join("bot"), folder.join("bots"));
    if !bots.exists() {
        std::fs::create_dir_all(&bots).unwrap();
        let mut compiler = Command::new("cc");
        compiler.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/bots/starters/c"));
        assert!(
            compiler
                .args(["-O2", "protocol.c", "strategy.c", "-lm", "-o"])
                .arg(&bot)
                .status()
                .unwrap()
                .success()
        );
        for number in 0..ENTRANTS {
            std::fs::copy(&bot, bots.join(name(number))).unwrap();
        }
    }
    let server = Server::start(folder, GAMES);
    while let played @ ..GAMES = server.played() {
        println!("{played} of {GAMES} games played");
        std::thread::sleep(Duration::from_secs(30));
    }
}

/// What one browser asks for again and again, and how often, as the site's scripts do. Of every 20, six are
/// on the standings, five on Your bot, four on an entrant's page, and one on each other page.
fn habit(browser: usize) -> (&'static str, Vec<String>, Duration) {
    let (own, turn) = (name(browser as u64), browser / 20 + 1);
    let (kind, paths) = match browser % 20 {
        0 => return ("Live", vec!["/live.html".into()], Duration::from_millis(700)),
        1 => ("the cross table", vec![format!("/cross/{turn}.html")]),
        2 => ("Games", vec![format!("/games/{turn}.html")]),
        3 => ("a search in Games", vec![format!("/games/1.html?search={own}")]),
        4 => ("Records", vec!["/records.html".into()]),
        5..9 => ("an entrant", vec![format!("/entrant/{own}/1.html")]),
        9..14 => ("Your bot", vec!["/upload.html".into(), "/api/me".into()]),
        _ => ("the standings", vec![format!("/standings/{turn}.html")]),
    };
    (kind, paths, Duration::from_secs(2))
}

/// The kind of page and the milliseconds of each request.
fn poll(server: &Server, tokens: &[&str]) -> Vec<(&'static str, f64)> {
    let browse = |browser: usize| {
        let ((kind, paths, pause), began, mut times) = (habit(browser), Instant::now(), Vec::new());
        std::thread::sleep(pause.mul_f64(browser as f64 / BROWSERS as f64));
        while began.elapsed() < POLLING_TIME {
            for path in &paths {
                let asked = Instant::now();
                server.get(path, tokens[browser]);
                times.push((kind, asked.elapsed().as_secs_f64() * 1e3));
            }
            std::thread::sleep(pause);
        }
        times
    };
    std::thread::scope(|scope| {
        let browsers: Vec<_> = (0..BROWSERS).map(|browser| scope.spawn(move || browse(browser))).collect();
        browsers.into_iter().flat_map(|browser| browser.join().unwrap()).collect()
    })
}

/// `times` are in ascending order.
fn percentile_99(times: &[f64]) -> f64 {
    times[times.len() * 99 / 100]
}

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site-bench-1000");
    fill(&folder);
    let tokens = referee("token", &folder).args((0..BROWSERS as u64).map(name)).output().unwrap().stdout;
    let tokens: Vec<_> = str::from_utf8(&tokens).unwrap().lines().collect();
    let mut has_met_all = true;
    let mut report = |what: &str, figure: f64, unit: &str, target: f64| {
        println!("{what:<56}{figure:>9.1} {unit:<2} (at most {target})");
        has_met_all &= figure <= target;
    };

    // With a larger budget, the ladder goes on playing while the browsers poll.
    let log = std::fs::File::options().write(true).open(folder.join("games.jsonl")).unwrap();
    let (log_bytes, began) = (log.metadata().unwrap().len(), Instant::now());
    let server = Server::start(&folder, 2 * GAMES);
    server.get("/", "");
    report("start, until the standings are served", began.elapsed().as_secs_f64(), "s", 10.0);
    let before = server.played();

    let mut times = poll(&server, &tokens);
    times.sort_by(|one, other| one.partial_cmp(other).unwrap());
    for page in times.chunk_by(|one, next| one.0 == next.0) {
        let own: Vec<f64> = page.iter().map(|&(_, ms)| ms).collect();
        println!("  {:<54}{:>9.1} ms", format!("{}, 99th percentile", page[0].0), percentile_99(&own));
    }
    let mut all: Vec<f64> = times.iter().map(|&(_, ms)| ms).collect();
    all.sort_by(f64::total_cmp);
    report(&format!("99th percentile of {} requests", all.len()), percentile_99(&all), "ms", 100.0);
    println!("{before} games at the start, and {} more were counted meanwhile", server.played() - before);

    let (began, games) = (Instant::now(), server.json("/api/games")["games"].take());
    let size = |game: &Value| server.get(&format!("/game/{}.gif", game["id"].as_str().unwrap()), "").len();
    let mut sizes: Vec<_> = games.as_array().unwrap().iter().map(size).collect();
    sizes.sort_unstable();
    println!(
        "{:<56}{:>9.1} ms",
        "a GIF, on average",
        began.elapsed().as_secs_f64() * 1e3 / sizes.len() as f64
    );
    report(&format!("the median of {} GIFs", sizes.len()), sizes[sizes.len() / 2] as f64 / 1e3, "kB", 1000.0);
    report("peak memory", server.peak_megabytes(), "MB", 300.0);
    drop(server);
    log.set_len(log_bytes).unwrap();
    if has_met_all { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
