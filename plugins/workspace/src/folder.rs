//! The workspace without version control's own files and whatever git ignores. Everything else
//! goes through here. The host hides other dotfiles, unless the grant allows them.

use prompthost_sdk::{
    fs::{Dir, Entry, Kind},
    prelude::*,
};

/// Each level of a walk holds a folder open.
const MOST_LEVELS: usize = 64;
/// As on Linux.
const MOST_LINKS: usize = 40;
/// A repository's store holds credentials and every file that was ever committed. The host shows
/// `.gitignore` under any grant, so that one does not tell whether dotfiles are allowed.
const NEVER_SHOWN: [&str; 5] = [".git", ".gitignore", ".hg", ".jj", ".svn"];

pub struct Folder {
    /// Empty for the root; otherwise it ends with a slash.
    pub path: String,
    /// In no set order.
    pub entries: Vec<Entry>,
    dir: Dir,
}

pub enum Found {
    /// A file's path, with links resolved.
    File(String),
    Folder(Folder),
}

/// Where the sandbox has a path of the workspace. The host applies git's rules, since some of
/// them lie outside the folder.
pub fn mounted(path: &str) -> String {
    format!("/workspace/.without-ignored/{path}")
}

impl Folder {
    pub fn root() -> Result<Self> {
        Self::list(Dir::open(mounted(""))?, String::new())
    }

    fn child(&self, name: &str) -> Result<Self> {
        let path = [&self.path, name, "/"].concat();
        if path.matches('/').count() > MOST_LEVELS {
            return Err(Error::invalid_argument(format!(
                "{path} is more than {MOST_LEVELS} folders deep"
            )));
        }
        Self::list(self.dir.child(name)?, path)
    }

    fn list(dir: Dir, path: String) -> Result<Self> {
        let mut entries = dir.entries()?;
        entries.retain(|entry| {
            !NEVER_SHOWN
                .iter()
                .any(|name| entry.name.eq_ignore_ascii_case(name))
        });
        Ok(Self { path, entries, dir })
    }

    pub fn path_of(&self, entry: &Entry) -> String {
        [self.path.as_str(), &entry.name].concat()
    }

    /// Whether a listing shows an entry. Links are left out, as they may lead to what is hidden.
    pub fn shows(entry: &Entry) -> bool {
        matches!(entry.kind, Kind::File | Kind::Dir)
    }

    /// The folder that an entry is, if a walk should go into it.
    pub fn enter(&self, entry: &Entry) -> Option<Self> {
        if entry.kind != Kind::Dir {
            return None;
        }
        self.child(&entry.name)
            .inspect_err(|error| log::debug(format!("skipped a folder: {error}")))
            .ok()
    }

    pub fn sorted(&self) -> Vec<&Entry> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_unstable_by_key(|entry| &entry.name);
        entries
    }

    /// The paths of the `wanted` files at any depth, in order.
    pub fn files(&self, wanted: impl Fn(&str) -> bool) -> Vec<String> {
        self.files_after("", usize::MAX, wanted)
    }

    /// Like [`Folder::files`], but at most `most`, and only those that follow the path `after`.
    pub fn files_after(
        &self,
        after: &str,
        most: usize,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<String> {
        let mut found = Vec::new();
        self.collect(after, most, &wanted, &mut found);
        found
    }

    fn collect(
        &self,
        after: &str,
        most: usize,
        wanted: &dyn Fn(&str) -> bool,
        found: &mut Vec<String>,
    ) {
        let (start, below) = after.split_once('/').unwrap_or((after, ""));
        for entry in self
            .sorted()
            .into_iter()
            .skip_while(|entry| entry.name.as_str() < start)
        {
            if found.len() == most {
                return;
            }
            let is_start = entry.name == start;
            if let Some(child) = self.enter(entry) {
                child.collect(if is_start { below } else { "" }, most, wanted, found);
            } else if entry.kind == Kind::File && !is_start {
                found.extend(Some(self.path_of(entry)).filter(|path| wanted(path)));
            }
        }
    }
}

/// Follows a path step by step, links included, so that no spelling of it reaches what is hidden.
/// A name must match its folder's listing exactly, even where the file system ignores case.
pub fn find(path: &str) -> Result<Found> {
    let absent = || {
        Error::not_found(format!(
            "{path} is not in the workspace; git-ignored files, .git and .gitignore are left out, as are \
             other dotfiles unless the grant sets `dotfiles`"
        ))
    };
    let outside = || {
        Error::denied(format!(
            "{path} leads outside the workspace; give a path relative to it"
        ))
    };
    let steps_of = |path: &str| match path.starts_with('/') {
        true => Err(outside()),
        false => Ok(path
            .rsplit('/')
            .filter(|step| !matches!(*step, "" | "."))
            .map(String::from)
            .collect::<Vec<_>>()),
    };
    let (mut folder, mut parents) = (Folder::root()?, Vec::new());
    let (mut steps, mut links) = (steps_of(path)?, 0);
    while let Some(step) = steps.pop() {
        if step == ".." {
            folder = parents.pop().ok_or_else(outside)?;
            continue;
        }
        let entry = folder.entries.iter().find(|entry| entry.name == step);
        let entry = entry.ok_or_else(absent)?;
        match entry.kind {
            Kind::File if steps.is_empty() => return Ok(Found::File(folder.path_of(entry))),
            Kind::Dir => {
                let child = folder.child(&step)?;
                parents.push(std::mem::replace(&mut folder, child));
            }
            Kind::Symlink if links < MOST_LINKS => {
                links += 1;
                steps.append(&mut steps_of(&fs::read_link(mounted(
                    &folder.path_of(entry),
                ))?)?);
            }
            _ => return Err(absent()),
        }
    }
    Ok(Found::Folder(folder))
}

pub fn find_file(path: &str) -> Result<String> {
    match find(path)? {
        Found::File(file) => Ok(file),
        Found::Folder(_) => Err(Error::invalid_argument(format!(
            "{path} is a folder; name a file in it"
        ))),
    }
}
