//! Gets a prompt: validates its arguments, calls its plugin, and finishes the answer.

use super::{
    Catalog,
    typed_line::{self, Split},
};
use crate::{
    long_work,
    model::{
        Caller, Error, ErrorKind, Object, Presence, Prompt, Question, Reply, Result, text::quoted,
    },
    sandbox::{Plugin, PromptReply},
};

impl Catalog {
    /// Adds what `line` says to the arguments that were `named`.
    pub fn split_line(
        &self,
        caller: &Caller,
        name: &str,
        line: &str,
        named: Object,
    ) -> Result<Split> {
        let (seat, prompt) = self.find_prompt(caller, name)?;
        let is_long = line.len() * prompt.arguments.len() > long_work::MANY_BYTES;
        Ok(long_work::run(is_long, || {
            typed_line::split(prompt, &seat.declarations.rules, line, named)
        }))
    }

    /// Whether the prompt's rules allow these arguments.
    pub fn accepts(&self, caller: &Caller, name: &str, arguments: Object) -> bool {
        self.find_prompt(caller, name).is_ok_and(|(seat, prompt)| {
            let rules = &seat.declarations.rules;
            (rules.bind_arguments(&prompt.arguments, arguments, |_| {})).is_ok()
        })
    }

    /// `arguments` are as the client sent them. Dropping the future stops the plugin.
    pub async fn get(&self, caller: &Caller, name: &str, arguments: Object) -> Result<Reply> {
        let (seat, prompt) = self.find_prompt(caller, name)?;
        let member = seat.member()?;
        let arguments = (seat.declarations.rules)
            .bind_arguments(&prompt.arguments, arguments, |uri| seat.localize(uri))
            .map_err(|error| Error::invalid(format!("prompt {}: {error}", quoted(name))))?;
        let call = seat.call(member, caller);
        let deadline = call.deadline;
        match member
            .plugin
            .get(call, prompt.name.clone(), arguments)
            .await
        {
            Ok(PromptReply::Done(draft)) => {
                let mut rendering = self
                    .finish(caller, seat, &member.plugin, draft, deadline)
                    .await?;
                rendering.description =
                    rendering.description.or_else(|| prompt.description.clone());
                Ok(Reply::Done(rendering))
            }
            Ok(PromptReply::Ask { message, arguments }) => {
                question(&member.plugin, prompt, message, &arguments)
            }
            Err(error) => Err(error),
        }
    }
}

fn question(plugin: &Plugin, prompt: &Prompt, message: String, names: &[String]) -> Result<Reply> {
    let on_demand = prompt
        .arguments
        .iter()
        .filter(|argument| argument.presence == Presence::OnDemand);
    let arguments: Vec<_> = on_demand
        .filter(|argument| names.contains(&argument.name))
        .cloned()
        .collect();
    let flaw = match names
        .iter()
        .find(|name| !arguments.iter().any(|argument| argument.name == **name))
    {
        Some(name) => format!(
            "asked for {}, which it did not declare as on demand",
            quoted(name)
        ),
        None if arguments.is_empty() => "asked for more arguments but named none".into(),
        None => return Ok(Reply::Ask(Question { message, arguments })),
    };
    Err(Error::new(
        ErrorKind::Internal,
        format!("{} {flaw}", plugin.label()),
    ))
}
