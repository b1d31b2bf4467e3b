//! The config follows its user from machine to machine; the data and the cache do not.

use std::path::PathBuf;

pub fn config() -> Option<PathBuf> {
    own("APPDATA", dirs::config_dir)
}

pub fn data() -> Option<PathBuf> {
    own("LOCALAPPDATA", dirs::data_local_dir)
}

pub fn cache() -> Option<PathBuf> {
    Some(data()?.join("cache"))
}

/// Clients start servers with few variables, so the system is asked if this one is not set.
fn own(variable: &str, known: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from);
    let base = named.filter(|it| it.is_absolute()).or_else(known)?;
    Some(base.join("prompthost"))
}
