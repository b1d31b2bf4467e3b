//! What a plugin declares. `wit/plugin.wit` documents each field.

use std::{collections::BTreeMap, ops::Not};

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{
    basics::{MAX_NAME, Object},
    text::{fold_case, quoted},
};

/// Whether `name` matches `[a-z][a-z0-9-]*`, which makes it fit for a URI's scheme.
pub fn is_plugin_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase())
        && name
            .bytes()
            .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// A plugin's answer to `describe`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    pub settings: Vec<Setting>,
    pub wants: Vec<Want>,
    pub prompts: Vec<Prompt>,
    pub resources: Vec<Resource>,
    pub templates: Vec<Template>,
    pub lists_resources: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub rules: Argument,
    pub shape: Shape,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Single,
    Multiple,
    Any,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Want {
    pub capability: Capability,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Dir(String),
    /// Git for the folder of this name. The contract has no such want, so the host adds it.
    Git(String),
    Http {
        url: String,
        methods: Vec<String>,
        headers: Vec<String>,
    },
    Embeds(String),
}

impl std::fmt::Display for Capability {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Dir(name) => write!(f, "the folder {}", quoted(name)),
            Self::Git(name) => write!(f, "git in the folder {}", quoted(name)),
            Self::Http { url, .. } if url == "*" => f.write_str("HTTP to any URL"),
            Self::Http { url, .. } => write!(f, "HTTP to {}", quoted(url)),
            Self::Embeds(name) if name == "*" => f.write_str("embeds from any plugin"),
            Self::Embeds(name) => write!(f, "embeds from {}", quoted(name)),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueKind {
    #[default]
    Text,
    Integer,
    Number,
    Boolean,
    Uri,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Presence {
    Required,
    #[default]
    Optional,
    OnDemand,
}

#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub value: String,
    pub title: Option<String>,
}

/// Tests choices against `value`. Folding is slow, so a very long value must be spelled exactly.
pub fn same_but_for_case(value: &str) -> impl Fn(&&Choice) -> bool + use<> {
    let folded = (value.len() <= MAX_NAME).then(|| fold_case(value));
    move |choice| {
        folded
            .as_ref()
            .is_some_and(|it| *it == fold_case(&choice.value))
    }
}

/// A prompt's argument, a template's variable or a setting's rules.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Argument {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub presence: Presence,
    pub default: Option<String>,
    pub kind: ValueKind,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub min_length: Option<u32>,
    pub max_length: Option<u32>,
    pub pattern: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Choice>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suggestions: Vec<Choice>,
}

impl Argument {
    /// Whether a call fails without it.
    pub fn is_required(&self) -> bool {
        self.presence == Presence::Required && self.default.is_none()
    }

    /// Whether `value` is one of its choices or suggestions, in any letter case.
    pub fn offers(&self, value: &str) -> bool {
        let mut offered = self.choices.iter().chain(&self.suggestions);
        offered.find(same_but_for_case(value)).is_some()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Light,
    Dark,
}

#[skip_serializing_none]
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Icon {
    pub src: String,
    pub mime_type: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sizes: Vec<String>,
    pub theme: Option<Theme>,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prompt {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub arguments: Vec<Argument>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub icons: Vec<Icon>,
    #[serde(rename = "_meta")]
    pub meta: Option<Object>,
    #[serde(skip_serializing_if = "Handling::is_default")]
    pub handling: Handling,
}

/// What a prompt tells the host about itself, under [`Handling::KEY`] in its `meta`.
/// Clients never see it.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Handling {
    /// The argument that takes the rest of a typed line.
    pub free_text: Option<String>,
    /// Whether it puts its only argument into fixed text, without looking at the value.
    #[serde(skip_serializing_if = "<&bool>::not")]
    pub inserts_only: bool,
    #[serde(skip_serializing_if = "<&bool>::not")]
    pub disable_model_invocation: bool,
    #[serde(skip_serializing_if = "<&bool>::not")]
    pub disable_user_invocation: bool,
    /// For a skill, what the URIs of its files start with.
    pub skill_folder: Option<String>,
    /// For an argument, by its name, another plugin's template whose variable completes it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub complete_from: BTreeMap<String, String>,
}

impl Handling {
    pub const KEY: &str = "prompthost/handling";

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Prompt {
    /// Moves the handling out of `meta`, where the contract carries it.
    pub fn take_handling(&mut self) -> Result<(), String> {
        let meta = self.meta.as_mut();
        if let Some(handling) = meta.and_then(|meta| meta.shift_remove(Handling::KEY)) {
            self.handling = serde_json::from_value(handling).map_err(|error| {
                let cause = quoted(&error.to_string());
                format!("`{}` in a prompt's meta is invalid: {cause}", Handling::KEY)
            })?;
            self.meta.take_if(|meta| meta.is_empty());
        }
        Ok(())
    }

    /// The reverse of [`Self::take_handling`].
    pub fn meta_with_handling(&self) -> Option<Object> {
        let mut meta = self.meta.clone();
        if !self.handling.is_default() {
            let handling = serde_json::json!(self.handling);
            (meta.get_or_insert_default()).insert(Handling::KEY.into(), handling);
        }
        meta
    }

    /// The arguments that clients are shown.
    pub fn listed_arguments(&self) -> impl Iterator<Item = &Argument> {
        self.arguments
            .iter()
            .filter(|argument| argument.presence != Presence::OnDemand)
    }
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Resource {
    pub uri: String,
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub mime_type: Option<String>,
    pub size: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub icons: Vec<Icon>,
    pub annotations: Option<Annotations>,
    #[serde(rename = "_meta")]
    pub meta: Option<Object>,
}

#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Template {
    pub uri_template: String,
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub mime_type: Option<String>,
    pub variables: Vec<Argument>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub icons: Vec<Icon>,
    pub annotations: Option<Annotations>,
    #[serde(rename = "_meta")]
    pub meta: Option<Object>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// Hints on how a client should use an item.
#[skip_serializing_none]
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audience: Vec<Role>,
    pub priority: Option<f64>,
    pub last_modified: Option<String>,
}
