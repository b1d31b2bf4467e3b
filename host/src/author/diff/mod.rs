//! What an update changes: in what a plugin declares, and in its files or the text that it renders.

mod changes;
mod declared;
mod rendered;
mod sources;

use std::{
    collections::HashSet,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result};
use prompthost_core::model::{Object, Wasm};
use prompthost_pack::{Opaque, Unpacked, unpack};

pub use self::changes::Diff;
use self::{
    changes::{Change, Compared, Kind},
    declared::Version,
    sources::Statements,
};
use super::{
    cases::Cases,
    fixtures::Fixtures,
    harness::Harness,
    items::{self, Area, Item},
    report::Identity,
};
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
    let load = |wasm| fixtures.load(NAME, wasm, &cases.settings);
    let plugins = tokio::join!(load(old), load(new));
    let plugins = [
        plugins.0.context("the old plugin did not load")?,
        plugins.1.context("the new plugin did not load")?,
    ];
    let mut diff = Diff::new(identity(&plugins[0]), identity(&plugins[1]));
    if !diff.differs {
        return Ok(diff);
    }
    match (unpack(old), unpack(new)) {
        (Ok(old), Ok(new)) => {
            diff.compared = Compared::Sources;
            diff.changes = by_sources(&plugins, [&old, &new]);
        }
        (old, new) => {
            diff.compared = Compared::TriedValues;
            diff.limits = limits(old.err(), new.err());
            by_calls(plugins, &fixtures, cases, &mut diff).await;
        }
    }
    let is_new_want = |it: &Change| (it.area, it.kind) == (Area::Grants, Kind::Added);
    diff.wants_more = diff.changes.iter().any(is_new_want);
    diff.breaking = diff.changes.iter().any(|change| change.breaking);
    Ok(diff)
}

fn by_sources(plugins: &[Plugin; 2], libraries: [&Unpacked; 2]) -> Vec<Change> {
    let statements = libraries.map(|library| Statements::new(&library.files));
    let stated = statements
        .each_ref()
        .map(|it| move |item: &Item| it.of(item));
    let [old, new] = [0, 1].map(|at| Version {
        items: items::all(plugins[at].manifest(), &libraries[at].urls),
        stated: &stated[at],
    });
    let mut changes = declared::changes(&old, &new);
    changes.extend(sources::changes(&libraries[0].files, &libraries[1].files));
    changes
}

async fn by_calls(plugins: [Plugin; 2], fixtures: &Fixtures, cases: &Cases, diff: &mut Diff) {
    let items = plugins.each_ref().map(|it| items::all(it.manifest(), &[]));
    let mut edited = HashSet::new();
    match plugins.map(|plugin| Harness::new(fixtures, plugin, &cases.settings)) {
        [Ok(old), Ok(new)] => edited = rendered::compare(&old, &new, cases, diff).await,
        [_, Err(error)] => diff.could_not_render("the new plugin", error),
        [Err(error), _] => diff.could_not_render("the old plugin", error),
    }
    // A resource's new size is no news beside its new text.
    let stated = &|item: &Item| {
        let size = item
            .fields
            .get("size")
            .filter(|_| edited.contains(&item.subject));
        Some(Object::from_iter([("size".into(), size?.clone())]))
    };
    let [old, new] = items.map(|items| Version { items, stated });
    diff.changes.splice(..0, declared::changes(&old, &new));
}

/// Why no sources were compared.
fn limits(old: Option<Opaque>, new: Option<Opaque>) -> Vec<String> {
    let versions = match old == new {
        true => vec![("each version", old)],
        false => vec![("the old version", old), ("the new version", new)],
    };
    let line = |&(which, why): &(&str, Option<Opaque>)| Some(format!("{which} {}", why?));
    let mut lines = Vec::from_iter(versions.iter().filter_map(line));
    if new.is_none() {
        lines.push("`prompthost inspect --text` prints all that the new version can say".into());
    }
    lines
}

fn identity(plugin: &Plugin) -> Identity {
    Identity {
        name: plugin.manifest().name.clone(),
        version: Some(plugin.manifest().version.clone()),
        sha256: plugin.digest().to_owned(),
    }
}
