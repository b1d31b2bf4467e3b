//! Compiles in a child process, since a small component can make the compiler take gigabytes or
//! minutes, and only a process can be stopped halfway.

mod functions;

use std::{
    ffi::OsStr,
    io::{self, Read, Write},
    path::PathBuf,
    process::{ExitCode, Stdio},
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Context as _, Result, anyhow, bail};
use prompthost_core::model::text::in_units;
use tokio::{io::AsyncWriteExt, process::Command, time::timeout};

use self::functions::Functions;
use super::engine::{self, Layout, Tier};
use crate::{
    cache,
    shares::{Claim, Share, Shares},
};

/// The first argument, which makes this program a compiler. The others are ours alone too.
pub const COMMAND: &str = "__compile";

/// What the compilers of large components hold together, and so the most for one.
const LARGE_MEMORY: usize = 1536 << 20;
/// The same for those that may need at most half of this, which then never wait for a large one.
const SMALL_MEMORY: usize = 1 << 30;
/// Each holds memory of its own, so with more a plugin could fail only on a larger machine.
const MAX_THREADS: usize = 8;
/// Exit statuses.
const INVALID: u8 = 3;
const OUT_OF_MEMORY: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urgency {
    Awaited,
    /// One at a time, on half of the cores, and never in the way of one that is awaited.
    Background,
}

#[derive(Default)]
pub struct Compiler {
    small: Arc<Shares>,
    large: Arc<Shares>,
    background: Arc<Shares>,
}

/// The right to run one compiler.
pub struct Turn {
    _memory: Share,
    threads: usize,
}

/// A Python or JavaScript guest needs under half of this.
fn memory_limit(size: usize) -> usize {
    LARGE_MEMORY.min((256 << 20) + 64 * size)
}

/// Such a guest needs under a tenth of this on one core.
pub(super) fn time_limit(size: usize) -> Duration {
    Duration::from_secs(600.min(60 + 10 * (size as u64 >> 20)))
}

impl Compiler {
    pub(super) async fn turn(&self, size: usize, urgency: Urgency) -> Turn {
        let (memory, cores) = (memory_limit(size), *prompthost_core::CORES);
        let (shares, capacity, threads) = match urgency {
            Urgency::Background => (&self.background, memory, cores.div_ceil(2)),
            _ if memory <= SMALL_MEMORY / 2 => (&self.small, SMALL_MEMORY, cores),
            _ => (&self.large, LARGE_MEMORY, cores),
        };
        Turn {
            _memory: shares.take(Claim::new(&None, memory, capacity)).await,
            threads: threads.min(MAX_THREADS),
        }
    }
}

impl Turn {
    /// Dropping the future kills the child.
    pub(super) async fn compile(self, wasm: &[u8], tier: Tier, layout: Layout) -> Result<Vec<u8>> {
        let (memory, time) = (memory_limit(wasm.len()), time_limit(wasm.len()));
        let mut child = Command::new(this_program()?)
            .args([COMMAND, &wasm.len().to_string()])
            .args((tier == Tier::Quick).then_some("quick"))
            .args((layout == Layout::Movable).then_some("movable"))
            .env_clear()
            .env("RAYON_NUM_THREADS", self.threads.to_string())
            .envs(std::env::vars_os().filter(|(name, _)| is_needed_to_start(name)))
            .envs(cache::root().map(|it| (cache::VARIABLE, it)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true)
            .spawn()
            .context("the compiler cannot be started")?;
        // It stays open: the child ends when it closes, even if this process is killed.
        let mut input = child.stdin.take().context("the compiler has no input")?;
        let exchange = async { tokio::join!(input.write_all(wasm), child.wait_with_output()).1 };
        let advice = "simplify or split its largest functions";
        let late = |_| {
            anyhow!(
                "compiling it took over {}; {advice}",
                humantime::format_duration(time)
            )
        };
        let output = timeout(time, exchange).await.map_err(late)??;
        let cause = String::from_utf8_lossy(&output.stderr);
        match output.status.code().and_then(|code| code.try_into().ok()) {
            Some(0) => Ok(output.stdout),
            Some(OUT_OF_MEMORY) => bail!(
                "compiling it took over {} of memory; {advice}",
                in_units(memory)
            ),
            Some(INVALID) => bail!(
                "it is truncated or damaged, or uses what the sandbox lacks ({cause}); build or copy it again"
            ),
            _ => bail!(
                "the compiler ended with {}: {}",
                output.status,
                cause.trim()
            ),
        }
    }
}

/// Whether the system's loader reads this variable.
fn is_needed_to_start(name: &OsStr) -> bool {
    name == "LD_LIBRARY_PATH" || name.eq_ignore_ascii_case("SystemRoot")
}

/// After an upgrade the path leads to another version, whose code this one could not load.
fn this_program() -> io::Result<PathBuf> {
    let running = PathBuf::from("/proc/self/exe");
    // On Windows any user could make that file.
    if cfg!(target_os = "linux") && running.exists() {
        Ok(running)
    } else {
        std::env::current_exe()
    }
}

/// The child's `main`: a component of the given size on standard input, its code on standard output.
pub fn main(mut arguments: impl Iterator<Item = String>) -> ExitCode {
    let size = arguments
        .next()
        .and_then(|it| it.parse().ok())
        .unwrap_or_default();
    let (mut tier, mut layout) = (Tier::Optimized, Layout::Reserved);
    for word in arguments {
        match word.as_str() {
            "quick" => tier = Tier::Quick,
            "movable" => layout = Layout::Movable,
            _ => {}
        }
    }
    // Where memory runs out first, Linux should end this process and not the server.
    if cfg!(target_os = "linux") {
        let _ = std::fs::write("/proc/self/oom_score_adj", "1000");
    }
    let compile = || -> Result<()> {
        let mut wasm = vec![0; size];
        io::stdin().read_exact(&mut wasm)?;
        thread::spawn(move || stop_past(memory_limit(size)));
        thread::spawn(|| {
            let _ = io::stdin().read(&mut [0]);
            std::process::exit(1);
        });
        let functions = match tier {
            Tier::Optimized => Functions::load(&wasm).map(Arc::new),
            Tier::Quick => None,
        };
        let code = engine::compile(tier, layout, &wasm, functions.clone().map(|it| it as _))?;
        functions.inspect(|it| it.save());
        let mut output = io::stdout().lock();
        output.write_all(&code)?;
        Ok(output.flush()?)
    };
    compile().map_or_else(
        |error| {
            eprint!(
                "{}",
                prompthost_core::model::text::shortened(&format!("{error:#}"), 1_000)
            );
            INVALID.into()
        },
        |()| ExitCode::SUCCESS,
    )
}

/// The system's own limits count address space, of which the allocator reserves gigabytes.
fn stop_past(limit: usize) {
    while memory_stats::memory_stats().is_none_or(|it| it.physical_mem <= limit) {
        thread::sleep(Duration::from_millis(5));
    }
    std::process::exit(OUT_OF_MEMORY.into());
}
