//! Reads JSON from clients and models, within limits and in the loose shapes that they send.

use prompthost_core::{
    long_work,
    model::{
        Object,
        text::{escape_line, shortened},
    },
};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error as _},
};
use serde_json::Value;

/// JSON values in one message. Parsed, each takes up to forty times its size as text.
pub const MAX_VALUES: usize = 100_000;

pub fn has_too_many_values(json: &[u8]) -> bool {
    if json.len() < 2 * MAX_VALUES || memchr::memchr_iter(b',', json).count() < MAX_VALUES {
        return false;
    }
    let (mut commas, mut in_string, mut escaped) = (0, false, usize::MAX);
    for at in memchr::memchr3_iter(b',', b'"', b'\\', json) {
        match json[at] {
            _ if at == escaped => {}
            b'\\' => escaped = at + 1,
            b'"' => in_string = !in_string,
            _ => commas += usize::from(!in_string),
        }
    }
    commas >= MAX_VALUES
}

/// JSON that came as text within a message, under the same limit as the message.
pub fn parse_nested<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    let parse = || serde_json::from_slice(Some(json).filter(|it| !has_too_many_values(it))?).ok();
    long_work::run(json.len() > long_work::MANY_BYTES, parse)
}

/// Arguments in any of the shapes that clients and models send: an object, the JSON text of one,
/// a list of names and values, or a blank.
pub fn as_arguments(value: Value) -> Option<Object> {
    match value {
        Value::Object(arguments) => Some(arguments),
        Value::Null => Some(Object::new()),
        Value::String(text) if text.trim().is_empty() => Some(Object::new()),
        Value::String(text) => as_arguments(parse_nested(text.as_bytes())?),
        Value::Array(pairs) => {
            let pair = |mut pair: Value| {
                let value = pair.get_mut("value")?.take();
                Some((pair["name"].as_str()?.to_owned(), value))
            };
            pairs.into_iter().map(pair).collect()
        }
        Value::Bool(_) | Value::Number(_) => None,
    }
}

/// A number or a boolean stands for its text, and `null` for none.
pub fn loose_text<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    match Value::deserialize(input)? {
        Value::String(text) => Ok(text),
        Value::Null => Ok(String::new()),
        value @ (Value::Bool(_) | Value::Number(_)) => Ok(value.to_string()),
        Value::Array(_) | Value::Object(_) => Err(D::Error::custom("expected text")),
    }
}

/// serde's message, which may quote a value of any length as it is, cut short and escaped.
pub fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    // The position counts from the start of one field, so it would mislead.
    let position = format!(" at line {} column {}", error.line(), error.column());
    let cause = message.strip_suffix(&position).unwrap_or(&message);
    escape_line(&shortened(cause, 200)).into_owned()
}
