//! `/ui/clients`: what `prompthost connect` would print for each client.

use http::StatusCode;
use prompthost_core::model::Caller;
use serde_json::{Value, json};
use url::Url;

use crate::{
    clients::{
        SETUPS,
        setup::{Setup, TOKEN_VARIABLE, Target, Variables},
    },
    mcp::{server::Server, transport::http::response::Refusal},
};

/// `url` is the MCP endpoint's as the browser sees it, which a server behind a proxy cannot know.
pub fn list(server: &Server, caller: &Caller, url: &str) -> Result<Value, Refusal> {
    let remote;
    let target = match &server.local_page {
        Some(page) => &page.target,
        None => {
            remote = at_url(url, caller)?;
            &remote
        }
    };
    let (url, variables) = match target {
        Target::Launch(launch) => (None, Vec::from_iter(&launch.needed)),
        Target::Url {
            url,
            token_variable,
        } => (Some(url), Vec::from_iter(token_variable)),
    };
    Ok(json!({
        "clients": SETUPS.map(|client| describe(client, target)),
        "url": url,
        "variables": variables,
    }))
}

fn at_url(url: &str, caller: &Caller) -> Result<Target, Refusal> {
    let url = Url::parse(url).ok();
    let url = url.filter(|it| matches!(it.scheme(), "http" | "https"));
    let message = "`url` must be the http:// or https:// URL of the MCP endpoint";
    // A client logs in to an issuer or a proxy by itself.
    let has_token = caller.name().starts_with("token:");
    Ok(Target::Url {
        url: url
            .ok_or(Refusal::new(StatusCode::BAD_REQUEST, message))?
            .into(),
        token_variable: has_token.then(|| TOKEN_VARIABLE.into()),
    })
}

fn describe(client: &Setup, target: &Target) -> Value {
    let by_hand = client.by_hand(target);
    let own_file = client.path().ok().map(|it| it.display().to_string());
    // This machine's folders are not a remote caller's.
    let own_file = own_file.filter(|_| matches!(target, Target::Launch(_)));
    let file = own_file.unwrap_or(client.usual_file.into());
    json!({
        "id": client.id,
        "title": client.title,
        "text": by_hand.as_ref().ok(),
        "obstacle": by_hand.as_ref().err().map(ToString::to_string),
        "file": client.command.is_none().then_some(file),
        "command": client.connect_command(target),
        "hasHook": client.hook.is_some(),
        "passesVariables": client.variables != Variables::FilledIn,
    })
}
