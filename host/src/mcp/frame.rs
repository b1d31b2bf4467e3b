//! Turns one line or HTTP body into JSON-RPC messages. Every input gives a message or an error.

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock},
};

use regex::bytes::Regex;
use rmcp::{ErrorData, model::RequestId};
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, value::RawValue};

use super::{
    call::{self, Arguments, Call, Params},
    client::{self, Client, Introduction},
};
use crate::{
    long_work,
    model::{MAX_NAME, Object},
};

/// Requests in one batch. Their answers are all held until the last is ready.
const MAX_BATCH: usize = 100;
/// JSON values in one frame. Parsed, each takes up to forty times its size as text.
const MAX_VALUES: usize = 100_000;

#[expect(clippy::large_enum_variant, reason = "the large one is the usual one")]
pub enum Frame {
    One(Incoming),
    Batch(Vec<Incoming>),
}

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
    pub introduction: Option<Introduction>,
    pub call: Result<Call, ErrorData>,
    /// Set by the HTTP transport, from a header.
    pub installation: Option<Arc<str>>,
}

/// A valid request from a known client.
#[derive(Clone)]
pub struct Accepted {
    pub client: Client,
    pub call: Call,
}

impl Request {
    /// Settles who is asking: the request's own `_meta` says, or else an earlier `handshake`.
    pub fn accept(self, handshake: Option<&Client>) -> (RequestId, Result<Accepted, ErrorData>) {
        let client = match (self.introduction, &self.call, handshake) {
            (Some(introduction), _, _) => introduction.client,
            (None, Ok(Call::Initialize(client)), _) => Ok(client.clone()),
            (None, Ok(Call::Discover), _) => Err(client::not_introduced()),
            (None, _, Some(client)) => Ok(client.clone()),
            (None, Ok(Call::Ping) | Err(_), None) => Ok(Client::unknown()),
            (None, _, None) => Err(client::not_introduced()),
        };
        let accepted = client.and_then(|mut client| {
            client.installation = self.installation;
            call::check_era(&self.method, client.revision)?;
            let call = self.call?;
            Ok(Accepted { client, call })
        });
        (self.id, accepted)
    }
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

#[derive(Deserialize)]
struct Envelope<'a, P> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    params: Option<P>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

fn even_if_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(input).map(Some)
}

impl Incoming {
    pub fn expects_answer(&self) -> bool {
        matches!(self, Self::Request(_) | Self::Invalid(..))
    }

    fn parse(text: &str) -> Self {
        if let Ok(message) = Self::parse_with::<Object>(text) {
            return message;
        }
        // Only a faulty message is read again, to find out which part is at fault.
        let error = match Self::parse_with::<&RawValue>(text) {
            Ok(message) => return message,
            Err(error) => error,
        };
        if let Ok(envelope) = serde_json::from_str::<Envelope<IgnoredAny>>(text) {
            return envelope.open::<Object>(Err(&error));
        }
        match serde_json::from_str::<IgnoredAny>(text) {
            Ok(_) => invalid(
                guess_id(text.as_bytes()),
                "a message must be a JSON object that gives each key once",
            ),
            Err(error) => not_json(&error),
        }
    }

    fn parse_with<'a, A: Arguments<'a>>(text: &'a str) -> serde_json::Result<Self> {
        let mut envelope = serde_json::from_str::<Envelope<Params<A>>>(text)?;
        let mut params = envelope
            .params
            .take()
            .map_or_else(|| serde_json::from_str("{}"), Ok)?;
        Ok(envelope.open(Ok(&mut params)))
    }
}

impl<P> Envelope<'_, P> {
    fn open<'a, A: Arguments<'a>>(
        &self,
        params: Result<&mut Params<A>, &serde_json::Error>,
    ) -> Incoming {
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
            let params = params.ok().filter(|_| method == "notifications/cancelled");
            let cancelled = params.and_then(|params| params.cancelled());
            return cancelled.map_or(Incoming::Ignored, Incoming::Cancel);
        }
        let Some(id) = id else {
            return invalid(
                None,
                format!("`id` must be an integer, or a string of at most {MAX_NAME} bytes"),
            );
        };
        let meta = params.as_ref().ok().and_then(|params| params.meta);
        let call = match params {
            Ok(params) => Call::parse(&method, params).and_then(Call::within_limits),
            Err(error) => {
                let cause = match call::describe(error) {
                    cause if cause.starts_with("duplicate") => cause,
                    _ => "it must be a JSON object".to_owned(),
                };
                let message = format!("`params` is invalid: {cause}");
                Err(ErrorData::invalid_params(message, None))
            }
        };
        Incoming::Request(Request {
            id,
            method,
            introduction: meta.and_then(Introduction::read),
            call,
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

/// JSON that came as text within a message, under the same limit as the message.
pub fn parse_nested<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    let parse = || serde_json::from_slice(Some(json).filter(|it| !has_too_many_values(it))?).ok();
    long_work::run(json.len() > long_work::MANY_BYTES, parse)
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

fn has_too_many_values(json: &[u8]) -> bool {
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

pub fn invalid(id: Option<RequestId>, message: impl Into<Cow<'static, str>>) -> Incoming {
    Incoming::Invalid(id, ErrorData::invalid_request(message, None))
}

fn not_json(error: &serde_json::Error) -> Incoming {
    let message = format!("the message is not valid JSON: {error}");
    Incoming::Invalid(None, ErrorData::parse_error(message, None))
}
