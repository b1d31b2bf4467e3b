//! The files of a new project.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;

use super::language::Language;

/// A folder for each language. `plugins/starters/build` makes it.
const STARTERS: &[u8] = include_bytes!("../../../builtin/starters.tar.gz");

/// Where a project keeps its copy of the SDK.
pub const SDK: &str = ".prompthost";

/// A language's files, by their paths in the project. `{{NAME}}` stands for the plugin's name.
pub fn files(language: Language) -> Result<Vec<(PathBuf, String)>> {
    let (folder, mut files) = (format!("{language:?}").to_lowercase(), Vec::new());
    for entry in tar::Archive::new(GzDecoder::new(STARTERS)).entries()? {
        let entry = entry?;
        let path = entry.path()?.strip_prefix(&folder).map(Path::to_owned);
        if let (Ok(path), true) = (path, entry.header().entry_type().is_file()) {
            files.push((path, io::read_to_string(entry)?));
        }
    }
    Ok(files)
}

/// Writes a project for the plugin `name` into `dir`, which must be missing or empty.
pub fn create(dir: &Path, name: &str, language: Language) -> Result<()> {
    let shown = dir.display();
    // A fresh clone of an empty repository counts as empty.
    let is_empty = |entries: fs::ReadDir| entries.flatten().all(|each| each.file_name() == ".git");
    ensure!(
        dir.symlink_metadata().is_err() || fs::read_dir(dir).is_ok_and(is_empty),
        "{shown} already exists and is not an empty folder; choose another name"
    );
    for (relative, contents) in files(language)? {
        let path = dir.join(relative);
        write_new(&path, &contents.replace("{{NAME}}", name))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

/// Replaces a project's copy of its SDK with this release's.
pub fn update_sdk(project: &Path, language: Language) -> Result<()> {
    let files = files(language)?;
    let own = files
        .iter()
        .filter_map(|(path, text)| Some((path.strip_prefix(SDK).ok()?, text)));
    let own = Vec::from_iter(own);
    ensure!(!own.is_empty(), "a project in {language:?} has no SDK");
    let (folder, shown) = (project.join(SDK), project.display());
    let replace = || {
        // Renamed, so that a failure leaves the old copy whole.
        let scratch = tempfile::Builder::new().prefix(SDK).tempdir_in(project)?;
        let new = scratch.path().join("new");
        own.iter()
            .try_for_each(|(path, text)| write_new(&new.join(path), text))?;
        if folder.symlink_metadata().is_ok() {
            fs::rename(&folder, scratch.path().join("old"))?;
        }
        fs::rename(new, &folder)
    };
    replace().with_context(|| format!("cannot write {shown}/{SDK}"))
}

fn write_new(path: &Path, contents: &str) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::File::create_new(path)?.write_all(contents.as_bytes())
}
