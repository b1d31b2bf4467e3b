//! The config file: where it is found, and what it may say.

mod auth;
mod edit;
mod error;
mod grants;
mod inventory;
mod names;
mod node;
mod plugin;
mod server;
#[cfg(test)]
mod tests;
mod types;

use std::{
    collections::HashMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use node::Document;

pub use self::{
    auth::is_loopback,
    edit::{Draft, Editor, NewPlugin},
    error::ConfigError,
    inventory::{Installed, Inventory},
    names::{parse_digest, resolve, slug},
    types::*,
};
use crate::model::text::quoted;

/// Room for tens of thousands of plugins.
const MAX_FILE_SIZE: u64 = 16 << 20;

/// Everything that a command needs to know of the admin's wishes.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    /// Absolute; `None` for plugins named on the command line, or the built-in set.
    pub path: Option<PathBuf>,
    /// For the built-in set, the file that replaces it once it exists.
    pub awaited: Option<PathBuf>,
    pub server: ServerConfig,
    /// The enabled ones, in the file's order.
    pub plugins: Vec<PluginEntry>,
}

/// An error in a plugin's table stops that plugin alone.
#[derive(Debug, Clone, PartialEq)]
pub struct PluginEntry {
    pub name: String,
    pub config: Result<PluginConfig, ConfigError>,
}

/// Where the config file is, or would be.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Location {
    /// By `--config` or `PROMPTHOST_CONFIG`.
    Named(PathBuf),
    /// In the user's config folder.
    Default(PathBuf),
}

impl Location {
    /// Never the working directory: clients start servers inside repositories that the user may
    /// not trust. `None` if nothing is named and the user has no home.
    pub fn find(explicit: Option<&Path>) -> Option<Self> {
        let from_variable = std::env::var_os("PROMPTHOST_CONFIG").filter(|path| !path.is_empty());
        if let Some(named) = explicit.or(from_variable.as_deref().map(Path::new)) {
            return Some(Self::Named(names::resolve(named, Path::new(""))));
        }
        let folder = dirs::config_dir().filter(|folder| folder.is_absolute())?;
        Some(Self::Default(folder.join("prompthost/prompthost.toml")))
    }

    pub fn path(&self) -> &Path {
        let (Self::Named(path) | Self::Default(path)) = self;
        path
    }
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
        let config = Self {
            path: Some(path.to_owned()),
            awaited: None,
            server,
            plugins: plugins.unwrap_or_default(),
        };
        Ok((config, errors))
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
            let config = Ok(PluginConfig::new(source));
            plugins.push(PluginEntry { name, config });
        }
        Ok(Self {
            plugins,
            ..Self::default()
        })
    }
}

/// A dangling link or an unreadable folder is a fault to report, not an absent file.
fn is_absent(path: &Path) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound};
    let found = path.symlink_metadata();
    found.is_err_and(|error| matches!(error.kind(), NotFound | NotADirectory))
}

/// The text of the config file at `path`.
pub fn read_text(path: &Path) -> Result<String, ConfigError> {
    let fail = |cause: &str, fix: &str| ConfigError::new(cause, fix).in_file(path, None);
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes))
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => fail(
                "the config file does not exist",
                "create it, or correct --config or PROMPTHOST_CONFIG",
            ),
            _ => fail(
                &format!("the config file cannot be read: {error}"),
                "name a TOML file that this user may read",
            ),
        })?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        let cause = format!("the config file is over {} MiB", MAX_FILE_SIZE >> 20);
        return Err(fail(&cause, "check that this is the right file"));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        ConfigError::new("the config file is not UTF-8", "save it as UTF-8")
            .in_file(path, Some(line))
    })
}
