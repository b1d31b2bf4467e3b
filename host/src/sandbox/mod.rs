//! Compiles plugins and runs each call in a fresh, limited instance.
//! The only module that knows wasmtime and the WIT.

mod call;
mod code;
pub mod compiler;
mod convert;
mod engine;
mod environment;
mod files;
mod git;
mod grants;
mod guest_log;
mod http;
mod library;
mod memory;
mod plugin;
mod program;
mod project;
mod schedule;
mod state;
mod tally;
mod ticker;
mod toolchain;

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use anyhow::anyhow;
use parking_lot::Mutex;
use prompthost_core::{
    long_work,
    model::{Manifest, Wasm, sha256},
};

pub use self::{
    call::{Call, Context, Interface, Offer, PromptReply},
    code::Optimize,
    grants::config_lines,
    http::Responder,
    plugin::Plugin,
    project::Project,
    schedule::CONCURRENT_CALLS,
};
use self::{
    code::{Code, CodeSlot},
    environment::{Environment, Shared},
    schedule::{PluginQuota, Pool},
    tally::Tally,
    toolchain::Toolchain,
};
use crate::{cache::Cache, config::PluginConfig};

/// Loads plugins, which then share its engines and its limits.
pub struct Sandbox {
    shared: Arc<Shared>,
    toolchain: Arc<Toolchain>,
    optimize: Optimize,
    /// By the digest of what is compiled.
    code: Mutex<HashMap<String, Weak<CodeSlot>>>,
    /// By the plugin's name.
    quotas: Mutex<HashMap<String, Weak<PluginQuota>>>,
}

impl Sandbox {
    pub fn new(project: Project, optimize: Optimize) -> anyhow::Result<Arc<Self>> {
        Self::with_transport(http::Transport::network(), project, None, optimize)
    }

    /// A sandbox in which `responder`, not the network, answers granted HTTP requests.
    /// With `stopped_at`, guests' wall clocks stand still at that time since 1970.
    pub fn with_responder(
        responder: Responder,
        stopped_at: Option<Duration>,
    ) -> anyhow::Result<Arc<Self>> {
        Self::with_transport(
            http::Transport::Canned(responder),
            Project::Absent,
            stopped_at,
            Optimize::First,
        )
    }

    fn with_transport(
        transport: http::Transport,
        project: Project,
        stopped_at: Option<Duration>,
        optimize: Optimize,
    ) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            toolchain: Arc::new(Toolchain::new()?),
            optimize,
            shared: Arc::new(Shared {
                instances: Pool::default(),
                memory: Tally::default(),
                transport,
                project,
                stopped_at,
            }),
            code: Mutex::default(),
            quotas: Mutex::default(),
        }))
    }

    pub fn is_compiling(&self) -> bool {
        self.toolchain.is_busy()
    }

    pub fn cache(&self) -> &Cache {
        &self.toolchain.cache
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
        let is_large = wasm.bytes().len() > 4 << 20;
        let (wasm, library) = long_work::run(is_large, || library::split(wasm));
        let slot = shared(&self.code, wasm.digest(), CodeSlot::new);

        // Dropping this future ends the compiler, and whoever else waits for these bytes starts one.
        let compile = async || {
            let code = Code::load(&self.toolchain, name, wasm, self.optimize).await;
            code.map(Arc::new).map_err(|error| format!("{error:#}"))
        };
        let code = slot.get_or_init(compile).await.clone();
        let code = code.map_err(|cause| anyhow!(cause))?;
        let (sandbox, entry) = (self.clone(), key.clone());
        let read = move || serde_json::from_slice::<Manifest>(&sandbox.cache().read(&entry)?).ok();
        let cached = tokio::task::spawn_blocking(read).await?;

        let quota = shared(&self.quotas, name, || PluginQuota::new(name));
        let bare = Environment::for_describe(&self.shared, name, library, quota, config.limits);
        let manifest = match cached {
            Some(manifest) => manifest,
            None => {
                let manifest = plugin::describe(&bare, &code, settings).await?;
                let write =
                    || serde_json::to_vec(&manifest).map(|it| self.cache().write(&key, &it));
                long_work::run(true, write)?;
                manifest
            }
        };
        Ok(Plugin::new(
            &bare,
            digest,
            code,
            slot,
            manifest.into(),
            config,
        ))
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
