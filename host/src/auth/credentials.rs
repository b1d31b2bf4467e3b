//! What a request logged in with, kept to check the login again later.

use std::net::IpAddr;

use http::{HeaderMap, HeaderValue, header::AUTHORIZATION};

use crate::config::ServerConfig;

#[derive(Clone, PartialEq)]
pub struct Credentials {
    pub(super) headers: HeaderMap,
    pub(super) address: IpAddr,
}

impl Credentials {
    /// A copy, since the request's own headers would keep its connection's whole buffer.
    pub fn of(headers: &HeaderMap, address: IpAddr, config: &ServerConfig) -> Self {
        let of_proxy = (config.auth.named_proxy.iter())
            .flat_map(|proxy| [Some(&proxy.user_header), proxy.groups_header.as_ref()])
            .flatten();
        let mut copy = HeaderMap::new();
        for name in of_proxy.chain([&AUTHORIZATION]) {
            let values = headers.get_all(name).iter();
            for value in values.flat_map(|it| HeaderValue::from_bytes(it.as_bytes())) {
                copy.append(name, value);
            }
        }
        Self {
            headers: copy,
            address,
        }
    }
}
