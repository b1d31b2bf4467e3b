//! The current catalog of a running server.

use std::sync::Arc;

use arc_swap::ArcSwap;
use prompthost_core::model::Caller;
use tokio::sync::watch;

use super::{
    current::{Current, Served, Transport},
    reloader::Reloader,
};
use crate::{
    catalog::Catalog,
    config::{Config, ServerConfig},
    platform::process::ReloadSignal,
};

#[derive(Clone)]
pub struct Live(Arc<Current>);

impl Live {
    /// Returns at once, so that a handshake need not wait for plugins to compile. From then on it
    /// reloads when the config or a plugin's files change, and on SIGHUP.
    pub fn start(config: Config, transport: Transport) -> Self {
        let hangups = ReloadSignal::listen();
        let current = Arc::new(Current {
            transport,
            server: ArcSwap::from_pointee(config.server.clone()),
            served: watch::Sender::new(None),
            changes: watch::Sender::new(()),
        });
        let live = Self(current.clone());
        tokio::spawn(async move { Reloader::new(current, config).run(hangups).await });
        live
    }

    /// The newest, without waiting for plugins.
    pub fn server(&self) -> Arc<ServerConfig> {
        self.0.server.load_full()
    }

    pub fn is_settled(&self) -> bool {
        self.0
            .served
            .borrow()
            .as_ref()
            .is_some_and(|it| it.is_settled)
    }

    /// The newest, as those see it who get no canary. During the start it may lack plugins.
    pub async fn catalog(&self) -> Arc<Catalog> {
        self.catalog_with(|_| true).await
    }

    /// The newest, with the versions that are meant for this caller.
    pub async fn catalog_for(&self, caller: &Caller) -> Arc<Catalog> {
        self.catalog().await.for_caller(caller)
    }

    /// Waits until the start is over.
    pub async fn settled(&self) -> Arc<Catalog> {
        self.catalog_with(|_| false).await
    }

    /// Waits until the catalog `suffices`, or the start is over.
    pub async fn catalog_with(&self, suffices: impl Fn(&Catalog) -> bool) -> Arc<Catalog> {
        let usable = |served: &Option<Served>| {
            let served = served.as_ref()?;
            (served.is_settled || suffices(&served.catalog)).then(|| served.catalog.clone())
        };
        if let Some(catalog) = usable(&self.0.served.borrow()) {
            return catalog;
        }
        let mut receiver = self.0.served.subscribe();
        loop {
            if let Some(catalog) = usable(&receiver.borrow_and_update()) {
                return catalog;
            }
            receiver.changed().await.expect("`self` holds the sender");
        }
    }

    /// Fires after each later change of the catalog or of the server's config.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }
}
