//! Notices edits to a project.
//!
//! It polls: a recursive watch would cover `target` and `node_modules` too, which can use up the
//! system's watches.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

use ignore::{DirEntry, WalkBuilder};

const PAUSE: Duration = Duration::from_millis(200);
/// A large project is polled less often, so that polling takes at most a tenth of a core.
const REST_PER_SCAN: u32 = 9;

/// A project's source files as they were at one moment.
pub struct Sources {
    project: PathBuf,
    seen: Vec<(PathBuf, u64, SystemTime)>,
}

impl Sources {
    /// Taken before a build, so that an edit during it counts.
    pub fn now(project: &Path) -> Self {
        let mut sources = Self {
            project: project.into(),
            seen: Vec::new(),
        };
        sources.rescan();
        sources
    }

    /// Blocks until files have changed and then stood still, as after an editor's "save all".
    pub fn wait_for_edit(mut self) -> Self {
        let mut edited = false;
        loop {
            let start = Instant::now();
            let changed = self.rescan();
            if edited && !changed {
                return self;
            }
            edited |= changed;
            std::thread::sleep(PAUSE.max(start.elapsed() * REST_PER_SCAN));
        }
    }

    /// Whether anything differs from the last scan.
    fn rescan(&mut self) -> bool {
        let walk = WalkBuilder::new(&self.project)
            .standard_filters(false)
            .follow_links(true)
            .sort_by_file_name(Ord::cmp)
            .filter_entry(is_source)
            .build();
        let files = walk.flatten().filter_map(|entry| {
            let file = entry.metadata().ok().filter(|each| each.is_file())?;
            Some((entry.into_path(), file.len(), file.modified().ok()?))
        });
        std::mem::replace(&mut self.seen, files.collect()) != self.seen
    }
}

/// Leaves out what editors and the build tools write.
fn is_source(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_hidden = name.starts_with('.') && name != ".cargo";
    let is_written =
        matches!(&*name, "node_modules" | "__pycache__" | "Cargo.lock") || name.ends_with(".wasm");
    let holds = |mark| entry.path().join(mark).exists();
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    let is_cache = is_folder && (holds("CACHEDIR.TAG") || holds("pyvenv.cfg"));
    !(is_hidden || is_written || is_cache)
}
