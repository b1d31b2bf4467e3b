//! What all connections share.

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use tokio_util::sync::CancellationToken;

use super::{changes::Changes, held_text::HeldTexts, unread::Unread};
use crate::{clients::setup::Target, loader::Live, telemetry::Metrics};

pub struct Server {
    pub(super) live: Live,
    pub(super) changes: Arc<Changes>,
    /// Cancelled when no more requests should be taken.
    pub(super) stopping: CancellationToken,
    /// Large answers that HTTP clients have yet to read.
    pub(super) unread: Arc<Unread>,
    pub(super) held_texts: HeldTexts,
    /// Kept only once HTTP is served, since nothing else can ask for them.
    pub(super) metrics: OnceLock<Metrics>,
    pub(super) local_page: Option<LocalPage>,
}

/// What `ui` adds to an HTTP server, which is then for the user who started it alone.
pub struct LocalPage {
    /// The only one that logs in.
    pub token: String,
    /// How a client starts a server with the same plugins.
    pub target: Target,
    /// The config file, or the place where one would be found.
    pub config: Option<PathBuf>,
}

impl Server {
    pub fn new(live: Live) -> Arc<Self> {
        Self::with(live, None)
    }

    pub fn with_local_page(live: Live, page: LocalPage) -> Arc<Self> {
        Self::with(live, Some(page))
    }

    fn with(live: Live, local_page: Option<LocalPage>) -> Arc<Self> {
        Arc::new(Self {
            changes: Changes::follow(live.clone()),
            live,
            stopping: CancellationToken::new(),
            unread: Arc::default(),
            held_texts: HeldTexts::default(),
            metrics: OnceLock::new(),
            local_page,
        })
    }

    /// The first call starts them.
    pub(super) fn http_metrics(&self) -> &Metrics {
        self.metrics.get_or_init(Metrics::default)
    }

    /// Stops taking requests. Each transport returns once its calls in flight have finished.
    pub fn stop(&self) {
        self.stopping.cancel();
    }
}
