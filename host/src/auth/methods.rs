//! Who a request is from: a named bearer token's holder, or the subject of an OAuth token.

use std::{collections::HashMap, sync::Arc};

use arc_swap::ArcSwapOption;
use http::{
    HeaderMap, HeaderValue, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use prompthost_core::model::Caller;
use sha2::{Digest as _, Sha256};

use super::{
    login::{Denial, Digest, Login, Rejection},
    oauth::Oauth,
};
use crate::config::ServerConfig;

/// Follows the config, so that a revoked token stops working at the next request.
#[derive(Default)]
pub struct CurrentMethods(ArcSwapOption<Methods>);

/// The ways to log in under one config.
pub struct Methods {
    config: Arc<ServerConfig>,
    tokens: HashMap<Digest, Caller>,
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
        let tokens = config.auth.tokens.iter().map(|named| {
            let caller = Caller::User {
                name: format!("token:{}", named.name),
                groups: named.groups.clone(),
            };
            (Sha256::digest(named.token.expose()).into(), caller)
        });
        let oauth = config.auth.oauth.as_ref().map(|oauth| {
            let unchanged = last
                .and_then(|last| last.oauth.clone())
                .filter(|last| last.config == *oauth);
            unchanged.unwrap_or_else(|| Arc::new(Oauth::new(oauth.clone())))
        });
        let methods = Arc::new(Methods {
            config: config.clone(),
            tokens: tokens.collect(),
            oauth,
        });
        self.0.store(Some(methods.clone()));
        methods
    }
}

impl Methods {
    /// RFC 9728's document, where OAuth is set up.
    pub fn metadata(&self) -> Option<serde_json::Value> {
        self.oauth.as_ref().map(|oauth| oauth.metadata())
    }

    pub async fn login(&self, headers: &HeaderMap) -> Result<Login, (Box<str>, Denial)> {
        let auth = &self.config.auth;
        let caller = match auth.is_required() {
            true => {
                return self
                    .bearer(headers)
                    .await
                    .map_err(|rejection| self.refuse(rejection));
            }
            false if auth.proxy => Caller::User {
                name: Caller::PROXY.into(),
                groups: Vec::new(),
            },
            false => Caller::Anonymous,
        };
        Ok(Login {
            caller,
            expires: None,
        })
    }

    async fn bearer(&self, headers: &HeaderMap) -> Result<Login, Rejection> {
        let credentials = headers
            .get(AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        let bearer = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let token = bearer.ok_or(Rejection::Missing)?.1.trim();
        let digest = Sha256::digest(token).into();
        match (self.tokens.get(&digest), &self.oauth) {
            (Some(caller), _) => Ok(Login {
                caller: caller.clone(),
                expires: None,
            }),
            (None, Some(oauth)) => oauth.login(token, digest).await,
            (None, None) => Err(Rejection::Invalid("it is not a known token")),
        }
    }

    /// The cause of a rejection, and a response with its RFC 6750 challenge.
    fn refuse(&self, rejection: Rejection) -> (Box<str>, Denial) {
        let (status, error, message) = match rejection {
            Rejection::Missing => (
                StatusCode::UNAUTHORIZED,
                None,
                "log in, and send the header `Authorization: Bearer TOKEN`".into(),
            ),
            Rejection::Invalid(why) => (
                StatusCode::UNAUTHORIZED,
                Some("invalid_token"),
                format!("the token was refused: {why}"),
            ),
            Rejection::Scope => (
                StatusCode::FORBIDDEN,
                Some("insufficient_scope"),
                "the token lacks a scope that this server needs".into(),
            ),
            Rejection::NoKeys => {
                let message = "tokens cannot be checked while their issuer's keys are out of reach";
                return (
                    message.into(),
                    Denial::new(StatusCode::SERVICE_UNAVAILABLE, message),
                );
            }
        };
        let oauth = self.oauth.as_ref();
        let scopes = oauth
            .map(|oauth| oauth.config.scopes.join(" "))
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
        let cause = if error.is_some() {
            message.clone()
        } else {
            "it has no bearer token".into()
        };
        (
            cause.into(),
            Denial::new(status, message).with(WWW_AUTHENTICATE, challenge),
        )
    }
}
