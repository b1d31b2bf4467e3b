//! Checks OAuth access tokens, which are JWTs, as a resource server.

use std::{collections::HashMap, sync::Arc, time::Duration};

use arc_swap::ArcSwapOption;
use jsonwebtoken::{Header, Validation, errors::ErrorKind, get_current_timestamp};
use parking_lot::Mutex;
use prompthost_core::model::{Caller, Object, text::escape_line};
use serde_json::{Value, json};
use tokio::{
    sync::OwnedMutexGuard,
    time::{Instant, sleep_until},
};
use url::Url;

use super::{
    keys::{self, Key},
    login::{Digest, Login, Rejection},
};
use crate::config::OauthConfig;

pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// Seconds by which the issuer's clock may differ from ours.
const LEEWAY: u64 = 5;
/// Keys are fetched again after this long, so a withdrawn one stops working.
const FRESH: Duration = Duration::from_secs(300);
/// How long old keys serve while the issuer cannot be reached.
const USABLE: Duration = Duration::from_secs(3_600);
/// The least time between fetches, however many tokens name unknown keys.
const PAUSE: Duration = Duration::from_secs(1);
/// Tokens whose signatures need not be checked again.
const REMEMBERED: usize = 16_384;

pub struct Oauth {
    pub config: OauthConfig,
    keys: ArcSwapOption<KeySet>,
    /// When the last fetch began. Held during a fetch.
    fetching: Arc<tokio::sync::Mutex<Option<Instant>>>,
}

/// Tokens are remembered with the keys that verified them, and forgotten with them.
struct KeySet {
    keys: Vec<Key>,
    fetched: Instant,
    verified: Mutex<HashMap<Digest, Login>>,
}

impl Oauth {
    pub fn new(config: OauthConfig) -> Self {
        Self {
            config,
            keys: ArcSwapOption::empty(),
            fetching: Arc::default(),
        }
    }

    /// RFC 9728's document.
    pub fn metadata(&self) -> Value {
        let mut metadata = json!({
            "resource": self.config.audience,
            "authorization_servers": [self.config.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.config.scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.config.scopes);
        }
        metadata
    }

    /// Where clients find [`Self::metadata`]: the well-known path, put before the resource's own.
    pub fn metadata_url(&self) -> Option<Url> {
        let resource = Url::parse(&self.config.audience).ok()?;
        resource
            .join(&[METADATA_PATH, resource.path().trim_end_matches('/')].concat())
            .ok()
    }

    pub async fn login(self: &Arc<Self>, token: &str, digest: Digest) -> Result<Login, Rejection> {
        let keys = self
            .keys
            .load_full()
            .filter(|keys| keys.fetched.elapsed() < FRESH);
        let known = keys.and_then(|keys| keys.verified.lock().get(&digest).cloned());
        match known {
            Some(login) if login.expires > Some(Instant::now()) => Ok(login),
            _ => Box::pin(self.verify(token, digest)).await,
        }
    }

    async fn verify(self: &Arc<Self>, token: &str, digest: Digest) -> Result<Login, Rejection> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| Rejection::Invalid("it is not a known token or a signed JWT"))?;
        if !self.config.algorithms.contains(&header.alg) {
            return Err(Rejection::Invalid("its signing algorithm is not allowed"));
        }
        let keys = self.keys_for(&header).await.ok_or(Rejection::NoKeys)?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.config.issuer]);
        validation.set_audience(&[&self.config.audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY);
        let mut outcomes = (keys.keys.iter().filter(|key| key.fits(&header)))
            .map(|key| jsonwebtoken::decode::<Object>(token, &key.decoding, &validation));
        let signed = outcomes.find(|outcome| !matches!(outcome, Err(error) if *error.kind() == ErrorKind::InvalidSignature));
        let claims = signed
            .ok_or(Rejection::Invalid("none of the issuer's keys signed it"))?
            .map_err(why)?
            .claims;

        let login = self.login_from(&claims)?;
        let mut verified = keys.verified.lock();
        if verified.len() >= REMEMBERED {
            verified.clear();
        }
        verified.insert(digest, login.clone());
        Ok(login)
    }

    fn login_from(&self, claims: &Object) -> Result<Login, Rejection> {
        let scopes = texts(claims.get("scope").or(claims.get("scp")));
        let scopes: Vec<_> = scopes.iter().flat_map(|scopes| scopes.split(' ')).collect();
        if !self
            .config
            .scopes
            .iter()
            .all(|wanted| scopes.contains(&wanted.as_str()))
        {
            return Err(Rejection::Scope);
        }
        // Some issuers put dots in a claim's name, and others nest their roles.
        let nested = || {
            let mut steps = self.config.groups_claim.split('.');
            let first = claims.get(steps.next()?)?;
            steps.try_fold(first, |value, step| value.get(step))
        };
        let mut groups = texts(claims.get(&self.config.groups_claim).or_else(nested));
        // A renewed token must give an equal caller, or it would lose its session.
        groups.sort();
        let name = format!("oauth:{}", claims["sub"].as_str().unwrap_or_default());
        let expiry = claims["exp"].as_f64().unwrap_or_default() as u64;
        let left = expiry
            .saturating_add(LEEWAY + 1)
            .saturating_sub(get_current_timestamp());
        let expires = Instant::now() + Duration::from_secs(left).min(FRESH);
        Ok(Login {
            caller: Caller::User { name, groups },
            expires: Some(expires),
        })
    }

    /// The issuer's keys, fetched again if they are old or lack the one that `header` names.
    async fn keys_for(self: &Arc<Self>, header: &Header) -> Option<Arc<KeySet>> {
        let asked = Instant::now();
        let usable = || {
            self.keys
                .load_full()
                .filter(|keys| keys.fetched.elapsed() < USABLE)
        };
        let fitting = || usable().filter(|keys| keys.keys.iter().any(|key| key.fits(header)));
        let last = match fitting() {
            Some(keys) if keys.fetched.elapsed() < FRESH => return Some(keys),
            // One request renews them while the others go on with the old ones.
            Some(keys) => match self.fetching.clone().try_lock_owned() {
                Ok(last) if last.is_none_or(|last| last.elapsed() >= PAUSE) => last,
                _ => return Some(keys),
            },
            None => self.fetching.clone().lock_owned().await,
        };
        // A fetch that began after this request came has seen any key that could have signed it.
        if *last < Some(asked) && fitting().is_none_or(|keys| keys.fetched.elapsed() >= FRESH) {
            // A task of its own, since others wait for it even if this request's client hangs up.
            let _ = tokio::spawn(self.clone().fetch(last)).await;
        }
        usable()
    }

    async fn fetch(self: Arc<Self>, mut last: OwnedMutexGuard<Option<Instant>>) {
        if let Some(last) = *last {
            sleep_until(last + PAUSE).await;
        }
        let began = Instant::now();
        *last = Some(began);
        match keys::fetch(&self.config).await {
            Ok(keys) => self.keys.store(Some(Arc::new(KeySet {
                keys,
                fetched: began,
                verified: Mutex::default(),
            }))),
            Err(error) => {
                let cause = format!("{error:#}");
                tracing::error!(
                    "cannot get the keys of {}: {}",
                    self.config.issuer,
                    escape_line(&cause)
                );
            }
        }
    }
}

/// A claim that is one text or a list of them.
fn texts(claim: Option<&Value>) -> Vec<String> {
    let items = claim.map_or(&[][..], |claim| {
        claim
            .as_array()
            .map_or(std::slice::from_ref(claim), Vec::as_slice)
    });
    items
        .iter()
        .filter_map(|item| Some(item.as_str()?.to_owned()))
        .collect()
}

fn why(error: jsonwebtoken::errors::Error) -> Rejection {
    Rejection::Invalid(match error.kind() {
        ErrorKind::ExpiredSignature => "it has expired",
        ErrorKind::ImmatureSignature => "it is not valid yet",
        ErrorKind::InvalidIssuer => "another issuer made it",
        ErrorKind::InvalidAudience => "its audience is not this server",
        ErrorKind::MissingRequiredClaim(_) => "it lacks one of the claims iss, aud, sub and exp",
        _ => "it is malformed",
    })
}

#[cfg(test)]
mod tests {
    use jsonwebtoken::Algorithm;
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpListener,
    };

    use super::*;

    /// An issuer that publishes one key, and answers its later requests with these statuses.
    async fn with_issuer(later: &'static [u16]) -> Arc<Oauth> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async move {
            let keys = json!({ "keys": [{ "kty": "RSA", "n": "AQAB", "e": "AQAB" }] });
            for status in [200].iter().chain(later) {
                let (mut stream, _) = listener.accept().await.unwrap();
                let mut request = Vec::new();
                while !request.ends_with(b"\r\n\r\n") {
                    request.push(stream.read_u8().await.unwrap());
                }
                let response = format!("HTTP/1.1 {status} X\r\n\r\n{keys}");
                stream.write_all(response.as_bytes()).await.unwrap();
            }
        });
        Arc::new(Oauth::new(OauthConfig {
            jwks_url: issuer.parse().ok(),
            issuer,
            audience: String::new(),
            algorithms: vec![Algorithm::RS256],
            groups_claim: String::new(),
            scopes: Vec::new(),
        }))
    }

    /// The age in whole seconds of the keys that serve, once the known ones are `seconds` old.
    async fn age_after(seconds: u64, oauth: &Arc<Oauth>) -> Option<u64> {
        let header = Header::new(Algorithm::RS256);
        if oauth.keys.load().is_none() {
            oauth.keys_for(&header).await.unwrap();
        }
        let mut known = Arc::into_inner(oauth.keys.swap(None).unwrap()).unwrap();
        known.fetched = Instant::now() - Duration::from_secs(seconds);
        *oauth.fetching.lock().await = Some(known.fetched);
        oauth.keys.store(Some(Arc::new(known)));
        Some(oauth.keys_for(&header).await?.fetched.elapsed().as_secs())
    }

    #[tokio::test]
    async fn keys_are_fetched_again_after_five_minutes() {
        let oauth = with_issuer(&[200]).await;
        assert!(age_after(290, &oauth).await.unwrap() >= 290);
        assert!(age_after(300, &oauth).await.unwrap() < 290);
    }

    #[tokio::test]
    async fn old_keys_serve_for_an_hour_while_the_issuer_fails() {
        let oauth = with_issuer(&[500, 500]).await;
        assert!(age_after(3_590, &oauth).await.unwrap() >= 3_590);
        assert_eq!(age_after(3_600, &oauth).await, None);
    }
}
