//! A real git repository, made from folders beside a cases file.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use super::folder::Folder;

/// Fixed, so that each commit has the same hash on every run.
const IDENTITY: [(&str, &str); 3] = [
    ("NAME", "Test"),
    ("EMAIL", "test@example.com"),
    ("DATE", "2026-01-01T12:00:00Z"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Written {
    #[serde(default)]
    commits: Vec<Commit>,
    /// By default, nothing is staged.
    staged: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Commit {
    files: PathBuf,
    message: String,
    /// A new branch, on which this commit and the later ones lie.
    branch: Option<String>,
}

impl Written {
    /// `files` are those of the working tree.
    pub fn build(&self, files: &Path, folder: &Folder) -> Result<TempDir> {
        let top = tempfile::tempdir().context("cannot make a temporary folder")?;
        let git = |files: &Path, words: &[&str]| git(top.path(), files, words);
        let stage =
            |files: &Path| refuse_repositories(files).and_then(|()| git(files, &["add", "--all"]));
        git(
            top.path(),
            &["init", "--quiet", "--template=", "--initial-branch=main"],
        )?;
        stage(files)?;
        git(top.path(), &["checkout-index", "--all"])?;
        git(top.path(), &["read-tree", "--empty"])?;
        for commit in &self.commits {
            if let Some(branch) = &commit.branch {
                git(
                    top.path(),
                    &["switch", "--quiet", &format!("--create={branch}")],
                )?;
            }
            let files = folder.resolve(&commit.files)?;
            stage(&files)?;
            git(
                &files,
                &[
                    "commit",
                    "--quiet",
                    "--allow-empty",
                    &format!("--message={}", commit.message),
                ],
            )?;
        }
        if let Some(staged) = &self.staged {
            stage(&folder.resolve(staged)?)?;
        }
        Ok(top)
    }
}

/// Git would look into one under its own config, which may be a stranger's and name a program.
fn refuse_repositories(files: &Path) -> Result<()> {
    for entry in ignore::WalkBuilder::new(files)
        .standard_filters(false)
        .build()
    {
        let entry = entry?;
        let is_git = entry.file_name().eq_ignore_ascii_case(".git");
        ensure!(
            !is_git,
            "{} is a repository; name a folder of plain files",
            entry.path().display()
        );
    }
    Ok(())
}

/// With no config of the user's, so that no attribute among the files can name a filter.
fn git(top: &Path, files: &Path, words: &[&str]) -> Result<()> {
    let mut git = Command::new("git");
    git.env_clear()
        .envs(std::env::var_os("PATH").map(|it| ("PATH", it)));
    for (key, value) in IDENTITY {
        git.envs(["AUTHOR", "COMMITTER"].map(|who| (format!("GIT_{who}_{key}"), value)));
    }
    git.env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_DIR", top.join(".git"));
    git.envs((files != top).then_some(("GIT_WORK_TREE", files)));
    let output = git
        .current_dir(files)
        .args(words)
        .output()
        .context("`git` cannot be run; install it")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git says: {}", complaint.trim());
    Ok(())
}
