//! Lists prompts so that a client can call each, and sends on all that is typed after it.

use std::{borrow::Cow, collections::HashMap};

use serde::Serialize;

use crate::{
    catalog::{Catalog, free_text},
    clients::{Quirks, Typing},
    model::{Argument, Caller, Icon, Object, Prompt},
};

#[derive(Serialize)]
pub struct PromptEntry<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<Cow<'a, str>>,
    arguments: Vec<ArgumentEntry<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    icons: &'a [Icon],
    #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
    meta: Option<&'a Object>,
}

#[derive(Default, Serialize)]
struct ArgumentEntry<'a> {
    name: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<&'a str>,
    required: bool,
}

impl<'a> From<&'a Argument> for ArgumentEntry<'a> {
    fn from(argument: &'a Argument) -> Self {
        Self {
            name: argument.name.as_str().into(),
            title: argument.title.as_deref(),
            description: argument.description.as_deref(),
            required: argument.is_required(),
        }
    }
}

/// `prompt` as an item of `prompts/list`.
pub fn entry<'a>(prompt: &'a Prompt, name: &'a str, typing: Typing) -> PromptEntry<'a> {
    let mut arguments: Vec<ArgumentEntry> = prompt.listed_arguments().map(Into::into).collect();
    let declared = arguments.len();
    match typing {
        Typing::ByName | Typing::Template => {}
        // The client would refuse a line that it splits into too few words.
        Typing::Words => arguments.iter_mut().for_each(|it| it.required = false),
        Typing::Unlisted(_) => arguments.clear(),
        Typing::RequiredArgument | Typing::OnlyArgument => {
            let name = line_argument(prompt);
            if !arguments.iter().any(|it| it.name == name) {
                arguments.push(ArgumentEntry {
                    name: name.clone(),
                    description: Some("Whatever follows the command"),
                    required: arguments.iter().any(|it| it.required),
                    ..ArgumentEntry::default()
                });
            }
            if typing == Typing::OnlyArgument {
                arguments.retain(|it| it.name == name);
            } else {
                // With nothing typed the client sends "", which counts as absent.
                (arguments.iter_mut()).for_each(|it| it.required = it.name == name);
            }
        }
    }
    let mut description = prompt.description.as_deref().map(Cow::from);
    if declared > arguments.len().max(1) {
        let usage = format!("{} {}", description.unwrap_or_default(), usage(prompt));
        description = Some(usage.trim_start().to_owned().into());
    }
    PromptEntry {
        name,
        title: prompt.title.as_deref(),
        description,
        arguments,
        icons: &prompt.icons,
        meta: prompt.meta.as_ref(),
    }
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

/// By its own name, the one that a prompt is listed under for this client, if that differs.
pub fn aliases<'a>(
    catalog: &'a Catalog,
    caller: &Caller,
    quirks: &Quirks,
) -> HashMap<&'a str, String> {
    let Some(rules) = &quirks.names else {
        return HashMap::new();
    };
    let names = catalog.all_prompts(caller).map(|it| it.name.as_str());
    rules.aliases(names, |name| catalog.prompt(caller, name).is_some())
}

/// The catalog's name for one that this client was listed.
pub fn own_name<'a>(
    catalog: &'a Catalog,
    caller: &Caller,
    quirks: &Quirks,
    name: &'a str,
) -> &'a str {
    if quirks.names.is_none() || catalog.prompt(caller, name).is_some() {
        return name;
    }
    let mut aliases = aliases(catalog, caller, quirks).into_iter();
    aliases
        .find(|(_, alias)| alias == name)
        .map_or(name, |(own, _)| own)
}
