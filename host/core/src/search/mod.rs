//! Ranked search over a fixed set of items. `rank_bm25` keeps the postings and scores them, and
//! Snowball gives the stems. Items are known by their positions in the order given.

mod index;
mod limits;
mod names;
mod words;

pub use self::{
    index::{Document, Index},
    limits::{check_query, start_of},
    names::Names,
};
