//! Merges plugins into one immutable surface, and routes each request to its owner.

mod canaries;
mod claims;
mod clash;
mod complete;
mod embed;
mod entry;
mod hide;
mod listing;
mod lookup;
mod merged;
mod mounted;
mod names;
mod offers;
mod openings;
mod pages;
mod prefix_map;
mod prompts;
mod read_cache;
mod reads;
mod recent;
mod resource_list;
mod search;
mod skills;
mod validated;
mod views;

pub use self::{
    clash::{Clash, ClashKind},
    entry::{Entry, Failure},
    merged::{Catalog, Owner},
    offers::Offer,
    validated::ValidatedPlugin,
};
