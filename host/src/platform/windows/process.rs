//! This process and its children.

use std::{
    io,
    os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle},
    path::{Path, PathBuf},
    process::ExitCode,
    ptr::null,
};

use tokio::{
    process::{Child, Command},
    signal::windows::{self as console, CtrlBreak, CtrlC, CtrlClose, CtrlShutdown},
};
use windows_sys::Win32::System::{
    JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject},
    Threading::DETACHED_PROCESS,
};

/// Where a Python environment in `.venv` keeps its programs, and how to fill one.
pub const VENV_PROGRAMS: &str = r".venv\Scripts";
pub const VENV_INSTALL: &str = r"py -m venv .venv && .venv\Scripts\pip install -r requirements.txt";

/// Runs `main` with the 8 MiB of stack that it has on other systems, in place of 1 MiB.
pub fn with_full_stack(main: fn() -> ExitCode) -> ExitCode {
    match std::thread::Builder::new().stack_size(8 << 20).spawn(main) {
        Ok(thread) => (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => main(),
    }
}

/// A process may have millions of handles as it is.
pub fn raise_open_file_limit() {}

/// Ctrl+C, Ctrl+Break, a console that closes, and a system that shuts down.
pub struct StopSignal(CtrlC, CtrlBreak, CtrlClose, CtrlShutdown);

impl StopSignal {
    pub fn listen() -> io::Result<Self> {
        Ok(Self(
            console::ctrl_c()?,
            console::ctrl_break()?,
            console::ctrl_close()?,
            console::ctrl_shutdown()?,
        ))
    }

    pub async fn next(&mut self) {
        tokio::select! {
            _ = self.0.recv() => {}
            _ = self.1.recv() => {}
            _ = self.2.recv() => {}
            _ = self.3.recv() => {}
        }
    }
}

/// Windows has nothing like SIGHUP.
pub struct ReloadSignal;

impl ReloadSignal {
    pub fn listen() -> Self {
        Self
    }

    /// `None` if there will be no more.
    pub async fn next(&mut self) -> Option<()> {
        None
    }
}

/// What to run for a program in `folder`, or else on the PATH. npm installs `.cmd` files, and
/// `Command` looks only for `.exe`.
pub fn program(name: &str, folder: Option<&Path>) -> PathBuf {
    let endings = ["exe", "cmd", "bat"];
    let path = std::env::var_os("PATH").unwrap_or_default();
    let shared = std::env::split_paths(&path).filter(|it| it.is_absolute());
    let folders = folder.map(PathBuf::from).into_iter().chain(shared);
    let mut files = folders.flat_map(|it| endings.map(|end| it.join(format!("{name}.{end}"))));
    files.find(|it| it.is_file()).unwrap_or_else(|| name.into())
}

/// Leaves the program without a console, which ssh would otherwise open by itself.
pub fn detach(command: &mut Command) {
    command.creation_flags(DETACHED_PROCESS);
}

/// Kills what a child has started when it is dropped. The `git.exe` on the PATH only starts the real one.
pub struct Descendants(Option<OwnedHandle>);

impl Descendants {
    pub fn of(child: &Child, _is_detached: bool) -> Self {
        // SAFETY: a new job's handle is ours to close, or null.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = OwnedHandle::try_from(job).ok();
        if let Some((job, child)) = job.as_ref().zip(child.raw_handle()) {
            // SAFETY: both handles are open.
            unsafe { AssignProcessToJobObject(job.as_raw_handle(), child) };
        }
        Self(job)
    }

    pub fn spare(mut self) {
        self.0 = None;
    }
}

impl Drop for Descendants {
    fn drop(&mut self) {
        if let Some(job) = &self.0 {
            // SAFETY: the handle is open.
            unsafe { TerminateJobObject(job.as_raw_handle(), 1) };
        }
    }
}
