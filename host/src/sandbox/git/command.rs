//! Runs git so that it writes nothing, fetches nothing, and starts nothing that a repository names.

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    path::{Path, PathBuf},
    process::Stdio,
};

use prompthost_core::{
    grants::{DirGrant, Limits},
    model::text::{escape_line, in_units},
};
use prompthost_wit::types::{ErrorKind, Failure};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, BufReader},
    process::Command,
};

use crate::{
    platform::{
        files::{NO_FOLDER, os_string, real_path},
        process::Descendants,
    },
    sandbox::{files::view::View, project::repository_around},
};

pub type Result<T> = std::result::Result<T, Failure>;

const MAX_COMPLAINT: u64 = 4 << 10;

/// Git's other variables could point it at another repository, or at a program.
const KEPT_VARIABLES: [&str; 4] = [
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_EXEC_PATH",
];

const VARIABLES: [(&str, &str); 4] = [
    // With it, `status` does not refresh the index.
    ("GIT_OPTIONAL_LOCKS", "0"),
    // A partial clone fetches what it lacks. An older git knows only the second way to stop that.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", ""),
    ("LC_ALL", "C"),
];

const SETTINGS: [(&str, &str); 11] = [
    ("core.fsmonitor", "false"),
    ("core.hooksPath", NO_FOLDER),
    ("safe.bareRepository", "explicit"),
    // It would write the index, whatever `GIT_OPTIONAL_LOCKS` says.
    ("diff.autoRefreshIndex", "false"),
    // It would run git in each submodule, under that one's config.
    ("status.submoduleSummary", "false"),
    ("log.showSignature", "false"),
    // These would change what is parsed here.
    ("color.status", "false"),
    ("diff.relative", "false"),
    ("diff.suppressBlankEmpty", "false"),
    ("log.follow", "false"),
    ("status.displayCommentPrefix", "false"),
];

pub fn failure(kind: ErrorKind, message: impl Into<String>) -> Failure {
    Failure {
        kind,
        message: message.into(),
    }
}

/// A granted folder in a repository.
pub struct Repository {
    top: PathBuf,
    pub folder: PathBuf,
    /// From the top to the folder: empty, or ending with `/`.
    pub prefix: Vec<u8>,
    pub view: std::sync::Arc<View>,
    pub limits: Limits,
    settings: Vec<(OsString, String)>,
}

impl Repository {
    pub async fn open(grant: &DirGrant, path: &Path, limits: Limits) -> Result<Self> {
        let folder = real_path(path).map_err(broken)?;
        let none = || failure(ErrorKind::NotFound, "the folder is not in a git repository");
        let top = repository_around(&folder).ok_or_else(none)?.to_owned();
        let below = folder.strip_prefix(&top).map_err(|_| none())?.iter();
        let mut repository = Self {
            prefix: below
                .flat_map(|it| [it.as_encoded_bytes(), b"/"].concat())
                .collect(),
            view: View::of(grant, &folder).map_err(broken)?,
            top,
            folder,
            limits,
            settings: SETTINGS
                .map(|(key, value)| (key.into(), value.into()))
                .into(),
        };
        // Git takes several times a file's size to compare it, and calls a larger one binary.
        let largest = (limits.memory / 4).to_string();
        repository
            .settings
            .push(("core.bigFileThreshold".into(), largest));
        // No option turns filters off, so each that is configured is emptied.
        let words = [
            "config",
            "--null",
            "--name-only",
            "--get-regexp",
            r"^filter\.",
        ];
        let keys = repository.output(&words).await?.unwrap_or_default();
        for key in keys.split(|byte| *byte == 0).filter(|it| !it.is_empty()) {
            let value = if key.ends_with(b".required") {
                "false"
            } else {
                ""
            };
            repository
                .settings
                .push((os_string(key.into()), value.into()));
        }
        Ok(repository)
    }

    /// What git prints. Absent if it exits with 1, which is how it says that it found nothing.
    pub async fn output(&self, words: &[impl AsRef<OsStr>]) -> Result<Option<Vec<u8>>> {
        let mut output = Vec::new();
        let keep = |line: &[u8]| {
            output.extend_from_slice(line);
            self.check_size(output.len())
        };
        Ok(self.run(words, keep).await?.then_some(output))
    }

    pub async fn text(&self, words: &[impl AsRef<OsStr>]) -> Result<Option<String>> {
        Ok(self.output(words).await?.map(String::from_utf8_lossy_owned))
    }

    pub fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes <= self.limits.output {
            return Ok(());
        }
        let limit = in_units(self.limits.output);
        let message =
            format!("git's answer is over the limit of {limit} (`limits.output` in the config)");
        Err(failure(ErrorKind::Unavailable, message))
    }

    /// Hands over each line, cut just past the output limit, and says whether git exited with 0
    /// and not with 1. Dropping the future stops git.
    pub async fn run(
        &self,
        words: &[impl AsRef<OsStr>],
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<bool> {
        let mut child = self
            .command()
            .args(words)
            .spawn()
            .map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => failure(
                    ErrorKind::Unavailable,
                    "git is not installed, or not on the server's PATH",
                ),
                _ => broken(error),
            })?;
        let _helpers = Descendants::of(&child, false);
        let pipes = child.stdout.take().zip(child.stderr.take());
        let (stdout, mut stderr) = pipes.ok_or_else(|| broken("it has no pipes"))?;
        let read = async {
            let (mut stdout, mut line) = (BufReader::with_capacity(64 << 10, stdout), Vec::new());
            let (longest, mut is_rest) = (self.limits.output as u64 + 1, false);
            while (&mut stdout)
                .take(longest)
                .read_until(b'\n', &mut line)
                .await
                .map_err(broken)?
                > 0
            {
                if !is_rest {
                    visit(&line)?;
                }
                is_rest = !line.ends_with(b"\n");
                line.clear();
            }
            Ok(())
        };
        let mut complaint = Vec::new();
        let listen = async {
            (&mut stderr)
                .take(MAX_COMPLAINT)
                .read_to_end(&mut complaint)
                .await
                .map_err(broken)?;
            tokio::io::copy(&mut stderr, &mut tokio::io::sink())
                .await
                .map_err(broken)
        };
        tokio::try_join!(read, listen)?;
        match child.wait().await.map_err(broken)?.code() {
            Some(code @ (0 | 1)) => Ok(code == 0),
            _ => Err(broken(String::from_utf8_lossy(&complaint).trim())),
        }
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        for (name, _) in env::vars_os() {
            // Windows takes a variable's name in any letter case.
            let upper = name.to_ascii_uppercase();
            if upper.as_encoded_bytes().starts_with(b"GIT_")
                && !KEPT_VARIABLES.iter().any(|it| upper == *it)
            {
                git.env_remove(name);
            }
        }
        // Unlike `-c`, these take a key with `=` in it.
        git.envs(VARIABLES)
            .env("GIT_CONFIG_COUNT", self.settings.len().to_string());
        for (index, (key, value)) in self.settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key);
            git.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        // Git finds the repository itself, and so checks who owns it. It may not take another
        // one further up, nor the files from wherever `core.worktree` says.
        git.envs(self.top.parent().map(|it| ("GIT_CEILING_DIRECTORIES", it)));
        git.env("GIT_WORK_TREE", &self.top)
            .arg("-C")
            .arg(&self.folder);
        git.stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        git.kill_on_drop(true);
        git
    }
}

/// Git's own words may name this machine's paths and hidden files, so only the admin sees them.
pub fn broken(cause: impl ToString) -> Failure {
    tracing::warn!("git failed: {}", escape_line(&cause.to_string()));
    failure(
        ErrorKind::Unavailable,
        "git failed; the server's log says why",
    )
}
