//! The lists that come from manifests, sorted and paged. Serving them runs no plugin.

use std::{borrow::Borrow, sync::Arc};

use super::{Catalog, cursor::Cursor, seat::Seat};
use crate::model::{Caller, Manifest, Page, Prompt, Resource, Result, Template};

/// Something that a manifest lists.
pub trait Keyed: Clone {
    fn all(manifest: &Manifest) -> &[Self];
    fn key(&self) -> &str;
    fn with_key(self, key: String) -> Self;
}

macro_rules! keyed {
    ($($type:ty: $list:ident by $key:ident;)+) => {$(
        impl Keyed for $type {
            fn all(manifest: &Manifest) -> &[Self] {
                &manifest.$list
            }

            fn key(&self) -> &str {
                &self.$key
            }

            fn with_key(self, $key: String) -> Self {
                Self { $key, ..self }
            }
        }
    )+};
}

keyed! {
    Prompt: prompts by name;
    Resource: resources by uri;
    Template: templates by uri_template;
}

/// An item under its public name. It is copied only if that differs from the declared one.
pub struct Listed<T> {
    seat: usize,
    index: usize,
    renamed: Option<Box<T>>,
}

impl<T: Keyed> Listed<T> {
    pub fn new(seats: &[Seat], seat: usize, index: usize, key: &str) -> Self {
        let declared = &T::all(seats[seat].manifest())[index];
        let renamed =
            (declared.key() != key).then(|| Box::new(declared.clone().with_key(key.to_owned())));
        Self {
            seat,
            index,
            renamed,
        }
    }

    fn item<'a>(&'a self, seats: &'a [impl Borrow<Seat>]) -> &'a T {
        self.renamed
            .as_deref()
            .unwrap_or_else(|| &T::all(seats[self.seat].borrow().manifest())[self.index])
    }
}

pub struct Listing<T>(Vec<Listed<T>>);

impl<T: Keyed> Listing<T> {
    /// Leaves out what belongs to plugins that failed.
    pub fn new(seats: &[Seat], mut items: Vec<Listed<T>>) -> Self {
        items.retain(|listed| seats[listed.seat].entry.state.is_ok());
        items.sort_unstable_by(|a, b| a.item(seats).key().cmp(b.item(seats).key()));
        Self(items)
    }

    /// What `caller` may see, from just after the key `after`.
    pub fn after<'a>(
        &'a self,
        seats: &'a [Arc<Seat>],
        caller: &Caller,
        after: Option<&str>,
    ) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let start = self
            .0
            .partition_point(|listed| Some(listed.item(seats).key()) <= after);
        let open: Vec<_> = seats.iter().map(|seat| seat.is_open_to(caller)).collect();
        self.0[start..]
            .iter()
            .filter(move |listed| open[listed.seat])
            .map(|listed| listed.item(seats))
    }
}

impl Catalog {
    pub fn all_prompts<'a>(
        &'a self,
        caller: &Caller,
    ) -> impl Iterator<Item = &'a Prompt> + use<'a> {
        self.prompts.after(&self.seats, caller, None)
    }

    pub fn all_templates<'a>(
        &'a self,
        caller: &Caller,
    ) -> impl Iterator<Item = &'a Template> + use<'a> {
        self.templates.after(&self.seats, caller, None)
    }

    pub fn all_fixed_resources<'a>(
        &'a self,
        caller: &Caller,
    ) -> impl Iterator<Item = &'a Resource> + use<'a> {
        self.resources.after(&self.seats, caller, None)
    }

    /// Those that a person may call.
    pub fn prompts(&self, caller: &Caller, cursor: Option<&str>) -> Result<Page<&Prompt>> {
        let after = Cursor::last_key(cursor, Cursor::Prompts)?;
        let rest = self.prompts.after(&self.seats, caller, after.as_deref());
        let rest = rest.filter(|prompt| !prompt.handling.disable_user_invocation);
        Ok(self.page(rest, |last| Cursor::Prompts(last.name.clone())))
    }

    pub fn templates(&self, caller: &Caller, cursor: Option<&str>) -> Result<Page<&Template>> {
        let after = Cursor::last_key(cursor, Cursor::Templates)?;
        let rest = self.templates.after(&self.seats, caller, after.as_deref());
        Ok(self.page(rest, |last| Cursor::Templates(last.uri_template.clone())))
    }

    pub(super) fn page<T>(
        &self,
        mut rest: impl Iterator<Item = T>,
        cursor: impl Fn(&T) -> Cursor,
    ) -> Page<T> {
        let items: Vec<_> = rest.by_ref().take(self.page_size).collect();
        let next_cursor = rest
            .next()
            .and(items.last())
            .map(|last| cursor(last).encode());
        Page { items, next_cursor }
    }
}
