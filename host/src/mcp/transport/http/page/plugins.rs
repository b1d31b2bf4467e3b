//! `/ui/plugins`: each plugin's version and state, and for the local user its paths, grants and errors.

use std::collections::HashMap;

use prompthost_core::model::{Caller, Capability, Want};
use serde_json::{Value, json};

use super::prompts::{is_for_people, plugin_of};
use crate::{
    catalog::{Catalog, Entry},
    config::Config,
    mcp::server::Server,
    sandbox::{Plugin, config_lines},
    variables::conceal,
};

pub fn list(server: &Server, catalog: &Catalog, caller: &Caller) -> Value {
    let mut counts = HashMap::<_, usize>::new();
    for prompt in catalog.all_prompts(caller).filter(|it| is_for_people(it)) {
        *counts
            .entry(plugin_of(catalog, caller, prompt))
            .or_default() += 1;
    }
    let plugins = shown_to(catalog, caller).into_iter().map(|entry| {
        let mut plugin = describe(entry, caller);
        if !(entry.is_canary && *caller == Caller::Local) {
            plugin["prompts"] = json!(counts.get(&Some(&*entry.name)).unwrap_or(&0));
        }
        plugin
    });
    json!({
        "plugins": Vec::from_iter(plugins),
        "user": caller.owner_name(),
        "config": config(server),
    })
}

/// The local user gets no canary, yet should see how each is doing.
pub fn shown_to<'a>(catalog: &'a Catalog, caller: &Caller) -> Vec<&'a Entry> {
    let canaries = catalog
        .canaries()
        .iter()
        .filter(|_| *caller == Caller::Local);
    let mut entries = Vec::from_iter(catalog.entries().chain(canaries));
    entries.retain(|entry| caller.may_use(entry.exposure.allow.as_deref()));
    entries.sort_by_key(|entry| &entry.name);
    entries
}

pub fn describe(entry: &Entry, caller: &Caller) -> Value {
    let plugin = entry.state.as_ref().ok().map(|it| &it.plugin);
    json!({
        "name": entry.name,
        "isReady": plugin.is_some(),
        "isCanary": entry.is_canary,
        "version": plugin.map(|it| &it.manifest().version),
        "description": plugin.map(|it| &it.manifest().description),
        "sha256": plugin.map(Plugin::digest),
        "local": (*caller == Caller::Local).then(|| local_details(entry, plugin)),
    })
}

/// Under `ui`, the config file and why it cannot be read, if that is so.
pub fn config(server: &Server) -> Option<Value> {
    let path = server.local_page.as_ref()?.config.as_ref();
    let path = path.filter(|it| it.is_file())?;
    let error = Config::read(path).err().map(|it| it.to_string());
    Some(json!({
        "path": path.to_string_lossy(),
        "error": error.as_deref().map(conceal),
    }))
}

fn local_details(entry: &Entry, plugin: Option<&Plugin>) -> Value {
    let failure = entry.state.as_ref().err().map(|it| &it.cause);
    let lines = |lines: Vec<String>| Vec::from_iter(lines.iter().map(|it| json!(conceal(it))));
    let account = entry.account.as_deref();
    let wants = plugin.into_iter().flat_map(|plugin| {
        let wants = plugin.manifest().wants.iter();
        wants.map(move |want| grant(plugin, want))
    });
    json!({
        "source": entry.source.as_deref().map(conceal),
        "allow": entry.exposure.allow,
        "canaryGroups": entry.exposure.canary_groups,
        "error": failure.or(entry.fallback_cause.as_ref()).map(|it| conceal(it)),
        "warnings": lines(account.map(|it| it.warnings()).unwrap_or_default()),
        "notes": lines(account.map(|it| it.notes()).unwrap_or_default()),
        "wants": Vec::from_iter(wants),
    })
}

/// A want, with either what it gets or the config lines that would grant it.
fn grant(plugin: &Plugin, want: &Want) -> Value {
    let access = plugin.access();
    let is_granted = !access.ungranted().any(|it| it == want);
    let granted = match &want.capability {
        Capability::Dir(name) | Capability::Git(name) => {
            let path = access.granted_dir(name).and_then(|it| it.path.as_ref());
            path.map_or("the current project".into(), |it| it.display().to_string())
        }
        Capability::Http { url, .. } => Vec::from_iter(access.urls_granted_for(url)).join(", "),
        Capability::Embeds(_) => access.embedded_plugins().join(", "),
    };
    json!({
        "what": conceal(&want.capability.to_string()),
        "reason": want.reason,
        "granted": is_granted.then(|| conceal(&granted)),
        "fix": (!is_granted).then(|| conceal(&config_lines(plugin.name(), &want.capability)).into_owned()),
    })
}
