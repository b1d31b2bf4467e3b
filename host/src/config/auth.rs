//! The `[auth]` table.

use std::collections::HashMap;

use jsonwebtoken::Algorithm;
use prompthost_core::grants::{Secret, policy::is_loopback};
use url::Url;

use super::{
    error::ConfigError,
    keys,
    node::{Node, Result},
    types::{AuthConfig, OauthConfig, TokenConfig},
};

/// A shorter token could be guessed.
const MIN_TOKEN_LENGTH: usize = 16;

/// A token in error is left out, so that it cannot hold back the revocation of another. No edit
/// turns login off in a running server, whose config is `previous`.
pub fn read(root: &Node, previous: &AuthConfig, errors: &mut Vec<ConfigError>) -> AuthConfig {
    let mut auth = written(root, previous, errors);
    auth.still_required = previous.is_required() && auth.tokens.is_empty() && auth.oauth.is_none();
    auth.lost_proxy = (previous.proxy || previous.lost_proxy) && !auth.is_set();
    auth
}

fn written(root: &Node, previous: &AuthConfig, errors: &mut Vec<ConfigError>) -> AuthConfig {
    let Some(table) = root.get("auth") else {
        // The error may be a misspelt `[auth]`.
        return if errors.is_empty() {
            AuthConfig::default()
        } else {
            previous.clone()
        };
    };
    errors.extend(table.only(keys::AUTH).err());
    let proxy = noting(errors, table.read("proxy", Node::flag));
    let oauth = noting(errors, table.read("oauth", oauth));
    let tables = noting(errors, table.read("tokens", Node::entries)).flatten();
    let mut owners = HashMap::new();
    let tokens = tables.iter().flatten();
    let tokens = tokens.filter_map(|(name, table)| noting(errors, token(name, table, &mut owners)));
    AuthConfig {
        tokens: tokens.collect(),
        proxy: proxy.map_or(previous.proxy, Option::unwrap_or_default),
        oauth: oauth.unwrap_or_else(|| previous.oauth.clone()),
        ..AuthConfig::default()
    }
}

fn noting<T>(errors: &mut Vec<ConfigError>, result: Result<T>) -> Option<T> {
    result.map_err(|error| errors.push(error)).ok()
}

fn token(name: &str, table: &Node, owners: &mut HashMap<String, String>) -> Result<TokenConfig> {
    table.only(keys::TOKEN)?;
    let node = table.require("token", "\"${VARIABLE}\"")?;
    let token = node.expanded()?.trim().to_owned();
    if token.len() < MIN_TOKEN_LENGTH || !token.bytes().all(|b| b.is_ascii_graphic()) {
        return Err(node.error(
            format!("must be {MIN_TOKEN_LENGTH} or more ASCII characters with no spaces"),
            "make one with `openssl rand -hex 32`",
        ));
    }
    if let Some(owner) = owners.insert(token.clone(), name.to_owned()) {
        let cause = format!("is the same as the token of `{owner}`");
        return Err(node.error(cause, "give each caller a token of its own"));
    }
    Ok(TokenConfig {
        name: name.to_owned(),
        token: Secret::new(token),
        groups: table.read("groups", Node::texts)?.unwrap_or_default(),
    })
}

fn oauth(table: &Node) -> Result<OauthConfig> {
    table.only(keys::OAUTH)?;
    let issuer = table.require("issuer", "\"https://login.example.com\"")?;
    let audience = table.require("audience", "\"https://mcp.example.com/mcp\"")?;
    let all = keys::ALGORITHMS.iter().flat_map(|name| name.parse());
    Ok(OauthConfig {
        issuer: secure_url(&issuer)?.1,
        audience: audience.url()?.1,
        jwks_url: table.read("jwks_url", secure_url)?.map(|(url, _)| url),
        algorithms: table.read_or("algorithms", algorithms, all.collect())?,
        groups_claim: table.read_or("groups_claim", Node::text, "groups".into())?,
        scopes: table.read("scopes", |n| n.list(scope))?.unwrap_or_default(),
    })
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
    let scope = node.text()?;
    let allowed = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if scope.is_empty() || !scope.bytes().all(allowed) {
        let fix = "list each scope on its own, without spaces or quotes inside it";
        return Err(node.error("has an entry that is not a scope", fix));
    }
    Ok(scope)
}
