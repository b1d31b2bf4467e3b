//! Lists resources: the fixed ones, then those that each plugin pages itself.

use std::{collections::HashSet, sync::Arc, time::Duration};

use futures::{StreamExt, stream};
use prompthost_core::{
    cursor::{self, Cursor, Position},
    model::{
        Caller, Page, Resource, Result, Size,
        text::{escape_line, quoted},
    },
};
use tokio::time::Instant;

use super::{
    merged::Catalog,
    mounted::{Item, MountedPlugin},
    validated::ValidatedPlugin,
};
use crate::sandbox::Call;

/// How long one plugin may hold up a list that the others share.
const DEADLINE: Duration = Duration::from_secs(2);
pub const PLUGINS_AT_ONCE: usize = 64;

/// One plugin's items, each with the place from which it would come again.
struct Run {
    items: Vec<(Resource, Arc<Option<String>>, usize)>,
    /// Where it stopped, if it has more.
    rest: Option<Position>,
}

impl Catalog {
    pub async fn resources(&self, caller: &Caller, cursor: Option<&str>) -> Result<Page<Resource>> {
        let (after, from) = match Cursor::decode(cursor)? {
            None => (None, None),
            Some(Cursor::FixedResources(after)) => (Some(after), None),
            Some(Cursor::ListedResources(from)) => (None, Some(from)),
            Some(_) => return Err(cursor::invalid()),
        };
        let fixed = self.resources.after(&self.mounts, caller, after.as_deref());
        let fixed = fixed.take_while(|_| from.is_none()).cloned();
        let mut page = self.page(fixed, |last| Cursor::FixedResources(last.uri.clone()));
        if page.next_cursor.is_none() {
            let from = from.unwrap_or_default();
            let next = self.add_listed(caller, from, &mut page.items).await;
            page.next_cursor = next.map(|next| Cursor::ListedResources(next).encode());
        }
        Ok(page)
    }

    /// Fills the page from the plugins at and after `from`, and says where to go on.
    async fn add_listed(
        &self,
        caller: &Caller,
        from: Position,
        items: &mut Vec<Resource>,
    ) -> Option<Position> {
        let room = self.page_size - items.len();
        let runs: Vec<_> = (self.mounts.iter())
            .filter(|mount| mount.manifest().lists_resources && mount.is_open_to(caller))
            .filter(|mount| mount.name() >= from.plugin.as_str())
            .filter_map(|mount| {
                let validated = mount.validated().ok()?;
                let start = Position {
                    plugin: mount.name().to_owned(),
                    ..Position::default()
                };
                let start = if start.plugin == from.plugin {
                    from.clone()
                } else {
                    start
                };
                Some(async move { (mount, drain(mount, validated, caller, start, room).await) })
            })
            .collect();
        let mut runs = stream::iter(runs).buffered(PLUGINS_AT_ONCE);
        while let Some((mount, run)) = runs.next().await {
            for (resource, page, skip) in run.items {
                if items.len() == self.page_size {
                    return Some(Position {
                        plugin: mount.name().to_owned(),
                        page: (*page).clone(),
                        skip,
                    });
                }
                items.push(resource);
            }
            if run.rest.is_some() {
                return run.rest;
            }
        }
        None
    }
}

/// The terms for a plugin's part in a list that the others share.
pub fn listing_call(
    mount: &Arc<MountedPlugin>,
    validated: &ValidatedPlugin,
    caller: &Caller,
) -> Call {
    let call = mount.call(validated, caller);
    Call {
        deadline: call.deadline.min(Instant::now() + DEADLINE),
        ..call
    }
}

/// Reads a plugin's pages until it has more than `room` items, ends, fails or runs out of time.
async fn drain(
    mount: &Arc<MountedPlugin>,
    validated: &ValidatedPlugin,
    caller: &Caller,
    mut at: Position,
    room: usize,
) -> Run {
    let plugin = &validated.plugin;
    let deadline = listing_call(mount, validated, caller).deadline;
    let mut run = Run {
        items: Vec::new(),
        rest: None,
    };
    let (mut seen, mut bytes) = (HashSet::from([at.page.clone()]), 0);
    loop {
        let mut call = mount.call(validated, caller);
        call.deadline = deadline;
        let page = match plugin.list(call, at.page.clone()).await {
            Ok(page) => page,
            // It was making progress, so the next request carries on and nothing is lost.
            Err(_) if !run.items.is_empty() && Instant::now() >= deadline => break,
            Err(error) => {
                tracing::warn!(
                    "the resources of {} are missing from a list, which waits {DEADLINE:?} at most: {}",
                    plugin.label(),
                    escape_line(&error.message)
                );
                return run;
            }
        };
        bytes += page.size();
        let source = Arc::new(at.page);
        let mut stray = None;
        for (index, mut resource) in page.items.into_iter().enumerate().skip(at.skip) {
            match mount
                .route(&resource.uri)
                .map(|found| &mount.claims[found.claim])
            {
                // Fixed resources are listed already.
                Some(claim) if matches!(claim.item, Item::Fixed(_)) => {}
                Some(claim) => {
                    if claim.qualified {
                        resource.uri = mount.qualify(&resource.uri);
                    }
                    run.items.push((resource, source.clone(), index));
                }
                None if mount.entry.exposure.hide.is_empty() => stray = Some(resource.uri),
                None => {}
            }
        }
        if let Some(uri) = stray {
            tracing::warn!(
                "{} lists {}, which matches none of its templates",
                plugin.label(),
                quoted(&uri)
            );
        }
        at = Position {
            plugin: at.plugin,
            page: page.next_cursor,
            skip: 0,
        };
        if at.page.is_none() {
            return run;
        }
        if !seen.insert(at.page.clone()) {
            tracing::warn!(
                "{} repeats a cursor, so its list of resources ends there",
                plugin.label()
            );
            return run;
        }
        if run.items.len() > room || bytes > plugin.limits().output {
            break;
        }
        tokio::task::coop::consume_budget().await;
    }
    run.rest = Some(at);
    run
}
