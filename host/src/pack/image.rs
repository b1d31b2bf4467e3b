//! Writes a library as the table that `shared::format` describes.
//!
//! The runtime decodes the description and the skills straight into the WIT's records, so the
//! tuples here follow those records field by field.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;

use super::{
    library::Library,
    shared::format::{Entry, File, HEADER, SLOT, probe},
};
use crate::model::{Argument, Choice, Object, Prompt, Resource, sha256};

/// An empty list or an absent option, of any type.
const NOTHING: Option<()> = None;

/// The position of `embeds` in the WIT's `capability`.
const EMBEDS: u8 = 2;

/// An offset and a length.
type Span = [u32; 2];

pub fn write(library: &Library) -> anyhow::Result<Vec<u8>> {
    let mut table = Table::for_library(library);
    table.insert(Entry::Description, "", &description(library))?;
    for (name, (_, draft)) in &library.prompts {
        let body = table.append(&draft.body)?;
        table.point(Entry::Prompt, name, body)?;
    }
    for (path, text) in &library.templates {
        table.insert(Entry::Template, path, text)?;
    }
    let mut files = HashMap::new();
    for (path, file) in &library.files {
        let stored = table.encode(&File {
            mime_type: file.mime_type,
            is_text: file.is_text,
            bytes: &file.bytes,
        })?;
        let digest = format!("sha256:{}", sha256(&file.bytes));
        files.insert(path, (stored, digest, file.bytes.len() as u64));
    }
    for (uri, (path, _)) in &library.resources {
        table.point(Entry::Resource, uri, files[path].0)?;
    }
    let mut skills = Vec::new();
    for (skill, uris) in &library.skills {
        let members = Vec::from_iter(uris.iter().map(|uri| {
            let (_, digest, size) = &files[&library.resources[uri].0];
            (uri, digest, size)
        }));
        let uri = skill.uri_of(&skill.path);
        let record = (&uri, json(&skill.front_matter), Some(members), NOTHING);
        table.insert(Entry::Skill, &uri, &record)?;
        skills.push(uri);
    }
    table.insert(Entry::Skills, "", &skills)?;
    Ok(table.bytes)
}

struct Table {
    bytes: Vec<u8>,
    slots: usize,
}

impl Table {
    fn for_library(library: &Library) -> Self {
        let (prompts, files) = (&library.prompts, &library.files);
        let named = prompts.len() + library.templates.len() + library.resources.len();
        // At most half full, so that a lookup seldom tries a second slot.
        let slots = (2 * (named + library.skills.len() + 2)).next_power_of_two();
        let bodies = prompts.values().map(|(_, draft)| draft.body.len());
        let contents: usize = bodies
            .chain(files.values().map(|file| file.bytes.len()))
            .sum();
        let mut bytes = Vec::with_capacity(contents + slots * 256);
        bytes.extend((slots as u32).to_le_bytes());
        bytes.resize(HEADER + slots * SLOT, 0);
        Self { bytes, slots }
    }

    fn insert(&mut self, entry: Entry, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        let value = self.encode(value)?;
        self.point(entry, name, value)
    }

    fn encode(&mut self, value: &impl Serialize) -> anyhow::Result<Span> {
        self.append(&postcard::to_allocvec(value).map_err(anyhow::Error::msg)?)
    }

    fn append(&mut self, bytes: &[u8]) -> anyhow::Result<Span> {
        let span = [self.bytes.len().try_into()?, bytes.len().try_into()?];
        self.bytes.extend_from_slice(bytes);
        Ok(span)
    }

    fn point(&mut self, entry: Entry, name: &str, value: Span) -> anyhow::Result<()> {
        let key = entry.key(name);
        let numbers = [self.append(&key)?, value].concat();
        let mut slots = probe(&key, self.slots).map(|slot| HEADER + slot * SLOT);
        let free = slots.find(|&at| self.bytes[at..at + SLOT] == [0; SLOT]);
        let at = free.expect("there are twice as many slots as keys");
        let numbers = Vec::from_iter(numbers.into_iter().flat_map(u32::to_le_bytes));
        self.bytes[at..at + SLOT].copy_from_slice(&numbers);
        Ok(())
    }
}

fn description(library: &Library) -> impl Serialize {
    let want = |plugin| ((EMBEDS, plugin), "Its prompts embed these resources.");
    (
        &library.name,
        &library.version,
        &library.description,
        NOTHING,
        Vec::from_iter(library.embeds.iter().map(want)),
        Vec::from_iter(
            library
                .prompts
                .values()
                .map(|(_, draft)| prompt(&draft.listing)),
        ),
        Vec::from_iter(
            library
                .resources
                .values()
                .map(|(_, listing)| resource(listing)),
        ),
        NOTHING,
        false,
    )
}

fn prompt(prompt: &Prompt) -> impl Serialize {
    let icons = prompt.icons.iter();
    (
        &prompt.name,
        &prompt.title,
        &prompt.description,
        Vec::from_iter(prompt.arguments.iter().map(argument)),
        Vec::from_iter(icons.map(|icon| (&icon.src, &icon.mime_type, &icon.sizes, icon.theme))),
        prompt.meta_with_handling().as_ref().map(json),
    )
}

fn argument(argument: &Argument) -> impl Serialize {
    (
        (&argument.name, &argument.title, &argument.description),
        (argument.presence, &argument.default, argument.kind),
        (argument.minimum, argument.maximum),
        (argument.min_length, argument.max_length, &argument.pattern),
        (choices(&argument.choices), choices(&argument.suggestions)),
    )
}

fn choices(choices: &[Choice]) -> impl Serialize {
    Vec::from_iter(choices.iter().map(|choice| (&choice.value, &choice.title)))
}

fn resource(resource: &Resource) -> impl Serialize {
    (
        (&resource.uri, &resource.name, &resource.title),
        (&resource.description, &resource.mime_type, resource.size),
        (NOTHING, NOTHING, NOTHING),
    )
}

fn json(object: &Object) -> String {
    Value::from(object.clone()).to_string()
}
