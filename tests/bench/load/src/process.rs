//! Pinned processes, and what Linux says that they use.

use std::{
    fs,
    os::unix::process::CommandExt,
    process::{Child, Command},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

/// Where the servers and this client run.
#[derive(Clone, Copy)]
pub struct Cores {
    pub server: usize,
    pub client: usize,
    all: CpuSet,
}

impl Cores {
    /// Takes the first two cores that are allowed, and moves this process to the second.
    pub fn claim() -> Result<Self> {
        let all = sched_getaffinity(None)?;
        let mut allowed = (0..CpuSet::MAX_CPU).filter(|&core| all.is_set(core));
        let (Some(server), Some(client)) = (allowed.next(), allowed.next()) else {
            bail!("the benchmark needs two cores");
        };
        sched_setaffinity(None, &only(client))?;
        Ok(Self {
            server,
            client,
            all,
        })
    }

    /// Makes `command` run on the server's core.
    pub fn pin(&self, command: &mut Command) {
        confine(command, only(self.server));
    }

    /// Lets `command` use every core.
    pub fn release(&self, command: &mut Command) {
        confine(command, self.all);
    }
}

fn only(core: usize) -> CpuSet {
    let mut set = CpuSet::new();
    set.set(core);
    set
}

fn confine(command: &mut Command, cores: CpuSet) {
    // SAFETY: the closure makes one system call and neither allocates nor locks.
    unsafe { command.pre_exec(move || Ok(sched_setaffinity(None, &cores)?)) };
}

/// Runs `command` to its end and gives what it printed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(std::process::Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// A server that is stopped when this is dropped.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let child = command.spawn();
        Ok(Self(child.with_context(|| {
            format!("cannot run {:?}", command.get_program())
        })?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The CPU time of a process's living threads.
pub fn cpu_time(pid: u32) -> Result<Duration> {
    let mut nanoseconds = 0;
    for thread in fs::read_dir(format!("/proc/{pid}/task"))? {
        if let Ok(stat) = fs::read_to_string(thread?.path().join("schedstat")) {
            nanoseconds += first_number(&stat)?;
        }
    }
    Ok(Duration::from_nanos(nanoseconds))
}

/// One of the sizes in a process's status, such as `VmRSS`.
pub fn megabytes(pid: u32, name: &str) -> Result<f64> {
    let kibibytes = first_number(&field(&format!("/proc/{pid}/status"), name)?)?;
    Ok(kibibytes as f64 * 1024.0 / 1e6)
}

/// The value in the first `name: value` line of a file under /proc.
pub fn field(file: &str, name: &str) -> Result<String> {
    let text = fs::read_to_string(file)?;
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = fields
        .find(|(key, _)| key.trim() == name)
        .with_context(|| format!("{file} has no {name}"))?;
    Ok(value.trim().to_owned())
}

pub fn first_number(text: &str) -> Result<u64> {
    Ok(text.split_whitespace().next().unwrap_or_default().parse()?)
}
