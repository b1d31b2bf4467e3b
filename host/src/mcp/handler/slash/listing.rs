//! Lists prompts so that a client can call each, and sends on all that is typed after it.

use std::borrow::Cow;

use prompthost_core::{
    declared::free_text,
    long_work,
    model::{Argument, Caller, Prompt},
};
use rmcp::{model as wire, model::PromptArgument};

use crate::{
    catalog::Catalog,
    clients::{Quirks, Typing},
    mcp::handler::{content, names},
};

/// Listing more takes about a millisecond.
const MANY_PROMPTS: usize = 2_000;

/// `prompts` as the items of `prompts/list`.
pub fn listed(
    prompts: &[&Prompt],
    catalog: &Catalog,
    caller: &Caller,
    quirks: &Quirks,
) -> Vec<wire::Prompt> {
    long_work::run(prompts.len() > MANY_PROMPTS, || {
        let aliases = names::aliases(catalog, caller, quirks);
        let name = |it: &Prompt| aliases.get(&*it.name).unwrap_or(&it.name).clone();
        prompts
            .iter()
            .map(|it| entry(it, name(it), quirks.typing))
            .collect()
    })
}

fn argument(from: &Argument) -> PromptArgument {
    let mut it = PromptArgument::new(&from.name).with_required(from.is_required());
    (it.title, it.description) = (from.title.clone(), from.description.clone());
    it
}

fn entry(prompt: &Prompt, name: String, typing: Typing) -> wire::Prompt {
    let mut arguments = Vec::from_iter(prompt.listed_arguments().map(argument));
    let declared = arguments.len();
    match typing {
        Typing::ByName | Typing::Template => {}
        // The client would refuse a line that it splits into too few words.
        Typing::Words => arguments
            .iter_mut()
            .for_each(|it| it.required = Some(false)),
        Typing::Unlisted(_) => arguments.clear(),
        Typing::RequiredArgument | Typing::OnlyArgument => {
            let name = line_argument(prompt);
            if !arguments.iter().any(|it| it.name == name) {
                let required = prompt.listed_arguments().any(Argument::is_required);
                let line = PromptArgument::new(name.clone()).with_required(required);
                arguments.push(line.with_description("Whatever follows the command"));
            }
            if typing == Typing::OnlyArgument {
                arguments.retain(|it| it.name == name);
            } else {
                // With nothing typed the client sends "", which counts as absent.
                (arguments.iter_mut()).for_each(|it| it.required = Some(it.name == name));
            }
        }
    }
    let mut description = prompt.description.clone();
    if declared > arguments.len().max(1) {
        let usage = format!("{} {}", description.unwrap_or_default(), usage(prompt));
        description = Some(usage.trim_start().to_owned());
    }
    let mut it = wire::Prompt::new(name, description, Some(arguments));
    (it.title, it.icons) = (prompt.title.clone(), content::icons(&prompt.icons));
    it.meta = prompt.meta.clone().map(Into::into);
    it
}

/// Such as `<cuisine> [people]`.
fn usage(prompt: &Prompt) -> String {
    let shown = prompt.listed_arguments().map(|it| match it.is_required() {
        true => format!("<{}>", it.name),
        false => format!("[{}]", it.name),
    });
    Vec::from_iter(shown).join(" ")
}

/// The argument that carries the typed line: the prompt's first, where no other is owed a word.
pub fn line_argument(prompt: &Prompt) -> Cow<'_, str> {
    let mut listed = prompt.listed_arguments().peekable();
    if let Some(first) = listed.next()
        && (listed.peek().is_none()
            || free_text(prompt) == Some(first) && !listed.any(Argument::is_required))
    {
        return first.name.as_str().into();
    }
    let mut name = String::from("input");
    while prompt.arguments.iter().any(|it| it.name == name) {
        name.push('_');
    }
    name.into()
}
