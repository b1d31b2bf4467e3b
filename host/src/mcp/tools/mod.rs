//! Prompts and resources as four read-only tools, for clients and agents that have only tools.

mod input;
mod search;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::input::{name_for_user, own_name, prompt_named, uri_named};
use super::{
    answer::Answer,
    ask::{self, OnRetry, Outcome},
    call::{Invocation, describe},
    content::{Block, ToolView},
    plain_text,
    server::Origin,
    skills,
};
use crate::{
    catalog::Split,
    clients::claude_code::ALWAYS_LOAD,
    loader::Live,
    long_work,
    model::{
        Body, Content, Contents, Error, ErrorKind, Media, Message, Object, Result, text::quoted,
    },
};

/// For the server's `instructions`, which a model sees even where its tools are loaded on demand.
pub const INSTRUCTIONS: &str = "When the user names one, or one may cover the task, find it with \
    list_prompts, fetch it with get_prompt and follow it. Read the resources and files that it \
    mentions with read_resource.";

/// Every parameter is text: some providers refuse an object whose keys are not known beforehand.
pub fn definitions() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let searching = json!({
        "query": text("Words that must all occur in an item's name, title, description or URI."),
        "cursor": text("The nextCursor of an earlier result with the same query."),
    });
    let tool = |name: &str, title: &str, description: &str, properties, required: &[&str]| {
        let mut schema = json!({ "type": "object", "properties": properties });
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        json!({
            "name": name,
            "title": title,
            "description": description,
            "inputSchema": schema,
            "annotations": { "readOnlyHint": true, "destructiveHint": false },
            "_meta": { ALWAYS_LOAD: true },
        })
    };
    json!([
        tool(
            "list_prompts",
            "Find prompts",
            "Lists or searches this server's prompts (ready-made instructions for a task) with \
             their arguments. Use get_prompt to fetch one.",
            searching.clone(),
            &[],
        ),
        tool(
            "get_prompt",
            "Get a prompt",
            "Returns a prompt from list_prompts, filled in with the given arguments.",
            json!({
                "name": text("The prompt's name."),
                "arguments": text("The arguments by name, as a JSON object: {\"topic\": \"tides\"}."),
                "text": text(
                    "Instead of `arguments`: exactly what the user typed after the prompt's name.",
                ),
            }),
            &["name"],
        ),
        tool(
            "list_resources",
            "Find resources",
            "Lists or searches this server's resources and URI templates. Use read_resource to \
             read one.",
            searching,
            &[],
        ),
        tool(
            "read_resource",
            "Read a resource",
            "Returns the content of a resource.",
            json!({ "uri": text("A URI from list_resources, or a template filled in.") }),
            &["uri"],
        ),
    ])
}

/// The outer error is the protocol's, and the inner one the tool's own.
pub async fn call(
    live: &Live,
    invocation: Invocation,
    origin: &Origin<'_>,
) -> Result<Result<String>> {
    let name = quoted(&invocation.name);
    if !live.server().tools {
        let message = format!("unknown tool {name}: this server's config turns its tools off");
        return Err(Error::invalid(message));
    }
    Ok(match invocation.name.as_str() {
        "list_prompts" => list_prompts(live, invocation.arguments, origin).await,
        "list_resources" => list_resources(live, invocation.arguments, origin).await,
        "get_prompt" => get_prompt(live, invocation, origin).await,
        "read_resource" => read_resource(live, invocation.arguments, origin).await,
        _ => return Err(Error::invalid(format!("unknown tool {name}"))),
    })
}

/// A model sees a failure only if it comes as a result, and can then put it right.
pub fn failed(error: Error, origin: &Origin) -> String {
    result(vec![Block::text(error.message)], true, origin)
}

async fn list_prompts(live: &Live, input: Object, origin: &Origin<'_>) -> Result<String> {
    let (catalog, search) = (live.catalog().await, parse(input)?);
    let is_long = catalog.all_prompts(origin.caller).nth(1_000).is_some();
    let found = long_work::run(is_long, || search::prompts(&catalog, origin.caller, search))?;
    Ok(result(vec![Block::text(found.to_string())], false, origin))
}

async fn list_resources(live: &Live, input: Object, origin: &Origin<'_>) -> Result<String> {
    let found = search::resources(&*live.catalog().await, origin.caller, parse(input)?).await?;
    Ok(result(vec![Block::text(found.to_string())], false, origin))
}

async fn get_prompt(live: &Live, call: Invocation, origin: &Origin<'_>) -> Result<String> {
    const HINT: &str = "`name` must be the name of a prompt from list_prompts";
    let (catalog, caller) = (live.catalog().await, origin.caller);
    let asked = prompt_named(&call.arguments).ok_or_else(|| Error::invalid(HINT))?;
    let name = own_name(&catalog, origin, asked).to_owned();
    let prompt = catalog
        .find(caller, &name)
        .map_err(|error| match error.kind {
            ErrorKind::InvalidArgument => Error::invalid(format!("{error}\n{HINT}")),
            _ => error,
        })?;
    if prompt.handling.disable_model_invocation && asked != name_for_user(&catalog, caller, &name) {
        return Err(for_user_only(&name));
    }
    let Split { arguments, surplus } = match input::arguments(prompt, call.arguments)? {
        (named, Some(line)) => catalog.split_line(caller, &name, &line, named)?,
        (named, None) => named.into(),
    };
    let note = skills::files_note(&catalog, caller, &name, true);
    // A question can stay open for minutes.
    drop(catalog);
    let invocation = Invocation {
        name,
        arguments,
        retry: call.retry,
    };
    Ok(
        match ask::get(live, invocation, OnRetry::Resent, origin).await? {
            Outcome::Done(rendering) => show(
                &rendering
                    .followed_by(note.into_iter().chain([surplus]))
                    .messages,
                origin,
            ),
            Outcome::InputRequired(response) => response,
        },
    )
}

fn for_user_only(name: &str) -> Error {
    let name = quoted(name);
    let message = format!(
        "{name} has `disable-model-invocation`; only the user can start it, by its command"
    );
    Error::new(ErrorKind::Denied, message)
}

async fn read_resource(live: &Live, input: Object, origin: &Origin<'_>) -> Result<String> {
    let uri =
        uri_named(&input).ok_or_else(|| Error::invalid("`uri` is missing; give it as text"))?;
    let catalog = live.catalog().await;
    if catalog.is_user_only_skill(origin.caller, uri) {
        return Err(for_user_only(uri));
    }
    let reading = catalog.read(origin.caller, uri).await?;
    let alone = reading.contents.len() == 1;
    let message = |contents: Contents| {
        let image_type = contents.mime_type.clone();
        let image_type = image_type.filter(|it| it.starts_with("image/"));
        let content = match (contents.body, image_type) {
            (Body::Text(text), _) if alone => Content::Text(text),
            (Body::Blob(data), Some(mime_type)) => Content::Image(Media { data, mime_type }),
            (body, _) => Content::Resource(Contents { body, ..contents }),
        };
        Message::from_user(content)
    };
    let messages: Vec<_> = reading.contents.into_iter().map(message).collect();
    Ok(show(&messages, origin))
}

/// A tool's result has no roles, so it is one labelled text, and then the binary parts it names.
fn show(messages: &[Message], origin: &Origin) -> String {
    let binary = messages
        .iter()
        .enumerate()
        .filter(|(_, it)| it.content.is_binary());
    let mut blocks = vec![Block::text(plain_text::conversation(messages))];
    blocks.extend(binary.map(|(index, message)| Block::of(message, index, origin.revision())));
    result(blocks, false, origin)
}

fn result(content: Vec<Block>, is_error: bool, origin: &Origin) -> String {
    origin.encode(Answer::new(ToolView { content, is_error }))
}

fn parse<T: DeserializeOwned>(input: Object) -> Result<T> {
    serde_json::from_value(input.into())
        .map_err(|error| Error::invalid(format!("invalid tool input: {}", describe(&error))))
}
