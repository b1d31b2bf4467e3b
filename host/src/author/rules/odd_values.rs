//! The rule that values nobody planned for give errors, never crashes.

use std::fmt::Display;

use prompthost_core::model::{Argument, ErrorKind, ValueKind, text::quoted};

use super::{calls::RuleRun, completions::has_completer, resources::LIST};
use crate::author::{
    harness::{CallResult, Lack, object},
    rule::Rule,
    samples::{Form, Sample, fit},
};

/// Characters in a huge argument: a large pasted file.
const HUGE: usize = 1 << 20;
/// Characters in a huge part of a URI or of a value being typed.
const LONG: usize = 8 << 10;
/// The longest cursor that the host hands back to a plugin.
const CURSOR: usize = 4 << 10;

struct Odd {
    what: &'static str,
    value: String,
    /// Whether running into a limit is a fair way to refuse it.
    is_huge: bool,
}

fn odd(what: &'static str, value: impl ToString) -> Odd {
    Odd {
        what,
        value: value.to_string(),
        is_huge: false,
    }
}

fn huge(what: &'static str, value: impl ToString) -> Odd {
    Odd {
        is_huge: true,
        ..odd(what, value)
    }
}

fn odd_texts(argument: &Argument, longest: usize) -> Vec<Odd> {
    let least = (argument.min_length.unwrap_or(0) as usize).min(longest);
    let text = |text: &str, length: usize| fit(text, length.max(least), argument);
    vec![
        odd("an empty value", ""),
        odd("a blank value", text(" ", 1)),
        odd("one non-ASCII character", text("é", 1)),
        // Between them, no byte offset is a character boundary in both.
        odd("non-ASCII text", text("🙂", 300)),
        odd(
            "non-ASCII text",
            text(&format!("a{}", "日本İß".repeat(75)), 301),
        ),
        odd(
            "punctuation and control characters",
            text("{{x}}%zz'\"\\<&#?=\0\r\n", 19),
        ),
        huge("a huge value", text("word ", longest)),
    ]
}

fn odd_values(argument: &Argument, longest: usize, usual: Option<&str>) -> Vec<Odd> {
    match argument.kind {
        _ if !argument.choices.is_empty() => vec![odd("an empty value", "")],
        ValueKind::Boolean => vec![odd("an empty value", "")],
        ValueKind::Integer | ValueKind::Number => {
            let (least, most) = match argument.kind {
                ValueKind::Integer => (i64::MIN.to_string(), i64::MAX.to_string()),
                _ => ("-1e308".into(), "1e308".into()),
            };
            vec![
                odd("an empty value", ""),
                odd("zero", 0),
                odd("-1", -1),
                huge("a huge negative number", least),
                huge("a huge number", most),
            ]
        }
        // The host lets through only what starts like a usual value.
        _ if argument.kind == ValueKind::Uri || argument.pattern.is_some() => {
            let prefixed = odd_texts(argument, longest).into_iter().map(|text| Odd {
                value: format!("{}{}", usual.unwrap_or("x://"), text.value),
                ..text
            });
            odd_texts(argument, longest)
                .into_iter()
                .chain(prefixed)
                .collect()
        }
        _ => odd_texts(argument, longest),
    }
}

impl RuleRun<'_> {
    /// Puts each odd value in each argument of `base`, and types it into each completer.
    pub(super) async fn odd_arguments(&mut self, form: Form<'_>, base: Option<Sample>) {
        let harness = self.harness;
        for argument in form.arguments() {
            let subject = format!("{form}, argument {}", quoted(&argument.name));
            let Some(base) = &base else {
                self.findings
                    .skip(Rule::NoTraps, subject, "no ordinary call came to an end");
                continue;
            };
            let others = base.without(&argument.name);
            let usual = base
                .values
                .iter()
                .find(|(name, _)| *name == argument.name)
                .map(|(_, value)| value.as_str());
            let longest = if matches!(form, Form::Prompt(_)) {
                HUGE
            } else {
                LONG
            };
            for odd in odd_values(argument, longest, usual) {
                let mut values = others.clone();
                values.push((argument.name.clone(), odd.value.clone()));
                let outcome = match form {
                    Form::Prompt(prompt) => {
                        harness.get(&prompt.name, object(&values)).await.map(drop)
                    }
                    Form::Template(_, route) => harness
                        .read(&route.template.expand(&values))
                        .await
                        .map(drop),
                };
                if !self.survives(&subject, &odd, outcome) {
                    break;
                }
            }
            if has_completer(harness, argument) {
                // What is being typed, and the rest of the form, reach a completer unchecked.
                for odd in odd_texts(&Argument::default(), LONG) {
                    let known = form
                        .arguments()
                        .iter()
                        .filter(|other| other.name != argument.name);
                    let known = known.map(|other| (other.name.clone(), odd.value.as_str().into()));
                    let odd_form = harness
                        .complete(form.target(), &argument.name, "", known.collect())
                        .await;
                    let odd_typing = harness
                        .complete(form.target(), &argument.name, &odd.value, object(&others))
                        .await;
                    let subject = format!("the completer of {subject}");
                    if !self.survives(&subject, &odd, odd_form.map(drop))
                        || !self.survives(&subject, &odd, odd_typing.map(drop))
                    {
                        break;
                    }
                }
            }
        }
    }

    /// Cursors pass through clients.
    pub(super) async fn odd_cursors(&mut self) {
        if !self.harness.manifest().lists_resources {
            return;
        }
        let numbers = [
            odd("-1", -1),
            odd("a huge number", u32::MAX),
            odd("a huge number", u64::MAX),
        ];
        for odd in odd_texts(&Argument::default(), CURSOR)
            .into_iter()
            .chain(numbers)
        {
            let outcome = self.harness.page(Some(odd.value.clone())).await;
            if !self.survives(format!("the cursor of {LIST}"), &odd, outcome.map(drop)) {
                break;
            }
        }
    }

    /// Whether it is worth trying more values on this subject.
    fn survives(&mut self, subject: impl Display, odd: &Odd, outcome: CallResult<()>) -> bool {
        let Err(failed) = outcome else {
            self.findings.pass(Rule::NoTraps, subject);
            return true;
        };
        let message = format!("with {}: {failed}", odd.what);
        match failed.error.kind {
            ErrorKind::Limit if odd.is_huge => {
                self.findings.fail(Rule::Headroom, subject, message);
                return false;
            }
            ErrorKind::Trap | ErrorKind::Limit => {
                self.findings.fail(Rule::NoTraps, subject, message);
                return false;
            }
            // Without its grant, the plugin never got as far as using the value.
            _ if matches!(failed.lack, Some(Lack::Grant(_))) => {
                self.findings.skip(Rule::NoTraps, subject, message)
            }
            _ => self.findings.pass(Rule::NoTraps, subject),
        }
        true
    }
}
