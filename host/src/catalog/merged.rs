//! The catalog itself. The files beside this one add its calls.

use std::{collections::HashMap, sync::Arc};

use prompthost_core::model::{Caller, Prompt, Resource, Result, Template};

use super::{
    canaries::Canaries,
    claims::{self, Claims},
    clash::{Clash, split_qualifier},
    entry::Entry,
    listing::Listing,
    mounted::{self, MountedPlugin},
    names::Names,
    read_cache::ReadCache,
    views::Views,
};
use crate::telemetry::audit;

/// An item of one plugin in one catalog.
#[derive(Clone, Copy)]
pub struct Owner {
    pub(super) mount: usize,
    pub(super) item: Declared,
}

#[derive(Clone, Copy)]
pub enum Declared {
    Prompt(usize),
    Claim(mounted::Item),
}

/// Everything that the enabled plugins offer, at one moment.
pub struct Catalog {
    /// In name order, which cursors rely on.
    pub(super) mounts: Vec<Arc<MountedPlugin>>,
    pub(super) by_name: HashMap<String, usize>,
    pub(super) names: Names,
    pub(super) claims: Claims,
    pub(super) prompts: Listing<Prompt>,
    pub(super) resources: Listing<Resource>,
    pub(super) templates: Listing<Template>,
    pub(super) clashes: Vec<Clash>,
    pub(super) cache: ReadCache,
    pub(super) views: Views,
    pub(super) page_size: usize,
    canaries: Canaries<Self>,
}

impl Catalog {
    pub fn merge(mut entries: Vec<Entry>, page_size: usize) -> Self {
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        let (canaries, entries) = entries.into_iter().partition(|it| it.is_canary);
        Self {
            canaries: Canaries::new(canaries),
            ..Self::mount(entries, page_size)
        }
    }

    /// The same plugins, each in the version that is meant for `caller`.
    pub fn for_caller(self: Arc<Self>, caller: &Caller) -> Arc<Self> {
        let merge = |canaries: Vec<&Entry>| self.with(&canaries);
        self.canaries.catalog(caller, merge).unwrap_or(self)
    }

    /// The same plugins, with these canaries in place of their own versions.
    pub fn with(&self, canaries: &[&Entry]) -> Self {
        let entries = self.entries().map(|stable| {
            let canary = canaries.iter().find(|it| it.name == stable.name);
            canary.copied().unwrap_or(stable).clone()
        });
        Self::mount(entries.collect(), self.page_size)
    }

    /// Takes one entry for each plugin, in name order.
    fn mount(entries: Vec<Entry>, page_size: usize) -> Self {
        let mut mounts: Vec<_> = entries.into_iter().map(MountedPlugin::new).collect();
        let by_name = mounts
            .iter()
            .enumerate()
            .map(|(id, mount)| (mount.name().to_owned(), id))
            .collect();
        let mut clashes = Vec::new();
        let (names, prompts) = Names::merge(&mounts, &by_name, &mut clashes);
        let claims = Claims::merge(&mut mounts, &by_name, &mut clashes);
        clashes.sort();
        let (resources, templates) = claims::listings(&mounts);
        Self {
            mounts: mounts.into_iter().map(Arc::new).collect(),
            by_name,
            names,
            claims,
            prompts,
            resources,
            templates,
            clashes,
            cache: ReadCache::default(),
            views: Views::default(),
            page_size: page_size.max(1),
            canaries: Canaries::new(Vec::new()),
        }
    }

    /// The enabled plugins, in name order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.mounts.iter().map(|mount| &mount.entry)
    }

    /// The versions that are served only through [`Self::for_caller`], in name order.
    pub fn canaries(&self) -> &[Entry] {
        &self.canaries.entries
    }

    pub fn clashes(&self) -> &[Clash] {
        &self.clashes
    }

    /// The prompt behind a name, as its plugin declared it.
    pub fn prompt(&self, caller: &Caller, name: &str) -> Option<&Prompt> {
        Some(self.look_up_prompt(caller, name).ok()??.1)
    }

    /// Like [`Self::prompt`], with the error that a call would give.
    pub fn find(&self, caller: &Caller, name: &str) -> Result<&Prompt> {
        Ok(self.find_prompt(caller, name)?.1)
    }

    /// Whose prompt a name leads to.
    pub fn prompt_owner(&self, caller: &Caller, name: &str) -> Option<Owner> {
        let (mount, prompt) = self.look_up_prompt(caller, name).ok()??;
        let index = mount.manifest().prompts.element_offset(prompt)?;
        Some(Owner {
            mount: self.by_name[mount.name()],
            item: Declared::Prompt(index),
        })
    }

    /// The fixed resource or template behind a URI or a template's text.
    pub fn uri_owner(&self, caller: &Caller, uri: &str) -> Option<Owner> {
        if uri.contains('{')
            && let Ok(Some((mount, index))) = self.find_template(caller, uri)
        {
            return Some(Owner {
                mount: self.by_name[mount.name()],
                item: Declared::Claim(mounted::Item::Template(index)),
            });
        }
        let located = self.locate(caller, uri).ok()?;
        let claim = &self.mounts[located.mount].claims[located.found.claim];
        Some(Owner {
            mount: located.mount,
            item: Declared::Claim(claim.item),
        })
    }

    /// The plugin of an `owner` from this catalog, and the item as that plugin wrote it.
    pub fn owned(&self, owner: Owner) -> (&Entry, &str) {
        let mount = &self.mounts[owner.mount];
        match owner.item {
            Declared::Prompt(index) => (&mount.entry, &mount.manifest().prompts[index].name),
            Declared::Claim(item) => (&mount.entry, mount.text(item)),
        }
    }

    /// An `owner` as the audit log names it.
    pub fn subject(&self, owner: Owner) -> audit::Subject<'_> {
        let (entry, item) = self.owned(owner);
        let plugin = entry.state.as_ref().ok().map(|it| &it.plugin);
        audit::Subject {
            plugin: &entry.name,
            is_canary: entry.is_canary,
            version: plugin.map(|it| it.manifest().version.as_str()),
            sha256: plugin.map(|it| it.digest()),
            is_prompt: matches!(owner.item, Declared::Prompt(_)),
            item,
        }
    }

    /// Whether the plugin of `owner`, and all that it may embed, have loaded.
    pub fn is_ready(&self, owner: Owner) -> bool {
        let has_loaded = |name: &String| {
            self.by_name
                .get(name)
                .is_some_and(|id| self.mounts[*id].validated().is_ok())
        };
        let validated = self.mounts[owner.mount].validated();
        validated.is_ok_and(|it| it.plugin.access().embedded_plugins().iter().all(has_loaded))
    }

    /// Whether `hide` names every resource of a template that has this value for a variable.
    pub fn hides_value(
        &self,
        caller: &Caller,
        template: &str,
        variable: &str,
        value: &str,
    ) -> bool {
        let found = self.find_template(caller, template).ok().flatten();
        found.is_some_and(|(mount, index)| {
            mount.hides_values(index, &vec![(variable.into(), value.into())])
        })
    }

    /// The template, as its plugin declared it, that serves a URI.
    pub fn template_of(&self, caller: &Caller, uri: &str) -> Option<&Template> {
        let located = self.locate(caller, uri).ok()?;
        let mount = &self.mounts[located.mount];
        match mount.claims[located.found.claim].item {
            mounted::Item::Template(index) => Some(&mount.manifest().templates[index]),
            mounted::Item::Fixed(_) => None,
        }
    }

    /// The plugin that `text` names before `separator`, and the rest of the text.
    pub(super) fn qualifier<'t>(
        &self,
        caller: &Caller,
        text: &'t str,
        separator: char,
    ) -> Option<(usize, &'t str)> {
        let (id, rest) = split_qualifier(&self.by_name, text, separator)?;
        self.mounts[id].is_open_to(caller).then_some((id, rest))
    }
}
