//! `git status`

use prompthost_wit::git::{Change, FileStatus, Status, StatusLayout};

use super::{
    command::{Repository, Result},
    paths,
    scope::{Scope, TRIES, keeps_changing},
};

/// Looking into a submodule's files would run git there, under that one's config.
const STATUS: [&str; 3] = ["status", "--no-column", "--ignore-submodules=dirty"];

impl Repository {
    pub async fn status(&self, layout: Option<StatusLayout>) -> Result<Status> {
        let mut scope = Scope::whole(self);
        for _ in 0..TRIES {
            let ask =
                async |flags: &[&str]| self.output(&scope.after(&[&STATUS, flags].concat())).await;
            let text = async {
                match layout {
                    None => Ok(None),
                    Some(StatusLayout::Long) => ask(&["--long"]).await,
                    Some(StatusLayout::Short) => ask(&["--short"]).await,
                    Some(StatusLayout::ShortWithBranch) => ask(&["--short", "--branch"]).await,
                    Some(StatusLayout::Porcelain) => ask(&["--porcelain"]).await,
                    Some(StatusLayout::PorcelainWithBranch) => {
                        ask(&["--porcelain", "--branch"]).await
                    }
                }
            };
            let (listing, text) = tokio::try_join!(ask(&["--porcelain"]), text)?;
            let listing = listing.unwrap_or_default();
            let lines = listing
                .split(|byte| *byte == b'\n')
                .filter(|it| !it.is_empty());
            let files = Vec::from_iter(lines.map(|line| file(line, &mut scope)));
            let text = String::from_utf8_lossy_owned(text.unwrap_or_default());
            if let Some(files) = Option::<Vec<_>>::from_iter(files)
                && !names_more(&text, layout, &files)
            {
                let withheld = scope.withheld();
                return Ok(Status {
                    files,
                    text,
                    withheld,
                });
            }
        }
        Err(keeps_changing())
    }
}

/// Absent if it may not be shown.
fn file(line: &[u8], scope: &mut Scope) -> Option<FileStatus> {
    let (&[staged, unstaged, _], rest) = line.split_first_chunk()?;
    let (first, rest) = paths::split(rest, b" -> ");
    let mut names = vec![first];
    names.extend((!rest.is_empty()).then(|| paths::split(rest, b"\n").0));
    scope.admit(&names, false).then_some(())?;
    let (staged, unstaged) = match [staged, unstaged] {
        [b'U', _] | [_, b'U'] | [b'A', b'A'] | [b'D', b'D'] => (None, Some(Change::Unmerged)),
        [b'?', _] => (None, Some(Change::Untracked)),
        _ => (paths::change(staged), paths::change(unstaged)),
    };
    let mut names = names.iter().rev().map(|it| scope.own(it));
    Some(FileStatus {
        path: names.next()?,
        old_path: names.next(),
        staged,
        unstaged,
    })
}

/// Whether `text`, which another run of git printed, names a file that had not changed yet.
fn names_more(text: &str, layout: Option<StatusLayout>, files: &[FileStatus]) -> bool {
    match layout {
        Some(StatusLayout::Long) => {
            let listed = files
                .iter()
                .flat_map(|it| [it.staged, it.unstaged])
                .flatten();
            text.lines().filter(|line| line.starts_with('\t')).count() > listed.count()
        }
        _ => text.lines().filter(|line| !line.starts_with("##")).count() > files.len(),
    }
}
