//! A plugin's settings and grants, on their way from a command line into its table.

use std::path::Path;

use toml_edit::{DocumentMut, Item, Table, Value};

use super::{
    error::ConfigError,
    node::Document,
    plugin,
    types::{PluginConfig, ServerConfig},
};

#[derive(Default, PartialEq)]
pub struct Granted {
    /// A value that reads as TOML is taken as such, and any other as text.
    pub settings: Vec<(String, String)>,
    pub dirs: Vec<(String, String)>,
    /// The folder that is the current project, and whether git is granted for it.
    pub project: Option<(String, bool)>,
    pub http: Vec<String>,
    pub http_headers: Vec<(String, String)>,
    pub embeds: Vec<String>,
}

impl Granted {
    pub fn write_to(&self, table: &mut Table) {
        if !self.settings.is_empty() {
            let typed = |text: &String| text.parse().unwrap_or_else(|_| Value::from(text));
            let settings = self.settings.iter().map(|(key, text)| (key, typed(text)));
            table["settings"] = Value::from_iter(settings).into();
        }
        let paths = self
            .dirs
            .iter()
            .map(|(name, path)| (name, Value::from(path)));
        let project = self.project.iter().map(|(name, git)| {
            let flags = ["current"].into_iter().chain(git.then_some("git"));
            (name, Value::from_iter(flags.map(|flag| (flag, true))))
        });
        if !self.dirs.is_empty() || self.project.is_some() {
            table["dirs"] = Value::from_iter(paths.chain(project)).into();
        }
        if !self.embeds.is_empty() {
            table["embeds"] = Value::from_iter(&self.embeds).into();
        }
        if !self.http.is_empty() {
            let grants = self.http.iter().map(|url| {
                let headers = Value::from_iter(self.http_headers.iter().cloned());
                let headers = (!self.http_headers.is_empty()).then_some(("headers", headers));
                Table::from_iter([("url", url.into())].into_iter().chain(headers))
            });
            table["http"] = Item::ArrayOfTables(grants.collect());
        }
    }

    /// For a plugin that has no table. They are read as one, and so held to the same rules.
    pub fn give_to(&self, config: &mut PluginConfig) -> Result<(), ConfigError> {
        let mut table = Table::from_iter([("source", "unread.wasm")]);
        self.write_to(&mut table);
        let plugins = Table::from_iter([("plugin", Item::Table(table))]);
        let text =
            DocumentMut::from(Table::from_iter([("plugins", Item::Table(plugins))])).to_string();
        let document = Document::parse(Path::new("/"), &text)?;
        let entries = document.root().read("plugins", |it| {
            plugin::entries(it, &ServerConfig::default())
        })?;
        for (_, read) in entries.into_iter().flatten() {
            let read = read.map_err(|error| error.without_place())?;
            (config.settings, config.grants) = (read.settings, read.grants);
        }
        Ok(())
    }
}
