//! Agent Skills: a folder with a `SKILL.md`, whose files are all served under `skill://`.

use std::collections::HashSet;

use prompthost_core::model::{
    META_DEPTH, Object, is_shallow,
    text::{quoted, shortened},
};
use prompthost_pack_format::jinja::file_uri;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::{
    dialect::{Dialect, folders_above, is_hidden, split, without_suffix},
    front_matter::Document,
    report::{Remark, Topic},
    source::Source,
};

/// The limits of the Agent Skills specification, and of MCP's Skills extension.
const DESCRIPTION_LENGTH: usize = 1024;
pub const FILES: usize = 512;

pub struct Skill {
    /// The path of its `SKILL.md`.
    pub path: String,
    /// That file as it is served: the same however it was saved.
    pub text: String,
    pub front_matter: Object,
    /// Why the Skills extension cannot list it.
    pub flaw: Option<Remark>,
    /// Says that its description was too long for that list.
    pub shortening: Option<Remark>,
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

/// Whether `path` is a file of one of the skills whose folders are `skills`. A tool's hidden folder
/// is no part of the skill around it.
pub fn holds(skills: &HashSet<&str>, path: &str) -> bool {
    let nearest = folders_above(path).find(|folder| skills.contains(folder));
    nearest.is_some_and(|folder| !is_hidden(&path[folder.len()..]))
}

/// The name in its front matter, spelled as installers spell it, or else its folder's.
pub fn own_name(written: Option<String>, folder: &str) -> String {
    let spelled = |name: &str| {
        let name = name.to_lowercase();
        let words = name.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_'));
        let name = Vec::from_iter(words.filter(|it| !it.is_empty())).join("-");
        Some(name).filter(|name| name.contains(char::is_alphanumeric))
    };
    let name = written.as_deref().and_then(spelled);
    let name = name.or_else(|| spelled(split(folder).1));
    name.unwrap_or_else(|| "skill".into())
}

impl Skill {
    /// `served_as` is its prompt's name, where it takes its own name and not its path.
    pub fn read(source: &Source, served_as: Option<&str>) -> Result<Self, Remark> {
        let text = source.text()?;
        let document = Document::parse(&source.path, &text)?;
        let folder = split(&source.path).0.trim_end_matches('/');
        let own_name = served_as.map(|_| own_name(document.text("name"), folder));
        let whole = document.text("description");
        let is_long = |text: &&str| text.chars().count() > DESCRIPTION_LENGTH;
        let cut = whole.as_deref().filter(is_long);
        let cut = cut.map(|text| shortened(text, DESCRIPTION_LENGTH - 1));
        let description = cut.as_deref().or(whole.as_deref());
        let (text, front_matter) = document.mended(own_name.as_deref(), description);
        let shortening = cut.and(document.field("description")).map(|field| {
            let cause =
                format!("`skills/list` gives only its first {DESCRIPTION_LENGTH} characters");
            field.problem(cause)
        });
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
        let root = match (
            served_as.zip(own_name),
            field("name").filter(|it| is_name(it)),
        ) {
            (Some((served, own)), _) if served == own => own,
            (Some((served, own)), _) => {
                let qualifier = served.strip_suffix(&format!(".{own}")).unwrap_or(served);
                format!("{qualifier}/{own}")
            }
            (None, Some(name)) => [split(folder).0, name].concat(),
            (None, None) if folder.is_empty() => "skill".into(),
            (None, None) => folder.into(),
        };
        let flaw = name.err().map(|why| {
            let line = document.field("name").map_or(1, |field| field.line);
            let message = format!("not listed as a skill: {why}");
            Remark::at(&source.path, line, message).about(Topic::SkillListing)
        });
        Ok(Self {
            path: source.path.clone(),
            text,
            front_matter,
            flaw,
            shortening,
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
