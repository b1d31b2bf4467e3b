//! The repositories that one call has opened.

use std::collections::{HashMap, hash_map::Entry};

use prompthost_core::model::text::quoted;
use prompthost_wit::types::ErrorKind;

use super::command::{Repository, Result, failure};
use crate::sandbox::environment::Environment;

/// By their folders' names.
#[derive(Default)]
pub struct Session(HashMap<String, Repository>);

impl Session {
    pub(super) async fn repository(
        &mut self,
        plugin: &Environment,
        folder: String,
    ) -> Result<&Repository> {
        let place = match self.0.entry(folder) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(place) => place,
        };
        let grant = plugin.access.may_ask_git(place.key()).ok_or_else(|| {
            let message = format!(
                "git is not granted for the folder {}; give it `current = true` and `git = true` under `dirs` in the plugin's config",
                quoted(place.key())
            );
            failure(ErrorKind::Denied, message)
        })?;
        let located = plugin.shared.project.locate(grant);
        let path = located.map_err(|cause| failure(ErrorKind::Denied, cause))?;
        Ok(place.insert(Repository::open(grant, &path, plugin.limits).await?))
    }
}
