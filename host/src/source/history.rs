//! The versions that each plugin has been pinned to.

use std::{fs, path::Path, time::SystemTime};

use anyhow::Result;
use prompthost_core::model::sha256;
use serde::{Deserialize, Serialize};

use super::{package::Package, store::Store};
use crate::{config::Source, files, variables};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Version {
    pub pin: String,
    /// When it was pinned, in RFC 3339. Absent if no command did that here.
    pub time: Option<String>,
    pub source: String,
    /// The branch or tag that gave the commit.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub is_tag: bool,
    pub subject: Option<String>,
}

impl Version {
    pub fn found(pin: &str, source: &Source) -> Self {
        Self {
            pin: pin.into(),
            source: variables::conceal(&source.to_string()).into(),
            ..Self::default()
        }
    }

    pub fn pinned_now(package: &Package, source: &Source) -> Self {
        Self {
            time: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            reference: source.git().and_then(|git| git.reference.clone()),
            is_tag: package.commit().is_some_and(|commit| commit.is_tag),
            subject: package.commit().map(|commit| commit.subject.clone()),
            ..Self::found(&package.pin, source)
        }
    }
}

/// One plugin's, in the store, with a line of JSON for each time that it was pinned.
pub struct History(String);

impl History {
    pub fn of(config: &Path, plugin: &str) -> Self {
        let config = files::link_target(config);
        let key = sha256(config.as_os_str().as_encoded_bytes());
        Self(format!("history/{}-{plugin}.jsonl", &key[..16]))
    }

    fn text(&self) -> String {
        let path = Store::open().file(&self.0);
        path.ok()
            .and_then(|it| fs::read_to_string(it).ok())
            .unwrap_or_default()
    }

    /// The newest first.
    pub fn versions(&self) -> Vec<Version> {
        let text = self.text();
        text.lines().rev().flat_map(serde_json::from_str).collect()
    }

    /// To be called while the config is locked.
    pub fn record(&self, version: &Version) -> Result<()> {
        let text = self.text() + &serde_json::to_string(version)? + "\n";
        Store::open().write(&self.0, text.as_bytes(), 0o600)
    }
}
