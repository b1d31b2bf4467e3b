//! Plugins in a registry, in the CNCF's layout for Wasm OCI artifacts: one `application/wasm` layer.

use std::{collections::BTreeMap, time::SystemTime};

use anyhow::{Context as _, Result, anyhow, bail};
use base64::prelude::*;
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_client::{
    Client, Reference,
    client::{ClientConfig, ClientProtocol, Config, ImageLayer},
    errors::OciDistributionError,
    manifest::{OCI_IMAGE_MEDIA_TYPE, OciImageManifest, WASM_LAYER_MEDIA_TYPE},
    secrets::RegistryAuth,
};
use serde_json::json;
use tokio::time::Instant;
use url::Url;
use wasmparser::{Parser, Payload};

use super::{
    MAX_SIZE, Package,
    download::{Progress, SILENCE, gather, in_time},
    https,
};
use crate::{config::is_loopback, model::Wasm};

const LAYER_TYPE: &str = "application/wasm";
const CONFIG_TYPE: &str = "application/vnd.wasm.config.v0+json";
/// The layout allows no second layer, so the signature is an annotation of the manifest. It is in
/// base64 because the client writes canonical JSON, whose unescaped line breaks registries refuse.
const SIGNATURE_ANNOTATION: &str = "prompthost.signature.minisig";

pub async fn pull(reference: &str, pin: Option<&str>, progress: Progress<'_>) -> Result<Package> {
    let reference = &parse(reference)?;
    let registry = Registry::of(reference, Some(SILENCE)).await?;
    let (digest, signature) = match pin {
        None => registry.describe(reference).await?,
        Some(pin) => {
            let digest = format!("sha256:{pin}");
            let signature = registry.find_signature(reference, &digest).await;
            (digest, signature)
        }
    };
    let blob = registry
        .client
        .pull_blob_stream(reference, digest.as_str())
        .await;
    let blob = blob.map_err(|error| registry.explain(error))?;
    // The stream fails at its end unless the bytes have that digest.
    let bytes = gather(blob.stream, blob.content_length, MAX_SIZE, progress).await?;
    Ok(Package {
        wasm: Wasm::new(bytes),
        signature,
    })
}

/// Uploads a plugin with its signature.
pub async fn push(reference: &str, package: &Package) -> Result<()> {
    let reference = &parse(reference)?;
    let layers = [ImageLayer::new(
        package.wasm.bytes().to_vec(),
        LAYER_TYPE.into(),
        None,
    )];
    let config = artifact_config(&package.wasm)?;
    let annotations = package
        .signature
        .as_ref()
        .map(|text| BASE64_STANDARD.encode(text));
    let annotations = annotations.map(|text| BTreeMap::from([(SIGNATURE_ANNOTATION.into(), text)]));
    let mut manifest = OciImageManifest::build(&layers, &config, annotations);
    manifest.media_type = Some(OCI_IMAGE_MEDIA_TYPE.into());
    let upload = async {
        // A registry says nothing for as long as an upload lasts.
        let registry = Registry::of(reference, None).await?;
        let Registry { client, auth, .. } = &registry;
        let explain = |error| registry.explain(error);
        let pushed = client.push(reference, &layers, config, auth, Some(manifest.clone()));
        pushed.await.map_err(explain)?;
        if package.signature.is_some() {
            let lasting = lasting_tag(reference, &layers[0].sha256_digest());
            client
                .push_manifest(&lasting, &manifest.into())
                .await
                .map_err(explain)?;
        }
        Ok(())
    };
    in_time(Instant::now(), upload).await
}

fn parse(reference: &str) -> Result<Reference> {
    let fix = "write oci://REGISTRY/NAME:TAG, with the name in lower case";
    reference
        .parse()
        .map_err(|error| anyhow!("it is not an OCI reference ({error}); {fix}"))
}

/// A tag that keeps a signed version's manifest within reach after the named tag has moved on.
fn lasting_tag(reference: &Reference, digest: &str) -> Reference {
    let tag = format!("{}.minisig", digest.replace(':', "-"));
    Reference::with_tag(
        reference.registry().into(),
        reference.repository().into(),
        tag,
    )
}

fn artifact_config(wasm: &Wasm) -> Result<Config> {
    let (mut imports, mut exports) = (Vec::new(), Vec::new());
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(wasm.bytes()) {
        match payload? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    imports.push(import?.name.name);
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    exports.push(export?.name.name);
                }
            }
            _ => {}
        }
    }
    let config = json!({
        "created": humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [format!("sha256:{}", wasm.digest())],
        "component": { "imports": imports, "exports": exports },
    });
    Ok(Config::new(config.to_string(), CONFIG_TYPE.into(), None))
}

struct Registry {
    name: String,
    client: Client,
    auth: RegistryAuth,
}

impl Registry {
    async fn of(reference: &Reference, silence: Option<std::time::Duration>) -> Result<Self> {
        let name = reference.resolve_registry();
        let client = Client::try_from(ClientConfig {
            protocol: protocol(name).await?,
            connect_timeout: Some(SILENCE),
            read_timeout: silence,
            user_agent: crate::USER_AGENT,
            // Every registry takes a blob in one piece; not all take it in chunks.
            use_monolithic_push: true,
            ..ClientConfig::default()
        })?;
        let auth = credentials(name);
        client.store_auth_if_needed(name, &auth).await;
        Ok(Self {
            name: name.to_owned(),
            client,
            auth,
        })
    }

    /// The digest of the component that `reference` names, and its signature.
    async fn describe(&self, reference: &Reference) -> Result<(String, Option<String>)> {
        let manifest = self.client.pull_image_manifest(reference, &self.auth).await;
        let (manifest, _) = manifest.map_err(|error| self.explain(error))?;
        let is_wasm = |kind: &str| [LAYER_TYPE, WASM_LAYER_MEDIA_TYPE].contains(&kind);
        let mut layers = manifest
            .layers
            .iter()
            .filter(|layer| is_wasm(&layer.media_type));
        let (Some(layer), None) = (layers.next(), layers.next()) else {
            bail!(
                "it is not a Wasm artifact with one {LAYER_TYPE} layer; publish it with `prompthost push`"
            );
        };
        let digest = crate::config::parse_digest(&layer.digest);
        let digest = digest.context("its layer's digest is not SHA-256")?;
        let signature = manifest
            .annotations
            .unwrap_or_default()
            .remove(SIGNATURE_ANNOTATION);
        let signature =
            signature.and_then(|text| String::from_utf8(BASE64_STANDARD.decode(text).ok()?).ok());
        Ok((format!("sha256:{digest}"), signature))
    }

    async fn find_signature(&self, reference: &Reference, digest: &str) -> Option<String> {
        for reference in [&lasting_tag(reference, digest), reference] {
            match self.describe(reference).await {
                Ok((found, Some(signature))) if found == digest => return Some(signature),
                _ => {}
            }
        }
        None
    }

    fn explain(&self, error: OciDistributionError) -> anyhow::Error {
        use OciDistributionError::{AuthenticationFailure, ServerError, UnauthorizedError};
        match error {
            AuthenticationFailure(_)
            | UnauthorizedError { .. }
            | ServerError {
                code: 401 | 403, ..
            } => {
                anyhow!(
                    "the registry refused access; check the name, and run `docker login {}`",
                    self.name
                )
            }
            error => error.into(),
        }
    }
}

/// As with Docker, only a registry on this machine may do without TLS.
async fn protocol(registry: &str) -> Result<ClientProtocol> {
    let root = Url::parse(&format!("http://{registry}/v2/"))?;
    if !is_loopback(&root) {
        return Ok(ClientProtocol::Https);
    }
    // A server that wants TLS answers a plain request with 400, or not at all.
    Ok(match https::client(SILENCE)?.get(root).send().await {
        Ok(response) if response.status() != reqwest::StatusCode::BAD_REQUEST => {
            ClientProtocol::Http
        }
        _ => ClientProtocol::Https,
    })
}

/// What `docker login` stored, directly or through a credential helper.
fn credentials(registry: &str) -> RegistryAuth {
    use CredentialRetrievalError::{ConfigNotFound, ConfigReadError, NoCredentialConfigured};
    let server = match registry {
        "index.docker.io" => "https://index.docker.io/v1/",
        other => other,
    };
    match docker_credential::get_credential(server) {
        Ok(DockerCredential::UsernamePassword(user, password)) => {
            RegistryAuth::Basic(user, password)
        }
        // Azure, the main issuer of identity tokens, takes one as the password of this user.
        Ok(DockerCredential::IdentityToken(token)) => {
            RegistryAuth::Basic("00000000-0000-0000-0000-000000000000".into(), token)
        }
        Err(ConfigNotFound | ConfigReadError | NoCredentialConfigured) => RegistryAuth::Anonymous,
        // A helper also fails when it merely has nothing stored, and its output may hold secrets.
        Err(_) => {
            tracing::debug!("Docker's credential helper gave nothing for {registry}");
            RegistryAuth::Anonymous
        }
    }
}
