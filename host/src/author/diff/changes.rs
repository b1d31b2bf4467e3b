//! The changes that were found, as text or JSON.

use std::fmt;

use prompthost_core::model::text::escape_line;
use serde::Serialize;

use crate::author::{
    invisible::reveal,
    report::{Identity, Note},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Plugin,
    Grants,
    Settings,
    Prompts,
    Resources,
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub(super) area: Area,
    pub(super) kind: Kind,
    pub(super) subject: String,
    /// Lines; for rendered text, a unified diff.
    pub(super) detail: String,
}

/// It displays as text and serializes as JSON.
#[derive(Debug, Serialize)]
pub struct Diff {
    /// Whether a change was seen, or the bytes differ and something could not be compared.
    pub differs: bool,
    /// Whether the new version wants a grant that the old one did not.
    pub wants_more: bool,
    pub(super) old: Identity,
    pub(super) new: Identity,
    pub(super) changes: Vec<Change>,
    pub(super) unrendered: Vec<Note>,
}

impl Diff {
    pub(super) fn could_not_render(&mut self, subject: impl fmt::Display, why: impl fmt::Display) {
        self.unrendered.push(Note {
            subject: subject.to_string(),
            message: why.to_string(),
        });
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |text: &str| reveal(&escape_line(text));
        writeln!(f, "old: {}\nnew: {}", self.old, self.new)?;
        for (area, title) in [
            (Area::Grants, "grants"),
            (Area::Plugin, "plugin"),
            (Area::Settings, "settings"),
            (Area::Prompts, "prompts"),
            (Area::Resources, "resources"),
            (Area::Text, "rendered text"),
        ] {
            for (index, change) in self
                .changes
                .iter()
                .filter(|change| change.area == area)
                .enumerate()
            {
                if index == 0 {
                    writeln!(f, "\n{title}")?;
                }
                let sign = match change.kind {
                    Kind::Added => '+',
                    Kind::Removed => '-',
                    Kind::Changed => '~',
                };
                writeln!(f, "  {sign} {}", line(&change.subject))?;
                reveal(&change.detail)
                    .lines()
                    .try_for_each(|text| writeln!(f, "      {text}"))?;
            }
        }
        if !self.unrendered.is_empty() {
            writeln!(f, "\nnot rendered, so not compared")?;
            self.unrendered
                .iter()
                .try_for_each(|note| writeln!(f, "  {}", line(&note.to_string())))?;
        }
        match self.changes.len() {
            _ if self.old.sha256 == self.new.sha256 => write!(f, "\nthey are the same bytes"),
            0 if self.differs => write!(
                f,
                "\nno change was seen, but the bytes differ and not everything could be compared"
            ),
            0 => write!(
                f,
                "\nthe bytes differ, but no change was seen in the declarations or in the calls tried"
            ),
            1 => write!(f, "\n1 change"),
            count => write!(f, "\n{count} changes"),
        }
    }
}
