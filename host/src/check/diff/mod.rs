//! What an update changes: in what a plugin declares, and in the text that it renders.

mod declared;
mod rendered;

use std::{
    fmt,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result};
use serde::Serialize;

use super::{
    cases::Cases,
    invisible::reveal,
    report::{Identity, Note},
    stage::World,
};
use crate::{
    model::{Object, Wasm, text::escape_line},
    sandbox::Plugin,
};

/// The name under which both versions run, so that it cannot show as a difference.
const NAME: &str = "plugin";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Area {
    Plugin,
    Grants,
    Settings,
    Prompts,
    Resources,
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Added,
    Removed,
    Changed,
}

#[derive(Debug, Serialize)]
struct Change {
    area: Area,
    kind: Kind,
    subject: String,
    /// Lines; for rendered text, a unified diff.
    detail: String,
}

/// It displays as text and serializes as JSON.
#[derive(Debug, Serialize)]
pub struct Diff {
    /// Whether a change was seen, or the bytes differ and something could not be compared.
    pub differs: bool,
    /// Whether the new version wants a grant that the old one did not.
    pub wants_more: bool,
    old: Identity,
    new: Identity,
    changes: Vec<Change>,
    unrendered: Vec<Note>,
}

/// Compares two versions under the same settings, with no grants.
pub async fn diff(old: &Wasm, new: &Wasm, settings: &Object) -> Result<Diff> {
    let mut cases = Cases::default();
    cases.settings.clone_from(settings);
    diff_with_cases(old, new, &cases).await
}

/// Compares two versions with the settings, fixtures and arguments of a cases file.
pub async fn diff_with_cases(old: &Wasm, new: &Wasm, cases: &Cases) -> Result<Diff> {
    // Both must read the same time.
    let now = cases
        .now
        .unwrap_or(SystemTime::now().duration_since(UNIX_EPOCH)?);
    let world = World::new(cases, Some(now))?;
    let old = world
        .load(NAME, old, &cases.settings)
        .await
        .context("the old plugin did not load")?;
    let new = world
        .load(NAME, new, &cases.settings)
        .await
        .context("the new plugin did not load")?;
    let mut diff = Diff {
        differs: false,
        wants_more: false,
        old: identity(&old),
        new: identity(&new),
        changes: declared::changes(old.manifest(), new.manifest()),
        unrendered: Vec::new(),
    };
    if old.digest() != new.digest() {
        match (
            world.stage(old, &cases.settings),
            world.stage(new, &cases.settings),
        ) {
            (Ok(old), Ok(new)) => rendered::compare(&old, &new, cases, &mut diff).await,
            (_, Err(error)) => diff.could_not_render("the new plugin", error),
            (Err(error), _) => diff.could_not_render("the old plugin", error),
        }
    }
    diff.wants_more = diff
        .changes
        .iter()
        .any(|change| (change.area, change.kind) == (Area::Grants, Kind::Added));
    diff.differs = !diff.changes.is_empty() || !diff.unrendered.is_empty();
    Ok(diff)
}

fn identity(plugin: &Plugin) -> Identity {
    Identity {
        name: plugin.manifest().name.clone(),
        version: Some(plugin.manifest().version.clone()),
        sha256: plugin.digest().to_owned(),
    }
}

impl Diff {
    fn could_not_render(&mut self, subject: impl fmt::Display, why: impl fmt::Display) {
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
