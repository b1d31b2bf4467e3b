//! A description as a flat list that leaves nothing out, for `inspect --text` and `diff`.

use prompthost_core::model::{
    Argument, Capability, Manifest, Object, Prompt, Resource, text::escape_line,
};
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Plugin,
    Grants,
    Settings,
    Prompts,
    Resources,
    /// A library's files.
    Sources,
    /// The answers to the calls that were tried.
    Text,
}

/// Something that a description lists.
pub struct Item {
    pub area: Area,
    /// How it is known, such as `prompt "review", argument "diff"`.
    pub subject: String,
    pub fields: Object,
    /// For an argument, the subject of its prompt or template.
    pub owner: Option<String>,
    /// The names of its own arguments, in order.
    pub arguments: Vec<String>,
    /// Whether a call or a config fails without it.
    pub is_required: bool,
}

impl Item {
    /// Going through JSON means that a field added to the model is shown too.
    fn new(area: Area, subject: String, value: impl Serialize, except: &[&str]) -> Self {
        Self {
            area,
            subject,
            fields: fields(value, except),
            owner: None,
            arguments: Vec::new(),
            is_required: false,
        }
    }

    fn with_arguments(mut self, arguments: &[Argument]) -> Vec<Self> {
        let item = |argument: &Argument| {
            let subject = format!("{}, argument {}", self.subject, json!(argument.name));
            Self {
                owner: Some(self.subject.clone()),
                is_required: argument.is_required(),
                ..Self::new(self.area, subject, argument, &["name"])
            }
        };
        let mut items = Vec::from_iter(arguments.iter().map(item));
        self.arguments = arguments.iter().map(|it| it.name.clone()).collect();
        items.insert(0, self);
        items
    }
}

/// `urls` are those of a library's wants as it writes them, and none for any other plugin.
pub fn all(manifest: &Manifest, urls: &[String]) -> Vec<Item> {
    let Manifest {
        name,
        version,
        description,
        lists_resources,
        settings,
        wants,
        prompts,
        resources,
        templates,
    } = manifest;
    let own = json!({"name": name, "version": version, "description": description, "lists resources": lists_resources});
    let mut items = vec![Item::new(Area::Plugin, "the plugin".into(), own, &[])];
    let mut urls = urls.iter();
    // Any change to a capability makes it another one, which the admin has not yet seen.
    for want in wants {
        let mut subject = capability(&want.capability);
        // A URL that starts with a setting is described only as far as that is known.
        if matches!(want.capability, Capability::Http { .. })
            && let Some(url) = urls.next().filter(|it| it.starts_with('{'))
        {
            subject += &format!(", written as {}", json!(url));
        }
        items.push(Item::new(Area::Grants, subject, want, &["capability"]));
    }
    for setting in settings {
        let subject = format!("setting {}", json!(setting.rules.name));
        let mut item = Item::new(Area::Settings, subject, &setting.rules, &["name"]);
        item.fields.extend(fields(setting, &["rules"]));
        item.is_required = setting.rules.is_required();
        items.push(item);
    }
    items.extend(prompts.iter().flat_map(|it| prompt(&it.name, it)));
    items.extend(resources.iter().map(|it| resource(&it.uri, it)));
    for template in templates {
        let subject = format!("template {}", json!(template.uri_template));
        let except = ["uriTemplate", "variables"];
        let item = Item::new(Area::Resources, subject, template, &except);
        items.extend(item.with_arguments(&template.variables));
    }
    items
}

pub fn prompt_subject(name: &str) -> String {
    format!("prompt {}", json!(name))
}

pub fn resource_subject(uri: &str) -> String {
    format!("resource {}", json!(uri))
}

/// The prompt, then its arguments.
pub fn prompt(name: &str, prompt: &Prompt) -> Vec<Item> {
    let except = ["name", "arguments", "handling"];
    let mut item = Item::new(Area::Prompts, prompt_subject(name), prompt, &except);
    item.fields.extend(fields(&prompt.handling, &[]));
    item.with_arguments(&prompt.arguments)
}

pub fn resource(uri: &str, resource: &Resource) -> Item {
    Item::new(Area::Resources, resource_subject(uri), resource, &["uri"])
}

fn fields(value: impl Serialize, except: &[&str]) -> Object {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(value) else {
        return Object::new();
    };
    fields.retain(|key, _| !except.contains(&key.as_str()));
    fields
}

/// A capability with all that tells it from another.
pub fn capability(capability: &Capability) -> String {
    let Capability::Http {
        url,
        methods,
        headers,
    } = capability
    else {
        return capability.to_string();
    };
    let mut text = if url == "*" {
        capability.to_string()
    } else {
        format!("HTTP to {}", escape_line(url))
    };
    for (lead, names) in [("also with", methods), ("with the headers", headers)] {
        if !names.is_empty() {
            text += &format!(", {lead} {}", escape_line(&names.join(" ")));
        }
    }
    text
}
