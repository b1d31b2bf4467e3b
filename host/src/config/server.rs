//! The keys that concern the whole server.

use std::{sync::Arc, time::Duration};

use base64::prelude::*;

use super::{
    auth,
    error::ConfigError,
    keys,
    node::{Node, Result},
    types::{HttpConfig, LogFormat, RateLimit, ServerConfig},
};

/// A key in error keeps its `previous` value.
pub fn read(root: &Node, previous: &ServerConfig) -> (ServerConfig, Vec<ConfigError>) {
    let mut errors = Vec::from_iter(root.only(keys::SERVER).err());
    let auth = auth::read(root, &previous.auth, &mut errors);
    let mut default = ServerConfig {
        rate_limit: auth.is_required().then(RateLimit::default),
        auth,
        ..ServerConfig::default()
    };
    // The unknown key may be a misspelt `trusted_keys`.
    if root.only(keys::SERVER).is_err() {
        default.trusted_keys.clone_from(&previous.trusted_keys);
    }
    macro_rules! with_keys {
        ($($key:ident: $read:expr,)+) => {
            ServerConfig {
                $($key: root.read_or(stringify!($key), $read, default.$key).unwrap_or_else(|error| {
                    errors.push(error);
                    previous.$key.clone()
                }),)+
                ..default
            }
        };
    }
    let server = with_keys! {
        trusted_keys: trusted_keys,
        tools: Node::flag,
        page_size: count,
        single_message_clients: |node| node.texts().map(Some),
        escape_prompts: Node::flag,
        subscription_interval: wait,
        http: http,
        log_format: log_format,
        rate_limit: rate_limit,
    };
    (server, errors)
}

fn count(node: &Node) -> Result<usize> {
    Ok(node.count()? as usize)
}

fn wait(node: &Node) -> Result<Duration> {
    node.duration(Duration::from_millis(10)..=Duration::from_hours(24))
}

/// An empty list trusts nobody, so that removing the last key does not admit everything.
pub fn trusted_keys(list: &Node) -> Result<Option<Arc<[String]>>> {
    /// An algorithm, a key id and the key itself.
    const KEY_BYTES: usize = 2 + 8 + 32;
    let key = |node: &Node| {
        let text = node.text()?;
        let key = text.trim().lines().last().unwrap_or_default().trim();
        if BASE64_STANDARD
            .decode(key)
            .is_ok_and(|bytes| bytes.len() == KEY_BYTES)
        {
            return Ok(key.to_owned());
        }
        let fix = "give the last line of minisign.pub, which starts with RW";
        Err(node.error("has an entry that is not a minisign public key", fix))
    };
    Ok(Some(list.list(key)?.into()))
}

fn log_format(node: &Node) -> Result<LogFormat> {
    Ok(match node.choice::<String>(keys::LOG_FORMATS)?.as_str() {
        "json" => LogFormat::Json,
        _ => LogFormat::Text,
    })
}

/// `false`, `true`, requests a second, or a table with a burst.
fn rate_limit(node: &Node) -> Result<Option<RateLimit>> {
    if let Some(on) = node.value.as_bool() {
        return Ok(on.then(RateLimit::default));
    }
    let per_second = if node.value.is_table() {
        node.only(keys::RATE_LIMIT)?;
        node.require("per_second", "100")?.count()?
    } else {
        node.count()?
    };
    let burst = node.read("burst", Node::count)?.unwrap_or(per_second * 2);
    Ok(Some(RateLimit { per_second, burst }))
}

fn http(table: &Node) -> Result<HttpConfig> {
    table.only(keys::HTTP)?;
    let default = HttpConfig::default();
    Ok(HttpConfig {
        allowed_hosts: table.read_or("allowed_hosts", |n| n.list(host), Vec::new())?,
        allowed_origins: table.read_or("allowed_origins", |n| n.list(origin), Vec::new())?,
        grants_without_login: table.read_or("grants_without_login", Node::flag, false)?,
        max_sessions: table.read_or("max_sessions", count, default.max_sessions)?,
        max_connections: table.read_or("max_connections", count, default.max_connections)?,
        max_body: table.read_or("max_body", |n| n.size(1 << 10..=1 << 30), default.max_body)?,
        read_timeout: table.read_or("read_timeout", wait, default.read_timeout)?,
    })
}

fn host(node: &Node) -> Result<String> {
    let host = node.expanded()?.to_ascii_lowercase();
    if host.contains(['*', '@']) || host.parse::<http::uri::Authority>().is_err() {
        let fix = "write a name with an optional port, as in \"mcp.example.com\"";
        return Err(node.error("has an entry that is not a host", fix));
    }
    Ok(host)
}

/// As a browser sends it: in lower case, with no default port and no slash at the end.
fn origin(node: &Node) -> Result<String> {
    let url = url::Url::parse(&node.expanded()?).ok();
    let origin = url
        .filter(|url| matches!(url.path(), "" | "/"))
        .and_then(|url| {
            let host = url.host_str().filter(|host| !host.contains('*'))?;
            let port = url.port().map(|port| format!(":{port}"));
            Some(format!(
                "{}://{host}{}",
                url.scheme(),
                port.unwrap_or_default()
            ))
        });
    origin.ok_or_else(|| {
        let fix = "write a scheme and a host, as in \"https://app.example.com\"";
        node.error("has an entry that is not an origin", fix)
    })
}
