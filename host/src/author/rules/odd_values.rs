//! The rule that values nobody planned for are refused or answered, and never meet a bug.

use std::{borrow::Cow, fmt::Display, sync::LazyLock};

use prompthost_core::model::{Argument, ErrorKind, ValueKind, Values, text::quoted};

use super::{
    calls::{Base, RuleRun},
    completions::has_completer,
    resources::LIST,
};
use crate::{
    author::{
        cases::case::{Call, Case},
        failed_call::CallResult,
        form::Form,
        harness::object,
        rule::Rule,
        sample::Sample,
        sampler::fit,
    },
    sandbox::Interface,
};

/// Characters in a huge argument: a large pasted file.
const HUGE: usize = 1 << 20;
/// Characters in a huge part of a URI or of a value being typed.
const LONG: usize = 8 << 10;
/// The longest cursor that the host hands back to a plugin.
const CURSOR: usize = 4 << 10;
/// How many resources that are no skill are asked for as one.
const NON_SKILLS: usize = 3;

struct Odd {
    what: &'static str,
    value: Cow<'static, str>,
    /// Whether running into a limit is a fair way to refuse it.
    is_huge: bool,
}

fn odd(what: &'static str, value: impl ToString) -> Odd {
    Odd {
        what,
        value: value.to_string().into(),
        is_huge: false,
    }
}

fn huge(what: &'static str, value: impl ToString) -> Odd {
    Odd {
        is_huge: true,
        ..odd(what, value)
    }
}

/// Made once, since copying it is much of the time that a library's check takes.
fn huge_text(argument: &Argument, longest: usize) -> Odd {
    static WORDS: LazyLock<String> = LazyLock::new(|| fit("word ", HUGE, &Argument::default()));
    let length = argument
        .max_length
        .map_or(longest, |most| longest.min(most as usize));
    Odd {
        what: "a huge value",
        value: WORDS[..length].into(),
        is_huge: true,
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
        huge_text(argument, longest),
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
            let mut values = vec![
                odd("an empty value", ""),
                odd("zero", 0),
                odd("1", 1),
                odd("-1", -1),
            ];
            values.extend(argument.minimum.map(|it| odd("its minimum", it)));
            values.extend(argument.maximum.map(|it| huge("its maximum", it)));
            values.extend([
                huge("a huge negative number", least),
                huge("a huge number", most),
            ]);
            values
        }
        // The host lets through only what starts like a usual value.
        _ if argument.kind == ValueKind::Uri || argument.pattern.is_some() => {
            let prefixed = odd_texts(argument, longest).into_iter().map(|text| Odd {
                value: format!("{}{}", usual.unwrap_or("x://"), text.value).into(),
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
    /// Puts each odd value in each argument of each base, and types it into each completer.
    pub(super) async fn odd_arguments(&mut self, form: Form<'_>, bases: &[Base]) {
        for argument in form.arguments() {
            if bases.is_empty() {
                let why = "no ordinary call came to an end";
                self.findings
                    .skip(Rule::NoTraps, form.subject(argument), why);
            }
            let mut tried = Vec::new();
            for base in bases {
                let others = base.sample.without(&argument.name);
                if !tried.contains(&others) {
                    self.odd_argument(form, argument, base, &others).await;
                    self.odd_completions(form, argument, &others, "").await;
                    tried.push(others);
                }
            }
        }
    }

    /// Builds on a case that [`Self::run`] does not: a completion, or one with settings of its own.
    pub async fn odd_case(&mut self, case: &Case) {
        let Some((form, values)) = Form::of_case(self.harness, case) else {
            return;
        };
        let sample = Sample::from(values);
        match &case.call {
            Call::Complete {
                argument, typed, ..
            } => {
                for argument in form.arguments().iter().filter(|it| it.name == *argument) {
                    let others = sample.without(&argument.name);
                    self.odd_completions(form, argument, &others, typed).await;
                }
            }
            _ if case.settings.is_empty() => {}
            _ => self.odd_arguments(form, &[Base::working(sample)]).await,
        }
    }

    async fn odd_argument(
        &mut self,
        form: Form<'_>,
        argument: &Argument,
        base: &Base,
        others: &Values,
    ) {
        let (harness, subject) = (self.harness, form.subject(argument));
        if self.has_failed(&subject) {
            return;
        }
        let usual = (base.sample.values.iter())
            .find(|(name, _)| *name == argument.name)
            .map(|(_, value)| value.as_str());
        let longest = if matches!(form, Form::Prompt(_)) {
            HUGE
        } else {
            LONG
        };
        for odd in odd_values(argument, longest, usual) {
            let values = || {
                let mut values = others.clone();
                values.push((argument.name.clone(), String::from(&*odd.value)));
                values
            };
            let outcome = match form {
                Form::Prompt(prompt) => {
                    let arguments = || {
                        values()
                            .into_iter()
                            .map(|(name, value)| (name, value.into()))
                            .collect()
                    };
                    harness.get(&prompt.name, arguments).await.map(drop)
                }
                Form::Template(_, route) => harness
                    .read(&route.template.expand(&values()))
                    .await
                    .map(drop),
            };
            let call = format!("with {}{}", odd.what, beside(others));
            // With no reply for any values, what lies behind the request has never run.
            if let Err(failed) = &outcome
                && failed.lack.is_some()
                && !base.works
            {
                let message = format!("{call}: {failed}");
                self.findings.skip(Rule::NoTraps, &subject, message);
            } else if !self.survives(&subject, call, &odd, outcome) {
                break;
            }
        }
    }

    /// What is being typed, and the rest of the form, reach a completer unchecked.
    async fn odd_completions(
        &mut self,
        form: Form<'_>,
        argument: &Argument,
        others: &Values,
        typed: &str,
    ) {
        let (harness, name) = (self.harness, &argument.name);
        let subject = format!("the completer of {}", form.subject(argument));
        if !has_completer(harness, argument) || self.has_failed(&subject) {
            return;
        }
        let rest = Vec::from_iter(form.arguments().iter().filter(|it| it.name != *name));
        let mut values = odd_texts(&Argument::default(), LONG);
        values.push(odd("zero", 0));
        for odd in values {
            let call = format!("typing {}{}", odd.what, beside(others));
            let mut queries = vec![(call, &*odd.value, others.clone())];
            if !rest.is_empty() {
                let known = rest
                    .iter()
                    .map(|it| (it.name.clone(), odd.value.to_string()));
                let call = format!("with {} in the other arguments", odd.what);
                queries.push((call, typed, known.collect()));
            }
            for (call, typed, known) in queries {
                let outcome = harness.complete(form.target(), name, typed, object(&known));
                if !self.survives(&subject, call, &odd, outcome.await.map(drop)) {
                    return;
                }
            }
        }
    }

    /// Clients may ask for any of the plugin's resources as a skill.
    pub(super) async fn odd_skills(&mut self) {
        if !self.harness.validated.plugin.exports(Interface::Skills) {
            return;
        }
        let mut uris = Vec::from_iter(
            self.visited
                .keys()
                .filter(|it| !it.ends_with("/SKILL.md"))
                .cloned(),
        );
        uris.sort();
        for uri in uris.into_iter().take(NON_SKILLS) {
            let (call, odd) = (format!("asking for {}", quoted(&uri)), odd("a URI", uri));
            let outcome = self.harness.skill(&odd.value).await.map(drop);
            if !self.survives("a skill that it does not have", call, &odd, outcome) {
                break;
            }
        }
    }

    /// Cursors pass through clients.
    pub(super) async fn odd_cursors(&mut self) {
        if !self.harness.manifest().lists_resources {
            return;
        }
        let numbers = [
            odd("zero", 0),
            odd("-1", -1),
            odd("a huge number", u32::MAX),
            odd("a huge number", u64::MAX),
        ];
        for odd in odd_texts(&Argument::default(), CURSOR)
            .into_iter()
            .chain(numbers)
        {
            let outcome = self.harness.page(Some(odd.value.to_string())).await;
            let (subject, call) = (
                format!("the cursor of {LIST}"),
                format!("with {}", odd.what),
            );
            if !self.survives(subject, call, &odd, outcome.map(drop)) {
                break;
            }
        }
    }

    /// Only a subject's first finding is reported, and a further one may take the whole time limit.
    fn has_failed(&self, subject: &str) -> bool {
        let mut rules = [Rule::NoTraps, Rule::Headroom].into_iter();
        rules.any(|rule| self.findings.has_failed(rule, subject))
    }

    /// Whether it is worth trying more values on this subject.
    fn survives(
        &mut self,
        subject: impl Display,
        call: String,
        odd: &Odd,
        outcome: CallResult<()>,
    ) -> bool {
        let Err(failed) = outcome else {
            self.findings.pass(Rule::NoTraps, subject);
            return true;
        };
        let message = format!("{call}: {}", failed.explained());
        let is_limit = failed.error.kind == ErrorKind::Limit;
        if is_limit && odd.is_huge {
            self.findings.fail(Rule::Headroom, subject, message);
        } else if is_limit || failed.is_bug() {
            self.findings.fail(Rule::NoTraps, subject, message);
        } else if failed.lacks_config() {
            // The plugin never got as far as using the value.
            self.findings.skip(Rule::NoTraps, subject, message);
        } else {
            self.findings.pass(Rule::NoTraps, subject);
        }
        !is_limit && !failed.is_bug()
    }
}

/// The ordinary values that went with an odd one, so that the call can be repeated.
fn beside(others: &Values) -> String {
    match others.is_empty() {
        true => String::new(),
        false => format!(", and {}", Sample::from(others.clone())),
    }
}
