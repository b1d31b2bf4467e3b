//! The differences between two descriptions.

use std::collections::HashMap;

use prompthost_core::model::{Argument, Manifest, Object};
use serde::Serialize;
use serde_json::{Value, json};

use super::changes::{Area, Change, Kind};
use crate::author::inspect::capability;

/// Something that a description lists: how it is known, and its fields.
type Item = (String, Object);
type Listing = fn(&Manifest) -> Vec<Item>;

pub fn changes(old: &Manifest, new: &Manifest) -> Vec<Change> {
    let listings: [(Area, Listing); 5] = [
        (Area::Plugin, identity),
        (Area::Grants, wants),
        (Area::Settings, settings),
        (Area::Prompts, prompts),
        (Area::Resources, resources),
    ];
    listings
        .into_iter()
        .flat_map(|(area, items)| compare(area, &items(old), &items(new)))
        .collect()
}

fn identity(manifest: &Manifest) -> Vec<Item> {
    let Manifest {
        name,
        version,
        description,
        lists_resources,
        ..
    } = manifest;
    let own = json!({"name": name, "version": version, "description": description, "lists resources": lists_resources});
    vec![("the plugin".into(), fields(own, &[]))]
}

/// Any change to a capability makes it another one, which the admin has not yet seen.
fn wants(manifest: &Manifest) -> Vec<Item> {
    manifest
        .wants
        .iter()
        .map(|want| (capability(&want.capability), fields(want, &["capability"])))
        .collect()
}

fn settings(manifest: &Manifest) -> Vec<Item> {
    let item = |setting: &prompthost_core::model::Setting| {
        let mut all = fields(&setting.rules, &["name"]);
        all.extend(fields(setting, &["rules"]));
        (format!("setting {}", json!(setting.rules.name)), all)
    };
    manifest.settings.iter().map(item).collect()
}

fn prompts(manifest: &Manifest) -> Vec<Item> {
    let items = manifest.prompts.iter().flat_map(|prompt| {
        let mut own = fields(prompt, &["name", "arguments", "handling"]);
        // `insertsOnly` follows from the text, whose changes are shown.
        own.extend(fields(&prompt.handling, &["insertsOnly"]));
        with_arguments(
            format!("prompt {}", json!(prompt.name)),
            own,
            &prompt.arguments,
        )
    });
    items.collect()
}

fn resources(manifest: &Manifest) -> Vec<Item> {
    let fixed = manifest.resources.iter().map(|resource| {
        (
            format!("resource {}", json!(resource.uri)),
            fields(resource, &["uri"]),
        )
    });
    let templates = manifest.templates.iter().flat_map(|template| {
        let own = fields(template, &["uriTemplate", "variables"]);
        with_arguments(
            format!("template {}", json!(template.uri_template)),
            own,
            &template.variables,
        )
    });
    fixed.chain(templates).collect()
}

/// The order counts too, since some clients fill arguments by position.
fn with_arguments(subject: String, mut own: Object, arguments: &[Argument]) -> Vec<Item> {
    own.insert(
        "arguments".into(),
        arguments
            .iter()
            .map(|argument| argument.name.as_str())
            .collect(),
    );
    let arguments = arguments.iter().map(|argument| {
        (
            format!("{subject}, argument {}", json!(argument.name)),
            fields(argument, &["name"]),
        )
    });
    [(subject.clone(), own)]
        .into_iter()
        .chain(arguments)
        .collect()
}

/// Going through JSON means that a field added to the model is compared too.
fn fields(item: impl Serialize, except: &[&str]) -> Object {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(item) else {
        return Object::new();
    };
    fields.retain(|key, _| !except.contains(&key.as_str()));
    fields
}

fn compare(area: Area, old: &[Item], new: &[Item]) -> Vec<Change> {
    let [old_by_subject, new_by_subject] = [old, new].map(|items| {
        items
            .iter()
            .map(|(subject, fields)| (subject, fields))
            .collect::<HashMap<_, _>>()
    });
    let change = |kind, subject: &String, detail: String| Change {
        area,
        kind,
        subject: subject.clone(),
        detail,
    };
    let removed = old
        .iter()
        .filter(|(subject, _)| !new_by_subject.contains_key(subject));
    let removed = removed.map(|(subject, _)| change(Kind::Removed, subject, String::new()));
    let others = new
        .iter()
        .filter_map(|(subject, after)| match old_by_subject.get(subject) {
            None => Some(change(
                Kind::Added,
                subject,
                after
                    .iter()
                    .map(|(key, value)| format!("{key}: {value}\n"))
                    .collect(),
            )),
            Some(before) if *before == after => None,
            Some(before) => Some(change(
                Kind::Changed,
                subject,
                changed_fields(before, after),
            )),
        });
    removed.chain(others).collect()
}

fn changed_fields(before: &Object, after: &Object) -> String {
    let keys = before
        .keys()
        .chain(after.keys().filter(|key| !before.contains_key(*key)));
    let show = |value: Option<&Value>| value.map_or("none".into(), Value::to_string);
    keys.filter(|key| before.get(*key) != after.get(*key))
        .map(|key| {
            format!(
                "{key}: {} -> {}\n",
                show(before.get(key)),
                show(after.get(key))
            )
        })
        .collect()
}
