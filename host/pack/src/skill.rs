//! Agent Skills: a folder with a `SKILL.md`, whose files are all served under `skill://`.

use prompthost_core::model::{META_DEPTH, Object, is_shallow, text::quoted};
use prompthost_pack_format::jinja::file_uri;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::{
    dialect::{Dialect, split, without_suffix},
    front_matter::Document,
    report::Remark,
    source::Source,
};

pub struct Skill {
    /// The path of its `SKILL.md`.
    pub path: String,
    /// That file as it is served: the same however it was saved.
    pub text: String,
    pub front_matter: Object,
    /// Why the Skills extension cannot list it.
    pub flaw: Option<Remark>,
    /// What its URIs start with, after the scheme.
    root: String,
}

/// `skill.md` may just as well be a command, so in lower case it must also declare itself.
pub fn is_entry(source: &Source) -> bool {
    match Dialect::of(&source.path) {
        Some((Dialect::Skill, _)) => true,
        Some((Dialect::Markdown, stem)) if without_suffix(stem, "/skill").is_some() => {
            source.text().is_ok_and(|text| {
                Document::parse(&source.path, &text).is_ok_and(|document| {
                    document
                        .field("name")
                        .and(document.field("description"))
                        .is_some()
                })
            })
        }
        _ => false,
    }
}

impl Skill {
    pub fn read(source: &Source) -> Result<Self, Remark> {
        let text = source.text()?;
        let document = Document::parse(&source.path, &text)?;
        let front_matter = document.json();
        let folder = split(&source.path).0.trim_end_matches('/');
        let field = |key| front_matter.get(key).and_then(Value::as_str);
        let name = match (field("name"), field("description")) {
            _ if !is_shallow(&front_matter) => Err(format!(
                "its front matter nests more than {META_DEPTH} deep"
            )),
            (Some(name), _) if !is_name(name) => Err(format!(
                "its name {} must be up to 64 lower-case letters, digits and single hyphens",
                quoted(name)
            )),
            (Some(name), Some(description)) if !description.trim().is_empty() => Ok(name),
            _ => Err("its front matter needs a `name` and a `description`".into()),
        };
        // The extension wants the last segment to be the name, whatever the folder is called.
        let root = match name {
            Ok(name) => [split(folder).0, name].concat(),
            Err(_) if folder.is_empty() => "skill".into(),
            Err(_) => folder.into(),
        };
        let flaw = name.err().map(|why| {
            let line = document.field("name").map_or(1, |field| field.line);
            Remark::at(&source.path, line, format!("not listed as a skill: {why}"))
        });
        Ok(Self {
            path: source.path.clone(),
            text: document.whole.into(),
            front_matter,
            flaw,
            root,
        })
    }

    /// Empty, or ends with `/`.
    pub fn folder(&self) -> &str {
        split(&self.path).0
    }

    /// The path within the skill of a file below its folder.
    pub fn relative<'a>(&self, path: &'a str) -> &'a str {
        if path == self.path {
            "SKILL.md"
        } else {
            &path[self.folder().len()..]
        }
    }

    pub fn uri_of(&self, path: &str) -> String {
        file_uri("skill", &format!("{}/{}", self.root, self.relative(path)))
    }

    /// What the URIs of its files start with.
    pub fn folder_uri(&self) -> String {
        file_uri("skill", &self.root) + "/"
    }

    pub fn text_of(&self, key: &str) -> Option<String> {
        Some(self.front_matter.get(key)?.as_str()?.into())
    }
}

/// The rule of the Agent Skills specification.
fn is_name(name: &str) -> bool {
    let name: String = name.nfkc().collect();
    let is_word = |word: &str| {
        !word.is_empty() && (word.chars()).all(|c| c.is_alphanumeric() && !c.is_uppercase())
    };
    name.chars().count() <= 64 && name.split('-').all(is_word)
}
