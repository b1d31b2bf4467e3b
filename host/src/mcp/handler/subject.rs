//! The prompt or resource that a call is about.

use rmcp::model::ClientRequest::{self, *};

use super::{context::Handler, names, tools};
use crate::{
    catalog::{Catalog, Owner},
    clients::claude_code::HOOK_TOOL,
};

pub enum Subject<'a> {
    Prompt(&'a str),
    Uri(&'a str),
}

/// The subject that the request's own parameters name.
pub fn named(request: &ClientRequest) -> Option<Subject<'_>> {
    match request {
        GetPromptRequest(it) => Some(Subject::Prompt(&it.params.name)),
        ReadResourceRequest(it) => Some(Subject::Uri(&it.params.uri)),
        GetSkillRequest(it) => Some(Subject::Uri(&it.params.uri)),
        SubscribeRequest(it) => Some(Subject::Uri(&it.params.uri)),
        UnsubscribeRequest(it) => Some(Subject::Uri(&it.params.uri)),
        CompleteRequest(it) => (it.params.r#ref.as_prompt_name().map(Subject::Prompt)).or(it
            .params
            .r#ref
            .as_resource_uri()
            .map(Subject::Uri)),
        _ => None,
    }
}

/// Whose prompt or resource the request is about, directly or through a tool.
pub fn owner(handler: &Handler, catalog: &Catalog, request: &ClientRequest) -> Option<Owner> {
    let of_prompt = |name| catalog.prompt_owner(&handler.caller, name);
    let of_uri = |uri| catalog.uri_owner(&handler.caller, uri);
    if let CallToolRequest(it) = request {
        let input = it.params.arguments.as_ref()?;
        return match &*it.params.name {
            "get_prompt" => of_prompt(names::from_model(
                handler,
                catalog,
                tools::prompt_named(input)?,
            )),
            "read_resource" => of_uri(tools::uri_named(input)?),
            _ => None,
        };
    }
    match named(request)? {
        Subject::Prompt(name) => of_prompt(names::from_client(handler, catalog, name)),
        Subject::Uri(uri) => of_uri(uri),
    }
}

/// Whether a request can be answered before any plugin has loaded.
pub fn needs_no_plugin(request: &ClientRequest) -> bool {
    match request {
        InitializeRequest(_) | DiscoverRequest(_) | PingRequest(_) | ListToolsRequest(_) => true,
        CallToolRequest(it) => it.params.name == HOOK_TOOL,
        _ => false,
    }
}

/// At the start, waits until what a request needs has loaded: its own plugin, or for a list all.
pub async fn wait_for_plugins(handler: &Handler, request: &ClientRequest) {
    if !needs_no_plugin(request) {
        let suffices = |catalog: &Catalog| {
            owner(handler, catalog, request).is_some_and(|it| catalog.is_ready(it))
        };
        handler.server.live.catalog_with(suffices).await;
    }
}
