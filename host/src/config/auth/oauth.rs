//! The `[auth.oauth]` table.

use jsonwebtoken::Algorithm;
use prompthost_core::grants::policy::is_loopback;
use url::Url;

use crate::config::{
    keys,
    node::{Node, Result},
    types::OauthConfig,
};

pub fn read(table: &Node) -> Result<OauthConfig> {
    table.only(keys::OAUTH)?;
    let issuer = secure_url(&table.require("issuer", "\"https://login.example.com\"")?)?.1;
    let resource = resource(table)?;
    let scopes = |node: &Node| node.list(scope);
    let required = table.read_or("scopes", scopes, Vec::new())?;
    let all = keys::ALGORITHMS.iter().flat_map(|name| name.parse());
    Ok(OauthConfig {
        authorization_server: table
            .read("authorization_server", secure_url)?
            .map_or_else(|| issuer.clone(), |(_, text)| text),
        issuer,
        audience: table.read_or("audience", audience, resource.clone())?,
        resource,
        jwks_url: table.read("jwks_url", secure_url)?.map(|(url, _)| url),
        algorithms: table.read_or("algorithms", algorithms, all.collect())?,
        user_claim: table.read_or("user_claim", Node::text, "sub".into())?,
        groups_claim: table.read_or("groups_claim", Node::text, "groups".into())?,
        roles_claim: table.read_or("roles_claim", Node::text, "roles".into())?,
        roles: table.read_or("roles", Node::texts, Vec::new())?,
        request_scopes: table.read_or("request_scopes", scopes, required.clone())?,
        scopes: required,
    })
}

/// An `audience` that is a URL can stand for it.
fn resource(table: &Node) -> Result<String> {
    const EXAMPLE: &str = "\"https://mcp.example.com/mcp\"";
    let Some(audience) = table
        .get("audience")
        .filter(|_| table.get("resource").is_none())
    else {
        return Ok(table.require("resource", EXAMPLE)?.url()?.1);
    };
    if !audience
        .expanded()?
        .to_ascii_lowercase()
        .starts_with("http")
    {
        let fix =
            format!("keep it, and add the URL that clients connect to as resource = {EXAMPLE}");
        return Err(audience.error("is not this server's URL", fix));
    }
    Ok(audience.url()?.1)
}

fn audience(node: &Node) -> Result<String> {
    let audience = node.expanded()?.trim().to_owned();
    if audience.is_empty() {
        return Err(node.error("is empty", "give what the tokens have in `aud`"));
    }
    Ok(audience)
}

/// Whoever could alter the keys on their way could sign tokens.
fn secure_url(node: &Node) -> Result<(Url, String)> {
    let (url, text) = node.url()?;
    if url.scheme() != "https" && !is_loopback(&url) {
        return Err(node.error(
            "is not encrypted",
            "use https://; http:// is for loopback only",
        ));
    }
    Ok((url, text))
}

fn algorithms(node: &Node) -> Result<Vec<Algorithm>> {
    let algorithms = node.list(|name| name.choice(keys::ALGORITHMS))?;
    if algorithms.is_empty() {
        return Err(node.error("is empty", "name at least one, or remove the key"));
    }
    Ok(algorithms)
}

/// RFC 6749's `scope-token`, which is safe inside a quoted header value.
fn scope(node: &Node) -> Result<String> {
    let scope = node.expanded()?;
    let allowed = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if scope.is_empty() || !scope.bytes().all(allowed) {
        let fix = "list each scope on its own, without spaces or quotes inside it";
        return Err(node.error("has an entry that is not a scope", fix));
    }
    Ok(scope)
}
