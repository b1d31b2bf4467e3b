//! What a plugin may use and reach, as data. The sandbox enforces it.

pub mod policy;
use std::{collections::BTreeMap, fmt, path::PathBuf, time::Duration};

use crate::model::Globs;

/// What one call may use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub time: Duration,
    pub memory: usize,
    pub output: usize,
}

impl Limits {
    /// What all guests hold together.
    pub const TOTAL_MEMORY: usize = 1 << 30;
    /// What one plugin's calls hold together, and so the most that `memory` can be.
    pub const PLUGIN_MEMORY: usize = Self::TOTAL_MEMORY / 2;
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(5),
            memory: 128 << 20,
            output: 8 << 20,
        }
    }
}

/// What the admin lets a plugin reach.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Grants {
    /// By the name under which the plugin sees each.
    pub dirs: BTreeMap<String, DirGrant>,
    pub http: Vec<HttpGrant>,
    /// Plugins whose resources it may embed.
    pub embeds: Vec<String>,
}

impl Grants {
    pub fn is_empty(&self) -> bool {
        self.dirs.is_empty() && self.http.is_empty() && self.embeds.is_empty()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DirGrant {
    /// Absolute. Absent for the current project.
    pub path: Option<PathBuf>,
    /// Whether the plugin may ask git about it.
    pub git: bool,
    /// Whether entries such as `.env` and `.git` are visible.
    pub dotfiles: bool,
    /// Entries that look absent.
    pub exclude: Globs,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HttpGrant {
    /// An `http` or `https` prefix with no credentials, query or fragment.
    pub url: url::Url,
    /// Methods beyond GET and HEAD.
    pub methods: Vec<http::Method>,
    /// Added by the host to each request under the prefix.
    pub headers: Vec<(http::HeaderName, Secret)>,
    /// Whether its name may resolve to an address that is not global.
    pub private: bool,
}

/// Text that must stay in the host. It never prints.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: String) -> Self {
        Self(text)
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<secret>")
    }
}
