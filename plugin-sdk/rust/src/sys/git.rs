//! What a native build has in place of the host's git.

use super::WORLD;
use crate::__private::wit::{
    git::*,
    types::{ErrorKind, Failure},
};

type Answer<T> = Result<T, Failure>;

/// The answers that git is to give. Ranges, paths and layouts make no difference to them.
///
/// ```
/// let repository = prompthost_sdk::testing::Repository { branch: Some("main".into()), ..Default::default() };
/// ```
#[derive(Clone, Debug, Default)]
pub struct Repository {
    /// The files of the status.
    pub status: Vec<FileStatus>,
    /// The files of each diff. Any other is empty.
    pub diffs: Vec<(Comparison, Vec<FileDiff>)>,
    /// The newest first. A revision is `HEAD`, or the start of an id.
    pub commits: Vec<Commit>,
    /// The one branch.
    pub branch: Option<String>,
}

fn repository(folder: &str) -> Answer<Repository> {
    WORLD
        .with_borrow(|world| world.repositories.get(folder).cloned())
        .ok_or_else(|| Failure {
            kind: ErrorKind::Denied,
            message: format!("git is not granted for the folder \"{folder}\""),
        })
}

pub fn get_status(folder: &str, _: Option<StatusLayout>) -> Answer<Status> {
    Ok(Status {
        files: repository(folder)?.status,
        text: String::new(),
        withheld: 0,
    })
}

pub fn get_diff(folder: &str, query: &DiffQuery) -> Answer<Diff> {
    let mut diffs = repository(folder)?.diffs.into_iter();
    let found = diffs.find(|(comparison, _)| *comparison == query.comparison);
    Ok(Diff {
        files: found.map(|it| it.1).unwrap_or_default(),
        summary: String::new(),
        withheld: 0,
    })
}

pub fn get_log(folder: &str, query: &LogQuery) -> Answer<Vec<Commit>> {
    Ok(repository(folder)?
        .commits
        .into_iter()
        .take(query.count as usize)
        .collect())
}

pub fn get_commit(folder: &str, revision: &str) -> Answer<Commit> {
    let mut commits = repository(folder)?.commits.into_iter();
    commits
        .find(|it| revision == "HEAD" || it.id.starts_with(revision))
        .ok_or_else(|| Failure {
            kind: ErrorKind::NotFound,
            message: format!("\"{revision}\" is no commit"),
        })
}

pub fn resolve(folder: &str, revision: &str, short: bool) -> Answer<String> {
    get_commit(folder, revision).map(|it| if short { it.short_id } else { it.id })
}

pub fn current_branch(folder: &str) -> Answer<Option<String>> {
    Ok(repository(folder)?.branch)
}

pub fn branches(folder: &str) -> Answer<Vec<String>> {
    current_branch(folder).map(Vec::from_iter)
}
