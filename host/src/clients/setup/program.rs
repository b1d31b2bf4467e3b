//! The path by which clients start this program.
//!
//! A package runner, such as `uvx` or `npx`, keeps the program in a cache that may be cleared at any
//! time. Clients are then given a copy in the user's data folder. Naming the runner instead would
//! make every start slower, and dependent on the client's `PATH` and on the network.

use std::{
    env::consts::EXE_SUFFIX,
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};

use super::description::folder_in;
use crate::{files, platform::folders};

/// Starts the name of the folder in which a copy is replaced.
const SCRATCH: &str = ".replacing-";

pub struct Program {
    pub running: PathBuf,
    /// Where its copy belongs, if it runs from a cache.
    pub copy: Option<PathBuf>,
}

/// How the copy compares with the program that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyState {
    Missing,
    Same,
    Different,
}

impl Program {
    pub fn find() -> Result<Self> {
        let running = std::env::current_exe().context("cannot find this program's path")?;
        // macOS gives the path as it was typed, which may be a link into a cache or out of one.
        let real = running.canonicalize().unwrap_or_else(|_| running.clone());
        let copy = (is_in_package(&real) && is_in_cache(&real))
            .then(|| copy_path().context("this user has no data folder; set HOME"));
        Ok(Self {
            copy: copy.transpose()?,
            running,
        })
    }

    /// What a client's config should name.
    pub fn lasting_path(&self) -> &Path {
        self.copy.as_ref().unwrap_or(&self.running)
    }

    pub fn compare_with(&self, copy: &Path) -> Result<CopyState> {
        if !copy.exists() {
            return Ok(CopyState::Missing);
        }
        let is_same = files::read(copy, u64::MAX)? == files::read(&self.running, u64::MAX)?;
        Ok(match is_same {
            true => CopyState::Same,
            false => CopyState::Different,
        })
    }

    /// Works while clients run an earlier copy, which they go on doing until they restart.
    pub fn copy_to(&self, copy: &Path) -> Result<()> {
        let replace = || -> Result<()> {
            let folder = copy.parent().context("it has no folder")?;
            fs::create_dir_all(folder)?;
            let scratch = tempfile::TempDir::with_prefix_in(SCRATCH, folder)?;
            let (new, old) = (scratch.path().join("new"), scratch.path().join("old"));
            files::write_atomically(&new, fs::File::open(&self.running)?, 0o755)?;
            if fs::rename(&new, copy).is_err() {
                // Windows lets a running program be moved, but neither replaced nor removed.
                fs::rename(copy, &old)?;
                fs::rename(&new, copy).inspect_err(|_| drop(fs::rename(&old, copy)))?;
            }
            remove_scratch(folder);
            Ok(())
        };
        replace().with_context(|| {
            format!(
                "this program runs from a package runner's cache, and cannot be copied to {}",
                copy.display()
            )
        })
    }
}

/// Returns where the copy was, if there was one.
pub fn remove_copy() -> Result<Option<PathBuf>> {
    let Some(copy) = copy_path().filter(|it| it.exists()) else {
        return Ok(None);
    };
    fs::remove_file(&copy).with_context(|| {
        format!(
            "{} cannot be removed; close the clients that run it, and delete it",
            copy.display()
        )
    })?;
    if let Some(folder) = copy.parent() {
        remove_scratch(folder);
        let _ = fs::remove_dir(folder);
    }
    Ok(Some(copy))
}

fn copy_path() -> Option<PathBuf> {
    let folder = folders::data()?.join("bin");
    Some(folder.join(format!("prompthost{EXE_SUFFIX}")))
}

/// Whatever is still running stays until the next time.
fn remove_scratch(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten();
    for entry in entries.filter_map(io::Result::ok) {
        if entry.file_name().to_string_lossy().starts_with(SCRATCH) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Whether it came with an npm package, or lies in a Python environment.
fn is_in_package(program: &Path) -> bool {
    let environment = program.ancestors().nth(2);
    program.iter().any(|name| name == "node_modules")
        || environment.is_some_and(|it| it.join("pyvenv.cfg").exists())
}

/// Each runner's cache can be moved, so the names of its inner folders count as well as its place.
fn is_in_cache(program: &Path) -> bool {
    let places = [Some(std::env::temp_dir()), folder_in("XDG_CACHE_HOME")];
    let mut places = places.iter().flatten().flat_map(|it| it.canonicalize());
    places.any(|place| program.starts_with(place))
        || program.iter().any(|name| {
            let name = name.to_string_lossy().to_lowercase();
            match name.as_str() {
                "cache" | ".cache" | "caches" | "_npx" => true,
                // pnpm removes a version's folder once it is unused, even from a global installation.
                "dlx" | ".pnpm" | "links" => true,
                // uv's and Bun's.
                _ => name.starts_with("archive-v") || name.starts_with("bunx-"),
            }
        })
}
