//! The task that replaces a running server's catalog, as plugins load and files change.

use std::{future::pending, sync::Arc, time::Duration};

use prompthost_pack::Audience;
use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep_until},
};

use super::{
    current::{Current, Served, Transport},
    job::Purpose,
    plugin_set::PluginSet,
    scan::Scanner,
    watch::{ChangeSignal, settle},
};
use crate::{
    catalog::{Catalog, Entry, Failure},
    config::{Config, ServerConfig},
    platform::process::ReloadSignal,
    sandbox::{Optimize, Project},
};

/// The first look for changes comes this long after the start, so the first answer does not pay for it.
const FIRST_LOOK: Duration = Duration::from_millis(250);
/// A change waits this long for the plugins that are loading, so that most edits are one swap.
/// After that it is served without them: a revocation must not wait for a slow compile.
const GRACE: Duration = Duration::from_millis(500);

/// At the start, how often the plugins that have loaded so far are served.
const START_STEP: Duration = Duration::from_millis(200);
/// The first list waits this long for a download or a plugin that does not answer.
const START_PATIENCE: Duration = Duration::from_secs(3);
/// It waits longer while this machine is compiling, but not until clients give up at 30 s.
const LONGEST_START: Duration = Duration::from_secs(20);

const NO_LOGIN: &str = "it has grants, and whoever can reach this server could use them without \
    logging in; add [auth.tokens.NAME] or [auth.oauth] to the config, or allow that with \
    `grants_without_login = true` under [http]";

pub struct Reloader {
    current: Arc<Current>,
    plugins: PluginSet,
    signal: ChangeSignal,
    /// Absent only while it is at work on another thread.
    scanner: Option<Scanner>,
    look_at: Option<Instant>,
    /// Whether a file may have changed under a plugin that was loading.
    look_again: bool,
    /// Set while the plugin set may hold something that the catalog does not.
    swap_by: Option<Instant>,
    /// What the catalog was made with.
    served: Option<Arc<ServerConfig>>,
    /// Present until lists are answered.
    start: Option<Start>,
    /// The plugins that the log has been told need a login.
    refused: Vec<String>,
}

struct Start {
    began: Instant,
    /// When a plugin last loaded, or this machine was last seen working on one.
    progress: Instant,
}

impl Reloader {
    pub fn new(current: Arc<Current>, config: Config) -> Self {
        let signal = ChangeSignal::default();
        let server = Purpose {
            optimize: Optimize::InBackground,
            ..Purpose::LOCAL
        };
        let purpose = match current.transport {
            Transport::Stdio => Purpose {
                project: Project::OfClient,
                ..server
            },
            Transport::LocalPage => Purpose {
                canaries: true,
                ..server
            },
            Transport::Http => Purpose {
                audience: Audience::Shared,
                project: Project::Absent,
                canaries: true,
                ..server
            },
        };
        Self {
            current,
            plugins: PluginSet::new(&config, purpose),
            scanner: Some(Scanner::new(config, signal.clone())),
            signal,
            look_at: Some(Instant::now() + FIRST_LOOK),
            look_again: false,
            swap_by: Some(Instant::now() + START_STEP),
            served: None,
            start: Some(Start {
                began: Instant::now(),
                progress: Instant::now(),
            }),
            refused: Vec::new(),
        }
    }

    pub async fn run(mut self, mut hangups: ReloadSignal) {
        let mut signals = self.signal.listen();
        loop {
            let loading = self.plugins.is_loading();
            let is_due = self
                .swap_by
                .is_some_and(|by| !loading || by <= Instant::now());
            if is_due {
                self.swap().await;
                continue;
            }
            let retry_at = self.plugins.next_retry();
            tokio::select! {
                () = self.plugins.advance(), if loading => {
                    self.start.iter_mut().for_each(|start| start.progress = Instant::now());
                    self.swap_by.get_or_insert_with(|| Instant::now() + GRACE);
                    if std::mem::take(&mut self.look_again) {
                        self.look_at = Some(Instant::now() + GRACE);
                    }
                }
                () = at(self.swap_by) => {}
                () = at(retry_at) => self.plugins.retry(),
                () = at(self.look_at) => self.look(Trust::Stamps).await,
                Ok(()) = signals.changed() => {
                    settle(&mut signals).await;
                    self.look(Trust::Stamps).await;
                }
                Some(()) = hangups.next() => {
                    tracing::info!("reloading on SIGHUP");
                    self.look(Trust::Nothing).await;
                }
            }
        }
    }

    /// Reads the config, and starts loading whatever has changed.
    async fn look(&mut self, trust: Trust) {
        self.look_at = None;
        let Some(mut scanner) = self.scanner.take() else {
            return;
        };
        let Ok((stamps, scanner)) = spawn_blocking(move || (scanner.scan(), scanner)).await else {
            return tracing::error!("reloading has stopped; restart the server to apply changes");
        };
        if **self.current.server.load() != scanner.config.server {
            self.current
                .server
                .store(Arc::new(scanner.config.server.clone()));
        }
        self.plugins.follow(&scanner.config);
        for (name, stamp) in &stamps {
            self.look_again |= self
                .plugins
                .refresh(name, (trust == Trust::Stamps).then_some(stamp));
        }
        self.look_at = scanner.next_look().map(Instant::from_std);
        self.scanner = Some(scanner);
        self.swap_by.get_or_insert_with(|| Instant::now() + GRACE);
    }

    /// Ends the start once every plugin has loaded, or the rest are not worth waiting for.
    fn advance_start(&mut self) {
        let Some(start) = &mut self.start else { return };
        if self.plugins.is_loading() {
            if self.served.is_none() {
                self.plugins.recall_loading();
            }
            if self.plugins.is_working() {
                start.progress = Instant::now();
            }
            if start.progress.elapsed() < START_PATIENCE && start.began.elapsed() < LONGEST_START {
                return;
            }
            let awaited = self.plugins.awaited().join(", ");
            tracing::warn!("serving the other plugins while still waiting for {awaited}");
        }
        self.start = None;
    }

    /// What can be served. Over HTTP with no login, every user of the machine could use a grant.
    fn entries(&mut self, server: &ServerConfig) -> Vec<Entry> {
        let mut entries = self.plugins.entries();
        let is_open = self.current.transport == Transport::Http
            && !server.auth.is_set()
            && !server.http.grants_without_login;
        let told = std::mem::take(&mut self.refused);
        for entry in entries.iter_mut().filter(|it| is_open && !it.is_canary) {
            let plugin = entry.state.as_ref().ok().map(|validated| &validated.plugin);
            if let Some(plugin) = plugin.filter(|it| it.access().reaches_outside()) {
                if !told.contains(&entry.name) {
                    tracing::warn!("plugin {:?} is unavailable: {NO_LOGIN}", entry.name);
                }
                self.refused.push(entry.name.clone());
                let last_known = Some(plugin.manifest().clone());
                entry.state = Err(Failure {
                    cause: NO_LOGIN.into(),
                    last_known,
                });
            }
        }
        // The order in which a catalog gives them back.
        entries.sort_by_key(|entry| entry.is_canary);
        entries
    }

    /// Replaces the catalog, if the plugin set differs from it. Calls in flight keep the old one.
    async fn swap(&mut self) {
        let was_starting = self.start.is_some();
        self.advance_start();
        self.swap_by = self.start.as_ref().map(|_| Instant::now() + START_STEP);
        let server = self.current.server.load_full();
        let entries = self.entries(&server);
        let old = self.current.served.borrow().clone().map(|it| it.catalog);
        let is_current =
            |old: &Arc<_>| holds(old, &entries) && self.served.as_ref() == Some(&server);
        let (count, page_size) = (
            entries.iter().filter(|it| !it.is_canary).count(),
            server.page_size,
        );
        let (catalog, is_new) = match old.filter(is_current) {
            Some(catalog) => (catalog, false),
            None => match spawn_blocking(move || Catalog::merge(entries, page_size)).await {
                Ok(catalog) => (Arc::new(catalog), true),
                Err(_) => return,
            },
        };
        let is_settled = self.start.is_none();
        self.current.served.send_replace(Some(Served {
            catalog,
            is_settled,
        }));
        // A change of login alone must be heard of too, since it ends sessions.
        let server_changed = self
            .served
            .replace(server.clone())
            .is_some_and(|old| old != server);
        if is_new && !was_starting || server_changed {
            tracing::info!("reloaded; plugins enabled: {count}");
            self.current.changes.send_replace(());
        }
        self.plugins.report();
        drop(self.plugins.remember());
    }
}

/// What may be taken as proof that a plugin's files are unchanged.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    Stamps,
    Nothing,
}

async fn at(time: Option<Instant>) {
    match time {
        Some(time) => sleep_until(time).await,
        None => pending().await,
    }
}

/// Whether `catalog` was merged from these entries.
fn holds(catalog: &Catalog, entries: &[Entry]) -> bool {
    let same = |(old, new): (&Entry, &Entry)| {
        let same_state = match (&old.state, &new.state) {
            (Ok(old), Ok(new)) => Arc::ptr_eq(old, new),
            (Err(old), Err(new)) => old.cause == new.cause,
            _ => false,
        };
        let warnings = |entry: &Entry| entry.account.as_ref().map(|it| it.warnings());
        same_state
            && old.version_name() == new.version_name()
            && old.exposure == new.exposure
            && (&old.source, &old.fallback_cause) == (&new.source, &new.fallback_cause)
            && warnings(old) == warnings(new)
    };
    let held = || catalog.entries().chain(catalog.canaries());
    held().count() == entries.len() && held().zip(entries).all(same)
}
