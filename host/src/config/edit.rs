//! Changes the config file, keeping what the admin wrote around the change.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context as _, Result};
use prompthost_pack::Selection;
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::{
    error::ConfigError,
    granted::Granted,
    inventory::Inventory,
    location::{Location, is_absent, read_text},
};
use crate::{builtin, files, platform};

const BOM: &str = "\u{feff}";

/// A config file, which need not exist yet.
pub struct Editor {
    path: PathBuf,
    may_create: bool,
    /// Whether a new file lists the built-in plugins, which were being served without it.
    keeps_builtins: bool,
}

impl Editor {
    /// A file that was named and is missing is an error, unless a plugin is being added.
    pub fn find(explicit: Option<&Path>, is_adding: bool) -> Result<Self, ConfigError> {
        let location = Location::find(explicit).ok_or_else(|| {
            ConfigError::new(
                "this user has no config folder",
                "name a file with --config",
            )
        })?;
        Ok(Self {
            may_create: is_adding || matches!(location, Location::Default(_)),
            keeps_builtins: !is_adding,
            path: location.path().to_owned(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> Result<String, ConfigError> {
        if !(self.may_create && is_absent(&self.path)) {
            return read_text(&self.path);
        }
        let table = |name| format!("[plugins.{name}]\nsource = \"builtin:{name}\"\n");
        let names = builtin::DEFAULTS
            .into_iter()
            .filter(|_| self.keeps_builtins);
        Ok(Vec::from_iter(names.map(table)).join("\n"))
    }

    pub fn inventory(&self) -> Result<Inventory, ConfigError> {
        Inventory::parse(&self.path, &self.text()?)
    }

    /// The text that `change` makes of the file as it is now.
    pub fn preview(&self, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<String> {
        let old = self.text()?;
        let bom = if old.starts_with(BOM) { BOM } else { "" };
        let mut draft = Draft {
            inventory: Inventory::parse(&self.path, &old)?,
            document: old[bom.len()..].parse()?,
        };
        change(&mut draft)?;
        let mut new = format!("{bom}{}", draft.document);
        if old.contains("\r\n") {
            new = new.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        Inventory::parse(&self.path, &new)?;
        Ok(new)
    }

    /// Makes the change atomically, after any other edit that is under way.
    pub fn edit(&self, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<()> {
        // A link stays a link, and its target is replaced.
        let target = platform::files::real_path(&self.path).unwrap_or(self.path.clone());
        let folder = target.parent().context("the config is not a file")?;
        // The folder is locked because the file, being replaced, cannot hold a lock.
        let lock = || {
            if self.may_create {
                fs::create_dir_all(folder)?;
            }
            platform::files::lock_folder(folder)
        };
        self.text()?;
        let _lock = lock().with_context(|| format!("{} cannot be opened", folder.display()))?;
        // It may come to hold tokens, so a new one is private.
        files::write_atomically(&target, self.preview(change)?.as_bytes(), 0o600)
    }
}

/// A config while it is being changed.
pub struct Draft {
    /// As it was before the change.
    pub inventory: Inventory,
    document: DocumentMut,
}

/// The keys that say where a plugin comes from, each with its text, or with none to leave it out.
pub type Written = [(&'static str, Option<String>); 3];

/// What a new plugin's table holds.
pub struct NewPlugin {
    pub source: Written,
    /// The key and its value.
    pub pin: Option<(&'static str, String)>,
    /// For a library.
    pub selection: Option<Selection>,
    pub headers: Vec<(String, String)>,
    pub granted: Granted,
}

impl Draft {
    pub fn add(&mut self, name: &str, plugin: &NewPlugin) -> Result<()> {
        if self.inventory.find(name).is_ok() {
            let cause = format!("the config already has a plugin \"{name}\"");
            let fix = format!("run `prompthost update {name}`, or choose another name with --name");
            return Err(ConfigError::new(cause, fix).into());
        }
        let mut table = plugin.table();
        if let Some(plugins) = self
            .document
            .get_mut("plugins")
            .and_then(Item::as_inline_table_mut)
        {
            plugins.insert(name, table.into_inline_table().into());
            return Ok(());
        }
        // Comments at the end of the file stay above what is added.
        let above = self.take_trailing();
        let is_first = above.is_empty() && self.document.is_empty();
        table
            .decor_mut()
            .set_prefix(above + if is_first { "" } else { "\n" });
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        self.document.entry("plugins").or_insert(implicit.into())[name] = table.into();
        Ok(())
    }

    /// Comments within the table go with it. Those above it stay, since they may head the file.
    pub fn remove(&mut self, name: &str) -> Result<()> {
        let _ = self.inventory.find(name)?;
        let plugins = self.document["plugins"].as_table_like_mut();
        let plugins = plugins.context("`plugins` is not a table")?;
        let key_prefix = plugins
            .key(name)
            .and_then(|key| key.leaf_decor().prefix().cloned());
        let removed = plugins.remove(name).unwrap_or_default();
        let header = removed.as_table();
        let prefix = header
            .and_then(|table| table.decor().prefix())
            .or(key_prefix.as_ref());
        if let Some(comments) = prefix.and_then(|p| p.as_str()).filter(|p| p.contains('#')) {
            self.keep(comments, header.and_then(Table::position));
        }
        // A running server takes an empty file for a half-written one.
        if let Some(plugins) = self.document["plugins"]
            .as_table_mut()
            .filter(|t| t.is_empty())
        {
            plugins.set_implicit(false);
        }
        Ok(())
    }

    /// Puts `comments` above the first table after `position`, or else at the end.
    fn keep(&mut self, comments: &str, position: Option<isize>) {
        let root = self.document.as_table_mut();
        let mut next = None;
        for_each_table(root, &mut |table| {
            let later = table.position().filter(|at| Some(*at) > position);
            next = [next, later].into_iter().flatten().min();
        });
        if next.is_none() {
            let trailing = self.take_trailing();
            return self.document.set_trailing(format!("{comments}{trailing}"));
        }
        for_each_table(root, &mut |table| {
            if table.position() == next {
                let own = table.decor().prefix().and_then(|prefix| prefix.as_str());
                let prefix = format!("{comments}{}", own.unwrap_or_default());
                table.decor_mut().set_prefix(prefix);
            }
        });
    }

    fn take_trailing(&mut self) -> String {
        let mut trailing = self
            .document
            .trailing()
            .as_str()
            .unwrap_or_default()
            .to_owned();
        self.document.set_trailing("");
        if !trailing.is_empty() && !trailing.ends_with('\n') {
            trailing.push('\n');
        }
        trailing
    }

    /// Sets a key of a plugin, keeping the comments around its old value.
    pub fn set(&mut self, name: &str, key: &str, value: impl Into<Value>) -> Result<()> {
        let (table, mut value) = (self.table(name)?, value.into());
        match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, value.into())),
        }
        Ok(())
    }

    /// A key's text as it is written, with no variable expanded.
    pub fn written(&mut self, name: &str, key: &str) -> Result<Option<String>> {
        Ok(self
            .table(name)?
            .get(key)
            .and_then(Item::as_str)
            .map(Into::into))
    }

    pub fn unset(&mut self, name: &str, key: &str) -> Result<()> {
        self.table(name)?.remove(key);
        Ok(())
    }

    pub(super) fn plugin(&mut self, name: &str) -> Result<&mut Item> {
        let _ = self.inventory.find(name)?;
        Ok(&mut self.document["plugins"][name])
    }

    pub(super) fn table(&mut self, name: &str) -> Result<&mut dyn TableLike> {
        let table = self.plugin(name)?.as_table_like_mut();
        table.with_context(|| format!("`plugins.{name}` is not a table"))
    }
}

/// Visits each table that has a header of its own.
fn for_each_table(parent: &mut Table, visit: &mut impl FnMut(&mut Table)) {
    for (_, item) in parent.iter_mut() {
        let tables: Vec<_> = match item {
            Item::Table(table) => vec![table],
            Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
            _ => continue,
        };
        for table in tables {
            if !table.is_implicit() && !table.is_dotted() {
                visit(table);
            }
            for_each_table(table, visit);
        }
    }
}

impl NewPlugin {
    fn table(&self) -> Table {
        let mut table = Table::new();
        let source = self
            .source
            .iter()
            .filter_map(|(key, text)| Some((*key, text.clone()?)));
        table.extend(source.chain(self.pin.clone()));
        if let Some(selection) = &self.selection {
            table["layout"] = selection.layout.name().into();
            for (key, globs) in [
                ("include", &selection.include),
                ("exclude", &selection.exclude),
            ] {
                if !globs.is_empty() {
                    table[key] = Value::from_iter(globs.patterns()).into();
                }
            }
            if !selection.rename.is_empty() {
                table["rename"] = Value::from_iter(&selection.rename).into();
            }
        }
        if !self.headers.is_empty() {
            table["headers"] = Value::from_iter(self.headers.iter().cloned()).into();
        }
        self.granted.write_to(&mut table);
        table
    }
}
