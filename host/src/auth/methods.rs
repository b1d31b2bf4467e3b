//! Who a request is from: a named token's holder, an OAuth token's subject, or a proxy's user.

use std::{collections::HashMap, net::IpAddr, sync::Arc};

use arc_swap::ArcSwapOption;
use http::{
    HeaderMap, HeaderValue,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use prompthost_core::model::Caller;

use super::{
    login::{Denial, Fault, Login, Rejection},
    oauth::Oauth,
    proxy::{self, UNUSED_PROXY},
};
use crate::config::{MIN_TOKEN_LENGTH, ServerConfig, TokenDigest, token_digest};

/// Follows the config, so that a revoked token stops working at the next request.
#[derive(Default)]
pub struct CurrentMethods(ArcSwapOption<Methods>);

/// The ways to log in under one config.
pub struct Methods {
    config: Arc<ServerConfig>,
    tokens: HashMap<TokenDigest, Caller>,
    oauth: Option<Arc<Oauth>>,
}

impl CurrentMethods {
    pub fn under(&self, config: &Arc<ServerConfig>) -> Arc<Methods> {
        let last = self.0.load_full();
        if let Some(last) = last
            .as_ref()
            .filter(|last| Arc::ptr_eq(&last.config, config))
        {
            return last.clone();
        }
        if config.auth.has_unused_proxy() {
            tracing::warn!("{UNUSED_PROXY}");
        }
        let oauth = config.auth.oauth.as_ref().map(|oauth| {
            let unchanged = last
                .and_then(|last| last.oauth.clone())
                .filter(|last| last.config == *oauth);
            unchanged.unwrap_or_else(|| Arc::new(Oauth::new(oauth.clone())))
        });
        let methods = Arc::new(Methods::new(config.clone(), oauth));
        self.0.store(Some(methods.clone()));
        methods
    }
}

impl Methods {
    pub(super) fn new(config: Arc<ServerConfig>, oauth: Option<Arc<Oauth>>) -> Self {
        let tokens = config.auth.named_tokens().map(|named| {
            let name = format!("token:{}", named.name);
            (named.token, Caller::user(name, named.groups))
        });
        Self {
            tokens: tokens.collect(),
            config,
            oauth,
        }
    }

    /// RFC 9728's document, where OAuth is set up.
    pub fn metadata(&self) -> Option<serde_json::Value> {
        self.oauth.as_ref().map(|oauth| oauth.metadata())
    }

    pub async fn login(
        &self,
        headers: &HeaderMap,
        address: IpAddr,
    ) -> Result<Login, (Box<str>, Denial)> {
        let auth = &self.config.auth;
        let unnamed = || Login::lasting(Caller::user(Caller::PROXY.into(), Vec::new()));
        if !auth.is_required() {
            return Ok(if auth.proxy {
                unnamed()
            } else {
                Login::lasting(Caller::Anonymous)
            });
        }
        // A token is judged alone, so that a revoked one cannot get in as the proxy's user.
        let outcome = match (bearer_token(headers), &auth.named_proxy) {
            (Some(token), _) => self.bearer(token).await,
            (None, Some(proxy)) => proxy::caller(proxy, headers, address).map(Login::lasting),
            (None, None) if auth.admits_unnamed_proxy() => Ok(unnamed()),
            (None, None) => Err(Rejection::Missing("it has no bearer token")),
        };
        outcome.map_err(|rejection| self.refuse(rejection))
    }

    pub(super) async fn bearer(&self, token: &str) -> Result<Login, Rejection> {
        let digest = token_digest(token);
        match (self.tokens.get(&digest), &self.oauth) {
            // The config cannot tell how long a hashed token is.
            (Some(caller), _) if token.len() >= MIN_TOKEN_LENGTH => {
                Ok(Login::lasting(caller.clone()))
            }
            (_, Some(oauth)) => oauth.login(token, digest).await,
            (_, None) => Err(Fault::Unknown.into()),
        }
    }

    /// The cause of a rejection, and a response with its RFC 6750 challenge.
    fn refuse(&self, rejection: Rejection) -> (Box<str>, Denial) {
        let (status, cause) = (rejection.status(), rejection.cause());
        let message = format!("the token was refused: {cause}");
        let (error, message) = match rejection {
            Rejection::Missing(_) => (
                None,
                "log in, and send the header `Authorization: Bearer TOKEN`".into(),
            ),
            Rejection::Invalid(_) => (Some("invalid_token"), message),
            Rejection::Scope => (Some("insufficient_scope"), message),
            // A challenge would have the client log in again, which cannot help.
            Rejection::Role => return (message.as_str().into(), Denial::new(status, message)),
            Rejection::NoKeys => return (cause.into(), Denial::new(status, cause)),
        };
        let oauth = self.oauth.as_ref();
        let scopes = oauth
            .map(|oauth| oauth.config.request_scopes.join(" "))
            .filter(|scopes| !scopes.is_empty());
        let parameters = [
            ("realm", Some("prompthost".to_owned())),
            ("error", error.map(str::to_owned)),
            ("error_description", error.map(|_| message.clone())),
            (
                "resource_metadata",
                oauth
                    .and_then(|oauth| oauth.metadata_url())
                    .map(String::from),
            ),
            ("scope", scopes),
        ];
        let parameters = parameters
            .into_iter()
            .filter_map(|(name, value)| Some(format!("{name}=\"{}\"", value?)));
        let challenge = format!("Bearer {}", parameters.collect::<Vec<_>>().join(", "));
        let challenge =
            HeaderValue::try_from(challenge).unwrap_or(HeaderValue::from_static("Bearer"));
        (
            error.map_or(cause, |_| &message).into(),
            Denial::new(status, message).with(WWW_AUTHENTICATE, challenge),
        )
    }
}

/// Other schemes are left alone: a proxy may pass on the password that it has checked.
fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    headers.get_all(AUTHORIZATION).iter().find_map(|value| {
        let (scheme, token) = value.as_bytes().split_at_checked("bearer".len())?;
        // One that is empty or not even text is still a bad token, and not the lack of one.
        let token = || str::from_utf8(token).unwrap_or_default();
        let is_apart = |token: &&str| token.starts_with([' ', '\t']);
        (scheme.eq_ignore_ascii_case(b"bearer"))
            .then(|| Some(token()).filter(is_apart).unwrap_or_default().trim())
    })
}
