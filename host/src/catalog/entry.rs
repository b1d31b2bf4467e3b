//! A plugin as the loader hands it to a catalog.

use std::sync::Arc;

use prompthost_core::model::{Manifest, Result};
use prompthost_pack::{Account, Table};

use super::validated::ValidatedPlugin;
use crate::config::{Exposure, VersionName};

/// An enabled plugin, as the loader found it.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub exposure: Exposure,
    /// Whether this is the version that only some groups get. `exposure` cannot tell, since it
    /// names no groups if the canary's table has a mistake.
    pub is_canary: bool,
    /// For a library, all that it does not serve as written.
    pub account: Option<Arc<Account>>,
    /// For a packed library, if the catalog was loaded to be copied from.
    pub table: Option<Arc<Table>>,
    /// Like `fallback_cause`, it is for the admin only: it may hold host paths.
    pub source: Option<String>,
    /// Why its last good version is served in place of the present bytes.
    pub fallback_cause: Option<String>,
    pub state: Result<Arc<ValidatedPlugin>, Failure>,
}

impl Entry {
    pub fn version_name(&self) -> VersionName {
        VersionName::new(&self.name, self.is_canary)
    }
}

/// A plugin that did not load.
#[derive(Clone)]
pub struct Failure {
    /// For the admin only: it may hold host paths.
    pub cause: String,
    /// What it offered when it last loaded. Those names and claims stay its own.
    pub last_known: Option<Arc<Manifest>>,
}
