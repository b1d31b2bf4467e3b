//! Follows a guest's path one step at a time, never leaving the folder or entering a hidden entry.

use std::{fs::File, io, sync::Arc};

use rustix::{
    fs::{AtFlags, FileType, Mode, OFlags, openat, readlinkat, statat},
    io::Errno,
};

use super::view::{View, WITHOUT_IGNORED};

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
    pub kind: FileType,
}

/// Every step is opened relative to the last and symlinks are read, never followed by the kernel,
/// so nothing that changes on disk meanwhile can lead outside `base`.
pub fn resolve(
    base: Arc<File>,
    mut view: Arc<View>,
    path: &str,
    follow: bool,
) -> io::Result<Entry> {
    let mut parents = Vec::new();
    let mut dir = base;
    let mut steps = Vec::new();
    push_steps(&mut steps, path)?;
    let mut symlinks = 0;
    while let Some(name) = steps.pop() {
        match name.as_str() {
            "" | "." => continue,
            ".." => {
                (dir, view) = parents.pop().ok_or(Errno::PERM)?;
                continue;
            }
            WITHOUT_IGNORED if view.is_top() => {
                view = view.without_ignored()?;
                continue;
            }
            _ => {}
        }
        let kind =
            FileType::from_raw_mode(statat(&*dir, &name, AtFlags::SYMLINK_NOFOLLOW)?.st_mode);
        if view.hides(&name, kind == FileType::Directory) {
            return Err(Errno::NOENT.into());
        }
        if kind == FileType::Symlink && (follow || !steps.is_empty()) {
            symlinks += 1;
            if symlinks > MAX_SYMLINKS {
                return Err(Errno::LOOP.into());
            }
            let target = readlinkat(&*dir, &name, Vec::new())?;
            push_steps(&mut steps, target.to_str().map_err(|_| Errno::ILSEQ)?)?;
        } else if steps.is_empty() {
            return Ok(Entry {
                parent: dir,
                view,
                name,
                kind,
            });
        } else if parents.len() == MAX_DEPTH {
            return Err(Errno::NAMETOOLONG.into());
        } else {
            let child = open(&dir, &name, OFlags::DIRECTORY)?;
            let inner = view.enter(&name)?;
            parents.push((std::mem::replace(&mut dir, Arc::new(child)), view));
            view = inner;
        }
    }
    Ok(Entry {
        parent: dir,
        view,
        name: ".".into(),
        kind: FileType::Directory,
    })
}

fn push_steps(steps: &mut Vec<String>, path: &str) -> Result<(), Errno> {
    match path {
        "" => Err(Errno::NOENT),
        _ if path.starts_with('/') => Err(Errno::PERM),
        _ if path.len() > MAX_PATH => Err(Errno::NAMETOOLONG),
        _ => {
            steps.extend(path.rsplit('/').map(str::to_owned));
            Ok(())
        }
    }
}

/// Opens one entry to read. It cannot block, even if a FIFO has just taken the entry's place.
pub fn open(dir: &File, name: &str, flags: OFlags) -> io::Result<File> {
    let safe =
        OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY;
    Ok(openat(dir, name, safe | flags, Mode::empty())?.into())
}
