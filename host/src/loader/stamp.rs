//! Tells from metadata alone that a plugin's files have not changed.

use std::{
    cell::RefCell,
    ffi::OsString,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::{Path, PathBuf},
    time::{SystemTime, UNIX_EPOCH},
};

use prompthost_pack::{Content, Disk, Kind, Layout, Tree, Volume};

use crate::{
    config::{PluginConfig, Source},
    platform, source,
};

/// The coarsest step of a file system's clock, in seconds. A file written twice within it can keep its times.
const CLOCK_STEP: u64 = 2;

#[derive(Debug, Clone, Copy, Default)]
pub struct Stamp {
    hash: u64,
    /// Whether any later write is sure to change `hash`.
    settled: bool,
}

impl Stamp {
    pub fn of(config: &PluginConfig) -> Self {
        Self::visiting(config, |_| {})
    }

    /// Shows `visit` each path before anything at or below it is looked at.
    pub fn visiting(config: &PluginConfig, mut visit: impl FnMut(Visit<'_>)) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let now = now.unwrap_or_default().as_secs();
        let mut stamp = Self {
            hash: 0,
            settled: true,
        };
        let Source::Path(path) = &config.source else {
            return stamp;
        };
        let mut files = vec![path.clone()];
        if config.trusted_keys.is_some() {
            files.push(source::signature_path(path));
        }
        for file in &files {
            visit(Visit::Path(file));
            stamp.add(file, now);
        }
        if config.source.is_library() {
            let observed = Observed(RefCell::new(|visited: Visit<'_>, shown: bool| {
                let (Visit::Path(path) | Visit::Folder(path)) = visited;
                if shown {
                    visit(visited);
                }
                stamp.add(path, now);
            }));
            let layout = config
                .pin
                .as_ref()
                .map_or(config.selection.layout, |_| Layout::Auto);
            // Loading the plugin reports whatever stops the walk.
            let _ = Tree::walk(&observed, path, &config.selection.exclude, layout);
        }
        stamp
    }

    fn add(&mut self, path: &Path, now: u64) {
        let (facts, changed) = platform::files::version(path).ok().unzip();
        let mut hasher = DefaultHasher::new();
        (path, facts).hash(&mut hasher);
        // A sum, because a folder lists its entries in no fixed order.
        self.hash = self.hash.wrapping_add(hasher.finish());
        self.settled &= changed.is_none_or(|it| it.abs_diff(now) > CLOCK_STEP);
    }

    /// Whether the files cannot have changed between this stamp and a `later` one.
    pub fn vouches_for(&self, later: &Self) -> bool {
        self.settled && self.hash == later.hash
    }
}

/// Something that a plugin's bytes depend on.
#[derive(Clone, Copy)]
pub enum Visit<'a> {
    /// Whatever this path leads to.
    Path(&'a Path),
    /// Every entry of this folder.
    Folder(&'a Path),
}

/// The disk, telling what a library's walk looks at, and whether that needs a watch of its own.
struct Observed<F>(RefCell<F>);

impl<F: FnMut(Visit<'_>, bool)> Volume for Observed<F> {
    fn entries(&self, folder: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        self.0.borrow_mut()(Visit::Folder(folder), true);
        let entries = Disk.entries(folder)?;
        if entries.iter().any(|(name, _)| name == ".gitignore") {
            self.content(&folder.join(".gitignore"));
        }
        Ok(entries)
    }

    fn resolve(&self, path: &Path) -> io::Result<(PathBuf, Kind)> {
        self.0.borrow_mut()(Visit::Path(path), true);
        Disk.resolve(path)
    }

    fn content(&self, file: &Path) -> Content {
        self.0.borrow_mut()(Visit::Path(file), false);
        Disk.content(file)
    }
}
