//! What an attempt to log in comes to.

use http::{HeaderName, HeaderValue, StatusCode};
use prompthost_core::model::Caller;
use tokio::time::Instant;

#[derive(Clone)]
pub struct Login {
    pub caller: Caller,
    /// When it has to be checked again, if the config does not change first.
    pub expires: Option<Instant>,
}

impl Login {
    /// One that holds until the config changes.
    pub fn lasting(caller: Caller) -> Self {
        Self {
            caller,
            expires: None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Rejection {
    /// Nothing says who it is from. The cause is for the log.
    Missing(&'static str),
    Invalid(Fault),
    Scope,
    Role,
    NoKeys,
}

/// What is wrong with a token.
#[derive(Clone, Copy)]
pub enum Fault {
    Unknown,
    NoJwt,
    Algorithm,
    Signature,
    Malformed,
    Incomplete,
    Expired,
    Early,
    Issuer,
    Audience,
    Type,
}

impl From<Fault> for Rejection {
    fn from(fault: Fault) -> Self {
        Self::Invalid(fault)
    }
}

impl Rejection {
    pub fn status(self) -> StatusCode {
        match self {
            Self::Missing(_) | Self::Invalid(_) => StatusCode::UNAUTHORIZED,
            Self::Scope | Self::Role => StatusCode::FORBIDDEN,
            Self::NoKeys => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    /// It holds nothing from the request or the config.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Missing(cause) => cause,
            Self::Invalid(Fault::Unknown) => "it is not a known token",
            Self::Invalid(Fault::NoJwt) => "it is not a known token or a signed JWT",
            Self::Invalid(Fault::Algorithm) => "its signing algorithm is not allowed",
            Self::Invalid(Fault::Signature) => "none of the issuer's keys signed it",
            Self::Invalid(Fault::Malformed) => "it is malformed",
            Self::Invalid(Fault::Incomplete) => "it lacks one of the claims iss, aud, sub and exp",
            Self::Invalid(Fault::Expired) => "it has expired",
            Self::Invalid(Fault::Early) => "it is not valid yet",
            Self::Invalid(Fault::Issuer) => "another issuer made it",
            Self::Invalid(Fault::Audience) => "its audience is not this server",
            Self::Invalid(Fault::Type) => "it is an ID token, or otherwise not an access token",
            Self::Scope => "it lacks a scope that this server needs",
            Self::Role => "it lacks a role that this server needs",
            Self::NoKeys => "tokens cannot be checked while their issuer's keys are out of reach",
        }
    }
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
