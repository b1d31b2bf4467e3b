//! Gives each entry of a table its place in a file.
//!
//! One `SKILL.md` makes up to four entries. An entry is folded into such a file only after it is
//! found to say the same. Otherwise it becomes a file or a note of its own.

use std::{borrow::Cow, cell::OnceCell, collections::HashMap};

use prompthost_core::model::{Object, Resource, sha256};
use prompthost_pack_format::{
    Body, Completer, File, Piece, Type,
    records::{self, ValueKind},
};
use serde_json::json;

use super::{entries::Entries, file::SourceFile, pieces};
use crate::{dialect::split, front_matter::Document, table};

/// Absent if an entry could not be shown for what it is.
pub fn gather<'a>(entries: &Entries<'a>) -> Option<Vec<SourceFile<'a>>> {
    let (description, mut paths) = (&entries.description, entries.paths.iter().copied());
    let prompts = description.prompts.iter().zip(paths.by_ref());
    let prompts = HashMap::<_, _>::from_iter(prompts.map(|it| (it.0.name.as_str(), it)));
    let resources = description.resources.iter().zip(paths);
    let resources = HashMap::<_, _>::from_iter(resources.map(|it| (it.0.uri.as_str(), it)));

    let mut files = Files::default();
    for (file, uris) in &entries.files {
        files.add_resource(file, uris, resources.get(uris[0]).copied());
    }
    for (path, text) in &entries.templates {
        files.add_template(path, text);
    }
    for (name, body) in &entries.prompts {
        let (declared, path) = prompts.get(name).copied().unzip();
        let yaml = entries.front_matter.get(name).copied();
        let place = match body {
            Body::Text(pieces) => files.place_text(path.unwrap_or(name), pieces, yaml)?,
            Body::Template {
                path,
                scheme,
                arguments,
                completers,
            } => {
                let place = &mut files.places[*files.templates.get(path)?];
                let notes = &mut place.shown.notes;
                if *scheme != description.name {
                    notes.push(format!("finds its files under the scheme {scheme:?}"));
                }
                notes.extend(retyped(arguments, declared));
                notes.extend(completers.iter().map(completion));
                place
            }
        };
        if place.shown.prompt.replace(name).is_some() {
            return None;
        }
        if let Some(description) = declared.and_then(|it| it.description.as_deref()) {
            place.add_description(description);
        }
        if let Some(yaml) = yaml {
            place.add_front_matter(yaml);
        }
    }
    for (uri, skill) in &entries.skills {
        files.add_skill(uri, skill)?;
    }
    let mut shown = Vec::from_iter(files.places.into_iter().map(|it| it.shown));
    shown.sort_by_key(|file| file.path);
    Some(shown)
}

#[derive(Default)]
struct Files<'a> {
    places: Vec<Place<'a>>,
    /// These hold positions in `places`.
    uris: HashMap<&'a str, usize>,
    templates: HashMap<&'a str, usize>,
    /// The resources, by path, that may yet turn out to be a prompt or a template too.
    unclaimed: HashMap<&'a str, usize>,
}

#[derive(Default)]
struct Place<'a> {
    shown: SourceFile<'a>,
    /// A resource's content.
    bytes: &'a [u8],
    digest: OnceCell<String>,
    front_matter: OnceCell<Object>,
}

impl<'a> Files<'a> {
    fn push(&mut self, path: &'a str, text: Option<Cow<'a, str>>) -> usize {
        let mut place = Place::default();
        (place.shown.path, place.shown.text) = (path, text);
        self.places.push(place);
        self.places.len() - 1
    }

    fn add_resource(
        &mut self,
        file: &File<'a>,
        uris: &[&'a str],
        declared: Option<(&records::Resource, &'a str)>,
    ) {
        let path = declared.map_or(uris[0], |(_, path)| path);
        let at = self.push(path, readable(file));
        self.uris.extend(uris.iter().map(|uri| (*uri, at)));
        self.unclaimed.insert(path, at);
        let place = &mut self.places[at];
        place.bytes = file.bytes;
        place.shown.notes = vec![format!("has the type {:?}", file.mime_type)];
        if !file.is_text || str::from_utf8(file.bytes).is_err() {
            let (size, digest) = (file.bytes.len(), place.digest());
            let note = format!("holds binary data: {size} bytes, sha256 {digest}");
            place.shown.notes.push(note);
        }
        let name = declared.map(|(it, _)| it.name.clone());
        place.shown.uris = uris.into();
        place.shown.listing = Resource {
            name: name.filter(|it| path.ends_with(it)).unwrap_or_default(),
            mime_type: Some(file.mime_type.into()),
            size: Some(file.bytes.len() as u64),
            ..Resource::default()
        };
    }

    /// The resource at `path`, if `is_body` accepts the text after its front matter.
    fn claim(&mut self, path: &str, is_body: impl Fn(&str) -> bool) -> Option<usize> {
        let at = self.unclaimed.remove(path)?;
        let document = self.places[at].document()?;
        let body = match document.body.trim() {
            "" => document.text("description")?.into(),
            _ => Cow::from(document.body),
        };
        is_body(&body).then_some(at)
    }

    fn add_template(&mut self, path: &'a str, text: &'a str) {
        // A blank comment stands in for the front matter, to keep the line numbers.
        let unpadded = text
            .strip_prefix("{#")
            .map(|it| it.trim_start_matches('\n'));
        let text = unpadded
            .and_then(|it| it.strip_prefix("#}\n"))
            .unwrap_or(text);
        let at = self.claim(path, |body| body == text);
        let at = at.unwrap_or_else(|| self.push(path, Some(text.into())));
        self.places[at]
            .shown
            .notes
            .push("runs as a Jinja template".into());
        self.templates.insert(path, at);
    }

    fn place_text(
        &mut self,
        path: &'a str,
        pieces: &[Piece],
        yaml: Option<&str>,
    ) -> Option<&mut Place<'a>> {
        let at = match self.claim(path, |body| pieces::are_written_as(pieces, body)) {
            Some(at) => at,
            None => self.push(path, Some(joined(yaml, pieces)?.into())),
        };
        let place = &mut self.places[at];
        place.shown.notes.extend(pieces::effects(pieces));
        Some(place)
    }

    fn add_skill(&mut self, uri: &str, skill: &records::Skill) -> Option<()> {
        let at = *self.uris.get(uri)?;
        let is_true = |file: &records::SkillFile| {
            let place = self.uris.get(&*file.uri).map(|at| &self.places[*at]);
            place.is_some_and(|place| {
                file.uri.starts_with(split(uri).0)
                    && file.size == place.bytes.len() as u64
                    && file.digest.strip_prefix("sha256:") == Some(place.digest())
            })
        };
        let front_matter = serde_json::from_str::<Object>(&skill.front_matter);
        let is_as_written = skill.uri == uri
            && front_matter.is_ok_and(|it| it == *self.places[at].front_matter())
            && skill.files.iter().all(is_true);
        self.places[at].shown.notes.push(match is_as_written {
            true => "appears in the list of skills".into(),
            false => format!("appears in the list of skills as {}", json!(skill)),
        });
        Some(())
    }
}

impl Place<'_> {
    fn document(&self) -> Option<Document<'_>> {
        Document::parse(self.shown.path, self.shown.text.as_deref()?).ok()
    }

    fn digest(&self) -> &str {
        self.digest.get_or_init(|| sha256(self.bytes))
    }

    fn front_matter(&self) -> &Object {
        let read = || self.document().map(|it| it.mended(None, None).1);
        self.front_matter.get_or_init(|| read().unwrap_or_default())
    }

    /// A served `SKILL.md` has only the start of a long description.
    fn add_description(&mut self, whole: &str) {
        let start = self.document().and_then(|it| it.text("description"));
        let rest = start.and_then(|it| whole.strip_prefix(it.strip_suffix('…')?));
        if let Some(rest) = rest.filter(|it| *it != "…") {
            let note = format!("continues its prompt's description with {rest:?}");
            self.shown.notes.push(note);
            self.shown.long_description = Some(whole.into());
        }
    }

    /// `sync` writes these keys for a client, so each that the text lacks is noted.
    fn add_front_matter(&mut self, yaml: &str) {
        if self.document().and_then(|it| it.further_yaml()) == Some(yaml) {
            return;
        }
        let mut unshown = table::front_matter(yaml);
        let long = self.shown.long_description.as_deref();
        unshown.retain(|key, value| {
            let is_noted = key == "description" && long.is_some_and(|it| *value == it);
            !is_noted && self.front_matter().get(key) != Some(value)
        });
        if !unshown.is_empty() {
            let note = format!("has the front matter {}", json!(unshown));
            self.shown.notes.push(note);
        }
    }
}

/// Text in UTF-16, or with a few stray bytes, is served as binary, but a shell may still run it.
fn readable<'a>(file: &File<'a>) -> Option<Cow<'a, str>> {
    if file.is_text {
        return Some(String::from_utf8_lossy(file.bytes));
    }
    let text = encoding_rs::UTF_8.decode(file.bytes).0;
    let is_stray = |c: &char| matches!(*c, '\0' | char::REPLACEMENT_CHARACTER);
    let mut stray = text.chars().filter(is_stray);
    stray.nth(text.len() / 50).is_none().then_some(text)
}

/// A prompt as a file, in which neither the front matter nor the body can pose as the other.
fn joined(yaml: Option<&str>, pieces: &[Piece]) -> Option<String> {
    let body = String::from_iter(pieces.iter().map(pieces::spell));
    let is_fence = |line: &str| line.trim_end() == "---";
    match yaml {
        Some(yaml) if !yaml.ends_with('\n') || yaml.lines().any(is_fence) => None,
        None if !body.trim_start().starts_with("---") => Some(body),
        _ => Some(format!("---\n{}---\n{body}", yaml.unwrap_or_default())),
    }
}

/// A note if the template gets its arguments as other types than those declared.
fn retyped(arguments: &[(&str, Type)], declared: Option<&records::Prompt>) -> Option<String> {
    let declared = declared.iter().flat_map(|it| &it.arguments).map(|it| {
        let kind = match it.kind {
            ValueKind::Text | ValueKind::Uri => Type::Text,
            ValueKind::Integer | ValueKind::Number => Type::Number,
            ValueKind::Boolean => Type::Boolean,
        };
        (&it.name, kind)
    });
    let (taken, declared) = (json!(arguments), json!(Vec::from_iter(declared)));
    (taken != declared).then(|| format!("takes its arguments as {taken}"))
}

fn completion(completer: &Completer) -> String {
    let Completer {
        argument,
        url,
        values,
    } = completer;
    format!("completes {argument:?} from {url:?}, with the values at {values:?}")
}
