//! What the commands that install plugins need of a config.

use std::path::Path;

use prompthost_core::model::text::{closest, quoted};

use super::{
    canary,
    error::ConfigError,
    keys,
    node::{Document, Node, Result},
    plugin, server,
    types::{PluginConfig, ServerConfig, Source},
};

/// Disabled plugins are included, and grants and tokens are left unread, so an admin's shell does
/// not need the server's secrets.
pub struct Inventory {
    pub plugins: Vec<(String, Result<Installed>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Installed {
    /// With no grants.
    pub config: PluginConfig,
    /// Where new versions come from while `source` names a stored copy of an old one.
    pub update_from: Option<Source>,
    pub canary: Option<Result<Box<Installed>>>,
}

impl Inventory {
    /// Reads `text` as if it were the file at the absolute `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        let document = Document::parse(path, text)?;
        let root = document.root();
        root.only(keys::SERVER)?;
        let server = ServerConfig {
            trusted_keys: root.read("trusted_keys", server::trusted_keys)?.flatten(),
            ..ServerConfig::default()
        };
        let version = |table: &Node| {
            Ok(Installed {
                config: plugin::ungranted(table, &server)?,
                update_from: table.read("update_from", plugin::source)?,
                canary: None,
            })
        };
        let installed = |table: &Node| {
            let stable = version(table)?;
            let canary = table.get("canary").map(|table| {
                table.only(keys::CANARY)?;
                let own = version(&table)?;
                let config = canary::inherit(&table, own.config, &stable.config);
                Ok(Box::new(Installed { config, ..own }))
            });
            Ok(Installed { canary, ..stable })
        };
        let tables = root.read("plugins", Node::entries)?.unwrap_or_default();
        let plugins = tables
            .iter()
            .map(|(name, t)| (name.to_string(), installed(t)));
        Ok(Self {
            plugins: plugins.collect(),
        })
    }

    /// The plugin's table, which may itself be in error.
    pub fn find(&self, name: &str) -> Result<&Result<Installed>> {
        let found = self.plugins.iter().find(|(known, _)| known == name);
        found.map(|(_, installed)| installed).ok_or_else(|| {
            let names = self.plugins.iter().map(|(name, _)| name.as_str());
            let fix = match closest(name, names) {
                Some(meant) => format!("did you mean {}?", quoted(meant)),
                None => "`prompthost validate` lists the enabled ones".into(),
            };
            ConfigError::new(format!("the config has no plugin {}", quoted(name)), fix)
        })
    }
}
