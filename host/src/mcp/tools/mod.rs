//! Prompts and resources as four read-only tools, for clients and agents that have only tools.

mod search;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    answer::Answer,
    ask::{self, Outcome},
    call::{Invocation, describe},
    content::{Block, ToolView},
    plain_text,
    server::Origin,
};
use crate::{
    loader::Live,
    model::{Body, Content, Contents, Error, Media, Message, Object, Result, text::quoted},
};

pub fn definitions() -> Value {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let searching = json!({
        "query": text("Words that must all occur in an item's name, title, description or URI."),
        "cursor": text("The nextCursor of an earlier result with the same query."),
    });
    let tool = |name: &str, title: &str, description: &str, properties, required: &[&str]| {
        json!({
            "name": name,
            "title": title,
            "description": description,
            "inputSchema": { "type": "object", "properties": properties, "required": required },
            "annotations": { "readOnlyHint": true, "destructiveHint": false },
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
                "arguments": {
                    "type": "object",
                    "description": "The prompt's arguments by name.",
                    "additionalProperties": { "type": "string" },
                },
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GetPrompt {
    name: String,
    arguments: Option<Object>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReadResource {
    uri: String,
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
    let found = search::prompts(&*live.catalog().await, origin.caller, parse(input)?)?;
    Ok(result(vec![Block::text(found.to_string())], false, origin))
}

async fn list_resources(live: &Live, input: Object, origin: &Origin<'_>) -> Result<String> {
    let found = search::resources(&*live.catalog().await, origin.caller, parse(input)?).await?;
    Ok(result(vec![Block::text(found.to_string())], false, origin))
}

async fn get_prompt(live: &Live, call: Invocation, origin: &Origin<'_>) -> Result<String> {
    let GetPrompt { name, arguments } = parse(call.arguments)?;
    let invocation = Invocation {
        name,
        arguments: arguments.unwrap_or_default(),
        retry: call.retry,
    };
    Ok(match ask::get(live, invocation, origin).await? {
        Outcome::Done(rendering) => show(&rendering.messages, origin),
        Outcome::InputRequired(response) => response,
    })
}

async fn read_resource(live: &Live, input: Object, origin: &Origin<'_>) -> Result<String> {
    let ReadResource { uri } = parse(input)?;
    let reading = live.catalog().await.read(origin.caller, &uri).await?;
    let alone = reading.contents.len() == 1;
    let message = |contents: Contents| {
        let image_type = contents.mime_type.clone();
        let image_type = image_type.filter(|it| it.starts_with("image/"));
        let content = match (contents.body, image_type) {
            (Body::Text(text), _) if alone => Content::Text(text),
            (Body::Blob(data), Some(mime_type)) => Content::Image(Media { data, mime_type }),
            (body, _) => Content::Resource(Contents { body, ..contents }),
        };
        plain_text::from_user(content)
    };
    let messages: Vec<_> = reading.contents.into_iter().map(message).collect();
    Ok(show(&messages, origin))
}

/// A tool's result has no roles, so it is one labelled text, and then the binary parts it names.
fn show(messages: &[Message], origin: &Origin) -> String {
    let is_binary = |message: &Message| match &message.content {
        Content::Image(_) | Content::Audio(_) => true,
        Content::Resource(contents) => matches!(contents.body, Body::Blob(_)),
        Content::Text(_) | Content::Link(_) => false,
    };
    let binary = messages.iter().enumerate().filter(|(_, it)| is_binary(it));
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
