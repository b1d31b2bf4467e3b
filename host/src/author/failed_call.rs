//! Why a call failed, and whether the plugin or a missing fixture is to blame.

use std::fmt;

use prompthost_core::model::{Error, ErrorKind};

use crate::sandbox::Plugin;

#[derive(Debug, Clone)]
pub struct FailedCall {
    pub error: Error,
    /// What was missing from the fixtures, if that may be the cause.
    pub lack: Option<Lack>,
    /// What the plugin logged as errors during the call, and printed if it crashed.
    pub log: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Lack {
    /// With what the plugin tried, such as `read /workspace`.
    Grant(String),
    /// With the request's method and URL.
    Reply(String),
    /// With the quoted name of the setting, or of each that it may be.
    Setting(String),
}

impl From<Error> for FailedCall {
    fn from(Error { kind, message }: Error) -> Self {
        // No server is running, and the log is shown beside the message.
        let message = message.replace("; see the server's log", "");
        Self {
            error: Error { kind, message },
            lack: None,
            log: Vec::new(),
        }
    }
}

impl FailedCall {
    /// For a fault that shows only across calls.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error::new(kind, message).into()
    }

    /// Whether the plugin crashed, threw, or said that it is at fault.
    pub fn is_bug(&self) -> bool {
        is_bug(self.error.kind)
    }

    /// Whether the plugin stopped for want of something that no other values would spare it.
    pub fn lacks_config(&self) -> bool {
        matches!(self.lack, Some(Lack::Grant(_) | Lack::Setting(_)))
    }

    /// For a report: the sort of failure, the cause, and below them the plugin's log.
    pub fn explained(&self) -> String {
        let sort = match self.error.kind {
            _ if self.lack.is_some() => "",
            _ if self.is_bug() => "[bug] ",
            ErrorKind::Denied => "[denied] ",
            ErrorKind::Unavailable => "[unavailable] ",
            ErrorKind::Limit => "[limit] ",
            _ => "[refused] ",
        };
        format!("{sort}{}", self.with_log())
    }

    /// The cause, and below it the plugin's log.
    pub fn with_log(&self) -> String {
        let log = self.log.iter().map(|line| format!("\n| {line}"));
        self.to_string() + &String::from_iter(log)
    }

    /// Whether the plugin, having all that it needed, declined the values that it was given.
    pub fn is_refusal(&self) -> bool {
        self.lack.is_none()
            && matches!(
                self.error.kind,
                ErrorKind::InvalidArgument | ErrorKind::NotFound
            )
    }
}

impl fmt::Display for FailedCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.lack {
            None => self.error.fmt(f),
            Some(Lack::Grant(action)) => write!(f, "it needs a grant to {action}"),
            Some(Lack::Reply(request)) => write!(f, "no canned reply matches {request}"),
            Some(Lack::Setting(name)) => write!(
                f,
                "it needs the setting {name} (`--set`, or `[settings]` in the cases file)"
            ),
        }
    }
}

fn is_bug(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::Trap | ErrorKind::Internal)
}

/// Makes a call, and if it fails, adds what the plugin said of that.
pub async fn with_log<T, E>(
    call: impl Future<Output = Result<T, E>>,
    kind: fn(&E) -> Option<ErrorKind>,
) -> (Result<T, E>, Vec<String>) {
    let recording = Plugin::record_log();
    let result = call.await;
    let log = match result.as_ref().err().and_then(kind) {
        None => Vec::new(),
        Some(kind) if is_bug(kind) || kind == ErrorKind::Limit => {
            [recording.errors(), recording.printed()].concat()
        }
        Some(_) => recording.errors(),
    };
    (result, log)
}

pub type CallResult<T> = Result<T, FailedCall>;
