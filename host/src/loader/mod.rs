//! Turns a config into a catalog, and keeps a server's catalog in step with its files.

mod current;
mod job;
mod last_known;
mod live;
mod plugin_set;
mod reloader;
mod scan;
mod slot;
mod stamp;
mod watch;

use prompthost_pack::Audience;

pub use self::{current::Transport, live::Live};
use self::{
    job::Purpose,
    plugin_set::PluginSet,
    slot::{report_failure, warn_of},
};
use crate::{catalog::Catalog, config::Config, sandbox::Optimize};

/// Loads every plugin. One that fails is in the catalog with its cause.
pub async fn load(config: &Config) -> Catalog {
    load_for(config, Purpose::LOCAL).await
}

/// The same, with the canaries, and with the code that a server ends up with.
pub async fn load_all_versions(config: &Config) -> Catalog {
    load_for(
        config,
        Purpose {
            canaries: true,
            optimize: Optimize::First,
            ..Purpose::LOCAL
        },
    )
    .await
}

/// Like [`load`], with only what `audience` may get.
pub async fn load_for_audience(config: &Config, audience: Audience) -> Catalog {
    load_for(
        config,
        Purpose {
            audience,
            ..Purpose::LOCAL
        },
    )
    .await
}

async fn load_for(config: &Config, purpose: Purpose) -> Catalog {
    let mut plugins = PluginSet::new(config, purpose);
    while plugins.is_loading() {
        plugins.advance().await;
    }
    plugins.remember().await;
    Catalog::merge(plugins.entries(), config.server.page_size)
}

/// Logs why each plugin that failed did so, and which files of a library cannot be used.
pub fn report_failures(catalog: &Catalog) {
    for entry in catalog.entries() {
        if let Err(failure) = &entry.state {
            report_failure(&entry.version_name(), &failure.cause);
        }
        (entry.account.iter()).for_each(|account| warn_of(&entry.version_name(), account));
    }
}
