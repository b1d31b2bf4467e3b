//! Finds the folders in which a tool would look for commands and skills.

use std::collections::BTreeMap;

use super::{
    manifests::{Plugin, above_hidden, plugins},
    roles::is_aside,
};
use crate::{
    dialect::{Dialect, folders_above, split},
    report::Remark,
    source::Sources,
};

/// Where a tool would find a command or a skill.
#[derive(Clone, Copy)]
pub struct Home<'a> {
    /// The folder of its plugin or project, which is empty or ends with `/`.
    pub base: &'a str,
    /// How much of its path leads up to its name.
    pub length: usize,
    /// Whether a manifest or a tool's own folder says so, and not just a folder's name.
    pub is_certain: bool,
}

pub struct Markers {
    plugins: BTreeMap<String, Plugin>,
    /// The manifests that cannot be read.
    pub flaws: Vec<Remark>,
}

impl Markers {
    pub fn find(sources: &Sources) -> Self {
        let mut flaws = Vec::new();
        let plugins = plugins(sources, &mut flaws);
        Self { plugins, flaws }
    }

    pub fn has_plugins(&self) -> bool {
        !self.plugins.is_empty()
    }

    pub fn home<'a>(&self, path: &'a str, dialect: Dialect) -> Option<Home<'a>> {
        let mut folders = Vec::from_iter(folders_above(path));
        let named = folders.iter().find_map(|it| self.named(it, path, dialect));
        folders.reverse();
        let mut usual = folders.iter().filter_map(|it| self.usual(it, dialect));
        // The outermost counts, as `commands/skills/new.md` is the command `skills.new`.
        let outermost = usual.clone().next();
        usual.find(|it| it.is_certain).or(named).or(outermost)
    }

    /// `folder` as one of the conventional places.
    fn usual<'a>(&self, folder: &'a str, dialect: Dialect) -> Option<Home<'a>> {
        let (parent, name) = split(folder.strip_suffix('/')?);
        let base = above_hidden(parent);
        let is_tools_own = base != parent;
        let is_plugin = self.plugins.contains_key(base);
        let fits = match &*name.to_ascii_lowercase() {
            "skills" => dialect == Dialect::Skill,
            "patterns" => dialect == Dialect::Fabric,
            // A plugin's `prompts/` holds what its commands hand to subagents.
            "prompts" => is_tools_own || !is_plugin || dialect == Dialect::VsCode,
            "commands" => true,
            "command" => is_tools_own,
            _ => false,
        };
        let is_near = base.matches('/').count() <= 1;
        let is_in_place = is_plugin || !is_aside(base) && (is_tools_own || is_near);
        // `.claude/agents/commands/` holds agents.
        let is_direct = parent[base.len()..].matches('/').count() <= 1;
        (fits && is_in_place && is_direct).then_some(Home {
            base,
            length: folder.len(),
            is_certain: is_plugin || is_tools_own,
        })
    }

    /// The place that the plugin at `base` names for `path`.
    fn named<'a>(&self, base: &'a str, path: &str, dialect: Dialect) -> Option<Home<'a>> {
        let plugin = self.plugins.get(base)?;
        let places = match dialect {
            Dialect::Skill => &plugin.skills,
            _ => &plugin.commands,
        };
        let length =
            places
                .iter()
                .find_map(|place| match path.strip_prefix(place)?.strip_prefix('/') {
                    Some("SKILL.md") => Some(split(place).0.len()),
                    Some(_) => Some(place.len() + 1),
                    None => (path == place).then(|| split(place).0.len()),
                })?;
        Some(Home {
            base,
            length,
            is_certain: true,
        })
    }

    /// What tells the prompts of `base` from others of the same name. It is empty at the top.
    pub fn qualifier(&self, base: &str) -> String {
        let folder = split(base.trim_end_matches('/')).1;
        let name = self.plugins.get(base).map(|it| it.name.as_str());
        let name = name.filter(|name| !name.is_empty() && !base.is_empty());
        name.unwrap_or(folder).into()
    }

    /// The top comes first, then the marketplace's plugins in its order.
    pub fn rank(&self, base: &str) -> usize {
        let listed = self.plugins.get(base).and_then(|it| it.rank);
        match base {
            "" => 0,
            _ => listed.map_or(usize::MAX, |rank| rank + 1),
        }
    }
}
