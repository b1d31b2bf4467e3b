//! What an update changes: in what a plugin declares, and in the text that it renders.

mod changes;
mod declared;
mod rendered;

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use prompthost_core::model::{Object, Wasm};

pub use self::changes::Diff;
use self::changes::{Area, Kind};
use super::{cases::Cases, harness::Fixtures, report::Identity};
use crate::sandbox::Plugin;

/// The name under which both versions run, so that it cannot show as a difference.
const NAME: &str = "plugin";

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
    let fixtures = Fixtures::new(cases, Some(now))?;
    let old = fixtures
        .load(NAME, old, &cases.settings)
        .await
        .context("the old plugin did not load")?;
    let new = fixtures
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
            fixtures.harness(old, &cases.settings),
            fixtures.harness(new, &cases.settings),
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
