//! Turns a config into a catalog, and keeps a server's catalog in step with its files.

mod job;
mod last_known;
mod live;
mod reloader;
mod roster;
mod scan;
mod slot;
mod stamp;
mod watch;

pub use self::live::{Live, Transport};
use self::roster::Roster;
use crate::{catalog::Catalog, config::Config, model::text::escape_block};

/// Loads every plugin. One that fails is in the catalog with its cause.
pub async fn load(config: &Config) -> Catalog {
    let mut roster = Roster::new(config.clone());
    while roster.is_loading() {
        roster.advance().await;
    }
    roster.remember().await;
    Catalog::merge(roster.entries(), config.server.page_size)
}

/// Logs why each plugin that failed did so.
pub fn report_failures(catalog: &Catalog) {
    for entry in catalog.entries() {
        if let Err(failure) = &entry.state {
            report_failure(&entry.name, &failure.cause);
        }
    }
}

fn report_failure(name: &str, cause: &str) {
    tracing::error!("plugin {name:?} did not load: {}", escape_block(cause));
}
