//! `git diff`, and the changes of one commit.

use std::collections::{HashMap, HashSet};

use prompthost_wit::{
    git::{Change, Comparison, Diff, DiffQuery, FileDiff, SummaryLayout},
    types::ErrorKind,
};

use super::{
    command::{Repository, Result, broken, failure},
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

/// Starts the patch of a file that has several old versions.
const COMBINED: &[u8] = b"diff --cc ";

/// One line of `--raw`, with the patch that belongs to it.
struct Entry {
    /// Its last two columns: the kind of change, and the paths as git quotes them.
    printed: [String; 2],
    /// The old one first.
    paths: Vec<Vec<u8>>,
    is_submodule: bool,
    /// Absent if it did not fit.
    patch: Option<Vec<u8>>,
}

/// What one run of git has printed.
#[derive(Default)]
struct Output {
    entries: Vec<Entry>,
    /// The index of each entry, by the line that starts its patch.
    headers: HashMap<Vec<u8>, usize>,
    current: Option<usize>,
    /// The lines that belong to no entry.
    summary: Vec<u8>,
    listed_bytes: usize,
    patch_room: usize,
}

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
        let mut output = self
            .admitted(&words, Some("--patch"), room, &mut scope)
            .await?;
        if matches!(query.comparison, Comparison::Unstaged) {
            self.add_conflicts(&words, &scope, &mut output).await?;
        }
        // Since the index is not refreshed, git lists a file that was only touched, with no patch.
        let is_touched =
            |it: &mut Entry| it.printed[0] == "M" && it.patch.as_ref().is_some_and(Vec::is_empty);
        let touched = output.entries.extract_if(.., is_touched);
        let mut touched = HashSet::<_>::from_iter(touched.flat_map(|it| it.paths));
        // A file with a conflict has a second entry, which must stay.
        let in_conflict = output
            .entries
            .iter()
            .filter_map(|it| touched.take(&it.paths[0]));
        let in_conflict = HashSet::<_>::from_iter(in_conflict);
        touched.iter().for_each(|path| scope.exclude(path));
        let summary = match query.summary {
            Some(layout) => {
                let mut listed = self.admitted(&words, flag, 0, &mut scope).await?;
                listed
                    .entries
                    .retain(|it| it.printed[0] != "M" || !in_conflict.contains(&it.paths[0]));
                listed.summed_up(layout)
            }
            None => String::new(),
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
            withheld: scope.withheld(),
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
            let mut output = Output {
                patch_room,
                ..Output::default()
            };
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

fn is_header(line: &[u8]) -> bool {
    line.starts_with(b"diff ") || line.starts_with(b"* ")
}

impl Output {
    /// No line of a patch is empty or starts with `:`.
    fn add(&mut self, line: &[u8]) -> Option<()> {
        let bare = line.strip_suffix(b"\n").unwrap_or(line);
        if line.starts_with(b":") {
            self.listed_bytes += line.len();
            return self.add_entry(bare);
        }
        if is_header(line) {
            self.current = self.headers.get(bare).copied().or(self.current);
        }
        let Some(patch) = self.current.map(|index| &mut self.entries[index].patch) else {
            self.summary
                .extend(line.iter().filter(|_| !bare.is_empty()));
            self.listed_bytes += line.len();
            return Some(());
        };
        match patch {
            Some(_) if bare.is_empty() => {}
            Some(text) if line.len() <= self.patch_room => {
                self.patch_room -= line.len();
                text.extend_from_slice(line);
            }
            _ => self.patch_room += patch.take().map_or(0, |it| it.len()),
        }
        Some(())
    }

    /// As in `:100644 100644 5d1e 9c2f R087⇥old⇥new`, with one more `:` for each further parent.
    fn add_entry(&mut self, line: &[u8]) -> Option<()> {
        let mut columns = line.split(|byte| *byte == b'\t');
        let (facts, names) = (
            str::from_utf8(columns.next()?).ok()?,
            Vec::from_iter(columns),
        );
        let (old, new, kind) = (*names.first()?, *names.last()?, facts.rsplit(' ').next()?);
        let paths = Vec::from_iter(names.iter().map(|it| paths::split(it, b"\t").0));
        let side = |lead: &[u8], name: &[u8]| match name.strip_prefix(b"\"") {
            Some(rest) => [b" \"", lead, rest].concat(),
            None => [b" ", lead, name].concat(),
        };
        let header = match kind {
            _ if facts.starts_with("::") => [COMBINED, new].concat(),
            "U" => [&b"* Unmerged path "[..], &paths[0]].concat(),
            _ => [b"diff --git".into(), side(b"a/", old), side(b"b/", new)].concat(),
        };
        self.headers.insert(header, self.entries.len());
        self.entries.push(Entry {
            printed: [
                kind.into(),
                String::from_utf8_lossy_owned(names.join(&b'\t')),
            ],
            paths,
            is_submodule: facts.split([':', ' ']).any(|it| it == "160000"),
            patch: Some(Vec::new()),
        });
        self.current = None;
        Some(())
    }

    fn summed_up(self, layout: SummaryLayout) -> String {
        let lines = self.entries.iter().map(
            |Entry {
                 printed: [kind, names],
                 ..
             }| match layout {
                SummaryLayout::NameOnly => {
                    format!("{}\n", names.rsplit('\t').next().unwrap_or_default())
                }
                SummaryLayout::NameStatus => format!("{kind}\t{names}\n"),
                _ => String::new(),
            },
        );
        String::from_iter(lines) + &String::from_utf8_lossy(&self.summary)
    }
}
