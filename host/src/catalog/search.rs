//! Searches the prompts, and suggests a name for one that is unknown.
//!
//! A ranking depends on all that is indexed, so an index holds only what its callers may use. The
//! order of their results then says nothing of the other plugins.

use std::sync::Arc;

use prompthost_core::{
    long_work,
    model::{Caller, Prompt},
    search::{Document, Index, Names},
};

use super::{merged::Catalog, openings, views::View};

/// Prompts times the bytes of a query: well under a millisecond's work.
const FEW_STEPS: usize = 20_000;
/// A prompt's arguments that are indexed.
const MAX_ARGUMENTS: usize = 16;

impl Catalog {
    /// The best match first, or for a blank query all prompts by name.
    pub fn search_prompts(&self, caller: &Caller, query: &str) -> Vec<&Prompt> {
        if query.trim().is_empty() {
            return self.all_prompts(caller).collect();
        }
        let view = self.view(caller);
        let is_long = view.index.get().is_none() || view.positions.len() * query.len() > FEW_STEPS;
        long_work::run(is_long, || {
            let found = view.index.get_or_init(|| self.index(&view)).search(query);
            found.iter().map(|item| self.shown(&view, *item)).collect()
        })
    }

    /// The name that a misspelt or partial one most likely stands for.
    pub(super) fn suggest_prompt(&self, caller: &Caller, typed: &str) -> Option<&str> {
        let view = self.view(caller);
        let name = |item| self.shown(&view, item).name.as_str();
        long_work::run(view.positions.len() * typed.len() > FEW_STEPS, || {
            let all = || Names::new((0..view.positions.len()).map(name));
            view.names.get_or_init(all).suggest(typed).map(name)
        })
    }

    fn shown(&self, view: &View, item: usize) -> &Prompt {
        self.prompts.at(&self.mounts, view.positions[item])
    }

    fn view(&self, caller: &Caller) -> Arc<View> {
        let is_open = Vec::from_iter(self.mounts.iter().map(|it| it.is_open_to(caller)));
        self.views.get(is_open, |it| View {
            positions: self.prompts.positions(it),
            ..View::default()
        })
    }

    fn index(&self, view: &View) -> Index {
        let length = openings::length_among(view.positions.len());
        let prompts = Vec::from_iter(view.positions.iter().map(|position| {
            let (mount, index) = self.prompts.origin(*position);
            let mount = &self.mounts[mount];
            let opening = mount.validated().ok().and_then(|it| {
                // The table has the name from before any prefix or renaming.
                let name = &it.plugin.manifest().prompts.get(index)?.name;
                Some(openings::read(it.table.as_ref()?, name, length))
            });
            (self.prompts.at(&self.mounts, *position), mount, opening)
        }));
        let documents = prompts.iter().map(|(prompt, mount, opening)| {
            let mut details = vec![mount.name()];
            details.extend(opening.as_deref());
            for argument in prompt.listed_arguments().take(MAX_ARGUMENTS) {
                details.push(&argument.name);
                details.extend(argument.description.as_deref());
            }
            Document {
                name: &prompt.name,
                summary: (prompt.title.iter().chain(&prompt.description))
                    .map(String::as_str)
                    .collect(),
                details,
            }
        });
        Index::new(&Vec::from_iter(documents))
    }
}
