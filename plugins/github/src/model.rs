//! The parts of GitHub's answers that are used, and how they read in a prompt.

use std::fmt;

use serde::Deserialize;

/// In characters; GitHub allows 65,536.
const LONGEST_QUOTE: usize = 10_000;

#[derive(Deserialize)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub body: Option<String>,
    pub user: Option<User>,
    pub head: Branch,
    pub base: Branch,
    pub commits: Option<usize>,
}

#[derive(Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub sha: String,
}

#[derive(Deserialize)]
pub struct User {
    login: String,
}

/// A deleted account is null.
pub fn login(user: Option<&User>) -> &str {
    user.map_or("a deleted account", |user| &user.login)
}

#[derive(Deserialize)]
pub struct Commit {
    sha: String,
    commit: GitCommit,
}

#[derive(Deserialize)]
struct GitCommit {
    message: String,
    author: Option<Signature>,
}

#[derive(Deserialize)]
struct Signature {
    name: Option<String>,
}

impl fmt::Display for Commit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let subject = self.commit.message.lines().next().unwrap_or_default();
        write!(out, "- {:.7} {subject}", self.sha)?;
        match self
            .commit
            .author
            .as_ref()
            .and_then(|author| author.name.as_ref())
        {
            Some(name) => writeln!(out, " ({name})"),
            None => writeln!(out),
        }
    }
}

#[derive(Deserialize)]
pub struct Comment {
    user: Option<User>,
    path: String,
    line: Option<u64>,
    body: String,
}

impl fmt::Display for Comment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let path = self.path.replace(char::is_control, "?");
        writeln!(
            out,
            "{} on {path}{line}:\n{}",
            login(self.user.as_ref()),
            quote(&self.body)
        )
    }
}

#[derive(Deserialize)]
pub struct Review {
    user: Option<User>,
    state: String,
    body: Option<String>,
}

impl Review {
    fn summary(&self) -> Option<&str> {
        self.body.as_deref().filter(|body| !body.trim().is_empty())
    }

    /// A pending review is the token owner's private draft, and each comment on a line comes with
    /// an empty review.
    pub fn is_shown(&self) -> bool {
        self.state != "PENDING" && (self.state != "COMMENTED" || self.summary().is_some())
    }
}

impl fmt::Display for Review {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.state.to_lowercase().replace('_', " ");
        write!(out, "{} ({state})", login(self.user.as_ref()))?;
        match self.summary() {
            Some(summary) => writeln!(out, ":\n{}", quote(summary)),
            None => writeln!(out, "\n"),
        }
    }
}

#[derive(Deserialize)]
pub struct File {
    pub filename: String,
    pub previous_filename: Option<String>,
    pub status: String,
    pub additions: u64,
    pub deletions: u64,
    /// Absent for a binary or very large file.
    pub patch: Option<String>,
}

#[derive(Deserialize)]
pub struct CheckRuns {
    pub check_runs: Vec<CheckRun>,
}

#[derive(Deserialize)]
pub struct CheckRun {
    pub name: String,
    pub status: String,
    pub conclusion: Option<String>,
    #[serde(default)]
    pub output: CheckOutput,
}

#[derive(Default, Deserialize)]
pub struct CheckOutput {
    pub title: Option<String>,
    pub summary: Option<String>,
}

/// The latest status of each context. Its own `state` is not used, as it is "pending" for none.
#[derive(Deserialize)]
pub struct CombinedStatus {
    pub statuses: Vec<Status>,
}

#[derive(Deserialize)]
pub struct Status {
    pub context: String,
    pub state: String,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct Comparison {
    /// How many commits only the start of the range has.
    #[serde(default)]
    pub behind_by: usize,
    pub total_commits: usize,
    pub commits: Vec<Commit>,
}

#[derive(Deserialize)]
pub struct Tag {
    pub name: String,
}

pub fn clip(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}\n(cut short)", &text[..end]),
        None => text.into(),
    }
}

/// Someone else's text as a Markdown quotation, so that it cannot pass for part of the prompt.
pub fn quote(text: &str) -> String {
    clip(text)
        .replace("\r\n", "\n")
        .split(['\n', '\r'])
        .map(|line| format!("> {line}\n"))
        .collect()
}

pub fn lines<T: fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    let text: String = items.into_iter().map(|item| item.to_string()).collect();
    if text.is_empty() {
        "None.\n".into()
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_every_line_and_says_when_it_cuts() {
        assert_eq!(quote("a\r\n## b\rc"), "> a\n> ## b\n> c\n");
        assert!(!quote(&"é".repeat(LONGEST_QUOTE)).contains("cut short"));
        assert!(quote(&"é".repeat(LONGEST_QUOTE + 1)).ends_with("é\n> (cut short)\n"));
    }
}
