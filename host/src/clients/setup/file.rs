//! One of a client's config files, while it is being changed.

use std::{fs, io, path::PathBuf};

use anyhow::{Context as _, Result};

use crate::files;

const BOM: &str = "\u{feff}";
/// Claude Code keeps its history in the same file, which has been seen to reach tens of MiB.
const MAX_SIZE: u64 = 256 << 20;

pub struct File {
    pub path: PathBuf,
    /// Empty if there is no file.
    old: String,
    new: String,
}

impl File {
    /// Works out the new text, and writes nothing. `change` sees neither a byte order mark nor the
    /// difference between a blank file and none.
    pub fn edit(path: PathBuf, change: impl FnOnce(&str) -> Result<String>) -> Result<Self> {
        let read = || -> Result<_> {
            let old = match fs::metadata(&path) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
                _ => String::from_utf8(files::read(&path, MAX_SIZE)?).context("it is not UTF-8")?,
            };
            let bom = if old.starts_with(BOM) { BOM } else { "" };
            let new = change(&old[bom.len()..])?;
            Ok((format!("{bom}{new}"), old))
        };
        let (new, old) = read().with_context(|| {
            format!(
                "{} is left as it is; correct it and try again",
                path.display()
            )
        })?;
        Ok(Self { path, old, new })
    }

    pub fn is_changed(&self) -> bool {
        self.old != self.new
    }

    /// A file with nothing left in it is removed, unless a link leads to it.
    pub fn write(&self) -> Result<()> {
        let path = &self.path;
        let is_empty = ["", "{}"].contains(&&*String::from_iter(self.new.split_whitespace()));
        if is_empty && !path.is_symlink() {
            let removed = fs::remove_file(path);
            return removed.with_context(|| format!("{} cannot be removed", path.display()));
        }
        if let Some(folder) = path.parent() {
            let made = fs::create_dir_all(folder);
            made.with_context(|| format!("{} cannot be made", folder.display()))?;
        }
        // Clients keep tokens in these files, so a new one is private.
        files::write_atomically(path, self.new.as_bytes(), 0o600)
    }
}
