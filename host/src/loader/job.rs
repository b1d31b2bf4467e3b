//! One attempt to bring a plugin up to date.

use std::{pin::pin, sync::Arc, time::Duration};

use anyhow::Result;
use prompthost_core::{declared::BadSetting, long_work};
use prompthost_pack::{Account, Audience};
use tokio::{sync::Semaphore, task::spawn_blocking, time::timeout};

use super::stamp::Stamp;
use crate::{
    catalog::ValidatedPlugin,
    config::{PluginConfig, Source},
    sandbox::{Optimize, Project, Sandbox},
    source::{self, Package},
};

/// A plugin that loaded.
#[derive(Clone)]
pub struct LastGood {
    pub validated: Arc<ValidatedPlugin>,
    /// What `validated` was made with.
    pub config: PluginConfig,
    /// The trusted key that signed its bytes.
    signer: Option<String>,
    pin: String,
    pub account: Option<Arc<Account>>,
}

impl LastGood {
    /// Whether the pin and the trusted keys of `config` let these bytes run.
    pub fn check(&self, config: &PluginConfig) -> Result<()> {
        source::permit(config, &self.pin, self.signer.as_deref())
    }

    /// Takes the grants and limits of `config`. It runs no guest code, so it is done at once.
    pub fn apply_grants(&mut self, config: &PluginConfig) {
        if (&self.config.grants, self.config.limits) != (&config.grants, config.limits) {
            self.validated = Arc::new(self.validated.with_config(config));
            self.config.grants = config.grants.clone();
            self.config.limits = config.limits;
        }
    }

    /// The same bytes under `config`, whose grants and limits it has already.
    async fn apply_settings(mut self, config: &PluginConfig) -> Result<Self> {
        if self.config.settings != config.settings {
            let plugin = self.validated.plugin.described_for(config).await?;
            let mut new = long_work::run(true, || ValidatedPlugin::new(plugin, &config.settings))?;
            new.table = self.validated.table.clone();
            self.validated = Arc::new(new);
        }
        self.config = config.clone();
        Ok(self)
    }
}

pub struct Job {
    pub name: String,
    pub config: PluginConfig,
    pub previous: Option<LastGood>,
}

pub struct Attempt {
    /// The state of the plugin's files just before they were read.
    pub stamp: Stamp,
    pub result: Result<LastGood>,
    /// Why `result` holds the last good bytes rather than the present ones.
    pub fallback_cause: Option<anyhow::Error>,
    /// Whether it failed to download, which the next try may not.
    pub is_transient: bool,
}

/// What a catalog is loaded for.
#[derive(Clone, Copy)]
pub struct Purpose {
    pub audience: Audience,
    pub project: Project,
    /// Whether canaries are loaded. Only callers who log in can get one.
    pub canaries: bool,
    pub optimize: Optimize,
}

impl Purpose {
    pub const LOCAL: Self = Self {
        audience: Audience::Local,
        project: Project::AroundUs,
        canaries: false,
        optimize: Optimize::Never,
    };
}

/// What all jobs share.
pub struct LoadContext {
    pub sandbox: Result<Arc<Sandbox>, String>,
    pub purpose: Purpose,
    turns: Semaphore,
    /// Each job that is reading files holds a copy.
    readers: Arc<()>,
}

impl LoadContext {
    /// Enough to keep the cores busy while some wait for the disk.
    const PARALLEL_LOADS: usize = 8;
    const TURN: Duration = Duration::from_millis(100);

    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            sandbox: Sandbox::new(purpose.project, purpose.optimize)
                .map_err(|error| format!("{error:#}")),
            turns: Semaphore::new(Self::PARALLEL_LOADS),
            readers: Arc::default(),
        }
    }

    /// Whether this machine is reading or compiling, as opposed to waiting for a server or a guest.
    pub fn is_working(&self) -> bool {
        Arc::strong_count(&self.readers) > 1
            || self.sandbox.as_ref().is_ok_and(|it| it.is_compiling())
    }
}

impl Job {
    pub async fn run(self, context: &LoadContext) -> Attempt {
        let turn = context.turns.acquire().await;
        let mut loading = pin!(self.attempt(context));
        // A slow plugin goes on without its turn, so that it holds nobody up.
        if let Ok(attempt) = timeout(LoadContext::TURN, &mut loading).await {
            return attempt;
        }
        drop(turn);
        loading.await
    }

    async fn attempt(&self, context: &LoadContext) -> Attempt {
        let (stamp, package) = self.read(context).await;
        let is_transient = package.is_err() && matches!(self.config.source, Source::Remote(_));
        let is_withdrawn = self.is_withdrawn(&package);
        let mut result = self
            .load(package, context)
            .await
            .map_err(|error| self.placed(error));
        let mut fallback_cause = None;
        if result.is_err()
            && !is_withdrawn
            && let Some(kept) = self.last_good().await
        {
            fallback_cause = std::mem::replace(&mut result, Ok(kept)).err();
        }
        Attempt {
            stamp,
            result,
            fallback_cause,
            is_transient,
        }
    }

    async fn read(&self, context: &LoadContext) -> (Stamp, Result<Package>) {
        let config = self.config.clone();
        if let Source::Remote(remote) = &config.source {
            return (
                Stamp::of(&config),
                source::open_remote(remote, &config).await,
            );
        }
        let (reader, audience) = (context.readers.clone(), context.purpose.audience);
        let read = spawn_blocking(move || {
            let _reading = reader;
            (Stamp::of(&config), source::open(&config, audience))
        });
        read.await
            .unwrap_or_else(|lost| (Stamp::default(), Err(lost.into())))
    }

    /// Whether the last good version may hold what the admin has taken away: the whole source, or
    /// any file of a library, which goes on without a bad file anyway.
    fn is_withdrawn(&self, package: &Result<Package>) -> bool {
        let was_library = self
            .previous
            .as_ref()
            .is_some_and(|it| it.account.is_some());
        let is_gone = matches!(&self.config.source, Source::Path(path) if !path.is_file());
        was_library || package.is_err() && is_gone
    }

    async fn load(&self, package: Result<Package>, context: &LoadContext) -> Result<LastGood> {
        let sandbox = context.sandbox.clone().map_err(anyhow::Error::msg)?;
        let package = package?;
        let is_signed = self.config.trusted_keys.is_some();
        let signer = long_work::run(is_signed, || source::verify(&self.config, &package))?;
        let (pin, account) = (
            self.config.pin.clone().unwrap_or(package.pin),
            package.account,
        );
        let same_bytes = |good: &LastGood| good.validated.plugin.digest() == package.wasm.digest();
        if let Some(previous) = self.previous.clone().filter(same_bytes) {
            return LastGood {
                signer,
                pin,
                account,
                ..previous
            }
            .apply_settings(&self.config)
            .await;
        }
        let validated =
            ValidatedPlugin::load(&sandbox, &self.name, package.wasm, &self.config).await?;
        Ok(LastGood {
            validated: Arc::new(validated),
            config: self.config.clone(),
            signer,
            pin,
            account,
        })
    }

    /// Adds the file and line to an error about a setting.
    fn placed(&self, error: anyhow::Error) -> anyhow::Error {
        let setting = error.downcast_ref::<BadSetting>();
        match setting.and_then(|bad| self.config.places.of(&bad.name)) {
            Some(place) => error.context(place.clone()),
            None => error,
        }
    }

    /// Bytes from another source are no stand-in: the admin has stopped asking for them.
    async fn last_good(&self) -> Option<LastGood> {
        let previous = self.previous.clone()?;
        previous.check(&self.config).ok()?;
        if previous.config.source != self.config.source {
            return None;
        }
        previous.apply_settings(&self.config).await.ok()
    }
}

impl Attempt {
    /// For a job that was cancelled or panicked.
    pub fn lost(error: tokio::task::JoinError) -> Self {
        Self {
            stamp: Stamp::default(),
            result: Err(error.into()),
            fallback_cause: None,
            is_transient: false,
        }
    }
}
