//! Reads a request's body within the limits of size and time.

use std::sync::Arc;

use http::{StatusCode, header::CONTENT_TYPE, request::Parts};
use http_body::Body;
use http_body_util::BodyExt;
use hyper::body::Incoming;

use super::response::{Refusal, SMALL};
use crate::{
    config::HttpConfig,
    mcp::{backpressure::Footprint, transport::frame},
    shares::{Claim, Owner, Share, Shares},
};

/// Bytes of the bodies that are counted, unless `max_body` is more.
const MAX_HELD: usize = 256 << 20;

/// Counts bodies whose requests have no answer yet, by caller.
#[derive(Default)]
pub struct Budget(Arc<Shares>);

/// One request's part of the [`Budget`].
pub struct Account<'a> {
    budget: &'a Budget,
    owner: &'a Owner,
    capacity: usize,
    bytes: usize,
    share: Option<Share>,
}

impl Budget {
    pub fn account<'a>(&'a self, owner: &'a Owner, config: &HttpConfig) -> Account<'a> {
        // One caller's share must hold the largest body.
        let capacity = MAX_HELD.max(config.max_body * if owner.is_some() { 2 } else { 1 });
        Account {
            budget: self,
            owner,
            capacity,
            bytes: 0,
            share: None,
        }
    }
}

impl Account<'_> {
    fn grow_to(&mut self, bytes: usize) -> Result<(), Refusal> {
        let amount = bytes - std::mem::replace(&mut self.bytes, bytes);
        let claim = Claim::new(self.owner, amount, self.capacity);
        let more = self.budget.0.try_take(claim).ok_or_else(|| {
            let message = "too many large requests are in flight; try again shortly";
            Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message)
        })?;
        match &mut self.share {
            Some(share) => share.absorb(more),
            none => *none = Some(more),
        }
        Ok(())
    }

    /// For a request that may outlive its connection, so that even a small one is counted.
    pub fn lasting(mut self, bytes: usize) -> Result<Footprint, Refusal> {
        if bytes > self.bytes.max(TINY) {
            self.grow_to(bytes)?;
        }
        Ok(Footprint {
            bytes,
            share: self.share.map(Arc::new),
        })
    }
}

/// Never refused, since the request that ends another, or answers a question, is this small.
const TINY: usize = 1 << 10;

pub async fn read(
    head: &Parts,
    mut body: Incoming,
    config: &HttpConfig,
    account: &mut Account<'_>,
) -> Result<Vec<u8>, Refusal> {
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
    let mut bytes = Vec::new();
    let reading = async {
        while let Some(frame) = body.frame().await {
            let broken = |_| Refusal::new(StatusCode::BAD_REQUEST, "the request's body broke off");
            let data = frame.map_err(broken)?.into_data().unwrap_or_default();
            if bytes.len() + data.len() > config.max_body {
                return Err(too_large());
            }
            if bytes.len() + data.len() > SMALL {
                account.grow_to(bytes.len() + data.len())?;
            }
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
    Ok(bytes)
}

/// A web page cannot send this type to another origin without asking first.
fn is_json(head: &Parts) -> bool {
    let value = head.headers.get(CONTENT_TYPE).map(|it| it.as_bytes());
    let essence = value.and_then(|it| it.split(|&byte| byte == b';').next());
    essence.is_some_and(|it| it.trim_ascii().eq_ignore_ascii_case(b"application/json"))
}
