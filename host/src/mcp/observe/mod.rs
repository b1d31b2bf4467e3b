//! Counts and audits each call. Only what the server or a plugin's manifest wrote is recorded,
//! never text from the request, so no argument's value can be.

mod metrics;

use std::{sync::Arc, time::Instant};

use serde::Serialize;

pub use self::metrics::Metrics;
use super::{
    call::{Call, Invocation, List, Reference},
    server::Origin,
    slash, tools,
};
use crate::{
    catalog::{Catalog, Owner},
    loader::Live,
    log,
    model::{Caller, ErrorKind},
};

/// A call under way, recorded when dropped.
pub struct Observation<'a> {
    metrics: Option<&'a Metrics>,
    audited: bool,
    caller: &'a Caller,
    method: &'static str,
    /// Keeps the owner's names alive without copying them.
    owner: Option<(Arc<Catalog>, Owner)>,
    start: Instant,
    outcome: &'static str,
}

#[derive(Serialize)]
struct Record<'a> {
    caller: &'a str,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    item: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plugin: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<&'a str>,
    outcome: &'a str,
    duration_us: u64,
}

impl<'a> Observation<'a> {
    /// `None` if nobody is watching.
    pub async fn start(
        live: &Live,
        metrics: Option<&'a Metrics>,
        origin: &Origin<'a>,
        call: &Call,
    ) -> Option<Self> {
        let (caller, quirks) = (origin.caller, origin.client.quirks);
        let audited = caller.is_logged_in() || log::is_json();
        if !audited && metrics.is_none() {
            return None;
        }
        let (method, subject) = describe(call);
        let mut observation = Self {
            metrics,
            audited,
            caller,
            method,
            owner: None,
            start: Instant::now(),
            outcome: "cancelled",
        };
        if let Some(subject) = subject {
            let catalog = live.catalog().await;
            let owner = match subject {
                Subject::Prompt(name) => {
                    catalog.prompt_owner(caller, slash::own_name(&catalog, caller, quirks, name))
                }
                Subject::PromptForModel(name) => {
                    catalog.prompt_owner(caller, tools::own_name(&catalog, origin, name))
                }
                Subject::Uri(uri) => catalog.uri_owner(caller, uri),
            };
            observation.owner = owner.map(|owner| (catalog, owner));
        }
        Some(observation)
    }

    pub fn end(mut self, failure: Option<ErrorKind>) {
        self.outcome = match failure {
            None => "ok",
            Some(ErrorKind::InvalidArgument) => "invalid-argument",
            Some(ErrorKind::NotFound) => "not-found",
            Some(ErrorKind::Denied) => "denied",
            Some(ErrorKind::Unavailable) => "unavailable",
            Some(ErrorKind::Internal) => "internal",
            Some(ErrorKind::Trap) => "trap",
            Some(ErrorKind::Limit) => "limit",
        };
    }
}

impl Drop for Observation<'_> {
    fn drop(&mut self) {
        let time = self.start.elapsed();
        let (entry, item) = self
            .owner
            .as_ref()
            .map(|(catalog, owner)| catalog.owned(*owner))
            .unzip();
        let plugin = entry.map(|entry| entry.name.as_str());
        if let Some(metrics) = self.metrics {
            metrics.count(plugin.unwrap_or_default(), self.method, self.outcome, time);
        }
        if self.audited {
            log::audit(&Record {
                caller: self.caller.name(),
                method: self.method,
                item,
                plugin,
                sha256: entry.and_then(|entry| Some(entry.state.as_ref().ok()?.plugin.digest())),
                outcome: self.outcome,
                duration_us: time.as_micros() as u64,
            });
        }
    }
}

enum Subject<'a> {
    Prompt(&'a str),
    /// As a model may spell it.
    PromptForModel(&'a str),
    Uri(&'a str),
}

fn describe(call: &Call) -> (&'static str, Option<Subject<'_>>) {
    match call {
        Call::GetPrompt(invocation) => ("prompts/get", Some(Subject::Prompt(&invocation.name))),
        Call::Read(uri) => ("resources/read", Some(Subject::Uri(uri))),
        Call::GetSkill(uri) => ("skills/get", Some(Subject::Uri(uri))),
        Call::Subscribe(uri) => ("resources/subscribe", Some(Subject::Uri(uri))),
        Call::Unsubscribe(uri) => ("resources/unsubscribe", Some(Subject::Uri(uri))),
        Call::Complete(completing) => match &completing.reference {
            Reference::Prompt { name } => ("completion/complete", Some(Subject::Prompt(name))),
            Reference::Template { uri } => ("completion/complete", Some(Subject::Uri(uri))),
        },
        Call::UseTool(invocation) => ("tools/call", tool_subject(invocation)),
        Call::HoldText(_) => ("tools/call", None),
        Call::List(List::Prompts, _) => ("prompts/list", None),
        Call::List(List::Resources, _) => ("resources/list", None),
        Call::List(List::Templates, _) => ("resources/templates/list", None),
        Call::List(List::Tools, _) => ("tools/list", None),
        Call::List(List::Skills, _) => ("skills/list", None),
        Call::Listen(_) => ("subscriptions/listen", None),
        Call::Initialize(_) => ("initialize", None),
        Call::Discover => ("server/discover", None),
        Call::Ping => ("ping", None),
    }
}

fn tool_subject(invocation: &Invocation) -> Option<Subject<'_>> {
    let input = &invocation.arguments;
    match invocation.name.as_str() {
        "get_prompt" => tools::prompt_named(input).map(Subject::PromptForModel),
        "read_resource" => tools::uri_named(input).map(Subject::Uri),
        _ => None,
    }
}
