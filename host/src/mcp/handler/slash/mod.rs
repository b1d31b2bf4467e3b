//! Prompts as slash commands: what a person types reaches the plugin, and all of the answer reaches
//! the model, whatever the client's quirks. `crate::clients` describes those.

mod listing;
mod parts;
mod typed;

use prompthost_core::{
    declared::Split,
    model::{Error, Object, Rendering, Result, text::quoted},
};
use rmcp::{
    ErrorData,
    model::{CallToolResult, GetPromptRequestParams, GetPromptResponse},
};
use serde_json::{Value, json};

pub use self::listing::listed;
use self::typed::{Request, Typed};
use super::{
    ask::{self, Answer, OnRetry},
    content::prompt_result,
    context::Handler,
    names, skills,
};
use crate::{
    catalog::Catalog,
    clients::{Loses, Quirks, Typing, claude_code, opencode},
    mcp::held_text::Typist,
    native::call_the_tool,
};

pub async fn get(
    handler: &Handler,
    request: GetPromptRequestParams,
) -> Result<GetPromptResponse, ErrorData> {
    let mut quirks = handler.client.quirks;
    if quirks.typing == Typing::ByName && handler.config().escape_prompts {
        let catalog = handler.catalog().await;
        let prompt = catalog.prompt(&handler.caller, &request.name);
        let given = request.arguments.as_ref();
        if prompt
            .zip(given)
            .is_some_and(|(it, given)| opencode::are_placeholders(it, given))
        {
            quirks = &opencode::QUIRKS;
        }
    }
    let answer = answer(handler, request, quirks).await;
    let rendering = match answer.map_err(|error| handler.fail(error)) {
        Ok(Answer::Done(rendering)) => rendering,
        Ok(Answer::InputRequired(result)) => return Ok(result.into()),
        // This client would show nobody an error.
        Err(error) if quirks.typing == Typing::Template => {
            let mut rendering = Rendering::of_text(tell_the_user(&error.message));
            parts::make_template(&mut rendering);
            rendering
        }
        Err(error) => return Err(error),
    };
    Ok(prompt_result(rendering, handler.client.revision).into())
}

/// Takes the typed text from Claude Code's hook. It never fails, so the person's command goes on.
pub fn hold(handler: &Handler, mut input: Object) -> CallToolResult {
    if let Some(typist) = Typist::new(&handler.caller, &handler.client.installation)
        && let Some(Value::String(command)) = input.shift_remove("command")
        && let Some(Value::String(text)) = input.shift_remove("text")
    {
        handler.server.held_texts.hold(typist, command, text);
    }
    CallToolResult::success(Vec::new())
}

async fn answer(
    handler: &Handler,
    mut params: GetPromptRequestParams,
    quirks: &Quirks,
) -> Result<Answer> {
    let (config, caller) = (handler.config(), &*handler.caller);
    let catalog = handler.catalog().await;
    let name = names::from_client(handler, &catalog, &params.name).to_owned();
    let prompt = catalog.find(caller, &name)?;
    if prompt.handling.disable_user_invocation {
        let name = quoted(&name);
        return Err(Error::invalid(format!(
            "prompt {name} has `user-invocable: false`; only the model can get it, with get_prompt"
        )));
    }
    let request = Request {
        catalog: &catalog,
        handler,
        prompt,
        name: &name,
        listed_name: &params.name,
    };
    // Held text is used once, so it comes back in the state of a question.
    let on_retry = if quirks.typing == Typing::Words {
        OnRetry::Lost
    } else {
        OnRetry::Resent
    };
    let typed = match params.request_state {
        Some(_) if on_retry == OnRetry::Lost => Typed::Known(Object::new().into()),
        _ => request.read(quirks.typing, params.arguments.take().unwrap_or_default())?,
    };
    let split = match typed {
        Typed::Known(split) => Some(split),
        Typed::Withheld => stand_in(&request, quirks.typing),
    };
    let tool_name = |catalog: &_| {
        let name = config
            .tools
            .then(|| Catalog::name_for_user(catalog, caller, &name));
        name.map(|name| json!(name).to_string())
    };
    let mut rendering = match split {
        None => Rendering::of_text(through_tool(tool_name(&catalog), quirks.typing)),
        Some(Split { arguments, surplus }) => {
            let note = (prompt.handling.skill_folder.as_ref())
                .and_then(|_| skills::files_note(&catalog, caller, &name, config.tools));
            // A question can stay open for minutes.
            drop(catalog);
            params.name.clone_from(&name);
            match ask::get(handler, params.with_arguments(arguments), on_retry).await? {
                Answer::Done(it) => it.followed_by(note.into_iter().chain([surplus])),
                question => return Ok(question),
            }
        }
    };
    let loses = match quirks.typing {
        Typing::Template => quirks.loses,
        _ => handler.client.loses(&config),
    };
    if loses != Loses::Nothing {
        let catalog = handler.catalog().await;
        parts::keep_all(&mut rendering, loses, || tool_name(&catalog));
    }
    if quirks.typing == Typing::Template {
        parts::make_template(&mut rendering);
    } else if config.escape_prompts {
        parts::escape(&mut rendering);
    }
    Ok(Answer::Done(rendering))
}

/// A prompt that only inserts its text can be given something that stands for it.
fn stand_in(request: &Request, typing: Typing) -> Option<Split> {
    let prompt = Some(request.prompt).filter(|it| it.handling.inserts_only)?;
    let value = match typing {
        Typing::Template => opencode::TYPED_TEXT.to_owned(),
        _ => format!("({})", claude_code::TYPED_TEXT),
    };
    let name = prompt.listed_arguments().next()?.name.clone();
    Some(Object::from_iter([(name, value.into())]).into())
}

/// Has the model, which sees the typed text, fetch the prompt. `name` is absent without the tools.
fn through_tool(name: Option<String>, typing: Typing) -> String {
    let (place, typed) = match typing {
        Typing::Template => (
            "the text after the line below",
            format!("\n---\n{}", opencode::TYPED_TEXT),
        ),
        _ => (claude_code::TYPED_TEXT, String::new()),
    };
    let Some(name) = name else {
        return tell_the_user(
            "this client did not pass on the text after the command, and the server's config has \
             `tools = false`. Remove that line, or for Claude Code run `prompthost connect --apply`.",
        );
    };
    call_the_tool(&name, place) + &typed
}

fn tell_the_user(cause: &str) -> String {
    format!("My command failed. Tell me the following, and do not guess at the task:\n\n{cause}")
}
