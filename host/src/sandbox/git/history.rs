//! Revisions, commits and branches.

use prompthost_core::model::text::quoted;
use prompthost_wit::{
    git::{Commit, LogQuery},
    types::{ErrorKind, Failure},
};

use super::{
    command::{Repository, Result, failure},
    scope::Scope,
};

const MAX_REVISION: usize = 1_024;

/// The fields of a [`Commit`]. No commit can hold a zero byte.
const FORMAT: &str = "--format=%H%x00%h%x00%p%x00%aN%x00%aE%x00%aI%x00%ad%x00%ar%x00%s%x00%B";

impl Repository {
    /// All other commands get this in place of a plugin's revision.
    pub async fn id_of(&self, revision: &str, short: bool) -> Result<String> {
        // `A:path` names a file, and `:/text` and `A^{/text}` search messages that may be withheld.
        let is_plain = revision.len() <= MAX_REVISION
            && !revision.starts_with(['-', '^'])
            && !revision.contains([':', '\0'])
            && !revision.contains("^{/");
        if !is_plain {
            return Err(no_commit(revision));
        }
        let commit = format!("{revision}^{{commit}}");
        let mut words = vec!["rev-parse", "--verify", "--quiet"];
        words.extend(short.then_some("--short").into_iter().chain([&*commit]));
        // Git fails outright on some, such as the upstream of a branch that has none.
        let found = self
            .text(&words)
            .await
            .or_else(|error| revision.contains("@{").then_some(None).ok_or(error))?;
        Ok(found.ok_or_else(|| no_commit(revision))?.trim().into())
    }

    pub async fn log(&self, query: LogQuery) -> Result<Vec<Commit>> {
        let mut range = vec![format!("--max-count={}", query.count.min(i32::MAX as u32))];
        range.push(match &query.revision {
            Some(revision) => self.id_of(revision, false).await?,
            None => "HEAD".into(),
        });
        if let Some(after) = &query.after {
            range.push(format!("^{}", self.id_of(after, false).await?));
        }
        range.extend((!query.merges).then(|| "--no-merges".into()));
        let Some(mut scope) = Scope::of(self, &query.paths)? else {
            return Ok(Vec::new());
        };
        scope.keep_to_folder();
        // A new repository has no `HEAD` yet.
        let words = [
            "log",
            "-z",
            "--ignore-missing",
            "--encoding=UTF-8",
            "--date=default",
            FORMAT,
        ];
        let words = Vec::from_iter(words.into_iter().chain(range.iter().map(String::as_str)));
        let text = self.text(&scope.after(&words)).await?.unwrap_or_default();
        let mut fields = text.split('\0').map(String::from);
        let commit = || {
            Some(Commit {
                id: fields.next()?,
                short_id: fields.next()?,
                parents: fields.next()?.split_whitespace().map(Into::into).collect(),
                author: fields.next()?,
                email: fields.next()?,
                time: fields.next()?,
                date: fields.next()?,
                age: fields.next()?,
                subject: fields.next()?,
                message: fields.next()?,
            })
        };
        Ok(std::iter::from_fn(commit).collect())
    }

    pub async fn commit(&self, revision: &str) -> Result<Commit> {
        let id = self.id_of(revision, false).await?;
        let query = LogQuery {
            revision: Some(id.clone()),
            after: None,
            paths: Vec::new(),
            count: 1,
            merges: true,
        };
        let found = self.log(query).await?.pop().filter(|it| it.id == id);
        let message = format!(
            "the commit {} changes nothing in the folder",
            quoted(revision)
        );
        found.ok_or_else(|| failure(ErrorKind::NotFound, message))
    }

    pub async fn current_branch(&self) -> Result<Option<String>> {
        let name = self.text(&["branch", "--show-current"]).await?;
        Ok(name.and_then(|it| Some(it.lines().next()?.into())))
    }

    pub async fn branches(&self) -> Result<Vec<String>> {
        let format = "--format=%(refname:lstrip=2)";
        let words = [
            "for-each-ref",
            "--sort=-committerdate",
            format,
            "refs/heads",
            "refs/remotes",
        ];
        let names = self.text(&words).await?.unwrap_or_default();
        Ok(names.lines().map(Into::into).collect())
    }
}

fn no_commit(revision: &str) -> Failure {
    let message = match revision {
        "HEAD" => "the repository has no commits yet".into(),
        _ => format!(
            "{} is no commit, branch or tag of the repository",
            quoted(revision)
        ),
    };
    failure(ErrorKind::NotFound, message)
}
