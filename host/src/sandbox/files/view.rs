//! Which entries of an open folder a guest sees.

use std::{
    collections::HashMap,
    fs::File,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use prompthost_core::{git_ignores::GitIgnores, grants::DirGrant, model::text::escape_line};

use super::spelling::Spellings;
use crate::platform::dir;

/// A name at the top of every granted folder. It leads to that same folder without what git
/// ignores, by rules that may lie outside the grant.
pub const WITHOUT_IGNORED: &str = ".without-ignored";

/// Folders whose views one call keeps, since reading their rules is slow.
const REMEMBERED: usize = 1_024;

pub struct View {
    mount: Arc<Mount>,
    /// From the top of the grant: empty, or ending with `/`.
    path: String,
    /// The folder's real path and the rules there, if git's apply.
    git: Option<(PathBuf, GitIgnores)>,
}

/// One grant during one call.
struct Mount {
    grant: DirGrant,
    disk: PathBuf,
    /// By the folder's path within the grant.
    git_rules: Mutex<HashMap<String, (PathBuf, GitIgnores)>>,
    spellings: Mutex<Spellings>,
}

impl View {
    /// `disk` is where the granted folder lies.
    pub fn of(grant: &DirGrant, disk: &Path) -> io::Result<Arc<Self>> {
        let mount = Arc::new(Mount {
            grant: grant.clone(),
            disk: disk.into(),
            git_rules: Mutex::default(),
            spellings: Mutex::default(),
        });
        let whole = Arc::new(Self {
            mount,
            path: String::new(),
            git: None,
        });
        match grant.path {
            Some(_) => Ok(whole),
            None => whole.without_ignored(),
        }
    }

    pub fn is_top(&self) -> bool {
        self.path.is_empty()
    }

    /// Plugins may apply a `.gitignore` themselves, so that one is no hidden dotfile.
    pub fn hides(&self, name: &str, is_dir: bool) -> bool {
        let grant = &self.mount.grant;
        !dir::is_name(name)
            || !grant.dotfiles && name.starts_with('.') && name != ".gitignore"
            // It holds a copy of all that is hidden.
            || grant.path.is_none() && name.eq_ignore_ascii_case(".git")
            || !grant.exclude.is_empty()
                && grant.exclude.matches(&[&self.path, name].concat(), is_dir)
            || (self.git.as_ref())
                .is_some_and(|(disk, rules)| rules.ignores(&disk.join(name), is_dir))
    }

    /// Whether `name`, which this view's open `folder` has found, is the entry's own.
    pub fn is_exact(&self, folder: &File, name: &str) -> io::Result<bool> {
        let mut spellings = self.mount.spellings.lock();
        spellings.is_exact(folder, &self.path, name)
    }

    pub fn enter(&self, name: &str) -> io::Result<Arc<Self>> {
        let path = [&self.path, name, "/"].concat();
        match &self.git {
            None => Ok(Arc::new(Self {
                mount: self.mount.clone(),
                path,
                git: None,
            })),
            Some((disk, rules)) => self.with_git(path, || {
                let disk = disk.join(name);
                rules.enter(&disk).map(|rules| (disk, rules))
            }),
        }
    }

    pub fn without_ignored(&self) -> io::Result<Arc<Self>> {
        self.with_git(String::new(), || {
            let disk = self.mount.disk.canonicalize()?;
            GitIgnores::of(&disk).map(|rules| (disk, rules))
        })
    }

    /// A folder whose rules cannot be read stays closed.
    fn with_git(
        &self,
        path: String,
        read: impl FnOnce() -> Result<(PathBuf, GitIgnores), ignore::Error>,
    ) -> io::Result<Arc<Self>> {
        let mut known = self.mount.git_rules.lock();
        let git = known
            .get(&path)
            .cloned()
            .map_or_else(read, Ok)
            .map_err(|error| {
                tracing::warn!(
                    "cannot tell what git ignores: {}",
                    escape_line(&error.to_string())
                );
                io::Error::from(io::ErrorKind::PermissionDenied)
            })?;
        if known.len() < REMEMBERED {
            known.entry(path.clone()).or_insert_with(|| git.clone());
        }
        Ok(Arc::new(Self {
            mount: self.mount.clone(),
            path,
            git: Some(git),
        }))
    }
}

/// One call's view of its folders.
#[derive(Default)]
pub struct Session {
    /// For each open folder. One that is wanted and cannot be had has its name instead.
    pub(super) views: HashMap<u32, Result<Arc<View>, String>>,
    /// Why it was refused such a folder.
    pub refusal: Option<String>,
}
