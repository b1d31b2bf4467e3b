//! The lists that come from manifests, sorted by their public names.

use std::{borrow::Borrow, sync::Arc};

use prompthost_core::model::{Caller, Manifest, Prompt, Resource, Template};

use super::mounted::MountedPlugin;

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
    mount: usize,
    index: usize,
    renamed: Option<Box<T>>,
}

impl<T: Keyed> Listed<T> {
    pub fn new(mounts: &[MountedPlugin], mount: usize, index: usize, key: &str) -> Self {
        let declared = &T::all(mounts[mount].manifest())[index];
        let renamed =
            (declared.key() != key).then(|| Box::new(declared.clone().with_key(key.to_owned())));
        Self {
            mount,
            index,
            renamed,
        }
    }

    fn item<'a>(&'a self, mounts: &'a [impl Borrow<MountedPlugin>]) -> &'a T {
        self.renamed
            .as_deref()
            .unwrap_or_else(|| &T::all(mounts[self.mount].borrow().manifest())[self.index])
    }
}

pub struct Listing<T>(Vec<Listed<T>>);

impl<T: Keyed> Listing<T> {
    /// Leaves out what belongs to plugins that failed.
    pub fn new(mounts: &[MountedPlugin], mut items: Vec<Listed<T>>) -> Self {
        items.retain(|listed| mounts[listed.mount].entry.state.is_ok());
        items.sort_unstable_by(|a, b| a.item(mounts).key().cmp(b.item(mounts).key()));
        Self(items)
    }

    /// Of the items whose mounts are open.
    pub fn positions(&self, is_open: &[bool]) -> Vec<usize> {
        let all = 0..self.0.len();
        all.filter(|at| is_open[self.0[*at].mount]).collect()
    }

    pub fn at<'a>(&'a self, mounts: &'a [Arc<MountedPlugin>], position: usize) -> &'a T {
        self.0[position].item(mounts)
    }

    /// An item's mount, and its index in that plugin's manifest.
    pub fn origin(&self, position: usize) -> (usize, usize) {
        (self.0[position].mount, self.0[position].index)
    }

    /// What `caller` may see, from just after the key `after`.
    pub fn after<'a>(
        &'a self,
        mounts: &'a [Arc<MountedPlugin>],
        caller: &Caller,
        after: Option<&str>,
    ) -> impl Iterator<Item = &'a T> + use<'a, T> {
        let start = self
            .0
            .partition_point(|listed| Some(listed.item(mounts).key()) <= after);
        let open: Vec<_> = mounts
            .iter()
            .map(|mount| mount.is_open_to(caller))
            .collect();
        self.0[start..]
            .iter()
            .filter(move |listed| open[listed.mount])
            .map(|listed| listed.item(mounts))
    }
}
