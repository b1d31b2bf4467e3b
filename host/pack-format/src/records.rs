//! What a library declares. `wit/plugin.wit` documents each field.

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub version: String,
    pub description: String,
    /// The plugins whose resources it embeds.
    pub embeds: Vec<String>,
    pub wants_project: bool,
    pub http: Vec<Http>,
    pub settings: Vec<Argument>,
    pub prompts: Vec<Prompt>,
    pub resources: Vec<Resource>,
}

/// Requests that its templates make. The manifest has the same keys.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Http {
    /// A prefix, which may start with a setting.
    pub url: String,
    #[serde(default)]
    pub headers: Vec<String>,
    pub reason: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Prompt {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub arguments: Vec<Argument>,
    pub icons: Vec<Icon>,
    pub meta: Option<String>,
}

#[derive(Serialize, Deserialize)]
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
    pub choices: Vec<Choice>,
    pub suggestions: Vec<Choice>,
}

#[derive(Serialize, Deserialize)]
pub enum Presence {
    Required,
    Optional,
    OnDemand,
}

#[derive(Serialize, Deserialize)]
pub enum ValueKind {
    Text,
    Integer,
    Number,
    Boolean,
    Uri,
}

#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub value: String,
    pub title: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Icon {
    pub src: String,
    pub mime_type: Option<String>,
    pub sizes: Vec<String>,
    pub theme: Option<Theme>,
}

#[derive(Serialize, Deserialize)]
pub enum Theme {
    Light,
    Dark,
}

#[derive(Serialize, Deserialize)]
pub struct Resource {
    pub uri: String,
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub mime_type: Option<String>,
    pub size: Option<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Skill {
    pub uri: String,
    pub front_matter: String,
    pub files: Vec<SkillFile>,
}

#[derive(Serialize, Deserialize)]
pub struct SkillFile {
    pub uri: String,
    pub digest: String,
    pub size: u64,
}

/// Defines `argument` and `icon`, from the types of the module `$from` to those of `$to`, which
/// have the same names. Pack converts into these records, and the runtime out of them.
#[macro_export]
macro_rules! convert_by_name {
    ($from:ident => $to:ident) => {
        fn argument(it: $from::Argument) -> $to::Argument {
            let choice = |$from::Choice { value, title }| $to::Choice { value, title };
            $to::Argument {
                name: it.name,
                title: it.title,
                description: it.description,
                presence: match it.presence {
                    $from::Presence::Required => $to::Presence::Required,
                    $from::Presence::Optional => $to::Presence::Optional,
                    $from::Presence::OnDemand => $to::Presence::OnDemand,
                },
                default: it.default,
                kind: match it.kind {
                    $from::ValueKind::Text => $to::ValueKind::Text,
                    $from::ValueKind::Integer => $to::ValueKind::Integer,
                    $from::ValueKind::Number => $to::ValueKind::Number,
                    $from::ValueKind::Boolean => $to::ValueKind::Boolean,
                    $from::ValueKind::Uri => $to::ValueKind::Uri,
                },
                minimum: it.minimum,
                maximum: it.maximum,
                min_length: it.min_length,
                max_length: it.max_length,
                pattern: it.pattern,
                choices: it.choices.into_iter().map(choice).collect(),
                suggestions: it.suggestions.into_iter().map(choice).collect(),
            }
        }

        fn icon(it: $from::Icon) -> $to::Icon {
            $to::Icon {
                src: it.src,
                mime_type: it.mime_type,
                sizes: it.sizes,
                theme: it.theme.map(|theme| match theme {
                    $from::Theme::Light => $to::Theme::Light,
                    $from::Theme::Dark => $to::Theme::Dark,
                }),
            }
        }
    };
}
