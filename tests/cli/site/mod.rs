//! `serve`, `token` and `report --html`. Most tests play count-to-ten, at which a few lines of shell are perfect.

mod accessible;
mod class_list;
mod entries;
mod finals;
mod finding;
mod misbehaviour;
mod own_games;
mod pages;
mod settings;
mod student;
mod teaching;
mod uploads;
mod versions;

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::Value;

use crate::support::{Lab, eventually, list};

/// A bot whose `turn` sets `step` from the `total`.
fn bot(turn: &str) -> String {
    format!(
        r#"while read -r line; do case $line in
  *'"type":"start"'*) echo '{{"type":"ready"}}' ;;
  *'"type":"turn"'*) board=${{line#*\"board\":}}; board=${{board%%]]*}}; board=${{board//[^1]}}; total=${{#board}}; info=null
    {turn}
    echo "{{\"type\":\"move\",\"move\":[$step],\"info\":$info}}" ;;
esac; done
"#
    )
}

const PERFECT: &str = "step=$((total % 3 == 2 ? 2 : 1))";

/// A bot that beats `@grandpa`. The remark makes it another version.
fn good(remark: &str) -> String {
    bot(&format!("{PERFECT} # {remark}"))
}

/// `referee serve contest`, which is killed when this is dropped.
pub struct Server {
    child: Child,
    address: String,
    _output: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(lab: &Lab, flags: &str) -> Self {
        Self::of(
            lab,
            &mut lab
                .command(&format!("serve contest --listen 127.0.0.1:0 --jobs 2 --game count-to-ten {flags}")),
        )
    }

    fn of(lab: &Lab, command: &mut Command) -> Self {
        let notes = std::fs::File::create(lab.path("serve.err")).unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(notes).spawn().unwrap();
        let (mut output, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut line).unwrap();
        let address = line.split('/').nth(2).unwrap_or_else(|| panic!("{}", lab.read("serve.err"))).into();
        Self { child, address, _output: output }
    }

    fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// The whole answer to these bytes.
    fn exchange(&self, request: &[u8]) -> String {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        // A refusal may come, and the connection end, before all has been sent.
        let _ = stream.write_all(request);
        let _ = stream.read_to_end(&mut answer);
        String::from_utf8_lossy(&answer).into()
    }

    /// Sends the target as it is, and gives the status and the body.
    fn request(&self, method: &str, target: &str, token: &str, body: &[u8]) -> (u16, String) {
        let head = format!(
            "{method} {target} HTTP/1.0\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        let answer = self.exchange(&[head.as_bytes(), body].concat());
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    /// The same with JSON, of which null is no body.
    fn send(&self, method: &str, target: &str, token: &str, json: Value) -> (u16, Value) {
        let body = if json.is_null() { String::new() } else { json.to_string() };
        let (status, answer) = self.request(method, target, token, body.as_bytes());
        (status, serde_json::from_str(&answer).unwrap())
    }

    /// Stops it as a service manager would, and gives its exit code.
    fn terminate(&mut self) -> Option<i32> {
        let process = nix::unistd::Pid::from_raw(self.child.id() as i32);
        nix::sys::signal::kill(process, nix::sys::signal::SIGTERM).unwrap();
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> String {
        let (status, body) = self.request("GET", path, "", b"");
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    #[track_caller]
    fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.get(path)).unwrap()
    }

    /// Saves `sources.zip` in the lab, with curl and a new token of the organiser.
    fn download_sources(&self, lab: &Lab) {
        let (organiser, url) = (token(lab, "--organiser"), self.url("/api/organiser/export/sources.zip"));
        lab.shell(&format!("curl -fOH 'Authorization: Bearer {organiser}' {url}")).exits(0);
    }

    fn mine(&self, token: &str) -> Value {
        self.send("GET", "/api/me", token, Value::Null).1
    }

    /// Waits until just these are ranked and have played all their games, and gives the standings.
    #[track_caller]
    pub fn ranks(&self, names: &[&str]) -> Value {
        let mut all = Value::Null;
        eventually(&format!("{names:?} in the standings"), || {
            all = self.json("/api/standings");
            let mut ranked: Vec<_> =
                list(&all["groups"][0]["standings"]).iter().filter_map(|bot| bot["name"].as_str()).collect();
            ranked.sort_unstable();
            let games = |which: &str| all["competition"][which].as_u64().unwrap_or(0);
            ranked == names && games("played") + games("set_aside") == games("planned")
        });
        all
    }

    /// Waits until a name's `entry` or `upload` has this status, and gives it.
    #[track_caller]
    fn reaches(&self, name: &str, what: &str, status: &str) -> Value {
        let mut found = None;
        eventually(&format!("the {what} of {name} to be {status}"), || {
            let all = self.json("/api/standings");
            found =
                list(&all["entrants"]).iter().find(|one| one["name"] == name).map(|one| one[what].clone());
            found.as_ref().is_some_and(|found| found["status"] == status)
        });
        found.unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Kills the site soon after each few games that it adds to this log, until all is over. No game may be lost, or be
/// played twice.
fn kill_again_and_again(lab: &Lab, log: &str, is_over: impl Fn(&Server) -> bool) -> Server {
    let logged = || std::fs::read_to_string(lab.path(log)).unwrap_or_default();
    let mut before = String::new();
    for more in [1, 2, 5, 11, 1, 17] {
        let server = Server::start(lab, "");
        eventually("more games", || {
            logged().lines().count() >= before.lines().count() + more || is_over(&server)
        });
        drop(server);
        assert!(logged().starts_with(&before));
        before = logged();
    }
    let server = Server::start(lab, "");
    eventually("the end", || is_over(&server));
    let games: Vec<Value> = logged().lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let distinct = |field| games.iter().map(|game| game[field].to_string()).collect::<HashSet<_>>().len();
    assert_eq!((distinct("id"), distinct("seed")), (games.len(), 1));
    server
}

#[track_caller]
fn has(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "no {part:?} in {text}");
}

/// A folder with these entrants, all good.
fn contest(names: &[&str]) -> Lab {
    let lab = Lab::new();
    names.iter().for_each(|name| lab.write(&format!("contest/bots/{name}.sh"), good("")));
    lab
}

fn token(lab: &Lab, name: &str) -> String {
    lab.run(&format!("token contest {name}")).exits(0).out.trim().into()
}
