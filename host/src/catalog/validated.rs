//! A plugin that is ready to join a catalog.

use std::sync::Arc;

use prompthost_core::{
    declared::{
        Declarations, Flaw, FlawKind,
        settings::{self, BadSetting},
    },
    model::{Object, Wasm},
};
use prompthost_pack::Table;

use crate::{
    config::PluginConfig,
    sandbox::{Interface, Plugin, Sandbox},
};

/// A loaded plugin whose declarations and settings are valid. It does not depend on the other
/// plugins, so one catalog can take it over from the last.
pub struct ValidatedPlugin {
    pub plugin: Plugin,
    pub declarations: Arc<Declarations>,
    /// A JSON object, with defaults filled in.
    pub settings: String,
    /// Absent for compiled code.
    pub table: Option<Arc<Table>>,
}

impl ValidatedPlugin {
    pub async fn load(
        sandbox: &Arc<Sandbox>,
        name: &str,
        wasm: Wasm,
        config: &PluginConfig,
    ) -> anyhow::Result<Self> {
        let plugin = sandbox.load(name, wasm.clone(), config).await?;
        let settings = config.settings.clone();
        let validate = move || {
            let table = Table::of(&wasm).map(Arc::new);
            Self::new(plugin, &settings).map(|it| Self { table, ..it })
        };
        tokio::task::spawn_blocking(validate).await?
    }

    /// The same plugin under other grants and limits.
    pub fn with_config(&self, config: &PluginConfig) -> Self {
        Self {
            plugin: self.plugin.with_config(config),
            declarations: self.declarations.clone(),
            settings: self.settings.clone(),
            table: self.table.clone(),
        }
    }

    /// Fails with a [`super::Flaw`] where the plugin is at fault.
    pub fn new(plugin: Plugin, settings: &Object) -> anyhow::Result<Self> {
        let declarations = Declarations::new(plugin.manifest().clone())?;
        check_exports(&plugin)?;
        let declared = &declarations.manifest.settings;
        let settings =
            settings::validate(&declarations.rules, declared, settings).map_err(|bad| {
                BadSetting {
                    message: format!("{bad} (`settings` under [plugins.{}])", plugin.name()),
                    ..bad
                }
            })?;
        Ok(Self {
            settings: serde_json::to_string(&settings)?,
            declarations: Arc::new(declarations),
            table: None,
            plugin,
        })
    }
}

fn check_exports(plugin: &Plugin) -> Result<(), Flaw> {
    let manifest = plugin.manifest();
    let has_resources = !manifest.resources.is_empty()
        || !manifest.templates.is_empty()
        || manifest.lists_resources;
    for (described, interface, name) in [
        (!manifest.prompts.is_empty(), Interface::Prompts, "prompts"),
        (has_resources, Interface::Resources, "resources"),
    ] {
        FlawKind::Export.unless(!described || plugin.exports(interface), || {
            format!("it describes {name} but does not export the `{name}` interface")
        })?;
    }
    Ok(())
}
