//! The library's records as those of the contract.

use prompthost_pack_format::records;

use crate::{
    exports::prompthost::plugin::{
        manifest::{Capability, Description, Want},
        skills::{Skill, SkillFile},
    },
    prompthost::plugin::types,
};

pub fn description(it: records::Description) -> Description {
    let want = |plugin| Want {
        capability: Capability::Embeds(plugin),
        reason: "Its prompts embed these resources.".into(),
    };
    Description {
        name: it.name,
        version: it.version,
        description: it.description,
        settings: Vec::new(),
        wants: it.embeds.into_iter().map(want).collect(),
        prompts: it.prompts.into_iter().map(prompt).collect(),
        resources: it.resources.into_iter().map(resource).collect(),
        templates: Vec::new(),
        lists_resources: false,
    }
}

pub fn skill(it: records::Skill) -> Skill {
    let file = |records::SkillFile { uri, digest, size }| SkillFile { uri, digest, size };
    Skill {
        uri: it.uri,
        front_matter: it.front_matter,
        files: Some(it.files.into_iter().map(file).collect()),
        meta: None,
    }
}

fn prompt(it: records::Prompt) -> types::Prompt {
    types::Prompt {
        name: it.name,
        title: it.title,
        description: it.description,
        arguments: it.arguments.into_iter().map(argument).collect(),
        icons: it.icons.into_iter().map(icon).collect(),
        meta: it.meta,
    }
}

fn resource(it: records::Resource) -> types::ResourceInfo {
    types::ResourceInfo {
        uri: it.uri,
        name: it.name,
        title: it.title,
        description: it.description,
        mime_type: it.mime_type,
        size: it.size,
        icons: Vec::new(),
        annotations: None,
        meta: None,
    }
}

prompthost_pack_format::convert_by_name!(records => types);
