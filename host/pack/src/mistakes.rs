//! Finds the everyday mistakes in prompt files that still pack. Only `check` asks for them, so
//! serving a folder pays nothing.

mod conflicts;
mod embeds;
mod hidden;
mod keys;
mod links;
mod placeholders;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use prompthost_core::model::text::in_units;

use self::text::Text;
use crate::{
    dialect::{Dialect, folders_above, is_prompt_file, split},
    front_matter::Document,
    library::Library,
    report::Remark,
    selection::{Audience, Selection},
    source::Sources,
    walk::Tree,
};

/// Some 30,000 tokens, which every use of the prompt takes from the model's context.
const PROMPT_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Mistakes {
    /// Every text file that is served, in any branch of any prompt, by its path.
    pub texts: BTreeMap<String, String>,
    /// Embeds that nothing can ever serve.
    pub embeds: Vec<Remark>,
    pub conflicts: Vec<Remark>,
    pub placeholders: Vec<Remark>,
    pub keys: Vec<Remark>,
    pub links: Vec<Remark>,
    pub sizes: Vec<Remark>,
    pub hidden: Vec<Remark>,
}

impl Library {
    /// Looks through the files that the tree would serve.
    pub fn mistakes(
        tree: Tree,
        selection: &Selection,
        audience: Audience,
    ) -> anyhow::Result<Mistakes> {
        let sources = tree.sources.clone();
        let (library, _) = Self::read(tree, selection, audience)?;
        let prompts = library.prompts.values();
        let dialects = BTreeMap::from_iter(prompts.map(|(path, it)| (path, it.dialect)));
        let paths = dialects.keys().copied().chain(library.templates.keys());
        let skills = library.prompts.values();
        let skills = skills.filter(|(_, it)| it.listing.handling.skill_folder.is_some());
        let skills = BTreeSet::from_iter(skills.map(|(entry, _)| split(entry).0));
        let mut mistakes = Mistakes::default();
        for path in BTreeSet::from_iter(paths.chain(library.files.keys())) {
            if let Some(content) = readable(&sources, &library, path) {
                let (dialect, skill) = (
                    dialects.get(path).copied(),
                    folders_above(path).find(|it| skills.contains(it)),
                );
                mistakes.look_through(&library, &sources, path, &content, dialect, skill);
                mistakes.texts.insert(path.clone(), content);
            }
        }
        Ok(mistakes)
    }
}

/// The file's text, unless it is served as binary.
fn readable(sources: &Sources, library: &Library, path: &str) -> Option<String> {
    let is_binary = library.files.get(path).is_some_and(|file| !file.is_text);
    sources.get(path).filter(|_| !is_binary)?.text().ok()
}

impl Mistakes {
    /// Only a prompt's own file has a `dialect`. `skill` is the innermost that holds the file.
    fn look_through(
        &mut self,
        library: &Library,
        sources: &Sources,
        path: &str,
        content: &str,
        dialect: Option<Dialect>,
        skill: Option<&str>,
    ) {
        let template = library.templates.get(path);
        let is_markdown = dialect.is_some() || template.is_some() || is_prompt_file(path);
        let text = Text::new(path, content, is_markdown);
        self.conflicts.extend(conflicts::find(&text));

        let document = Document::parse(path, content).ok();
        let document = document.filter(|_| dialect.is_some() || template.is_some());
        // A comment above a prompt's front matter is not served.
        let start = document
            .as_ref()
            .map_or(0, |it| content.len() - it.whole.len());
        self.hidden.extend(hidden::find(&text, start));
        if let Some(template) = template {
            self.embeds
                .extend(embeds::unserved(path, template, library));
        }
        if let Some(document) = &document {
            let dialect = dialect.unwrap_or(Dialect::Jinja);
            self.keys.extend(keys::misspelled(&text, document, dialect));
            (self.placeholders).extend(placeholders::unfilled(&text, document, dialect));
            if content.len() > PROMPT_SIZE {
                let (size, most) = (in_units(content.len()), in_units(PROMPT_SIZE));
                let message = format!("the file has {size}, and passes {most} here");
                self.sizes.push(text.remark(PROMPT_SIZE, message));
            }
        }
        if let Some(skill) = skill.filter(|_| is_markdown) {
            self.links.extend(links::broken(&text, skill, sources));
        }
    }
}
