//! Reads a resource: validates its variables, calls its plugin, and finishes the answer.

use prompthost_core::model::{Caller, Error, ErrorKind, Reading, Result, text::quoted};
use tokio::time::Instant;

use super::{lookup::Located, merged::Catalog, mounted::Item, read_cache::Key};
use crate::sandbox::{Call, Context};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    Cached,
    Fresh,
}

impl Catalog {
    /// Reads a resource, or reuses a reading whose time to live has not run out.
    pub async fn read(&self, caller: &Caller, uri: &str) -> Result<Reading> {
        self.read_located(caller, self.locate(caller, uri)?, Freshness::Cached, None)
            .await
    }

    /// Reads a resource as it is now.
    pub async fn read_fresh(&self, caller: &Caller, uri: &str) -> Result<Reading> {
        self.read_located(caller, self.locate(caller, uri)?, Freshness::Fresh, None)
            .await
    }

    /// `within` is the deadline of the prompt that embeds it. Access has been checked by now.
    pub(super) async fn read_located(
        &self,
        caller: &Caller,
        located: Located,
        freshness: Freshness,
        within: Option<Instant>,
    ) -> Result<Reading> {
        let Located { mut uri, found, .. } = located;
        let mount = &self.mounts[located.mount];
        let (validated, declared) = (mount.validated()?, &mount.declarations);
        let (template, variables, mime_type) = match mount.claims[found.claim].item {
            Item::Fixed(index) => {
                let resource = &mount.manifest().resources[index];
                uri.clone_from(&resource.uri);
                (None, found.variables, &resource.mime_type)
            }
            Item::Template(index) => {
                let template = &mount.manifest().templates[index];
                let localize = |uri: &mut String| mount.localize(uri);
                let wanted = &declared.routes[index].variables;
                let bound = (declared.rules).bind("variable", wanted, found.variables, localize);
                let refuse = |error| Error::invalid(format!("resource {}: {error}", quoted(&uri)));
                let text = Some(&template.uri_template);
                (text, bound.map_err(refuse)?, &template.mime_type)
            }
        };
        let key = Key {
            mount: located.mount,
            uri: uri.clone(),
            caller: caller.clone(),
        };
        let read = async {
            let own = mount.call(validated, caller);
            let deadline = within.map_or(own.deadline, |within| within.min(own.deadline));
            let call = Call {
                deadline,
                follow_up: within.is_some(),
                ..own
            };
            let mut reading = validated
                .plugin
                .read(call, uri, template.cloned(), variables)
                .await?;
            reading
                .contents
                .retain(|contents| !mount.hides_uri(&contents.uri));
            if reading.contents.is_empty() {
                return Err(Error::new(ErrorKind::NotFound, "no resource has this URI"));
            }
            for contents in &mut reading.contents {
                mount.publish(&mut contents.uri);
                contents.mime_type = contents.mime_type.take().or_else(|| mime_type.clone());
            }
            reading.public &= !caller.is_logged_in() && !validated.plugin.access().has_grants();
            Ok(reading)
        };
        match freshness {
            Freshness::Cached => self.cache.get_or_read(key, read).await,
            Freshness::Fresh => {
                let reading = read.await;
                // A subscriber who is told of a change reads next, and must not get the old content.
                self.cache.forget(&key).await;
                reading
            }
        }
    }
}
