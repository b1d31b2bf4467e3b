//! The differences in what two versions answer to the same calls.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use prompthost_core::model::{Caller, ErrorKind, Resource, Size, Values, text::quoted};
use serde_json::json;
use similar::{DiffTag, TextDiff};

use super::changes::{Change, Diff, Kind};
use crate::author::{
    cases::Cases,
    failed_call::{CallResult, FailedCall, Lack},
    form::Form,
    harness::{Harness, LISTED_BYTES, PAGES, embeds, object},
    items::Area,
    sample::Sample,
    sampler::Sampler,
    transcript::{Transcript, unified_diff},
};

struct Comparison<'a> {
    old: &'a Harness,
    new: &'a Harness,
    diff: &'a mut Diff,
    /// The URIs to read once the prompts have said what they embed, in the order met.
    reads: Vec<(String, Sample)>,
    /// By the prompt, template or fixed resource.
    topics: HashMap<String, Topic>,
    order: Vec<String>,
    /// For each set of changed lines, the position of the change that shows it.
    shown: HashMap<String, usize>,
}

/// What is known so far about one prompt, template or fixed resource.
#[derive(Default)]
struct Topic {
    /// The edits already shown, so that one met by fifty calls is shown once.
    edits: HashSet<String>,
    /// For something new, its first answer, which the later ones are set against.
    first: Option<(String, Sample)>,
    was_rendered: bool,
    /// Why some of it was not compared.
    gap: Option<String>,
    /// A failed guess, which matters only if nothing else rendered.
    doubt: Option<String>,
}

/// Prompts are compared as they leave the plugin, so their own text shows even where what they
/// embed needs a grant. What was removed is not rendered. Returns the subjects whose text changed.
pub async fn compare(
    old: &Harness,
    new: &Harness,
    cases: &Cases,
    diff: &mut Diff,
) -> HashSet<String> {
    let fixed = new
        .manifest()
        .resources
        .iter()
        .map(|resource| (resource.uri.clone(), Sample::default()));
    let mut comparison = Comparison {
        old,
        new,
        diff,
        reads: fixed.collect(),
        topics: HashMap::new(),
        order: Vec::new(),
        shown: HashMap::new(),
    };
    let (old_sampler, new_sampler) = (Sampler::new(old, cases), Sampler::new(new, cases));
    let old_forms: HashMap<_, _> = Form::all(old)
        .map(|form| (form.to_string(), form))
        .collect();
    for form in Form::all(new) {
        let samples = new_sampler.samples(form).await;
        if !samples.gaps.is_empty() {
            comparison.topic(&form.to_string()).gap = Some(samples.gaps.join("; "));
        }
        let before = match old_forms.get(&form.to_string()) {
            Some(old_form) => Some((
                *old_form,
                old_sampler
                    .samples(*old_form)
                    .await
                    .list
                    .into_iter()
                    .next()
                    .unwrap_or_default(),
            )),
            None => None,
        };
        comparison.form(form, before, samples.list).await;
    }
    if new.manifest().lists_resources {
        comparison.listed().await;
    }
    comparison.read_all().await;
    comparison.close()
}

impl Comparison<'_> {
    fn topic(&mut self, subject: &str) -> &mut Topic {
        if !self.topics.contains_key(subject) {
            self.order.push(subject.to_owned());
        }
        self.topics.entry(subject.to_owned()).or_default()
    }

    /// `before` is the old version's form, with values that it accepts.
    async fn form(
        &mut self,
        form: Form<'_>,
        before: Option<(Form<'_>, Sample)>,
        samples: Vec<Sample>,
    ) {
        for sample in samples {
            let prompt = match form {
                Form::Prompt(prompt) => prompt,
                Form::Template(_, route) => {
                    self.reads
                        .push((route.template.expand(&sample.values), sample));
                    continue;
                }
            };
            let mut call = format!("{form} {sample}");
            let old = match &before {
                Some((old_form @ Form::Prompt(old_prompt), usual)) => {
                    let values = self.for_old(*old_form, &sample, usual);
                    let draft = self.old.draft(old_prompt, object(&values)).await;
                    if object(&values) != object(&sample.values) {
                        call += &format!(", and the old one {}", Sample::from(values));
                    }
                    Some(draft.map(|draft| draft.transcript()))
                }
                _ => None,
            };
            let new = self.new.draft(prompt, object(&sample.values)).await;
            let embedded = new
                .iter()
                .flat_map(embeds)
                .filter(|(uri, _)| self.new.claims(uri));
            self.reads
                .extend(embedded.map(|(uri, _)| (uri.to_owned(), sample.clone())));
            let new = new.map(|draft| draft.transcript());
            if !self.record(&form.to_string(), &call, &sample, old, new) {
                break;
            }
        }
    }

    /// The nearest call that the old declarations allow.
    fn for_old(&self, form: Form<'_>, sample: &Sample, usual: &Sample) -> Values {
        let rules = &self.old.validated.declarations.rules;
        let nearest = form.arguments().iter().filter_map(|argument| {
            let value_in = |sample: &Sample| {
                sample
                    .values
                    .iter()
                    .find(|(name, _)| *name == argument.name)
                    .cloned()
            };
            let same =
                value_in(sample).filter(|(_, value)| rules.check(argument, value.clone()).is_ok());
            same.or_else(|| value_in(usual).filter(|_| argument.is_required()))
        });
        nearest.collect()
    }

    /// Compares what the two list as they run, and has all that the new one lists read.
    async fn listed(&mut self) {
        let text = |resources: Vec<Resource>| {
            let lines = resources
                .iter()
                .map(|resource| format!("{}\n", json!(resource)));
            lines.collect::<String>()
        };
        let old = match self.old.manifest().lists_resources {
            true => Some(all_listed(self.old).await.map(text)),
            false => None,
        };
        let new = all_listed(self.new).await;
        let uris = new
            .iter()
            .flatten()
            .map(|resource| (resource.uri.clone(), Sample::default()));
        self.reads.extend(uris);
        let subject = "the list of resources";
        self.record(subject, subject, &Sample::default(), old, new.map(text));
    }

    async fn read_all(&mut self) {
        let (mut seen, mut abandoned) = (HashSet::new(), HashSet::new());
        for (uri, sample) in std::mem::take(&mut self.reads) {
            let call = format!("resource {}", quoted(&uri));
            let template = self.new.catalog.template_of(&Caller::Local, &uri);
            let subject = template.map_or(call.clone(), |template| {
                format!("template {}", quoted(&template.uri_template))
            });
            if abandoned.contains(&subject) || !seen.insert(uri.clone()) {
                continue;
            }
            let old = match self.old.claims(&uri) {
                true => Some(
                    self.old
                        .read(&uri)
                        .await
                        .map(|reading| reading.transcript()),
                ),
                false => None,
            };
            let new = self
                .new
                .read(&uri)
                .await
                .map(|reading| reading.transcript());
            if !self.record(&subject, &call, &sample, old, new) {
                abandoned.insert(subject);
            }
        }
    }

    /// Whether more calls are worth their time. `old` is absent for something new.
    fn record(
        &mut self,
        subject: &str,
        call: &str,
        sample: &Sample,
        old: Option<CallResult<String>>,
        new: CallResult<String>,
    ) -> bool {
        let hit_limit = old.iter().chain([&new]).any(|outcome| {
            outcome
                .as_ref()
                .is_err_and(|failed| failed.error.kind == ErrorKind::Limit)
        });
        let topic = self.topic(subject);
        let as_text = |outcome: CallResult<String>| {
            outcome.unwrap_or_else(|failed| format!("[fails]\n{failed}\n"))
        };
        if let Err(failed) = &new {
            let is_fair = sample.is_guessed()
                && (failed.is_refusal() || matches!(failed.lack, Some(Lack::Reply(_))));
            let reason = if is_fair {
                &mut topic.doubt
            } else {
                &mut topic.gap
            };
            reason.get_or_insert_with(|| failed.to_string());
        }
        if hit_limit {
            topic
                .gap
                .get_or_insert_with(|| "a call ran into a limit, so no more were made".into());
        }
        topic.was_rendered |= new.is_ok();
        let (kind, (old, old_sample), new) = match (old, new) {
            (None | Some(Err(_)), Err(_)) => return !hit_limit,
            (None, Ok(new)) => {
                let first = topic.first.clone().unwrap_or_default();
                topic
                    .first
                    .get_or_insert_with(|| (new.clone(), sample.clone()));
                (Kind::Added, first, new)
            }
            (Some(old), new) => (Kind::Changed, (as_text(old), sample.clone()), as_text(new)),
        };
        let known = topic.edits.len();
        topic
            .edits
            .extend(edits((&old, &old_sample), (&new, sample)));
        if topic.edits.len() > known {
            self.show(kind, call, unified_diff(&old, &new));
        }
        !hit_limit
    }

    /// One text may be served twice, as a skill is a prompt and a resource.
    fn show(&mut self, kind: Kind, call: &str, detail: String) {
        let lines = detail.split_inclusive('\n');
        let lines = lines.filter(|line| line.starts_with(['+', '-'])).collect();
        let changes = &mut self.diff.changes;
        let at = *self.shown.entry(lines).or_insert(changes.len());
        match changes.get_mut(at) {
            Some(first) => first.detail += &format!("(the same in {call})\n"),
            None => changes.push(Change::new(Area::Text, kind, call.to_owned(), detail)),
        }
    }

    fn close(mut self) -> HashSet<String> {
        let mut edited = HashSet::new();
        for subject in self.order {
            let topic = self.topics.remove(&subject).unwrap_or_default();
            if let Some(why) = topic.gap.or(topic.doubt.filter(|_| !topic.was_rendered)) {
                self.diff.could_not_render(&subject, why);
            }
            edited.extend((!topic.edits.is_empty()).then_some(subject));
        }
        edited
    }
}

async fn all_listed(harness: &Harness) -> CallResult<Vec<Resource>> {
    let (mut resources, mut cursor, mut bytes) = (Vec::new(), None, 0);
    for _ in 0..PAGES {
        let page = harness.page(cursor).await?;
        bytes += page.items.size();
        resources.extend(page.items);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok(resources);
        } else if bytes > LISTED_BYTES {
            break;
        }
    }
    Err(FailedCall::new(
        ErrorKind::Internal,
        "it is too long or has no end",
    ))
}

/// Each run of words that was replaced, with the samples' own values taken out.
fn edits((old, old_sample): (&str, &Sample), (new, new_sample): (&str, &Sample)) -> Vec<String> {
    if old == new {
        return Vec::new();
    }
    let general = |text: String, sample: &Sample| {
        let values = sample.values.iter().filter(|(_, value)| !value.is_empty());
        values.fold(text, |text, (name, value)| {
            text.replace(value, &format!("\0{name}"))
        })
    };
    let words = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_words(old, new);
    let changed = words.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    let edits = changed.filter_map(|op| {
        let removed = op.old_range().filter_map(|index| words.old_slice(index));
        let added = op.new_range().filter_map(|index| words.new_slice(index));
        let (removed, added) = (
            general(removed.collect(), old_sample),
            general(added.collect(), new_sample),
        );
        let is_only_the_values = removed == added && old_sample.values != new_sample.values;
        (!is_only_the_values).then(|| format!("{removed}\0\0{added}"))
    });
    edits.collect()
}
