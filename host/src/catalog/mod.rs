//! Merges plugins into one immutable surface, and routes each request to its owner.

mod arguments;
mod claims;
mod complete;
mod cursor;
mod declarations;
mod embed;
mod hide;
mod listing;
mod member;
mod names;
mod patterns;
mod prefix_map;
mod prompts;
mod read_cache;
mod reads;
mod resource_list;
mod seat;
mod settings;
mod skills;
mod typed_line;

use std::{collections::HashMap, sync::Arc};

use serde::Serialize;

pub use self::{
    arguments::Rules,
    declarations::{Declarations, Flaw, FlawKind, Route},
    member::Member,
    settings::BadSetting,
    typed_line::{Split, free_text},
};
use self::{claims::Claims, listing::Listing, names::Names, read_cache::ReadCache, seat::Seat};
use crate::{
    config::Exposure,
    model::{Caller, Manifest, Prompt, Resource, Result, Template},
    telemetry::audit,
};

/// An enabled plugin, as the loader found it.
#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub exposure: Exposure,
    pub state: Result<Arc<Member>, Failure>,
}

/// A plugin that did not load.
#[derive(Clone)]
pub struct Failure {
    /// For the admin only: it may hold host paths.
    pub cause: String,
    /// What it offered when it last loaded. Those names and claims stay its own.
    pub last_known: Option<Arc<Manifest>>,
}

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

/// An item of one plugin in one catalog.
#[derive(Clone, Copy)]
pub struct Owner {
    seat: usize,
    item: Declared,
}

#[derive(Clone, Copy)]
enum Declared {
    Prompt(usize),
    Claim(seat::Item),
}

/// Everything that the enabled plugins offer, at one moment.
pub struct Catalog {
    /// In name order, which cursors rely on.
    seats: Vec<Arc<Seat>>,
    by_name: HashMap<String, usize>,
    names: Names,
    claims: Claims,
    prompts: Listing<Prompt>,
    resources: Listing<Resource>,
    templates: Listing<Template>,
    clashes: Vec<Clash>,
    cache: ReadCache,
    page_size: usize,
}

impl Catalog {
    pub fn merge(mut entries: Vec<Entry>, page_size: usize) -> Self {
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        let mut seats: Vec<_> = entries.into_iter().map(Seat::new).collect();
        let by_name = seats
            .iter()
            .enumerate()
            .map(|(id, seat)| (seat.name().to_owned(), id))
            .collect();
        let mut clashes = Vec::new();
        let (names, prompts) = Names::merge(&seats, &by_name, &mut clashes);
        let claims = Claims::merge(&mut seats, &by_name, &mut clashes);
        clashes.sort();
        let (resources, templates) = claims::listings(&seats);
        Self {
            seats: seats.into_iter().map(Arc::new).collect(),
            by_name,
            names,
            claims,
            prompts,
            resources,
            templates,
            clashes,
            cache: ReadCache::default(),
            page_size: page_size.max(1),
        }
    }

    /// The enabled plugins, in name order.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.seats.iter().map(|seat| &seat.entry)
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
        let (seat, prompt) = self.look_up_prompt(caller, name).ok()??;
        let index = seat.manifest().prompts.element_offset(prompt)?;
        Some(Owner {
            seat: self.by_name[seat.name()],
            item: Declared::Prompt(index),
        })
    }

    /// The fixed resource or template behind a URI or a template's text.
    pub fn uri_owner(&self, caller: &Caller, uri: &str) -> Option<Owner> {
        if uri.contains('{')
            && let Ok(Some((seat, index))) = self.find_template(caller, uri)
        {
            return Some(Owner {
                seat: self.by_name[seat.name()],
                item: Declared::Claim(seat::Item::Template(index)),
            });
        }
        let located = self.locate(caller, uri).ok()?;
        let claim = &self.seats[located.seat].claims[located.found.claim];
        Some(Owner {
            seat: located.seat,
            item: Declared::Claim(claim.item),
        })
    }

    /// The plugin of an `owner` from this catalog, and the item as that plugin wrote it.
    pub fn owned(&self, owner: Owner) -> (&Entry, &str) {
        let seat = &self.seats[owner.seat];
        match owner.item {
            Declared::Prompt(index) => (&seat.entry, &seat.manifest().prompts[index].name),
            Declared::Claim(item) => (&seat.entry, seat.text(item)),
        }
    }

    /// An `owner` as the audit log names it.
    pub fn subject(&self, owner: Owner) -> audit::Subject<'_> {
        let (entry, item) = self.owned(owner);
        audit::Subject {
            plugin: &entry.name,
            sha256: entry.state.as_ref().ok().map(|it| it.plugin.digest()),
            item,
        }
    }

    /// Whether the plugin of `owner`, and all that it may embed, have loaded.
    pub fn is_ready(&self, owner: Owner) -> bool {
        let has_loaded = |name: &String| {
            self.by_name
                .get(name)
                .is_some_and(|id| self.seats[*id].member().is_ok())
        };
        let member = self.seats[owner.seat].member();
        member.is_ok_and(|it| it.plugin.access().embedded_plugins().iter().all(has_loaded))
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
        found.is_some_and(|(seat, index)| {
            seat.hides_values(index, &vec![(variable.into(), value.into())])
        })
    }

    /// The template, as its plugin declared it, that serves a URI.
    pub fn template_of(&self, caller: &Caller, uri: &str) -> Option<&Template> {
        let located = self.locate(caller, uri).ok()?;
        let seat = &self.seats[located.seat];
        match seat.claims[located.found.claim].item {
            seat::Item::Template(index) => Some(&seat.manifest().templates[index]),
            seat::Item::Fixed(_) => None,
        }
    }

    /// The plugin that `text` names before `separator`, and the rest of the text.
    fn qualifier<'t>(
        &self,
        caller: &Caller,
        text: &'t str,
        separator: char,
    ) -> Option<(usize, &'t str)> {
        let (id, rest) = split_qualifier(&self.by_name, text, separator)?;
        self.seats[id].is_open_to(caller).then_some((id, rest))
    }
}

fn split_qualifier<'t>(
    plugins: &HashMap<String, usize>,
    text: &'t str,
    separator: char,
) -> Option<(usize, &'t str)> {
    let (plugin, rest) = text.split_once(separator)?;
    Some((*plugins.get(plugin)?, rest))
}
