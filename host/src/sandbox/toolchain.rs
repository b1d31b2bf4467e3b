//! Gives a component's machine code from the cache, or has it compiled once among all the
//! processes that share the cache.

use std::{
    fs::{File, TryLockError},
    hash::{DefaultHasher, Hash, Hasher},
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::{Context as _, Result, anyhow};
use prompthost_core::model::Wasm;
use tokio::{
    task::spawn_blocking,
    time::{sleep, timeout},
};
use wasmtime::{
    Engine,
    component::{Component, Linker},
};

use super::{
    compiler::{self, Compiler, Urgency},
    engine::{self, Layout, Tier},
    state::State,
    ticker::Ticker,
};
use crate::cache::Cache;

/// Raised whenever the same bytes and engine would compile to other code, so that no earlier entry
/// of the cache is used.
const CODE_FORMAT: u8 = 2;
/// A blocking wait for a lock could not be cancelled.
const LOCK_POLL: Duration = Duration::from_millis(5);

/// What runs the code of one tier.
pub struct Runtime {
    pub engine: Engine,
    pub ticker: Ticker,
    /// Without WASI and with it, each made at its first use.
    pub linkers: [OnceLock<Linker<State>>; 2],
    layout: Layout,
}

impl Runtime {
    fn new(tier: Tier, layout: Layout) -> Result<Arc<Self>> {
        let (engine, layout) =
            engine::create(tier, layout).context("cannot start the WebAssembly engine")?;
        Ok(Arc::new(Self {
            ticker: Ticker::start(&engine)?,
            engine,
            linkers: Default::default(),
            layout,
        }))
    }

    fn key(&self, wasm: &Wasm) -> String {
        let mut settings = DefaultHasher::new();
        (self.engine.precompile_compatibility_hash(), CODE_FORMAT).hash(&mut settings);
        format!("{}-{:016x}.code", wasm.digest(), settings.finish())
    }
}

pub struct Compiled {
    pub runtime: Arc<Runtime>,
    pub component: Component,
}

pub struct Toolchain {
    pub cache: Cache,
    compiler: Compiler,
    optimized: Arc<Runtime>,
    /// A warm start never makes it.
    quick: OnceLock<Result<Arc<Runtime>, String>>,
    /// Each compilation that a plugin's load waits for holds a copy.
    awaited: Arc<()>,
}

impl Toolchain {
    pub fn new() -> Result<Self> {
        Ok(Self {
            optimized: Runtime::new(Tier::Optimized, Layout::Reserved)?,
            quick: OnceLock::new(),
            cache: Cache::open(),
            compiler: Compiler::default(),
            awaited: Arc::default(),
        })
    }

    pub fn is_busy(&self) -> bool {
        Arc::strong_count(&self.awaited) > 1
    }

    fn runtime(&self, tier: Tier) -> Result<Arc<Runtime>> {
        let new = || Runtime::new(tier, self.optimized.layout).map_err(|it| format!("{it:#}"));
        match tier {
            Tier::Optimized => Ok(self.optimized.clone()),
            Tier::Quick => self
                .quick
                .get_or_init(new)
                .clone()
                .map_err(|it| anyhow!(it)),
        }
    }

    pub async fn cached(self: &Arc<Self>, wasm: &Wasm, tier: Tier) -> Option<Compiled> {
        let (toolchain, wasm) = (self.clone(), wasm.clone());
        let load = move || {
            let runtime = toolchain.runtime(tier).ok()?;
            let component = toolchain.map(&runtime.engine, &runtime.key(&wasm))?;
            Some(Compiled { runtime, component })
        };
        spawn_blocking(load).await.ok()?
    }

    /// Code that is mapped from its file takes memory only where it runs.
    fn map(&self, engine: &Engine, key: &str) -> Option<Component> {
        self.cache.with_verified(key, |path| {
            // SAFETY: only this user can write to the file, its checksum has just been verified, and
            // entries are replaced by renaming, never changed in place.
            unsafe {
                match cfg!(windows) {
                    // There a mapped file could be neither replaced nor deleted.
                    true => Component::deserialize(engine, std::fs::read(path).ok()?).ok(),
                    false => Component::deserialize_file(engine, path).ok(),
                }
            }
        })
    }

    /// Dropping the future ends the compiler, and whoever else waits for this code starts one.
    pub async fn compile(
        self: &Arc<Self>,
        wasm: &Wasm,
        tier: Tier,
        urgency: Urgency,
    ) -> Result<Compiled> {
        let _awaited = (urgency == Urgency::Awaited).then(|| self.awaited.clone());
        let runtime = self.runtime(tier)?;
        let (key, size) = (runtime.key(wasm), wasm.bytes().len());
        let turn = self.compiler.turn(size, urgency).await;
        // The process that holds the lock may have been suspended.
        let lock = timeout(compiler::time_limit(size), self.lock(&key)).await;
        if let Some(compiled) = self.cached(wasm, tier).await {
            return Ok(compiled);
        }
        tracing::debug!("compiling {} code for {}", tier.name(), wasm.digest());
        let code = turn.compile(wasm.bytes(), tier, runtime.layout).await?;
        let toolchain = self.clone();
        spawn_blocking(move || {
            toolchain.cache.write(&key, &code);
            drop(lock);
            // SAFETY: this same program has just compiled `code`, under this engine's settings.
            let fresh = || unsafe { Component::deserialize(&runtime.engine, &code) };
            let component = (toolchain.map(&runtime.engine, &key).map_or_else(fresh, Ok))
                .map_err(|error| anyhow!("it needs more than the sandbox allows ({error:#})"))?;
            Ok(Compiled { runtime, component })
        })
        .await?
    }

    /// Where files cannot be locked, each process compiles for itself.
    async fn lock(&self, key: &str) -> Option<File> {
        let file = self.cache.lock_file(key)?;
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            sleep(LOCK_POLL).await;
        }
        Some(file)
    }
}
