//! `proxy = true`, or the `[auth.proxy]` table.

use std::net::IpAddr;

use http::{HeaderName, header::AUTHORIZATION};
use ipnet::IpNet;

use crate::config::{
    keys,
    node::{Node, Result},
    types::ProxyConfig,
};

/// Returns the flag, or else the table.
pub fn read(node: &Node) -> Result<(bool, Option<ProxyConfig>)> {
    if !node.value.is_table() {
        return Ok((node.flag()?, None));
    }
    node.only(keys::PROXY)?;
    let addresses = node.require("addresses", "[\"127.0.0.1\"]")?;
    let (user, groups) = ("x-forwarded-user", "x-forwarded-groups");
    let unless_empty = |node: &Node| match node.text()?.is_empty() {
        true => Ok(None),
        false => header(node).map(Some),
    };
    let proxy = ProxyConfig {
        addresses: addresses.list(network)?,
        user_header: node.read_or("user_header", header, HeaderName::from_static(user))?,
        groups_header: node.read_or(
            "groups_header",
            unless_empty,
            Some(HeaderName::from_static(groups)),
        )?,
    };
    Ok((false, Some(proxy)))
}

fn network(node: &Node) -> Result<IpNet> {
    let text = node.expanded()?;
    let text = text.trim();
    let single = |_| text.parse().map(|it: IpAddr| it.to_canonical().into());
    match text.parse::<IpNet>().or_else(single) {
        Ok(network) if network.prefix_len() > 0 => Ok(network),
        Ok(_) => Err(node.error(
            "has every address, so anyone could claim to be any user",
            "list only the addresses that the proxy connects from",
        )),
        Err(_) => Err(node.error(
            "has an entry that is not an IP address or a range",
            "write it as in \"127.0.0.1\", \"::1\" or \"10.1.2.0/24\", with no port",
        )),
    }
}

fn header(node: &Node) -> Result<HeaderName> {
    let name = node.text()?.parse().ok();
    name.filter(|name| *name != AUTHORIZATION).ok_or_else(|| {
        let fix = "name a header that the proxy sets, as in \"X-Forwarded-Email\"";
        node.error("is not a header that can name a user or groups", fix)
    })
}
