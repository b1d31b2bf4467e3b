//! An argument or a setting as its author writes it.

use std::{fmt, marker::PhantomData};

use prompthost_core::{
    declared::Declarations,
    model::{Argument, Choice, Manifest, Presence, Setting, Shape, ValueKind, text::quoted},
};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declared {
    pub name: Option<String>,
    title: Option<String>,
    description: Option<String>,
    required: bool,
    #[serde(alias = "on-demand")]
    on_demand: bool,
    #[serde(alias = "free-text")]
    pub free_text: bool,
    default: Option<String>,
    #[serde(rename = "type", alias = "kind")]
    kind: Kind,
    #[serde(alias = "minimum")]
    min: Option<f64>,
    #[serde(alias = "maximum")]
    max: Option<f64>,
    #[serde(alias = "min-length")]
    min_length: Option<u32>,
    #[serde(alias = "max-length")]
    max_length: Option<u32>,
    pattern: Option<String>,
    choices: Named<String>,
    suggestions: Named<String>,
    pub complete: Option<Complete>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Complete {
    pub template: Option<String>,
    pub url: Option<String>,
    pub values: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    #[serde(alias = "string")]
    Text,
    Integer,
    Number,
    Boolean,
    Uri,
}

/// A list of names, or a map from each to its details, in the order written. Names are read as
/// text, so that `3.10` keeps its zero.
#[derive(Default)]
pub struct Named<T>(pub Vec<(String, Option<T>)>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NamedVisitor(PhantomData))
    }
}

struct NamedVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for NamedVisitor<T> {
    type Value = Named<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list such as [a, b], or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Named<T>, A::Error> {
        let names = std::iter::from_fn(|| list.next_element().transpose());
        let entries = names.map(|name| Ok((name?, None)));
        entries.collect::<Result<_, _>>().map(Named)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Named<T>, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Named)
    }
}

impl Declared {
    pub fn named(self, name: String) -> Self {
        Self {
            name: Some(name),
            ..self
        }
    }
}

/// One of the manifest's settings, which has the keys of an argument.
pub fn setting(name: String, mut table: toml::Table) -> Result<Argument, String> {
    if let Some(default) = table.get_mut("default").filter(|it| !it.is_str()) {
        *default = default.to_string().into();
    }
    let declared: Declared = table
        .try_into()
        .map_err(|error: toml::de::Error| error.message().to_owned())?;
    if declared.on_demand || declared.free_text || declared.complete.is_some() {
        return Err("a setting takes no `on_demand`, `free_text` or `complete`".into());
    }
    let rules = argument(declared.named(name))?;
    let settings = vec![Setting {
        rules: rules.clone(),
        shape: Shape::Single,
    }];
    Declarations::new(
        Manifest {
            settings,
            ..Manifest::default()
        }
        .into(),
    )
    .map_err(|flaw| flaw.message)?;
    Ok(rules)
}

pub fn argument(declared: Declared) -> Result<Argument, String> {
    let name = declared.name.ok_or("each argument needs a `name`")?;
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    if !name.chars().all(is_word) || name.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(format!(
            "a template cannot spell {}; use letters, digits and `_`, and no digit first",
            quoted(&name)
        ));
    }
    let kind = match declared.kind {
        Kind::Text => ValueKind::Text,
        Kind::Integer => ValueKind::Integer,
        Kind::Number => ValueKind::Number,
        Kind::Boolean => ValueKind::Boolean,
        Kind::Uri => ValueKind::Uri,
    };
    let is_number = matches!(kind, ValueKind::Integer | ValueKind::Number);
    if declared.min.or(declared.max).is_some() && !is_number {
        return Err(format!(
            "{} has `min` or `max`, so it needs `type: integer` or `type: number`; \
             for text, use `min_length` and `max_length`",
            quoted(&name)
        ));
    }
    let presence = match (declared.required, declared.on_demand) {
        (false, false) => Presence::Optional,
        (true, false) => Presence::Required,
        (false, true) => Presence::OnDemand,
        (true, true) => {
            let name = quoted(&name);
            return Err(format!("{name} cannot be both `required` and `on_demand`"));
        }
    };
    let choices = |Named(entries): Named<String>| {
        let choice = |(value, title)| Choice { value, title };
        entries.into_iter().map(choice).collect()
    };
    Ok(Argument {
        name,
        title: declared.title,
        description: declared.description,
        presence,
        default: declared.default,
        kind,
        minimum: declared.min,
        maximum: declared.max,
        min_length: declared.min_length,
        max_length: declared.max_length,
        pattern: declared.pattern,
        choices: choices(declared.choices),
        suggestions: choices(declared.suggestions),
    })
}
