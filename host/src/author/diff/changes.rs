//! The changes that were found, as text or JSON.

use std::fmt;

use prompthost_core::model::text::{count, escape_line};
use serde::Serialize;

use crate::author::{
    invisible::reveal,
    items::Area,
    report::{Identity, Note},
};

/// How much of what the two versions can say was compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compared {
    /// They are the same.
    Bytes,
    Sources,
    TriedValues,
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
    /// Lines; for text, a unified diff.
    pub(super) detail: String,
    /// Whether a call or a config that worked may now fail.
    pub(super) breaking: bool,
}

impl Change {
    pub(super) fn new(area: Area, kind: Kind, subject: String, detail: String) -> Self {
        Self {
            area,
            kind,
            subject,
            detail,
            breaking: false,
        }
    }
}

/// It displays as text and serializes as JSON.
#[derive(Debug, Serialize)]
pub struct Diff {
    /// Whether the bytes differ, even if no change was seen.
    pub differs: bool,
    /// Whether the new version wants a grant that the old one did not.
    pub wants_more: bool,
    pub(super) breaking: bool,
    pub(super) compared: Compared,
    /// Why no sources were compared.
    pub(super) limits: Vec<String>,
    pub(super) old: Identity,
    pub(super) new: Identity,
    pub(super) changes: Vec<Change>,
    pub(super) unrendered: Vec<Note>,
}

impl Diff {
    pub(super) fn new(old: Identity, new: Identity) -> Self {
        Self {
            differs: old.sha256 != new.sha256,
            wants_more: false,
            breaking: false,
            compared: Compared::Bytes,
            limits: Vec::new(),
            old,
            new,
            changes: Vec::new(),
            unrendered: Vec::new(),
        }
    }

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
            (Area::Sources, "source files"),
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
                let mark = if change.breaking { " (breaking)" } else { "" };
                writeln!(f, "  {sign} {}{mark}", line(&change.subject))?;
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
        if self.compared == Compared::TriedValues {
            writeln!(
                f,
                "\nonly the values that were tried were compared; for others, the new version may say anything"
            )?;
            self.limits
                .iter()
                .try_for_each(|it| writeln!(f, "  {it}"))?;
        }
        let total = count(self.changes.len(), "change");
        let breaking = self.changes.iter().filter(|it| it.breaking).count();
        match (self.compared, self.changes.len(), breaking) {
            (Compared::Bytes, ..) => write!(f, "\nthey are the same bytes"),
            (Compared::Sources, 0, _) => write!(
                f,
                "\nthe bytes differ, in something other than the text of the files and the declarations"
            ),
            (Compared::TriedValues, 0, _) => write!(
                f,
                "\nthe bytes differ, in something that the calls tried do not show"
            ),
            (.., 0) => write!(f, "\n{total}"),
            _ => write!(f, "\n{total}, {breaking} breaking"),
        }
    }
}
