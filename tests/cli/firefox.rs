//! Headless Firefox, driven through Marionette on loopback, and what axe-core finds wrong with a page in it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::process::Child;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Lab, eventually, leave_out, repository};

/// Widths of the viewport, in CSS pixels.
pub const PHONE: u32 = 360;
pub const DESKTOP: u32 = 1200;

const AXE: &str = ".ci/node_modules/axe-core/axe.min.js";
const PATIENCE: Duration = Duration::from_secs(180);

/// Sizes the tab, since a window cannot be as narrow as a phone.
const SET_VIEW: &str = "const [width, theme] = arguments;
    const tab = gBrowser.selectedBrowser;
    tab.style.minWidth = tab.style.maxWidth = `${width}px`;
    tab.browsingContext.prefersColorSchemeOverride = theme;";

/// Firefox logs its own errors in the same place as those of pages.
const TAKE_ERRORS: &str = "const logged = Services.console.getMessageArray();
    Services.console.reset();
    return logged
        .filter((entry) => entry instanceof Ci.nsIScriptError && entry.flags === entry.errorFlag)
        .filter((error) => /^(https?|file):/.test(error.sourceName))
        .map((error) => `${error.errorMessage} (${error.sourceName}, line ${error.lineNumber})`);";

/// Without `preload`, axe-core fetches nothing that a page's policy might forbid.
const RUN_AXE: &str = "return window.axe.run(document, {preload: false}).then(({violations}) =>
    violations.flatMap((rule) => rule.nodes.map((node) =>
        `${rule.id} at ${node.target}: ${rule.help}\\n${node.html}\\n${node.failureSummary}`)));";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Theme {
    Light,
    Dark,
}

/// One tab. A page that throws, breaks its Content-Security-Policy or opens a dialog fails the test.
pub struct Firefox {
    _process: Process,
    connection: BufReader<TcpStream>,
    calls: u64,
    axe: String,
}

/// Firefox's other processes end when this one does.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Firefox {
    /// `None` if Firefox or axe-core is not installed, which leaves the test out.
    pub fn start(lab: &Lab) -> Option<Self> {
        if which::which("firefox-esr").is_err() {
            leave_out("firefox-esr is not installed");
            return None;
        }
        let Ok(axe) = std::fs::read_to_string(repository(AXE)) else {
            leave_out("axe-core is not installed; run `npm install --prefix .ci --no-package-lock`");
            return None;
        };
        lab.write(".firefox/user.js", include_str!("firefox.prefs"));
        let log = File::create(lab.path("firefox.log")).unwrap();
        let mut command = lab.program("firefox-esr");
        command.args(["--headless", "--marionette", "--remote-allow-system-access", "--no-remote"]);
        command.arg("--profile").arg(lab.path(".firefox"));
        command.env("HOME", lab.path(".firefox")).env("MOZ_CRASHREPORTER_DISABLE", "1");
        // With this, Firefox would rather end than connect to another machine.
        command.env("MOZ_DISABLE_NONLOCAL_CONNECTIONS", "1");
        let mut process = Process(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());

        let port = || std::fs::read_to_string(lab.path(".firefox/MarionetteActivePort")).ok()?.parse().ok();
        eventually("Firefox to listen", || {
            assert!(process.0.try_wait().unwrap().is_none(), "Firefox ended:\n{}", lab.read("firefox.log"));
            port().is_some()
        });
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port().unwrap())).unwrap();
        stream.set_read_timeout(Some(PATIENCE + Duration::from_secs(10))).unwrap();
        let mut firefox = Self { _process: process, connection: BufReader::new(stream), calls: 0, axe };
        assert_eq!(firefox.receive()["marionetteProtocol"], 3);
        let timeouts = json!({"script": PATIENCE.as_millis(), "pageLoad": PATIENCE.as_millis()});
        firefox.call("WebDriver:NewSession", json!({"timeouts": timeouts}));
        Some(firefox)
    }

    /// A message is its length in digits, a colon, and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        assert_eq!(length.pop(), Some(b':'), "Firefox has ended");
        let mut message = vec![0; String::from_utf8(length).unwrap().parse().unwrap()];
        self.connection.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }

    /// Sends any command of Marionette, and gives the `value` of its result.
    #[track_caller]
    pub fn call(&mut self, command: &str, parameters: Value) -> Value {
        self.calls += 1;
        let message = json!([0, self.calls, command, parameters]).to_string();
        self.connection.get_mut().write_all(format!("{}:{message}", message.len()).as_bytes()).unwrap();
        let (_, id, error, mut result): (u8, u64, Value, Value) =
            serde_json::from_value(self.receive()).unwrap();
        assert!(error.is_null(), "{command}: {}: {}", error["error"], error["message"]);
        assert_eq!(id, self.calls);
        result.get_mut("value").map_or(Value::Null, Value::take)
    }

    /// Runs the body of a function in the page, whatever its policy, and waits if it returns a promise.
    #[track_caller]
    fn run_in_page(&mut self, script: &str) -> Value {
        self.call("WebDriver:ExecuteScript", json!({"script": script, "args": []}))
    }

    /// Runs the body of a function in Firefox's own window, around the page.
    fn run_in_browser(&mut self, script: &str, arguments: Value) -> Value {
        self.call("Marionette:SetContext", json!({"value": "chrome"}));
        let value = self.call("WebDriver:ExecuteScript", json!({"script": script, "args": arguments}));
        self.call("Marionette:SetContext", json!({"value": "content"}));
        value
    }

    /// Loads a page anew, and waits for it.
    #[track_caller]
    pub fn open(&mut self, url: &str, width: u32, theme: Theme) {
        self.call("WebDriver:Navigate", json!({"url": "about:blank"}));
        self.set_view(width, theme);
        self.call("WebDriver:Navigate", json!({"url": url}));
        // A page of another origin may have lost the theme.
        self.set_view(width, theme);
    }

    /// Changes the width and the theme under the open page, and waits until the page has them.
    #[track_caller]
    pub fn set_view(&mut self, width: u32, theme: Theme) {
        let is_dark = theme == Theme::Dark;
        self.run_in_browser(SET_VIEW, json!([width, if is_dark { "dark" } else { "light" }]));
        let view = "[innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]";
        eventually(&format!("{width} px in the {theme:?} theme"), || {
            self.eval(view) == json!([width, is_dark])
        });
    }

    /// The value of an expression, or of the promise that it gives.
    #[track_caller]
    pub fn eval(&mut self, expression: &str) -> Value {
        let value = self.run_in_page(&format!("return ({expression});"));
        let errors = self.run_in_browser(TAKE_ERRORS, json!([]));
        assert!(errors == json!([]), "the page has errors: {errors:#}");
        value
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

    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        self.eval(&format!("document.querySelector({selector:?}).click()"));
    }

    /// What axe-core finds in the page as it is now, and whether the page scrolls sideways.
    #[track_caller]
    pub fn violations(&mut self) -> Vec<String> {
        if self.eval("!window.axe") == true {
            self.run_in_page(&self.axe.clone());
        }
        let mut violations: Vec<String> = serde_json::from_value(self.run_in_page(RUN_AXE)).unwrap();
        let excess = self.eval("document.documentElement.scrollWidth - document.documentElement.clientWidth");
        if excess != 0 {
            violations.push(format!("the page scrolls sideways by {excess} px"));
        }
        violations
    }

    /// Fails unless the open page is free of [`violations`](Self::violations) in both themes, on a desktop
    /// and on a phone.
    #[track_caller]
    pub fn audit(&mut self) {
        for width in [DESKTOP, PHONE] {
            for theme in [Theme::Dark, Theme::Light] {
                self.set_view(width, theme);
                let (violations, url) = (self.violations().join("\n\n"), self.eval("location.href"));
                assert!(violations.is_empty(), "{url} at {width} px in the {theme:?} theme:\n\n{violations}");
            }
        }
    }
}

mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    /// Writes a page that allows no script but `page.js`, and gives its address.
    fn page(lab: &Lab, style: &str, body: &str) -> String {
        let policy = "default-src 'none'; script-src file:; style-src 'unsafe-inline'";
        let head = format!(
            r#"<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">"#
        );
        let start = format!(r#"<!doctype html><html lang="en">{head}<title>A page</title>"#);
        lab.write("page.html", format!("{start}<style>{style}</style><main><h1>A page</h1>{body}</main>"));
        format!("file://{}", lab.path("page.html").display())
    }

    /// The message with which a step fails.
    fn failure(step: impl FnOnce()) -> String {
        *catch_unwind(AssertUnwindSafe(step)).expect_err("it passed").downcast::<String>().unwrap()
    }

    #[test]
    fn a_sound_page_passes_and_each_kind_of_fault_fails() {
        let lab = Lab::new();
        let Some(mut firefox) = Firefox::start(&lab) else { return };
        lab.write("page.js", "document.querySelector('p').append(innerWidth)");
        firefox.open(&page(&lab, "", r#"<p></p><script src="page.js"></script>"#), PHONE, Theme::Dark);
        firefox.shows("p", "360");
        assert_eq!(firefox.eval("Promise.resolve(document.documentElement.clientWidth)"), 360);
        firefox.audit();

        let dim = "@media (prefers-color-scheme: dark) { html { background: #111; color: #333 } }";
        firefox.open(&page(&lab, dim, ""), PHONE, Theme::Light);
        let said = failure(|| firefox.audit());
        assert!(said.contains("Dark theme") && said.contains("color-contrast at h1"), "{said}");

        firefox.open(&page(&lab, "h1 { width: 400px; margin: 0 }", ""), DESKTOP, Theme::Light);
        let said = failure(|| firefox.audit());
        assert!(said.contains("at 360 px") && said.contains("scrolls sideways by 48 px"), "{said}");

        lab.write("page.js", "document.querySelector('button').onclick = () => missing()");
        let url = page(&lab, "", r#"<button></button><script src="page.js"></script>"#);
        firefox.open(&url, PHONE, Theme::Light);
        let violations = firefox.violations();
        assert!(
            violations.len() == 1 && violations[0].starts_with("button-name at button"),
            "{violations:?}"
        );
        assert!(failure(|| firefox.click("button")).contains("missing is not defined"));

        lab.write("page.js", "(async () => unawaited())()");
        assert!(failure(|| firefox.open(&url, PHONE, Theme::Light)).contains("unawaited is not defined"));

        let url = page(&lab, "", "<script>document.title = 'inline'</script>");
        assert!(failure(|| firefox.open(&url, PHONE, Theme::Light)).contains("Content-Security-Policy"));
    }
}
