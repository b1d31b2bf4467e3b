//! The rules about prompts and what they refer to.

use super::{Audit, content};
use crate::{
    check::{
        hazards,
        rules::Rule,
        samples::{Candidate, Form, Sample},
        stage::{Outcome, Setback, embeds, object},
    },
    model::{
        Content, Draft, ErrorKind, Prompt, Question, Rendering, Reply,
        text::{closest, quoted},
    },
    sandbox::PromptReply,
    uri_template::scheme,
};

impl Audit<'_> {
    /// Gets a prompt to its end. The answers to its questions are added to `sample`.
    pub(super) async fn render(&mut self, prompt: &Prompt, sample: &mut Sample) -> Outcome<()> {
        let form = Form::Prompt(prompt);
        // Asking twice for one thing may be a fair refusal of a guess. Six new questions are a fault.
        let mut kind = ErrorKind::Internal;
        for _ in 0..=Question::MAX_ROUNDS {
            let arguments = object(&sample.values);
            let draft = self.stage.draft(prompt, arguments.clone()).await?;
            for (uri, optional) in embeds(&draft) {
                self.embed(form, sample, uri, optional).await;
            }
            if let PromptReply::Done(draft) = &draft {
                self.messages(form, sample, draft).await;
            }
            let reply = self.stage.get(&prompt.name, arguments.clone()).await?;
            let again = self.stage.get(&prompt.name, arguments).await;
            self.compare(form, &*sample, &reply, again);
            match reply {
                Reply::Done(rendering) if rendering.messages.is_empty() => {
                    return Err(Setback::new(ErrorKind::Internal, "it gave no messages"));
                }
                Reply::Done(rendering) => {
                    let hazard = hazards::in_messages(&rendering.messages);
                    self.ledger.judge(Rule::ClientCommands, form, hazard);
                    return Ok(());
                }
                Reply::Ask(question) => {
                    content::text(self.ledger, form, "its question", &question.message);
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
        Err(Setback::new(kind, message))
    }

    async fn messages(&mut self, form: Form<'_>, sample: &Sample, draft: &Rendering<Draft>) {
        content::text(
            self.ledger,
            form,
            "its description",
            draft.description.as_deref().unwrap_or_default(),
        );
        let starts_otherwise = draft
            .messages
            .first()
            .is_some_and(|first| !matches!(first.content, Draft::Ready(Content::Text(_))));
        self.ledger.judge(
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
                    content::text(self.ledger, form, &format!("message {number}"), text)
                }
                Content::Image(media) => {
                    content::mime_type(self.ledger, form, Some(&media.mime_type), Some("image"))
                }
                Content::Audio(media) => {
                    content::mime_type(self.ledger, form, Some(&media.mime_type), Some("audio"))
                }
                Content::Resource(inline) => content::contents(self.ledger, form, inline),
                Content::Link(link) => {
                    self.ledger.fail(
                        Rule::ClientContent,
                        form,
                        format!("message {number} is a link"),
                    );
                    // A plugin may pass on as a link whatever text it was given.
                    if !sample.guessed_part_of(&link.uri) || self.stage.claims(&link.uri) {
                        content::listing(self.ledger, form, link);
                    }
                    self.link(form, sample, &link.uri).await;
                }
            }
        }
    }

    async fn link(&mut self, form: Form<'_>, sample: &Sample, uri: &str) {
        let is_slip = closest(scheme(uri), self.stage.schemes()).is_some();
        if self.stage.owns_scheme(uri) || is_slip || scheme(uri).is_empty() {
            self.follow(Rule::LinksResolve, form, sample, uri).await;
        } else {
            self.ledger.skip(
                Rule::LinksResolve,
                form,
                format!("{} leads outside the plugin", quoted(uri)),
            );
        }
    }

    async fn embed(&mut self, form: Form<'_>, sample: &Sample, uri: &str, optional: bool) {
        // An optional embed is there for a resource that may be absent.
        if optional
            && self.stage.claims(uri)
            && self.visit(uri).await.is_err_and(|setback| {
                setback.is_refusal() && setback.error.kind == ErrorKind::NotFound
            })
        {
            self.ledger.pass(Rule::EmbedsResolve, form);
        } else {
            self.follow(Rule::EmbedsResolve, form, sample, uri).await;
        }
    }

    async fn follow(&mut self, rule: Rule, form: Form<'_>, sample: &Sample, uri: &str) {
        match self.visit(uri).await {
            Ok(()) => self.ledger.pass(rule, form),
            Err(setback) => {
                let call = format!("{sample}, reading {}", quoted(uri));
                self.blame(rule, form, call, &setback, sample.guessed_part_of(uri));
            }
        }
    }
}
