//! Reads a request's body within the limits of size and time.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use http::{StatusCode, header::CONTENT_TYPE, request::Parts};
use http_body::Body;
use http_body_util::BodyExt;
use hyper::body::Incoming;

use super::{SMALL, response::Refusal};
use crate::{config::HttpConfig, mcp::frame};

/// Bytes of larger bodies held at once, unless `max_body` is more.
const MAX_HELD: usize = 256 << 20;

/// Bytes of large bodies whose requests have no answer yet.
#[derive(Default)]
pub struct Budget(AtomicUsize);

/// One request's part of the [`Budget`].
pub struct Share<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl Share<'_> {
    fn grow_to(&mut self, bytes: usize, config: &HttpConfig) -> Result<(), Refusal> {
        if bytes <= SMALL {
            return Ok(());
        }
        let more = bytes - std::mem::replace(&mut self.bytes, bytes);
        if self.budget.0.fetch_add(more, Relaxed) + more <= MAX_HELD.max(config.max_body) {
            return Ok(());
        }
        let message = "too many large requests are in flight; try again shortly";
        Err(Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message))
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.budget.0.fetch_sub(self.bytes, Relaxed);
        }
    }
}

pub async fn read<'a>(
    head: &Parts,
    mut body: Incoming,
    config: &HttpConfig,
    budget: &'a Budget,
) -> Result<(Vec<u8>, Share<'a>), Refusal> {
    if !is_json(head) {
        let message = "the Content-Type must be application/json";
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
    }
    let too_large = || {
        let cause = frame::too_large(config.max_body);
        let message = format!("{cause}, which is `max_body` under [http]");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if body.size_hint().lower() > config.max_body as u64 {
        return Err(too_large());
    }
    let (mut bytes, mut share) = (Vec::new(), Share { budget, bytes: 0 });
    let reading = async {
        while let Some(frame) = body.frame().await {
            let broken = |_| Refusal::new(StatusCode::BAD_REQUEST, "the request's body broke off");
            let data = frame.map_err(broken)?.into_data().unwrap_or_default();
            if bytes.len() + data.len() > config.max_body {
                return Err(too_large());
            }
            share.grow_to(bytes.len() + data.len(), config)?;
            bytes.extend_from_slice(&data);
        }
        Ok(())
    };
    let too_slow = |_| {
        let message = "the request's body took longer than `read_timeout` under [http] allows";
        Refusal::new(StatusCode::REQUEST_TIMEOUT, message)
    };
    let outcome = tokio::time::timeout(config.read_timeout, reading).await;
    outcome.map_err(too_slow)??;
    Ok((bytes, share))
}

/// A web page cannot send this type to another origin without asking first.
fn is_json(head: &Parts) -> bool {
    let value = head.headers.get(CONTENT_TYPE).map(|it| it.as_bytes());
    let essence = value.and_then(|it| it.split(|&byte| byte == b';').next());
    essence.is_some_and(|it| it.trim_ascii().eq_ignore_ascii_case(b"application/json"))
}
