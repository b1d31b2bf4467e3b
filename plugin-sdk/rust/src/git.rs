//! Read-only git, for a folder that is [wanted](crate::Want::dir) and granted with `git = true`.
//! A plugin wants git by using this module.
//!
//! Paths start at the folder, and are never patterns. A revision must lead to a commit. Files that
//! the grant hides, or that lie outside the folder, are only counted, as `withheld`.
//!
//! ```
//! # use prompthost_sdk::prelude::*;
//! # prompthost_sdk::testing::git("project", Default::default());
//! let project = git::Folder("project");
//! let staged = project.diff(git::Comparison::Staged(None), 100_000).unwrap();
//! let patches: String = staged.files.into_iter().filter_map(|file| file.patch).collect();
//! ```

pub use crate::__private::wit::git::{
    Change, Commit, Comparison, Diff, DiffQuery, FileDiff, FileStatus, LogQuery, Status,
    StatusLayout, SummaryLayout,
};
use crate::{Result, error::from_failure, sys};

/// A granted folder, by its name.
///
/// ```
/// # use prompthost_sdk::prelude::*;
/// assert_eq!(git::Folder("project").branch().unwrap_err().kind(), ErrorKind::Denied);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Folder<'a>(pub &'a str);

impl Folder<'_> {
    /// The files that differ from the last commit.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// let is_clean = git::Folder("project").status().unwrap().files.is_empty();
    /// ```
    pub fn status(self) -> Result<Status> {
        sys::git::get_status(self.0, None).map_err(from_failure)
    }

    /// The same, with the text that git prints.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// let text = git::Folder("project").status_as(git::StatusLayout::Short).unwrap().text;
    /// ```
    pub fn status_as(self, layout: StatusLayout) -> Result<Status> {
        sys::git::get_status(self.0, Some(layout)).map_err(from_failure)
    }

    /// Every changed file, with as many whole patches as fit in `patch_bytes`.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// let since_main = git::Comparison::SinceBase(("main".into(), "HEAD".into()));
    /// let diff = git::Folder("project").diff(since_main, 100_000).unwrap();
    /// ```
    pub fn diff(self, comparison: Comparison, patch_bytes: u32) -> Result<Diff> {
        self.diff_of(&DiffQuery {
            comparison,
            paths: Vec::new(),
            summary: None,
            patch_bytes,
        })
    }

    /// A diff of some paths, or with a summary.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// let query = git::DiffQuery {
    ///     comparison: git::Comparison::Unstaged,
    ///     paths: vec!["src".into()],
    ///     summary: Some(git::SummaryLayout::Stat),
    ///     patch_bytes: 0,
    /// };
    /// let stat = git::Folder("project").diff_of(&query).unwrap().summary;
    /// ```
    pub fn diff_of(self, query: &DiffQuery) -> Result<Diff> {
        sys::git::get_diff(self.0, query).map_err(from_failure)
    }

    /// The latest commits, the newest first.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// assert!(git::Folder("project").log(10).unwrap().len() <= 10);
    /// ```
    pub fn log(self, count: u32) -> Result<Vec<Commit>> {
        self.log_of(&LogQuery::latest(count))
    }

    /// The commits of a range, or of some paths.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// let query = git::LogQuery { after: Some("main".into()), ..git::LogQuery::latest(50) };
    /// let commits = git::Folder("project").log_of(&query).unwrap();
    /// ```
    pub fn log_of(self, query: &LogQuery) -> Result<Vec<Commit>> {
        sys::git::get_log(self.0, query).map_err(from_failure)
    }

    /// One commit. [`Comparison::Commit`] gives its changes.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// assert_eq!(git::Folder("project").commit("v9").unwrap_err().kind(), ErrorKind::NotFound);
    /// ```
    pub fn commit(self, revision: &str) -> Result<Commit> {
        sys::git::get_commit(self.0, revision).map_err(from_failure)
    }

    /// The hash of a revision's commit, whole or shortened.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// let has_commits = git::Folder("project").resolve("HEAD", false).is_ok();
    /// ```
    pub fn resolve(self, revision: &str, short: bool) -> Result<String> {
        sys::git::resolve(self.0, revision, short).map_err(from_failure)
    }

    /// The branch that is checked out, unless the head is detached.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// assert_eq!(git::Folder("project").branch().unwrap(), None);
    /// ```
    pub fn branch(self) -> Result<Option<String>> {
        sys::git::current_branch(self.0).map_err(from_failure)
    }

    /// Local and remote branches, the one with the newest commit first.
    ///
    /// ```
    /// # use prompthost_sdk::prelude::*;
    /// # prompthost_sdk::testing::git("project", Default::default());
    /// let bases = git::Folder("project").branches().unwrap();
    /// ```
    pub fn branches(self) -> Result<Vec<String>> {
        sys::git::branches(self.0).map_err(from_failure)
    }
}

impl LogQuery {
    /// The latest `count` commits, merges too.
    ///
    /// ```
    /// assert_eq!(prompthost_sdk::git::LogQuery::latest(5).count, 5);
    /// ```
    pub fn latest(count: u32) -> Self {
        Self {
            revision: None,
            after: None,
            paths: Vec::new(),
            count,
            merges: true,
        }
    }
}

impl Diff {
    /// The patches as git prints them, then a line on each kind of thing that is missing.
    ///
    /// ```
    /// let diff = prompthost_sdk::git::Diff { files: vec![], summary: "".into(), withheld: 2 };
    /// assert!(diff.text().starts_with("[2 changed files are withheld"));
    /// ```
    pub fn text(&self) -> String {
        /// More names than this would tell a model nothing.
        const NAMED: usize = 50;
        let mut text = String::from_iter(self.files.iter().filter_map(|it| it.patch.as_deref()));
        let large = Vec::from_iter(self.files.iter().filter(|it| it.patch.is_none()));
        if !large.is_empty() {
            let names = large.iter().take(NAMED).map(|it| format!("{:?}", it.path));
            let mut names = Vec::from_iter(names).join(", ");
            if large.len() > NAMED {
                names += &format!(" and {} more", large.len() - NAMED);
            }
            text += &format!("[The diff is too large, so it leaves out {names}.]\n");
        }
        text + &withheld_note(self.withheld)
    }
}

/// A line that says how many changed files were withheld, or nothing if none were.
///
/// ```
/// assert_eq!(prompthost_sdk::git::withheld_note(0), "");
/// ```
pub fn withheld_note(files: u32) -> String {
    let subject = match files {
        0 => return String::new(),
        1 => "1 changed file is".into(),
        _ => format!("{files} changed files are"),
    };
    format!("[{subject} withheld, being hidden or outside the granted folder.]\n")
}
