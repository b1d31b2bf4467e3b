//! The tools' lists: searched, and cut to a size that suits a model's context.

use prompthost_core::model::{
    Argument, Caller, Error, MAX_NAME, Prompt, Resource, Result, Template,
    text::{fold_accents, shortened},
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
/// Characters of each text that a query is sought in.
const MAX_SEARCHED: usize = 4_096;
/// Choices shown for an argument. The error for a wrong one says more.
const MAX_CHOICES: usize = 20;
/// Words of a query, each of which is sought in every item.
const MAX_WORDS: usize = 32;
/// Pages of the catalog's resource list that one call searches.
const MAX_PAGES: usize = 10;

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
    fn words(&self) -> Result<Words> {
        if self.query.len().max(self.cursor.len() / 64) > MAX_NAME {
            let message = format!(
                "a query may have at most {MAX_NAME} bytes, and a cursor must be an earlier result's"
            );
            return Err(Error::invalid(message));
        }
        let query = fold_accents(&self.query);
        let words = query.split_whitespace().take(MAX_WORDS + 1);
        let words: Vec<_> = words.map(str::to_owned).collect();
        if words.len() > MAX_WORDS {
            let message = format!("a query may have at most {MAX_WORDS} words");
            return Err(Error::invalid(message));
        }
        Ok(Words(words))
    }

    /// A cursor is `SKIP` or `SKIP:PAGE`: matches already shown, within a page of the catalog.
    fn position(&self) -> Result<(usize, Option<String>)> {
        let Some(cursor) = Some(self.cursor.as_str()).filter(|it| !it.is_empty()) else {
            return Ok((0, None));
        };
        let (skip, page) = match cursor.split_once(':') {
            Some((skip, page)) => (skip, Some(page.to_owned())),
            None => (cursor, None),
        };
        let skip = skip.parse().map_err(|_| {
            Error::invalid("invalid cursor: pass the nextCursor of an earlier result, or none")
        })?;
        Ok((skip, page))
    }
}

struct Words(Vec<String>);

impl Words {
    fn occur_in(&self, texts: &[Option<&String>]) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let searched = |text: &&String| fold_accents(&shortened(text, MAX_SEARCHED));
        let texts: Vec<_> = texts.iter().flatten().map(searched).collect();
        let occurs = |word: &String| texts.iter().any(|text| text.contains(word));
        self.0.iter().all(occurs)
    }
}

/// Prompts whose name matches come first.
pub fn prompts(catalog: &Catalog, caller: &Caller, search: Search) -> Result<Value> {
    let (words, (skip, _)) = (search.words()?, search.position()?);
    let mut found: Vec<_> = catalog
        .all_prompts(caller)
        .filter(|it| !it.handling.disable_model_invocation)
        .filter(|it| words.occur_in(&[Some(&it.name), it.title.as_ref(), it.description.as_ref()]))
        .collect();
    found.sort_by_cached_key(|prompt| !words.occur_in(&[Some(&prompt.name)]));
    let shown = fitting(found.iter().skip(skip).map(|it| prompt(it)));
    let next = skip + shown.len();
    Ok(without_nulls(json!({
        "prompts": shown,
        "total": found.len(),
        "nextCursor": (next < found.len()).then(|| next.to_string()),
    })))
}

/// Templates come first, then resources.
pub async fn resources(catalog: &Catalog, caller: &Caller, search: Search) -> Result<Value> {
    let (words, (mut skip, mut cursor)) = (search.words()?, search.position()?);
    let (mut shown, mut more) = (Vec::new(), true);
    let user_only = catalog.user_only_skills(caller);
    for _ in 0..MAX_PAGES {
        let page = catalog.resources(caller, cursor.as_deref()).await?;
        let matches = |uri, name, title: &Option<_>, description: &Option<_>| {
            words.occur_in(&[Some(uri), Some(name), title.as_ref(), description.as_ref()])
        };
        let templates: Vec<_> = catalog
            .all_templates(caller)
            .filter(|it| {
                cursor.is_none() && matches(&it.uri_template, &it.name, &it.title, &it.description)
            })
            .collect();
        let resources: Vec<_> = (page.items.iter())
            .filter(|it| !user_only.iter().any(|folder| it.uri.starts_with(folder)))
            .filter(|it| matches(&it.uri, &it.name, &it.title, &it.description))
            .collect();
        let from_templates = templates
            .iter()
            .skip(skip)
            .map(|it| template(it, catalog, caller));
        let from_resources = resources.iter().skip(skip.saturating_sub(templates.len()));
        shown = fitting(from_templates.chain(from_resources.map(|it| resource(it))));
        skip += shown.len();
        if skip >= templates.len() + resources.len() {
            (skip, cursor) = (0, page.next_cursor);
            more = cursor.is_some();
        }
        if !shown.is_empty() || !more {
            break;
        }
    }
    let next = more.then(|| match cursor {
        Some(page) => format!("{skip}:{page}"),
        None => skip.to_string(),
    });
    let (templates, resources): (Vec<_>, Vec<_>) =
        shown.into_iter().partition(|it| it["uri"].is_null());
    Ok(without_nulls(
        json!({ "templates": templates, "resources": resources, "nextCursor": next }),
    ))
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
