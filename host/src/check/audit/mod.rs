//! Runs the rules. Each file here holds those about one part of a plugin.

mod completions;
mod content;
mod declared;
mod odd_values;
mod prompts;
mod resources;
mod skills;

use std::{collections::HashMap, fmt::Display};

use bytesize::ByteSize;

use super::{
    cases::{self, Cases, Snapshots},
    ledger::Ledger,
    report::{Identity, Report},
    rules::Rule,
    samples::{Form, Sample, Sampler},
    stage::{Lack, Outcome, Setback, Stage, World},
};
use crate::{
    catalog::Flaw,
    config::Limits,
    model::{self, ErrorKind, Object, Wasm},
    sandbox::Plugin,
};

const PLUGIN: &str = "the plugin";

/// The rules that look at what any call answers.
const ON_ANSWERS: [Rule; 6] = [
    Rule::Uris,
    Rule::MimeTypes,
    Rule::Deterministic,
    Rule::UndeclaredCapabilities,
    Rule::Headroom,
    Rule::InvisibleCharacters,
];

/// Holds a plugin to every rule and to its author's cases. It fails only if the host itself does.
pub async fn check(
    name: &str,
    wasm: &Wasm,
    cases: &Cases,
    snapshots: Snapshots,
) -> anyhow::Result<Report> {
    let world = World::new(cases, cases.now)?;
    let mut ledger = Ledger::default();
    let mut identity = Identity {
        name: name.to_owned(),
        version: None,
        sha256: wasm.digest().to_owned(),
    };
    let stage = match describe(&world, name, wasm, cases, &mut ledger).await {
        Some(plugin) => {
            identity.name.clone_from(&plugin.manifest().name);
            identity.version = Some(plugin.manifest().version.clone());
            admit(&world, plugin, cases, &mut ledger)
        }
        None => Err("it did not load".into()),
    };
    match stage {
        Ok(stage) => {
            Audit::new(&stage, cases, &mut ledger).run().await;
            cases::run(cases, &world, wasm, &stage, snapshots, &mut ledger).await;
            undeclared_capabilities(&stage, &mut ledger);
        }
        Err(why) => {
            cases.skip_all(&why, &mut ledger);
            ON_ANSWERS
                .iter()
                .for_each(|rule| ledger.skip(*rule, PLUGIN, &why));
            ledger.skip_untouched(Rule::ALL, &why);
        }
    }
    Ok(ledger.close(identity, &cases.allowed))
}

/// Describes the plugin with no settings, and then with those of its cases.
async fn describe(
    world: &World,
    name: &str,
    wasm: &Wasm,
    cases: &Cases,
    ledger: &mut Ledger,
) -> Option<Plugin> {
    let bare = world.load(name, wasm, &Object::new()).await;
    // Only a call that ran fails with a `model::Error`.
    if let Err(error) = &bare
        && !error.is::<model::Error>()
    {
        ledger.fail(Rule::Contract, PLUGIN, format!("{error:#}"));
        return None;
    }
    ledger.pass(Rule::Contract, PLUGIN);
    ledger.judge(Rule::Describe, "with no settings", bare.as_ref().err());
    if cases.settings.is_empty() {
        return bare.ok();
    }
    let configured = world.load(name, wasm, &cases.settings).await;
    ledger.judge(
        Rule::Describe,
        "with the cases' settings",
        configured.as_ref().err(),
    );
    configured.ok()
}

/// Checks the declarations. Fails with the reason that no call can be made.
fn admit(
    world: &World,
    plugin: Plugin,
    cases: &Cases,
    ledger: &mut Ledger,
) -> Result<Stage, String> {
    let manifest = plugin.manifest().clone();
    let staged = world.stage(plugin, &cases.settings);
    let flaw = staged
        .as_ref()
        .err()
        .and_then(|error| error.downcast_ref::<Flaw>());
    declared::check(&manifest, flaw, ledger);
    let is_flawed = flaw.is_some();
    staged.map_err(|error| {
        if is_flawed {
            return "its declarations are invalid".into();
        }
        let error = error.to_string();
        let cause = error
            .rsplit_once(" (`settings` under")
            .map_or(&*error, |(cause, _)| cause);
        let advice = format!("{cause} (`[settings]` in the cases file)");
        if cases.is_empty() {
            advice
        } else {
            ledger.fail(Rule::Cases, "the settings", advice);
            "its settings are invalid".into()
        }
    })
}

pub fn undeclared_capabilities(stage: &Stage, ledger: &mut Ledger) {
    let rule = Rule::UndeclaredCapabilities;
    ledger.pass(rule, PLUGIN);
    for denial in stage.member.plugin.access().denials() {
        if !denial.declared {
            ledger.fail(
                rule,
                denial.action,
                "it tried this, which none of its wants covers",
            );
        }
    }
}

/// The rules that call the plugin.
struct Audit<'a> {
    stage: &'a Stage,
    sampler: Sampler<'a>,
    ledger: &'a mut Ledger,
    /// How each URI read, since many prompts embed the same few.
    visited: HashMap<String, Outcome<()>>,
}

/// A sample, and how the call with it went.
type Trial = (Sample, Outcome<()>);

impl<'a> Audit<'a> {
    fn new(stage: &'a Stage, cases: &'a Cases, ledger: &'a mut Ledger) -> Self {
        Self {
            stage,
            sampler: Sampler::new(stage, cases),
            ledger,
            visited: HashMap::new(),
        }
    }

    async fn run(mut self) {
        self.listed_resources().await;
        self.skills().await;
        let mut bases = Vec::new();
        for form in Form::all(self.stage) {
            let base = self.exercise(form).await;
            self.completions(form, &base.clone().unwrap_or_default())
                .await;
            bases.push((form, base));
        }
        // Before the odd values, which are meant to strain the limits.
        self.headroom();
        for (form, base) in bases {
            self.odd_arguments(form, base).await;
        }
        self.odd_cursors().await;
    }

    /// Calls a prompt or reads a template with each sample, and returns the best to build on.
    async fn exercise(&mut self, form: Form<'a>) -> Option<Sample> {
        let rule = match form {
            Form::Prompt(_) => Rule::PromptsRender,
            Form::Template(..) => Rule::ResourcesRead,
        };
        let samples = self.sampler.samples(form).await;
        if !samples.gaps.is_empty() {
            self.ledger.skip(rule, form, samples.gaps.join("; "));
        }
        let tried = match form {
            Form::Prompt(_) => samples.list,
            Form::Template(template, route) => self.round_trip(template, route, samples.list),
        };
        let mut trials = Vec::new();
        for mut sample in tried {
            let outcome = match form {
                Form::Prompt(prompt) => self.render(prompt, &mut sample).await,
                Form::Template(_, route) => {
                    self.visit(&route.template.expand(&sample.values)).await
                }
            };
            // Each further call could take the whole time limit too.
            let stop = is_limit(&outcome);
            trials.push((sample, outcome));
            if stop {
                break;
            }
        }
        self.weigh(rule, form, &trials);
        let working = trials.iter().find(|(_, outcome)| outcome.is_ok());
        let fallback = trials.first().filter(|(_, outcome)| !is_limit(outcome));
        working.or(fallback).map(|(sample, _)| sample.clone())
    }

    /// Tells a plugin's faults from fair refusals of values that were only guessed.
    fn weigh(&mut self, rule: Rule, form: Form<'_>, trials: &[Trial]) {
        let answered = trials.iter().any(|(_, outcome)| outcome.is_ok());
        let all_promised = trials.iter().all(|(sample, _)| !sample.is_guessed());
        for (sample, outcome) in trials {
            match outcome {
                Ok(()) => {
                    self.ledger.pass(rule, form);
                    self.ledger.pass(Rule::DeclaredValues, form);
                }
                Err(setback)
                    if setback.is_refusal()
                        && !sample.is_guessed()
                        && (answered || !all_promised) =>
                {
                    self.ledger
                        .fail(Rule::DeclaredValues, form, format!("{sample}: {setback}"));
                }
                Err(setback) => self.blame(rule, form, sample, setback, sample.is_guessed()),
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
                    self.ledger.doubt(rule, form, "it gave no answer");
                }
            }
            self.ledger
                .doubt(Rule::DeclaredValues, form, "it gave no answer");
        }
    }

    /// Records a failed call as a fault, unless it lacked something or rested on a guess.
    fn blame(
        &mut self,
        rule: Rule,
        subject: impl Display,
        call: impl Display,
        setback: &Setback,
        guessed: bool,
    ) {
        let message = format!("{call}: {setback}");
        match setback.lack {
            Some(Lack::Reply(_)) if guessed => self.ledger.doubt(rule, subject, message),
            Some(_) => self.ledger.skip(rule, subject, message),
            None if guessed && setback.is_refusal() => {
                self.ledger.doubt(
                    rule,
                    subject,
                    format!("{message}; give values that work in a case"),
                );
            }
            None => self.ledger.fail(rule, subject, message),
        }
    }

    fn unanswered(&mut self, subject: impl Display) {
        ON_ANSWERS
            .iter()
            .for_each(|rule| self.ledger.skip(*rule, &subject, "it gave no answer"));
    }

    /// Holds a second answer to the first.
    fn compare<T: PartialEq>(
        &mut self,
        subject: impl Display,
        call: impl Display,
        first: &T,
        second: Outcome<T>,
    ) {
        let fault = match second {
            Ok(second) if second == *first => None,
            Ok(_) => Some(format!("{call}: a second call gave another answer")),
            Err(setback) => Some(format!("{call}: a second call failed: {setback}")),
        };
        self.ledger.judge(Rule::Deterministic, subject, fault);
    }

    fn headroom(&mut self) {
        let (used, limits) = (self.stage.usage(), Limits::default());
        let slow = (used.time > limits.time / 2)
            .then(|| format!("a call took {:.1?} of {:?}", used.time, limits.time));
        self.ledger.judge(Rule::Headroom, "time", slow);
        for (what, used, limit) in [
            ("memory", used.memory, limits.memory),
            ("output", used.output, limits.output),
        ] {
            let (used, limit) = (ByteSize(used as u64), ByteSize(limit as u64));
            let tight = (used.0 > limit.0 / 2).then(|| format!("a call took {used} of {limit}"));
            self.ledger.judge(Rule::Headroom, what, tight);
        }
        self.ledger.usage = Some(used);
    }
}

fn is_limit<T>(outcome: &Outcome<T>) -> bool {
    outcome
        .as_ref()
        .is_err_and(|setback| setback.error.kind == ErrorKind::Limit)
}
