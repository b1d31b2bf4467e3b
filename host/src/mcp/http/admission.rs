//! Decides from a request's head whether to serve it, and as whom.

use std::{net::IpAddr, sync::Arc};

use futures::future::OptionFuture;
use http::{
    HeaderMap, HeaderValue, StatusCode, Uri,
    header::{HOST, ORIGIN},
    request::Parts,
    uri::Authority,
};
use tokio::time::sleep_until;

use super::{
    auth::{Auth, Login},
    rate::Rates,
    response::Refusal,
};
use crate::{
    config::{HttpConfig, OauthConfig, ServerConfig},
    loader::Live,
    log::audit,
    model::{Caller, text::quoted},
};

/// Why a login no longer holds.
#[derive(PartialEq, Eq)]
pub enum Lapse {
    Revoked,
    /// The client may be about to renew its token.
    Expired,
}

/// Who may come in, and how often.
pub struct Door {
    pub auth: Auth,
    pub rates: Rates,
    /// Whether other machines can reach the listener.
    exposed: bool,
}

impl Door {
    pub fn new(exposed: bool) -> Self {
        Self {
            auth: Auth::default(),
            rates: Rates::default(),
            exposed,
        }
    }

    /// Every request is let in here, before its body is read.
    pub async fn let_in(
        &self,
        headers: &HeaderMap,
        address: IpAddr,
        config: &Arc<ServerConfig>,
    ) -> Result<Login, Refusal> {
        let login = self
            .login(headers, config)
            .await
            .map_err(|(cause, refusal)| {
                audit::refused_login(address, &cause);
                refusal
            })?;
        self.rates.charge(&login.caller, 1, config.rate_limit)?;
        Ok(login)
    }

    /// Fails with the cause, which holds nothing from the request, and the response.
    async fn login(
        &self,
        headers: &HeaderMap,
        config: &Arc<ServerConfig>,
    ) -> Result<Login, (String, Refusal)> {
        // It would not have started like this, so a reload has done it.
        let needs_login =
            || self.exposed || config.auth.lost_proxy || config.http.public_host().is_some();
        if !config.auth.is_set() && needs_login() {
            let message = "this server is closed, since its config has no [auth] table";
            return Err((
                message.into(),
                Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message),
            ));
        }
        self.auth.under(config).login(headers).await
    }

    /// Returns once `headers` no longer log `caller` in, which ends what they opened.
    pub async fn shut_out(&self, live: &Live, headers: &HeaderMap, caller: &Caller) -> Lapse {
        let (mut reloads, mut lapse) = (live.changes(), Lapse::Revoked);
        while let Ok(login) = self.login(headers, &live.server()).await
            && login.caller == *caller
        {
            tokio::select! {
                Ok(()) = reloads.changed() => lapse = Lapse::Revoked,
                Some(()) = OptionFuture::from(login.expires.map(sleep_until)) => lapse = Lapse::Expired,
                else => break,
            }
        }
        lapse
    }
}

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
        let is_audience = |oauth: &OauthConfig| {
            let audience = oauth.audience.parse::<Uri>();
            audience.is_ok_and(|it| {
                it.host()
                    .is_some_and(|it| it.eq_ignore_ascii_case(host.host()))
            })
        };
        is_safe(&host)
            || config.http.allowed_hosts.iter().any(listed)
            || config.auth.oauth.as_ref().is_some_and(is_audience)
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
    let mut origins = head.headers.get_all(ORIGIN).iter();
    match origins.find(|origin| !is_local(origin) && !is_listed(origin, config)) {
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

fn address(authority: &Authority) -> Option<IpAddr> {
    authority.host().trim_matches(['[', ']']).parse().ok()
}

fn forbidden(header: &str, value: &HeaderValue, key: &str) -> Refusal {
    let value = quoted(&String::from_utf8_lossy(value.as_bytes()));
    let message = format!("the {header} {value} is not allowed; add it to `{key}` under [http]");
    Refusal::new(StatusCode::FORBIDDEN, message)
}
