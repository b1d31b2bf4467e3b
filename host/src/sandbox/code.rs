//! A component's compiled code. In a server it starts as quick code, and optimised code replaces it.

use std::{sync::Arc, time::Duration};

use anyhow::{Result, bail};
use arc_swap::ArcSwap;
use prompthost_core::model::{
    Wasm,
    text::{escape_line, is_lfs_pointer},
};
use tokio::{sync::OnceCell, time::sleep};
use tokio_util::task::AbortOnDropHandle;

use super::{
    compiler::Urgency,
    engine::Tier,
    program::Program,
    toolchain::{Compiled, Toolchain},
};

/// From about this size, compiling takes long enough to look like a hang.
const SLOW_TO_COMPILE: usize = 1 << 20;
/// A server's first answers come before optimising, and one that ends at once is spared the work.
const PAUSE: Duration = Duration::from_secs(1);

/// When a component is optimised, if the cache does not have it so already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Optimize {
    /// For a command that makes a few calls and ends.
    Never,
    /// For a server.
    InBackground,
    /// For a verdict on the plugin, which should be one on the code that servers end up with.
    First,
}

pub struct Code {
    program: Arc<ArcSwap<Program>>,
    _optimizing: Option<AbortOnDropHandle<()>>,
}

/// Filled by the first plugin with this code; others with the same digest wait for it.
pub type CodeSlot = OnceCell<Result<Arc<Code>, String>>;

impl Code {
    /// `name` is that of the plugin that asks, for the log.
    pub async fn load(
        toolchain: &Arc<Toolchain>,
        name: &str,
        wasm: Wasm,
        optimize: Optimize,
    ) -> Result<Self> {
        check_header(wasm.bytes())?;
        let (compiled, tier) = soonest(toolchain, &wasm, optimize).await?;
        let program = Arc::new(ArcSwap::from_pointee(Program::link(compiled).await?));
        if tier == Tier::Optimized {
            report_optimized(name);
        }
        let optimizing = (tier == Tier::Quick && optimize == Optimize::InBackground).then(|| {
            tokio::spawn(replace(
                toolchain.clone(),
                name.into(),
                wasm,
                program.clone(),
            ))
        });
        Ok(Self {
            program,
            _optimizing: optimizing.map(AbortOnDropHandle::new),
        })
    }

    /// The best that there is so far. A call stays with the one that it began with.
    pub fn program(&self) -> Arc<Program> {
        self.program.load_full()
    }
}

async fn soonest(
    toolchain: &Arc<Toolchain>,
    wasm: &Wasm,
    optimize: Optimize,
) -> Result<(Compiled, Tier)> {
    let tiers = match optimize {
        Optimize::First => &[Tier::Optimized][..],
        _ => &[Tier::Optimized, Tier::Quick],
    };
    for &tier in tiers {
        if let Some(compiled) = toolchain.cached(wasm, tier).await {
            return Ok((compiled, tier));
        }
    }
    // The command line shows a spinner while this span is open.
    let _progress = (wasm.bytes().len() >= SLOW_TO_COMPILE)
        .then(|| tracing::info_span!(target: "prompthost::compile", "compile"));
    let compile = |tier| toolchain.compile(wasm, tier, Urgency::Awaited);
    if optimize != Optimize::First {
        match compile(Tier::Quick).await {
            Ok(compiled) => return Ok((compiled, Tier::Quick)),
            // The quick compiler lacks a few instructions, so the other has the last word.
            Err(error) => tracing::debug!("no quick code for {}: {error:#}", wasm.digest()),
        }
    }
    Ok((compile(Tier::Optimized).await?, Tier::Optimized))
}

async fn replace(
    toolchain: Arc<Toolchain>,
    name: String,
    wasm: Wasm,
    program: Arc<ArcSwap<Program>>,
) {
    sleep(PAUSE).await;
    while toolchain.is_busy() {
        sleep(PAUSE).await;
    }
    let compiled = toolchain.compile(&wasm, Tier::Optimized, Urgency::Background);
    match async { Program::link(compiled.await?).await }.await {
        Ok(optimized) => {
            program.store(optimized.into());
            report_optimized(&name);
        }
        Err(error) => tracing::warn!(
            "plugin \"{name}\" goes on with slower code: {}",
            escape_line(&format!("{error:#}"))
        ),
    }
}

fn report_optimized(name: &str) {
    tracing::debug!("plugin \"{name}\" runs optimised code");
}

fn check_header(wasm: &[u8]) -> Result<()> {
    match wasm {
        [] => bail!("the file is empty; build or copy it again"),
        [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => bail!(
            "it is a core WebAssembly module, not a component; \
             build it with `prompthost build`, or wrap it with `wasm-tools component new`"
        ),
        [0, b'a', b's', b'm', ..] => Ok(()),
        _ if is_lfs_pointer(wasm) => {
            bail!("it is a Git LFS pointer, not the file; run `git lfs pull`")
        }
        _ => bail!("it is not a WebAssembly file; name the plugin's .wasm component"),
    }
}
