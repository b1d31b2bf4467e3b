use std::fmt;

use crate::__private::wit::types as wit;

/// A value, or the [`Error`] that the client gets.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// fn first(words: &str) -> Result<&str> {
///     words.split_whitespace().next().ok_or_else(|| Error::invalid_argument("give a word"))
/// }
/// assert_eq!(first("a b"), Ok("a"));
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The host picks the code that goes to the client.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// assert_eq!(fs::read("/not-granted/a").unwrap_err().kind(), ErrorKind::Denied);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The caller gave a value that cannot be used.
    InvalidArgument,
    /// The prompt or resource does not exist.
    NotFound,
    /// A grant, a setting or a backend's permission is missing.
    Denied,
    /// A backend is down, slow or rate-limited; a later call may work.
    Unavailable,
    /// The plugin itself is at fault.
    Internal,
}

/// A failed call. The client sees its message, so name the cause and the fix.
///
/// `?` turns any standard error into an internal one.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// fn double(text: &str) -> Result<u32> {
///     Ok(text.parse::<u32>()? * 2)
/// }
/// assert_eq!(double("x").unwrap_err().kind(), ErrorKind::Internal);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

macro_rules! constructors {
    ($($name:ident => $kind:ident),+) => {$(
        #[doc = concat!("An error of the kind [`ErrorKind::", stringify!($kind), "`].")]
        ///
        /// ```
        /// # use prompthost_sdk::prelude::*;
        #[doc = concat!("let error = Error::", stringify!($name), "(\"the cause and the fix\");")]
        #[doc = concat!("assert_eq!(error.kind(), ErrorKind::", stringify!($kind), ");")]
        /// ```
        pub fn $name(message: impl Into<String>) -> Self {
            Self { kind: ErrorKind::$kind, message: message.into() }
        }
    )+};
}

impl Error {
    constructors!(
        invalid_argument => InvalidArgument,
        not_found => NotFound,
        denied => Denied,
        unavailable => Unavailable,
        internal => Internal
    );

    /// The sort of failure.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// assert_eq!(Error::not_found("no such note").kind(), ErrorKind::NotFound);
    /// ```
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Says what was being done, and keeps the kind.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// let error = Error::not_found("no such file").context("the index");
    /// assert_eq!(error.to_string(), "the index: no such file");
    /// ```
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }

    pub(crate) fn into_failure(self) -> wit::Failure {
        let kind = match self.kind {
            ErrorKind::InvalidArgument => wit::ErrorKind::InvalidArgument,
            ErrorKind::NotFound => wit::ErrorKind::NotFound,
            ErrorKind::Denied => wit::ErrorKind::Denied,
            ErrorKind::Unavailable => wit::ErrorKind::Unavailable,
            ErrorKind::Internal => wit::ErrorKind::Internal,
        };
        wit::Failure {
            kind,
            message: self.message,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self::internal(error.to_string())
    }
}

pub(crate) fn from_failure(failure: wit::Failure) -> Error {
    let kind = match failure.kind {
        wit::ErrorKind::InvalidArgument => ErrorKind::InvalidArgument,
        wit::ErrorKind::NotFound => ErrorKind::NotFound,
        wit::ErrorKind::Denied => ErrorKind::Denied,
        wit::ErrorKind::Unavailable => ErrorKind::Unavailable,
        wit::ErrorKind::Internal => ErrorKind::Internal,
    };
    Error {
        kind,
        message: failure.message,
    }
}
