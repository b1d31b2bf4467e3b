//! What the reloader publishes, and the server reads.

use std::sync::Arc;

use arc_swap::ArcSwap;
use tokio::sync::watch;

use crate::{catalog::Catalog, config::ServerConfig};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    Stdio,
    Http,
    /// HTTP for the user who started the process alone, as `ui` serves it.
    LocalPage,
}

pub struct Current {
    pub transport: Transport,
    pub server: ArcSwap<ServerConfig>,
    pub served: watch::Sender<Option<Served>>,
    pub changes: watch::Sender<()>,
}

#[derive(Clone)]
pub struct Served {
    pub catalog: Arc<Catalog>,
    /// Whether the start is over. Until then the catalog has only the plugins that loaded first.
    pub is_settled: bool,
}
