//! Prompts and resources as four read-only tools, for clients and agents that have only tools.

mod input;
mod search;

use prompthost_core::{
    declared::Split,
    model::{
        Body, Content, Contents, Error, ErrorKind, Media, Message, Object, Result, text::quoted,
    },
};
use rmcp::{
    ErrorData,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock,
        GetPromptRequestParams, Tool, ToolAnnotations, object,
    },
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub use self::input::{prompt_named, uri_named};
use super::{
    ask::{self, Answer, OnRetry},
    content,
    context::Handler,
    names, skills,
};
use crate::{
    clients::claude_code::ALWAYS_LOAD,
    mcp::{input::describe, plain_text},
};

/// For the server's `instructions`, which a model sees even where its tools are loaded on demand.
pub const INSTRUCTIONS: &str = "When the user names one, or one may cover the task, find it with \
    list_prompts, fetch it with get_prompt and follow it. Read the resources and files that it \
    mentions with read_resource.";

/// Every parameter is text: some providers refuse an object whose keys are not known beforehand.
pub fn definitions() -> Vec<Tool> {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let searching = json!({
        "query": text("The task in a few words, or a part of a name. The best matches come first, and need not have every word."),
        "cursor": text("The nextCursor of an earlier result with the same query."),
    });
    let tool = |name: &'static str,
                title: &str,
                description: &'static str,
                properties,
                required: &[&str]| {
        let mut schema = json!({ "type": "object", "properties": properties });
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        Tool::new(name, description, object(schema))
            .with_title(title)
            .with_annotations(ToolAnnotations::new().read_only(true).destructive(false))
            .with_meta(object(json!({ ALWAYS_LOAD: true })).into())
    };
    vec![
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
    ]
}

pub async fn call(
    handler: &Handler,
    mut call: CallToolRequestParams,
) -> Result<CallToolResponse, ErrorData> {
    let unknown = |why| {
        let message = format!("unknown tool {}{why}", quoted(&call.name));
        Err(handler.fail(Error::invalid(message)))
    };
    if !handler.config().tools {
        return unknown(": this server's config turns its tools off");
    }
    let input = call.arguments.take().unwrap_or_default();
    let outcome = match &*call.name {
        "list_prompts" => list_prompts(handler, input).await,
        "list_resources" => list_resources(handler, input).await,
        "get_prompt" => get_prompt(handler, input, call).await,
        "read_resource" => read_resource(handler, input).await,
        _ => return unknown(""),
    };
    // A model sees a failure only if it comes as a result, and can then put it right.
    Ok(outcome.unwrap_or_else(|error| {
        CallToolResult::error(vec![ContentBlock::text(handler.fail(error).message)]).into()
    }))
}

async fn list_prompts(handler: &Handler, input: Object) -> Result<CallToolResponse> {
    let (catalog, search) = (handler.catalog().await, parse(input)?);
    search::prompts(&catalog, &handler.caller, search).map(found)
}

async fn list_resources(handler: &Handler, input: Object) -> Result<CallToolResponse> {
    let catalog = handler.catalog().await;
    search::resources(&catalog, &handler.caller, parse(input)?)
        .await
        .map(found)
}

fn found(items: Value) -> CallToolResponse {
    CallToolResult::success(vec![ContentBlock::text(items.to_string())]).into()
}

async fn get_prompt(
    handler: &Handler,
    input: Object,
    call: CallToolRequestParams,
) -> Result<CallToolResponse> {
    const HINT: &str = "`name` must be the name of a prompt from list_prompts";
    let (catalog, caller) = (handler.catalog().await, &*handler.caller);
    let asked = prompt_named(&input).ok_or_else(|| Error::invalid(HINT))?;
    let name = names::from_model(handler, &catalog, asked).to_owned();
    let prompt = catalog
        .find(caller, &name)
        .map_err(|error| match error.kind {
            ErrorKind::InvalidArgument => Error::invalid(format!("{error}\n{HINT}")),
            _ => error,
        })?;
    if prompt.handling.disable_model_invocation && asked != catalog.name_for_user(caller, &name) {
        return Err(for_user_only(&name));
    }
    let Split { arguments, surplus } = match input::arguments(prompt, input)? {
        (named, Some(line)) => catalog.split_line(caller, &name, &line, named)?,
        (named, None) => named.into(),
    };
    let note = skills::files_note(&catalog, caller, &name, true);
    // A question can stay open for minutes.
    drop(catalog);
    let mut request = GetPromptRequestParams::new(name).with_arguments(arguments);
    (request.request_state, request.input_responses) = (call.request_state, call.input_responses);
    Ok(match ask::get(handler, request, OnRetry::Resent).await? {
        Answer::Done(it) => show(
            it.followed_by(note.into_iter().chain([surplus])).messages,
            handler,
        ),
        Answer::InputRequired(result) => result.into(),
    })
}

fn for_user_only(name: &str) -> Error {
    let name = quoted(name);
    let message = format!(
        "{name} has `disable-model-invocation`; only the user can start it, by its command"
    );
    Error::new(ErrorKind::Denied, message)
}

async fn read_resource(handler: &Handler, input: Object) -> Result<CallToolResponse> {
    let uri =
        uri_named(&input).ok_or_else(|| Error::invalid("`uri` is missing; give it as text"))?;
    let catalog = handler.catalog().await;
    if catalog.is_user_only_skill(&handler.caller, uri) {
        return Err(for_user_only(uri));
    }
    let reading = catalog.read(&handler.caller, uri).await?;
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
    Ok(show(messages, handler))
}

/// A tool's result has no roles, so it is one labelled text, and then the binary parts it names.
fn show(messages: Vec<Message>, handler: &Handler) -> CallToolResponse {
    let mut blocks = vec![ContentBlock::text(plain_text::conversation(&messages))];
    let binary = messages
        .into_iter()
        .enumerate()
        .filter(|(_, it)| it.content.is_binary());
    blocks.extend(binary.map(|(index, it)| content::block(it, index, handler.client.revision)));
    CallToolResult::success(blocks).into()
}

fn parse<T: DeserializeOwned>(input: Object) -> Result<T> {
    serde_json::from_value(input.into())
        .map_err(|error| Error::invalid(format!("invalid tool input: {}", describe(&error))))
}
