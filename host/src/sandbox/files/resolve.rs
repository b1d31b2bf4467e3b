//! Follows a guest's path one step at a time, never leaving the folder or entering a hidden entry.

use std::{fs::File, sync::Arc};

use prompthost_pack::Kind;
use wasmtime_wasi::p2::{FsResult, bindings::filesystem::types::ErrorCode};

use super::view::{View, WITHOUT_IGNORED};
use crate::platform::dir;

// Linux's own limits.
const MAX_SYMLINKS: usize = 40;
const MAX_PATH: usize = 4_096;
/// Each level holds a descriptor while a path is resolved.
const MAX_DEPTH: usize = 128;

/// An entry that a guest may see. Unless symlinks were to be left alone, it is not one.
pub struct Entry {
    pub parent: Arc<File>,
    /// The parent's.
    pub view: Arc<View>,
    pub name: String,
    pub kind: Kind,
}

/// Every step is opened relative to the last and symlinks are read, never followed by the kernel,
/// so nothing that changes on disk meanwhile can lead outside `base`.
pub fn resolve(base: Arc<File>, mut view: Arc<View>, path: &str, follow: bool) -> FsResult<Entry> {
    let mut parents = Vec::new();
    let mut folder = base;
    let mut steps = Vec::new();
    push_steps(&mut steps, path)?;
    let mut symlinks = 0;
    while let Some(name) = steps.pop() {
        match name.as_str() {
            "" | "." => continue,
            ".." => {
                (folder, view) = parents.pop().ok_or(ErrorCode::NotPermitted)?;
                continue;
            }
            WITHOUT_IGNORED if view.is_top() => {
                view = view.without_ignored().or(Err(ErrorCode::Access))?;
                continue;
            }
            _ => {}
        }
        let kind = dir::kind(&folder, &name)?;
        if view.hides(&name, kind == Kind::Folder) || !view.is_exact(&folder, &name)? {
            return Err(ErrorCode::NoEntry.into());
        }
        if kind == Kind::Link && (follow || !steps.is_empty()) {
            symlinks += 1;
            if symlinks > MAX_SYMLINKS {
                return Err(ErrorCode::Loop.into());
            }
            push_steps(&mut steps, &dir::read_link(&folder, &name)?)?;
        } else if steps.is_empty() {
            return Ok(Entry {
                parent: folder,
                view,
                name,
                kind,
            });
        } else if kind != Kind::Folder {
            return Err(ErrorCode::NotDirectory.into());
        } else if parents.len() == MAX_DEPTH {
            return Err(ErrorCode::NameTooLong.into());
        } else {
            let child = dir::open_folder(&folder, &name)?;
            let inner = view.enter(&name).or(Err(ErrorCode::Access))?;
            parents.push((std::mem::replace(&mut folder, Arc::new(child)), view));
            view = inner;
        }
    }
    Ok(Entry {
        parent: folder,
        view,
        name: ".".into(),
        kind: Kind::Folder,
    })
}

fn push_steps(steps: &mut Vec<String>, path: &str) -> Result<(), ErrorCode> {
    match path {
        "" => Err(ErrorCode::NoEntry),
        _ if path.starts_with('/') => Err(ErrorCode::NotPermitted),
        _ if path.len() > MAX_PATH => Err(ErrorCode::NameTooLong),
        _ => {
            steps.extend(path.rsplit('/').map(str::to_owned));
            Ok(())
        }
    }
}
