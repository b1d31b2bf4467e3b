//! What each plugin offered when it last loaded, kept in the cache so that a plugin which fails
//! after a restart still owns its names.

use std::{path::Path, sync::Arc};

use prompthost_core::model::{Manifest, sha256};
use serde::{Deserialize, Serialize};

use super::job::LastGood;
use crate::{
    cache::Cache,
    config::{Exposure, PluginConfig, VersionName},
};

#[derive(Clone, Serialize, Deserialize)]
pub struct LastKnown {
    pub manifest: Arc<Manifest>,
    /// Stands in while the plugin's own table is in error.
    pub exposure: Exposure,
}

/// Where one plugin's record lies.
#[derive(Clone)]
pub struct Key(String);

impl Key {
    /// A name belongs to its config file or, without one, to its source.
    pub fn new(
        config_path: Option<&Path>,
        name: &VersionName,
        config: Option<&PluginConfig>,
    ) -> Self {
        let source = config.filter(|_| config_path.is_none());
        let source = source.map(|config| &config.source);
        let (name, suffix) = (&name.plugin, if name.is_canary { " canary" } else { "" });
        Self(sha256(format!("{config_path:?} {source:?} {name}{suffix}")))
    }

    pub fn recall(&self, cache: &Cache) -> Option<LastKnown> {
        serde_json::from_slice(&cache.read(&format!("{}.known", self.0))?).ok()
    }

    /// A manifest can be large, so a short summary beside it tells whether it needs writing.
    pub fn remember(&self, cache: &Cache, good: &LastGood, exposure: Exposure) {
        let plugin = &good.validated.plugin;
        let summary = sha256(format!(
            "{} {} {:?} {exposure:?}",
            env!("CARGO_PKG_VERSION"),
            plugin.digest(),
            good.config.settings
        ));
        let summary_key = format!("{}.summary", self.0);
        if cache.read(&summary_key).as_deref() == Some(summary.as_bytes()) {
            return;
        }
        let manifest = plugin.manifest().clone();
        if let Ok(json) = serde_json::to_vec(&LastKnown { manifest, exposure }) {
            cache.write(&format!("{}.known", self.0), &json);
            cache.write(&summary_key, summary.as_bytes());
        }
    }
}
