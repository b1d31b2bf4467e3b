//! Runs the user's `git` on a scratch repository.

use std::{
    io::{self, IsTerminal},
    path::Path,
    process::Stdio,
};

use anyhow::{Context as _, Result, bail, ensure};
use bytesize::ByteSize;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::Command,
};

use crate::platform::{
    files::NO_FOLDER,
    process::{self, Descendants},
};

/// A list of objects: a million of them, with their paths.
const MAX_LISTING: u64 = 128 << 20;
const MAX_COMPLAINT: u64 = 64 << 10;

/// They tie git to the repository that a hook or a shell was started in.
const LOCAL_VARIABLES: [&str; 12] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DEFAULT_HASH",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// No housekeeping runs, and what arrives stays in one file that is never synced.
const SETTINGS: [&str; 7] = [
    "core.fsmonitor=false",
    "core.fsync=none",
    "fetch.unpackLimit=1",
    "gc.auto=0",
    "maintenance.auto=false",
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=60",
];

/// Whether a person is there to give a password.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Prompts {
    Allowed,
    Never,
}

/// What git said as it failed.
#[derive(Debug, thiserror::Error)]
#[error("git says: {0}")]
pub struct Complaint(pub String);

pub struct Git {
    pub command: Command,
    /// Whether it runs in a session of its own, with no terminal.
    is_detached: bool,
}

impl Git {
    pub fn new(repository: &Path, prompts: Prompts) -> Self {
        let mut command = Command::new("git");
        command.current_dir(repository).env("GIT_DIR", repository);
        // Its messages are told apart by their words.
        command.env("LC_ALL", "C").env("GIT_LITERAL_PATHSPECS", "1");
        for name in LOCAL_VARIABLES {
            command.env_remove(name);
        }
        command.args(["-c", &format!("core.hooksPath={NO_FOLDER}")]);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        if prompts == Prompts::Never {
            command.args(["-c", "credential.interactive=false"]).envs([
                ("GIT_ASKPASS", ""),
                ("SSH_ASKPASS_REQUIRE", "never"),
                ("GCM_INTERACTIVE", "never"),
            ]);
        }
        let is_detached = prompts == Prompts::Never || !io::stdin().is_terminal();
        if is_detached {
            command.env("GIT_TERMINAL_PROMPT", "0");
            process::detach(&mut command);
        }
        Self {
            command,
            is_detached,
        }
    }

    pub async fn text(self, arguments: &[&str]) -> Result<String> {
        let mut output = Vec::new();
        self.run(arguments, b"", &mut output, MAX_LISTING).await?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Dropping the future stops git and its helpers.
    pub async fn run(
        mut self,
        arguments: &[&str],
        input: &[u8],
        output: &mut (impl io::Write + Send),
        limit: u64,
    ) -> Result<()> {
        let command = self.command.args(arguments).kill_on_drop(true);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let started = command.stderr(Stdio::piped()).spawn();
        let mut child = started.context("`git` cannot be run; install it, or put it on PATH")?;
        let helpers = Descendants::of(&child, self.is_detached);
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            bail!("git has no pipes");
        };
        let feed = async move {
            // If git stops reading, it says why.
            let _ = stdin.write_all(input).await;
            Ok(())
        };
        let mut complaint = Vec::new();
        let listen = copy(stderr, &mut complaint, MAX_COMPLAINT);
        tokio::try_join!(feed, copy(stdout, output, limit), listen)?;
        let status = child.wait().await?;
        // A credential cache or a shared ssh connection may stay.
        helpers.spare();
        if !status.success() {
            let text = String::from_utf8_lossy(&complaint);
            let lines = text
                .lines()
                .map(|it| it.trim().trim_start_matches("fatal: "));
            let lines = Vec::from_iter(lines.filter(|it| !it.is_empty()).take(6));
            bail!(Complaint(lines.join(" / ")));
        }
        Ok(())
    }
}

async fn copy(
    mut from: impl AsyncRead + Unpin,
    to: &mut (impl io::Write + Send),
    limit: u64,
) -> Result<()> {
    let (mut buffer, mut total) = (vec![0; 64 << 10], 0);
    loop {
        let length = from.read(&mut buffer).await?;
        total += length as u64;
        ensure!(total <= limit, TooLarge(ByteSize(limit)));
        if length == 0 {
            return Ok(());
        }
        to.write_all(&buffer[..length])?;
    }
}

#[derive(Debug, thiserror::Error)]
#[error("it is over the limit of {0}; name a smaller `path`, or clone it and add the folder")]
pub struct TooLarge(pub ByteSize);
