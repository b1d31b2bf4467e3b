//! Finishes a prompt: reads what it embeds, and respells its URIs for clients.

use std::{collections::HashMap, sync::Arc};

use futures::{StreamExt, stream};
use prompthost_core::model::{
    Caller, Content, Contents, Draft, Error, ErrorKind, Message, Reading, Rendering, Result, Size,
    text::{escape_line, quoted},
};
use tokio::time::{Instant, timeout_at};

use super::{
    lookup::Located,
    merged::{Catalog, Declared, Owner},
    mounted::MountedPlugin,
    reads::Freshness,
};
use crate::{
    sandbox::{CONCURRENT_CALLS, Context, Plugin},
    telemetry::audit,
};

/// Distinct URIs in one prompt.
const EMBEDS: usize = 1_000;

/// One URI that a prompt embeds.
struct Wanted {
    uses: usize,
    required: bool,
}

impl Catalog {
    pub(super) async fn finish(
        &self,
        caller: &Caller,
        mount: &Arc<MountedPlugin>,
        plugin: &Plugin,
        draft: Rendering<Draft>,
        deadline: Instant,
    ) -> Result<Rendering> {
        let embeds_something = draft
            .messages
            .iter()
            .any(|message| matches!(message.content, Draft::Embed { .. }));
        let readings = if embeds_something {
            // Boxed, so that prompts without embeds do not carry its state.
            Box::pin(self.read_embeds(caller, mount, plugin, &draft, deadline)).await?
        } else {
            HashMap::new()
        };
        let mut messages = Vec::with_capacity(draft.messages.len());
        for Message {
            role,
            content,
            annotations,
            meta,
        } in draft.messages
        {
            let (mut uri, reading) = match content {
                Draft::Ready(mut content) => {
                    match &mut content {
                        Content::Resource(Contents { uri, .. }) if mount.hides_uri(uri) => {
                            content = hidden()
                        }
                        Content::Link(resource) if mount.hides_uri(&resource.uri) => {
                            content = hidden()
                        }
                        Content::Resource(contents) => mount.publish(&mut contents.uri),
                        Content::Link(resource) => mount.publish(&mut resource.uri),
                        _ => {}
                    }
                    messages.push(Message {
                        role,
                        content,
                        annotations,
                        meta,
                    });
                    continue;
                }
                Draft::Embed { uri, .. } => {
                    let reading = &readings[&uri];
                    (uri, reading)
                }
            };
            let hinted = |content| Message {
                role,
                content,
                annotations: annotations.clone(),
                meta: meta.clone(),
            };
            match reading {
                Ok(reading) => {
                    let contents = reading.contents.iter().cloned();
                    messages.extend(contents.map(Content::Resource).map(hinted));
                }
                Err(error) => {
                    mount.publish(&mut uri);
                    let note = format!("[{} was left out: {error}]", quoted(&uri));
                    messages.push(hinted(Content::Text(note)));
                }
            }
        }
        Ok(Rendering {
            description: draft.description,
            messages,
            meta: draft.meta,
        })
    }

    /// Reads each URI once, concurrently. Only optional ones are left as errors.
    async fn read_embeds(
        &self,
        caller: &Caller,
        mount: &Arc<MountedPlugin>,
        plugin: &Plugin,
        draft: &Rendering<Draft>,
        deadline: Instant,
    ) -> Result<HashMap<String, Result<Reading>>> {
        let mut order = Vec::new();
        let mut wanted = HashMap::new();
        let mut largest_hints = 0;
        for message in &draft.messages {
            if let Draft::Embed { uri, optional } = &message.content {
                let entry = wanted.entry(uri).or_insert_with(|| {
                    order.push(uri);
                    Wanted {
                        uses: 0,
                        required: false,
                    }
                });
                entry.uses += 1;
                entry.required |= !optional;
                largest_hints = largest_hints.max(message.annotations.size() + message.meta.size());
            }
        }
        if order.len() > EMBEDS {
            let message = format!(
                "{} embeds more than the limit of {EMBEDS} resources in one prompt",
                plugin.label()
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }

        let reads: Vec<_> = (order.into_iter())
            .map(|uri| async move {
                tokio::task::coop::consume_budget().await;
                let read = timeout_at(
                    deadline,
                    self.read_embed(caller, mount, plugin, uri, deadline),
                )
                .await;
                (uri, read.unwrap_or_else(|_| Err(plugin.too_slow())))
            })
            .collect();
        let mut reads = stream::iter(reads).buffer_unordered(CONCURRENT_CALLS);
        let mut size = draft.size();
        let mut readings = HashMap::with_capacity(wanted.len());
        while let Some((uri, reading)) = reads.next().await {
            let each = match &reading {
                Ok(reading) => reading.size() + reading.contents.len() * largest_hints,
                Err(error) if wanted[uri].required => {
                    return Err(failed_embed(mount, plugin, uri, error));
                }
                Err(error) => error.message.len(),
            };
            size = size.saturating_add(each.saturating_mul(wanted[uri].uses));
            if size > plugin.limits().output {
                return Err(plugin.too_much_output());
            }
            readings.insert(uri.clone(), reading);
        }
        Ok(readings)
    }

    async fn read_embed(
        &self,
        caller: &Caller,
        mount: &Arc<MountedPlugin>,
        plugin: &Plugin,
        uri: &str,
        deadline: Instant,
    ) -> Result<Reading> {
        let own = self.by_name[mount.name()];
        let located = match mount.route(uri) {
            Some(found) => Located {
                mount: own,
                uri: uri.to_owned(),
                found,
            },
            None => self.locate(caller, uri)?,
        };
        let owner = &self.mounts[located.mount];
        if located.mount != own
            && !plugin
                .access()
                .may_embed(owner.name(), &owner.manifest().name)
        {
            let message = format!("it has no `embeds` grant for plugin \"{}\"", owner.name());
            return Err(Error::new(ErrorKind::Denied, message));
        }
        // The prompt's own line covers its own plugin.
        let audited = (located.mount != own && audit::covers(caller)).then(|| {
            let item = Declared::Claim(owner.claims[located.found.claim].item);
            (
                Owner {
                    mount: located.mount,
                    item,
                },
                Instant::now(),
            )
        });
        let reading = self
            .read_located(caller, located, Freshness::Cached, Some(deadline))
            .await;
        if let Some((owner, start)) = audited {
            let outcome = audit::outcome(reading.as_ref().err().map(|error| error.kind));
            audit::record(
                caller,
                "embed",
                Some(self.subject(owner)),
                outcome,
                start.elapsed(),
            );
        }
        reading
    }
}

fn hidden() -> Content {
    Content::Text("[a resource was left out: the server's config hides it]".into())
}

fn failed_embed(mount: &MountedPlugin, plugin: &Plugin, uri: &str, error: &Error) -> Error {
    let mut uri = uri.to_owned();
    mount.publish(&mut uri);
    let message = format!(
        "{} could not embed {}: {error}",
        plugin.label(),
        quoted(&uri)
    );
    tracing::debug!("{}", escape_line(&message));
    Error::new(error.kind, message)
}
