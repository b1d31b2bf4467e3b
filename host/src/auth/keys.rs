//! Fetches an issuer's signing keys.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use jsonwebtoken::{
    Algorithm, DecodingKey, Header,
    jwk::{Jwk, PublicKeyUse},
};
use prompthost_core::grants::policy::is_loopback;
use serde::{Deserialize, de::DeserializeOwned};
use url::Url;

use crate::config::OauthConfig;

const TIMEOUT: Duration = Duration::from_secs(5);
/// Real key sets and metadata take a few kilobytes.
const MAX_DOCUMENT: usize = 1 << 20;

pub struct Key {
    id: Option<String>,
    algorithm: Option<Algorithm>,
    pub decoding: DecodingKey,
}

impl Key {
    /// Whether a token with this header could have been signed with this key.
    pub fn fits(&self, header: &Header) -> bool {
        (header.kid.is_none() || header.kid == self.id) && self.signs_with(header.alg)
    }

    pub fn signs_with(&self, algorithm: Algorithm) -> bool {
        self.algorithm.is_none_or(|own| own == algorithm)
            && self.decoding.family() == algorithm.family()
    }
}

pub async fn fetch(config: &OauthConfig) -> anyhow::Result<Vec<Key>> {
    #[derive(Deserialize)]
    struct KeySet {
        keys: Vec<serde_json::Value>,
    }
    // A redirect could lead off TLS.
    let client = reqwest::Client::builder()
        .timeout(TIMEOUT)
        .redirect(reqwest::redirect::Policy::none());
    let client = client.user_agent(crate::USER_AGENT).build()?;
    let url = match &config.jwks_url {
        Some(url) => url.clone(),
        None => discover(&client, &config.issuer).await?,
    };
    let set: KeySet = document(&client, &url).await?;
    // RFC 7517 has readers skip the keys that they do not understand.
    Ok(set
        .keys
        .into_iter()
        .filter_map(|key| signing_key(serde_json::from_value(key).ok()?))
        .collect())
}

fn signing_key(jwk: Jwk) -> Option<Key> {
    if jwk
        .common
        .public_key_use
        .as_ref()
        .is_some_and(|purpose| *purpose != PublicKeyUse::Signature)
    {
        return None;
    }
    let algorithm = jwk
        .common
        .key_algorithm
        .map(|algorithm| algorithm.to_string().parse());
    Some(Key {
        decoding: DecodingKey::from_jwk(&jwk).ok()?,
        algorithm: algorithm.transpose().ok()?,
        id: jwk.common.key_id,
    })
}

/// Finds the key set through RFC 8414's metadata or OpenID Connect's, in the order that MCP gives.
async fn discover(client: &reqwest::Client, issuer: &str) -> anyhow::Result<Url> {
    #[derive(Deserialize)]
    struct Metadata {
        issuer: String,
        jwks_uri: String,
    }
    let base = Url::parse(issuer)?;
    let path = base.path().trim_end_matches('/');
    let mut places = vec![
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    places.dedup();
    let mut causes = Vec::new();
    for place in places {
        match document::<Metadata>(client, &base.join(&place)?).await {
            Ok(metadata) => {
                ensure!(
                    metadata.issuer == issuer,
                    "its metadata spells the issuer {:?}; set `issuer` to that",
                    metadata.issuer
                );
                let url = Url::parse(&metadata.jwks_uri)?;
                let secure = url.scheme() == "https" || (is_loopback(&url) && is_loopback(&base));
                ensure!(secure, "its key set at {url} is not encrypted");
                return Ok(url);
            }
            Err(error) => causes.push(format!("{error:#}")),
        }
    }
    bail!(
        "it has no metadata ({}); check `issuer`, or set `jwks_url`",
        causes.join("; ")
    )
}

async fn document<T: DeserializeOwned>(client: &reqwest::Client, url: &Url) -> anyhow::Result<T> {
    let mut response = client.get(url.clone()).send().await?;
    ensure!(
        response.status().is_success(),
        "{url} answered {}",
        response.status()
    );
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        ensure!(
            body.len() <= MAX_DOCUMENT,
            "{url} is larger than {MAX_DOCUMENT} bytes"
        );
    }
    serde_json::from_slice(&body).with_context(|| format!("{url} is not the JSON expected"))
}
