//! The config file: where it is found, and what it may say.

mod auth;
mod canary;
mod edit;
mod edit_canary;
mod error;
mod git;
mod granted;
mod grants;
mod inventory;
pub mod keys;
mod library;
mod location;
mod names;
mod node;
mod plugin;
mod server;
#[cfg(test)]
mod tests;
mod types;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use node::Document;
use prompthost_core::model::text::quoted;

use self::location::is_absent;
pub use self::{
    canary::VersionName,
    edit::{Draft, Editor, NewPlugin, Written},
    error::ConfigError,
    git::Git,
    granted::Granted,
    inventory::{Installed, Inventory},
    location::{Location, read_text},
    names::{parse_digest, resolve, slug},
    types::*,
};

/// Everything that a command needs to know of the admin's wishes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    /// Absolute; `None` for plugins named on the command line, or the built-in set.
    pub path: Option<PathBuf>,
    /// For the built-in set, the file that replaces it once it exists.
    pub awaited: Option<PathBuf>,
    pub server: ServerConfig,
    /// The enabled ones by name, in the file's order. An error in a table stops that plugin alone.
    pub plugins: Vec<(String, Result<PluginConfig, ConfigError>)>,
    /// By their plugins' names. An error in one leaves its plugin as it is.
    pub canaries: Vec<(String, Result<PluginConfig, ConfigError>)>,
}

impl Config {
    /// The `plugins` named on the command line, or else the config file, or else the `builtins`.
    pub fn find(
        explicit: Option<&Path>,
        plugins: &[String],
        builtins: &[&str],
    ) -> Result<Self, ConfigError> {
        if !plugins.is_empty() {
            if explicit.is_some() {
                return Err(ConfigError::new(
                    "plugins named on the command line are served alone, without --config",
                    "leave out --config, or add the plugins to that file",
                ));
            }
            return Self::of_sources(plugins);
        }
        match Location::find(explicit) {
            Some(Location::Named(path)) => Self::read(&path),
            Some(Location::Default(path)) if !is_absent(&path) => Self::read(&path),
            location => {
                let sources: Vec<_> = builtins.iter().map(|n| format!("builtin:{n}")).collect();
                Ok(Self {
                    awaited: location.map(|location| location.path().to_owned()),
                    ..Self::of_sources(&sources)?
                })
            }
        }
    }

    pub fn read(path: &Path) -> Result<Self, ConfigError> {
        let path = names::resolve(path, Path::new(""));
        Self::parse(&path, &read_text(&path)?)
    }

    /// Reads `text` as if it were the file at the absolute `path`.
    pub fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let (config, errors) = Self::parse_over(path, text, &ServerConfig::default())?;
        errors.into_iter().next().map_or(Ok(config), Err)
    }

    /// For a server that is running, where one slip must not hold back a revocation elsewhere in
    /// the file: a server key in error keeps its `previous` value, and the errors are returned.
    pub fn parse_over(
        path: &Path,
        text: &str,
        previous: &ServerConfig,
    ) -> Result<(Self, Vec<ConfigError>), ConfigError> {
        let document = Document::parse(path, text)?;
        let root = document.root();
        let (server, errors) = server::read(&root, previous);
        let plugins = root.read("plugins", |plugins| plugin::entries(plugins, &server))?;
        let plugins = plugins.unwrap_or_default();
        let canaries = root
            .get("plugins")
            .map(|it| canary::entries(&it, &plugins, &server));
        let config = Self {
            path: Some(path.to_owned()),
            awaited: None,
            server,
            plugins,
            canaries: canaries.unwrap_or_default(),
        };
        Ok((config, errors))
    }

    /// Each plugin's own version, and then the canaries.
    pub fn versions(
        &self,
    ) -> impl Iterator<Item = (VersionName, &Result<PluginConfig, ConfigError>)> {
        let lists = [(false, &self.plugins), (true, &self.canaries)];
        lists.into_iter().flat_map(|(is_canary, list)| {
            list.iter()
                .map(move |(name, config)| (VersionName::new(name, is_canary), config))
        })
    }

    fn of_sources(sources: &[String]) -> Result<Self, ConfigError> {
        let mut taken = HashMap::new();
        let mut plugins = Vec::new();
        for text in sources {
            let source = Source::parse(text, Path::new(""))?;
            let name = source.default_name();
            if let Some(earlier) = taken.insert(name.clone(), text) {
                let (earlier, text) = (quoted(earlier), quoted(text));
                return Err(ConfigError::new(
                    format!("{earlier} and {text} would both be the plugin \"{name}\""),
                    "rename one of the files, or give each a name in a config file",
                ));
            }
            plugins.push((name, Ok(PluginConfig::new(source))));
        }
        Ok(Self {
            plugins,
            ..Self::default()
        })
    }
}
