//! The library's records as those of the contract.

use prompthost_pack_format::{PROJECT, records};

use crate::{
    exports::prompthost::plugin::{
        manifest::{Capability, Description, Setting, Shape, Want},
        skills::{Skill, SkillFile},
    },
    prompthost::plugin::types,
};

/// `settings` is a JSON object.
#[cfg_attr(not(feature = "full"), expect(unused_variables))]
pub fn description(it: records::Description, settings: &str) -> Description {
    let want = |capability, reason: &str| Want {
        capability,
        reason: reason.into(),
    };
    let mut wants = Vec::new();
    if it.wants_project {
        wants.push(want(
            Capability::Dir(PROJECT.into()),
            "Its prompts read the project.",
        ));
    }
    #[cfg(feature = "full")]
    for http in it.http {
        let reason = http
            .reason
            .as_deref()
            .unwrap_or("Its prompts fetch from there.");
        let access = crate::manifest::HttpAccess {
            url: wanted_url(&http.url, &it.settings, settings),
            methods: Vec::new(),
            headers: http.headers,
        };
        wants.push(want(Capability::Http(access), reason));
    }
    for plugin in it.embeds {
        wants.push(want(
            Capability::Embeds(plugin),
            "Its prompts embed these resources.",
        ));
    }
    let setting = |rules| Setting {
        rules: argument(rules),
        shape: Shape::Single,
    };
    Description {
        name: it.name,
        version: it.version,
        description: it.description,
        settings: it.settings.into_iter().map(setting).collect(),
        wants,
        prompts: it.prompts.into_iter().map(prompt).collect(),
        resources: it.resources.into_iter().map(resource).collect(),
        templates: Vec::new(),
        lists_resources: false,
    }
}

/// Until its setting is given, it may be any.
#[cfg(feature = "full")]
fn wanted_url(written: &str, declared: &[records::Argument], given: &str) -> String {
    let mut settings = crate::outside::parse(given);
    for setting in declared {
        if settings[&setting.name].is_null() {
            settings[&setting.name] = setting.default.clone().into();
        }
    }
    crate::outside::url(written, &[], &settings).map_or_else(|_| "*".into(), |url| url.to_string())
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
