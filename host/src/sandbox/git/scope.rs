//! Which of a repository's files an answer may hold, as paths for git's command line.

use std::{
    collections::{BTreeSet, HashSet},
    ffi::OsString,
};

use prompthost_core::model::text::quoted;
use prompthost_wit::types::{ErrorKind, Failure};

use super::command::{Repository, Result, failure};
use crate::platform::{dir, files::os_string};

/// The first run finds what to leave out. A third is needed only if files change meanwhile.
pub const TRIES: usize = 4;

const MAX_PATHS: usize = 1_000;

/// Its paths start at the top of the repository.
pub struct Scope<'a> {
    repository: &'a Repository,
    /// Empty for the whole repository.
    included: Vec<Vec<u8>>,
    excluded: BTreeSet<Vec<u8>>,
    withheld: HashSet<Vec<u8>>,
}

impl<'a> Scope<'a> {
    pub fn whole(repository: &'a Repository) -> Self {
        Self {
            repository,
            included: Vec::new(),
            excluded: BTreeSet::new(),
            withheld: HashSet::new(),
        }
    }

    /// For a plugin's `paths`. Absent if all of them are hidden, and so look like no file's.
    pub fn of(repository: &'a Repository, paths: &[String]) -> Result<Option<Self>> {
        let refuse = |message| Err(failure(ErrorKind::InvalidArgument, message));
        if paths.len() > MAX_PATHS {
            return refuse(format!("git takes at most {MAX_PATHS} paths at once"));
        }
        let mut scope = Self::whole(repository);
        for path in paths {
            let parts = Vec::from_iter(path.split('/').filter(|it| !matches!(*it, "" | ".")));
            let is_entry = |part: &&str| *part != ".." && dir::is_name(part);
            if path.starts_with('/') || !parts.iter().all(is_entry) {
                return refuse(format!("{} is not a path within the folder", quoted(path)));
            }
            let own = parts.join("/");
            if scope
                .hidden_part(own.as_bytes(), repository.folder.join(&own).is_dir())
                .is_none()
            {
                scope
                    .included
                    .push([&repository.prefix, own.as_bytes()].concat());
            }
        }
        Ok(Some(scope).filter(|it| paths.is_empty() || !it.included.is_empty()))
    }

    /// Leaves out all that lies outside the granted folder.
    pub fn keep_to_folder(&mut self) {
        if self.included.is_empty() && !self.repository.prefix.is_empty() {
            self.included.push(self.repository.prefix.clone());
        }
    }

    /// Leaves out all but these, which were admitted.
    pub fn keep_to(&mut self, paths: impl IntoIterator<Item = Vec<u8>>) {
        self.included = paths.into_iter().collect();
    }

    pub fn exclude(&mut self, path: &[u8]) {
        self.excluded.insert(path.into());
    }

    /// Whether a changed file may be shown under all its `paths`. If not, the next run lacks it.
    pub fn admit(&mut self, paths: &[Vec<u8>], is_dir: bool) -> bool {
        let (prefix, mut is_shown) = (&self.repository.prefix, true);
        for path in paths {
            match path
                .strip_prefix(&**prefix)
                .map(|own| self.hidden_part(own, is_dir))
            {
                Some(None) => continue,
                Some(Some(length)) => self.exclude(&path[..prefix.len() + length]),
                None => self.keep_to_folder(),
            }
            self.withheld.extend(is_shown.then(|| path.clone()));
            is_shown = false;
        }
        is_shown
    }

    pub fn withheld(&self) -> u32 {
        self.withheld.len() as u32
    }

    /// A path that was admitted, as the plugin knows it.
    pub fn own(&self, path: &[u8]) -> String {
        String::from_utf8_lossy(&path[self.repository.prefix.len()..]).into()
    }

    /// `words`, followed by the paths.
    pub fn after(&self, words: &[&str]) -> Vec<OsString> {
        let path = |magic: &str, path: &Vec<u8>| match path.is_empty() {
            true => ":/".into(),
            false => os_string([magic.as_bytes(), path].concat()),
        };
        let mut all = Vec::from_iter(words.iter().chain(&["--"]).map(OsString::from));
        // Exclusions alone would be taken from the working directory.
        all.extend((self.included.is_empty() && !self.excluded.is_empty()).then(|| ":/".into()));
        all.extend(self.included.iter().map(|it| path(":(top,literal)", it)));
        all.extend(
            self.excluded
                .iter()
                .map(|it| path(":(top,literal,exclude)", it)),
        );
        all
    }

    /// The length of the first folder or file on the way to `path` that the grant hides.
    fn hidden_part(&self, path: &[u8], is_dir: bool) -> Option<usize> {
        let (mut view, mut end) = (self.repository.view.clone(), 0);
        for part in path.split(|byte| *byte == b'/').filter(|it| !it.is_empty()) {
            end += part.len();
            let (name, is_last) = (String::from_utf8_lossy(part), end == path.len());
            if view.hides(&name, is_dir || !is_last) {
                return Some(end);
            }
            if !is_last {
                let Ok(inner) = view.enter(&name) else {
                    return Some(end);
                };
                (view, end) = (inner, end + 1);
            }
        }
        None
    }
}

pub fn keeps_changing() -> Failure {
    failure(ErrorKind::Unavailable, "the files keep changing; try again")
}
