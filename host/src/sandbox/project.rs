//! Finds the folder that a grant with `current = true` stands for.

use std::{
    env,
    path::{Path, PathBuf},
};

use prompthost_core::grants::DirGrant;

use crate::platform::files::real_path;

/// Claude Code sets it for its stdio servers.
const CLIENTS_FOLDER: &str = "CLAUDE_PROJECT_DIR";

/// Where the current project is to be found.
#[derive(Clone, Copy)]
pub enum Project {
    /// Nowhere, as for a server whose callers are on other machines.
    Absent,
    /// It is the repository around the working directory.
    AroundUs,
    /// It is the folder that the client names, or else as for [`Self::AroundUs`].
    OfClient,
}

impl Project {
    /// Where a granted folder lies, or why it lies nowhere.
    pub(super) fn locate(self, grant: &DirGrant) -> Result<PathBuf, &'static str> {
        if let Some(path) = &grant.path {
            return Ok(path.clone());
        }
        let named = match self {
            Self::Absent => {
                return Err(
                    "there is no current project over HTTP; use a server on stdio, or grant a `path`",
                );
            }
            Self::AroundUs => None,
            Self::OfClient => env::var_os(CLIENTS_FOLDER).map(PathBuf::from),
        };
        let named = named
            .filter(|it| it.is_absolute())
            .and_then(|it| real_path(&it).ok());
        let around = || Some(repository_around(&env::current_dir().ok()?)?.to_owned());
        let found = named.filter(|it| may_be_project(it)).or_else(around);
        found.filter(|it| may_be_project(it)).ok_or(
            "there is no current project; start the client in a git repository other than the home folder",
        )
    }
}

/// The top of the repository that holds `folder`, a path without links.
pub(super) fn repository_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|it| it.join(".git").exists())
}

/// The home folder is none, even if it is a repository, and nor is any folder above it.
fn may_be_project(folder: &Path) -> bool {
    let home = dirs::home_dir().and_then(|it| real_path(&it).ok());
    folder.is_dir() && folder.parent().is_some() && !home.is_some_and(|it| it.starts_with(folder))
}
