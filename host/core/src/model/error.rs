//! Failed requests, free of wire codes.

use serde::Serialize;

/// Why a request failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorKind {
    /// A bad argument, prompt name or cursor.
    InvalidArgument,
    /// No such resource.
    NotFound,
    Denied,
    Unavailable,
    /// The plugin reported a fault of its own, or broke the contract.
    Internal,
    /// The guest crashed.
    Trap,
    /// The call ran out of time, memory or output.
    Limit,
}

/// A failed request. The message goes to clients, so it holds no host paths or secrets.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }
}
