//! The site with 200 entrants and over 40,000 games: its start, its pages and its memory.
//!
//! `cargo bench --bench site` needs `cc` and the sandbox. The first run has the site play those games, which
//! takes some minutes; the folder is kept under `target/tmp/`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

const ENTRANTS: u64 = 201;
const GAMES: u64 = ENTRANTS * (ENTRANTS - 1);
const REQUESTS: usize = 20;

struct Server {
    child: Child,
    address: String,
    _output: BufReader<ChildStdout>,
}

impl Server {
    fn start(folder: &Path) -> Self {
        let mut command =
            Command::new(std::env::var("REFEREE").unwrap_or(env!("CARGO_BIN_EXE_referee").into()));
        command.arg("serve").arg(folder).args(["--listen", "127.0.0.1:0", "--qualify", "none"]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (mut output, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut line).unwrap();
        Self { child, address: line.split('/').nth(2).expect("serve did not start").into(), _output: output }
    }

    fn get(&self, path: &str) -> Vec<u8> {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        stream.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        stream.read_to_end(&mut answer).unwrap();
        assert_eq!(&answer[9..12], b"200", "{path}");
        answer.split_off(memchr::memmem::find(&answer, b"\r\n\r\n").unwrap() + 4)
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path)).unwrap()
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

/// Enters copies of the C starter, which plays at random, and has all their games played.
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
        for number in 1..=ENTRANTS {
            std::fs::copy(&bot, bots.join(format!("student{number:03}"))).unwrap();
        }
    }
    let server = Server::start(folder);
    while let played @ ..GAMES = server.played() {
        println!("{played} of {GAMES} games played");
        std::thread::sleep(Duration::from_secs(10));
    }
    println!("{:<48}{:>9.1} MB", "peak memory while the missing games are played", server.peak_megabytes());
}

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("site-bench");
    fill(&folder);
    let mut has_met_all = true;
    let mut report = |what: &str, figure: f64, unit: &str, target: f64| {
        println!("{what:<48}{figure:>9.1} {unit:<2} (at most {target})");
        has_met_all &= figure <= target;
    };

    let began = Instant::now();
    let server = Server::start(&folder);
    assert_eq!(server.played(), GAMES);
    report("start, until the standings are served", began.elapsed().as_secs_f64(), "s", 5.0);

    let id = server.json("/api/records")["longest_chains"][0]["id"].as_str().unwrap().to_owned();
    let pages = "/ /standings/5.html /cross/1.html /games/800.html /entrant/student100/8.html /game/ID.html \
        /records.html /live.html /upload.html /api/standings /api/games/800 /api/entrant/student100 /api/game/ID";
    for page in pages.split_whitespace() {
        let time = |_| {
            let began = Instant::now();
            server.get(&page.replace("ID", &id));
            began.elapsed().as_secs_f64() * 1e3
        };
        report(
            &format!("{page}, slowest of {REQUESTS}"),
            (0..REQUESTS).map(time).fold(0.0, f64::max),
            "ms",
            100.0,
        );
    }

    let (began, games) = (Instant::now(), server.json("/api/games")["games"].take());
    let size = |game: &Value| server.get(&format!("/game/{}.gif", game["id"].as_str().unwrap())).len();
    let mut sizes: Vec<_> = games.as_array().unwrap().iter().map(size).collect();
    sizes.sort_unstable();
    println!(
        "{:<48}{:>9.1} ms",
        "a GIF, on average",
        began.elapsed().as_secs_f64() * 1e3 / sizes.len() as f64
    );
    report(&format!("the median of {} GIFs", sizes.len()), sizes[sizes.len() / 2] as f64 / 1e3, "kB", 1000.0);
    println!("{:<48}{:>9.1} kB", "the largest", sizes[sizes.len() - 1] as f64 / 1e3);
    report("peak memory", server.peak_megabytes(), "MB", 300.0);
    if has_met_all { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
