//! Checks a request's `Host` and `Origin`, so that a web page cannot have a browser use the server.

use std::net::IpAddr;

use http::{
    HeaderValue, StatusCode, Uri,
    header::{HOST, ORIGIN},
    request::Parts,
    uri::Authority,
};
use prompthost_core::model::text::quoted;

use super::response::Refusal;
use crate::config::{HttpConfig, OauthConfig, ServerConfig};

/// Refuses a request that a web page may have had a browser send.
pub fn check_site(head: &Parts, config: &ServerConfig) -> Result<(), Refusal> {
    check_host(head, config, is_loopback)?;
    check_origin(head, &config.http)
}

/// Prometheus asks for each replica by its address, which no web page can make its own name.
pub fn check_scraper(head: &Parts, config: &ServerConfig) -> Result<(), Refusal> {
    check_host(head, config, |host| {
        is_loopback(host) || address(host).is_some()
    })
}

/// A web page can point its own name at this machine, but cannot change the `Host` it sends.
fn check_host(
    head: &Parts,
    config: &ServerConfig,
    is_safe: fn(&Authority) -> bool,
) -> Result<(), Refusal> {
    let mut values = head.headers.get_all(HOST).iter();
    let (Some(value), None) = (values.next(), values.next()) else {
        let message = "the request needs exactly one Host header";
        return Err(Refusal::new(StatusCode::BAD_REQUEST, message));
    };
    let is_allowed = |host: Authority| {
        let listed = |entry: &String| {
            entry.eq_ignore_ascii_case(host.host()) || entry.eq_ignore_ascii_case(host.as_str())
        };
        let is_resource = |oauth: &OauthConfig| {
            let resource = oauth.resource.parse::<Uri>();
            resource.is_ok_and(|it| {
                it.host()
                    .is_some_and(|it| it.eq_ignore_ascii_case(host.host()))
            })
        };
        is_safe(&host)
            || config.http.allowed_hosts.iter().any(listed)
            || config.auth.oauth.as_ref().is_some_and(is_resource)
    };
    if Authority::try_from(value.as_bytes()).is_ok_and(is_allowed) {
        return Ok(());
    }
    Err(forbidden("Host", value, "allowed_hosts"))
}

fn check_origin(head: &Parts, config: &HttpConfig) -> Result<(), Refusal> {
    let is_local = |origin: &HeaderValue| {
        let origin = origin.as_bytes();
        let host = (origin.strip_prefix(b"http://")).or(origin.strip_prefix(b"https://"));
        host.is_some_and(|host| Authority::try_from(host).is_ok_and(|host| is_loopback(&host)))
    };
    // The server's own page. A proxy may drop the port from `Host`, so the browser's word comes first.
    let is_own = |origin: &HeaderValue| match head.headers.get("sec-fetch-site") {
        Some(site) => site == "same-origin",
        None => {
            let host = origin.to_str().ok().and_then(|it| it.split_once("://"));
            (host.zip(head.headers.get(HOST)))
                .is_some_and(|((_, it), own)| it.as_bytes().eq_ignore_ascii_case(own.as_bytes()))
        }
    };
    let mut origins = head.headers.get_all(ORIGIN).iter();
    match origins.find(|origin| !is_local(origin) && !is_listed(origin, config) && !is_own(origin))
    {
        Some(origin) => Err(forbidden("Origin", origin, "allowed_origins")),
        None => Ok(()),
    }
}

/// Whether the admin named this origin, so that its pages may also read the responses.
pub fn is_listed(origin: &HeaderValue, config: &HttpConfig) -> bool {
    let mut entries = config.allowed_origins.iter();
    entries.any(|entry| entry.as_bytes().eq_ignore_ascii_case(origin.as_bytes()))
}

fn is_loopback(authority: &Authority) -> bool {
    let host = authority.host();
    let is_local = address(authority).is_some_and(|it| it.is_loopback())
        || host.eq_ignore_ascii_case("localhost");
    is_local && !authority.as_str().contains('@')
}

pub fn address(authority: &Authority) -> Option<IpAddr> {
    authority.host().trim_matches(['[', ']']).parse().ok()
}

fn forbidden(header: &str, value: &HeaderValue, key: &str) -> Refusal {
    let value = quoted(&String::from_utf8_lossy(value.as_bytes()));
    let message = format!("the {header} {value} is not allowed; add it to `{key}` under [http]");
    Refusal::new(StatusCode::FORBIDDEN, message)
}
