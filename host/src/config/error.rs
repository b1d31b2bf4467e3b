//! What is wrong with a config, where, and how to mend it.

use std::{fmt, path::Path};

use prompthost_core::model::text::escape_line;

/// It never quotes the line, or a value that might be a secret: errors end up in logs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConfigError {
    place: Option<String>,
    cause: String,
    fix: String,
}

impl ConfigError {
    pub(super) fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            place: None,
            cause: cause.into(),
            fix: fix.into(),
        }
    }

    /// For lines that a command made up, and that are in no file yet.
    pub fn without_place(self) -> Self {
        Self {
            place: None,
            ..self
        }
    }

    pub(super) fn in_file(mut self, path: &Path, line: Option<usize>) -> Self {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        self.place = Some(format!("{}{line}", path.display()));
        self
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{}: ", escape_line(place))?;
        }
        let (cause, fix) = (escape_line(&self.cause), escape_line(&self.fix));
        write!(f, "{cause}; {fix}")
    }
}

impl std::error::Error for ConfigError {}
