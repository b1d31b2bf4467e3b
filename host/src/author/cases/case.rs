//! One `[[case]]`: a call, and what it should answer.

use anyhow::{Result, bail, ensure};
use prompthost_core::model::{ErrorKind, Object, Role, Values, text::quoted};
use serde::Deserialize;
use serde_json::Value;

pub struct Case {
    /// Unique, since it ends with the line.
    pub name: String,
    pub call: Call,
    pub arguments: Object,
    /// Laid over the file's own.
    pub settings: Object,
    pub expected: Expected,
}

pub enum Call {
    Get(String),
    Read(String),
    Complete {
        owner: Owner,
        argument: String,
        typed: String,
    },
}

pub enum Owner {
    Prompt(String),
    Template(String),
}

pub struct Expected {
    pub error: Option<ErrorKind>,
    pub contains: Vec<String>,
    pub lacks: Vec<String>,
    pub count: Option<usize>,
    pub messages: Option<Vec<ExpectedMessage>>,
    pub asks: Option<Vec<String>>,
    pub text: Option<String>,
    pub values: Option<Vec<String>>,
    pub snapshot: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedMessage {
    pub role: Option<Role>,
    pub text: Option<String>,
    #[serde(default)]
    pub contains: Texts,
    pub uri: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text, or a list of texts")]
pub enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Default for Texts {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl Texts {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(text) => std::slice::from_ref(text),
            Self::Many(texts) => texts,
        }
    }
}

/// The errors that a plugin may answer with. No case can expect a crash.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ExpectedError {
    InvalidArgument,
    NotFound,
    Denied,
    Unavailable,
    Internal,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    name: Option<String>,
    prompt: Option<String>,
    read: Option<String>,
    template: Option<String>,
    complete: Option<String>,
    typed: Option<String>,
    arguments: toml::Table,
    settings: toml::Table,
    error: Option<ExpectedError>,
    contains: Texts,
    lacks: Texts,
    count: Option<usize>,
    messages: Option<Vec<ExpectedMessage>>,
    asks: Option<Vec<String>>,
    text: Option<String>,
    values: Option<Vec<String>>,
    snapshot: Option<String>,
}

impl Case {
    /// Its arguments, as text.
    pub fn values(&self) -> Values {
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let arguments = self.arguments.iter();
        arguments
            .map(|(name, value)| (name.clone(), text(value)))
            .collect()
    }

    pub fn new(written: Written, line: usize) -> Result<Self> {
        let call = written.call()?;
        written.refuse_unused_keys(&call)?;
        if let Some(name) = &written.snapshot {
            let is_plain = !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_".contains(c));
            ensure!(
                is_plain,
                "the snapshot {} must be named with letters, digits, `-` and `_`",
                quoted(name)
            );
        }
        let name = written.name.unwrap_or_else(|| match &call {
            Call::Get(name) => format!("get {name}"),
            Call::Read(uri) => format!("read {uri}"),
            Call::Complete { argument, .. } => format!("complete {argument}"),
        });
        Ok(Self {
            name: format!("{name} (line {line})"),
            call,
            arguments: object(written.arguments),
            settings: object(written.settings),
            expected: Expected {
                error: written.error.map(|error| match error {
                    ExpectedError::InvalidArgument => ErrorKind::InvalidArgument,
                    ExpectedError::NotFound => ErrorKind::NotFound,
                    ExpectedError::Denied => ErrorKind::Denied,
                    ExpectedError::Unavailable => ErrorKind::Unavailable,
                    ExpectedError::Internal => ErrorKind::Internal,
                }),
                contains: written.contains.all().to_vec(),
                lacks: written.lacks.all().to_vec(),
                count: written.count,
                messages: written.messages,
                asks: written.asks,
                text: written.text,
                values: written.values,
                snapshot: written.snapshot,
            },
        })
    }
}

impl Written {
    fn call(&self) -> Result<Call> {
        let complete = |owner, argument: &String| Call::Complete {
            owner,
            argument: argument.clone(),
            typed: self.typed.clone().unwrap_or_default(),
        };
        Ok(
            match (&self.prompt, &self.read, &self.template, &self.complete) {
                (Some(name), None, None, None) => Call::Get(name.clone()),
                (None, Some(uri), None, None) => Call::Read(uri.clone()),
                (Some(name), None, None, Some(argument)) => {
                    complete(Owner::Prompt(name.clone()), argument)
                }
                (None, None, Some(text), Some(argument)) => {
                    complete(Owner::Template(text.clone()), argument)
                }
                _ => bail!(
                    "a case makes one call: give `prompt`, or `read`, or `complete` with either `prompt` or `template`"
                ),
            },
        )
    }

    /// An expectation that was silently ignored would be a test that cannot fail.
    fn refuse_unused_keys(&self, call: &Call) -> Result<()> {
        let (gets, reads) = (matches!(call, Call::Get(_)), matches!(call, Call::Read(_)));
        let (completes, answers) = (!gets && !reads, self.error.is_none());
        for (key, is_given, fits, place) in [
            (
                "arguments",
                !self.arguments.is_empty(),
                !reads,
                "`prompt` or `template`; a read takes them in its URI",
            ),
            ("typed", self.typed.is_some(), completes, "`complete`"),
            (
                "messages",
                self.messages.is_some(),
                gets && answers,
                "a prompt that gives no `error`",
            ),
            (
                "asks",
                self.asks.is_some(),
                gets && answers,
                "a prompt that gives no `error`",
            ),
            (
                "text",
                self.text.is_some(),
                reads && answers,
                "a `read` that gives no `error`; a prompt has `messages`",
            ),
            (
                "values",
                self.values.is_some(),
                completes && answers,
                "a `complete` that gives no `error`",
            ),
            (
                "count",
                self.count.is_some(),
                answers,
                "a call that gives no `error`",
            ),
        ] {
            ensure!(!is_given || fits, "`{key}` goes only with {place}");
        }
        Ok(())
    }
}

pub fn object(table: toml::Table) -> Object {
    table
        .into_iter()
        .map(|(key, value)| (key, json(value)))
        .collect()
}

/// A value as the config would hand it to a plugin.
pub fn json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Float(number) => number.to_string().into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(json).collect(),
        toml::Value::Table(table) => object(table).into(),
    }
}
