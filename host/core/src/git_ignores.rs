//! What git would ignore, by every rule that it reads, without running it.

use std::{
    borrow::Cow,
    fs,
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use ignore::gitignore::{self, Gitignore, GitignoreBuilder};
use regex::Regex;

use crate::model::composed;

/// Git itself passes over a file of patterns at 100 MiB; real ones have a few kilobytes.
const MAX_SIZE: u64 = 1 << 20;

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub struct GitIgnores {
    /// The weakest first.
    files: Vec<Arc<Gitignore>>,
    ignores_case: bool,
    /// Whether git joins accents to their letters in the names that it finds, as it does on macOS.
    composes: bool,
}

impl GitIgnores {
    /// For the entries of `folder`, a path without links.
    pub fn of(folder: &Path) -> Result<Self, ignore::Error> {
        let top = folder.ancestors().position(|it| it.join(".git").exists());
        let folders = Vec::from_iter(folder.ancestors().take(top.unwrap_or(0) + 1));
        (folders.into_iter().rev()).try_fold(Self::default(), |outer, it| outer.enter(it))
    }

    /// For the entries of `child`, which is an entry of this one's folder.
    pub fn enter(&self, child: &Path) -> Result<Self, ignore::Error> {
        let mut rules = self.clone();
        // A repository within another adds its own rules. Git would not look into it at all if
        // the outer ones named it.
        if let Some(git) = git_folder(child) {
            let config = read(&git.join("config"))?;
            rules.ignores_case = is_on(&config, "ignorecase");
            rules.composes = is_on(&config, "precomposeunicode");
            let named = setting(&config, "excludesfile").map(|it| match it.strip_prefix("~/") {
                Some(rest) => std::env::home_dir().unwrap_or_default().join(rest),
                None => child.join(it),
            });
            rules.files.clear();
            let global = named.or_else(gitignore::gitconfig_excludes_path);
            for file in global.into_iter().chain([git.join("info/exclude")]) {
                rules.add(child, &file)?;
            }
        }
        rules.add(child, &child.join(".gitignore"))?;
        Ok(rules)
    }

    /// Like git, this passes over a missing file and lines that are not patterns.
    fn add(&mut self, folder: &Path, file: &Path) -> Result<(), ignore::Error> {
        let text = read(file)?;
        if text.is_empty() {
            return Ok(());
        }
        let mut builder = GitignoreBuilder::new(self.spelled(folder));
        builder.case_insensitive(self.ignores_case)?;
        let text = if self.composes { composed(&text) } else { text };
        for line in text.trim_start_matches('\u{feff}').lines() {
            let _ = builder.add_line(None, &literal_braces(line));
        }
        self.files.push(Arc::new(builder.build()?));
        Ok(())
    }

    pub fn ignores(&self, entry: &Path, is_dir: bool) -> bool {
        let entry = self.spelled(entry);
        let mut verdicts = self.files.iter().rev().map(|it| it.matched(&entry, is_dir));
        verdicts
            .find(|it| !it.is_none())
            .is_some_and(|it| it.is_ignore())
    }

    fn spelled<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        match self.composes.then(|| path.to_str()).flatten() {
            Some(text) => Cow::Owned(composed(text).into()),
            None => path.into(),
        }
    }
}

/// To the library they are alternatives, and to git ordinary characters.
fn literal_braces(line: &str) -> String {
    static BRACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\?([{}])").expect("it is valid"));
    BRACE.replace_all(line, r"\$1").into()
}

/// The folder with the config of the repository whose top is `folder`. In a worktree or a
/// submodule, `.git` is a file that says where that is.
fn git_folder(folder: &Path) -> Option<PathBuf> {
    let mut git = folder.join(".git");
    if git.metadata().ok()?.is_file() {
        git = folder.join(read(&git).ok()?.strip_prefix("gitdir:")?.trim());
    }
    Some(git.join(read(&git.join("commondir")).ok()?.trim()))
}

/// The last value of a key. No other section than `core` has the ones that matter here.
fn setting<'a>(config: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = config.lines().rev().filter_map(|line| line.split_once('='));
    let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
    Some(value.trim().trim_matches('"'))
}

fn is_on(config: &str, key: &str) -> bool {
    let value = setting(config, key).unwrap_or_default();
    ["true", "yes", "on", "1"].contains(&&*value.to_ascii_lowercase())
}

/// Empty where there is no regular file. One that cannot be read is an error, since it may hide secrets.
fn read(file: &Path) -> Result<String, ignore::Error> {
    if !file.is_file() {
        return Ok(String::new());
    }
    let mut bytes = Vec::new();
    let read = fs::File::open(file).and_then(|it| it.take(MAX_SIZE + 1).read_to_end(&mut bytes));
    let error = match read {
        Ok(size) if size as u64 <= MAX_SIZE => return Ok(String::from_utf8_lossy(&bytes).into()),
        Ok(_) => std::io::Error::other("it is over the limit of 1 MiB"),
        Err(error) => error,
    };
    Err(ignore::Error::WithPath {
        path: file.into(),
        err: Box::new(error.into()),
    })
}
