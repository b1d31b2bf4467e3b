//! Writes a library as the table that `prompthost_pack_format` describes.

use std::collections::HashMap;

use prompthost_core::model::{self, Object, Prompt, Resource, sha256};
use prompthost_pack_format::{Entry, File, HEADER, SLOT, probe, records};
use serde::Serialize;
use serde_json::Value;

use crate::{dialect::without_suffix, library::Library};

/// An offset and a length.
type Span = [u32; 2];

pub fn write(library: &Library) -> anyhow::Result<Vec<u8>> {
    let mut table = Table::for_library(library);
    table.insert(Entry::Description, "", &description(library))?;
    for (name, (_, draft)) in &library.prompts {
        let body = table.append(&draft.body)?;
        table.point(Entry::Prompt, name, body)?;
        if let Some(yaml) = &draft.front_matter {
            table.insert(Entry::FrontMatter, name, yaml)?;
        }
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
        let member = |uri: &String| {
            let (_, digest, size) = files[&library.resources[uri].0].clone();
            let uri = uri.clone();
            records::SkillFile { uri, digest, size }
        };
        let uri = skill.uri_of(&skill.path);
        let record = records::Skill {
            uri: uri.clone(),
            front_matter: json(&skill.front_matter),
            files: uris.iter().map(member).collect(),
        };
        table.insert(Entry::Skill, &uri, &record)?;
        skills.push(uri);
    }
    table.insert(Entry::Skills, "", &skills)?;
    let paths = library.prompts.values().map(|(path, _)| path);
    let paths = paths.chain(library.resources.values().map(|(path, _)| path));
    table.insert(Entry::Paths, "", &Vec::from_iter(paths.map(|it| label(it))))?;
    Ok(table.bytes)
}

/// The letter case of a prompt's extension changes no byte of the output.
fn label(path: &str) -> String {
    let mut endings = [".prompt.md", ".md", ".markdown", ".toml"].into_iter();
    let lowered = endings.find_map(|it| Some([without_suffix(path, it)?, it].concat()));
    lowered.unwrap_or_else(|| path.into())
}

struct Table {
    bytes: Vec<u8>,
    slots: usize,
}

impl Table {
    fn for_library(library: &Library) -> Self {
        let (prompts, files) = (&library.prompts, &library.files);
        let with_keys = prompts.values().filter(|(_, it)| it.front_matter.is_some());
        let named =
            prompts.len() + with_keys.count() + library.templates.len() + library.resources.len();
        // At most half full, so that a lookup seldom tries a second slot.
        let slots = (2 * (named + library.skills.len() + 3)).next_power_of_two();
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
        self.append(&postcard::to_vec(value)?)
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

fn description(library: &Library) -> records::Description {
    let (prompts, resources) = (library.prompts.values(), library.resources.values());
    records::Description {
        name: library.name.clone(),
        version: library.version.clone(),
        description: library.description.clone(),
        embeds: library.embeds.clone(),
        wants_project: library.reach.wants_project(),
        http: library.outside.http.clone(),
        settings: library
            .outside
            .settings
            .iter()
            .cloned()
            .map(argument)
            .collect(),
        prompts: prompts.map(|(_, it)| prompt(it.listing.clone())).collect(),
        resources: resources.map(|(_, it)| resource(it.clone())).collect(),
    }
}

fn prompt(it: Prompt) -> records::Prompt {
    records::Prompt {
        meta: it.meta_with_handling().as_ref().map(json),
        name: it.name,
        title: it.title,
        description: it.description,
        arguments: it.arguments.into_iter().map(argument).collect(),
        icons: it.icons.into_iter().map(icon).collect(),
    }
}

fn resource(it: Resource) -> records::Resource {
    records::Resource {
        uri: it.uri,
        name: it.name,
        title: it.title,
        description: it.description,
        mime_type: it.mime_type,
        size: it.size,
    }
}

prompthost_pack_format::convert_by_name!(model => records);

fn json(object: &Object) -> String {
    Value::from(object.clone()).to_string()
}
