//! Headless Chromium, driven through its DevTools protocol on a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Lab, eventually};

const FLAGS: &str = "--headless --remote-debugging-pipe --user-data-dir=.chromium --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync";

/// One tab. A page that logs an error, throws, or opens a dialog fails the test.
pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
}

impl Browser {
    pub fn new(lab: &Lab) -> Self {
        // Chromium's own sandbox refuses root.
        let as_root = if nix::unistd::Uid::effective().is_root() { "--no-sandbox" } else { "" };
        let script = format!("exec chromium {FLAGS} {as_root} 3<&0 4>&1 </dev/null &>chromium.log");
        let mut command = lab.program("bash");
        let mut child =
            command.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, answers, session: Value::Null, calls: 0 };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}))["sessionId"]
                .take();
        for domain in ["Page", "Runtime", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.setLifecycleEventsEnabled", json!({"enabled": true}));
        browser
    }

    /// Does not wait for the answer.
    pub fn send(&mut self, method: &str, params: Value) -> std::io::Result<()> {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            call["sessionId"] = self.session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{call}\0")
    }

    fn next(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.answers.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        let is_error = match message["method"].as_str().unwrap_or_default() {
            "Runtime.exceptionThrown" | "Page.javascriptDialogOpening" => true,
            "Runtime.consoleAPICalled" => message["params"]["type"] == "error",
            "Log.entryAdded" => message["params"]["entry"]["level"] == "error",
            _ => !message["error"].is_null(),
        };
        assert!(!is_error, "{message}");
        message
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params).unwrap();
        let id = self.calls;
        std::iter::repeat_with(|| self.next()).find(|message| message["id"] == id).unwrap()["result"].take()
    }

    /// Loads a page anew, and waits for it.
    pub fn open(&mut self, url: &str) {
        for url in ["about:blank", url] {
            self.send("Page.navigate", json!({"url": url})).unwrap();
            let (mut loader, mut loaded) = (Value::Null, Vec::new());
            while !loaded.contains(&loader) {
                let mut message = self.next();
                if message["id"] == self.calls {
                    loader = message["result"]["loaderId"].take();
                } else if message["method"] == "Page.lifecycleEvent" && message["params"]["name"] == "load" {
                    loaded.push(message["params"]["loaderId"].take());
                }
            }
        }
    }

    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    /// What a reader sees in the first element that matches, if there is one.
    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        let text = self.eval(&format!("document.querySelector({selector:?})?.innerText ?? ''"));
        text.as_str().unwrap().into()
    }

    #[track_caller]
    pub fn shows(&mut self, selector: &str, text: &str) {
        eventually(&format!("{text:?} in {selector}"), || self.text(selector).contains(text));
    }

    pub fn click(&mut self, selector: &str) {
        self.eval(&format!("document.querySelector({selector:?}).click()"));
    }

    pub fn press(&mut self, key: &str) {
        self.call("Input.dispatchKeyEvent", json!({"type": "keyDown", "key": key}));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.session = Value::Null;
        if self.send("Browser.close", json!({})).is_err() {
            let _ = self.child.kill();
        }
        let _ = std::io::copy(&mut self.answers, &mut std::io::sink());
        let _ = self.child.wait();
    }
}
