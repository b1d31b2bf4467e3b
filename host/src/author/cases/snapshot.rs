//! Answers kept as files in `snapshots/`, beside the cases file.

use std::{fs, path::Path};

use anyhow::{Context, Result, bail, ensure};

use super::folder::{FILE_SIZE, Folder, read_text};
use crate::{
    author::{invisible::reveal, transcript::unified_diff},
    files::write_atomically,
};

const FOLDER: &str = "snapshots";

/// What to do with a snapshot that differs from the answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Snapshots {
    Compare,
    Update,
}

impl Snapshots {
    /// Fails with the difference. Returns a note if it wrote the file.
    pub fn apply(self, folder: &Folder, name: &str, transcript: &str) -> Result<Option<String>> {
        let (file, answer) = (format!("{FOLDER}/{name}.snap"), reveal(transcript));
        let stored = match folder.0.join(&file).symlink_metadata() {
            Ok(_) => Some(read_text(&folder.resolve(Path::new(&file))?)?),
            Err(_) => None,
        };
        match (self, stored) {
            (_, Some(stored)) if stored == answer => Ok(None),
            (Self::Compare, Some(stored)) => bail!(
                "it differs from {file}:\n{}",
                unified_diff(&stored, &answer)
            ),
            (Self::Compare, None) => bail!("{file} does not exist; --update writes it"),
            (Self::Update, _) => {
                write(folder, name, &answer)?;
                Ok(Some(format!("wrote {file}")))
            }
        }
    }
}

fn write(folder: &Folder, name: &str, text: &str) -> Result<()> {
    ensure!(
        text.len() as u64 <= FILE_SIZE,
        "the answer is too large for a snapshot"
    );
    fs::create_dir_all(folder.0.join(FOLDER)).context("the snapshots folder cannot be made")?;
    let snapshots = folder.resolve(Path::new(FOLDER))?;
    let file = snapshots.join(format!("{name}.snap"));
    write_atomically(&file, text.as_bytes(), 0o666)
}
