//! Which config each scope was last synced from, so that a change to that config can follow.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::plan::Scope;
use crate::{files, source::Store};

const NAME: &str = "synced.json";

/// It lies in the store, where no cloned project can add to it.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Registry {
    user: Option<PathBuf>,
    /// By their tops.
    projects: BTreeMap<PathBuf, PathBuf>,
}

impl Registry {
    pub fn read() -> Self {
        let bytes = Store::open()
            .file(NAME)
            .ok()
            .and_then(|it| std::fs::read(it).ok());
        serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default()
    }

    /// With no `config`, the scope is forgotten.
    pub fn note(scope: &Scope, config: Option<&Path>) -> Result<()> {
        let (mut registry, config) = (Self::read(), config.map(files::link_target));
        match (scope, config) {
            (Scope::User, config) => registry.user = config,
            (Scope::Project(top), Some(config)) => {
                drop(registry.projects.insert(top.clone(), config))
            }
            (Scope::Project(top), None) => drop(registry.projects.remove(top)),
        }
        if registry == Self::read() {
            return Ok(());
        }
        Store::open().write(NAME, &serde_json::to_vec_pretty(&registry)?[..], 0o600)
    }

    pub fn scopes_of(self, config: &Path) -> Vec<Scope> {
        let projects = self
            .projects
            .into_iter()
            .map(|(top, it)| (Scope::Project(top), it));
        let all = self
            .user
            .map(|it| (Scope::User, it))
            .into_iter()
            .chain(projects);
        let config = files::link_target(config);
        all.filter(|(_, it)| *it == config)
            .map(|(scope, _)| scope)
            .collect()
    }
}
