//! Refuses what is too long to be real, before anything is matched, hashed or kept.

use prompthost_core::model::{MAX_NAME, MAX_URI, Object};
use rmcp::{ErrorData, model::ClientRequest};

use super::subject::{self, Subject};

/// Well above what a prompt can declare.
const MAX_ARGUMENTS: usize = 1_024;

pub fn check(request: &ClientRequest) -> Result<(), ErrorData> {
    use ClientRequest::*;
    match subject::named(request) {
        Some(Subject::Prompt(text)) => name(text)?,
        Some(Subject::Uri(text)) => uri(text)?,
        None => {}
    }
    let page = match request {
        GetPromptRequest(it) => {
            return arguments(it.params.arguments.iter().flat_map(Object::keys));
        }
        CallToolRequest(it) => {
            let given = it.params.arguments.iter().flat_map(Object::keys);
            return name(&it.params.name).and(arguments(given));
        }
        CompleteRequest(it) => {
            let known = it.params.context.iter().flat_map(|it| &it.arguments);
            name(&it.params.argument.name).and(arguments(known.flat_map(|it| it.keys())))?;
            let typed = it.params.argument.value.len();
            return at_most("a value being completed", typed, MAX_URI, "bytes");
        }
        SubscriptionsListenRequest(it) => {
            let uris = it.params.notifications.resource_subscriptions.iter();
            return uris.flatten().try_for_each(|it| uri(it));
        }
        ListPromptsRequest(it) => &it.params,
        ListResourcesRequest(it) => &it.params,
        ListResourceTemplatesRequest(it) => &it.params,
        ListToolsRequest(it) => &it.params,
        ListSkillsRequest(it) => &it.params,
        _ => return Ok(()),
    };
    let cursor = page.as_ref().and_then(|page| page.cursor.as_ref());
    // It holds a URI or a plugin's own cursor, escaped and in Base64.
    at_most(
        "a cursor",
        cursor.map_or(0, String::len),
        8 * MAX_URI,
        "bytes",
    )
}

fn name(text: &str) -> Result<(), ErrorData> {
    at_most("a name", text.len(), 2 * MAX_NAME, "bytes")
}

fn uri(text: &str) -> Result<(), ErrorData> {
    at_most("a URI", text.len(), MAX_URI, "bytes")
}

fn arguments<'a>(names: impl Iterator<Item = &'a String>) -> Result<(), ErrorData> {
    names.zip(1..).try_for_each(|(text, count)| {
        at_most("a request", count, MAX_ARGUMENTS, "arguments").and(name(text))
    })
}

fn at_most(what: &str, size: usize, most: usize, unit: &str) -> Result<(), ErrorData> {
    if size <= most {
        return Ok(());
    }
    let message = format!("{what} may have at most {most} {unit}");
    Err(ErrorData::invalid_params(message, None))
}
