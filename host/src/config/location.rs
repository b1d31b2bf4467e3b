//! Where the config file is, and its text.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::{error::ConfigError, names};
use crate::platform::folders;

/// Room for tens of thousands of plugins.
const MAX_FILE_SIZE: u64 = 16 << 20;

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
        let folder = folders::config().filter(|folder| folder.is_absolute())?;
        Some(Self::Default(folder.join("prompthost.toml")))
    }

    pub fn path(&self) -> &Path {
        let (Self::Named(path) | Self::Default(path)) = self;
        path
    }
}

/// A dangling link or an unreadable folder is a fault to report, not an absent file.
pub fn is_absent(path: &Path) -> bool {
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
