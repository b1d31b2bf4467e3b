//! The tools' lists: searched, and cut to a size that suits a model's context.

use prompthost_core::{
    long_work,
    model::{Argument, Caller, Error, Prompt, Resource, Result, Template, text::shortened},
    search::{self, Document, Index},
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{catalog::Catalog, mcp::input::loose_text};

/// Items in one result.
const MAX_ITEMS: usize = 50;
/// A result ends with the item that takes it past this many bytes, about 6,000 tokens.
const MAX_BYTES: usize = 24 << 10;
/// Characters of a description.
const MAX_DESCRIPTION: usize = 300;
/// Choices shown for an argument. The error for a wrong one says more.
const MAX_CHOICES: usize = 20;
/// Pages of the catalog's resource list that one call searches.
const MAX_PAGES: usize = 10;
/// In bytes.
const MAX_CURSOR: usize = 64 << 10;

#[derive(Deserialize)]
pub struct Search {
    #[serde(
        default,
        alias = "search",
        alias = "q",
        deserialize_with = "loose_text"
    )]
    query: String,
    #[serde(default, alias = "nextCursor", deserialize_with = "loose_text")]
    cursor: String,
}

impl Search {
    fn query(&self) -> Result<&str> {
        search::check_query(&self.query)?;
        Ok(self.query.trim())
    }

    /// A cursor is `SKIP` or `SKIP:PAGE`: the matches already shown, and the page of the catalog
    /// from which they were sought.
    fn position(&self) -> Result<(usize, Option<String>)> {
        let Some(cursor) = Some(self.cursor.as_str()).filter(|it| !it.is_empty()) else {
            return Ok((0, None));
        };
        let (skip, page) = match cursor.split_once(':') {
            Some((skip, page)) => (skip, Some(page.to_owned())),
            None => (cursor, None),
        };
        let skip = skip.parse().ok().filter(|_| cursor.len() <= MAX_CURSOR);
        let skip = skip.ok_or_else(|| {
            Error::invalid("invalid cursor: pass the nextCursor of an earlier result, or none")
        })?;
        Ok((skip, page))
    }
}

pub fn prompts(catalog: &Catalog, caller: &Caller, search: Search) -> Result<Value> {
    let (query, (skip, _)) = (search.query()?, search.position()?);
    let mut found = catalog.search_prompts(caller, query);
    found.retain(|it| !it.handling.disable_model_invocation);
    let shown = fitting(found.iter().skip(skip).map(|it| prompt(it)));
    let next = skip + shown.len();
    Ok(without_nulls(json!({
        "prompts": shown,
        "total": found.len(),
        "nextCursor": (next < found.len()).then(|| next.to_string()),
    })))
}

/// Without a query, templates come first, then resources.
pub async fn resources(catalog: &Catalog, caller: &Caller, search: Search) -> Result<Value> {
    let (query, (skip, from)) = (search.query()?, search.position()?);
    let templates: Vec<_> = match from {
        None => catalog.all_templates(caller).collect(),
        Some(_) => Vec::new(),
    };
    let user_only = catalog.user_only_skills(caller);
    let (mut resources, mut rest) = (Vec::new(), from.clone());
    for _ in 0..MAX_PAGES {
        let page = catalog.resources(caller, rest.as_deref()).await?;
        let is_offered = |it: &Resource| !user_only.iter().any(|folder| it.uri.starts_with(folder));
        resources.extend(page.items.into_iter().filter(is_offered));
        rest = page.next_cursor;
        // The best match may be on any page, but a plain list needs only the first that has items.
        if rest.is_none() || query.is_empty() && templates.len() + resources.len() > 0 {
            break;
        }
    }
    let found = match query {
        "" => Vec::from_iter(0..templates.len() + resources.len()),
        _ => long_work::run(true, || ranked(&templates, &resources, query)),
    };
    let shown = fitting(found.iter().skip(skip).map(|at| match templates.get(*at) {
        Some(it) => template(it, catalog, caller),
        None => resource(&resources[at - templates.len()]),
    }));
    let next = match (skip + shown.len(), from) {
        (skip, _) if skip >= found.len() => rest.map(|page| format!("0:{page}")),
        (skip, Some(page)) => Some(format!("{skip}:{page}")),
        (skip, None) => Some(skip.to_string()),
    };
    let (templates, resources): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|it| it["uri"].is_null());
    Ok(without_nulls(
        json!({ "templates": templates, "resources": resources, "nextCursor": next }),
    ))
}

/// Positions among the templates and then the resources. Plugins may list other resources each
/// time, so this index is not kept.
fn ranked(templates: &[&Template], resources: &[Resource], query: &str) -> Vec<usize> {
    let templates =
        (templates.iter()).map(|it| (&it.uri_template, &it.name, &it.title, &it.description));
    let resources = (resources.iter()).map(|it| (&it.uri, &it.name, &it.title, &it.description));
    let documents = templates
        .chain(resources)
        .map(|(uri, name, title, description)| Document {
            name: uri,
            summary: [Some(name), title.as_ref(), description.as_ref()]
                .into_iter()
                .flatten()
                .map(String::as_str)
                .collect(),
            details: Vec::new(),
        });
    Index::new(&Vec::from_iter(documents)).search(query)
}

fn fitting(items: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut bytes = 0;
    let fits = |item: &Value| {
        let had_room = bytes < MAX_BYTES;
        bytes += item.to_string().len();
        had_room
    };
    items.take(MAX_ITEMS).take_while(fits).collect()
}

fn prompt(prompt: &Prompt) -> Value {
    without_nulls(json!({
        "name": prompt.name,
        "title": brief(&prompt.title),
        "description": brief(&prompt.description),
        "arguments": arguments(prompt.listed_arguments()),
    }))
}

fn template(template: &Template, catalog: &Catalog, caller: &Caller) -> Value {
    let mut variables = template.variables.clone();
    for Argument { name, choices, .. } in &mut variables {
        choices.retain(|it| !catalog.hides_value(caller, &template.uri_template, name, &it.value));
    }
    without_nulls(json!({
        "uriTemplate": template.uri_template,
        "name": template.name,
        "description": brief(&template.description),
        "variables": arguments(variables.iter()),
    }))
}

fn resource(resource: &Resource) -> Value {
    without_nulls(json!({
        "uri": resource.uri,
        "name": resource.name,
        "description": brief(&resource.description),
        "mimeType": resource.mime_type,
        "size": resource.size,
    }))
}

fn arguments<'a>(arguments: impl Iterator<Item = &'a Argument>) -> Option<Vec<Value>> {
    let argument = |argument: &Argument| {
        let choices = argument.choices.iter().take(MAX_CHOICES);
        let choices: Vec<_> = choices.map(|choice| &choice.value).collect();
        let hidden = argument.choices.len() - choices.len();
        without_nulls(json!({
            "name": argument.name,
            "description": brief(&argument.description),
            "required": argument.is_required().then_some(true),
            "default": brief(&argument.default),
            "choices": (!choices.is_empty()).then_some(choices),
            "moreChoices": (hidden > 0).then_some(hidden),
        }))
    };
    Some(arguments.map(argument).collect::<Vec<_>>()).filter(|all| !all.is_empty())
}

fn brief(text: &Option<String>) -> Option<String> {
    Some(shortened(text.as_ref()?, MAX_DESCRIPTION).into())
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
