//! The web page: its static files, and under `/ui/` the data that MCP has no method for.
//!
//! The page gets prompts and completes arguments through the MCP endpoint, like any client.

mod assets;
mod changes;
mod clients;
mod plugins;
mod prompts;
mod query;

use http::{
    HeaderName, Method, StatusCode,
    header::{
        ALLOW, CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
    },
    request::Parts,
};
use prompthost_core::long_work;
use serde_json::json;

use self::query::Query;
use super::{
    connection::Connection,
    response::{self, Refusal, Response},
    site,
};
use crate::{
    auth::{Authenticator, Credentials},
    mcp::server::Server,
};

/// Only the page's own files load, and Trusted Types leave no way to turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

pub fn serves(path: &str) -> bool {
    path == "/" || path.starts_with("/ui/")
}

pub async fn respond(
    server: &Server,
    authenticator: &Authenticator,
    head: &Parts,
    connection: &Connection,
) -> Result<Response, Refusal> {
    let mut outcome = route(server, authenticator, head, connection).await;
    let response = outcome.as_mut().unwrap_or_else(Refusal::as_mut);
    let named = HeaderName::from_static;
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "no-referrer"),
        (CACHE_CONTROL, "no-store"),
        (named("cross-origin-opener-policy"), "same-origin"),
        (named("cross-origin-resource-policy"), "same-origin"),
    ] {
        response::set(response, name, value);
    }
    outcome
}

async fn route(
    server: &Server,
    authenticator: &Authenticator,
    head: &Parts,
    connection: &Connection,
) -> Result<Response, Refusal> {
    let (config, path) = (server.live.server(), head.uri.path());
    site::check_site(head, &config)?;
    if !matches!(head.method, Method::GET | Method::HEAD) {
        let message = "the page is read-only; the MCP endpoint is /mcp";
        let mut refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, message);
        response::set(refusal.as_mut(), ALLOW, "GET, HEAD");
        return Err(refusal);
    }
    if let Some(asset) = assets::find(path) {
        return Ok(asset);
    }
    let login = authenticator.admit(&head.headers, connection.address, &config);
    let caller = &login.await?.caller;
    connection.assign(caller, config.http.max_connections)?;
    let query = &Query::of(&head.uri)?;
    // As with MCP's lists, nobody sees a catalog that is still loading.
    server.live.settled().await;
    let data = if path == "/ui/changes" {
        let credentials = Credentials::of(&head.headers, connection.address, &config);
        let lapse = authenticator.lapse(&server.live, &credentials, caller);
        json!({ "state": changes::wait(server, caller, query.get("seen"), lapse).await })
    } else {
        let catalog = &server.live.catalog_for(caller).await;
        long_work::run(true, || match path {
            "/ui/prompts" => prompts::list(catalog, caller, query),
            "/ui/prompt" => prompts::one(catalog, caller, query.get("name")),
            "/ui/plugins" => Ok(plugins::list(server, catalog, caller)),
            "/ui/clients" => clients::list(server, caller, query.get("url")),
            _ => Err(Refusal::new(StatusCode::NOT_FOUND, "the page is at /")),
        })?
    };
    Ok(response::json(StatusCode::OK, data.to_string()))
}
