//! What an attempt to log in comes to.

use http::{HeaderName, HeaderValue, StatusCode};
use prompthost_core::model::Caller;
use tokio::time::Instant;

/// Tokens are looked up by their digests, so that the time taken says nothing about them.
pub type Digest = [u8; 32];

#[derive(Clone)]
pub struct Login {
    pub caller: Caller,
    /// When it has to be checked again, if the config does not change first.
    pub expires: Option<Instant>,
}

pub enum Rejection {
    Missing,
    Invalid(&'static str),
    Scope,
    NoKeys,
}

/// A request that is turned away.
pub struct Denial {
    pub status: StatusCode,
    pub message: String,
    pub header: Option<(HeaderName, HeaderValue)>,
}

impl Denial {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            header: None,
        }
    }

    pub fn with(self, name: HeaderName, value: HeaderValue) -> Self {
        Self {
            header: Some((name, value)),
            ..self
        }
    }
}
