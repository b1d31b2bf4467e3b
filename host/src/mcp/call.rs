//! What a request asks for, read from its parameters by method.

use rmcp::{
    ErrorData,
    model::{ErrorCode, RequestId, SubscriptionFilter},
};
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::{Value, value::RawValue};

use super::{client::Client, frame, revision::Revision};
use crate::{
    clients::claude_code::HOOK_TOOL,
    model::{
        MAX_NAME, MAX_URI, Object,
        text::{escape_line, quoted, shortened},
    },
};

#[derive(Debug, Clone)]
pub enum Call {
    Initialize(Client),
    Discover,
    Ping,
    List(List, Option<String>),
    GetPrompt(Invocation),
    UseTool(Invocation),
    /// Claude Code's hook, with the text typed after a command.
    HoldText(Invocation),
    Read(String),
    GetSkill(String),
    Complete(Box<Completing>),
    Subscribe(String),
    Unsubscribe(String),
    Listen(SubscriptionFilter),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum List {
    Prompts,
    Resources,
    Templates,
    Tools,
    Skills,
}

/// A prompt or tool with its arguments.
#[derive(Debug, Clone)]
pub struct Invocation {
    pub name: String,
    pub arguments: Object,
    /// Present when a modern client comes back with the user's answers.
    pub retry: Option<Box<Retry>>,
}

#[derive(Debug, Clone)]
pub struct Retry {
    pub state: Option<String>,
    pub responses: Object,
}

#[derive(Debug, Clone)]
pub struct Completing {
    pub reference: Reference,
    pub argument: Typed,
    pub known: Object,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "type")]
pub enum Reference {
    #[serde(rename = "ref/prompt")]
    Prompt { name: String },
    #[serde(rename = "ref/resource")]
    Template { uri: String },
}

#[derive(Debug, Clone, Deserialize)]
pub struct Typed {
    pub name: String,
    #[serde(default, deserialize_with = "loose_text")]
    pub value: String,
}

#[derive(Deserialize)]
struct CompletionContext {
    arguments: Option<Object>,
}

type Field<'a> = Option<&'a RawValue>;

/// The form in which `arguments` is first read. Being most of a request, it is parsed in the same
/// pass as the rest, and kept as text only after that has failed.
pub trait Arguments<'a>: Deserialize<'a> {
    fn parsed(self) -> Result<Object, ErrorData>;
}

impl Arguments<'_> for Object {
    fn parsed(self) -> Result<Object, ErrorData> {
        Ok(self)
    }
}

impl<'a> Arguments<'a> for &'a RawValue {
    fn parsed(self) -> Result<Object, ErrorData> {
        required("arguments", Some(self)).or_else(|error| {
            let value = serde_json::from_str(self.get()).ok();
            value.and_then(as_arguments).ok_or(error)
        })
    }
}

/// Arguments in any of the shapes that clients and models send: an object, the JSON text of one,
/// a list of names and values, or a blank.
pub fn as_arguments(value: Value) -> Option<Object> {
    match value {
        Value::Object(arguments) => Some(arguments),
        Value::Null => Some(Object::new()),
        Value::String(text) if text.trim().is_empty() => Some(Object::new()),
        Value::String(text) => as_arguments(frame::parse_nested(text.as_bytes())?),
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

/// The parameters of every method, still unparsed, so that an error can name its field.
#[derive(Deserialize)]
#[serde(
    rename_all = "camelCase",
    bound(deserialize = "'de: 'a, A: Deserialize<'de>")
)]
pub struct Params<'a, A> {
    #[serde(rename = "_meta")]
    pub meta: Field<'a>,
    name: Field<'a>,
    arguments: Option<A>,
    uri: Field<'a>,
    cursor: Field<'a>,
    #[serde(rename = "ref")]
    reference: Field<'a>,
    argument: Field<'a>,
    context: Field<'a>,
    request_state: Field<'a>,
    input_responses: Field<'a>,
    notifications: Field<'a>,
    protocol_version: Field<'a>,
    capabilities: Field<'a>,
    client_info: Field<'a>,
    request_id: Field<'a>,
}

impl<'a, A: Arguments<'a>> Params<'_, A> {
    /// The request that a `notifications/cancelled` names.
    pub fn cancelled(&self) -> Option<RequestId> {
        required("requestId", self.request_id).ok()
    }

    fn invocation(&mut self) -> Result<Invocation, ErrorData> {
        let state = optional("requestState", self.request_state)?;
        let responses = optional("inputResponses", self.input_responses)?;
        Ok(Invocation {
            name: required("name", self.name)?,
            arguments: (self.arguments.take()).map_or_else(|| Ok(Object::new()), A::parsed)?,
            retry: (state.is_some() || responses.is_some()).then(|| {
                let responses = responses.unwrap_or_default();
                Box::new(Retry { state, responses })
            }),
        })
    }
}

impl Call {
    pub fn parse<'a>(
        method: &str,
        params: &mut Params<impl Arguments<'a>>,
    ) -> Result<Self, ErrorData> {
        let uri = || required("uri", params.uri);
        let list = |list| Ok(Self::List(list, optional("cursor", params.cursor)?));
        match method {
            "prompts/get" => params.invocation().map(Self::GetPrompt),
            "resources/read" => uri().map(Self::Read),
            "completion/complete" => Ok(Self::Complete(Box::new(Completing {
                reference: required("ref", params.reference)?,
                argument: required("argument", params.argument)?,
                known: optional::<CompletionContext>("context", params.context)?
                    .and_then(|context| context.arguments)
                    .unwrap_or_default(),
            }))),
            "prompts/list" => list(List::Prompts),
            "resources/list" => list(List::Resources),
            "resources/templates/list" => list(List::Templates),
            "tools/list" => list(List::Tools),
            "skills/list" => list(List::Skills),
            "tools/call" => params.invocation().map(|it| match it.name.as_str() {
                HOOK_TOOL => Self::HoldText(it),
                _ => Self::UseTool(it),
            }),
            "skills/get" => uri().map(Self::GetSkill),
            "resources/subscribe" => uri().map(Self::Subscribe),
            "resources/unsubscribe" => uri().map(Self::Unsubscribe),
            "subscriptions/listen" => {
                required("notifications", params.notifications).map(Self::Listen)
            }
            "initialize" => {
                let wanted: String = required("protocolVersion", params.protocol_version)?;
                Ok(Self::Initialize(Client::new(
                    Revision::negotiate(&wanted),
                    optional("clientInfo", params.client_info)?,
                    optional("capabilities", params.capabilities)?.unwrap_or_default(),
                )))
            }
            "server/discover" => Ok(Self::Discover),
            "ping" => Ok(Self::Ping),
            _ => Err(unknown_method(method)),
        }
    }

    /// Refuses what is too long to be real, before anything is matched, hashed or kept.
    pub fn within_limits(self) -> Result<Self, ErrorData> {
        /// Well above what a prompt can declare.
        const MAX_ARGUMENTS: usize = 1_024;
        let at_most = |what: &str, size: usize, most: usize, unit: &str| match size <= most {
            true => Ok(()),
            false => Err(ErrorData::invalid_params(
                format!("{what} may have at most {most} {unit}"),
                None,
            )),
        };
        let name = |text: &str| at_most("a name", text.len(), 2 * MAX_NAME, "bytes");
        let uri = |text: &str| at_most("a URI", text.len(), MAX_URI, "bytes");
        let arguments = |all: &Object| {
            at_most("a request", all.len(), MAX_ARGUMENTS, "arguments")?;
            all.keys().try_for_each(|key| name(key))
        };
        match &self {
            Self::GetPrompt(it) | Self::UseTool(it) | Self::HoldText(it) => {
                name(&it.name).and(arguments(&it.arguments))?;
            }
            Self::Read(it) | Self::GetSkill(it) | Self::Subscribe(it) | Self::Unsubscribe(it) => {
                uri(it)?
            }
            Self::Complete(it) => {
                match &it.reference {
                    Reference::Prompt { name: text } => name(text)?,
                    Reference::Template { uri: text } => uri(text)?,
                }
                name(&it.argument.name).and(arguments(&it.known))?;
                at_most(
                    "a value being completed",
                    it.argument.value.len(),
                    MAX_URI,
                    "bytes",
                )?;
            }
            // It holds a URI or a plugin's own cursor, escaped and in Base64.
            Self::List(_, Some(cursor)) => at_most("a cursor", cursor.len(), 8 * MAX_URI, "bytes")?,
            Self::Listen(it) => it
                .resource_subscriptions
                .iter()
                .flatten()
                .try_for_each(|it| uri(it))?,
            Self::List(_, None) | Self::Initialize(_) | Self::Discover | Self::Ping => {}
        }
        Ok(self)
    }

    /// The prompt, tool or resource that the call names.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::GetPrompt(it) | Self::UseTool(it) | Self::HoldText(it) => Some(&it.name),
            Self::Read(uri) => Some(uri),
            _ => None,
        }
    }
}

/// Refuses a method that belongs to the other era.
pub fn check_era(method: &str, revision: Revision) -> Result<(), ErrorData> {
    let exists = match method {
        "initialize" | "ping" | "resources/subscribe" | "resources/unsubscribe" => {
            !revision.is_modern()
        }
        "subscriptions/listen" => revision.is_modern(),
        _ => true,
    };
    if exists {
        return Ok(());
    }
    let message = format!("MCP {} has no method \"{method}\"", revision.as_str());
    Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None))
}

fn unknown_method(method: &str) -> ErrorData {
    let message = format!("unknown method {}", quoted(method));
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None)
}

fn required<'a, T: Deserialize<'a>>(name: &str, field: Field<'a>) -> Result<T, ErrorData> {
    optional(name, field)?.ok_or_else(|| {
        ErrorData::invalid_params(format!("the parameter `{name}` is missing"), None)
    })
}

fn optional<'a, T: Deserialize<'a>>(name: &str, field: Field<'a>) -> Result<Option<T>, ErrorData> {
    let parsed = field.map(|raw| serde_json::from_str(raw.get())).transpose();
    parsed.map_err(|error| {
        let cause = describe(&error);
        ErrorData::invalid_params(format!("the parameter `{name}` is invalid: {cause}"), None)
    })
}

/// serde's message, which may quote a value of any length as it is, cut short and escaped.
pub fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string();
    // The position counts from the start of one field, so it would mislead.
    let cause = message.rsplit_once(" at line ");
    let cause = cause.map_or(message.as_str(), |(cause, _)| cause);
    escape_line(&shortened(cause, 200)).into_owned()
}
