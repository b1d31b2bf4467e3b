//! Tells an admin what the server would make of a token, in more detail than a client is given.

use std::{
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use anyhow::ensure;
use jsonwebtoken::{TokenData, dangerous::insecure_decode};
use prompthost_core::model::{
    Caller, Object,
    text::{quoted, some_of},
};

use super::{
    claims, keys,
    login::{Fault, Rejection},
    methods::Methods,
    oauth::Oauth,
};
use crate::config::{AuthConfig, OauthConfig, ServerConfig, token_digest};

pub enum Verdict {
    Accepted {
        caller: Caller,
        /// Why the caller is in no group.
        note: Option<String>,
    },
    Refused {
        status: u16,
        /// As a client is told it.
        cause: String,
        detail: Option<String>,
    },
}

/// Fetches the issuer's keys, and counts those that can check a token.
pub async fn count_keys(config: &OauthConfig) -> anyhow::Result<usize> {
    let keys = keys::fetch(config).await?;
    let usable = keys.iter().filter(|key| {
        let mut algorithms = config.algorithms.iter();
        algorithms.any(|algorithm| key.signs_with(*algorithm))
    });
    let count = usable.count();
    ensure!(
        count > 0,
        "it has no signing key for any of the allowed `algorithms`"
    );
    Ok(count)
}

/// The verdict is the server's own. Only the detail comes from reading the token unchecked.
pub async fn explain(config: &ServerConfig, token: &str) -> Verdict {
    let oauth = config.auth.oauth.clone().map(Oauth::quiet);
    let methods = Methods::new(Arc::new(config.clone()), oauth.map(Arc::new));
    let read = insecure_decode::<Object>(token).ok();
    let jwt = config.auth.oauth.as_ref().zip(read.as_ref());
    match methods.bearer(token).await {
        Ok(login) => Verdict::Accepted {
            caller: login.caller,
            note: jwt.and_then(|(oauth, jwt)| {
                let gap = claims::names(&jwt.claims, &oauth.groups_claim).err()?;
                Some(gap.describe("groups_claim", &oauth.groups_claim))
            }),
        },
        Err(rejection) => Verdict::Refused {
            status: rejection.status().as_u16(),
            cause: rejection.cause().to_owned(),
            detail: match jwt {
                Some((oauth, jwt)) => about_jwt(rejection, oauth, jwt),
                None => about_other(&config.auth, token, read.is_some()),
            },
        },
    }
}

fn about_other(auth: &AuthConfig, token: &str, is_jwt: bool) -> Option<String> {
    let echoed = ["\n", "\r\n"].map(|end| token_digest(&format!("{token}{end}")));
    let hashed = |digests: &[_]| (auth.hashed_tokens.iter()).find(|it| digests.contains(&it.token));
    if let Some(named) = hashed(&echoed) {
        return Some(format!(
            "the `sha256` of {} is that of this token with a line break after it; make it again \
             with `printf %s \"$TOKEN\" | sha256sum`",
            quoted(&named.name)
        ));
    }
    let detail = if hashed(&[token_digest(token)]).is_some() {
        "it matches a `sha256`, but is too short; make one with `openssl rand -hex 32`"
    } else if is_jwt {
        "it is a JWT, and the config has no [auth.oauth]"
    } else if auth.oauth.is_some() {
        "an issuer's opaque or encrypted token cannot be checked here; Auth0 gives one unless it \
         is asked for an API's audience"
    } else {
        return None;
    };
    Some(detail.into())
}

fn about_jwt(
    rejection: Rejection,
    oauth: &OauthConfig,
    TokenData { header, claims }: &TokenData<Object>,
) -> Option<String> {
    let texts = |claim| list(claims::texts(claims.get(claim)));
    let time = |claim: &str| {
        // Later times have no four-digit year, and cannot be shown.
        let seconds = claims.get(claim)?.as_f64().filter(|it| *it < 2.5e11)?;
        let time = UNIX_EPOCH + Duration::from_secs(seconds as u64);
        let time = humantime::format_rfc3339_seconds(time);
        Some(format!("its `{claim}` is {time}"))
    };
    let issuers = format!(
        "its `iss` is {}, and `issuer` is {}",
        texts("iss"),
        quoted(&oauth.issuer)
    );
    let issuers = match claims::texts(claims.get("iss")).next() {
        Some(issuer) if issuer == oauth.issuer => None,
        Some(issuer) if issuer.starts_with("https://sts.windows.net/") => Some(format!(
            "{issuers}; this is a version 1 token of Entra ID, so set \
             `requestedAccessTokenVersion` to 2 in the application's manifest, and ask for that \
             application's scope"
        )),
        _ => Some(issuers),
    };
    Some(match rejection {
        Rejection::Invalid(Fault::Algorithm) => format!(
            "it is signed with {:?}, and `algorithms` allows {:?}",
            header.alg, oauth.algorithms
        ),
        Rejection::Invalid(Fault::Signature | Fault::Issuer) => issuers.unwrap_or_else(|| {
            let key = list(header.kid.as_deref());
            format!("its `kid` is {key}; that key has been withdrawn, or the token was altered")
        }),
        Rejection::Invalid(Fault::Expired) => time("exp")?,
        Rejection::Invalid(Fault::Early) => time("nbf")?,
        Rejection::Invalid(Fault::Incomplete) => {
            format!("its claims are {}", list(claims.keys()))
        }
        Rejection::Invalid(Fault::Type) => format!(
            "its type is {}; the client must send the access token",
            quoted(claims::other_type(header, claims)?)
        ),
        Rejection::Invalid(Fault::Audience) => format!(
            "its `aud` is {}, and `audience` is {}",
            texts("aud"),
            quoted(&oauth.audience)
        ),
        Rejection::Scope => format!(
            "it has {}, and `scopes` requires {}; clients ask for {}",
            list(claims::scopes(claims)),
            list(&oauth.scopes),
            list(&oauth.request_scopes)
        ),
        Rejection::Role => match claims::names(claims, &oauth.roles_claim) {
            Ok(roles) => format!(
                "it has {}, and `roles` requires {}",
                list(roles),
                list(&oauth.roles)
            ),
            Err(gap) => format!("it {}", gap.describe("roles_claim", &oauth.roles_claim)),
        },
        _ => return None,
    })
}

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items = Vec::from_iter(items.into_iter().map(|it| format!("\"{}\"", it.as_ref())));
    match items.is_empty() {
        true => "none".into(),
        false => some_of(items.iter()),
    }
}
