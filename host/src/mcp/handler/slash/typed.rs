//! Works out what a person typed from what their client sent.

use prompthost_core::{
    declared::{Split, free_text},
    long_work,
    model::{Argument, Object, Prompt, Result, ValueKind},
};
use serde_json::Value;

use super::listing::line_argument;
use crate::{
    catalog::Catalog,
    clients::{Typing, claude_code, opencode},
    mcp::{handler::context::Handler, held_text::Typist},
};

pub enum Typed {
    Known(Split),
    /// Only the client has the text.
    Withheld,
}

pub struct Request<'a> {
    pub catalog: &'a Catalog,
    pub handler: &'a Handler,
    pub prompt: &'a Prompt,
    /// The prompt's name in the catalog, and the one that the client used.
    pub name: &'a str,
    pub listed_name: &'a str,
}

impl Request<'_> {
    pub fn read(&self, typing: Typing, mut given: Object) -> Result<Typed> {
        match typing {
            Typing::Template if opencode::are_placeholders(self.prompt, &given) => {
                Ok(Typed::Withheld)
            }
            Typing::ByName | Typing::Template => Ok(Typed::Known(given.into())),
            Typing::Words => self.words(given),
            Typing::RequiredArgument | Typing::OnlyArgument => {
                let line = take_text(&mut given, &line_argument(self.prompt));
                self.split(&line, given).map(Typed::Known)
            }
            Typing::Unlisted(key) => {
                let mut line = take_text(&mut given, key);
                // What only looked like an option goes back into the text, though not to its place.
                given.retain(|name, value| {
                    let is_own = self.prompt.arguments.iter().any(|it| it.name == *name);
                    if let (false, Some(value)) = (is_own, value.as_str()) {
                        line.extend([if line.is_empty() { "--" } else { " --" }, name, "=", value]);
                    }
                    is_own
                });
                self.split(&line, given).map(Typed::Known)
            }
        }
    }

    fn split(&self, line: &str, named: Object) -> Result<Split> {
        (self.catalog).split_line(&self.handler.caller, self.name, line, named)
    }

    fn words(&self, mut given: Object) -> Result<Typed> {
        given.retain(|_, value| !value.is_null());
        let slots = self.prompt.listed_arguments();
        let words: Vec<_> = slots
            .map_while(|it| given.get(&it.name)?.as_str())
            .collect();
        let slots = self.prompt.listed_arguments().count();
        let typist = Typist::new(&self.handler.caller, &self.handler.client.installation);
        let fits = |text: &str| {
            long_work::run(text.len() > long_work::MANY_BYTES, || {
                claude_code::agrees(text, &words, slots)
            })
        };
        let held = &self.handler.server.held_texts;
        let text = typist.and_then(|typist| held.take(&typist, self.listed_name, fits));
        // Nothing was typed, or a program filled the arguments in by name.
        if words.len() != given.len() || words.is_empty() && text.is_none() {
            return Ok(Typed::Known(given.into()));
        }
        let arguments = match text {
            Some(text) => Some(self.split(&text, Object::new())?.arguments),
            None => self.surely_whole(&words, slots)?,
        };
        // The model gets any surplus from the client.
        Ok(arguments.map_or(Typed::Withheld, |it| Typed::Known(it.into())))
    }

    /// The arguments, if the client cannot have cut or changed any of them.
    fn surely_whole(&self, words: &[&str], slots: usize) -> Result<Option<Object>> {
        let free = free_text(self.prompt);
        if free.is_some() && words.len() == slots {
            return Ok(None);
        }
        let arguments = self.split(&words.join(" "), Object::new())?.arguments;
        let is_sure = |argument: &Argument| match arguments.get(&argument.name) {
            Some(Value::String(value)) if argument.kind == ValueKind::Text => {
                argument.offers(value)
            }
            _ => true,
        };
        let is_whole = self.prompt.arguments.iter().all(is_sure)
            && (self.catalog).accepts(&self.handler.caller, self.name, arguments.clone());
        Ok(is_whole.then_some(arguments))
    }
}

fn take_text(given: &mut Object, name: &str) -> String {
    match given.get_mut(name) {
        Some(Value::String(text)) => {
            let text = std::mem::take(text);
            given.shift_remove(name);
            text
        }
        _ => String::new(),
    }
}
