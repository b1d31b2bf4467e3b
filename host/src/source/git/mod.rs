//! Libraries in git repositories.

mod command;
mod log;
mod objects;
mod scratch;

use std::{path::Path, sync::Arc};

use anyhow::{Result, ensure};
use prompthost_pack::{self as pack, Audience, Packed, Selection, Tree};

pub use self::{command::Prompts, objects::Objects, scratch::wait_for_fetches};
use self::{objects::Commit, scratch::Scratch};
use super::download::Progress;
use crate::config::Git;

/// A commit as it has just been fetched.
pub struct Fetched {
    pub id: String,
    pub objects: Arc<Objects>,
    pub is_tag: bool,
    /// What lies between the commit `since` and this one.
    pub log: Vec<String>,
}

/// The commit that an update starts from.
pub struct Pinned<'a> {
    pub id: &'a str,
    /// If the store has a sound copy.
    pub objects: Option<Arc<Objects>>,
}

/// `wanted` is a checked name of a branch, a tag or a commit.
pub async fn fetch(
    source: &Git,
    wanted: &str,
    since: Option<Pinned<'_>>,
    prompts: Prompts,
    progress: Progress<'_>,
) -> Result<Fetched> {
    let scratch = Scratch::new(source, prompts, progress).await?;
    if let Some(Pinned {
        id: old,
        objects: Some(objects),
    }) = &since
        && let Some((id, is_tag)) = scratch.tip(wanted).await?.filter(|(id, _)| id == old)
    {
        return Ok(Fetched {
            id,
            objects: objects.clone(),
            is_tag,
            log: Vec::new(),
        });
    }
    let since = since.map(|pinned| pinned.id);
    let depth = if since.is_some() { log::SHOWN + 1 } else { 1 };
    let id = scratch.fetch(wanted, depth).await?;
    let is_tag = scratch.fetched_a_tag();
    let objects = Objects::open(scratch.export(&id).await?)?;
    let log = match since.filter(|old| *old != id) {
        Some(old) => log::between(&scratch, old, &id, wanted).await?,
        None => Vec::new(),
    };
    Ok(Fetched {
        id,
        objects,
        is_tag,
        log,
    })
}

/// The names of the repository's branches and tags.
pub async fn references(source: &Git) -> Result<Vec<String>> {
    let scratch = Scratch::new(source, Prompts::Allowed, &|_, _| {}).await?;
    scratch.references().await
}

/// The library at `path` of a commit, and that commit's subject. It blocks.
pub fn pack(
    objects: &Arc<Objects>,
    id: &str,
    path: &str,
    selection: &Selection,
) -> Result<(Packed, String)> {
    let commit = Commit::open(objects.clone(), id)?;
    let path = Path::new("/").join(path);
    let tree = Tree::walk(&commit, &path, &selection.exclude, selection.layout);
    let packed = tree.and_then(|tree| pack::from_tree(tree, selection, Audience::Shared));
    ensure!(!objects.is_damaged(), "its stored copy is damaged");
    Ok((packed?, commit.subject))
}
