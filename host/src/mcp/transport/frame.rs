//! Turns one line or HTTP body into JSON-RPC messages. Every input gives a message or an error.

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock},
};

use prompthost_core::{long_work, model::MAX_NAME};
use regex::bytes::Regex;
use rmcp::{
    ErrorData,
    model::{
        CancelledNotificationMethod, ClientRequest, ConstString, ErrorCode, RequestId,
        RequestMetaObject,
    },
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::params::{self, Envelope, Parsed};
use crate::mcp::{
    client::{self, Client, Introduction},
    handler::Call,
    input::{MAX_VALUES, has_too_many_values},
    revision::Revision,
};

/// Requests in one batch. Their answers are all held until the last is ready.
const MAX_BATCH: usize = 100;

#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Frame {
    One(Incoming),
    Batch(Vec<Incoming>),
}

#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Incoming {
    Request(Request),
    Cancel(RequestId),
    /// The client's response to a question of ours.
    Response(RequestId, Result<Value, ErrorData>),
    /// A notification that asks nothing of this server.
    Ignored,
    Invalid(Option<RequestId>, ErrorData),
}

pub struct Request {
    pub id: RequestId,
    pub method: String,
    meta: RequestMetaObject,
    pub introduction: Option<Introduction>,
    pub parsed: Parsed,
    /// Set by the HTTP transport, from a header.
    pub installation: Option<Arc<str>>,
}

impl Request {
    pub fn typed(&self) -> Option<&ClientRequest> {
        Some(&self.parsed.as_ref().ok()?.1)
    }

    /// Settles who is asking: the request's own `_meta` says, or else an earlier `handshake`.
    pub fn accept(
        self,
        handshake: Option<&Client>,
    ) -> Result<(Client, Call), (RequestId, ErrorData)> {
        let request = self.parsed.as_ref().map(|(_, request)| &**request);
        let client = match (self.introduction, request, handshake) {
            (Some(introduction), _, _) => introduction.client,
            (None, Ok(ClientRequest::InitializeRequest(it)), _) => Ok(Client::of(&it.params)),
            (None, Ok(ClientRequest::DiscoverRequest(_)), _) => Err(client::not_introduced()),
            (None, _, Some(client)) => Ok(client.clone()),
            (None, Ok(ClientRequest::PingRequest(_)) | Err(_), None) => Ok(Client::unknown()),
            (None, _, None) => Err(client::not_introduced()),
        };
        let accepted = client.and_then(|client| {
            check_era(&self.method, client.revision)?;
            Ok((client, self.parsed?))
        });
        let (id, meta) = (self.id, self.meta);
        match accepted {
            Ok((mut client, (method, request))) => {
                client.installation = self.installation;
                Ok((
                    client,
                    Call {
                        id,
                        method,
                        meta,
                        request,
                    },
                ))
            }
            Err(error) => Err((id, error)),
        }
    }
}

/// Refuses a method that belongs to the other era, whatever its parameters.
fn check_era(method: &str, revision: Revision) -> Result<(), ErrorData> {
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
    let message = format!("MCP {} has no method \"{method}\"", revision.version());
    Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, message, None))
}

impl Frame {
    pub fn parse(bytes: &[u8]) -> Self {
        long_work::run(bytes.len() > long_work::MANY_BYTES, || Self::read(bytes))
    }

    fn read(bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
        let refuse = |error| Self::One(Incoming::Invalid(guess_id(bytes), error));
        let Ok(text) = str::from_utf8(bytes) else {
            return refuse(ErrorData::parse_error("the message is not UTF-8", None));
        };
        if has_too_many_values(bytes) {
            let message = format!("the message holds more than {MAX_VALUES} JSON values");
            return refuse(ErrorData::invalid_request(message, None));
        }
        if !text.trim_ascii_start().starts_with('[') {
            return Self::One(Incoming::parse(text));
        }
        match serde_json::from_str::<Vec<&RawValue>>(text) {
            Ok(items) if (1..=MAX_BATCH).contains(&items.len()) => {
                let parse = |item: &RawValue| Incoming::parse(item.get());
                Self::Batch(items.into_iter().map(parse).collect())
            }
            Ok(_) => Self::One(invalid(
                None,
                format!("a batch holds 1 to {MAX_BATCH} messages"),
            )),
            Err(error) => Self::One(not_json(&error)),
        }
    }

    pub fn is_handshake(&self) -> bool {
        matches!(self, Self::One(Incoming::Request(request)) if request.method == "initialize")
    }

    /// The refusal of a message over `limit` bytes, of which `ends` holds the start and the end.
    pub fn oversized(ends: &[u8], limit: usize) -> Self {
        Self::One(invalid(guess_id(ends), too_large(limit)))
    }
}

pub fn too_large(limit: usize) -> String {
    let limit = bytesize::ByteSize::b(limit as u64);
    format!("the message is larger than the limit of {limit}")
}

/// Unlike rmcp's type, it does not depend on the client's `reason` being text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cancelled {
    request_id: RequestId,
}

impl Incoming {
    pub fn expects_answer(&self) -> bool {
        matches!(self, Self::Request(_) | Self::Invalid(..))
    }

    fn parse(text: &str) -> Self {
        if let Some((envelope, read)) = params::parse_with_envelope(text) {
            return envelope.open("{}", Some(read));
        }
        if let Ok(envelope) = serde_json::from_str::<Envelope<&RawValue>>(text) {
            let (envelope, params) = envelope.split();
            return envelope.open(params.map_or("{}", RawValue::get), None);
        }
        match serde_json::from_str::<IgnoredAny>(text) {
            Ok(_) => invalid(
                guess_id(text.as_bytes()),
                "a message must be a JSON object that gives each key once",
            ),
            Err(error) => not_json(&error),
        }
    }
}

impl Envelope<'_, ()> {
    /// `params` are parsed unless they have been `read` already.
    fn open(&self, params: &str, read: Option<(RequestMetaObject, Parsed)>) -> Incoming {
        let id = self.id.and_then(|id| parse_id(id.get()));
        let Some(method) = self.method else {
            return self.response(id);
        };
        if self.jsonrpc.map(RawValue::get) != Some("\"2.0\"") {
            return invalid(id, "`jsonrpc` must be \"2.0\"");
        }
        let method = Some(method.get()).filter(|it| it.len() <= MAX_NAME);
        let Some(Ok(method)) = method.map(serde_json::from_str::<String>) else {
            return invalid(
                id,
                format!("`method` must be a string of at most {MAX_NAME} bytes"),
            );
        };
        if self.id.is_none() {
            let cancelled = (method == CancelledNotificationMethod::VALUE)
                .then(|| serde_json::from_str::<Cancelled>(params).ok());
            return cancelled
                .flatten()
                .map_or(Incoming::Ignored, |it| Incoming::Cancel(it.request_id));
        }
        let Some(id) = id else {
            return invalid(
                None,
                format!("`id` must be an integer, or a string of at most {MAX_NAME} bytes"),
            );
        };
        let (mut meta, parsed) = read.unwrap_or_else(|| params::parse(&method, params));
        Incoming::Request(Request {
            id,
            method,
            introduction: Introduction::read(&mut meta),
            meta,
            parsed,
            installation: None,
        })
    }

    fn response(&self, id: Option<RequestId>) -> Incoming {
        let unreadable = |_| ErrorData::parse_error("the client's response is unreadable", None);
        let outcome = match (self.result, self.error) {
            (_, Some(error)) => Err(serde_json::from_str(error.get()).unwrap_or_else(unreadable)),
            (Some(result), _) => serde_json::from_str(result.get()).map_err(unreadable),
            (None, None) => return invalid(id, "the message has no `method`"),
        };
        // Answering a response, even a faulty one, could start an endless exchange.
        id.map_or(Incoming::Ignored, |id| Incoming::Response(id, outcome))
    }
}

fn parse_id(json: &str) -> Option<RequestId> {
    match json.parse() {
        _ if json.len() > MAX_NAME => None,
        Ok(number) => Some(RequestId::Number(number)),
        Err(_) => serde_json::from_str(json).ok().map(RequestId::String),
    }
}

/// The id of a message that cannot be parsed, so that its sender need not wait for a timeout.
/// Clients write it before the parameters or as the very last key.
fn guess_id(bytes: &[u8]) -> Option<RequestId> {
    static ID: LazyLock<Regex> = LazyLock::new(|| {
        let id = r#""id"\s*:\s*(-?\d+|"[^"\\]*")\s*"#;
        let plain_key = r#"\s*"\w+"\s*:\s*"[^"\\]*"\s*,"#;
        let pattern = format!(r"(?-u)^\s*\{{(?:{plain_key})*\s*{id},|,\s*{id}\}}\s*$");
        Regex::new(&pattern).expect("the pattern is valid")
    });
    let found = ID.captures(bytes)?;
    let id = found.get(1).or(found.get(2))?;
    parse_id(str::from_utf8(id.as_bytes()).ok()?)
}

pub fn invalid(id: Option<RequestId>, message: impl Into<Cow<'static, str>>) -> Incoming {
    Incoming::Invalid(id, ErrorData::invalid_request(message, None))
}

fn not_json(error: &serde_json::Error) -> Incoming {
    let message = format!("the message is not valid JSON: {error}");
    Incoming::Invalid(None, ErrorData::parse_error(message, None))
}
