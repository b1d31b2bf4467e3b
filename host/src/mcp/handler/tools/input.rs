//! Reads what a model passes to a tool. Models stray from a schema, so this takes whatever is plain.

use prompthost_core::model::{Error, MAX_NAME, Object, Prompt, Result};
use serde_json::Value;

use crate::{clients::gemini_cli, mcp::input::as_arguments};

const NAME_KEYS: [&str; 4] = ["name", "prompt", "prompt_name", "promptName"];
const URI_KEYS: [&str; 3] = ["uri", "url", "resource"];
const ARGUMENT_KEYS: [&str; 4] = ["arguments", "args", "params", "parameters"];

fn first_text<'a>(input: &'a Object, keys: &[&'static str]) -> Option<(&'static str, &'a str)> {
    keys.iter()
        .find_map(|key| Some((*key, input.get(*key)?.as_str()?.trim())))
}

pub fn prompt_named(input: &Object) -> Option<&str> {
    Some(first_text(input, &NAME_KEYS)?.1).filter(|name| name.len() <= 2 * MAX_NAME)
}

pub fn uri_named(input: &Object) -> Option<&str> {
    Some(first_text(input, &URI_KEYS)?.1)
}

/// The arguments given by name, and the typed line if there is one.
pub fn arguments(prompt: &Prompt, mut input: Object) -> Result<(Object, Option<String>)> {
    if let Some((key, _)) = first_text(&input, &NAME_KEYS) {
        input.shift_remove(key);
    }
    input.shift_remove(gemini_cli::ADDED_TOOL_PARAMETER);
    input.retain(|_, value| !value.is_null() && *value != "");
    let mut line = match input.shift_remove("text") {
        Some(Value::String(text)) => Some(text),
        other => other.map(|value| value.to_string()),
    };
    let given = ARGUMENT_KEYS
        .iter()
        .find_map(|key| input.shift_remove(*key));
    let mut named = match given.clone().map(as_arguments) {
        None => Object::new(),
        Some(Some(named)) => named,
        Some(None) => match given {
            Some(Value::String(text)) if line.is_none() && !is_broken_json(prompt, &text) => {
                line = Some(text);
                Object::new()
            }
            _ => {
                return Err(Error::invalid(
                    "`arguments` must be a valid JSON object, as in {\"topic\": \"tides\"}",
                ));
            }
        },
    };
    // Whatever else is there was meant as an argument.
    named.append(&mut input);
    named.retain(|_, value| !value.is_null());
    Ok((named, line))
}

fn is_broken_json(prompt: &Prompt, text: &str) -> bool {
    let first_key = text
        .trim_start()
        .strip_prefix('{')
        .map(|rest| rest.trim_start());
    let first_key = first_key.map(|rest| rest.trim_start_matches(['"', '\'']));
    first_key.is_some_and(|rest| prompt.arguments.iter().any(|it| rest.starts_with(&it.name)))
}
