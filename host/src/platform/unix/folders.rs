//! By the XDG variables on Linux, and under `~/Library` on macOS.

use std::path::PathBuf;

pub fn config() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("prompthost"))
}

pub fn data() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("prompthost"))
}

pub fn cache() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("prompthost"))
}
