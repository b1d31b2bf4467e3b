//! Makes the calls that the rules judge, and applies those rules that hold for any answer.

use std::{collections::HashMap, fmt::Display, panic::resume_unwind, thread};

use bytesize::ByteSize;
use prompthost_core::{CORES, grants::Limits, long_work, model::ErrorKind};
use tokio::runtime::Handle;

use crate::author::{
    cases::Cases,
    failed_call::{CallResult, FailedCall, Lack},
    findings::Findings,
    form::Form,
    harness::Harness,
    rule::Rule,
    sample::Sample,
    sampler::Sampler,
};

/// Prompts that are worth a thread.
const SHARE: usize = 100;

/// The rules that call the plugin.
pub struct RuleRun<'a> {
    pub(super) harness: &'a Harness,
    cases: &'a Cases,
    pub(super) sampler: Sampler<'a>,
    pub(super) findings: &'a mut Findings,
    /// How each URI read, since many prompts embed the same few.
    pub(super) visited: HashMap<String, CallResult<()>>,
}

/// A sample, and how the call with it went.
type Trial = (Sample, CallResult<()>);

/// Ordinary values, of which one at a time gives way to an odd one.
pub struct Base {
    pub sample: Sample,
    /// Whether the call succeeds with them as they are.
    pub works: bool,
}

impl Base {
    pub fn working(sample: Sample) -> Self {
        Self {
            sample,
            works: true,
        }
    }
}

impl<'a> RuleRun<'a> {
    pub fn new(harness: &'a Harness, cases: &'a Cases, findings: &'a mut Findings) -> Self {
        Self {
            harness,
            cases,
            sampler: Sampler::new(harness, cases),
            findings,
            visited: HashMap::new(),
        }
    }

    pub async fn run(mut self) {
        self.listed_resources().await;
        self.skills().await;
        let forms = Vec::from_iter(Form::all(self.harness));
        let bases = self.each(&forms, async |run, form| {
            let own = run.exercise(*form).await;
            let filled = own.first().map(|base| base.sample.clone());
            run.completions(*form, &filled.unwrap_or_default()).await;
            own
        });
        let bases = Vec::from_iter(forms.iter().zip(bases.await));
        // Before the odd values, which are meant to strain the limits.
        self.headroom();
        self.each(&bases, async |run, (form, own)| {
            run.odd_arguments(**form, own).await
        })
        .await;
        self.odd_cursors().await;
        self.odd_skills().await;
    }

    /// Maps `items` in order. If the harness is shared, each core takes a run of them.
    async fn each<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        work: impl AsyncFn(&mut RuleRun<'_>, &T) -> R + Sync,
    ) -> Vec<R> {
        let in_turn = async |run: &mut RuleRun<'_>, share: &[T]| {
            let mut results = Vec::with_capacity(share.len());
            for item in share {
                results.push(work(run, item).await);
            }
            run.bugs_met_while_sampling();
            results
        };
        let size = items.len().div_ceil(*CORES).max(SHARE);
        if !self.harness.is_shared || items.len() <= size {
            return in_turn(self, items).await;
        }
        let runtime = Handle::current();
        let apart = |share| {
            let mut findings = self.findings.fork();
            let mut run = RuleRun::new(self.harness, self.cases, &mut findings);
            run.visited.clone_from(&self.visited);
            let results = runtime.block_on(in_turn(&mut run, share));
            (results, run.visited, findings)
        };
        let shares = long_work::run(true, || {
            thread::scope(|scope| {
                let threads =
                    Vec::from_iter(items.chunks(size).map(|it| scope.spawn(|| apart(it))));
                let joined = threads.into_iter().map(|thread| thread.join());
                Vec::from_iter(joined.map(|it| it.unwrap_or_else(|panic| resume_unwind(panic))))
            })
        });
        let mut all = Vec::with_capacity(items.len());
        for (results, visited, findings) in shares {
            all.extend(results);
            self.visited.extend(visited);
            self.findings.join(findings);
        }
        all
    }

    /// Calls a prompt or reads a template with each sample, and returns those to build on.
    async fn exercise(&mut self, form: Form<'_>) -> Vec<Base> {
        let rule = match form {
            Form::Prompt(_) => Rule::PromptsRender,
            Form::Template(..) => Rule::ResourcesRead,
        };
        let samples = self.sampler.samples(form).await;
        if !samples.gaps.is_empty() {
            self.findings.skip(rule, form, samples.gaps.join("; "));
        }
        let tried = match form {
            Form::Prompt(_) => samples.list,
            Form::Template(template, route) => self.round_trip(template, route, samples.list),
        };
        let mut trials = Vec::new();
        let mut bases = Vec::new();
        for mut sample in tried {
            let is_case = self.sampler.is_example(form, &sample);
            let outcome = match form {
                Form::Prompt(prompt) => self.render(prompt, &mut sample).await,
                Form::Template(_, route) => {
                    self.visit(&route.template.expand(&sample.values)).await
                }
            };
            // Each further call could take the whole time limit too.
            let stop = is_limit(&outcome);
            // Each case may lead down a path of its own.
            if outcome.is_ok() && (is_case || bases.is_empty()) {
                bases.push(Base::working(sample.clone()));
            }
            trials.push((sample, outcome));
            if stop {
                break;
            }
        }
        self.weigh(rule, form, &trials);
        let first = trials.into_iter().next();
        if let Some((sample, _)) = first.filter(|it| bases.is_empty() && !is_limit(&it.1)) {
            bases.push(Base {
                sample,
                works: false,
            });
        }
        bases
    }

    /// Tells a plugin's faults from fair refusals of values that were only guessed.
    fn weigh(&mut self, rule: Rule, form: Form<'_>, trials: &[Trial]) {
        let answered = trials.iter().any(|(_, outcome)| outcome.is_ok());
        let all_promised = trials.iter().all(|(sample, _)| !sample.is_guessed());
        for (sample, outcome) in trials {
            match outcome {
                Ok(()) => {
                    self.findings.pass(rule, form);
                    self.findings.pass(Rule::DeclaredValues, form);
                }
                Err(failed)
                    if failed.is_refusal()
                        && !sample.is_guessed()
                        && (answered || !all_promised) =>
                {
                    self.findings.fail(
                        Rule::DeclaredValues,
                        form,
                        format!("{sample}: {}", failed.with_log()),
                    );
                }
                Err(failed) => self.blame(rule, form, sample, failed, sample.is_guessed()),
            }
        }
        if !answered {
            self.unanswered(form);
            if let Form::Prompt(_) = form {
                for rule in [
                    Rule::LinksResolve,
                    Rule::EmbedsResolve,
                    Rule::ClientContent,
                    Rule::ClientCommands,
                ] {
                    self.findings.doubt(rule, form, "it gave no answer");
                }
            }
            self.findings
                .doubt(Rule::DeclaredValues, form, "it gave no answer");
        }
    }

    /// Records a failed call as a fault, unless it lacked something or rested on a guess.
    pub(super) fn blame(
        &mut self,
        rule: Rule,
        subject: impl Display,
        call: impl Display,
        failed: &FailedCall,
        guessed: bool,
    ) {
        let message = format!("{call}: {}", failed.explained());
        match failed.lack {
            Some(Lack::Reply(_)) if guessed => self.findings.doubt(rule, subject, message),
            Some(_) => self.findings.skip(rule, subject, message),
            None if guessed && failed.is_refusal() => {
                let message = format!("{call}: {failed}; give values that work in a case");
                self.findings.doubt(rule, subject, message);
            }
            None => self.findings.fail(rule, subject, message),
        }
    }

    pub(super) fn unanswered(&mut self, subject: impl Display) {
        ON_ANSWERS
            .iter()
            .for_each(|rule| self.findings.skip(*rule, &subject, "it gave no answer"));
    }

    /// Holds a second answer to the first.
    pub(super) fn compare<T: PartialEq>(
        &mut self,
        subject: impl Display,
        call: impl Display,
        first: &T,
        second: CallResult<T>,
    ) {
        let fault = match second {
            Ok(second) if second == *first => None,
            Ok(_) => Some(format!("{call}: a second call gave another answer")),
            Err(failed) => Some(format!(
                "{call}: a second call failed: {}",
                failed.explained()
            )),
        };
        self.findings.judge(Rule::Deterministic, subject, fault);
    }

    fn headroom(&mut self) {
        let (used, limits) = (self.harness.usage(), Limits::default());
        let slow = (used.time > limits.time / 2)
            .then(|| format!("a call took {:.1?} of {:?}", used.time, limits.time));
        self.findings.judge(Rule::Headroom, "time", slow);
        for (what, used, limit) in [
            ("memory", used.memory, limits.memory),
            ("output", used.output, limits.output),
        ] {
            let (used, limit) = (ByteSize(used as u64), ByteSize(limit as u64));
            let tight = (used.0 > limit.0 / 2).then(|| format!("a call took {used} of {limit}"));
            self.findings.judge(Rule::Headroom, what, tight);
        }
        self.findings.usage = Some(used);
    }
}

pub fn is_limit<T>(outcome: &CallResult<T>) -> bool {
    outcome
        .as_ref()
        .is_err_and(|failed| failed.error.kind == ErrorKind::Limit)
}

/// The rules that look at what any call answers.
pub const ON_ANSWERS: [Rule; 6] = [
    Rule::Uris,
    Rule::MimeTypes,
    Rule::Deterministic,
    Rule::UndeclaredCapabilities,
    Rule::Headroom,
    Rule::InvisibleCharacters,
];
