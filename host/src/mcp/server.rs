//! What all connections share.

use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

use super::{changes::Changes, held_text::HeldTexts, unread::Unread};
use crate::{loader::Live, telemetry::Metrics};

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
}

impl Server {
    pub fn new(live: Live) -> Arc<Self> {
        Arc::new(Self {
            changes: Changes::follow(live.clone()),
            live,
            stopping: CancellationToken::new(),
            unread: Arc::default(),
            held_texts: HeldTexts::default(),
            metrics: OnceLock::new(),
        })
    }

    /// Stops taking requests. Each transport returns once its calls in flight have finished.
    pub fn stop(&self) {
        self.stopping.cancel();
    }
}
