//! `git diff`, and the changes of one commit.

use prompthost_wit::{
    git::{Change, Comparison, Diff, DiffQuery, FileDiff, SummaryLayout},
    types::ErrorKind,
};

use super::{
    command::{Repository, Result, broken, failure},
    diff_output::{COMBINED, Entry, Output, is_header},
    paths,
    scope::{Scope, TRIES, keeps_changing},
};

const OPTIONS: [&str; 7] = [
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    // Anything more would run git in each submodule, under that one's config.
    "--submodule=short",
    "--ignore-submodules=dirty",
];

const PATCH: &str = "--patch";

impl Repository {
    pub async fn diff(&self, query: DiffQuery) -> Result<Diff> {
        let flag = query.summary.and_then(|layout| match layout {
            SummaryLayout::Stat => Some("--stat"),
            SummaryLayout::ShortStat => Some("--shortstat"),
            SummaryLayout::NumStat => Some("--numstat"),
            SummaryLayout::NameOnly | SummaryLayout::NameStatus => None,
        });
        let words = self.comparing(&query.comparison, flag.is_some()).await?;
        let words = Vec::from_iter(words.iter().map(String::as_str).chain(OPTIONS));
        let Some(mut scope) = Scope::of(self, &query.paths)? else {
            return Ok(Diff {
                files: Vec::new(),
                summary: String::new(),
                withheld: 0,
            });
        };
        let room = self.limits.output.min(query.patch_bytes as usize);
        let mut output = self.admitted(&words, Some(PATCH), room, &mut scope).await?;
        if matches!(query.comparison, Comparison::Unstaged) {
            self.add_conflicts(&words, &scope, &mut output).await?;
        }
        let withheld = scope.withheld();
        let summary = match query.summary {
            Some(layout) if !output.entries.is_empty() => {
                output.narrow(&mut scope);
                let mut listed = self.admitted(&words, flag, 0, &mut scope).await?;
                listed
                    .entries
                    .retain(|it| it.printed[0] != "M" || !output.touched.contains(&it.paths[0]));
                listed.summed_up(layout)
            }
            _ => String::new(),
        };
        let file = |entry: Entry| {
            let mut names = entry.paths.iter().rev().map(|it| scope.own(it));
            FileDiff {
                path: names.next().unwrap_or_default(),
                old_path: names.next(),
                change: entry.printed[0]
                    .bytes()
                    .next()
                    .and_then(paths::change)
                    .unwrap_or(Change::Modified),
                patch: entry.patch.map(String::from_utf8_lossy_owned),
            }
        };
        let files = output.entries.into_iter().map(file).collect();
        Ok(Diff {
            files,
            summary,
            withheld,
        })
    }

    /// The start of git's command line, with a commit's hash for each revision.
    async fn comparing(&self, comparison: &Comparison, counts_lines: bool) -> Result<Vec<String>> {
        let id = async |revision| self.id_of(revision, false).await;
        let line = match comparison {
            Comparison::Unstaged => "diff".into(),
            Comparison::Staged(None) => "diff --cached".into(),
            Comparison::Staged(Some(base)) => format!("diff --cached {}", id(base).await?),
            Comparison::WorkingTree(base) => format!("diff {}", id(base).await?),
            Comparison::Between((old, new)) => {
                format!("diff {} {}", id(old).await?, id(new).await?)
            }
            Comparison::SinceBase((base, new)) => {
                let (base, new) = (id(base).await?, id(new).await?);
                let fork = self.text(&["merge-base", &base, &new]).await?;
                let unrelated = || {
                    failure(
                        ErrorKind::NotFound,
                        "the two revisions have no commit in common",
                    )
                };
                format!("diff {} {new}", fork.ok_or_else(unrelated)?.trim())
            }
            // For a merge, git counts the lines of files that it does not list, and it lists
            // a renamed file only by its new name.
            Comparison::Commit(revision) => match self.commit(revision).await? {
                it if it.parents.len() < 2 => format!("show --format= {}", it.id),
                it if counts_lines => format!("diff {0}^ {0}", it.id),
                it => format!("show --format= --no-renames {}", it.id),
            },
        };
        Ok(line.split(' ').map(Into::into).collect())
    }

    /// For a file with a conflict, git prints its entry or its patch, but never both.
    async fn add_conflicts(
        &self,
        words: &[&str],
        scope: &Scope<'_>,
        output: &mut Output,
    ) -> Result<()> {
        if !output.headers.keys().any(|it| it.starts_with(COMBINED)) {
            return Ok(());
        }
        let mut is_wanted = false;
        let read = |line: &[u8]| {
            if is_header(line) {
                is_wanted = line.starts_with(COMBINED)
                    && output.headers.contains_key(&line[..line.len() - 1]);
            }
            is_wanted.then(|| output.add(line));
            Ok(())
        };
        self.run(&scope.after(words), read).await.map(drop)
    }

    /// The output of a run that names nothing hidden.
    async fn admitted(
        &self,
        words: &[&str],
        flag: Option<&str>,
        patch_room: usize,
        scope: &mut Scope<'_>,
    ) -> Result<Output> {
        for _ in 0..TRIES {
            let mut output = Output::with_room(patch_room);
            let read = |line: &[u8]| {
                output
                    .add(line)
                    .ok_or_else(|| broken("its diff cannot be read"))?;
                self.check_size(output.listed_bytes)
            };
            if !self
                .run(
                    &scope.after(&[words, &["--raw"], flag.as_slice()].concat()),
                    read,
                )
                .await?
            {
                return Err(broken("its diff ended with status 1"));
            }
            if flag == Some(PATCH) {
                output.set_touched_aside();
            }
            let hidden = output
                .entries
                .iter()
                .filter(|it| !scope.admit(&it.paths, it.is_submodule));
            if hidden.count() == 0 {
                return Ok(output);
            }
        }
        Err(keeps_changing())
    }
}
