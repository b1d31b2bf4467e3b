//! What `sync` has written into one of a client's folders. It lies in that folder, so that it goes
//! wherever the files go, and can name nothing outside it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context as _, Result, ensure};
use prompthost_core::model::sha256;
use serde::{Deserialize, Serialize};

use super::skill_files::is_safe;
use crate::files;

pub const NAME: &str = ".prompthost-sync.json";
const VERSION: u32 = 1;
/// Room for several hundred thousand files.
const MAX_SIZE: u64 = 64 << 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// Those that it was written for.
    pub clients: BTreeSet<String>,
    /// How many folders had to be made for it: itself, and those above it.
    pub made_folders: usize,
    /// By the name of a command's file or of a skill's folder.
    pub entries: BTreeMap<String, Entry>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub plugin: String,
    /// The digests that each may have, by its path in the folder. It has two while it is replaced.
    pub files: BTreeMap<String, BTreeSet<String>>,
}

impl Record {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(NAME);
        let Ok(found) = path.symlink_metadata() else {
            return Ok(None);
        };
        let read = || {
            ensure!(found.is_file(), "it is not a regular file");
            let bytes = files::read(&path, MAX_SIZE)?;
            let text = String::from_utf8(bytes)?;
            let record: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
            ensure!(
                record.version == VERSION,
                "a newer prompthost has written it"
            );
            for (name, entry) in &record.entries {
                let is_own = |path: &String| is_safe(path) && path.split('/').next() == Some(name);
                ensure!(
                    entry.files.keys().all(is_own),
                    "it names a file outside its folder"
                );
            }
            Ok(Some(record))
        };
        read().with_context(|| {
            let path = path.display();
            format!("{path} cannot be used; restore it, or delete it with the files that it lists")
        })
    }

    pub fn text(&self) -> Result<String> {
        let current = Self {
            version: VERSION,
            ..self.clone()
        };
        Ok(serde_json::to_string_pretty(&current)? + "\n")
    }
}

/// The same whichever line ends git has checked the file out with.
pub fn digest(bytes: &[u8]) -> String {
    let mut digest = match str::from_utf8(bytes) {
        Ok(text) if text.contains("\r\n") => sha256(text.replace("\r\n", "\n")),
        _ => sha256(bytes),
    };
    digest.truncate(32);
    digest
}
