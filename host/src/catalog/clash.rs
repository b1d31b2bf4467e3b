//! Names and URIs that several plugins offer.

use std::collections::HashMap;

use serde::Serialize;

use super::mounted::MountedPlugin;

/// A name or URI that several plugins offer, so that each is served under a qualified one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Clash {
    pub kind: ClashKind,
    /// The prompt's name, the fixed URI, or the text that the claims start with.
    pub subject: String,
    pub plugins: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClashKind {
    Prompt,
    Uri,
}

pub fn split_qualifier<'t>(
    plugins: &HashMap<String, usize>,
    text: &'t str,
    separator: char,
) -> Option<(usize, &'t str)> {
    let (plugin, rest) = text.split_once(separator)?;
    Some((*plugins.get(plugin)?, rest))
}

impl Clash {
    pub(super) fn new(
        kind: ClashKind,
        subject: &str,
        mounts: &[MountedPlugin],
        ids: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut plugins: Vec<_> = ids
            .into_iter()
            .map(|id| mounts[id].name().to_owned())
            .collect();
        plugins.sort();
        plugins.dedup();
        Self {
            kind,
            subject: subject.to_owned(),
            plugins,
        }
    }
}
