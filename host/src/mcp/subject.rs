//! The prompt or resource that a call is about.

use super::{
    call::{Call, Invocation, List, Reference},
    server::Origin,
    slash, tools,
};
use crate::{
    catalog::{Catalog, Owner},
    loader::Live,
};

/// At the start, waits until what `call` needs has loaded: its own plugin, or for a list all of them.
pub async fn wait_for_plugins(live: &Live, call: &Call, origin: &Origin<'_>) {
    let needs_none = matches!(
        call,
        Call::Initialize(_)
            | Call::Discover
            | Call::Ping
            | Call::HoldText(_)
            | Call::List(List::Tools, _)
    );
    if !needs_none {
        let (_, subject) = describe(call);
        let owner = |catalog: &Catalog| subject.as_ref()?.owner(catalog, origin);
        live.catalog_with(|catalog| owner(catalog).is_some_and(|it| catalog.is_ready(it)))
            .await;
    }
}

pub enum Subject<'a> {
    Prompt(&'a str),
    /// As a model may spell it.
    PromptForModel(&'a str),
    Uri(&'a str),
}

impl Subject<'_> {
    pub fn owner(&self, catalog: &Catalog, origin: &Origin) -> Option<Owner> {
        let (caller, quirks) = (origin.caller, origin.client.quirks);
        match *self {
            Self::Prompt(name) => {
                catalog.prompt_owner(caller, slash::own_name(catalog, caller, quirks, name))
            }
            Self::PromptForModel(name) => {
                catalog.prompt_owner(caller, tools::own_name(catalog, origin, name))
            }
            Self::Uri(uri) => catalog.uri_owner(caller, uri),
        }
    }
}

/// The call's method, and its subject if it has one.
pub fn describe(call: &Call) -> (&'static str, Option<Subject<'_>>) {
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
