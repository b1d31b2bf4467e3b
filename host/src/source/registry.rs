//! The few requests of the OCI distribution specification that we need. `oci-client` has them too,
//! but cannot bound what a registry answers.

use std::{collections::HashMap, sync::LazyLock, time::Duration};

use anyhow::{Context as _, Result, bail, ensure};
use bytes::Bytes;
use oci_client::{Reference, manifest::OCI_IMAGE_MEDIA_TYPE, secrets::RegistryAuth};
use prompthost_core::{
    grants::policy::is_loopback,
    model::{sha256, text::quoted},
};
use regex::Regex;
use reqwest::{
    Client, RequestBuilder, Response, StatusCode,
    header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, LOCATION, RETRY_AFTER, WWW_AUTHENTICATE},
};
use serde::Deserialize;
use url::Url;

use super::{
    credentials::Credentials,
    download::{Progress, SILENCE, TIME},
    https,
};

/// The size that the specification tells registries and clients to support.
const MAX_MANIFEST: u64 = 4 << 20;
/// A token, or an error's body.
const MAX_REPLY: u64 = 64 << 10;
const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, \
    application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, \
    application/vnd.docker.distribution.manifest.list.v2+json";
/// The pauses in seconds before a busy registry is asked again, unless it names one of its own.
const PAUSES: [u64; 2] = [1, 2];
const LONGEST_PAUSE: u64 = 10;

#[derive(Clone, Copy)]
pub enum Purpose {
    Pull,
    Push,
}

pub struct Repository {
    client: Client,
    registry: String,
    scope: String,
    root: Url,
    credentials: Credentials,
    /// What the registry has asked for so far.
    login: RegistryAuth,
}

impl Repository {
    pub fn new(
        reference: &Reference,
        scheme: &str,
        credentials: Credentials,
        purpose: Purpose,
    ) -> Result<Self> {
        let (registry, repository) = (reference.resolve_registry(), reference.repository());
        let (actions, silence) = match purpose {
            Purpose::Pull => ("pull", SILENCE),
            // A registry says nothing for as long as an upload lasts.
            Purpose::Push => ("pull,push", TIME),
        };
        Ok(Self {
            client: https::client(silence)?,
            root: Url::parse(&format!("{scheme}://{registry}/v2/{repository}/"))?,
            registry: registry.into(),
            scope: format!("repository:{repository}:{actions}"),
            credentials,
            login: RegistryAuth::Anonymous,
        })
    }

    /// `name` is a tag or a digest.
    pub async fn manifest(&mut self, name: &str) -> Result<Vec<u8>> {
        let response = self.get(&format!("manifests/{name}")).await?;
        let bytes = https::body(response, MAX_MANIFEST, &|_, _| {}).await;
        bytes.context("its manifest cannot be read")
    }

    pub async fn blob(
        &mut self,
        digest: &str,
        limit: u64,
        progress: Progress<'_>,
    ) -> Result<Vec<u8>> {
        https::body(self.get(&format!("blobs/{digest}")).await?, limit, progress).await
    }

    /// In one piece, which every registry takes; not all take chunks.
    pub async fn put_blob(&mut self, bytes: Bytes) -> Result<()> {
        let url = self.root.join("blobs/uploads/")?;
        let opening = self.client.post(url).header(CONTENT_LENGTH, 0);
        let opened = self.exchange(opening).await?;
        let place = opened.headers().get(LOCATION);
        let url = place.and_then(|it| opened.url().join(it.to_str().ok()?).ok());
        let mut url = url.context("the registry names no place to upload to")?;
        ensure!(
            self.is_secure(&url),
            "the registry's place for uploads is not https"
        );
        url.query_pairs_mut()
            .append_pair("digest", &format!("sha256:{}", sha256(&bytes)));
        let upload = self
            .client
            .put(url)
            .header(CONTENT_TYPE, "application/octet-stream");
        self.exchange(upload.body(bytes)).await.map(drop)
    }

    pub async fn put_manifest(&mut self, name: &str, json: Bytes) -> Result<()> {
        let url = self.root.join(&format!("manifests/{name}"))?;
        let upload = self
            .client
            .put(url)
            .header(CONTENT_TYPE, OCI_IMAGE_MEDIA_TYPE);
        self.exchange(upload.body(json)).await.map(drop)
    }

    async fn get(&mut self, path: &str) -> Result<Response> {
        let request = self.client.get(self.root.join(path)?);
        self.exchange(request.header(ACCEPT, MANIFEST_TYPES)).await
    }

    /// The login goes to the registry alone. The client drops it when a redirect leads elsewhere.
    async fn exchange(&mut self, request: RequestBuilder) -> Result<Response> {
        let copy = || request.try_clone().expect("no body is a stream");
        let origin = self.root.origin();
        if copy().build()?.url().origin() != origin {
            return self
                .accepted(send(request, &RegistryAuth::Anonymous).await?)
                .await;
        }
        let mut response = send(copy(), &self.login).await?;
        // One that is open to all in part may refuse the rest with no challenge.
        let wants_login = match response.status() {
            StatusCode::FORBIDDEN => self.login == RegistryAuth::Anonymous,
            status => status == StatusCode::UNAUTHORIZED,
        };
        if wants_login && response.url().origin() == origin {
            let challenge = response.headers().get(WWW_AUTHENTICATE);
            let challenge = challenge.and_then(|it| it.to_str().ok());
            self.login = self.answer(challenge.unwrap_or_default()).await?;
            response = send(copy(), &self.login).await?;
        }
        self.accepted(response).await
    }

    fn is_secure(&self, url: &Url) -> bool {
        url.scheme() == "https" || is_loopback(url) && is_loopback(&self.root)
    }

    async fn answer(&self, challenge: &str) -> Result<RegistryAuth> {
        #[derive(Deserialize)]
        struct Issued {
            token: Option<String>,
            access_token: Option<String>,
        }
        static PARAMETER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(\w+)=(?:"([^"]*)"|([^,\s]*))"#).expect("it is valid"));
        if !challenge.to_ascii_lowercase().starts_with("bearer ") {
            return Ok(self.credentials.login.clone());
        }
        let parameters = PARAMETER.captures_iter(challenge).map(|it| it.extract().1);
        let parameters: HashMap<_, _> = parameters.map(|[key, value]| (key, value)).collect();
        let realm = parameters
            .get("realm")
            .context("the registry names no token service")?;
        let mut url = Url::parse(realm).context("the registry's token service is no URL")?;
        ensure!(
            self.is_secure(&url),
            "the registry's token service is not https"
        );
        let service = parameters.get("service").map(|it| ("service", *it));
        url.query_pairs_mut()
            .append_pair("scope", &self.scope)
            .extend_pairs(service);
        let response = send(self.client.get(url), &self.credentials.login).await?;
        let body = https::body(self.accepted(response).await?, MAX_REPLY, &|_, _| {}).await;
        let issued = serde_json::from_slice::<Issued>(&body.context("its token cannot be read")?);
        let token = issued.ok().and_then(|it| it.token.or(it.access_token));
        Ok(RegistryAuth::Bearer(
            token.context("its token service gave no token")?,
        ))
    }

    async fn accepted(&self, response: Response) -> Result<Response> {
        match response.status() {
            status if status.is_success() => Ok(response),
            status => {
                let body = https::body(response, MAX_REPLY, &|_, _| {})
                    .await
                    .unwrap_or_default();
                let body: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
                let cause = body["errors"][0]["message"]
                    .as_str()
                    .map(|it| format!(": {}", quoted(it)));
                let fix = match (status, &self.credentials.trouble) {
                    (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(trouble)) => {
                        format!("; no login was sent, because of {trouble}")
                    }
                    (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, None) => {
                        format!("; check the name, and run `docker login {}`", self.registry)
                    }
                    (StatusCode::TOO_MANY_REQUESTS, _) => {
                        "; it limits the rate, so try later".into()
                    }
                    _ => String::new(),
                };
                bail!(
                    "the registry answered {status}{}{fix}",
                    cause.unwrap_or_default()
                )
            }
        }
    }
}

/// Errors leave the URL out, since a redirect's may hold a token.
async fn send(request: RequestBuilder, login: &RegistryAuth) -> Result<Response> {
    let request = match login {
        RegistryAuth::Anonymous => request,
        RegistryAuth::Basic(user, password) => request.basic_auth(user, Some(password)),
        RegistryAuth::Bearer(token) => request.bearer_auth(token),
    };
    let mut pauses = PAUSES.into_iter();
    loop {
        let copy = request.try_clone().expect("no body is a stream");
        let response = copy.send().await.map_err(reqwest::Error::without_url)?;
        let is_busy = matches!(response.status().as_u16(), 429 | 502..=504);
        let asked = response.headers().get(RETRY_AFTER);
        let asked = asked.and_then(|it| it.to_str().ok()?.parse().ok());
        match pauses.next().map(|usual| asked.unwrap_or(usual)) {
            Some(pause) if is_busy && pause <= LONGEST_PAUSE => {
                tokio::time::sleep(Duration::from_secs(pause)).await;
            }
            _ => return Ok(response),
        }
    }
}
