//! Reads a line from a bot: lenient about form, and exact about what is wrong.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Number, Value};

use crate::game::{Action, MAX_MOVE_BYTES, Protocol};
use crate::json;

const MAX_INFO_BYTES: usize = 4 << 10;
const MAX_INFO_DEPTH: usize = 32;
const MAX_MORE: usize = 1 << 16;
/// So many numbers of a move that fits no game are kept as evidence.
const KEPT_PARTS: usize = 8;
const NOT_A_MESSAGE: &str =
    "is not a JSON object with a \"type\". Was it meant for stderr? Only answers may go to stdout";

#[derive(Debug, PartialEq)]
pub enum Message {
    Ready {
        reuse: bool,
        protocol: Protocol,
    },
    Unsupported {
        detail: String,
    },
    More {
        count: usize,
    },
    /// `chosen` is `Err` for a move that is illegal in any game, with the reason. `info` is `None` if it is
    /// over the limits.
    Move {
        chosen: Result<Action, Unplayable>,
        info: Option<Value>,
    },
    Resign,
}

type Unplayable = Box<(Value, &'static str)>;

impl Message {
    /// A move without `info`.
    pub fn bare_move(chosen: Action) -> Self {
        Self::Move { chosen: Ok(chosen), info: Some(Value::Null) }
    }
}

/// The fields stay text until their type is known, so that nothing unknown is ever looked into.
#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(rename = "type", borrow)]
    kind: std::borrow::Cow<'a, str>,
    #[serde(rename = "move", borrow)]
    chosen: Option<&'a RawValue>,
    #[serde(borrow)]
    info: Option<&'a RawValue>,
    #[serde(borrow)]
    count: Option<&'a RawValue>,
    #[serde(borrow)]
    reuse: Option<&'a RawValue>,
    #[serde(borrow)]
    protocol: Option<&'a RawValue>,
    #[serde(borrow)]
    detail: Option<&'a RawValue>,
}

/// An error goes on from "which".
pub fn parse(content: &[u8], protocol: Protocol) -> Result<Message, String> {
    let text = std::str::from_utf8(content).map_err(|_| "is not UTF-8. Was it meant for stderr?")?;
    let fields: Fields = match serde_json::from_str(text) {
        Ok(fields) if text.starts_with('{') => fields,
        Err(error) if text.starts_with('{') && !error.is_data() => {
            let why = error.to_string().replace("line 1 column", "column");
            return Err(format!(
                "is not valid JSON ({why}). An answer is one line; debug text belongs on stderr"
            ));
        }
        _ => return Err(NOT_A_MESSAGE.into()),
    };
    Ok(match &*fields.kind {
        "move" => {
            let chosen = match protocol {
                Protocol::One => {
                    fields.chosen.and_then(read_move).ok_or("needs \"move\" to be an array of integers")?
                }
                Protocol::Two => read_any_move(fields.chosen),
            };
            Message::Move { chosen, info: fields.info.map_or(Some(Value::Null), read_info) }
        }
        "more" => {
            let count = fields.count.and_then(|raw| raw.get().parse::<f64>().ok());
            let count = count.filter(|count| count.fract() == 0.0 && (1.0..=MAX_MORE as f64).contains(count));
            Message::More { count: count.ok_or(format!("needs a \"count\" from 1 to {MAX_MORE}"))? as usize }
        }
        "ready" => {
            let is_2 = fields.protocol.is_some_and(|raw| raw.get().parse() == Ok(2.0));
            let reuse = fields.reuse.is_some_and(|raw| raw.get() == "true");
            Message::Ready { reuse, protocol: if is_2 { Protocol::Two } else { Protocol::One } }
        }
        "unsupported" => {
            let detail: String =
                fields.detail.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default();
            Message::Unsupported { detail: crate::text::excerpt(detail.as_bytes(), 1000) }
        }
        "resign" => Message::Resign,
        _ => return Err("has a \"type\" that bots do not send. Was it meant for stderr?".into()),
    })
}

fn read_move(raw: &RawValue) -> Option<Result<Action, Unplayable>> {
    if let Ok(chosen) = serde_json::from_str(raw.get()) {
        return Some(Ok(chosen));
    }
    let numbers: Vec<Number> = serde_json::from_str(raw.get()).ok()?;
    let whole = |number: &Number| match number.as_f64()? {
        value if value.fract() != 0.0 => None,
        value if number.is_f64() && value.abs() < 1e15 => Some(Value::from(value as i64)),
        _ => Some(Value::from(number.clone())),
    };
    let mut integers = numbers.iter().map(whole).collect::<Option<Vec<_>>>()?;
    integers.truncate(KEPT_PARTS);
    Some(Err((integers.into(), "it has too many numbers, or one that is too large").into()))
}

/// It is written anew, so that a game never gets JSON that readers disagree on, such as a key twice.
pub fn read_any_move(raw: Option<&RawValue>) -> Result<Action, Unplayable> {
    let text = raw.ok_or_else(|| (Value::Null, "`move` must not be null or missing"))?.get();
    let unplayable = |why| Box::new((crate::text::excerpt(text.as_bytes(), 100).into(), why));
    let value: Value = serde_json::from_str(text).map_err(|_| {
        unplayable("it is nested too deeply, or has a number or a character that is out of range")
    })?;
    match serde_json::value::to_raw_value(&value) {
        Ok(raw) if text.len().max(raw.get().len()) <= MAX_MOVE_BYTES => Ok(Action::Json(raw)),
        _ => Err(unplayable("it is longer than 64 KiB")),
    }
}

fn read_info(raw: &RawValue) -> Option<Value> {
    let text = Some(raw.get()).filter(|text| text.len() <= MAX_INFO_BYTES)?;
    // `1e15` grows when it is written out, so the size is checked again as the log will have it.
    let fits = |info: &Value| json::depth(info) <= MAX_INFO_DEPTH && info.to_string().len() <= MAX_INFO_BYTES;
    serde_json::from_str(text).ok().filter(fits)
}

#[cfg(test)]
#[path = "../../protocol/src/mutate.rs"]
mod mutate;

#[test]
fn damaged_lines_are_read_as_the_published_types_read_them_or_refused() {
    use json::content;
    use referee_protocol::FromBot;
    let samples = [
        r#"{"type":"move","move":[0,12],"info":{"score":-1.5,"line":[[1,2]]}}"#,
        r#"{"move":[1.0],"type":"move"}"#,
        r#"{"type":"more","count":6553}"#,
        r#"{"type":"ready","reuse":true}"#,
        r#"{"type":"unsupported","detail":"too large"}"#,
        r#"{"type":"resign"}"#,
    ];
    let mut agreed = 0;
    for line in mutate::mutants(&samples).take(50_000) {
        let (text, shown) = (content(&line), String::from_utf8_lossy(&line));
        let read = parse(text, Protocol::One).ok();
        assert_eq!(
            parse(content(&[b"\xef\xbb\xbf", text, b"\r"].concat()), Protocol::One).ok(),
            read,
            "{shown}"
        );
        let expected = match serde_json::from_slice(text) {
            Ok(FromBot::Move { chosen, info, .. }) => {
                Message::Move { chosen: Ok(Action::Board(chosen)), info: Some(info) }
            }
            Ok(FromBot::More { count: count @ 1..=MAX_MORE, .. }) => Message::More { count },
            Ok(FromBot::Ready { reuse, .. }) => Message::Ready { reuse, protocol: Protocol::One },
            Ok(FromBot::Unsupported { detail, .. }) => Message::Unsupported { detail },
            Ok(FromBot::Resign) => Message::Resign,
            // The referee is more lenient than the types, but only with JSON.
            _ => {
                assert!(read.is_none() || serde_json::from_slice::<&RawValue>(text).is_ok(), "{shown}");
                continue;
            }
        };
        assert_eq!(read, Some(expected), "{shown}");
        agreed += 1;
    }
    assert!(agreed > 1000, "{agreed}");
}
