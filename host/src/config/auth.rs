//! The `[auth]` table.

mod oauth;
mod proxy;
mod tokens;

use super::{
    error::ConfigError,
    keys,
    node::{Node, Result},
    types::AuthConfig,
};

/// A token in error is left out, so that it cannot hold back the revocation of another. No edit
/// turns login off in a running server, whose config is `previous`.
pub fn read(root: &Node, previous: &AuthConfig, errors: &mut Vec<ConfigError>) -> AuthConfig {
    let mut auth = written(root, previous, errors);
    auth.still_required = previous.is_required() && !auth.has_login();
    auth.had_unnamed_proxy = auth.still_required && previous.admits_unnamed_proxy();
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
    let (proxy, named_proxy) = noting(errors, table.read("proxy", proxy::read)).map_or_else(
        || (previous.proxy, previous.named_proxy.clone()),
        Option::unwrap_or_default,
    );
    let oauth = noting(errors, table.read("oauth", oauth::read));
    let tables = noting(errors, table.read("tokens", Node::entries)).flatten();
    AuthConfig {
        proxy,
        named_proxy,
        oauth: oauth.unwrap_or_else(|| previous.oauth.clone()),
        ..tokens::read(&tables.unwrap_or_default(), errors)
    }
}

fn noting<T>(errors: &mut Vec<ConfigError>, result: Result<T>) -> Option<T> {
    result.map_err(|error| errors.push(error)).ok()
}
