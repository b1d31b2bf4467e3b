//! Chooses the values to call a prompt or fill a template with, from their declarations.

use std::collections::HashSet;

use parking_lot::Mutex;
use prompthost_core::model::{Argument, Presence, Target, ValueKind, Values, text::quoted};

use super::{
    cases::{Cases, case::Call},
    failed_call::FailedCall,
    form::Form,
    harness::{Harness, object},
    pattern,
    sample::{Candidate, Sample},
};

/// Up to this many combinations are all tried. Past it, one argument varies at a time.
const COMBINATIONS: usize = 64;
/// How many of one argument's choices are tried.
const CHOICES: usize = 1_000;
/// How many values are taken from each open list, such as suggestions and completions.
const FEW: usize = 3;
/// The longest text that is made up to meet a minimum length.
const LONGEST_GUESS: u32 = 1 << 20;

#[derive(Default)]
pub struct Samples {
    /// The likeliest to work comes first.
    pub list: Vec<Sample>,
    /// What they leave untried.
    pub gaps: Vec<String>,
}

pub struct Sampler<'a> {
    harness: &'a Harness,
    /// The calls that the author's cases expect to work.
    examples: Vec<(Target<'a>, Values)>,
    /// The bugs that completers showed when asked for values, each with its subject and call.
    pub bugs: Mutex<Vec<(String, Sample, FailedCall)>>,
}

impl<'a> Sampler<'a> {
    pub fn new(harness: &'a Harness, cases: &'a Cases) -> Self {
        let calls = cases.cases.iter().filter(|case| {
            case.expected.error.is_none()
                && case.settings.is_empty()
                && !matches!(case.call, Call::Complete { .. })
        });
        let examples = calls.filter_map(|case| Form::of_case(harness, case));
        Self {
            harness,
            examples: Vec::from_iter(examples.map(|(form, values)| (form.target(), values))),
            bugs: Mutex::default(),
        }
    }

    pub async fn samples(&self, form: Form<'_>) -> Samples {
        let mut list: Vec<_> = self.examples_of(form).cloned().map(Sample::from).collect();
        let mut gaps = Vec::new();
        let mut base = list.first().cloned().unwrap_or_default();
        let mut options = Vec::new();
        for argument in form.arguments() {
            let name = quoted(&argument.name);
            let candidates = self.candidates(form, argument, &base).await;
            if argument.choices.len() > CHOICES {
                gaps.push(format!(
                    "only the first {CHOICES} choices of {name} were tried"
                ));
            }
            match candidates.first() {
                Some(first)
                    if form.needs(argument)
                        && !base.values.iter().any(|(given, _)| *given == argument.name) =>
                {
                    base.add(&argument.name, first);
                }
                Some(_) => {}
                None => {
                    gaps.push(format!(
                        "no value could be made up for {name}; give one in a case"
                    ));
                    if form.needs(argument) {
                        return Samples { list, gaps };
                    }
                }
            }
            options.push((argument, candidates));
        }
        list.push(base.clone());
        list.extend(combinations(form, &options).unwrap_or_else(|| variations(&base, &options)));
        let mut seen = HashSet::new();
        list.retain(|sample| {
            let mut values = sample.values.clone();
            values.sort();
            seen.insert(values)
        });
        Samples { list, gaps }
    }

    pub fn is_example(&self, form: Form<'_>, sample: &Sample) -> bool {
        self.examples_of(form)
            .any(|values| *values == sample.values)
    }

    fn examples_of(&self, form: Form<'_>) -> impl Iterator<Item = &Values> {
        let examples = self.examples.iter();
        examples
            .filter(move |(target, _)| *target == form.target())
            .map(|(_, values)| values)
    }

    /// Valid values for one argument, the likeliest to work first.
    pub async fn candidates(
        &self,
        form: Form<'_>,
        argument: &Argument,
        known: &Sample,
    ) -> Vec<Candidate> {
        let value_in = |values: &Values| {
            let found = values.iter().find(|(name, _)| *name == argument.name);
            found.map(|(_, value)| value.clone())
        };
        let mut promised: Vec<_> = self
            .examples_of(form)
            .filter_map(value_in)
            .take(FEW)
            .collect();
        promised.extend(argument.default.clone());
        promised.extend(
            argument
                .choices
                .iter()
                .take(CHOICES)
                .map(|choice| choice.value.clone()),
        );
        promised.extend(
            argument
                .suggestions
                .iter()
                .take(FEW)
                .map(|choice| choice.value.clone()),
        );

        let mut guessed = Vec::new();
        if argument.kind == ValueKind::Boolean {
            promised.extend(["true".into(), "false".into()]);
        } else if argument.choices.is_empty() {
            guessed.extend(
                self.examples
                    .iter()
                    .find_map(|(_, values)| value_in(values)),
            );
            let known = known.without(&argument.name);
            let offered = self
                .harness
                .complete(form.target(), &argument.name, "", object(&known))
                .await;
            if let Some(bug) = offered.as_ref().err().filter(|failed| failed.is_bug()) {
                let bug = (form.subject(argument), known.into(), bug.clone());
                self.bugs.lock().push(bug);
            }
            guessed.extend(offered.into_iter().flat_map(|offer| offer.values).take(FEW));
            guessed.extend(self.invent(argument));
        }

        let rules = &self.harness.validated.declarations.rules;
        let mut seen = HashSet::new();
        let promised = promised.into_iter().map(|value| (value, false));
        (promised.chain(guessed.into_iter().map(|value| (value, true))))
            .filter_map(|(value, guessed)| {
                let value = rules.check(argument, value).ok()?;
                (!value.is_empty() && seen.insert(value.clone()))
                    .then_some(Candidate { value, guessed })
            })
            .collect()
    }

    fn invent(&self, argument: &Argument) -> Vec<String> {
        let (low, high) = (argument.minimum, argument.maximum);
        let plain: Vec<String> = match argument.kind {
            ValueKind::Integer => {
                let numbers = [Some(1.0), low.map(f64::ceil), high.map(f64::floor)];
                numbers
                    .into_iter()
                    .flatten()
                    .map(|n| (n as i64).to_string())
                    .collect()
            }
            ValueKind::Number => [Some(1.5), low, high]
                .into_iter()
                .flatten()
                .map(|n| n.to_string())
                .collect(),
            ValueKind::Uri => {
                let own = self
                    .harness
                    .manifest()
                    .resources
                    .first()
                    .map(|resource| resource.uri.clone());
                own.into_iter()
                    .chain(["https://example.com/".into()])
                    .collect()
            }
            ValueKind::Text | ValueKind::Boolean => {
                let least = argument.min_length.unwrap_or(0).min(LONGEST_GUESS);
                vec![fit("example", least.max(7) as usize, argument)]
            }
        };
        let rules = &self.harness.validated.declarations.rules;
        let is_valid =
            |value: &String| !value.is_empty() && rules.check(argument, value.clone()).is_ok();
        match &argument.pattern {
            Some(pattern) if !plain.iter().any(is_valid) => {
                let repeats = [3, 1, 0].into_iter().chain(argument.min_length);
                let mut examples = repeats.filter_map(|repeats| pattern::example(pattern, repeats));
                examples.find(is_valid).into_iter().collect()
            }
            _ => plain,
        }
    }
}

/// `text`, repeated or cut to `length` characters or to the most that the argument takes.
pub fn fit(text: &str, length: usize, argument: &Argument) -> String {
    let most = argument.max_length.map_or(usize::MAX, |most| most as usize);
    let length = length.min(most);
    let mut fitted = text.repeat(length / text.chars().count());
    fitted.extend(text.chars().take(length % text.chars().count()));
    fitted
}

type Options<'a> = [(&'a Argument, Vec<Candidate>)];

/// Every combination, unless there are too many.
fn combinations(form: Form<'_>, options: &Options) -> Option<Vec<Sample>> {
    let mut samples = vec![Sample::default()];
    for (argument, candidates) in options {
        let mut extended = if form.needs(argument) {
            Vec::new()
        } else {
            samples.clone()
        };
        if extended.len() + samples.len() * candidates.len() > COMBINATIONS {
            return None;
        }
        for candidate in candidates {
            extended.extend(
                samples
                    .iter()
                    .map(|sample| with(sample, argument, candidate)),
            );
        }
        samples = extended;
    }
    Some(samples)
}

/// `base` with every listed argument filled in, then `base` with each value of each argument.
fn variations(base: &Sample, options: &Options) -> Vec<Sample> {
    let listed = options
        .iter()
        .filter(|(argument, _)| argument.presence != Presence::OnDemand);
    let firsts = listed.filter_map(|(argument, candidates)| Some((argument, candidates.first()?)));
    let full = firsts.fold(base.clone(), |sample, (argument, first)| {
        with(&sample, argument, first)
    });
    let varied = options.iter().flat_map(|(argument, candidates)| {
        candidates
            .iter()
            .map(|candidate| with(base, argument, candidate))
    });
    [full].into_iter().chain(varied).collect()
}

fn with(sample: &Sample, argument: &Argument, candidate: &Candidate) -> Sample {
    let mut sample = sample.clone();
    sample.add(&argument.name, candidate);
    sample
}
