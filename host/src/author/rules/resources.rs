//! The rules about resources, templates and paging.

use std::collections::HashSet;

use bytesize::ByteSize;
use prompthost_core::{
    declared::Route,
    model::{Caller, Size, Template, Values, text::quoted},
};

use super::{
    calls::{RuleRun, is_limit},
    content,
};
use crate::author::{
    failed_call::CallResult,
    form::Form,
    harness::{LISTED_BYTES, PAGES},
    rule::Rule,
    sample::Sample,
};

pub const LIST: &str = "its list of resources";

impl RuleRun<'_> {
    /// Reads a URI, and the first time holds the answer to the rules.
    pub(super) async fn visit(&mut self, uri: &str) -> CallResult<()> {
        if let Some(outcome) = self.visited.get(uri) {
            return outcome.clone();
        }
        let outcome = self.examine(uri).await;
        self.visited.insert(uri.to_owned(), outcome.clone());
        outcome
    }

    async fn examine(&mut self, uri: &str) -> CallResult<()> {
        let reading = self.harness.read(uri).await?;
        let subject = match self.harness.catalog.template_of(&Caller::Local, uri) {
            Some(template) => format!("template {}", quoted(&template.uri_template)),
            None => format!("resource {}", quoted(uri)),
        };
        let again = self.harness.read(uri).await.map(|again| again.contents);
        self.compare(
            &subject,
            format!("reading {}", quoted(uri)),
            &reading.contents,
            again,
        );
        for contents in &reading.contents {
            content::contents(self.findings, &subject, contents);
            if contents.uri != uri
                && let Err(failed) = self.harness.read(&contents.uri).await
            {
                let call = format!(
                    "{} answers as {}, which does not read",
                    quoted(uri),
                    quoted(&contents.uri)
                );
                self.blame(Rule::ResourcesRead, &subject, call, &failed, false);
            }
        }
        Ok(())
    }

    /// Keeps the samples whose URIs lead back to this template with the same values.
    pub(super) fn round_trip(
        &mut self,
        template: &Template,
        route: &Route,
        mut samples: Vec<Sample>,
    ) -> Vec<Sample> {
        let (rule, form) = (Rule::TemplateRoundTrip, Form::Template(template, route));
        let sorted = |mut values: Values| {
            values.sort();
            values
        };
        let mut taken = None;
        samples.retain(|sample| {
            let uri = route.template.expand(&sample.values);
            let found = route.template.matches(&uri);
            if found.clone().map(sorted) != Some(sorted(sample.values.clone())) {
                let back = found.map_or("does not match it".into(), |values| {
                    format!("reads back {}", Sample::from(values))
                });
                let message = format!("{sample} it gives {}, which {back}", quoted(&uri));
                if sample.is_guessed() {
                    self.findings.doubt(rule, form, message);
                } else {
                    self.findings.fail(rule, form, message);
                }
                return false;
            }
            // A more specific claim may take some of its URIs, but not all.
            let is_own = self.harness.catalog.template_of(&Caller::Local, &uri) == Some(template);
            if !is_own {
                taken = Some(uri);
            }
            is_own
        });
        match taken {
            _ if !samples.is_empty() => self.findings.pass(rule, form),
            Some(uri) => self.findings.fail(
                rule,
                form,
                format!(
                    "another claim takes every URI tried, such as {}",
                    quoted(&uri)
                ),
            ),
            None => self.findings.doubt(rule, form, "no URI could be made"),
        }
        if samples.is_empty() {
            self.findings
                .skip(Rule::ResourcesRead, form, "no URI leads to it");
        }
        samples
    }

    /// Reads every fixed resource, and every one that the plugin lists page by page.
    pub(super) async fn listed_resources(&mut self) {
        let manifest = self.harness.manifest();
        let mut uris: Vec<_> = manifest
            .resources
            .iter()
            .map(|resource| resource.uri.clone())
            .collect();
        if manifest.lists_resources {
            uris.extend(self.pages().await);
        }
        let mut uris = uris.iter();
        for uri in uris.by_ref() {
            let subject = format!("resource {}", quoted(uri));
            let outcome = self.visit(uri).await;
            match &outcome {
                Ok(()) => self.findings.pass(Rule::ResourcesRead, subject),
                Err(failed) => {
                    self.blame(Rule::ResourcesRead, &subject, "reading it", failed, false);
                    self.unanswered(subject);
                }
            }
            if is_limit(&outcome) {
                break;
            }
        }
        if uris.len() > 0 {
            self.findings.skip(
                Rule::ResourcesRead,
                LIST,
                format!("{} more were left unread once one hit a limit", uris.len()),
            );
        }
    }

    /// The listed URIs that the plugin claims; none unless the list ends.
    async fn pages(&mut self) -> Vec<String> {
        let (mut uris, mut listed, mut cursors) = (Vec::new(), HashSet::new(), HashSet::new());
        let (mut cursor, mut bytes) = (None, 0);
        for number in 1..=PAGES {
            let call = format!("page {number}");
            let page = match self.harness.page(cursor.clone()).await {
                Ok(page) => page,
                Err(failed) => {
                    self.blame(Rule::PagingEnds, LIST, call, &failed, false);
                    self.unanswered(LIST);
                    break;
                }
            };
            let again = self.harness.page(cursor).await;
            self.compare(LIST, &call, &page, again);
            bytes += page.items.size();
            for resource in page.items {
                let subject = format!("resource {}", quoted(&resource.uri));
                content::listing(self.findings, &subject, &resource);
                let is_claimed = self.harness.claims(&resource.uri);
                self.findings.judge(
                    Rule::ListedUris,
                    subject,
                    (!is_claimed).then_some("it matches no template or fixed URI"),
                );
                if !listed.insert(resource.uri.clone()) {
                    self.findings.fail(
                        Rule::PagingEnds,
                        LIST,
                        format!("{call} lists {} again", quoted(&resource.uri)),
                    );
                } else if is_claimed {
                    uris.push(resource.uri);
                }
            }
            let Some(next) = page.next_cursor else {
                self.findings.pass(Rule::PagingEnds, LIST);
                return uris;
            };
            if !cursors.insert(next.clone()) {
                self.findings.fail(
                    Rule::PagingEnds,
                    LIST,
                    format!("{call} repeats the cursor {}", quoted(&next)),
                );
                break;
            }
            if number == PAGES || bytes > LISTED_BYTES {
                let message = format!(
                    "it has not ended after {number} pages and {}",
                    ByteSize(bytes as u64)
                );
                self.findings.fail(Rule::PagingEnds, LIST, message);
                break;
            }
            cursor = Some(next);
        }
        for rule in [Rule::ListedUris, Rule::ResourcesRead] {
            self.findings
                .skip(rule, LIST, "it could not be listed to its end");
        }
        Vec::new()
    }
}
