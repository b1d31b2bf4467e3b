//! Logs callers in, and notices when a login no longer holds.

use std::{net::IpAddr, sync::Arc};

use futures::future::OptionFuture;
use http::{
    HeaderMap, HeaderValue, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use prompthost_core::model::Caller;
use tokio::time::sleep_until;

use super::{
    credentials::Credentials,
    login::{Denial, Login},
    methods::CurrentMethods,
    rate::Rates,
};
use crate::{
    config::{ServerConfig, TokenDigest, token_digest},
    loader::Live,
    telemetry::audit,
};

/// Why a login no longer holds.
#[derive(PartialEq, Eq)]
pub enum Lapse {
    Revoked,
    /// The client may be about to renew its token.
    Expired,
}

/// Who may use the server, and how often.
pub struct Authenticator {
    pub methods: CurrentMethods,
    pub rates: Rates,
    /// Whether other machines can reach the listener.
    exposed: bool,
    /// The one token that logs in, as the user who started the process.
    local_token: Option<TokenDigest>,
}

impl Authenticator {
    pub fn new(exposed: bool) -> Self {
        Self {
            methods: CurrentMethods::default(),
            rates: Rates::default(),
            exposed,
            local_token: None,
        }
    }

    /// For `ui`, where the config's logins do not count.
    pub fn for_local_user(token: &str) -> Self {
        let local_token = Some(token_digest(&format!("Bearer {token}")));
        Self {
            local_token,
            ..Self::new(false)
        }
    }

    /// Every request is admitted here, before its body is read.
    pub async fn admit(
        &self,
        headers: &HeaderMap,
        address: IpAddr,
        config: &Arc<ServerConfig>,
    ) -> Result<Login, Denial> {
        let login = self
            .login(headers, address, config)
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
        address: IpAddr,
        config: &Arc<ServerConfig>,
    ) -> Result<Login, (Box<str>, Denial)> {
        if let Some(wanted) = &self.local_token {
            return local_login(headers, wanted);
        }
        // It would not have started like this, so a reload has done it.
        let needs_login =
            || self.exposed || config.auth.lost_proxy || config.http.public_host().is_some();
        if !config.auth.is_set() && needs_login() {
            let message = "this server is closed, since its config has no [auth] table";
            return Err((
                message.into(),
                Denial::new(StatusCode::SERVICE_UNAVAILABLE, message),
            ));
        }
        self.methods.under(config).login(headers, address).await
    }

    /// Returns once `credentials` no longer log `caller` in, which ends what they opened.
    pub async fn lapse(&self, live: &Live, credentials: &Credentials, caller: &Caller) -> Lapse {
        let (mut reloads, mut lapse) = (live.changes(), Lapse::Revoked);
        let Credentials { headers, address } = credentials;
        while let Ok(login) = self.login(headers, *address, &live.server()).await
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

fn local_login(headers: &HeaderMap, wanted: &TokenDigest) -> Result<Login, (Box<str>, Denial)> {
    if headers
        .get(AUTHORIZATION)
        .is_some_and(|it| it.to_str().is_ok_and(|it| token_digest(it) == *wanted))
    {
        return Ok(Login {
            caller: Caller::Local,
            expires: None,
        });
    }
    let message = "open the address that `prompthost ui` printed";
    let denial = Denial::new(StatusCode::UNAUTHORIZED, message);
    Err((
        message.into(),
        denial.with(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
    ))
}
