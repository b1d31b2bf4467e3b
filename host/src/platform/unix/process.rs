//! This process and its children.

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use rustix::process::{self, Pid, Resource, getrlimit, kill_process_group, setrlimit, setsid};
use tokio::{
    process::{Child, Command},
    signal::unix::{Signal, SignalKind, signal},
};

/// Where a Python environment in `.venv` keeps its programs, and how to fill one.
pub const VENV_PROGRAMS: &str = ".venv/bin";
pub const VENV_INSTALL: &str = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt";

/// Runs `main` with the 8 MiB of stack that a first thread has here anyway.
pub fn with_full_stack(main: fn() -> ExitCode) -> ExitCode {
    main()
}

/// Each plugin and connection holds a descriptor, and the usual soft limit is only 1,024.
pub fn raise_open_file_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    // macOS reports no hard limit, yet refuses a soft one above this.
    limit.current = limit.maximum.or(Some(10_240)).max(limit.current);
    if let Err(error) = setrlimit(Resource::Nofile, limit) {
        tracing::debug!("cannot raise the limit on open files: {error}");
    }
}

/// SIGTERM and SIGINT. Once it has listened, they no longer end the process.
pub struct StopSignal([Signal; 2]);

impl StopSignal {
    pub fn listen() -> io::Result<Self> {
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self([terminate, signal(SignalKind::interrupt())?]))
    }

    pub async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

/// SIGHUP.
pub struct ReloadSignal(Option<Signal>);

impl ReloadSignal {
    pub fn listen() -> Self {
        let hangups = signal(SignalKind::hangup())
            .inspect_err(|error| tracing::warn!("cannot reload on SIGHUP: {error}"));
        Self(hangups.ok())
    }

    /// `None` if there will be no more.
    pub async fn next(&mut self) -> Option<()> {
        self.0.as_mut()?.recv().await
    }
}

/// What to run for a program in `folder`, or else on the PATH.
pub fn program(name: &str, folder: Option<&Path>) -> PathBuf {
    let own = folder.map(|it| it.join(name)).filter(|it| it.exists());
    own.unwrap_or_else(|| name.into())
}

/// Leaves the program without a terminal, which ssh would otherwise open by itself.
pub fn detach(command: &mut Command) {
    // SAFETY: `setsid` is one system call, which is safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(setsid().map(drop)?)) };
}

/// Kills what a child has started when it is dropped. Only a detached child has a group for that.
pub struct Descendants(Option<Pid>);

impl Descendants {
    pub fn of(child: &Child, is_detached: bool) -> Self {
        let id = child.id().filter(|_| is_detached);
        Self(id.and_then(|id| Pid::from_raw(id.cast_signed())))
    }

    pub fn spare(mut self) {
        self.0 = None;
    }
}

impl Drop for Descendants {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            let _ = kill_process_group(leader, process::Signal::KILL);
        }
    }
}
