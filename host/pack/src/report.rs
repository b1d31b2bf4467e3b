//! What pack has to say about a folder.

use std::fmt;

use prompthost_core::model::text::escape_line;
use serde::Serialize;

use crate::dialect::Dialect;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub prompts: Vec<PackedPrompt>,
    pub resources: Vec<PackedResource>,
    /// The URIs of those that the Skills extension lists.
    pub skills: Vec<String>,
    /// Files that templates include.
    pub partials: Vec<String>,
    pub skipped: Vec<Remark>,
    /// Keys and credentials, which are left out.
    pub secrets: Vec<Remark>,
    /// What a file's own tool would act on, and a plugin cannot.
    pub losses: Vec<Remark>,
    /// Files that cannot be used.
    pub problems: Vec<Remark>,
}

#[derive(Debug, Serialize)]
pub struct PackedPrompt {
    pub name: String,
    pub file: String,
    pub dialect: Dialect,
}

#[derive(Debug, Serialize)]
pub struct PackedResource {
    pub uri: String,
    pub file: String,
}

/// Something about a file, named by its path within the folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Remark {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub message: String,
    #[serde(skip)]
    pub(super) is_secret: bool,
}

impl Report {
    /// A file that could not be read is an error, unless it was refused as a secret.
    pub(super) fn note_unread(&mut self, remark: Remark) {
        match remark.is_secret {
            true => self.secrets.push(remark),
            false => self.problems.push(remark),
        }
    }
}

impl Remark {
    pub(super) fn secret(file: &str, message: String) -> Self {
        Self {
            is_secret: true,
            ..Self::new(file, message)
        }
    }

    pub(super) fn new(file: &str, message: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line: None,
            message: message.into(),
            is_secret: false,
        }
    }

    pub(super) fn at(file: &str, line: usize, message: impl Into<String>) -> Self {
        Self {
            line: Some(line),
            ..Self::new(file, message)
        }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&escape_line(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", escape_line(&self.message))
    }
}

/// The line, from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: impl AsRef<[u8]>, offset: usize) -> usize {
    let before = text.as_ref().get(..offset).unwrap_or_default();
    1 + memchr::memchr_iter(b'\n', before).count()
}

/// The manifest's file name.
pub const MANIFEST: &str = "prompthost-pack.toml";
