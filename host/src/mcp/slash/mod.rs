//! Prompts as slash commands: what a person types reaches the plugin, and all of the answer reaches
//! the model, whatever the client's quirks. `crate::clients` describes those.

mod held;
mod listing;
mod pages;
mod parts;
mod typed;

use serde_json::{Value, json};

pub use self::{held::HeldTexts, listing::own_name, pages::PromptList};
use self::{
    held::Typist,
    typed::{Request, Typed},
};
use super::{
    answer::Answer,
    ask::{self, OnRetry, Outcome},
    call::Invocation,
    content::{PromptView, ToolView},
    server::{Origin, Server},
    skills, tools,
};
use crate::{
    catalog::Split,
    clients::{Loses, Quirks, Typing, claude_code, opencode},
    model::{Error, Object, Rendering, Result, text::quoted},
};

/// The outer error goes to the client. The inner one is for [`failed`], since the client would
/// show nobody the outer.
pub async fn get(
    server: &Server,
    invocation: Invocation,
    origin: &Origin<'_>,
) -> Result<Result<String>> {
    let mut quirks = origin.client.quirks;
    if quirks.typing == Typing::ByName && server.live.server().escape_prompts {
        let catalog = server.live.catalog().await;
        let prompt = catalog.prompt(origin.caller, &invocation.name);
        let given = &invocation.arguments;
        if prompt.is_some_and(|it| opencode::are_placeholders(it, given)) {
            quirks = &opencode::QUIRKS;
        }
    }
    let answer = answer(server, invocation, quirks, origin).await;
    match quirks.typing {
        Typing::Template => Ok(answer),
        _ => answer.map(Ok),
    }
}

/// An error as a prompt, for a client that hides errors.
pub fn failed(error: Error, origin: &Origin) -> String {
    let mut rendering = Rendering::of_text(tell_the_user(&error.message));
    parts::make_template(&mut rendering);
    origin.encode(Answer::new(PromptView(&rendering, origin.revision())))
}

/// Takes the typed text from Claude Code's hook. It never fails, so the person's command goes on.
pub fn hold(server: &Server, mut input: Object, origin: &Origin) -> String {
    if let Some(typist) = Typist::new(origin.caller, &origin.client.installation)
        && let Some(Value::String(command)) = input.shift_remove("command")
        && let Some(Value::String(text)) = input.shift_remove("text")
    {
        server.held_texts.hold(typist, command, text);
    }
    origin.encode(Answer::new(ToolView {
        content: Vec::new(),
        is_error: false,
    }))
}

async fn answer(
    server: &Server,
    invocation: Invocation,
    quirks: &Quirks,
    origin: &Origin<'_>,
) -> Result<String> {
    let (config, caller) = (server.live.server(), origin.caller);
    let Invocation {
        name: listed_name,
        arguments,
        retry,
    } = invocation;
    let catalog = server.live.catalog().await;
    let name = own_name(&catalog, caller, quirks, &listed_name).to_owned();
    let prompt = catalog.find(caller, &name)?;
    if prompt.handling.disable_user_invocation {
        let name = quoted(&name);
        return Err(Error::invalid(format!(
            "prompt {name} has `user-invocable: false`; only the model can get it, with get_prompt"
        )));
    }
    let request = Request {
        catalog: &catalog,
        origin,
        prompt,
        name: &name,
        listed_name: &listed_name,
    };
    // Held text is used once, so it comes back in the state of a question.
    let on_retry = if quirks.typing == Typing::Words {
        OnRetry::Lost
    } else {
        OnRetry::Resent
    };
    let typed = match &retry {
        Some(retry) if on_retry == OnRetry::Lost && retry.state.is_some() => {
            Typed::Known(Object::new().into())
        }
        _ => request.read(quirks.typing, arguments, &server.held_texts)?,
    };
    let split = match typed {
        Typed::Known(split) => Some(split),
        Typed::Withheld => stand_in(&request, quirks.typing),
    };
    let tool_name = |catalog: &_| {
        let name = config
            .tools
            .then(|| tools::name_for_user(catalog, caller, &name));
        name.map(|name| json!(name).to_string())
    };
    let mut rendering = match split {
        None => Rendering::of_text(through_tool(tool_name(&catalog), quirks.typing)),
        Some(Split { arguments, surplus }) => {
            let note = skills::files_note(&catalog, caller, &name, config.tools);
            // A question can stay open for minutes.
            drop(catalog);
            let invocation = Invocation {
                name: name.clone(),
                arguments,
                retry,
            };
            match ask::get(&server.live, invocation, on_retry, origin).await? {
                Outcome::Done(rendering) => {
                    rendering.followed_by(note.into_iter().chain([surplus]))
                }
                Outcome::InputRequired(response) => return Ok(response),
            }
        }
    };
    let loses = match quirks.typing {
        Typing::Template => quirks.loses,
        _ => origin.client.loses(&config),
    };
    if loses != Loses::Nothing {
        let catalog = server.live.catalog().await;
        parts::keep_all(&mut rendering, loses, || tool_name(&catalog));
    }
    if quirks.typing == Typing::Template {
        parts::make_template(&mut rendering);
    } else if config.escape_prompts {
        parts::escape(&mut rendering);
    }
    let body = PromptView(&rendering, origin.revision());
    Ok(origin.encode(Answer::new(body).with_meta(rendering.meta.as_ref())))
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
    format!(
        "Call the get_prompt tool of the prompthost MCP server with `name` set to {name}, and \
         `text` set to {place}, copied exactly. Then do what its result says, as if I had written \
         that. If it fails, tell me why.{typed}"
    )
}

fn tell_the_user(cause: &str) -> String {
    format!("My command failed. Tell me the following, and do not guess at the task:\n\n{cause}")
}
