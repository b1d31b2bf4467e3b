//! Starts, promotes and drops a canary in the config file.

use anyhow::{Context as _, Result};
use toml_edit::{Item, Table, TableLike, Value};

use super::{edit::Draft, error::ConfigError, keys};

/// The keys that say which version runs. A plugin's table and its canary's each have their own.
fn version_keys() -> impl Iterator<Item = &'static str> {
    let names = keys::CANARY.iter().map(|key| key.name);
    names.filter(|name| !matches!(*name, "allow" | "settings"))
}

/// Makes each of these keys in `to` what it is in `from`, keeping the comments of `to`.
fn copy(from: &dyn TableLike, to: &mut dyn TableLike, keys: impl Iterator<Item = &'static str>) {
    for key in keys {
        // As a value, since a table with a header would keep its place in the file.
        let Some(mut value) = from.get(key).and_then(|it| it.clone().into_value().ok()) else {
            to.remove(key);
            continue;
        };
        match to.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => {
                value.decor_mut().clear();
                to.insert(key, value.into());
            }
        }
    }
}

impl Draft {
    /// Applies `change`, which edits the plugin's own table, to its canary instead. A new canary
    /// starts from the plugin's own version.
    pub fn change_canary(
        &mut self,
        name: &str,
        groups: &[String],
        change: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let stable = self.plugin(name)?.clone();
        if stable.get("canary").is_some() {
            self.promote(name)?;
        }
        change(self)?;
        let changed = std::mem::replace(self.plugin(name)?, stable);
        let changed = changed
            .as_table_like()
            .context("the plugin is not a table")?;
        let plugin = self.plugin(name)?;
        if plugin.get("canary").is_none() {
            let has_header = plugin.as_table().is_some_and(|it| !it.is_dotted());
            plugin["canary"] = match has_header {
                true => Table::new().into(),
                false => Table::new().into_inline_table().into(),
            };
        }
        let canary = plugin["canary"].as_table_like_mut();
        let canary = canary.context("its `canary` is not a table")?;
        copy(
            &Table::from_iter([("allow", Value::from_iter(groups))]),
            canary,
            ["allow"].into_iter(),
        );
        copy(changed, canary, version_keys());
        Ok(())
    }

    /// Makes the canary the plugin's own version.
    pub fn promote(&mut self, name: &str) -> Result<()> {
        let removed = self.drop_canary(name)?;
        let installed = self.inventory.find(name)?.clone()?;
        let version = installed.canary.context("the canary was lost")??.config;
        let canary = removed
            .as_table_like()
            .context("its `canary` is not a table")?;
        let settings = canary.contains_key("settings").then_some("settings");
        let keys = version_keys().filter(|key| *key != "layout");
        copy(canary, self.table(name)?, keys.chain(settings));
        // Spelled out, since the default depends on the kind of source.
        if version.source.is_library() {
            self.set(name, "layout", version.selection.layout.name())?;
        }
        Ok(())
    }

    /// Returns the table that it takes out.
    pub fn drop_canary(&mut self, name: &str) -> Result<Item> {
        let removed = self.table(name)?.remove("canary");
        Ok(removed.ok_or_else(|| {
            let fix = format!("start one with `prompthost update {name} --canary GROUP`");
            ConfigError::new(format!("plugin {name:?} has no canary"), fix)
        })?)
    }
}
