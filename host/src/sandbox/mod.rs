//! Compiles plugins and runs each call in a fresh, limited instance.
//! The only module that knows wasmtime and the WIT.

mod bindings;
pub mod compiler;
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
use tokio::sync::OnceCell;
use wasmtime::{Engine, component::Linker};

use self::{
    compiler::Compiler,
    memory::Tally,
    program::Program,
    schedule::{Lane, Pool},
    state::State,
    ticker::Ticker,
};
pub use self::{
    grants::config_lines,
    http::Responder,
    plugin::{Call, Context, Interface, Offer, Plugin, PromptReply},
    schedule::CONCURRENT_CALLS,
};
use crate::{
    cache::Cache,
    config::PluginConfig,
    long_work,
    model::{Manifest, Wasm, sha256},
};

/// Filled by the first plugin with these bytes; others with the same digest wait for it.
type ProgramSlot = OnceCell<Result<Arc<Program>, String>>;

/// What all plugins share.
pub struct Sandbox {
    engine: Engine,
    compiler: Compiler,
    /// Without WASI and with it, each made at its first use.
    linkers: [OnceLock<Linker<State>>; 2],
    cache: Cache,
    programs: Mutex<HashMap<String, Weak<ProgramSlot>>>,
    ticker: Ticker,
    instances: Pool,
    /// By the plugin's name.
    lanes: Mutex<HashMap<String, Weak<Lane>>>,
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
        let (engine, layout) = engine::create().context("cannot start the WebAssembly engine")?;
        Ok(Arc::new(Self {
            linkers: Default::default(),
            cache: Cache::open(),
            programs: Mutex::default(),
            ticker: Ticker::start(&engine)?,
            instances: Pool::default(),
            lanes: Mutex::default(),
            memory: Tally::default(),
            transport,
            stopped_at,
            engine,
            compiler: Compiler::new(layout),
        }))
    }

    pub fn is_compiling(&self) -> bool {
        self.compiler.is_busy()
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
        let slot = shared(&self.programs, &digest, ProgramSlot::new);

        // Dropping this future ends the compiler, and whoever else waits for these bytes starts one.
        let compile = async || {
            let program = Program::load(self, wasm).await;
            program.map(Arc::new).map_err(|error| format!("{error:#}"))
        };
        let program = slot.get_or_init(compile).await.clone();
        let program = program.map_err(|cause| anyhow!(cause))?;
        let (sandbox, entry) = (self.clone(), key.clone());
        let read = move || serde_json::from_slice::<Manifest>(&sandbox.cache.read(&entry)?).ok();
        let cached = tokio::task::spawn_blocking(read).await?;

        let manifest = match cached {
            Some(manifest) => manifest,
            None => {
                let manifest = plugin::describe(self, name, &program, config, settings).await?;
                let write = || serde_json::to_vec(&manifest).map(|it| self.cache.write(&key, &it));
                long_work::run(true, write)?;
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

    fn lane(&self, plugin: &str) -> Arc<Lane> {
        shared(&self.lanes, plugin, || Lane::new(plugin))
    }
}

/// The value under `key`, for as long as anyone uses it.
fn shared<T>(
    table: &Mutex<HashMap<String, Weak<T>>>,
    key: &str,
    new: impl FnOnce() -> T,
) -> Arc<T> {
    let mut table = table.lock();
    table.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
        if table.len() == table.capacity() {
            table.retain(|_, value| value.strong_count() > 0);
        }
        let value = Arc::new(new());
        table.insert(key.to_owned(), Arc::downgrade(&value));
        value
    })
}
