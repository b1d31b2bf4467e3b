//! Compiles plugins and runs each call in a fresh, limited instance.
//! The only module that knows wasmtime and the WIT.

mod bindings;
mod convert;
mod engine;
mod files;
mod grants;
mod guest_log;
mod http;
mod memory;
mod plugin;
mod post_return;
mod program;
mod runner;
mod schedule;
mod state;
mod ticker;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock, Weak},
    time::Duration,
};

use anyhow::{Context as _, anyhow};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use wasmtime::{Engine, component::Linker};

pub use self::{
    grants::config_lines,
    http::Responder,
    plugin::{Call, Context, Interface, Offer, Plugin, PromptReply},
    schedule::CONCURRENT_CALLS,
};
use self::{memory::Tally, program::Program, state::State, ticker::Ticker};
use crate::{
    cache::Cache,
    config::PluginConfig,
    model::{Manifest, Wasm, sha256},
};

/// Filled by the first plugin with these bytes; others with the same digest wait for it.
type ProgramSlot = OnceLock<Result<Arc<Program>, String>>;

/// What all plugins share.
pub struct Sandbox {
    engine: Engine,
    compiler: wasmtime::Config,
    /// Without WASI and with it, each made at its first use.
    linkers: [OnceLock<Linker<State>>; 2],
    cache: Cache,
    programs: Mutex<HashMap<String, Weak<ProgramSlot>>>,
    ticker: Ticker,
    /// One permit for each instance that the pool holds, since a full pool fails rather than waits.
    instances: Arc<Semaphore>,
    memory: Tally,
    transport: http::Transport,
    /// The time since 1970 at which guests' wall clocks stand still.
    stopped_at: Option<Duration>,
}

impl Sandbox {
    pub fn new() -> anyhow::Result<Arc<Self>> {
        Self::with_transport(http::Transport::network(), None)
    }

    /// A sandbox in which `responder`, not the network, answers granted HTTP requests.
    /// With `stopped_at`, guests' wall clocks stand still at that time since 1970.
    pub fn with_responder(
        responder: Responder,
        stopped_at: Option<Duration>,
    ) -> anyhow::Result<Arc<Self>> {
        Self::with_transport(http::Transport::Canned(responder), stopped_at)
    }

    fn with_transport(
        transport: http::Transport,
        stopped_at: Option<Duration>,
    ) -> anyhow::Result<Arc<Self>> {
        let (engine, compiler) = engine::create().context("cannot start the WebAssembly engine")?;
        Ok(Arc::new(Self {
            linkers: Default::default(),
            cache: Cache::open(),
            programs: Mutex::default(),
            ticker: Ticker::start(&engine)?,
            instances: Arc::new(Semaphore::new(engine::INSTANCES as usize)),
            memory: Tally::default(),
            transport,
            stopped_at,
            engine,
            compiler,
        }))
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// Compiles and describes a plugin, or takes both from the cache.
    pub async fn load(
        self: &Arc<Self>,
        name: &str,
        wasm: Wasm,
        config: &PluginConfig,
    ) -> anyhow::Result<Plugin> {
        let digest = wasm.digest().to_owned();
        let settings = serde_json::to_string(&config.settings)?;
        let key =
            sha256(format!("{} {digest} {settings}", env!("CARGO_PKG_VERSION"))) + ".manifest";
        let slot = self.program_slot(&digest);

        let (sandbox, shared, entry) = (self.clone(), slot.clone(), key.clone());
        let (program, cached) = tokio::task::spawn_blocking(move || {
            let compile = || Program::load(&sandbox, &wasm).map_err(|error| format!("{error:#}"));
            let program = shared.get_or_init(|| compile().map(Arc::new)).clone();
            let json = sandbox.cache.read(&entry);
            (
                program,
                json.and_then(|json| serde_json::from_slice::<Manifest>(&json).ok()),
            )
        })
        .await?;
        let program = program.map_err(|cause| anyhow!(cause))?;

        let manifest = match cached {
            Some(manifest) => manifest,
            None => {
                let manifest = plugin::describe(self, name, &program, config, settings).await?;
                self.cache.write(&key, &serde_json::to_vec(&manifest)?);
                manifest
            }
        };
        Ok(Plugin::new(
            self, name, digest, program, slot, manifest, config,
        ))
    }

    fn linker(&self, with_wasi: bool) -> &Linker<State> {
        let link = || state::linker(&self.engine, with_wasi).expect("no import is defined twice");
        self.linkers[usize::from(with_wasi)].get_or_init(link)
    }

    fn program_slot(&self, digest: &str) -> Arc<ProgramSlot> {
        let mut programs = self.programs.lock();
        programs
            .get(digest)
            .and_then(Weak::upgrade)
            .unwrap_or_else(|| {
                if programs.len() == programs.capacity() {
                    programs.retain(|_, slot| slot.strong_count() > 0);
                }
                let slot = Arc::default();
                programs.insert(digest.to_owned(), Arc::downgrade(&slot));
                slot
            })
    }
}
