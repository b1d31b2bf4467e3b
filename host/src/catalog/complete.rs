//! Completes an argument or a variable, from its declaration and its plugin.

use std::{cell::LazyCell, collections::HashSet, sync::Arc};

use prompthost_core::{
    declared::{as_text, unknown},
    long_work,
    model::{
        Argument, Caller, Choice, Completion, Error, ErrorKind, Object, Result, Size, Target,
        ValueKind, Values,
        text::{fold_accents, quoted},
    },
};

use super::{
    merged::Catalog,
    mounted::{Item, MountedPlugin},
};
use crate::sandbox::{Context, Interface, Offer};

/// Ranking more takes about a millisecond.
const MANY_VALUES: usize = 2_000;

/// A target's owner, its own name for the target, and the target's arguments.
type Owned<'a> = (&'a Arc<MountedPlugin>, Target<'a>, &'a [Argument]);

impl Catalog {
    /// `known` holds the arguments that the user has filled in already.
    pub async fn complete(
        &self,
        caller: &Caller,
        target: Target<'_>,
        argument: &str,
        typed: &str,
        known: Object,
    ) -> Result<Completion> {
        let Some((mount, own_target, declared)) = self.find_target(caller, target)? else {
            return Ok(Completion::default());
        };
        let validated = mount.validated()?;
        let wanted = declared.iter().find(|declared| declared.name == argument);
        let wanted =
            wanted.ok_or_else(|| Error::invalid(unknown("argument", argument, declared.iter())))?;
        if let Target::Prompt(name) = target
            && let (_, prompt) = self.find_prompt(caller, name)?
            && let Some(template) = prompt.handling.complete_from.get(argument)
        {
            let lent = self.complete_from(caller, mount, template, argument, typed, known);
            return Box::pin(lent).await;
        }
        let is_uri = wanted.kind == ValueKind::Uri;
        let mut typed = typed;
        if is_uri {
            typed = typed.strip_prefix(&mount.qualify("")).unwrap_or(typed);
        }

        let booleans;
        let (offered, closed) = match wanted.kind {
            _ if !wanted.choices.is_empty() => (&wanted.choices[..], true),
            ValueKind::Boolean => {
                booleans = ["true", "false"].map(|value| Choice {
                    value: value.into(),
                    title: None,
                });
                (&booleans[..], true)
            }
            _ => (&wanted.suggestions[..], false),
        };
        let known = context(mount, declared, known);
        let offer = if closed || !validated.plugin.exports(Interface::Completions) {
            Offer::Candidates(Vec::new())
        } else {
            let call = mount.call(validated, caller);
            validated
                .plugin
                .complete(call, own_target, argument, typed, known.clone())
                .await?
        };
        let is_long = offered.len() > MANY_VALUES
            || match &offer {
                Offer::Candidates(values) | Offer::Ranked(Completion { values, .. }) => {
                    values.len() > MANY_VALUES || values.size() > long_work::MANY_BYTES
                }
            };

        let offered = offered
            .iter()
            .map(|choice| (choice.value.clone(), choice.title.as_deref()));
        let mut completion = long_work::run(is_long, || match offer {
            Offer::Candidates(values) => {
                let values = rank(
                    offered.chain(values.into_iter().map(|value| (value, None))),
                    typed,
                );
                Completion {
                    values,
                    total: None,
                    has_more: false,
                }
            }
            Offer::Ranked(mut ranked) => {
                let mut first = rank(offered, typed);
                let taken: HashSet<_> = ranked.values.iter().collect();
                first.retain(|value| !taken.contains(value));
                ranked.total = ranked
                    .total
                    .map(|total| total.saturating_add(first.len() as u32));
                ranked.values.splice(..0, first);
                ranked
            }
        });
        if !mount.hide.is_empty() {
            let template = match own_target {
                Target::Template(text) => mount.claim_of_template(text).map(|claim| claim.item),
                Target::Prompt(_) => None,
            };
            let is_hidden = |value: &String| match template {
                Some(Item::Template(index)) => {
                    let others = known.iter().filter(|(name, _)| name != argument).cloned();
                    let values = others.chain([(argument.into(), value.clone())]);
                    mount.hides_values(index, &values.collect())
                }
                _ => is_uri && mount.hides_uri(value),
            };
            let before = completion.values.len();
            long_work::run(is_long, || {
                completion.values.retain(|value| !is_hidden(value))
            });
            let hidden = (before - completion.values.len()) as u32;
            completion.total = completion.total.map(|total| total.saturating_sub(hidden));
        }
        cut(&mut completion);
        if is_uri {
            completion
                .values
                .iter_mut()
                .for_each(|uri| mount.publish(uri));
        }
        Ok(completion)
    }

    /// Completes the variable that has the argument's name, or else the last. It shows what the
    /// other plugin holds, so it needs the grant that an embed does.
    async fn complete_from(
        &self,
        caller: &Caller,
        borrower: &MountedPlugin,
        template: &str,
        argument: &str,
        typed: &str,
        known: Object,
    ) -> Result<Completion> {
        let Some((owner, index)) = self.find_template(caller, template)? else {
            tracing::debug!("no plugin has the template {}", quoted(template));
            return Ok(Completion::default());
        };
        let access = borrower.validated()?.plugin.access();
        let variables = &owner.declarations.routes[index].variables;
        let variable = variables
            .iter()
            .find(|it| it.name == argument)
            .or(variables.last());
        match variable.filter(|_| {
            owner.name() == borrower.name()
                || access.may_embed(owner.name(), &owner.manifest().name)
        }) {
            Some(it) => {
                Box::pin(self.complete(caller, Target::Template(template), &it.name, typed, known))
                    .await
            }
            None => Ok(Completion::default()),
        }
    }

    /// `None` for a plain resource, which has nothing to complete.
    fn find_target(&self, caller: &Caller, target: Target<'_>) -> Result<Option<Owned<'_>>> {
        match target {
            Target::Prompt(name) => {
                let (mount, prompt) = self.find_prompt(caller, name)?;
                Ok(Some((
                    mount,
                    Target::Prompt(&prompt.name),
                    &prompt.arguments,
                )))
            }
            Target::Template(text) => match self.find_template(caller, text)? {
                Some((mount, index)) => {
                    let own = Target::Template(&mount.manifest().templates[index].uri_template);
                    Ok(Some((
                        mount,
                        own,
                        &mount.declarations.routes[index].variables,
                    )))
                }
                None => match self.locate(caller, text) {
                    Ok(_) if !text.contains('{') => Ok(None),
                    Err(error) if error.kind != ErrorKind::NotFound => Err(error),
                    _ => Err(Error::invalid(format!(
                        "unknown resource template {}",
                        quoted(text)
                    ))),
                },
            },
        }
    }
}

/// The other arguments as the plugin would get them in a call, or as typed where they are invalid.
fn context(mount: &MountedPlugin, declared: &[Argument], known: Object) -> Values {
    let convert = |(name, value)| {
        let mut text = as_text(value).ok()??;
        if let Some(argument) = declared.iter().find(|argument| argument.name == name) {
            if argument.kind == ValueKind::Uri {
                mount.localize(&mut text);
            }
            text = mount
                .declarations
                .rules
                .check(argument, text.clone())
                .unwrap_or(text);
        }
        Some((name, text))
    };
    known.into_iter().filter_map(convert).collect()
}

/// The values that start with `typed`, then those that hold it or whose title does, each once.
fn rank<'a>(
    candidates: impl Iterator<Item = (String, Option<&'a str>)>,
    typed: &str,
) -> Vec<String> {
    // Most arguments have no candidates.
    let typed = LazyCell::new(|| fold_accents(typed));
    let (mut starting, mut holding) = (Vec::new(), Vec::new());
    for (value, title) in candidates {
        let folded = fold_accents(&value);
        if folded.starts_with(&*typed) {
            starting.push(value);
        } else if folded.contains(&*typed)
            || title.is_some_and(|title| fold_accents(title).contains(&*typed))
        {
            holding.push(value);
        }
    }
    starting.append(&mut holding);
    let mut seen = HashSet::with_capacity(starting.len());
    let is_new: Vec<_> = starting
        .iter()
        .map(|value| seen.insert(value.as_str()))
        .collect();
    starting
        .into_iter()
        .zip(is_new)
        .filter_map(|(value, is_new)| is_new.then_some(value))
        .collect()
}

/// Keeps what MCP allows, and says how much there was.
fn cut(completion: &mut Completion) {
    let count = completion.values.len() as u32;
    completion.total = match completion.total {
        None if completion.has_more => None,
        total => total.max(Some(count)),
    };
    completion.values.truncate(Completion::MAX_VALUES);
    completion.has_more |= completion.total > Some(completion.values.len() as u32);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefix_matches_come_first_whatever_their_case_and_accents() {
        let values = [
            "vegetal", "Éclair", "crème", "ECLIPSE", "Éclair", "pan", "x",
        ];
        let titled = values.map(|value| (value.to_owned(), (value == "x").then_some("Ex")));
        assert_eq!(
            rank(titled.into_iter(), "e"),
            ["Éclair", "ECLIPSE", "vegetal", "crème", "x"]
        );
    }

    #[test]
    fn a_long_list_is_cut_and_says_so() {
        let mut completion = Completion {
            values: (0..101).map(|n| n.to_string()).collect(),
            ..Completion::default()
        };
        cut(&mut completion);
        assert_eq!(
            (
                completion.values.len(),
                completion.total,
                completion.has_more
            ),
            (100, Some(101), true)
        );
    }
}
