//! The `[plugins.NAME.canary]` tables.

use std::fmt;

use prompthost_pack::Selection;

use super::{
    keys,
    node::{Node, Result},
    plugin,
    types::{Exposure, PluginConfig, ServerConfig},
};

/// One of the at most two versions that the config enables under a plugin's name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct VersionName {
    pub plugin: String,
    pub is_canary: bool,
}

impl VersionName {
    pub fn new(plugin: &str, is_canary: bool) -> Self {
        Self {
            plugin: plugin.into(),
            is_canary,
        }
    }
}

impl fmt::Display for VersionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lead = if self.is_canary { "the canary of " } else { "" };
        write!(f, "{lead}plugin {:?}", self.plugin)
    }
}

/// The canaries of those `enabled` plugins whose own tables are valid.
pub fn entries(
    plugins: &Node,
    enabled: &[(String, Result<PluginConfig>)],
    server: &ServerConfig,
) -> Vec<(String, Result<PluginConfig>)> {
    let canaries = enabled.iter().filter_map(|(name, stable)| {
        let (stable, table) = (stable.as_ref().ok()?, plugins.get(name)?.get("canary")?);
        Some((name.clone(), read(&table, stable, server)))
    });
    canaries.collect()
}

fn read(table: &Node, stable: &PluginConfig, server: &ServerConfig) -> Result<PluginConfig> {
    plugin::no_server_keys(table)?;
    table.only(keys::CANARY)?;
    let node = table.require("allow", "[\"GROUP\"], the groups that get this version")?;
    let groups = node.texts()?;
    if groups.is_empty() {
        return Err(node.error("is empty", "name a group, or remove the canary"));
    }
    Ok(PluginConfig {
        exposure: Exposure {
            canary_groups: Some(groups),
            ..stable.exposure.clone()
        },
        ..inherit(table, plugin::pinned(table, server)?, stable)
    })
}

/// Fills in from the `stable` version all that the canary's `table` does not decide.
pub fn inherit(table: &Node, own: PluginConfig, stable: &PluginConfig) -> PluginConfig {
    // Another layout would give the prompts other names.
    let keeps_layout = table.get("layout").is_none() && stable.source.is_library();
    let layout = if keeps_layout { stable } else { &own }.selection.layout;
    let settings = if table.get("settings").is_none() {
        stable
    } else {
        &own
    };
    PluginConfig {
        selection: Selection {
            layout,
            ..stable.selection.clone()
        },
        settings: settings.settings.clone(),
        places: settings.places.clone(),
        limits: stable.limits,
        grants: stable.grants.clone(),
        ..own
    }
}
