//! `/ui/prompts` and `/ui/prompt`: the prompts that a person may call. No plugin runs for these.

use std::time::Instant;

use http::StatusCode;
use prompthost_core::{
    declared::free_text,
    model::{
        Argument, Caller, Prompt, ValueKind,
        text::{quoted, shortened},
    },
};
use prompthost_pack::{Part, Wording};
use serde_json::{Value, json};

use super::query::Query;
use crate::{
    catalog::{Catalog, Entry},
    mcp::transport::http::response::Refusal,
    telemetry::audit,
};

/// Prompts in one answer, so that a large catalog costs the browser no more than a small one.
const PAGE_SIZE: usize = 50;
/// Characters of a description in the list, which has room for two lines.
const SUMMARY: usize = 200;

pub fn list(catalog: &Catalog, caller: &Caller, query: &Query) -> Result<Value, Refusal> {
    let page: usize = match query.get("page") {
        "" => 0,
        text => text
            .parse()
            .map_err(|_| Refusal::new(StatusCode::BAD_REQUEST, "`page` must be a number from 0"))?,
    };
    let mut found = catalog.search_prompts(caller, query.get("q").trim());
    let plugin = query.get("plugin");
    let owner = |prompt: &Prompt| plugin_of(catalog, caller, prompt);
    found.retain(|it| is_for_people(it) && (plugin.is_empty() || owner(it) == Some(plugin)));
    // The catalog may have shrunk since the page before.
    let page = page.min(found.len().saturating_sub(1) / PAGE_SIZE);
    let shown = found.iter().skip(page * PAGE_SIZE).take(PAGE_SIZE);
    let shown = shown.map(|prompt| {
        json!({
            "name": prompt.name,
            "title": prompt.title,
            "description": prompt.description.as_deref().map(|it| shortened(it, SUMMARY)),
            "plugin": owner(prompt),
        })
    });
    Ok(json!({
        "prompts": Vec::from_iter(shown),
        "page": page,
        "pageSize": PAGE_SIZE,
        "total": found.len(),
    }))
}

pub fn one(catalog: &Catalog, caller: &Caller, name: &str) -> Result<Value, Refusal> {
    let start = Instant::now();
    let missing = |message| Refusal::new(StatusCode::NOT_FOUND, message);
    let prompt = (catalog.find(caller, name)).map_err(|error| missing(error.message))?;
    let owner = catalog.prompt_owner(caller, name);
    let Some(owner) = owner.filter(|_| is_for_people(prompt)) else {
        let name = quoted(name);
        return Err(missing(format!("only a model can get the prompt {name}")));
    };
    let (entry, own_name) = catalog.owned(owner);
    if entry.state.is_err() {
        let plugin = quoted(&entry.name);
        return Err(missing(format!("its plugin {plugin} is unavailable")));
    }
    let wording = wording(entry, own_name, caller);
    if wording.is_some() && audit::covers(caller) {
        let (subject, outcome) = (Some(catalog.subject(owner)), audit::outcome(None));
        audit::record(caller, "page/read", subject, outcome, start.elapsed());
    }
    let field = |it| field(it, free_text(prompt) == Some(it));
    Ok(json!({
        "name": name,
        "title": prompt.title,
        "description": prompt.description,
        "plugin": entry.name,
        "fields": Vec::from_iter(prompt.listed_arguments().map(field)),
        "wording": wording,
    }))
}

pub fn is_for_people(prompt: &Prompt) -> bool {
    !prompt.handling.disable_user_invocation
}

pub fn plugin_of<'a>(catalog: &'a Catalog, caller: &Caller, prompt: &Prompt) -> Option<&'a str> {
    let owner = catalog.prompt_owner(caller, &prompt.name)?;
    Some(&catalog.owned(owner).0.name)
}

/// Choices and suggestions come by completion, which leaves out those that `hide` names.
fn field(argument: &Argument, is_free_text: bool) -> Value {
    json!({
        "name": argument.name,
        "title": argument.title,
        "description": argument.description,
        "default": argument.default,
        "hasChoices": !argument.choices.is_empty() || argument.kind == ValueKind::Boolean,
        "isRequired": argument.is_required(),
        "isLong": is_free_text && argument.suggestions.is_empty() && argument.pattern.is_none(),
    })
}

/// A template can name services and hidden resources, or keep text back by a setting. So others
/// read one only if nothing but their own arguments decides what it gives.
fn wording(entry: &Entry, name: &str, caller: &Caller) -> Option<Vec<Part>> {
    let manifest = entry.state.as_ref().ok()?.plugin.manifest();
    let is_self_contained =
        manifest.settings.is_empty() && manifest.wants.is_empty() && entry.exposure.hide.is_empty();
    let wording = Wording::of(entry.table.as_ref()?, name)?;
    (*caller == Caller::Local || !wording.is_template || is_self_contained).then_some(wording.parts)
}
