//! Finds the plugin behind a URI, as a client spells it.

use std::sync::Arc;

use prompthost_core::{
    model::{
        Caller, Error, ErrorKind, MAX_URI, Result,
        text::{quoted, some_of},
    },
    uri_template::scheme,
};

use super::{
    merged::Catalog,
    mounted::{Item, Match, MountedPlugin},
};

/// A URI traced to its plugin.
pub struct Located {
    pub mount: usize,
    /// As the plugin spells it.
    pub uri: String,
    pub found: Match,
}

impl Catalog {
    /// The plugin and claim that serve a URI as clients spell it.
    pub(super) fn locate(&self, caller: &Caller, uri: &str) -> Result<Located> {
        if uri.len() > MAX_URI {
            return Err(Error::invalid(format!(
                "a URI may have at most {MAX_URI} bytes"
            )));
        }
        let route = |mount: &MountedPlugin, uri: &str| {
            mount
                .route(uri)
                .map(|found| (mount.claims[found.claim].reserved, found))
        };
        let lower_scheme =
            || Some(scheme(uri)).filter(|scheme| scheme.contains(|c: char| c.is_ascii_uppercase()));
        if let Some((mount, uri, found)) = self.resolve(caller, uri, route)? {
            Ok(Located {
                mount,
                uri: uri.to_owned(),
                found,
            })
        } else if let Some(scheme) = lower_scheme() {
            // Schemes ignore letter case.
            let lower = scheme.to_ascii_lowercase() + &uri[scheme.len()..];
            self.locate(caller, &lower)
        } else {
            Err(not_found(uri))
        }
    }

    /// The template, by its index in its plugin's manifest, that clients know by this text.
    pub(super) fn find_template(
        &self,
        caller: &Caller,
        text: &str,
    ) -> Result<Option<(&Arc<MountedPlugin>, usize)>> {
        let find = |mount: &MountedPlugin, text: &str| match mount.claim_of_template(text)? {
            claim @ &super::mounted::Claim {
                item: Item::Template(index),
                ..
            } => Some((claim.reserved, index)),
            _ => None,
        };
        Ok(self
            .resolve(caller, text, find)?
            .map(|(id, _, index)| (&self.mounts[id], index)))
    }

    /// Tries the qualified form, then the bare one, which must lead to a single plugin. `find`
    /// looks in one plugin, and also says whether what it found is out of reach by its bare form.
    fn resolve<'t, T>(
        &self,
        caller: &Caller,
        text: &'t str,
        find: impl Fn(&MountedPlugin, &str) -> Option<(bool, T)>,
    ) -> Result<Option<(usize, &'t str, T)>> {
        let qualifier = self.qualifier(caller, text, '+');
        if let Some((id, rest)) = qualifier
            && let Some((_, found)) = find(&self.mounts[id], rest)
        {
            return Ok(Some((id, rest, found)));
        }
        let candidates = self.claims.candidates(text).into_iter();
        let mut offers: Vec<_> = candidates
            .filter_map(|id| {
                find(&self.mounts[id], text)
                    .filter(|(reserved, _)| !reserved)
                    .map(|(_, found)| (id, found))
            })
            .collect();
        let contested = offers.len() > 1;
        offers.retain(|(id, _)| self.mounts[*id].is_open_to(caller));
        if contested && !offers.is_empty() {
            let choices = offers
                .iter()
                .map(|(id, _)| quoted(&self.mounts[*id].qualify(text)));
            return Err(Error::invalid(format!(
                "{} needs its plugin's name; ask for {}",
                quoted(text),
                some_of(choices)
            )));
        }
        if let (Some((id, _)), true) = (qualifier, offers.is_empty()) {
            self.mounts[id].validated()?;
        }
        Ok(offers.pop().map(|(id, found)| (id, text, found)))
    }
}

pub fn not_found(uri: &str) -> Error {
    Error::new(
        ErrorKind::NotFound,
        format!("no resource has the URI {}", quoted(uri)),
    )
}
