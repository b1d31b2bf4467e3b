//! What other tools' manifests say about where plugins and their prompts lie.

use std::collections::BTreeMap;

use serde_json::Value;

use super::roles::is_aside;
use crate::{
    dialect::split,
    report::{Remark, Topic},
    source::{Source, Sources},
};

/// One of the plugins that a library holds.
#[derive(Default)]
pub struct Plugin {
    pub name: String,
    /// Its place in the marketplace.
    pub rank: Option<usize>,
    /// The files and folders that it names besides `commands/` and `skills/`, with no `/` at the end.
    pub commands: Vec<String>,
    pub skills: Vec<String>,
}

/// By folder, which is empty or ends with `/`. A manifest that is no JSON still marks its folder.
pub fn plugins(sources: &Sources, flaws: &mut Vec<Remark>) -> BTreeMap<String, Plugin> {
    let mut plugins = BTreeMap::<_, Plugin>::new();
    // Claude Code's comes first, as its twins often list fewer plugins.
    let mut manifests = Vec::from_iter(sources.values().filter(|it| it.path.ends_with(".json")));
    manifests.sort_by_key(|it| !it.path.ends_with(".claude-plugin/marketplace.json"));
    for source in manifests {
        let (folder, name) = split(&source.path);
        let top = above_hidden(folder);
        if is_aside(top) {
            continue;
        }
        let is_tools_own = top != folder;
        let mut read = || {
            let read = json(source).map_err(|flaw| flaw.about(Topic::Missed));
            // Another program's `plugin.json` is not ours to find fault with.
            read.map_err(|flaw| flaws.extend(is_tools_own.then_some(flaw)))
                .unwrap_or_default()
        };
        match name {
            "marketplace.json" if is_tools_own => {
                let market = read();
                let common = market["metadata"]["pluginRoot"].as_str();
                for entry in market["plugins"].as_array().into_iter().flatten() {
                    if let Some(folder) = local_folder(top, common, &entry["source"]) {
                        let rank = plugins.len();
                        let plugin = plugins.entry(folder.clone()).or_default();
                        plugin.rank.get_or_insert(rank);
                        plugin.read(&folder, entry);
                    }
                }
            }
            "plugin.json" | "gemini-extension.json" => {
                let manifest = read();
                let schema = manifest["$schema"].as_str().unwrap_or_default();
                // Many programs have a `plugin.json`.
                if is_tools_own || name != "plugin.json" || schema.contains("agent-plugins") {
                    plugins.entry(top.into()).or_default().read(top, &manifest);
                }
            }
            _ => {}
        }
    }
    plugins
}

impl Plugin {
    fn read(&mut self, folder: &str, manifest: &Value) {
        if self.name.is_empty() {
            self.name = manifest["name"].as_str().unwrap_or_default().into();
        }
        for (paths, key) in [
            (&mut self.commands, "commands"),
            (&mut self.skills, "skills"),
        ] {
            let value = &manifest[key];
            let written = value.as_array().into_iter().flatten().chain([value]);
            paths.extend(written.filter_map(|it| join(folder, it.as_str()?)));
        }
    }
}

/// Absent for a plugin that lies in another repository.
fn local_folder(top: &str, common: Option<&str>, source: &Value) -> Option<String> {
    let path = match source {
        Value::Null => "",
        Value::String(path) => path,
        _ if source["source"] == "local" => source["path"].as_str()?,
        _ => return None,
    };
    let folder = join(top, &format!("{}/{path}", common.unwrap_or_default()))?;
    let slash = if folder.is_empty() { "" } else { "/" };
    Some(folder + slash)
}

fn join(folder: &str, relative: &str) -> Option<String> {
    let parts = folder.split('/').chain(relative.split('/'));
    let parts = Vec::from_iter(parts.filter(|part| !matches!(*part, "" | ".")));
    (!parts.contains(&"..")).then(|| parts.join("/"))
}

/// The part of `folder` before its first hidden one.
pub fn above_hidden(folder: &str) -> &str {
    let parts = folder.split_inclusive('/');
    let visible = parts.take_while(|part| !part.starts_with('.'));
    &folder[..visible.map(str::len).sum()]
}

fn json(source: &Source) -> Result<Value, Remark> {
    serde_json::from_str(&source.text()?).map_err(|error| {
        let message = format!("this is not JSON ({error}), so the paths in it are not served");
        Remark::new(&source.path, message)
    })
}
