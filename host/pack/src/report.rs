//! What pack has to say about a folder.

use std::fmt;

use prompthost_core::model::text::{escape_line, mistyped};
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
    /// Git-ignored files and outside links that are packed, for the local user.
    pub personal: Vec<Remark>,
    /// Prompts that share a name.
    pub renamed: Vec<Remark>,
    /// Keys and credentials, which are left out.
    pub secrets: Vec<Remark>,
    /// Prompts that read the current project, where that is granted.
    pub project: Vec<Remark>,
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
    pub(super) topic: Topic,
}

/// What remarks are grouped by.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Agent,
    Instructions,
    Document,
    OtherSkill,
    /// Skipped, though somebody may have meant it to be served.
    Missed,
    Copy,
    Secret,
    ShellLine,
    Script,
    Subagent,
    FileReference,
    Placeholder,
    ClientKey,
    SkillListing,
    Other,
}

impl Topic {
    /// Whether the layout leaves such a file out.
    pub fn is_left_out(self) -> bool {
        self <= Self::OtherSkill
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Instructions => "instruction file",
            Self::Document => "document",
            Self::OtherSkill => "nested or example skill",
            Self::ShellLine => "shell lines, which are not run,",
            Self::Script => "scripts, which can be read but not run,",
            Self::Subagent => "subagents, which are not served,",
            Self::FileReference => "references to files, which are not read,",
            Self::Placeholder => "placeholders that stay as text",
            Self::ClientKey => "front matter that steers the client",
            Self::SkillListing => "a place in `skills/list`",
            Self::Missed | Self::Copy | Self::Secret | Self::Other => "other features",
        }
    }
}

impl Report {
    /// A file that could not be read is an error, unless it was refused as a secret.
    pub(super) fn note_unread(&mut self, remark: Remark) {
        match remark.topic {
            Topic::Secret => self.secrets.push(remark),
            _ => self.problems.push(remark),
        }
    }
}

impl Remark {
    pub(super) fn secret(file: &str, message: String) -> Self {
        Self::new(file, message).about(Topic::Secret)
    }

    pub(super) fn about(self, topic: Topic) -> Self {
        Self { topic, ..self }
    }

    pub(super) fn new(file: &str, message: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line: None,
            message: message.into(),
            topic: Topic::Other,
        }
    }

    /// A syntax error in `text`, with the mistyped character that is likely behind it.
    pub(super) fn of_syntax(file: &str, text: &str, line: usize, error: &str) -> Self {
        match text.lines().nth(line.saturating_sub(1)).and_then(mistyped) {
            Some(fix) => Self::at(file, line, format!("{error}; {fix}")),
            None => Self::at(file, line, error),
        }
    }

    pub(super) fn of_toml(file: &str, text: &str, error: &toml::de::Error) -> Self {
        let line = line_at(text, error.span().map_or(0, |span| span.start));
        Self::of_syntax(file, text, line, error.message())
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
