//! The rules about prompts and what they refer to.

use prompthost_core::{
    model::{
        Content, Draft, ErrorKind, Prompt, Question, Rendering, Reply,
        text::{closest, quoted},
    },
    uri_template::scheme,
};

use super::{calls::RuleRun, content};
use crate::{
    author::{
        failed_call::{CallResult, FailedCall},
        form::Form,
        harness::{embeds, object},
        hazards,
        rule::Rule,
        sample::{Candidate, Sample},
    },
    sandbox::PromptReply,
};

impl RuleRun<'_> {
    /// Gets a prompt to its end. The answers to its questions are added to `sample`.
    pub(super) async fn render(&mut self, prompt: &Prompt, sample: &mut Sample) -> CallResult<()> {
        let form = Form::Prompt(prompt);
        // Asking twice for one thing may be a fair refusal of a guess. Six new questions are a fault.
        let mut kind = ErrorKind::Internal;
        for _ in 0..=Question::MAX_ROUNDS {
            let arguments = || object(&sample.values);
            let draft = self.harness.draft(prompt, arguments()).await?;
            for (uri, optional) in embeds(&draft) {
                self.embed(form, sample, uri, optional).await;
            }
            if let PromptReply::Done(draft) = &draft {
                self.messages(form, sample, draft).await;
            }
            let reply = self.harness.get(&prompt.name, arguments).await?;
            let again = self.harness.get(&prompt.name, arguments).await;
            self.compare(form, &*sample, &reply, again);
            match reply {
                Reply::Done(rendering) if rendering.messages.is_empty() => {
                    return Err(FailedCall::new(ErrorKind::Internal, "it gave no messages"));
                }
                Reply::Done(rendering) => {
                    let hazard = hazards::in_messages(&rendering.messages);
                    self.findings.judge(Rule::ClientCommands, form, hazard);
                    return Ok(());
                }
                Reply::Ask(question) => {
                    content::text(self.findings, form, "its question", &question.message);
                    for argument in &question.arguments {
                        if sample.values.iter().any(|(name, _)| *name == argument.name) {
                            kind = ErrorKind::InvalidArgument;
                        }
                        let candidates = self.sampler.candidates(form, argument, sample).await;
                        let answer = candidates.into_iter().next().unwrap_or(Candidate::BLANK);
                        sample.add(&argument.name, &answer);
                    }
                }
            }
        }
        let message = format!(
            "it still asks for more after {} rounds",
            Question::MAX_ROUNDS
        );
        Err(FailedCall::new(kind, message))
    }

    async fn messages(&mut self, form: Form<'_>, sample: &Sample, draft: &Rendering<Draft>) {
        content::text(
            self.findings,
            form,
            "its description",
            draft.description.as_deref().unwrap_or_default(),
        );
        let starts_otherwise = draft
            .messages
            .first()
            .is_some_and(|first| !matches!(first.content, Draft::Ready(Content::Text(_))));
        self.findings.judge(
            Rule::ClientContent,
            form,
            starts_otherwise.then_some("its first message is not text"),
        );
        for (number, message) in (1..).zip(&draft.messages) {
            let Draft::Ready(ready) = &message.content else {
                continue;
            };
            match ready {
                Content::Text(text) => {
                    content::text(self.findings, form, &format!("message {number}"), text)
                }
                Content::Image(media) => {
                    content::mime_type(self.findings, form, Some(&media.mime_type), Some("image"))
                }
                Content::Audio(media) => {
                    content::mime_type(self.findings, form, Some(&media.mime_type), Some("audio"))
                }
                Content::Resource(inline) => content::contents(self.findings, form, inline),
                Content::Link(link) => {
                    self.findings.fail(
                        Rule::ClientContent,
                        form,
                        format!("message {number} is a link"),
                    );
                    // A plugin may pass on as a link whatever text it was given.
                    if !sample.guessed_part_of(&link.uri) || self.harness.claims(&link.uri) {
                        content::listing(self.findings, form, link);
                    }
                    self.link(form, sample, &link.uri).await;
                }
            }
        }
    }

    async fn link(&mut self, form: Form<'_>, sample: &Sample, uri: &str) {
        let is_slip = closest(scheme(uri), self.harness.schemes()).is_some();
        if self.harness.owns_scheme(uri) || is_slip || scheme(uri).is_empty() {
            self.follow(Rule::LinksResolve, form, sample, uri).await;
        } else {
            self.findings.skip(
                Rule::LinksResolve,
                form,
                format!("{} leads outside the plugin", quoted(uri)),
            );
        }
    }

    async fn embed(&mut self, form: Form<'_>, sample: &Sample, uri: &str, optional: bool) {
        // An optional embed is there for a resource that may be absent.
        if optional
            && self.harness.claims(uri)
            && self.visit(uri).await.is_err_and(|failed| {
                failed.is_refusal() && failed.error.kind == ErrorKind::NotFound
            })
        {
            self.findings.pass(Rule::EmbedsResolve, form);
        } else {
            self.follow(Rule::EmbedsResolve, form, sample, uri).await;
        }
    }

    async fn follow(&mut self, rule: Rule, form: Form<'_>, sample: &Sample, uri: &str) {
        match self.visit(uri).await {
            Ok(()) => self.findings.pass(rule, form),
            Err(failed) => {
                let call = format!("{sample}, reading {}", quoted(uri));
                // Under a scheme that the plugin chose and does not serve, no value would do better.
                let could_resolve = self.harness.owns_scheme(uri) || sample.guessed_scheme_of(uri);
                let guessed = could_resolve && sample.guessed_part_of(uri);
                self.blame(rule, form, call, &failed, guessed);
            }
        }
    }
}
