//! HTTP responses: one JSON message, a stream of them, or a refusal.

use std::{borrow::Cow, convert::Infallible, time::Duration};

use bytes::Bytes;
use futures::{Stream, StreamExt, stream};
use http::{
    HeaderName, HeaderValue, StatusCode,
    header::{ALLOW, CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER},
};
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, Either, Full, StreamBody, combinators::UnsyncBoxBody};
use rmcp::{ErrorData, model::RequestId};

use crate::{
    auth::Denial,
    mcp::outgoing::{Outgoing, encode_error},
};

/// How long a stream may be silent. Proxies commonly give up after a minute.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub type Body = Either<Full<Bytes>, UnsyncBoxBody<Bytes, Infallible>>;
pub type Response = http::Response<Body>;

pub fn empty(status: StatusCode) -> Response {
    let mut response = Response::new(Either::Left(Full::default()));
    *response.status_mut() = status;
    response
}

pub fn json(status: StatusCode, json: String) -> Response {
    text(status, "application/json", json)
}

pub fn text(status: StatusCode, content_type: &'static str, text: impl Into<Bytes>) -> Response {
    let mut response = empty(status);
    *response.body_mut() = Either::Left(Full::new(text.into()));
    set(&mut response, CONTENT_TYPE, content_type);
    response
}

/// Cuts a stream of events off when the future from `end` returns. Any other response is unchanged.
pub fn stream_until<F: Future<Output = ()> + Send + 'static>(
    response: Response,
    end: impl FnOnce() -> F,
) -> Response {
    response.map(|body| match body {
        Either::Right(events) => {
            Either::Right(StreamBody::new(BodyStream::new(events).take_until(end())).boxed_unsync())
        }
        whole => whole,
    })
}

/// Server-sent events, one for each message.
pub fn events(messages: impl Stream<Item = Outgoing> + Send + 'static) -> Response {
    event_stream(messages.map(|message| event(&message.json)))
}

pub fn event(json: &str) -> String {
    format!("event: message\ndata: {json}\n\n")
}

/// Server-sent events, already written out.
pub fn event_stream(events: impl Stream<Item = String> + Send + 'static) -> Response {
    let frames = stream::unfold(Box::pin(events), |mut events| async move {
        let event = match tokio::time::timeout(KEEP_ALIVE, events.next()).await {
            Ok(event) => event?,
            // No blank line, which older Python clients take for an empty message once an id is set.
            Err(_) => ":\n".to_owned(),
        };
        Some((Ok(Frame::data(Bytes::from(event))), events))
    });
    let mut response = Response::new(Either::Right(StreamBody::new(frames).boxed_unsync()));
    set(&mut response, CONTENT_TYPE, "text/event-stream");
    set(&mut response, CACHE_CONTROL, "no-store");
    // nginx would otherwise hold events back until its buffer is full.
    let buffering = HeaderName::from_static("x-accel-buffering");
    set(&mut response, buffering, "no");
    response
}

pub fn set(response: &mut Response, name: HeaderName, value: &'static str) {
    let value = HeaderValue::from_static(value);
    response.headers_mut().insert(name, value);
}

/// A request that is not served. The client gets a JSON-RPC error along with the status.
pub struct Refusal(Box<Response>);

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<Cow<'static, str>>) -> Self {
        Self::of(status, None, ErrorData::invalid_request(message, None))
    }

    pub fn bad_request(id: Option<RequestId>, error: ErrorData) -> Self {
        Self::of(StatusCode::BAD_REQUEST, id, error)
    }

    pub fn of(status: StatusCode, id: Option<RequestId>, error: ErrorData) -> Self {
        let mut response = json(status, encode_error(id, error));
        match status {
            StatusCode::SERVICE_UNAVAILABLE => set(&mut response, RETRY_AFTER, "1"),
            StatusCode::METHOD_NOT_ALLOWED => set(&mut response, ALLOW, "POST"),
            _ => {}
        }
        Self(Box::new(response))
    }
}

impl AsMut<Response> for Refusal {
    fn as_mut(&mut self) -> &mut Response {
        &mut self.0
    }
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        *refusal.0
    }
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Self {
        let mut refusal = Self::new(denial.status, denial.message);
        refusal.0.headers_mut().extend(denial.header);
        refusal
    }
}

/// Requests and answers up to this size are bounded well enough by the number of connections.
pub const SMALL: usize = 64 << 10;
