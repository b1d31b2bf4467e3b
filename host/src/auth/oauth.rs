//! Checks OAuth access tokens, which are JWTs, as a resource server.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use arc_swap::ArcSwapOption;
use jsonwebtoken::{Header, Validation, errors::ErrorKind, get_current_timestamp};
use parking_lot::Mutex;
use prompthost_core::model::{
    Caller, Object,
    text::{escape_line, quoted},
};
use serde_json::{Value, json};
use tokio::{
    sync::OwnedMutexGuard,
    time::{Instant, sleep_until},
};
use url::Url;

use super::{
    claims::{self, Gap},
    keys::{self, Key},
    login::{Fault, Login, Rejection},
};
use crate::config::{OauthConfig, TokenDigest};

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
/// Lines that the log gets about tokens without groups.
const MAX_NOTES: usize = 1_000;

pub struct Oauth {
    pub config: OauthConfig,
    keys: ArcSwapOption<KeySet>,
    /// When the last fetch began. Held during a fetch.
    fetching: Arc<tokio::sync::Mutex<Option<Instant>>>,
    /// What the log has been told about tokens without groups. Absent to tell it nothing.
    noted: Option<Mutex<HashSet<String>>>,
}

/// Tokens are remembered with the keys that verified them, and forgotten with them.
struct KeySet {
    keys: Vec<Key>,
    fetched: Instant,
    verified: Mutex<HashMap<TokenDigest, Login>>,
}

impl Oauth {
    pub fn new(config: OauthConfig) -> Self {
        Self {
            config,
            keys: ArcSwapOption::empty(),
            fetching: Arc::default(),
            noted: Some(Mutex::default()),
        }
    }

    /// For a command that reports on the groups itself.
    pub fn quiet(config: OauthConfig) -> Self {
        Self {
            noted: None,
            ..Self::new(config)
        }
    }

    /// RFC 9728's document.
    pub fn metadata(&self) -> Value {
        let mut metadata = json!({
            "resource": self.config.resource,
            "authorization_servers": [self.config.authorization_server],
            "bearer_methods_supported": ["header"],
        });
        if !self.config.request_scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.config.request_scopes);
        }
        metadata
    }

    /// Where clients find [`Self::metadata`]: the well-known path, put before the resource's own.
    pub fn metadata_url(&self) -> Option<Url> {
        let resource = Url::parse(&self.config.resource).ok()?;
        resource
            .join(&[METADATA_PATH, resource.path().trim_end_matches('/')].concat())
            .ok()
    }

    pub async fn login(
        self: &Arc<Self>,
        token: &str,
        digest: TokenDigest,
    ) -> Result<Login, Rejection> {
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

    async fn verify(
        self: &Arc<Self>,
        token: &str,
        digest: TokenDigest,
    ) -> Result<Login, Rejection> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| Fault::NoJwt)?;
        if !self.config.algorithms.contains(&header.alg) {
            return Err(Fault::Algorithm.into());
        }
        let keys = self.keys_for(&header).await.ok_or(Rejection::NoKeys)?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.config.issuer]);
        // The library compares audiences as exact text, so that is left to `claims`.
        validation.validate_aud = false;
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY);
        let mut outcomes = (keys.keys.iter().filter(|key| key.fits(&header)))
            .map(|key| jsonwebtoken::decode::<Object>(token, &key.decoding, &validation));
        let signed = outcomes.find(|outcome| !matches!(outcome, Err(error) if *error.kind() == ErrorKind::InvalidSignature));
        let claims = signed.ok_or(Fault::Signature)?.map_err(why)?.claims;

        let (caller, gap) = claims::judge(&self.config, &header, &claims)?;
        if let Some(gap) = gap {
            self.note(gap, &caller);
        }
        let login = Login {
            caller,
            expires: Some(next_check(&claims)),
        };
        let mut verified = keys.verified.lock();
        if verified.len() >= REMEMBERED {
            verified.clear();
        }
        verified.insert(digest, login.clone());
        Ok(login)
    }

    /// Says once why a caller is in no group, since they would only find plugins missing.
    fn note(&self, gap: Gap, caller: &Caller) {
        let Some(noted) = &self.noted else { return };
        // Only an overage is one user's trouble. The rest would be the same for everyone.
        let whose = match gap {
            Gap::Elsewhere => format!("the token of {}", quoted(caller.name())),
            _ => "a token".into(),
        };
        let why = gap.describe("groups_claim", &self.config.groups_claim);
        let note = format!("{whose} gives no groups: it {why}");
        let mut noted = noted.lock();
        if noted.len() < MAX_NOTES && noted.insert(note.clone()) {
            tracing::warn!("{note}");
        }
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

/// When the token has expired, or the keys that checked it are due to be fetched again.
fn next_check(claims: &Object) -> Instant {
    let expiry = claims.get("exp").and_then(Value::as_f64);
    let left = (expiry.unwrap_or_default() as u64)
        .saturating_add(LEEWAY + 1)
        .saturating_sub(get_current_timestamp());
    Instant::now() + Duration::from_secs(left).min(FRESH)
}

fn why(error: jsonwebtoken::errors::Error) -> Fault {
    match error.kind() {
        ErrorKind::ExpiredSignature => Fault::Expired,
        ErrorKind::ImmatureSignature => Fault::Early,
        ErrorKind::InvalidIssuer => Fault::Issuer,
        ErrorKind::MissingRequiredClaim(_) => Fault::Incomplete,
        _ => Fault::Malformed,
    }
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
        let text = format!(
            "[auth.oauth]\nissuer = '{issuer}'\nresource = '{issuer}'\njwks_url = '{issuer}'"
        );
        let config = crate::config::Config::parse("/c.toml".as_ref(), &text).unwrap();
        Arc::new(Oauth::new(config.server.auth.oauth.unwrap()))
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
