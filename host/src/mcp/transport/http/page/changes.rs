//! `/ui/changes`, which answers once the caller would see something else.
//!
//! MCP's notice would not do: it is sent when a list changes, and not when a prompt's text does.

use std::time::Duration;

use prompthost_core::{
    long_work,
    model::{Caller, sha256},
};
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use super::plugins;
use crate::{catalog::Catalog, mcp::server::Server};

/// Proxies commonly give up after a minute.
const PATIENCE: Duration = Duration::from_secs(25);
/// A config that cannot be read causes no reload, yet its author should hear of it.
const LOCAL_PATIENCE: Duration = Duration::from_secs(2);

/// Gives the present state. It ends early on a `lapse` of the login, so that the page learns of it.
pub async fn wait(server: &Server, caller: &Caller, seen: &str, lapse: impl Future) -> String {
    let is_local = *caller == Caller::Local;
    let deadline = Instant::now() + if is_local { LOCAL_PATIENCE } else { PATIENCE };
    let (mut reloads, mut lapse) = (server.live.changes(), std::pin::pin!(lapse));
    loop {
        let catalog = server.live.catalog_for(caller).await;
        let state = long_work::run(true, || fingerprint(server, &catalog, caller));
        drop(catalog);
        let has_reloaded = state == seen
            && tokio::select! {
                biased;
                _ = &mut lapse => false,
                Ok(()) = reloads.changed() => true,
                () = sleep_until(deadline) => false,
                () = server.stopping.cancelled() => false,
            };
        if !has_reloaded {
            return state;
        }
    }
}

/// The same on every replica, and made only of what the caller may know.
fn fingerprint(server: &Server, catalog: &Catalog, caller: &Caller) -> String {
    let plugins = plugins::shown_to(catalog, caller).into_iter().map(|entry| {
        let loaded = entry.state.as_ref().ok();
        let settings = loaded.filter(|_| *caller == Caller::Local);
        json!([
            plugins::describe(entry, caller),
            settings.map(|it| &it.settings)
        ])
    });
    let names = catalog.all_prompts(caller).map(|it| &it.name);
    let all = json!([
        Vec::from_iter(plugins),
        Vec::from_iter(names),
        plugins::config(server)
    ]);
    sha256(all.to_string())
}
