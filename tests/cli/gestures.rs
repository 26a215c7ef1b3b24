//! A real mouse, finger and keyboard for [`Browser`], and a phone's screen.

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::support::eventually;

/// An element's box in the viewport, in CSS pixels.
#[derive(Clone, Copy, Debug, serde::Deserialize)]
pub struct Bounds {
    pub left: f64,
    pub top: f64,
    pub bottom: f64,
    pub width: f64,
    pub height: f64,
}

impl Bounds {
    /// The point at this part of its width, halfway down.
    pub fn across(self, part: f64) -> [f64; 2] {
        [self.left + part * self.width, self.top + self.height / 2.0]
    }
}

impl Browser {
    pub const PHONE_HEIGHT: f64 = 640.0;

    pub fn become_phone(&mut self) {
        let screen =
            json!({"width": 360, "height": Self::PHONE_HEIGHT, "deviceScaleFactor": 1, "mobile": true});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true}));
    }

    #[track_caller]
    pub fn bounds(&mut self, selector: &str) -> Bounds {
        let bounds =
            self.eval(&format!("document.querySelector({selector:?}).getBoundingClientRect().toJSON()"));
        serde_json::from_value(bounds).unwrap()
    }

    /// Scrolls to an element, and waits until that has been drawn.
    #[track_caller]
    pub fn reach(&mut self, selector: &str) -> Bounds {
        self.eval(&format!("document.querySelector({selector:?}).scrollIntoView({{block: 'nearest'}})"));
        self.eval("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))");
        self.bounds(selector)
    }

    /// The controls in view that are too small for a finger.
    pub fn small_controls(&mut self) -> Value {
        self.eval(
            "[...document.querySelectorAll('main :is(a, button, input, select)')].filter((control) => {
                const { width, height } = control.getBoundingClientRect();
                return control.checkVisibility() && Math.min(width, height) < 44;
            }).map((control) => control.outerHTML)",
        )
    }

    #[track_caller]
    pub fn hover(&mut self, selector: &str) -> [f64; 2] {
        let [x, y] = self.reach(selector).across(0.5);
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y}));
        [x, y]
    }

    #[track_caller]
    pub fn mouse_click(&mut self, selector: &str) {
        let [x, y] = self.hover(selector);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Puts a finger down at the first point, moves it through the others, and lifts it.
    pub fn touch(&mut self, path: impl IntoIterator<Item = [f64; 2]>) {
        for (at, [x, y]) in path.into_iter().enumerate() {
            let kind = if at == 0 { "touchStart" } else { "touchMove" };
            self.call("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": [{"x": x, "y": y}]}));
        }
        self.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
    }

    /// The finger lifts without waiting for the page, so that a busy machine does not make a long press of it.
    pub fn tap_at(&mut self, [x, y]: [f64; 2]) {
        let down = json!({"type": "touchStart", "touchPoints": [{"x": x, "y": y}]});
        self.send("Input.dispatchTouchEvent", down).unwrap();
        self.touch([]);
    }

    #[track_caller]
    pub fn tap(&mut self, selector: &str) {
        let centre = self.reach(selector).across(0.5);
        self.tap_at(centre);
    }

    /// Presses and releases a key, with all that the browser itself does about it. `Shift+` may come first.
    pub fn strike(&mut self, key: &str) {
        let (modifiers, key) = key.strip_prefix("Shift+").map_or((0, key), |key| (8, key));
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            " " => (32, " "),
            _ => (0, ""),
        };
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event = json!({
                "type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code, "modifiers": modifiers
            });
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Loads the page's present address anew.
    pub fn reload(&mut self) {
        let address = self.eval("location.href");
        self.open(address.as_str().unwrap());
    }

    #[track_caller]
    pub fn until(&mut self, condition: &str) {
        eventually(condition, || self.eval(&format!("Boolean({condition})")) == true);
    }
}
