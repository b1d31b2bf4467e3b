//! Libraries on this machine: a folder of prompts, or a single file.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use prompthost_core::model::sha256;
use prompthost_pack::{self as pack, Audience, Disk, Layout, Selection, Tree};

use super::{
    package::{Original, Package},
    store::Store,
};

/// The files as they are now, with the pin that they would have.
pub fn read(path: &Path, selection: &Selection, audience: Audience) -> Result<Package> {
    // The pin is the same under every layout.
    let mut tree = Tree::walk(&Disk, path, &selection.exclude, Layout::Auto)?;
    let snapshot = tree.snapshot()?;
    pinned(tree, snapshot, selection, audience).with_context(|| unusable(path))
}

fn pinned(
    tree: Tree,
    files: Vec<u8>,
    selection: &Selection,
    audience: Audience,
) -> Result<Package> {
    let package = Package::of_library(pack::from_tree(tree, selection, audience)?)?;
    Ok(Package {
        pin: sha256(&files),
        original: Original::Files(files),
        ..package
    })
}

fn unusable(path: &Path) -> String {
    format!("{} cannot be served", path.display())
}

/// The pinned version, from the store if the folder no longer has it.
pub fn open(
    path: &Path,
    pin: Option<&str>,
    selection: &Selection,
    audience: Audience,
) -> Result<Package> {
    let Some(pin) = pin else {
        let packed = pack::from_disk(path, selection, audience)?;
        return Package::of_library(packed).with_context(|| unusable(path));
    };
    let (present, store) = (read(path, selection, audience), Store::open());
    if let Ok(package) = &present
        && package.pin == pin
    {
        // On a machine that got the config from elsewhere, the folder may yet change.
        if !store.has_files(pin)
            && let Err(error) = store.put(package)
        {
            tracing::debug!("{} is not stored: {error:#}", path.display());
        }
        return present;
    }
    let present_digest = present.as_ref().ok().map(|it| it.wasm.digest());
    let stored = if store.has_files(pin) {
        let files = store.files(pin)?;
        pinned(Tree::from_snapshot(&files)?, files, selection, audience)?
    } else if present_digest != Some(pin) && store.path(pin).is_ok_and(|it| it.exists()) {
        // The pin is the digest of a packed component, which cannot be narrowed.
        ensure!(
            !selection.has_rules(),
            "`include`, `exclude` and `rename` need a pin of its files; run `prompthost update`"
        );
        store.get(pin)?
    } else {
        return present;
    };
    if present_digest != Some(stored.wasm.digest()) {
        tracing::warn!(
            "{} no longer gives its pinned version, which is served from the store; \
             review the change with `prompthost update`",
            path.display()
        );
    }
    Ok(stored)
}
