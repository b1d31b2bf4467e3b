//! What a template's front matter declares.

use std::{fmt, marker::PhantomData};

use prompthost_core::model::{
    Argument, Choice, META_DEPTH, Object, Presence, Prompt, ValueKind, is_shallow, text::quoted,
};
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};

use crate::{
    front_matter::{Document, Field},
    report::Remark,
};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Declared {
    name: Option<String>,
    title: Option<String>,
    description: Option<String>,
    required: bool,
    #[serde(alias = "on-demand")]
    on_demand: bool,
    #[serde(alias = "free-text")]
    free_text: bool,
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
struct Named<T>(Vec<(String, Option<T>)>);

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

/// Fills in the arguments, icons and meta.
pub fn read(document: &Document, listing: &mut Prompt) -> Result<(), Remark> {
    let field = |key| document.field(key).filter(|field| !field.raw().is_empty());
    listing.icons = field("icons").map_or(Ok(Vec::new()), Field::parse)?;
    if let Some(field) = field("meta") {
        listing.meta = Some(meta(field)?);
        listing.take_handling().map_err(|why| field.problem(why))?;
    }
    if let Some(field) = field("arguments") {
        for declared in declarations(field)? {
            let free_text = &mut listing.handling.free_text;
            if declared.free_text && std::mem::replace(free_text, declared.name.clone()).is_some() {
                return Err(field.problem("only one argument can be the `free_text`"));
            }
            let argument = argument(declared).map_err(|why| field.problem(why))?;
            listing.arguments.push(argument);
        }
    }
    Ok(())
}

fn meta(field: &Field) -> Result<Object, Remark> {
    let too_deep = || field.problem(format!("it nests more than {META_DEPTH} deep; flatten it"));
    Some(field.parse()?).filter(is_shallow).ok_or_else(too_deep)
}

fn declarations(field: &Field) -> Result<Vec<Declared>, Remark> {
    // MCP's own shape, a list of maps with a `name` each.
    let shape = field.parse::<serde_json::Value>()?;
    if shape[0].is_object() {
        return field.parse();
    }
    let named = |(name, declared): (String, Option<Declared>)| Declared {
        name: Some(name),
        ..declared.unwrap_or_default()
    };
    Ok(field
        .parse::<Named<_>>()?
        .0
        .into_iter()
        .map(named)
        .collect())
}

fn argument(declared: Declared) -> Result<Argument, String> {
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
