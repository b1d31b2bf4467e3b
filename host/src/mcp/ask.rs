//! Gets a prompt, asking the user for whatever further arguments it wants.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::{
    answer::Answer,
    call::{Invocation, Retry},
    frame,
    json::to_json,
    revision::Revision,
    server::Origin,
};
use crate::{
    loader::Live,
    model::{
        Argument, Error, ErrorKind, Object, Question, Rendering, Reply, Result, ValueKind,
        text::quoted,
    },
};

/// How long a legacy client's user has to fill in a form.
const FORM_TIME: Duration = Duration::from_mins(10);
/// The key of our one entry in `inputRequests`.
const FORM_KEY: &str = "arguments";

pub enum Outcome {
    Done(Rendering),
    /// The whole response, for a modern client to come back from.
    InputRequired(String),
}

/// A modern client's `requestState`. It needs no signature: it holds only what the client could
/// as well pass as arguments, and is validated as they are. So any replica can take the retry.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    rounds: u8,
    answers: Object,
}

/// Whether a modern client that comes back with answers sends the first arguments again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnRetry {
    Resent,
    Lost,
}

pub async fn get(
    live: &Live,
    invocation: Invocation,
    on_retry: OnRetry,
    origin: &Origin<'_>,
) -> Result<Outcome> {
    let Invocation {
        name,
        mut arguments,
        retry,
    } = invocation;
    let mut progress = match retry {
        Some(retry) => Progress::resume(*retry, &name)?,
        None => Progress::default(),
    };
    if on_retry == OnRetry::Lost {
        progress.answers.append(&mut arguments);
    }
    // Only a legacy client's call goes round again, so only it pays for a copy of the arguments.
    let channel = origin.channel;
    let channel = channel.filter(|_| origin.client.has_forms && !origin.revision().is_modern());
    loop {
        let mut given = match channel {
            Some(_) => arguments.clone(),
            None => std::mem::take(&mut arguments),
        };
        given.extend(progress.answers.clone());
        // The catalog is not kept across the wait below, so a reload meanwhile takes effect.
        let reply = live.catalog().await.get(origin.caller, &name, given).await;
        let question = match reply? {
            Reply::Done(rendering) => return Ok(Outcome::Done(rendering)),
            Reply::Ask(question) => question,
        };
        if progress.rounds >= Question::MAX_ROUNDS {
            let message = format!(
                "prompt {} still asks for {} after {} rounds of questions",
                quoted(&name),
                names(&question),
                Question::MAX_ROUNDS,
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        progress.rounds += 1;
        let form = form(&question, origin.revision());
        if origin.client.has_forms && origin.revision().is_modern() {
            let result = Answer::input_required(json!({
                "inputRequests": { FORM_KEY: { "method": "elicitation/create", "params": form } },
                "requestState": URL_SAFE_NO_PAD.encode(to_json(&progress)),
            }));
            return Ok(Outcome::InputRequired(origin.encode(result)));
        }
        let result = match channel {
            Some(channel) => Box::pin(in_time(Instant::now(), channel.elicit(form))).await?,
            None => None,
        };
        match result {
            Some(result) => progress.add(result, &name)?,
            None => return Err(unanswered(&name, &question)),
        }
    }
}

/// Dropping the exchange tells the client to close its form.
async fn in_time(
    asked: Instant,
    exchange: impl Future<Output = Result<Option<Value>>>,
) -> Result<Option<Value>> {
    let outcome = timeout_at(asked + FORM_TIME, exchange).await;
    outcome.unwrap_or(Ok(None))
}

impl Progress {
    fn resume(mut retry: Retry, prompt: &str) -> Result<Self> {
        let mut progress = match retry.state {
            None => Self::default(),
            Some(state) => URL_SAFE_NO_PAD
                .decode(state)
                .ok()
                .and_then(|json| frame::parse_nested(&json))
                .ok_or_else(|| {
                    Error::invalid("`requestState` is damaged; get the prompt again without it")
                })?,
        };
        if let Some(result) = retry.responses.remove(FORM_KEY) {
            progress.add(result, prompt)?;
        }
        Ok(progress)
    }

    /// Takes the answers from an `ElicitResult`.
    fn add(&mut self, mut result: Value, prompt: &str) -> Result<()> {
        let content = result.get_mut("content").map(Value::take);
        match (result["action"].as_str(), content) {
            (Some("accept"), Some(Value::Object(answers))) => self.answers.extend(answers),
            (Some("accept"), None | Some(Value::Null)) => {}
            (Some("decline" | "cancel"), _) => {
                let prompt = quoted(prompt);
                let message = format!("the user declined to answer prompt {prompt}'s question");
                return Err(Error::invalid(message));
            }
            _ => {
                return Err(Error::invalid(
                    "the response to a form needs an `action`, and an object as `content`",
                ));
            }
        }
        Ok(())
    }
}

fn names(question: &Question) -> String {
    let names = question.arguments.iter().map(|it| quoted(&it.name));
    names.collect::<Vec<_>>().join(", ")
}

fn unanswered(prompt: &str, question: &Question) -> Error {
    Error::invalid(format!(
        "prompt {} asks: {}\nGet it again and pass {} with its arguments.",
        quoted(prompt),
        question.message,
        names(question),
    ))
}

/// The parameters of `elicitation/create`.
fn form(question: &Question, revision: Revision) -> Value {
    let arguments = || question.arguments.iter();
    let properties: Object = arguments()
        .map(|argument| (argument.name.clone(), field(argument, revision).into()))
        .collect();
    let required: Vec<_> = arguments()
        .filter(|argument| argument.default.is_none())
        .map(|argument| &argument.name)
        .collect();
    let mut form = json!({
        "message": question.message,
        "requestedSchema": { "type": "object", "properties": properties, "required": required },
    });
    if revision.has_form_mode() {
        form["mode"] = "form".into();
    }
    form
}

fn field(argument: &Argument, revision: Revision) -> Object {
    let mut field = Object::new();
    let mut set = |key: &str, value: Value| {
        if !value.is_null() {
            field.insert(key.to_owned(), value);
        }
    };
    let choices = || argument.choices.iter();
    let kind = match argument.kind {
        _ if !argument.choices.is_empty() => "string",
        ValueKind::Text | ValueKind::Uri => "string",
        ValueKind::Integer => "integer",
        ValueKind::Number => "number",
        ValueKind::Boolean => "boolean",
    };
    set("type", kind.into());
    set("title", json!(argument.title));
    set("description", json!(argument.description));
    if let Some(default) = &argument.default {
        let typed = match kind {
            "string" => default.as_str().into(),
            _ => serde_json::from_str(default).unwrap_or_default(),
        };
        set("default", typed);
    }
    let titled = choices().any(|choice| choice.title.is_some());
    let values = choices().map(|choice| choice.value.as_str());
    let titles = choices().map(|choice| choice.title.as_deref().unwrap_or(&choice.value));
    if titled && revision.has_form_mode() {
        let option = |(value, title)| json!({ "const": value, "title": title });
        set("oneOf", values.zip(titles).map(option).collect());
    } else if !argument.choices.is_empty() {
        set("enum", values.collect());
        if titled {
            set("enumNames", titles.collect());
        }
    } else if kind == "string" {
        set("minLength", json!(argument.min_length));
        set("maxLength", json!(argument.max_length));
        if argument.kind == ValueKind::Uri {
            set("format", "uri".into());
        }
    } else {
        set("minimum", json!(argument.minimum));
        set("maximum", json!(argument.maximum));
    }
    field
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_arguments_rules_become_a_field_of_the_form() {
        let titled = json!({ "choices": [{ "value": "a", "title": "A" }, { "value": "b" }] });
        let one_of = json!([{ "const": "a", "title": "A" }, { "const": "b", "title": "b" }]);
        let (old, new) = (Revision::V2025_06_18, Revision::V2025_11_25);
        for (rules, revision, expected) in [
            (
                json!({ "kind": "integer", "minimum": 1.0, "default": "2", "title": "People" }),
                new,
                json!({ "type": "integer", "minimum": 1.0, "default": 2, "title": "People" }),
            ),
            (
                json!({ "kind": "boolean", "default": "true" }),
                new,
                json!({ "type": "boolean", "default": true }),
            ),
            (
                json!({ "kind": "uri", "maxLength": 9 }),
                new,
                json!({ "type": "string", "format": "uri", "maxLength": 9 }),
            ),
            (
                json!({ "kind": "integer", "choices": [{ "value": "1" }], "default": "1" }),
                new,
                json!({ "type": "string", "enum": ["1"], "default": "1" }),
            ),
            (
                titled.clone(),
                old,
                json!({ "type": "string", "enum": ["a", "b"], "enumNames": ["A", "b"] }),
            ),
            (titled, new, json!({ "type": "string", "oneOf": one_of })),
        ] {
            let argument = serde_json::from_value(rules).unwrap();
            assert_eq!(Value::from(field(&argument, revision)), expected);
        }
    }

    #[tokio::test]
    async fn a_form_is_given_up_after_ten_minutes() {
        let asked = |seconds| Instant::now() - Duration::from_secs(seconds);
        let filled_in = async |milliseconds| {
            tokio::time::sleep(Duration::from_millis(milliseconds)).await;
            Ok(Some(json!({})))
        };
        assert!(in_time(asked(590), filled_in(5)).await.unwrap().is_some());
        assert!(
            in_time(asked(600), filled_in(1_000))
                .await
                .unwrap()
                .is_none()
        );
    }
}
