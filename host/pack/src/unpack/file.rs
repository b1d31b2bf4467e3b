//! One file of a packed library, as a reviewer reads it.

use std::{borrow::Cow, sync::Arc};

use prompthost_core::model::{Prompt, Resource};
use serde::Serialize;

use crate::{
    dialect::without_suffix,
    library::Library,
    report::Report,
    selection::{Audience, Layout, Selection},
    source::{Source, Sources},
    walk::{Shape, Tree},
};

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct SourceFile<'a> {
    /// Only a label. What is served goes by `prompt` and `uris`.
    pub path: &'a str,
    /// The prompt that it is the text of.
    pub prompt: Option<&'a str>,
    /// The resources that it is the content of.
    pub uris: Vec<&'a str>,
    /// What the table holds for it that the text does not show. Each continues "It …".
    pub notes: Vec<String>,
    /// Absent for a binary file.
    pub text: Option<Cow<'a, str>>,
    /// What a list of resources would say of it.
    #[serde(skip)]
    pub(super) listing: Resource,
    /// Its prompt's description, if the text has the start of that and a note has the rest.
    #[serde(skip)]
    pub(super) long_description: Option<String>,
}

/// What a file declares when it is packed by itself.
pub struct Stated {
    pub prompt: Option<Prompt>,
    pub resource: Resource,
}

impl SourceFile<'_> {
    /// Where this agrees with the description, the text has shown that much of the description.
    pub fn stated(&self) -> Stated {
        let library = self.prompt.and_then(|_| self.packed_alone());
        let Library {
            prompts, resources, ..
        } = library.unwrap_or_default();
        let resource = resources.into_values().next();
        let prompt = prompts.into_values().next().map(|(_, it)| Prompt {
            description: self.long_description.clone().or(it.listing.description),
            ..it.listing
        });
        Stated {
            prompt,
            resource: resource.map_or_else(|| self.listing.clone(), |(_, it)| it),
        }
    }

    fn packed_alone(&self) -> Option<Library> {
        // Of a TOML file, the text is only its `prompt`.
        let path = without_suffix(self.path, ".toml")
            .map_or(self.path.into(), |stem| format!("{stem}.md"));
        let source = Source {
            path: path.clone(),
            content: Ok(Arc::new(self.text.as_ref()?.as_bytes().to_vec())),
            may_be_secret: true,
            personal: None,
        };
        let tree = Tree {
            sources: Sources::from([(path, source)]),
            manifest: None,
            shape: Shape::File,
            report: Report::default(),
        };
        let read = Library::read(tree, &Selection::of(Layout::Plain), Audience::Local);
        Some(read.ok()?.0)
    }
}
