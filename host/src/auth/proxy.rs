//! Who a request is from, by the word of a proxy that has logged them in.

use std::net::IpAddr;

use http::{HeaderMap, HeaderName};
use prompthost_core::model::Caller;

use super::login::Rejection;
use crate::config::ProxyConfig;

/// Room for any email address. The name goes into every audit line.
const MAX_NAME: usize = 256;

pub const UNUSED_PROXY: &str = "`proxy = true` lets nobody in beside OAuth, whose clients \
    log in only once they are refused; to have both, replace it with [auth.proxy] and \
    `addresses = [\"127.0.0.1\"]`, or wherever the proxy connects from, and have the proxy set \
    X-Forwarded-User and X-Forwarded-Groups";

pub fn caller(
    proxy: &ProxyConfig,
    headers: &HeaderMap,
    address: IpAddr,
) -> Result<Caller, Rejection> {
    // A listener on `[::]` sees IPv4 clients at mapped addresses.
    let address = address.to_canonical();
    if !proxy.addresses.iter().any(|it| it.contains(&address)) {
        return Err(Rejection::Missing(
            "it has no bearer token, and its address is not among the proxy's",
        ));
    }
    let user = only(headers, &proxy.user_header)?.trim();
    if user.is_empty() {
        return Err(Rejection::Missing(
            "it has no bearer token, and the proxy names no user",
        ));
    }
    if user.len() > MAX_NAME || user.contains(char::is_control) {
        return Err(Rejection::Missing(
            "the proxy's name for the user is over 256 bytes, or has a control character",
        ));
    }
    let groups = (proxy.groups_header.as_ref()).map_or(Ok(""), |name| only(headers, name))?;
    let groups = groups.split(',').map(str::trim).filter(|it| !it.is_empty());
    Ok(Caller::user(
        format!("{}:{user}", Caller::PROXY),
        groups.map(String::from).collect(),
    ))
}

/// A header's one value, or nothing. A second may be the client's own, which the proxy left in.
fn only<'a>(headers: &'a HeaderMap, name: &HeaderName) -> Result<&'a str, Rejection> {
    let mut values = headers.get_all(name).iter();
    match (values.next(), values.next()) {
        (None, _) => Ok(""),
        (Some(value), None) => str::from_utf8(value.as_bytes())
            .map_err(|_| Rejection::Missing("one of the proxy's headers is not UTF-8")),
        _ => Err(Rejection::Missing(
            "one of the proxy's headers is repeated; the proxy must overwrite it",
        )),
    }
}
