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
    pub fn of(headers: &HeaderMap, address: IpAddr, _config: &ServerConfig) -> Self {
        let copy = |value: &HeaderValue| HeaderValue::from_bytes(value.as_bytes()).ok();
        let token = headers.get(AUTHORIZATION).and_then(copy);
        Self {
            headers: token.map(|it| (AUTHORIZATION, it)).into_iter().collect(),
            address,
        }
    }
}
