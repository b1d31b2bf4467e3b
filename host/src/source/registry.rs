//! Reads from an OCI registry. `oci-client` cannot bound what a registry answers, so a server, which
//! reads unattended, uses these few requests of the distribution specification instead.

use std::{collections::HashMap, sync::LazyLock};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use oci_client::{Reference, secrets::RegistryAuth};
use regex::Regex;
use reqwest::{
    Client, RequestBuilder, Response, StatusCode,
    header::{ACCEPT, WWW_AUTHENTICATE},
};
use serde::Deserialize;
use url::Url;

use super::{
    download::{Progress, SILENCE},
    https,
};
use crate::{config::is_loopback, model::text::quoted};

/// The size that the specification tells registries and clients to support.
const MAX_MANIFEST: u64 = 4 << 20;
/// A token, or an error's body.
const MAX_REPLY: u64 = 64 << 10;
const MANIFEST_TYPES: &str = "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json";

/// One repository of a registry.
pub struct Reader {
    client: Client,
    registry: String,
    repository: String,
    root: Url,
    credentials: RegistryAuth,
    /// What the registry has asked for so far.
    login: RegistryAuth,
}

impl Reader {
    pub fn new(reference: &Reference, scheme: &str, credentials: RegistryAuth) -> Result<Self> {
        let (registry, repository) = (reference.resolve_registry(), reference.repository());
        Ok(Self {
            client: https::client(SILENCE)?,
            root: Url::parse(&format!("{scheme}://{registry}/v2/{repository}/"))?,
            registry: registry.into(),
            repository: repository.into(),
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

    /// The client drops the login when a redirect leaves the registry.
    async fn get(&mut self, path: &str) -> Result<Response> {
        let url = self.root.join(path)?;
        let request = |it: &Self| it.client.get(url.clone()).header(ACCEPT, MANIFEST_TYPES);
        let mut response = send(request(self), &self.login).await?;
        if response.status() == StatusCode::UNAUTHORIZED && response.url().origin() == url.origin()
        {
            let challenge = response.headers().get(WWW_AUTHENTICATE);
            let challenge = challenge
                .and_then(|it| it.to_str().ok())
                .unwrap_or_default();
            self.login = self.answer(challenge).await?;
            response = send(request(self), &self.login).await?;
        }
        self.accepted(response).await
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
            return Ok(self.credentials.clone());
        }
        let parameters = PARAMETER.captures_iter(challenge).map(|it| it.extract().1);
        let parameters: HashMap<_, _> = parameters.map(|[key, value]| (key, value)).collect();
        let realm = parameters
            .get("realm")
            .context("the registry names no token service")?;
        let mut url = Url::parse(realm).context("the registry's token service is no URL")?;
        ensure!(
            url.scheme() == "https" || is_loopback(&url) && is_loopback(&self.root),
            "the registry's token service is not https"
        );
        let scope = format!("repository:{}:pull", self.repository);
        let service = parameters.get("service").map(|it| ("service", *it));
        url.query_pairs_mut()
            .append_pair("scope", &scope)
            .extend_pairs(service);
        let response = send(self.client.get(url), &self.credentials).await?;
        let body = https::body(self.accepted(response).await?, MAX_REPLY, &|_, _| {}).await;
        let issued = serde_json::from_slice::<Issued>(&body.context("its token cannot be read")?);
        let token = issued.ok().and_then(|it| it.token.or(it.access_token));
        Ok(RegistryAuth::Bearer(
            token.context("its token service gave no token")?,
        ))
    }

    async fn accepted(&self, response: Response) -> Result<Response> {
        match response.status() {
            StatusCode::OK => Ok(response),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(refused(&self.registry)),
            status => {
                let body = https::body(response, MAX_REPLY, &|_, _| {})
                    .await
                    .unwrap_or_default();
                let body: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
                let cause = body["errors"][0]["message"]
                    .as_str()
                    .map(|it| format!(": {}", quoted(it)));
                bail!(
                    "the registry answered {status}{}",
                    cause.unwrap_or_default()
                )
            }
        }
    }
}

pub fn refused(registry: &str) -> anyhow::Error {
    anyhow!("the registry refused access; check the name, and run `docker login {registry}`")
}

/// Errors leave the URL out, since a redirect's may hold a token.
async fn send(request: RequestBuilder, login: &RegistryAuth) -> Result<Response> {
    let request = match login {
        RegistryAuth::Anonymous => request,
        RegistryAuth::Basic(user, password) => request.basic_auth(user, Some(password)),
        RegistryAuth::Bearer(token) => request.bearer_auth(token),
    };
    Ok(request.send().await.map_err(reqwest::Error::without_url)?)
}
