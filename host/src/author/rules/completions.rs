//! The rule about completers.

use std::collections::HashSet;

use prompthost_core::model::{Argument, ValueKind, text::quoted};

use super::calls::{RuleRun, is_limit};
use crate::{
    author::{
        form::Form,
        harness::{Harness, object},
        rule::Rule,
        sample::Sample,
    },
    sandbox::Interface,
};

/// Whether completing this argument calls the plugin.
pub fn has_completer(harness: &Harness, argument: &Argument) -> bool {
    harness.validated.plugin.exports(Interface::Completions)
        && argument.choices.is_empty()
        && argument.kind != ValueKind::Boolean
}

impl RuleRun<'_> {
    /// Completes each argument in an empty form, in a filled one, and from the start of an offer.
    pub(super) async fn completions(&mut self, form: Form<'_>, filled: &Sample) {
        let harness = self.harness;
        for argument in form
            .arguments()
            .iter()
            .filter(|argument| has_completer(harness, argument))
        {
            let subject = form.subject(argument);
            let mut typed = String::new();
            for (others, is_typing) in
                [(&Sample::default(), false), (filled, false), (filled, true)]
            {
                let text = if is_typing {
                    typed.clone()
                } else {
                    String::new()
                };
                let call = format!("completing {}", quoted(&text));
                let known = object(&others.without(&argument.name));
                let complete =
                    || harness.complete(form.target(), &argument.name, &text, known.clone());
                let outcome = complete().await;
                match &outcome {
                    Ok(offer) => {
                        let fault = self.invalid_offer(argument, &offer.values);
                        self.findings.judge(
                            Rule::CompletionsValid,
                            &subject,
                            fault.map(|fault| format!("{call}: {fault}")),
                        );
                        self.compare(&subject, call, offer, complete().await);
                        typed = offer
                            .values
                            .first()
                            .map_or("a", String::as_str)
                            .chars()
                            .take(2)
                            .collect();
                    }
                    Err(failed) => self.blame(
                        Rule::CompletionsValid,
                        &subject,
                        call,
                        failed,
                        others.is_guessed(),
                    ),
                }
                if is_limit(&outcome) {
                    break;
                }
            }
        }
    }

    /// Completers are also asked for sample values, with the form partly filled in.
    pub(super) fn bugs_met_while_sampling(&mut self) {
        for (subject, known, bug) in std::mem::take(self.sampler.bugs.get_mut()) {
            let call = format!("completing \"\" {known}");
            self.blame(Rule::CompletionsValid, subject, call, &bug, false);
        }
    }

    fn invalid_offer(&self, argument: &Argument, values: &[String]) -> Option<String> {
        let mut seen = HashSet::new();
        values.iter().find_map(|value| {
            match self
                .harness
                .validated
                .declarations
                .rules
                .check(argument, value.clone())
            {
                _ if value.is_empty() => Some("it offers an empty value".into()),
                _ if !seen.insert(value) => Some(format!("it offers {} twice", quoted(value))),
                Err(why) => Some(format!(
                    "it offers {}, but the argument {why}",
                    quoted(value)
                )),
                Ok(_) => None,
            }
        })
    }
}
