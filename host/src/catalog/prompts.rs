//! Gets a prompt: validates its arguments, calls its plugin, and finishes the answer.

use std::sync::Arc;

use prompthost_core::{
    declared::typed_line::{self, Split},
    long_work,
    model::{
        Caller, Error, ErrorKind, Object, Presence, Prompt, Question, Reply, Result,
        text::{quoted, some_of},
    },
};

use super::{merged::Catalog, mounted::MountedPlugin};
use crate::sandbox::{Plugin, PromptReply};

impl Catalog {
    /// Adds what `line` says to the arguments that were `named`.
    pub fn split_line(
        &self,
        caller: &Caller,
        name: &str,
        line: &str,
        named: Object,
    ) -> Result<Split> {
        let (mount, prompt) = self.find_prompt(caller, name)?;
        let is_long = line.len() * prompt.arguments.len() > long_work::MANY_BYTES;
        Ok(long_work::run(is_long, || {
            typed_line::split(prompt, &mount.declarations.rules, line, named)
        }))
    }

    /// Whether the prompt's rules allow these arguments.
    pub fn accepts(&self, caller: &Caller, name: &str, arguments: Object) -> bool {
        self.find_prompt(caller, name).is_ok_and(|(mount, prompt)| {
            let rules = &mount.declarations.rules;
            (rules.bind_arguments(&prompt.arguments, arguments, |_| {})).is_ok()
        })
    }

    /// `arguments` are as the client sent them. Dropping the future stops the plugin.
    pub async fn get(&self, caller: &Caller, name: &str, arguments: Object) -> Result<Reply> {
        let (mount, prompt) = self.find_prompt(caller, name)?;
        let validated = mount.validated()?;
        let arguments = (mount.declarations.rules)
            .bind_arguments(&prompt.arguments, arguments, |uri| mount.localize(uri))
            .map_err(|error| Error::invalid(format!("prompt {}: {error}", quoted(name))))?;
        let call = mount.call(validated, caller);
        let deadline = call.deadline;
        match validated
            .plugin
            .get(call, prompt.name.clone(), arguments)
            .await
        {
            Ok(PromptReply::Done(draft)) => {
                let mut rendering = self
                    .finish(caller, mount, &validated.plugin, draft, deadline)
                    .await?;
                rendering.description =
                    rendering.description.or_else(|| prompt.description.clone());
                Ok(Reply::Done(rendering))
            }
            Ok(PromptReply::Ask { message, arguments }) => {
                question(&validated.plugin, prompt, message, &arguments)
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

impl Catalog {
    /// The prompt as its plugin declared it.
    pub(super) fn find_prompt(
        &self,
        caller: &Caller,
        name: &str,
    ) -> Result<(&Arc<MountedPlugin>, &Prompt)> {
        self.look_up_prompt(caller, name)?
            .ok_or_else(|| self.unknown_prompt(caller, name))
    }

    /// `None` for an unknown name, whose error is slow to make since it suggests another.
    pub(super) fn look_up_prompt(
        &self,
        caller: &Caller,
        name: &str,
    ) -> Result<Option<(&Arc<MountedPlugin>, &Prompt)>> {
        let found = |id: usize, index: usize| {
            Ok(Some((
                &self.mounts[id],
                &self.mounts[id].manifest().prompts[index],
            )))
        };
        let qualifier = self.qualifier(caller, name, '.');
        if let Some((id, rest)) = qualifier
            && let Some(index) = self.mounts[id].prompts.get(rest)
        {
            return found(id, *index);
        }
        let offers = self.names.0.get(name).map_or(&[][..], Vec::as_slice);
        let open = |offer: &&(usize, usize)| self.mounts[offer.0].is_open_to(caller);
        if let [offer] = offers
            && open(&offer)
        {
            return found(offer.0, offer.1);
        }
        let choices = offers
            .iter()
            .filter(open)
            .map(|(id, _)| quoted(&format!("{}.{name}", self.mounts[*id].name())));
        let choices: Vec<_> = choices.collect();
        if !choices.is_empty() {
            return Err(Error::invalid(format!(
                "prompt {} needs its plugin's name; ask for {}",
                quoted(name),
                some_of(choices.iter())
            )));
        }
        if let Some((id, rest)) = qualifier {
            let mount = &self.mounts[id];
            if let Some(index) = mount
                .prompts
                .get(&[mount.entry.exposure.prefix.as_str(), rest].concat())
            {
                return found(id, *index);
            }
            mount.validated()?;
        }
        Ok(None)
    }

    fn unknown_prompt(&self, caller: &Caller, name: &str) -> Error {
        let meant = self.suggest_prompt(caller, name);
        let hint = meant.map(|meant| format!("; did you mean {}?", quoted(meant)));
        Error::invalid(format!(
            "unknown prompt {}{}",
            quoted(name),
            hint.unwrap_or_default()
        ))
    }
}
